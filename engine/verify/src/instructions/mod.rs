//! Tests the syntax, size and meaning of a target's instructions against its assembler and an emulator.
//!
//! Everything comes from the definitions. Each form of an instruction is filled in with constants and registers, and
//! each such statement becomes a probe in one program, which runs them on edge and random inputs.

mod case;
mod executable;
pub(crate) mod forms;
mod layout;
mod plan;
mod predict;
mod program;
mod statements;

use crate::random::Random;
use case::Case;
use executable::Executable;
use layout::Layout;
use plan::{Plan, Planned};
use predict::{Linked, Probe, word};
use program::Addresses;
use rayon::prelude::*;
use rulec_codegen::{Operand, Target};
use rulec_dsl::{Bits, EvaluationError, Evaluator, InstructionId, Library, Span};
use std::ops::Range;
use std::path::Path;

/// The runs that are wanted of each form, and the least that are wanted of each statement.
const RUNS_PER_FORM: usize = 256;
const RUNS_PER_STATEMENT: usize = 8;
/// How many inputs may be drawn for each run that is wanted.
const ATTEMPTS_PER_RUN: usize = 8;
/// The instructions whose probes one process runs.
const BATCH: usize = 16;

/// What the tests of one instruction showed.
pub struct Tested {
    pub name: String,
    pub span: Span,
    pub forms: usize,
    pub runs: usize,
    /// `None` if every form was run, and agreed with the meaning.
    pub finding: Option<Finding>,
}

pub enum Finding {
    /// Why it was not run. Whatever statements it has were assembled.
    NotRun(String),
    Wrong {
        assembly: String,
        how: String,
    },
}

/// Why the tests could not be made or run.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the target's description has no `cc` in its `[toolchain]`")]
    NoCompiler,
    #[error("the target's calling convention passes no address in a register")]
    NoArgumentRegister,
    #[error("the command that runs programs is empty")]
    NoCommand,
    #[error("cannot start `{program}`: {cause}")]
    CannotStart { program: String, cause: std::io::Error },
    #[error("`{command}` failed on the test program with {message}")]
    Failed { command: String, message: String },
    #[error(
        "the test harness itself fails, with no instruction in it: {0}. It is made of the target's loads, stores and \
         jumps, and of the lines of `toolchain.state`"
    )]
    Harness(String),
    #[error("cannot write the test program: {0}")]
    Files(#[from] std::io::Error),
    #[error("cannot make the test program: {0}")]
    Lowering(#[from] rulec_codegen::Error),
}

impl Tested {
    /// Keeps the first of the worst findings.
    fn note(&mut self, finding: Finding) {
        if matches!((&self.finding, &finding), (None, _) | (Some(Finding::NotRun(_)), Finding::Wrong { .. })) {
            self.finding = Some(finding);
        }
    }

    fn wrong(&mut self, planned: &Planned, how: impl ToString) {
        let assembly = planned
            .text
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("; ")
            .replace(program::LANDING_SYMBOL, "label");
        self.note(Finding::Wrong { assembly, how: how.to_string() });
    }
}

/// Tests some instructions. `runner` is a command that runs the program whose path is added to it. That
/// program is built in `folder`.
pub fn test_instructions(
    target: &Target,
    instructions: &[InstructionId],
    runner: &[String],
    folder: &Path,
) -> Result<Vec<Tested>, RunError> {
    if target.toolchain.cc.is_empty() {
        return Err(RunError::NoCompiler);
    }
    let layout = &Layout::new(target);
    let mut plans: Vec<_> = instructions.par_iter().map(|&id| plan::plan(target, layout, id)).collect();
    let executable = &build(target, layout, &mut plans, runner, folder)?;
    let probes: usize = plans.iter().map(|plan| plan.statements.len()).sum();
    let (linked, addresses) = executable.addresses(layout, probes + 1)?;
    check_harness(target, layout, executable, addresses[probes].entry)?;
    let mut addresses = addresses.into_iter();
    let place = |plan: Plan| (addresses.by_ref().take(plan.statements.len()).collect(), plan);
    let mut placed: Vec<_> = plans.into_iter().map(place).collect();
    let bench = Bench { target, layout, executable, linked };
    placed.par_chunks_mut(BATCH).try_for_each(|batch| bench.run(batch))?;
    Ok(placed.into_iter().map(|(_, plan)| plan.tested).collect())
}

/// Runs the empty probe, which must give back the registers and the state that it was given. Otherwise every instruction
/// would get the blame.
fn check_harness(target: &Target, layout: &Layout, executable: &Executable, entry: u64) -> Result<(), RunError> {
    let mut random = Random(0);
    let records: Vec<_> =
        (0..RUNS_PER_STATEMENT).map(|_| case::blank_record(target, layout, entry, &mut random)).collect();
    let answers = executable.answers(&records.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    for (before, answer) in records.iter().zip(answers.chunks(4 + layout.bytes())) {
        let (signal, after) = (word(&answer[..4]), &answer[4..]);
        let machine = target.machine();
        let differs = |slot: &Range<usize>, bits| {
            Bits::from_bytes(bits, &before[slot.clone()]) != Bits::from_bytes(bits, &after[slot.clone()])
        };
        let register = layout.registers.iter().find(|(_, slot)| differs(slot, 8 * slot.len() as u32));
        let state = layout.state.iter().find(|(class, slot)| differs(slot, machine.classes[*class].bits));
        return Err(RunError::Harness(match (signal, register, state) {
            (1.., ..) => format!("it is stopped by signal {signal}"),
            (_, Some((register, _)), _) => format!("`{}` changes", machine.register_name(*register)),
            (.., Some((class, _))) => format!("`{}` changes", machine.classes[*class].name),
            _ => continue,
        }));
    }
    Ok(())
}

/// Builds the program, without the instructions that the assembler refuses.
fn build<'a>(
    target: &Target,
    layout: &Layout,
    plans: &mut [Plan],
    runner: &'a [String],
    folder: &'a Path,
) -> Result<Executable<'a>, RunError> {
    let base = target.convention.first_address(target.stack_pointer.bank).ok_or(RunError::NoArgumentRegister)?;
    loop {
        let owners =
            plans.iter().enumerate().flat_map(|(owner, plan)| (0..plan.statements.len()).map(move |n| (owner, n)));
        let owners: Vec<_> = owners.collect();
        let planned = owners.iter().map(|&(owner, n)| &plans[owner].statements[n]);
        // The last probe is empty, and tests the harness.
        let texts: Vec<_> = planned.map(|own| (own.text.as_str(), own.pushes)).chain([("", 0)]).collect();
        let program = program::write(target, layout, base, &texts)?;
        let refusals = match Executable::build(&target.toolchain.cc, runner, folder, layout, &program)? {
            Ok(executable) => return Ok(executable),
            Err(refusals) => refusals,
        };
        for (probe, message) in refusals {
            let &(owner, n) = owners.get(probe).ok_or(RunError::Harness(format!("the assembler says: {message}")))?;
            let statements = std::mem::take(&mut plans[owner].statements);
            if let Some(planned) = statements.get(n) {
                plans[owner].tested.wrong(planned, format!("the assembler says: {message}"));
            }
        }
    }
}

