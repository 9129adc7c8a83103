//! Verifies a selection of rules on all threads, and gives one finding for each.

mod bundle;
mod finding;
mod gate;

pub use bundle::Bundle;
pub use finding::Finding;
pub use gate::{Gate, Proofs};

use crate::Error;
use crate::built_in::GENERAL;
use crate::rule_book::RuleBook;
use rayon::prelude::*;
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

/// The worst finding that each claim got with any target, by file, position and name.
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
        Verdict::Undecided(_) => 3,
        Verdict::Faulty(_) => 4,
        Verdict::Refuted(_) => 5,
    }
}

impl Task<'_> {
    fn key(&self) -> (String, u32, String) {
        let span = self.claim.span(&self.bundle.library);
        (self.bundle.sources[span.source as usize].path.clone(), span.start, self.claim.name(&self.bundle.library))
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
            let (library, mut fingerprints) = (&bundle.library, Fingerprints::new(&bundle.library));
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
            let shared = &judged[&task.fingerprint];
            let is_worse = |earlier: &Finding| severity(&earlier.judgement.verdict) < severity(&shared.verdict);
            if findings.get(&task.key()).is_none_or(is_worse) {
                let needs_own = matches!(shared.verdict, Verdict::Refuted(_)) && is_twin();
                let judgement = if needs_own { self.judgement(task)? } else { shared.clone() };
                let book = RuleBook { library: &task.bundle.library, sources: &task.bundle.sources };
                findings.insert(task.key(), Finding::new(book, task.claim, judgement));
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
        if let Some(cache) = &self.cache {
            cache.put(task.fingerprint, &judgement);
        }
        Ok(judgement)
    }
}

/// The first task of each fingerprint.
fn distinct<'t, 's>(tasks: &'t [Task<'s>]) -> Vec<&'t Task<'s>> {
    let mut seen = std::collections::BTreeSet::new();
    tasks.iter().filter(|task| seen.insert(task.fingerprint)).collect()
}
