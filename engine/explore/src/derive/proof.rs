//! Checks and proves many candidate rules with one reading of the target.

use super::propose::Proposal;
use super::spelling::Words;
use rayon::prelude::*;
use rulec_dsl::{Library, Machine, Rule, Source};
use rulec_verify::rules::{Claim, Prover, Verdict};

/// Loads rules, one on each line, in the namespace of the last source. A rule with a mistake is left out.
pub struct Batch {
    library: Library,
    /// For each line, its rule.
    rules: Vec<Option<rulec_dsl::RuleId>>,
}

impl Batch {
    /// Each body is what follows the name of a rule. `None` if the sources themselves do not load.
    pub fn load(sources: &[Source], machine: &Machine, bodies: &[String]) -> Option<Batch> {
        let line = |(index, body): (usize, &String)| format!("rule candidate_{index}: {body}\n");
        let mut lines: Vec<String> = bodies.iter().enumerate().map(line).collect();
        loop {
            let ends: Vec<usize> = lines
                .iter()
                .scan(0, |end, line| Some(std::mem::replace(end, *end + line.len()) + line.len()))
                .collect();
            let line_at = |offset: u32| ends.partition_point(|end| *end <= offset as usize);
            let own = Source {
                path: "<candidates>".to_owned(),
                namespace: sources.last()?.namespace.clone(),
                text: lines.concat().into(),
            };
            match rulec_dsl::load(&[sources, &[own]].concat(), machine.clone()) {
                Ok(library) => {
                    let mut rules = vec![None; lines.len()];
                    for (id, rule) in
                        library.rules.iter().filter(|(_, rule)| rule.span.source as usize == sources.len())
                    {
                        let number = rule.own_name().strip_prefix("candidate_")?.parse::<usize>().ok()?;
                        rules[number] = Some(id);
                    }
                    return Some(Batch { library, rules });
                }
                Err(mistakes) => {
                    let own = mistakes.iter().filter(|mistake| mistake.span.source as usize == sources.len());
                    let wrong: Vec<usize> =
                        own.map(|mistake| line_at(mistake.span.start)).filter(|line| *line < lines.len()).collect();
                    if wrong.is_empty() {
                        return None;
                    }
                    wrong.into_iter().for_each(|line| lines[line].clear());
                }
            }
        }
    }

    pub fn rule(&self, line: usize) -> Option<&Rule> {
        self.rules[line].map(|id| &self.library.rules[id])
    }

    /// A rule with events is trusted once both sides are proved to have the same.
    fn is_proved(&self, line: usize) -> bool {
        let Some(rule) = self.rule(line).filter(|rule| rule.mistake(&self.library).is_none()) else { return false };
        let judgement = Prover::default().judge(&self.library, Claim::Rule(rule));
        judgement.is_ok_and(|judgement| matches!(judgement.verdict, Verdict::Proved | Verdict::Trusted(_)))
    }
}

/// For each proposal, the first of its rules that is proved.
pub fn first_proved<'p>(sources: &[Source], machine: &Machine, proposals: &[&'p Proposal]) -> Vec<Option<&'p Words>> {
    let mut bodies: Vec<String> = proposals.iter().flat_map(|proposal| &proposal.rules).map(Words::joined).collect();
    bodies.sort_unstable();
    bodies.dedup();
    let Some(batch) = Batch::load(sources, machine, &bodies) else { return vec![None; proposals.len()] };
    let verdicts: Vec<_> = bodies.iter().map(|_| std::sync::OnceLock::new()).collect();
    let is_proved = |words: &&Words| {
        bodies.binary_search(&words.joined()).is_ok_and(|line| *verdicts[line].get_or_init(|| batch.is_proved(line)))
    };
    proposals.par_iter().map(|proposal| proposal.rules.iter().find(is_proved)).collect()
}
