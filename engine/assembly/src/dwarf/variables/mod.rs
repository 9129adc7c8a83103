//! Finds where each variable of the source is, at each instruction.
//!
//! The question is split in two, so that no pass has to keep debug records in place among its instructions.
//!
//! 1. *Which value has the variable?* The IR answers that. Its records are [assignments] that bind bits of a variable
//!    to values or to [memory](homes), and a [dataflow](flow) gives the bindings that hold before each instruction of the
//!    IR. A machine instruction takes those of the instruction that gives it its line. So however the code is
//!    reordered, the variables have the values that they have on the line that the debugger shows.
//! 2. *Where is that value?* The [machine code](rulec_machine::debug) answers that. A binding's
//!    [expression](meaning) becomes terms, and the [locator] finds them in registers and spill slots, or computes them
//!    from what is there.
//!
//! ```text
//! #dbg_value(%n, "n")                              n = %n          in r0
//! %m = add %n, 1             add r0, r0, #1        n = %n          r0 - 1
//! #dbg_value(%m, "n")
//! call @f(%m)                bl f                  n = %m          in r0, and while f runs what r0 was at entry, + 1
//! ```
//!
//! Each step has a limit on what it follows at once, and past that it forgets variables. A variable may be missing, but
//! it is never shown with another value than the IR gives it.

mod assignments;
mod crossing;
mod flow;
mod homes;
mod locator;
mod meaning;
mod order;

use super::Unit;
use super::expression::Expression;
use assignments::{Assignments, Binding};
use cranelift_entity::{EntityRef, SecondaryMap};
use flow::States;
use locator::{Locator, Machine};
use meaning::Meanings;
use order::Order;
use rulec_ir::{self as ir, Function, Metadata};
use rulec_machine::debug::{Call, CallSnapshot, Follower, Holdings, Row, Snapshot, Snapshots, Terms};
use rulec_machine::module::Context;
use rulec_machine::{Block, Code, Stage};
use rulec_target::Units;

/// A `DILocalVariable`, and the `DILocation` of the call at which this copy of it was inlined.
pub type Key = (Metadata, Option<Metadata>);

/// What the IR says of a function's variables.
pub struct Variables<'a> {
    context: &'a Context<'a>,
    unit: &'a Unit<'a>,
    function: &'a Function,
    order: Order,
    assignments: Assignments,
    states: States,
}

/// What the numbers in a function's snapshots stand for.
pub struct Located {
    pub(super) keys: Vec<Key>,
    pub(super) expressions: Vec<Expression>,
    /// The variables that never move, and are in no snapshot.
    pub(super) fixed: Vec<Row>,
    pub(super) has_calls: bool,
}

impl<'a> Variables<'a> {
    /// `None` unless the function's variables are to be described.
    pub fn new(context: &'a Context<'a>, unit: &'a Unit<'a>, function: &'a Function) -> Option<Self> {
        let (module, pools) = (context.module, &context.module.pools);
        let own_unit = pools.node_field(module.subprogram(function)?, "unit")?;
        pools.field_has_word(own_unit, "emissionKind", "FullDebug").then(|| {
            let order = Order::new(pools, function);
            let mut assignments = Assignments::new(module, function, &order);
            let states = States::new(function, &order, &mut assignments);
            Variables { context, unit, function, order, assignments, states }
        })
    }

    /// The values that selection must describe. `None` if nothing need be followed through the machine code.
    pub fn values(&self) -> Option<Vec<ir::Value>> {
        let is_followed = !self.assignments.events.is_empty() || self.context.module.is_optimisable(self.function);
        is_followed.then(|| self.assignments.values())
    }

