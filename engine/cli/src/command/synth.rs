//! `rulec synth`.

use super::arguments::{RuleSet, Threads};
use super::{Status, streams};
use crate::Error;
use crate::error::Excerpt;
use crate::target::Folder;
use crate::workbench::counted;
use clap::{ArgGroup, Args};
use rayon::prelude::*;
use rulec_dsl::{COST_UNIT, Type};
use rulec_explore::derive::{Deriver, Learnt};
use rulec_explore::synthesis::{
    DEFAULT_BUDGET, Harvest, Shuffle, Subject, Synthesis, SynthesisError, Synthesizer, Written,
};
use std::path::PathBuf;

const MILLION: u64 = 1_000_000;
/// Each of many patterns gets this share of the budget.
const SHARE: u64 = 10;

const AFTER_HELP: &str = "\
Examples:
  rulec synth --target NAME 'and.i32(a, not(b))'
  rulec synth --target NAME 'mul.i32(x, #c) if is_pow2(c - 1)'
  rulec synth --target NAME --shuffle 1,0,3,2 --type '<4 x i32>'
  rulec synth --target NAME --from program.ll";

/// Search the instructions for the cheapest way to compute a pattern, and print it as a proved rule
#[derive(Args)]
#[command(after_help = AFTER_HELP, group = ArgGroup::new("subject").required(true))]
pub struct Arguments {
    /// The left side of a rule with all types stated, and perhaps `if` clauses on its constants
    #[arg(group = "subject", requires = "target")]
    pattern: Option<String>,
    /// The lanes to take from two vectors, with commas between; `poison` stands for any
    #[arg(long, value_name = "MASK", group = "subject", requires_all = ["ty", "target"])]
    shuffle: Option<String>,
    /// The type of the vectors that are shuffled
    #[arg(long = "type", value_name = "VECTOR", requires = "shuffle")]
    ty: Option<String>,
    /// Report the frequent patterns of modules on which the current rules lose
    #[arg(long, value_name = "FILE.ll", group = "subject", num_args = 1..)]
    from: Vec<PathBuf>,
    /// How many of the most frequent patterns to search for
    #[arg(long, value_name = "N", default_value_t = 100, requires = "from")]
    top: usize,
    /// Propose rewrites to lighter IR terms, and not lowerings
    #[arg(long, requires = "from")]
    ir: bool,
    /// The work of a search, in millions of steps; with --from, each search gets a tenth
    #[arg(long, value_name = "N", default_value_t = (DEFAULT_BUDGET / MILLION) as u32)]
    budget: u32,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    threads: Threads,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.threads.compiler().in_pool(|| self.search())
    }

    fn search(&self) -> Result<Status, Error> {
        let modules = self.from.iter().map(|path| streams::read(path)?.module()).collect::<Result<Vec<_>, _>>()?;
        let triple =
            modules.first().and_then(|module| module.triple.as_deref()).filter(|_| self.rules.target.is_none());
        let folder = Folder::find(self.rules.target.as_deref(), triple)?;
        let chain = folder.chain.clone();
        let loaded = folder.vary(&self.rules.variant, modules.first())?.load(self.rules.files()?)?;
        let budget = u64::from(self.budget) * MILLION;
        let synthesizer = Synthesizer { target: &loaded.target, sources: &loaded.sources, budget, must_improve: false };
        let shuffle = self.shuffle.as_deref().zip(self.ty.as_deref()).map(read_shuffle).transpose()?;
        let Some(subject) = self.pattern.as_deref().map(Subject::Pattern).or(shuffle.as_ref().map(Subject::Shuffle))
        else {
            let mut harvest = Harvest::new(&loaded.target.rules.library);
            modules.iter().for_each(|module| harvest.add(module));
            let (patterns, budget) = (harvest.patterns(), budget / SHARE);
            let frequent = &patterns[..self.top.min(patterns.len())];
            let load = |sources| {
                Ok(Folder::new(chain.clone())?
                    .vary(&self.rules.variant, modules.first())?
                    .load_sources(sources)?
                    .target)
            };
            let (target, sources) = (&loaded.target, &loaded.sources[..]);
            let deriver = Deriver { target, sources, load: &load, first_source: 0, is_thorough: true, budget };
            let findings = match self.ir {
                true => rewrites(frequent, &deriver)?,
                false => Self::improve(frequent, &Synthesizer { budget, must_improve: true, ..synthesizer }, &deriver)?,
            };
            return streams::print(&report(findings, frequent.len(), patterns.len())).map(|()| Status::Success);
        };
        let synthesis = synthesizer.synthesize(subject).map_err(refusal)?;
        let tried = format!("The search was complete up to length {}", synthesis.complete_to);
        let described =
            synthesis.rule.map(|(rule, cost)| describe(&rule, cost, synthesis.current_cost, &mut Vec::new()));
        let (text, status) = match described {
            Some((costs, rule)) => (format!("// Proved. {costs}. {tried}.\n{rule}"), Status::Success),
            None => {
                (format!("// Nothing was found that is as cheap as the current rules. {tried}.\n"), Status::Undecided)
            }
        };
        streams::print(&text).map(|()| status)
    }

    /// The frequent patterns on which the current rules lose, each with a rule that is as general as can be found.
    fn improve<'p>(
        patterns: &'p [(String, usize)],
        synthesizer: &Synthesizer,
        deriver: &Deriver<Error>,
    ) -> Result<Vec<Finding>, Error> {
        let search = |(pattern, count): &'p (String, usize)| {
            Some((pattern.as_str(), *count, synthesizer.synthesize(Subject::Pattern(pattern)).ok()?))
        };
        let searched: Vec<_> = patterns.par_iter().filter_map(search).collect();
        let limit =
            |found: &Synthesis| found.rule.as_ref().map(|(_, cost)| cost + 1).or(found.current_cost).unwrap_or(0);
        let limits: Vec<_> = searched.iter().map(|(pattern, _, found)| (*pattern, limit(found))).collect();
        let finding = |((_, count, found), general): ((&str, usize, Synthesis), Option<Learnt>)| {
            let general = general
                .map(|Learnt { name, body, cost, .. }| (Written { definition: String::new(), name, body }, cost));
            let (rule, cost) = general.or(found.rule)?;
            Some(Finding { count, rule, cost, current: found.current_cost })
        };
        Ok(searched.into_iter().zip(deriver.lowerings(&limits)?).filter_map(finding).collect())
    }
}

