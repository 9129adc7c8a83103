//! The table of the passes that a function goes through.

use rulec_machine::frame::{self, reserve};
use rulec_machine::layout::{flow, place, predicate, relax, tails};
use rulec_machine::{Code, Context, regalloc, schedule, ssa, window};
use rulec_target::{Error, Target};

/// One row of the table.
pub struct Pass {
    /// What `--print-after` calls it.
    pub name: &'static str,
    pub summary: &'static str,
    pub(crate) run: Run,
}

pub(crate) enum Run {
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
pub(crate) const SPILL: &str = "spill";
pub(crate) const THREAD_JUMPS: &str = "thread-jumps";
/// An observer gets the code after this one, and the final code.
pub(crate) const FOLD: &str = "fold";
/// A function that this one cannot frame starts again.
pub(crate) const FRAME: &str = "frame";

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
    row(FRAME,              Run::Requests(frame::run),             "Builds the frame, makes tail calls and lowers moves"),
    row("late-windows",     Run::Fallible(window::late::run),      "Joins accesses into lists, and folds reloads"),
    row("locate-variables", Run::Locate,                           "Finds where the variables are, for a debugger"),
    row(THREAD_JUMPS,       Run::Code(flow::thread),               "Removes the blocks that only jump"),
    row("if-convert",       Run::Requests(predicate::run),         "Predicates short blocks"),
    row("merge-tails",      Run::Code(tails::run),                 "Shares the equal ends of blocks"),
    row("copy-dispatches",  Run::Code(flow::duplicate_dispatches), "Gives each handler of an interpreter its own dispatch"),
    row("place-blocks",     Run::Requests(place::run),             "Orders the blocks, and adds the jumps"),
    row("relax-branches",   Run::Requests(relax::run),             "Lengthens the branches that cannot reach"),
];
