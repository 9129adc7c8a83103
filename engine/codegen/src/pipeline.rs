//! The table of the passes that a function goes through, and the loop that runs, prints, checks and times them.

use crate::Shared;
use crate::provenance::Stages;
use rulec_assembly::{Companions, Located, Marker, Unwinder, Variables};
use rulec_dsl::Evaluator;
use rulec_ir::Function;
use rulec_machine::frame::{self, reserve};
use rulec_machine::layout::{flow, place, predicate, relax, tails};
use rulec_machine::window::survey::Ssa;
use rulec_machine::{Blocks, Code, Context, Phase, check, dump, regalloc, schedule, ssa, window};
use rulec_passes::Report;
use rulec_select::Requests;
use rulec_target::{Error, Target};

/// One row of the table.
pub struct Pass {
    /// What `--print-after` calls it.
    pub name: &'static str,
    pub summary: &'static str,
    run: Run,
}

enum Run {
    Select,
    Locate,
    Code(fn(&mut Code)),
    Target(fn(&Target, &mut Code)),
    Fallible(fn(&Target, &mut Code) -> Result<(), Error>),
    Requests(fn(&mut Code, &mut Context) -> Result<(), Error>),
}

const fn row(name: &'static str, run: Run, summary: &'static str) -> Pass {
    Pass { name, summary, run }
}

/// The checker notes the values before the first of these, and the blocks before the second.
const SPILL: &str = "spill";
const THREAD_JUMPS: &str = "thread-jumps";
/// An observer gets the code after this one, and the final code.
const FOLD: &str = "fold";

#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    row("select",           Run::Select,                           "Lowers the IR to machine code in SSA form, by the rules"),
    row("machine-dce",      Run::Code(ssa::dead::run),             "Removes the instructions that nothing depends on"),
    row("machine-sink",     Run::Target(ssa::sink::run),           "Moves instructions to the rarer blocks that need them"),
    row("machine-licm",     Run::Target(ssa::hoist::run),          "Moves invariant instructions out of loops"),
    row("windows",          Run::Fallible(window::early::run),     "Joins instructions by window rules"),
    row(FOLD,               Run::Fallible(window::fold::run),      "Folds instructions into their users by window rules"),
    row("reduce-pressure",  Run::Target(ssa::pressure::run),       "Reorders long blocks so that they spill less"),
    row("delay-steps",      Run::Target(ssa::delay::run),          "Steps induction variables after their last uses"),
    row("order-blocks",     Run::Code(ssa::order::run),            "Puts the blocks in reverse postorder, each loop together"),
    row("two-address",      Run::Fallible(window::untie::run),     "Substitutes instructions that overwrite a dying input"),
    row("copy-returns",     Run::Code(ssa::returns::run),          "Gives paths their own returns"),
    row("reserve",          Run::Target(reserve::prepare),         "Sets aside the registers that the frame needs"),
    row(SPILL,              Run::Requests(reserve::spill),         "Stores or rematerialises values until the others fit"),
    row("schedule",         Run::Requests(schedule::run),          "Reorders instructions to hide their latencies"),
    row("allocate",         Run::Fallible(reserve::allocate),      "Assigns registers and spill slots"),
    row("sink-copies",      Run::Target(regalloc::sink::run),      "Moves copies past the branches that skip their uses"),
    row("frame",            Run::Requests(frame::run),             "Builds the frame, makes tail calls and lowers moves"),
    row("late-windows",     Run::Fallible(window::late::run),      "Joins accesses into lists, and folds reloads"),
    row("locate-variables", Run::Locate,                           "Finds where the variables are, for a debugger"),
    row(THREAD_JUMPS,       Run::Code(flow::thread),               "Removes the blocks that only jump"),
    row("if-convert",       Run::Requests(predicate::run),         "Predicates short blocks"),
    row("merge-tails",      Run::Code(tails::run),                 "Shares the equal ends of blocks"),
    row("copy-dispatches",  Run::Code(flow::duplicate_dispatches), "Gives each handler of an interpreter its own dispatch"),
    row("place-blocks",     Run::Requests(place::run),             "Orders the blocks, and adds the jumps"),
    row("relax-branches",   Run::Requests(relax::run),             "Lengthens the branches that cannot reach"),
];

/// What one thread keeps from one function to the next.
pub(crate) struct Worker<'t> {
    requests: Requests<'t>,
    evaluator: Evaluator,
}

/// What is known of a function's variables, if they are to be described.
struct Debug<'a> {
    variables: Option<Variables<'a>>,
    located: Option<Located>,
}

/// What the checker remembers of a function's earlier passes.
#[derive(Default)]
struct Checker {
    /// The blocks, before the passes that change only control flow.
    framed: Option<Blocks>,
}