struct Bench<'a> {
    target: &'a Target,
    layout: &'a Layout,
    executable: &'a Executable<'a>,
    linked: Linked,
}

impl Bench<'_> {
    fn probe<'a>(&'a self, planned: &'a Planned, addresses: Addresses) -> Probe<'a> {
        Probe {
            target: self.target,
            layout: self.layout,
            linked: self.linked,
            statement: &planned.statement,
            addresses,
        }
    }

    fn run(&self, batch: &mut [(Vec<Addresses>, Plan)]) -> Result<(), RunError> {
        let mut evaluator = Evaluator::default();
        let cases: Vec<_> =
            batch.iter_mut().map(|(addresses, plan)| self.cases(plan, addresses, &mut evaluator)).collect();
        let records: Vec<_> = cases.iter().flatten().map(|(_, case)| &case.before[..]).collect();
        let answers = self.executable.answers(&records)?;
        let mut answers = answers.chunks(4 + self.layout.bytes()).map(|answer| (word(&answer[..4]), &answer[4..]));
        for ((addresses, plan), cases) in batch.iter_mut().zip(cases) {
            plan.tested.runs = cases.len();
            for ((index, mut case), answer) in cases.into_iter().zip(answers.by_ref()) {
                let planned = &plan.statements[index];
                match self.probe(planned, addresses[index]).difference(&mut case, answer, &mut evaluator) {
                    Ok(None) => {}
                    Ok(Some(how)) => plan.tested.wrong(planned, how),
                    Err(error) => plan.tested.wrong(planned, unevaluable(error)),
                }
            }
        }
        Ok(())
    }

    /// Checks the sizes, and draws the runs of an instruction, each with the index of its statement.
    fn cases(&self, plan: &mut Plan, addresses: &[Addresses], evaluator: &mut Evaluator) -> Vec<(usize, Case)> {
        let library = &self.target.rules.library;
        for (planned, Addresses { size, .. }) in plan.statements.iter().zip(addresses) {
            let statement = &planned.statement;
            let declared = library.instructions[statement.instruction].size + size_of(library, &statement.inputs);
            if *size > declared.into() {
                plan.tested.wrong(planned, format!("it takes {size} bytes, but its `size` is {declared}"));
            }
        }
        if plan.tested.finding.is_some() {
            return Vec::new();
        }
        let wanted = (RUNS_PER_FORM * plan.tested.forms / plan.statements.len()).max(RUNS_PER_STATEMENT);
        let mut cases = Vec::new();
        for (index, planned) in plan.statements.iter().enumerate() {
            let probe = self.probe(planned, addresses[index]);
            let drawn =
                (0..wanted * ATTEMPTS_PER_RUN).filter_map(|_| probe.draw(&mut plan.random, evaluator).transpose());
            match drawn.take(wanted).collect::<Result<Vec<_>, _>>() {
                Ok(drawn) => cases.extend(drawn.into_iter().map(|case| (index, case))),
                Err(error) => plan.tested.wrong(planned, unevaluable(error)),
            }
        }
        let mut forms: Vec<_> = cases.iter().map(|(index, _)| plan.statements[*index].form).collect();
        forms.dedup();
        if forms.len() < plan.tested.forms {
            let reason = "for some form, no inputs were found that are defined and lead to a safe address";
            plan.tested.note(Finding::NotRun(reason.to_owned()));
        }
        cases
    }
}

fn unevaluable(error: EvaluationError) -> String {
    format!("its meaning cannot be evaluated: {error}")
}

/// The bytes that operands add to their instruction.
fn size_of(library: &Library, operands: &[Operand]) -> u32 {
    let size = |operand: &Operand| match operand {
        Operand::Variant(variant, inputs) => library.variants[*variant].template.size + size_of(library, inputs),
        _ => 0,
    };
    operands.iter().map(size).sum()
}
