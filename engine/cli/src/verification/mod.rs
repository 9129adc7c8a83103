//! Verifies a selection of rules on all threads, and gives one finding for each.

mod bundle;

pub use bundle::Bundle;

use crate::Error;
use crate::error::Excerpt;
use crate::target::GENERAL;
use crate::text_file::line_number;
use rayon::prelude::*;
use rulec_dsl::{Source, Span};
use rulec_verify::rules::{Cache, Claim, Fingerprints, Judgement, Prover, Verdict};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A general rule that no chosen target can use is tried with words of these widths.
const OTHER_WORDS: [u32; 3] = [16, 32, 64];

pub struct Verifier<'a> {
    pub prover: Prover,
    pub cache: Option<Cache>,
    /// Whether to verify a claim, which comes with its name.
    pub wanted: &'a (dyn Fn(&str, Claim) -> bool + Sync),
    /// Takes the number of proofs that are done, and their total.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// The worst verdict that a rule got with any target.
pub struct Finding {
    pub name: String,
    pub source: Source,
    pub span: Span,
    pub judgement: Judgement,
    /// The name and the description of each assumption that it makes.
    pub assumptions: Vec<(String, String)>,
}

/// Findings by file, position and name.
type Findings = BTreeMap<(String, u32, String), Finding>;

/// A claim to verify. Those with one fingerprint share a proof.
struct Task<'s> {
    bundle: &'s Bundle,
    claim: Claim<'s>,
    fingerprint: u128,
}

fn severity(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::Inapplicable => 0,
        Verdict::Proved => 1,
        Verdict::Trusted(_) => 2,
        Verdict::Tested { .. } => 3,
        Verdict::Undecided(_) => 4,
        Verdict::Faulty(_) => 5,
        Verdict::Refuted(_) => 6,
    }
}

impl Task<'_> {
    fn key(&self) -> (String, u32, String) {
        let span = self.claim.span(&self.bundle.library);
        (self.bundle.sources[span.source as usize].path.clone(), span.start, self.claim.name(&self.bundle.library))
    }

    fn finding(&self, judgement: Judgement) -> Finding {
        let (library, span) = (&self.bundle.library, self.claim.span(&self.bundle.library));
        let requires = if let Claim::Rule(rule) = self.claim { rule.requires } else { Default::default() };
        let assumptions = library.assumed(requires).map(|each| (each.name.clone(), each.about.clone())).collect();
        let source = self.bundle.sources[span.source as usize].clone();
        Finding { name: self.claim.name(library), source, span, judgement, assumptions }
    }
}

