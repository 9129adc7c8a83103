//! Prints the verdicts on rules, as text or as JSON.

use crate::Error;
use crate::command::{Status, streams, table};
use crate::verification::Finding;
use rulec_verify::rules::Verdict;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const WORDS: [&str; 6] = ["proved", "tested only", "trusted", "undecided", "refuted", "invalid"];
/// A longer list of types is cut short.
const SHOWN_TYPES: usize = 24;

fn word(finding: &Finding) -> &'static str {
    WORDS[match finding.judgement.verdict {
        Verdict::Proved => 0,
        Verdict::Undecided(_) if finding.excuse.is_some() => 1,
        Verdict::Trusted(_) => 2,
        Verdict::Undecided(_) => 3,
        Verdict::Refuted(_) => 4,
        Verdict::Inapplicable | Verdict::Faulty(_) => 5,
    }]
}

fn reason(finding: &Finding) -> Option<String> {
    match &finding.judgement.verdict {
        Verdict::Undecided(reason) if let Some(excuse) = &finding.excuse => Some(format!("{excuse} ({reason})")),
        Verdict::Trusted(reason) | Verdict::Undecided(reason) => Some(reason.clone()),
        verdict => verdict.complaint(),
    }
}

/// With `each`, the rules that are proved are listed too.
pub fn print(findings: &[Finding], each: bool, as_json: bool) -> Result<Status, Error> {
    let errors: Vec<Error> = findings.iter().filter_map(Finding::error).collect();
    let text = if as_json {
        format!("{:#}\n", to_json(findings))
    } else {
        if !errors.is_empty() {
            streams::report(&Error::all(errors.clone()));
        }
        listing(findings, each) + &assumption_lines(findings) + &summary(findings)
    };
    streams::print(&text)?;
    let is_undecided = findings.iter().any(|finding| finding.doubt().is_some());
    Ok(match () {
        _ if !errors.is_empty() => Status::Finding,
        _ if is_undecided => Status::Undecided,
        _ => Status::Success,
    })
}

fn listing(findings: &[Finding], each: bool) -> String {
    let line = |finding: &Finding| {
        let types = &finding.judgement.types;
        let others = if finding.is_generic { "; other types are not checked" } else { "" };
        let detail = match reason(finding) {
            Some(reason) => format!(": {reason}"),
            None if !each => return None,
            None if types.len() > SHOWN_TYPES => format!(", for {} choices of types{others}", types.len()),
            None if types.is_empty() => String::new(),
            None => format!(", for {}{others}", types.join(", ")),
        };
        Some(format!("{:<12} {}{detail}\n", word(finding), finding.name))
    };
    WORDS
        .iter()
        .flat_map(|wanted| findings.iter().filter(|finding| word(finding) == *wanted))
        .filter_map(line)
        .collect()
}

/// The rules that make each assumption.
fn assumptions(findings: &[Finding]) -> BTreeMap<&(String, String), Vec<&str>> {
    let mut users = BTreeMap::<_, Vec<&str>>::new();
    for finding in findings {
        finding.assumptions.iter().for_each(|assumption| users.entry(assumption).or_default().push(&finding.name));
    }
    users
}

fn assumption_lines(findings: &[Finding]) -> String {
    let line = |((name, about), rules): (&(String, String), Vec<&str>)| {
        format!("assumption   {name} ({about}): {}\n", rules.join(", "))
    };
    assumptions(findings).into_iter().map(line).collect()
}

fn counts<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> [usize; WORDS.len()] {
    WORDS.map(|wanted| findings.clone().filter(|finding| word(finding) == wanted).count())
}

fn summary(findings: &[Finding]) -> String {
    let mut namespaces: Vec<&str> = findings.iter().map(|finding| finding.source.namespace.as_str()).collect();
    namespaces.sort_unstable();
    namespaces.dedup();
    let row = |title: &str, cells: [String; WORDS.len()]| [title.to_owned()].into_iter().chain(cells).collect();
    let mut rows = vec![row("", WORDS.map(str::to_owned))];
    for namespace in namespaces.iter().filter(|_| namespaces.len() > 1) {
        let own = findings.iter().filter(|finding| finding.source.namespace == *namespace);
        rows.push(row(namespace, counts(own).map(|count| count.to_string())));
    }
    rows.push(row("total", counts(findings.iter()).map(|count| count.to_string())));
    format!("\n{}{}", caveat(findings), table::render(&rows, 1))
}

/// Says how many of the proofs do not cover every type, if any.
fn caveat(findings: &[Finding]) -> String {
    let is_partial = |finding: &&Finding| finding.is_generic && matches!(finding.judgement.verdict, Verdict::Proved);
    let subject = match findings.iter().filter(is_partial).count() {
        0 => return String::new(),
        1 => "One proved rule leaves".to_owned(),
        count => format!("{count} proved rules leave"),
    };
    format!(
        "{subject} a type free, and may be wrong at types that were not checked.\n\
         `compile` and `opt` prove your rules at the types where they fire.\n\n"
    )
}

fn to_json(findings: &[Finding]) -> Value {
    let rule = |finding: &Finding| {
        let assumed: Vec<&String> = finding.assumptions.iter().map(|(name, _)| name).collect();
        json!({
            "name": finding.name, "file": finding.source.path, "line": finding.line(), "verdict": word(finding),
            "reason": reason(finding), "types": finding.judgement.types, "generic": finding.is_generic,
            "assumptions": assumed, "counterexample": counterexample(finding),
        })
    };
    let assumed = assumptions(findings)
        .into_iter()
        .map(|((name, about), rules)| json!({ "name": name, "about": about, "rules": rules }));
    let summary: BTreeMap<&str, usize> = WORDS.into_iter().zip(counts(findings.iter())).collect();
    json!({ "rules": findings.iter().map(rule).collect::<Value>(), "assumptions": assumed.collect::<Value>(), "summary": summary })
}

fn counterexample(finding: &Finding) -> Option<Value> {
    let Verdict::Refuted(example) = &finding.judgement.verdict else { return None };
    let inputs = example.inputs.iter().map(|(name, value)| json!({ "name": name, "value": value }));
    let values = finding.values().map(|(range, value)| {
        json!({ "start": range.start, "end": range.end, "text": finding.source.text.get(range.clone()), "value": value })
    });
    let (inputs, values): (Value, Value) = (inputs.collect(), values.collect());
    Some(json!({ "types": example.types, "inputs": inputs, "values": values, "difference": example.difference }))
}
