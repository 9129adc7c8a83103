//! Says what each suggested instruction means, where it is used and what it gains.

use super::search::Outcome;
use crate::command::table;
use crate::command::target::figures::{Figures, number, row};
use crate::command::target::launch::{Run, verdict};
use crate::workbench::counted;
use rulec_explore::suggest::Proposal;
use serde_json::json;
use std::cmp::Reverse;

/// How many functions the text names for each instruction.
const FUNCTIONS: usize = 4;

struct Suggestion<'a> {
    proposal: &'a Proposal,
    /// How many fewer instructions run than with only the suggestions before it.
    gain: f64,
    /// Likewise, if the target has a pipeline. It may be negative.
    cycles: Option<f64>,
    /// In the program with all suggestions: how often it ran, and its sites in each function, the most first.
    times: f64,
    sites: Vec<(&'a str, usize)>,
}

impl Suggestion<'_> {
    fn site_count(&self) -> usize {
        self.sites.iter().map(|(_, count)| count).sum()
    }
}

fn suggestions(outcome: &Outcome) -> Vec<Suggestion<'_>> {
    let (last, mut before, mut all) = (outcome.last(), &outcome.base, Vec::new());
    for step in &outcome.steps {
        let name = &step.proposal.name;
        let mut sites = Vec::new();
        for function in &last.functions {
            let count = function.items.iter().filter(|item| item.name == *name).count();
            sites.extend((count > 0).then_some((function.name.as_str(), count)));
        }
        sites.sort_by_key(|&(_, count)| Reverse(count));
        let times = last.figures.count_by_instruction.get(name).copied().unwrap_or_default();
        let gain = before.figures.instructions - step.run.figures.instructions;
        let cycles = before.figures.cycles.zip(step.run.figures.cycles).map(|(old, new)| (old - new).round());
        all.push(Suggestion { proposal: &step.proposal, gain, cycles, times, sites });
        before = &step.run;
    }
    all
}

/// Rows of which the first has a label.
fn labelled<'a>(label: &'a str, lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (&'a str, String)> {
    [label].into_iter().chain(std::iter::repeat("")).zip(lines.map(str::to_owned))
}

fn describe(suggestion: &Suggestion, base: &Figures) -> String {
    let Suggestion { proposal, gain, cycles, times, sites } = suggestion;
    let mut rows = Vec::from_iter(labelled("means", proposal.meaning.lines()));
    if !proposal.guard.is_empty() {
        rows.push(("if", proposal.guard.clone()));
    }
    rows.extend(labelled("replaces", proposal.rules.iter().map(|(_, pattern)| pattern.as_str())));
    let mut places: Vec<_> = sites.iter().take(FUNCTIONS).map(|(name, count)| format!("{count} in {name}")).collect();
    if sites.len() > FUNCTIONS {
        places.push(format!("and in {}", counted(sites.len() - FUNCTIONS, "more function")));
    }
    rows.push(("sites", format!("{}, run {} times: {}", suggestion.site_count(), number(*times), places.join(", "))));
    let share = |part: f64, what: &str, whole: f64| format!("{} {what} ({:.1}%)", number(part), 100.0 * part / whole);
    let cycles = cycles.zip(base.cycles).map(|(cycles, whole)| match cycles < 0.0 {
        true => format!(", but costs {}", share(-cycles, "cycles", whole)),
        false => format!(" and {}", share(cycles, "cycles", whole)),
    });
    rows.push(("saves", share(*gain, "instructions", base.instructions) + &cycles.unwrap_or_default()));
    let rows: Vec<_> = rows.into_iter().map(|(label, text)| vec![format!("  {label}"), text]).collect();
    format!("{}{}\n{}\n", proposal.name, proposal.signature, table::render(&rows, 2))
}

/// `folder` is where the target has been written, and `wanted` how many instructions were asked for.
pub fn text(outcome: &Outcome, base: &str, folder: Option<&str>, wanted: usize) -> String {
    let Some(folder) = folder else {
        return "No instruction within the limits was found to save anything, so nothing is written.\n".to_owned();
    };
    let figures = [&outcome.base.figures, &outcome.last().figures];
    let mut text: String = suggestions(outcome).iter().map(|own| describe(own, figures[0])).collect();
    if outcome.steps.len() < wanted {
        text += "No further instruction within the limits was found to save anything.\n\n";
    }
    let mut rows = vec![
        ["Run", base, folder, "change"].map(str::to_owned).to_vec(),
        row("instructions executed", figures.map(|own| Some(own.instructions))),
    ];
    rows.extend(figures[0].cycles.map(|_| row("cycles", figures.map(|own| own.cycles))));
    let verdict = verdict(2, outcome.behaves_alike(), outcome.base.status.success());
    let rules = counted(outcome.steps.iter().map(|step| step.proposal.rules.len()).sum(), "proved rule");
    let instructions = counted(outcome.steps.len(), "instruction");
    format!("{text}{}\n{verdict}\nWrote {folder}, with {instructions} and {rules}.\n", table::render(&rows, 1))
}

pub fn json(outcome: &Outcome, base: &str, folder: Option<&str>) -> String {
    let totals = |Run { figures, .. }: &Run| {
        let cycles = figures.cycles.map(|cycles| cycles.round() as u64);
        json!({ "instructions": figures.instructions as u64, "cycles": cycles })
    };
    let instruction = |own: &Suggestion| {
        let Proposal { name, signature, meaning, guard, immediate_bits, rules, .. } = own.proposal;
        let functions: Vec<_> = own.sites.iter().map(|(name, sites)| json!({ "name": name, "sites": sites })).collect();
        json!({
            "name": name,
            "signature": signature,
            "means": meaning,
            "guard": (!guard.is_empty()).then_some(guard),
            "immediate_bits": immediate_bits,
            "replaces": rules.iter().map(|(_, pattern)| pattern).collect::<Vec<_>>(),
            "sites": own.site_count(),
            "functions": functions,
            "times_executed": own.times as u64,
            "gain": { "instructions": own.gain as u64, "cycles": own.cycles.map(|cycles| cycles as i64) },
        })
    };
    let report = json!({
        "base": base,
        "target": folder,
        "instructions": suggestions(outcome).iter().map(instruction).collect::<Vec<_>>(),
        "before": totals(&outcome.base),
        "after": totals(outcome.last()),
        "same_behaviour": outcome.behaves_alike(),
    });
    format!("{report:#}\n")
}
