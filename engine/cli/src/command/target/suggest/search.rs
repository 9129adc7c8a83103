//! Adds one instruction at a time: the one that is measured to save the most, given those before it.
//!
//! An estimate cannot see spills, copies, or sites that two rules compete for. So a proposal is proved, the program is
//! compiled with the very files that would be written, and it is run. If the gain falls short of the next proposal's
//! estimate, that one is tried too.

use super::extension::Extension;
use crate::command::arguments::Threads;
use crate::command::interruption::temporary_folder;
use crate::command::target::launch::{Launch, Run};
use crate::command::{progress, streams};
use crate::target::{Folder, Loaded, Variant};
use crate::verification::Finding;
use crate::{Error, TextFile};
use rayon::prelude::*;
use rulec_explore::suggest::{Limits, Proposal, rank};
use rulec_verify::rules::{Claim, Prover, Verdict};
use std::collections::BTreeMap;
use std::path::Path;

/// The most proposals that are tried for one instruction. Each takes a compilation and a run.
const MAX_TRIALS: usize = 6;
/// Another is tried only if its estimate is this many times the best gain so far.
const PROMISE: f64 = 1.1;

pub struct Search<'a> {
    pub extension: &'a Extension,
    pub files: &'a [TextFile],
    pub limits: Limits,
    pub launch: &'a Launch,
    pub threads: &'a Threads,
}

pub struct Step {
    pub proposal: Proposal,
    /// With this instruction and all before it.
    pub run: Run,
}

pub struct Outcome {
    pub base: Run,
    pub steps: Vec<Step>,
}

impl Outcome {
    pub fn last(&self) -> &Run {
        self.steps.last().map_or(&self.base, |step| &step.run)
    }

    pub fn behaves_alike(&self) -> bool {
        self.steps.iter().all(|step| step.run.behaves_like(&self.base))
    }
}

impl Search<'_> {
    pub fn run(&self, base: &Path, features: &str, count: usize) -> Result<Outcome, Error> {
        let compiler = self.threads.compiler().target(base).features(features);
        let mut outcome = Outcome { base: self.launch.run(&compiler, self.files, Some(self.limits))?, steps: vec![] };
        // What a proposal saved once, it will not exceed with more instructions around it.
        let (mut loaded, mut ceilings) = (self.load(base)?, BTreeMap::new());
        let progress = progress::bar("Suggesting", "instructions");
        while outcome.steps.len() < count {
            progress(outcome.steps.len(), count);
            let Some((step, extended)) = self.step(&outcome, &loaded, &mut ceilings) else { break };
            outcome.steps.push(step);
            loaded = extended;
        }
        Ok(outcome)
    }

    /// The next instruction and the target that has it, if any saves something.
    fn step(&self, outcome: &Outcome, loaded: &Loaded, ceilings: &mut BTreeMap<String, f64>) -> Option<(Step, Loaded)> {
        let (before, mut best, mut best_gain) = (outcome.last(), None, 0.0);
        for proposal in rank(&loaded.target, &before.census, self.limits, ceilings, MAX_TRIALS) {
            if proposal.estimate < PROMISE * best_gain {
                break;
            }
            let trial = self.trial(outcome.steps.iter().map(|step| &step.proposal), &proposal).inspect_err(|error| {
                let Proposal { name, meaning, .. } = &proposal;
                streams::report(&error.clone().note(format!("so `{name}` is passed over: {meaning}")).warning());
            });
            let gain = trial.as_ref().map_or(0.0, |(run, _)| before.figures.instructions - run.figures.instructions);
            ceilings.insert(proposal.identity.clone(), gain);
            if let Some((run, extended)) = trial.ok().filter(|_| gain > best_gain) {
                (best, best_gain) = (Some((Step { proposal, run }, extended)), gain);
            }
        }
        best
    }

    fn trial<'p>(
        &self,
        earlier: impl Iterator<Item = &'p Proposal>,
        proposal: &'p Proposal,
    ) -> Result<(Run, Loaded), Error> {
        let temporary = temporary_folder()?;
        let folder = temporary.path().join("trial");
        self.extension.write(&folder, earlier.chain([proposal]))?;
        let loaded = self.load(&folder)?;
        self.threads.compiler().in_pool(|| self.prove(&loaded, proposal))?;
        Ok((self.launch.run(&self.threads.compiler().target(folder), self.files, Some(self.limits))?, loaded))
    }

    fn load(&self, target: &Path) -> Result<Loaded, Error> {
        self.threads.compiler().in_pool(|| Folder::find(Some(target), None)?.vary(&Variant::default(), None)?.load(&[]))
    }

    /// For all constants, and not only for those in the program.
    fn prove(&self, loaded: &Loaded, proposal: &Proposal) -> Result<(), Error> {
        let prove = |(name, _): &(String, String)| {
            let full = format!("{}::{name}", self.extension.name);
            let rule = loaded.library().rules.values().find(|rule| rule.name == full);
            let claim = Claim::Rule(rule.ok_or_else(|| Error::new(format!("there is no rule `{full}`")))?);
            let judgement = Prover::default().judge(loaded.library(), claim);
            let finding = Finding::new(loaded.book(), claim, judgement.map_err(|error| Error::new(error.to_string()))?);
            let unproved = || Error::new(format!("rule `{full}` has no proof"));
            match finding.judgement.verdict {
                Verdict::Proved => Ok(()),
                _ => Err(finding.error().or_else(|| finding.doubt()).unwrap_or_else(unproved)),
            }
        };
        proposal.rules.par_iter().map(prove).collect::<Vec<_>>().into_iter().collect()
    }
}
