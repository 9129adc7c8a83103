//! Wrong rules are refuted, with the message that each one's comment asks for, and their right twins are proved.

use crate::{source, target};
use rulec_dsl::Library;
use rulec_verify::rules::{Claim, Prover, Verdict};

/// The verdict on each claim of the last file, and the comment on the line where that claim starts.
fn verdicts(library: &Library, text: &'static str) -> Vec<(String, Verdict, &'static str)> {
    let last = Claim::all(library).map(|claim| claim.span(library).source).max();
    let judged = |claim: Claim| {
        let line = text[claim.span(library).start as usize..].lines().next().unwrap_or_default();
        let verdict = Prover::default().judge(library, claim).expect("no other solver runs").verdict;
        (claim.name(library), verdict, line.split_once("// ").map_or("", |(_, comment)| comment))
    };
    Claim::all(library).filter(|claim| Some(claim.span(library).source) == last).map(judged).collect()
}

fn check(text: &'static str) {
    let library = target("arm32", [source("own", "own.rules", text)]);
    let verdicts = verdicts(&library, text);
    let failures = verdicts.iter().filter_map(|(name, verdict, expected)| {
        let message = match verdict {
            Verdict::Refuted(example) => format!("is wrong with {}: {}", example.assignments(), example.difference),
            Verdict::Proved => "is proved".to_owned(),
            other => other.complaint().unwrap_or_else(|| format!("{other:?}")),
        };
        (expected.is_empty() || !message.contains(expected)).then(|| format!("`{name}` {message}\n"))
    });
    assert_eq!(failures.collect::<String>(), "");
    assert_eq!(verdicts.len(), text.lines().filter(|line| line.trim_start().contains(" // ")).count());
}

#[test]
fn defects_of_another_compiler_are_refuted() {
    check(include_str!("upstream.rules"));
}

#[test]
fn wrong_rules_are_refuted() {
    check(include_str!("wrong.rules"));
}

#[test]
fn divisions_are_proved_and_their_twins_refuted() {
    check(include_str!("division.rules"));
}

#[test]
fn rules_about_written_ir_are_proved_and_their_twins_refuted() {
    check(include_str!("written.rules"));
}
