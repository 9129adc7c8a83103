//! Where the variables are as each instruction starts.
//!
//! Layout only moves, copies, merges and predicates instructions that have their registers. The first two leave a
//! snapshot true. After the others an instruction is reached in several states, and keeps what is true of them all.

use crate::instruction::{Action, Instruction};
use cranelift_entity::{PrimaryMap, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot(u32);
entity_impl!(Snapshot);

/// The number of a variable or a register, and that of the expression that finds its value. Lists of rows ascend.
pub type Row = (u32, u32);

/// What is true while a callee runs.
#[derive(Clone)]
pub struct CallSnapshot {
    /// The id of its [symbol](crate::Symbols), unless the call is indirect.
    pub callee: Option<u32>,
    pub is_tail: bool,
    pub variables: Vec<Row>,
    /// What the callee found in its argument registers.
    pub arguments: Vec<Row>,
}

#[derive(Default)]
pub struct Snapshots {
    rows: Vec<Row>,
    all: PrimaryMap<Snapshot, (Range<usize>, Option<Box<CallSnapshot>>)>,
}

impl Snapshots {
    pub fn add(&mut self, variables: &[Row], call: Option<CallSnapshot>) -> Snapshot {
        let latest = self.all.last().map(|(_, (range, _))| range.clone());
        let range = latest.filter(|range| self.rows[range.clone()] == *variables).unwrap_or_else(|| {
            self.rows.extend_from_slice(variables);
            self.rows.len() - variables.len()..self.rows.len()
        });
        self.all.push((range, call.map(Box::new)))
    }

    pub fn variables(&self, snapshot: Snapshot) -> &[Row] {
        &self.rows[self.all[snapshot].0.clone()]
    }

    pub fn call(&self, snapshot: Snapshot) -> Option<&CallSnapshot> {
        self.all[snapshot].1.as_deref()
    }

    /// Notes that an instruction is now also reached where another one would start.
    pub(crate) fn meet(&mut self, instruction: &mut Instruction, other: &Instruction) {
        let Some(own) = instruction.note.snapshot.expand() else { return };
        let other = other.note.snapshot.expand();
        let variables = common(self.variables(own), other.map_or(&[], |other| self.variables(other)));
        let call = self.call(own).map(|own| match other.and_then(|other| self.call(other)) {
            Some(other) => CallSnapshot {
                variables: common(&own.variables, &other.variables),
                arguments: common(&own.arguments, &other.arguments),
                ..*own
            },
            None => own.clone(),
        });
        instruction.note.snapshot = self.add(&variables, call).into();
    }

    /// Notes that some instructions now stand for equal ones too. The two lists end together.
    pub(crate) fn merge(&mut self, kept: &mut [Instruction], dropped: &[Instruction]) {
        if !self.all.is_empty() {
            kept.iter_mut().rev().zip(dropped.iter().rev()).for_each(|(own, other)| self.meet(own, other));
        }
    }
}

impl Instruction {
    /// A jump that leads to this instruction, and so starts in the same state.
    pub(crate) fn jump_here(&self) -> Instruction {
        let mut jump = Instruction::new(Action::Jump, []);
        jump.note.snapshot = self.note.snapshot;
        jump
    }
}

fn common(first: &[Row], second: &[Row]) -> Vec<Row> {
    first.iter().copied().filter(|row| second.binary_search(row).is_ok()).collect()
}