    /// Gives each instruction its snapshot. The code must have its frame, and not yet its layout.
    pub fn locate(&self, code: &mut Code) -> Located {
        let (target, terms) = (self.context.target, code.terms.take());
        let is_followed = terms.is_some();
        crossing::drop_lines(self.context.module, self.function, &self.order, code);
        let terms = terms.map_or_else(|| Terms::new(target.machine().address_bits), |terms| *terms);
        let assignments = &self.assignments;
        let meanings = Meanings::new(self.context, self.function, &code.locals, terms, assignments);
        let mut walk = Walk {
            variables: self,
            locator: Locator::new(self.context, self.unit.registers(target), code, &meanings, assignments),
            snapshots: Snapshots::default(),
            taken: Vec::new(),
            rows: Vec::new(),
        };
        let bare = Machine { holdings: &Holdings::default(), lost: Units::NONE, has_slots: false, has_frame: true };
        let mut fixed = Vec::new();
        walk.locator.variables(bare, assignments.fixed.iter().copied(), &mut fixed);
        if let Some(follower) = Follower::new(target, code).filter(|_| is_followed) {
            walk.run(code, &follower);
        }
        let Walk { locator, snapshots, taken, .. } = walk;
        let expressions = locator.finish();
        let instructions = code.blocks.values_mut().flat_map(|block| &mut block.instructions);
        instructions.zip(taken).for_each(|(instruction, snapshot)| instruction.note.snapshot = snapshot.into());
        code.snapshots = snapshots;
        let keys = assignments.variables.iter().map(|variable| variable.key).collect();
        Located { keys, expressions, fixed, has_calls: is_followed }
    }

    /// The line table ignores an instruction that has no line, and so do the variables.
    fn number_with_line(&self, source: ir::Instruction) -> Option<u32> {
        let line = self.context.module.pools.number_field(self.function[source].location?, "line");
        (line != 0).then(|| self.order.numbers[source])
    }
}

/// Joins the two answers, for one instruction after another.
struct Walk<'a> {
    variables: &'a Variables<'a>,
    locator: Locator<'a>,
    snapshots: Snapshots,
    /// For each instruction so far.
    taken: Vec<Snapshot>,
    rows: Vec<Row>,
}

impl Walk<'_> {
    fn run(&mut self, code: &Code, follower: &Follower) {
        let mut inherited = SecondaryMap::<Block, Option<u32>>::new();
        for ((id, block), mut holdings) in code.blocks.iter().zip(follower.entries()) {
            let mut source = self.first_source(code, id).or(inherited[id]);
            for (position, instruction) in block.instructions.iter().enumerate() {
                source =
                    instruction.note.source.expand().and_then(|own| self.variables.number_with_line(own)).or(source);
                let machine = Machine {
                    holdings: &holdings,
                    lost: follower.written_midway(instruction),
                    has_slots: matches!(instruction.note.stage, Some(Stage::Inside | Stage::Epilogue(0))),
                    has_frame: true,
                };
                let call = follower.call(id, position);
                let call = call
                    .map(|call| self.during(&call, Machine { lost: follower.written(instruction), ..machine }, source));
                self.fill_rows(machine, source);
                self.taken.push(self.snapshots.add(&self.rows, call));
                follower.step(&mut holdings, instruction);
            }
            // Each of several successors has no other predecessor.
            if block.successors.len() > 1 {
                block.successors.iter().for_each(|&to| inherited[to] = source);
            }
        }
    }

    /// The number of the instruction of the IR whose variables are those of a block's first moves.
    fn first_source(&self, code: &Code, id: Block) -> Option<u32> {
        let order = &self.variables.order;
        if id.index() == 0 {
            return Some(order.prologue());
        }
        let sources = || code.blocks[id].instructions.iter().filter_map(|own| own.note.source.expand());
        let with_line = sources().find_map(|source| self.variables.number_with_line(source));
        with_line.or_else(|| sources().next_back().map(|source| order.numbers[source]))
    }

    fn fill_rows(&mut self, machine: Machine, source: Option<u32>) {
        self.rows.clear();
        let (Some(number), Variables { assignments, states, .. }) = (source, self.variables) else { return };
        let is_in_scope = |binding: &Binding| assignments.variable(*binding).scope.contains(&number);
        self.locator.variables(machine, states.before(number).iter().copied().filter(is_in_scope), &mut self.rows);
    }

    /// After a tail call nothing is left of the caller, but a debugger still shows it.
    fn during(&mut self, call: &Call, machine: Machine, source: Option<u32>) -> CallSnapshot {
        let nothing = Machine { holdings: &Holdings::default(), has_frame: false, ..machine };
        let machine = if call.is_tail { nothing } else { machine };
        self.fill_rows(machine, source);
        let arguments = self.locator.arguments(machine, &call.arguments);
        CallSnapshot { callee: call.callee, is_tail: call.is_tail, variables: self.rows.clone(), arguments }
    }
}