impl<'t> Worker<'t> {
    pub fn new(target: &'t Target) -> Worker<'t> {
        Worker { requests: Requests::new(target), evaluator: Evaluator::default() }
    }

    /// Gives the body of a function. A build with debug assertions always checks the final code.
    pub fn compile(
        &mut self,
        shared: &Shared<'_, 't>,
        function: &Function,
        report: &mut Report,
        mut stages: Option<&mut Stages>,
    ) -> Result<String, Error> {
        let (Shared { context, options, .. }, target) = (shared, shared.context.target);
        let function = &*report.timed("combine", options, || shared.combiner.run(function))?;
        let (mut code, mut checker) =
            (Code::default(), (options.verify_each || cfg!(debug_assertions)).then(Checker::default));
        let variables = shared.debug.and_then(|unit| Variables::new(context, unit, function));
        let (mut next, mut allocation, mut debug) = (0, 0, Debug { variables, located: None });
        while let Some(pass) = PASSES.get(next) {
            let phase = code.phase;
            report.timed(pass.name, options, || self.run(pass, shared, function, &mut code, &mut debug))?;
            if code.wanted_spill_room.is_some() {
                // Selection starts again, and all the passes follow it.
                (next, code.phase) = (0, Phase::Ssa);
                continue;
            }
            if options.prints_after(pass.name) {
                let (name, text) = (context.module.display_global(function.global), dump::text(target, &code));
                report.say(format!("; *** Machine code after {} on {name} ***\n{}", pass.name, text.trim_end()));
            }
            if let Some(stages) = stages.as_mut().filter(|_| pass.name == FOLD) {
                stages.ssa = Ssa::of(&code);
            }
            if let Some(checker) = &mut checker {
                let invalid =
                    |fault| Error::new(format!("the pass `{}` left invalid machine code: {fault}", pass.name));
                checker.after(next, options.verify_each, target, &mut code).map_err(invalid)?;
            }
            // The frame sends the code back if it needs a register that allocation has given away.
            allocation = if (phase, code.phase) == (Phase::Ssa, Phase::Allocated) { next } else { allocation };
            next = if code.phase < phase { allocation } else { next + 1 };
        }
        let marker = shared.debug.map(|unit| Marker::new(context, unit, function, &code, debug.located));
        let prefix = context.label_prefix(function.global);
        let listing = stages.as_mut().map(|stages| &mut stages.instructions);
        let landing_mark = target.assembly.landing_mark.as_ref().and_then(|mark| mark.wanted_by(context.module));
        let body = report.timed("print", options, || {
            let unwinder = Some(Unwinder::new(context, function, &code, marker.is_some())?);
            rulec_assembly::function(
                target,
                &code,
                &prefix,
                &mut self.evaluator,
                Companions { marker, unwinder, listing, landing_mark },
            )
        });
        if let Some(stages) = stages {
            (stages.blocks, stages.placed) = (code.blocks, code.placed);
        }
        body
    }

    fn run(
        &mut self,
        pass: &Pass,
        shared: &Shared<'_, 't>,
        function: &Function,
        code: &mut Code,
        debug: &mut Debug,
    ) -> Result<(), Error> {
        let target = shared.context.target;
        match pass.run {
            Run::Select => {
                let described = debug.variables.as_ref().and_then(Variables::values);
                let spill_room = code.wanted_spill_room.unwrap_or(0);
                *code = rulec_select::select(
                    shared.context,
                    &shared.vocabulary,
                    function,
                    described.as_deref(),
                    spill_room,
                )?
            }
            Run::Locate => debug.located = debug.variables.as_ref().map(|variables| variables.locate(code)),
            Run::Code(run) => run(code),
            Run::Target(run) => run(target, code),
            Run::Fallible(run) => run(target, code)?,
            Run::Requests(run) => {
                run(code, &mut Context { target, requests: &mut self.requests, evaluator: &mut self.evaluator })?
            }
        }
        Ok(())
    }
}

impl Checker {
    /// Checks the result of the pass at a position in the table. Unless it is asked to check `each`, it checks just the
    /// last code that has the values, and the final code.
    fn after(&mut self, position: usize, each: bool, target: &Target, code: &mut Code) -> Result<(), String> {
        let next = PASSES.get(position + 1).map(|pass| pass.name);
        if each || next.is_none() {
            check::form(code)?;
        }
        if next == Some(SPILL) {
            code.open_ledger();
        }
        if next == Some(THREAD_JUMPS) || each && matches!(code.phase, Phase::Allocated | Phase::Framed) {
            check::values(target, code)?;
        }
        match (next, &self.framed) {
            (Some(THREAD_JUMPS), _) => self.framed = Some(code.blocks.clone()),
            (_, Some(framed)) if code.phase == Phase::Placed && (each || next.is_none()) => {
                check::paths(target, framed, code)?
            }
            _ => {}
        }
        Ok(())
    }
}
