//! Translation validation: checks that what each pass makes of a function refines what the pass was given.

use crate::Error;
use crate::error::Cause;
use crate::refinement::{explain, operations};
use rayon::prelude::*;
use rulec_ir::{Function, Global, Instruction, InstructionData, Module};
use rulec_passes::{Observer, Options, Pass, Report, Unit};
use rulec_verify::solver::Solver;
use rulec_verify::{Obstacle, Pair, PairOptions, Refinement, Witness};
use std::collections::{BTreeMap, BTreeSet};

/// How often a loop may repeat, unless another bound is set. Few loops in real code end within any bound, and most
/// faults show the second time round.
pub(crate) const DEFAULT_UNROLL: u32 = 2;
/// A module has thousands of changes, so each gets far less work than a pair does.
const CONFLICTS: u32 = 2000;
const WORK: u64 = 10_000;
const TERMS: usize = 150_000;
/// The summary has no more reasons than this.
const MAX_REASONS: usize = 5;

/// What one pass did to one function.
struct Change {
    pass: &'static str,
    before: Function,
    after: Function,
}

/// Collects the changes as the passes run.
#[derive(Default)]
pub(crate) struct Validator {
    before: Vec<Function>,
    changes: Vec<Change>,
}

fn functions(unit: Unit, module: &Module) -> &[Function] {
    match unit {
        Unit::Module => &module.functions,
        Unit::Function(index) => &module.functions[index..=index],
    }
}

/// Whether two bodies differ at most in names and debug information. What a pass says it changed is not trusted.
fn are_same(first: &Function, second: &Function) -> bool {
    let meaning =
        |it: &InstructionData| (it.kind, it.ty, it.flags, it.attachments, it.operands.clone(), it.blocks.clone());
    first.placed_instructions().eq(second.placed_instructions())
        && first.placed_instructions().all(|(_, it)| meaning(&first[it]) == meaning(&second[it]))
}

impl Observer for Validator {
    fn watches_passes(&self) -> bool {
        true
    }

    fn before_pass(&mut self, _: &Pass, unit: Unit, module: &mut Module, _: &mut Report) {
        self.before = functions(unit, module).to_vec();
    }

    fn after_pass(&mut self, pass: &Pass, unit: Unit, module: &mut Module, _: &mut Report) {
        let now: BTreeMap<_, _> = functions(unit, module).iter().map(|function| (function.global, function)).collect();
        for before in self.before.drain(..) {
            if let Some(&after) = now.get(&before.global).filter(|after| !are_same(&before, after)) {
                self.changes.push(Change { pass: pass.name, before, after: after.clone() });
            }
        }
    }
}

impl Change {
    fn check(&self, module: &Module, library: &rulec_dsl::Library, unroll: u32) -> Result<Refinement, Error> {
        if let Err(error) = rulec_ir::check_function(module, &self.after) {
            return Err(Error::new(format!("the pass `{}` left invalid IR: {}", self.pass, error.message)));
        }
        let options = PairOptions { unroll, terms: TERMS, work: WORK, ..PairOptions::default() };
        let verdict =
            Pair::within(module, &self.before, &self.after).check(library, options, &mut Solver::new(CONFLICTS, None));
        verdict.map_err(|error| Error::new(error.to_string()))
    }

    fn blame(&self, module: &Module, witness: &Witness) -> Error {
        let name = module.display_global(self.before.global);
        let written = |side: usize, instruction: Instruction| {
            let text = module.display_instruction([&self.before, &self.after][side], instruction);
            text.split(", !dbg").next().unwrap_or_default().to_owned()
        };
        let steps = explain(witness, &["before", "after"].map(|when| format!("{name} {when} it")), written);
        Error::new(format!("the pass `{}` broke `{name}`, which now {}{steps}", self.pass, witness.fault))
            .because(Cause::Refuted)
    }
}

impl Validator {
    /// Checks all changes, and reports how many functions are proved. It fails with the first change that is wrong in
    /// each function.
    pub fn finish(self, module: &Module, unroll: u32, options: &Options, report: &mut Report) -> Result<(), Error> {
        let library = &operations()?;
        let verdicts: Vec<_> =
            self.changes.par_iter().with_max_len(1).map(|it| it.check(module, library, unroll)).collect();
        let (mut errors, mut undecided) = (BTreeMap::<Global, Error>::new(), BTreeMap::<Global, String>::new());
        let changed: BTreeSet<_> = self.changes.iter().map(|change| change.before.global).collect();
        for (change, verdict) in self.changes.iter().zip(verdicts) {
            let global = change.before.global;
            match verdict? {
                Refinement::Proved { .. } => {}
                Refinement::Refuted(witness) => {
                    _ = errors.entry(global).or_insert_with(|| change.blame(module, &witness))
                }
                Refinement::Undecided(Obstacle { reason, .. }) => {
                    if options.wants_remarks(change.pass) {
                        let name = module.display_global(global);
                        report.say(format!(
                            "validate: what `{}` did to `{name}` is undecided, because {reason}",
                            change.pass
                        ));
                    }
                    undecided.entry(global).or_insert(reason);
                }
            }
        }
        undecided.retain(|global, _| !errors.contains_key(global));
        let (all, proved) = (module.functions.len(), changed.len() - errors.len() - undecided.len());
        report.say(format!(
            "validate: {proved} proved, {} refuted, {} undecided and {} unchanged, of {all} function{}",
            errors.len(),
            undecided.len(),
            all.saturating_sub(changed.len()),
            if all == 1 { "" } else { "s" },
        ));
        let mut counts = BTreeMap::<_, usize>::new();
        undecided.values().for_each(|reason| *counts.entry(reason).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
            .into_iter()
            .take(MAX_REASONS)
            .for_each(|(reason, count)| report.say(format!("{count:7} because {reason}")));
        let skipped = module.functions.iter().filter(|function| !module.is_optimisable(function)).count();
        if skipped > 0 {
            report.say(format!(
                "validate: passes skip the {skipped} with `optnone` or `naked`; \
                 `clang -O0 -Xclang -disable-O0-optnone` leaves `optnone` out"
            ));
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::all(errors.into_values()).because(Cause::Refuted)) }
    }
}