/// A rule for a pattern of programs.
struct Finding {
    count: usize,
    rule: Written,
    cost: u32,
    current: Option<u32>,
}

fn rewrites(patterns: &[(String, usize)], deriver: &Deriver<Error>) -> Result<Vec<Finding>, Error> {
    let texts: Vec<&str> = patterns.iter().map(|(pattern, _)| pattern.as_str()).collect();
    let finding = |((_, count), learnt): (&(String, usize), Option<Learnt>)| {
        let Learnt { name, body, cost, limit } = learnt?;
        Some(Finding {
            count: *count,
            rule: Written { definition: String::new(), name, body },
            cost,
            current: Some(limit),
        })
    };
    Ok(patterns.iter().zip(deriver.rewrites(&texts)?).filter_map(finding).collect())
}

/// Patterns that lead to one general rule count together.
fn report(findings: Vec<Finding>, searched: usize, all: usize) -> String {
    let (lost, mut distinct) = (findings.len(), Vec::<Finding>::new());
    for finding in findings {
        match distinct.iter_mut().find(|earlier| earlier.rule.body == finding.rule.body) {
            Some(earlier) => earlier.count += finding.count,
            None => distinct.push(finding),
        }
    }
    distinct.sort_by_key(|finding| std::cmp::Reverse(finding.count));
    let (mut text, mut names) = (String::new(), Vec::new());
    for Finding { count, rule, cost, current } in &distinct {
        let (costs, rule) = describe(rule, *cost, *current, &mut names);
        text += &format!("// Seen {}. {costs}.\n{rule}\n", counted(*count, "time"));
    }
    text + &format!("// The current rules lose on {lost} of the {searched} patterns searched, out of {all}.\n")
}

/// A sentence on the costs, and the rule. Its name is added to those that are taken.
fn describe(rule: &Written, cost: u32, current: Option<u32>, taken: &mut Vec<String>) -> (String, String) {
    let shown = |cost: u32| f64::from(cost) / f64::from(COST_UNIT);
    let current = current.map(|cost| format!(", and the current rules {}", shown(cost))).unwrap_or_default();
    let earlier = taken.iter().filter(|name| **name == rule.name).count();
    let suffix = if earlier == 0 { String::new() } else { format!("_{}", earlier + 1) };
    taken.push(rule.name.clone());
    let text = format!("{}rule {}{suffix}: {}\n", rule.definition, rule.name, rule.body);
    (format!("It costs {}{current}", shown(cost)), text)
}

fn read_shuffle((mask, ty): (&str, &str)) -> Result<Shuffle, Error> {
    let ty =
        Type::from_name(ty.trim()).ok_or_else(|| Error::new(format!("`{ty}` is not a type such as `<4 x i32>`")))?;
    let lane = |lane: &str| match lane.trim().trim_start_matches("i32 ") {
        "poison" | "undef" | "-1" => Ok(None),
        index => index.parse().map(Some).map_err(|_| Error::new(format!("`{index}` is not the number of a lane"))),
    };
    let lanes = mask.trim_matches(['<', '>', '[', ']', ' ']).split(',').map(lane);
    Shuffle::new(ty, lanes.collect::<Result<_, _>>()?).map_err(Error::new)
}

fn refusal(error: SynthesisError) -> Error {
    let SynthesisError::Pattern(source, mistakes) = error else { return Error::new(error.to_string()) };
    Error::all(mistakes.into_iter().map(|mistake| {
        let range = mistake.span.start as usize..mistake.span.end as usize;
        Error::at(mistake.message, [Excerpt::new(&source.path, &source.text, range)])
    }))
}