impl Verifier<'_> {
    pub fn run(&self, bundles: &[Bundle]) -> Result<Vec<Finding>, Error> {
        let mut findings = Findings::new();
        self.judge(&self.tasks(bundles), &mut findings)?;
        let is_open = |finding: &Finding| {
            finding.source.namespace == GENERAL && matches!(finding.judgement.verdict, Verdict::Inapplicable)
        };
        for (bundle, word) in bundles.iter().flat_map(|bundle| OTHER_WORDS.map(|word| (bundle, word))) {
            if findings.values().any(is_open) {
                let general = [bundle.general(word)?];
                let mut tasks = self.tasks(&general);
                tasks.retain(|task| findings.get(&task.key()).is_some_and(is_open));
                self.judge(&tasks, &mut findings)?;
            }
        }
        Ok(findings.into_values().collect())
    }

    /// The name of each rule, and the SMT-LIB scripts of its obligations.
    pub fn export(
        &self,
        bundles: &[Bundle],
        write: impl Fn(&str, u128, Vec<String>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        distinct(&self.tasks(bundles)).into_par_iter().try_for_each(|task| match task.claim {
            Claim::Rule(rule) => write(&rule.name, task.fingerprint, self.prover.scripts(&task.bundle.library, rule)),
            _ => Ok(()),
        })
    }

    fn tasks<'s>(&self, bundles: &'s [Bundle]) -> Vec<Task<'s>> {
        let of_bundle = |bundle: &'s Bundle| {
            let (library, fingerprints) = (&bundle.library, Fingerprints::new(&bundle.library));
            let claims = Claim::all(library).filter(|claim| bundle.chosen[claim.span(library).source as usize]);
            let claims = claims.filter(|claim| (self.wanted)(&claim.name(library), *claim));
            claims.map(|claim| Task { bundle, claim, fingerprint: fingerprints.of(claim) }).collect::<Vec<_>>()
        };
        bundles.par_iter().flat_map_iter(of_bundle).collect()
    }

    fn judge(&self, tasks: &[Task], findings: &mut Findings) -> Result<(), Error> {
        let (distinct, done) = (distinct(tasks), AtomicUsize::new(0));
        let judged = distinct.par_iter().with_max_len(1).map(|task| {
            let judgement = self.judgement(task)?;
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, distinct.len());
            Ok((task.fingerprint, judgement))
        });
        let judged: BTreeMap<u128, Judgement> = judged.collect::<Result<_, Error>>()?;
        for task in tasks {
            // A counterexample points into the text of one rule, so a twin of that rule needs its own.
            let is_twin = || !distinct.iter().any(|proved| std::ptr::eq(*proved, task));
            let judgement = match &judged[&task.fingerprint] {
                Judgement { verdict: Verdict::Refuted(_), .. } if !findings.contains_key(&task.key()) && is_twin() => {
                    self.judgement(task)?
                }
                shared => shared.clone(),
            };
            if findings
                .get(&task.key())
                .is_none_or(|earlier| severity(&earlier.judgement.verdict) < severity(&judgement.verdict))
            {
                findings.insert(task.key(), task.finding(judgement));
            }
        }
        Ok(())
    }

    fn judgement(&self, task: &Task) -> Result<Judgement, Error> {
        if let Some(known) = self.cache.as_ref().and_then(|cache| cache.get(task.fingerprint)) {
            return Ok(known.clone());
        }
        let judgement =
            self.prover.judge(&task.bundle.library, task.claim).map_err(|error| Error::new(error.to_string()))?;
        self.cache.iter().for_each(|cache| cache.put(task.fingerprint, &judgement));
        Ok(judgement)
    }
}

/// The first task of each fingerprint.
fn distinct<'t, 's>(tasks: &'t [Task<'s>]) -> Vec<&'t Task<'s>> {
    let mut seen = std::collections::BTreeSet::new();
    tasks.iter().filter(|task| seen.insert(task.fingerprint)).collect()
}

impl Finding {
    pub fn line(&self) -> usize {
        line_number(&self.source.text, self.span.start)
    }

    /// The parts of the rule that a counterexample gives values for. Those of a named pattern may be in another file.
    pub fn values(&self) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
        let values =
            if let Verdict::Refuted(example) = &self.judgement.verdict { example.values.as_slice() } else { &[] };
        let own = values.iter().filter(|(span, _)| span.source == self.span.source);
        own.map(|(span, value)| (span.start as usize..span.end as usize, value.as_str()))
    }

    /// The error to show, if the rule is wrong.
    pub fn error(&self) -> Option<Error> {
        let Source { path, text, .. } = &self.source;
        let name = self.name.strip_prefix(&format!("{path}::")).unwrap_or(&self.name);
        let message = format!("rule `{name}` {}", self.judgement.verdict.complaint()?);
        let whole = || Excerpt::new(path, text, self.span.start as usize..self.span.end as usize);
        let error = Error::at(message, [Excerpt::labelled(path, text, self.values()).unwrap_or_else(whole)]);
        Some(match &self.judgement.verdict {
            Verdict::Refuted(example) if example.inputs.is_empty() => error.note(&example.difference),
            Verdict::Refuted(example) => {
                error.note(format!("with {}", example.assignments())).note(&example.difference)
            }
            _ => error,
        })
    }
}
