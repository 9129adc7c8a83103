//! cvc5 decides a sample of the obligations, which it gets before the simplifier has seen them.

use crate::{source, target};
use rulec_dsl::{Library, Rule};
use rulec_verify::rules::{Claim, Prover, Verdict};
use std::process::Command;

const RULES_PER_TARGET: usize = 40;
const SCRIPTS_PER_RULE: usize = 3;

/// For each script, whether it can be satisfied, if cvc5 finds out within its limit on work. Its default SAT
/// solver aborts at that limit, and it uses that one for quantifiers whatever it is told.
fn answers<'s>(scripts: impl Iterator<Item = &'s String>) -> Vec<bool> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let answer = |script: &String| {
        std::fs::write(file.path(), script).expect("a temporary file");
        let output = Command::new("cvc5")
            .args(["--lang=smt2", "--bv-sat-solver=minisat", "--rlimit-per=50000"])
            .arg(file.path())
            .output();
        let output = output.expect("cvc5 is needed: `apt-get install cvc5`");
        match String::from_utf8_lossy(&output.stdout).trim() {
            "sat" => Some(true),
            "unsat" => Some(false),
            unknown if unknown.starts_with("unknown") => None,
            "" if String::from_utf8_lossy(&output.stderr).contains("cadical: fatal error") => None,
            other => panic!("cvc5 says {other} {} to\n{script:.400}", String::from_utf8_lossy(&output.stderr)),
        }
    };
    scripts.filter_map(answer).collect()
}

fn verdict(library: &Library, rule: &Rule) -> Verdict {
    Prover::default().judge(library, Claim::Rule(rule)).expect("no other solver runs").verdict
}

#[test]
fn cvc5_satisfies_no_obligation_of_a_proved_rule() {
    // Terms that nothing has simplified are deep, so this needs as much stack as rulec gives its own threads.
    let thread = std::thread::Builder::new().stack_size(128 << 20).spawn(check_proved_rules);
    thread.expect("a thread").join().expect("cvc5 agrees");
}

fn check_proved_rules() {
    for builtin in rulec_targets::all() {
        let (library, mut decided) = (target(builtin.name, []), 0);
        for rule in library.rules.values().step_by(library.rules.len() / RULES_PER_TARGET) {
            if let Verdict::Proved = verdict(&library, rule) {
                let scripts = Prover::default().scripts(&library, rule);
                let answers = answers(scripts.iter().rev().step_by(scripts.len() / SCRIPTS_PER_RULE + 1));
                assert!(!answers.contains(&true), "cvc5 refutes `{}`", rule.name);
                decided += answers.len();
            }
        }
        assert!(decided >= RULES_PER_TARGET, "cvc5 decided only {decided} obligations of {}", builtin.name);
    }
}

#[test]
fn cvc5_satisfies_an_obligation_of_each_refuted_rule() {
    let library = target("arm32", [source("own", "own.rules", include_str!("upstream.rules"))]);
    let own = library.rules.values().filter(|rule| rule.name.starts_with("own::"));
    let refuted: Vec<&Rule> = own.filter(|rule| matches!(verdict(&library, rule), Verdict::Refuted(_))).collect();
    assert_eq!(refuted.len(), 5);
    for rule in refuted {
        assert!(
            answers(Prover::default().scripts(&library, rule).iter()).contains(&true),
            "cvc5 proves `{}`",
            rule.name
        );
    }
}
