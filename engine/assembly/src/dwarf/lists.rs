//! Turns the snapshots of a function's instructions, in their final order, into location lists and call sites.

use super::expression::Expression;
use super::variables::{Key, Located};
use rulec_ir::Global;
use rulec_machine::debug::{CallSnapshot, Row, Snapshot, Snapshots};
use rulec_machine::module::Context;
use rulec_machine::{Action, Code, Instruction, Symbols};
use rulec_target::Target;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display};

/// So many bytes before one of the function's numbered labels.
#[derive(Clone, Copy)]
pub struct Address {
    label: u32,
    before: u8,
}

/// A stretch of code, and the number of the expression that finds a variable there.
pub struct Stretch {
    pub ends: [Address; 2],
    pub expression: u32,
}

pub enum Whereabouts {
    /// One expression holds throughout.
    Fixed(u32),
    Moving(Vec<Stretch>),
}

pub struct CallSite {
    /// Where the call returns to.
    pub after: Address,
    pub callee: Option<String>,
    pub is_tail: bool,
    /// The number of each register whose value the caller can still tell.
    pub arguments: Vec<Row>,
}

#[derive(Default)]
pub struct Lists {
    label_prefix: String,
    pub expressions: Vec<Expression>,
    pub variables: FxHashMap<Key, Whereabouts>,
    /// `None` if its calls were not looked at.
    pub calls: Option<Vec<CallSite>>,
}

impl Lists {
    pub fn spelling(&self, address: Address) -> impl Display {
        fmt::from_fn(move |out| match address {
            Address { label, before: 0 } => write!(out, "{}{label}", self.label_prefix),
            Address { label, before } => write!(out, "{}{label} - {before}", self.label_prefix),
        })
    }
}

/// Watches the instructions as they are printed, and writes a label wherever a variable moves.
pub struct Recorder<'a> {
    target: &'a Target,
    symbols: &'a Symbols,
    snapshots: &'a Snapshots,
    located: Located,
    label_prefix: String,
    labels: u32,
    /// Where the variables are now, and for each variable since when.
    current: &'a [Row],
    starts: Vec<Address>,
    stretches: Vec<Vec<Stretch>>,
    calls: Vec<CallSite>,
    /// The call that was printed last, if nothing has been since.
    call: Option<&'a CallSnapshot>,
    /// What holds for a jump that layout has put after the last instruction.
    onward: Option<Snapshot>,
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a Context, code: &'a Code, located: Located, function: Global) -> Self {
        Recorder {
            target: context.target,
            symbols: &code.symbols,
            snapshots: &code.snapshots,
            label_prefix: format!("{}at", context.label_prefix(function)),
            labels: 0,
            current: &[],
            starts: vec![Address { label: 0, before: 0 }; located.keys.len()],
            stretches: located.keys.iter().map(|_| Vec::new()).collect(),
            calls: Vec::new(),
            call: None,
            onward: None,
            located,
        }
    }

    pub fn start_block(&mut self) {
        self.onward = None;
    }

    /// Writes what must come before an instruction.
    pub fn mark(&mut self, instruction: &Instruction, out: &mut String) {
        let own = instruction.note.snapshot.expand();
        if own.is_some() {
            self.onward = own.filter(|_| instruction.units_written(self.target).is_empty());
        }
        let bytes = match instruction.action {
            Action::Assembly { bytes, .. } => bytes,
            _ => instruction.template().map_or(0, |id| self.target.rules.library.instructions[id].size),
        };
        if bytes > 0 {
            let rows = own.or(self.onward).map_or(&[][..], |snapshot| self.snapshots.variables(snapshot));
            self.advance(rows, out);
            self.call = own.and_then(|own| self.snapshots.call(own));
        }
    }

    fn advance(&mut self, rows: &'a [Row], out: &mut String) {
        if self.call.is_none() && rows == self.current {
            return;
        }
        self.labels += 1;
        let here = Address { label: self.labels, before: 0 };
        out.extend([&self.label_prefix, &self.labels.to_string(), ":\n"]);
        if let Some(call) = self.call.take() {
            // A debugger looks for the variables of a caller at the last byte of its call.
            self.change(&call.variables, Address { before: 1, ..here });
            let callee = call.callee.map(|id| self.symbols.spelling(id).to_owned());
            if callee.is_some() || call.is_tail {
                let arguments = call.arguments.clone();
                self.calls.push(CallSite { after: here, callee, is_tail: call.is_tail, arguments });
            }
        }
        self.change(rows, here);
    }

    fn change(&mut self, rows: &'a [Row], here: Address) {
        let old = std::mem::replace(&mut self.current, rows);
        for &(variable, expression) in old.iter().filter(|row| rows.binary_search(row).is_err()) {
            let ends = [self.starts[variable as usize], here];
            self.stretches[variable as usize].push(Stretch { ends, expression });
        }
        for &(variable, _) in rows.iter().filter(|row| old.binary_search(row).is_err()) {
            self.starts[variable as usize] = here;
        }
    }

    /// Writes what comes after the last instruction.
    pub fn close(mut self, out: &mut String) -> Lists {
        self.advance(&[], out);
        let Located { keys, fixed, expressions, has_calls } = self.located;
        let moving = keys.iter().zip(self.stretches).filter(|(_, stretches)| !stretches.is_empty());
        let moving = moving.map(|(&key, stretches)| (key, Whereabouts::Moving(stretches)));
        let fixed = fixed.iter().map(|&(variable, own)| (keys[variable as usize], Whereabouts::Fixed(own)));
        let variables = moving.chain(fixed).collect();
        Lists { label_prefix: self.label_prefix, expressions, variables, calls: has_calls.then_some(self.calls) }
    }
}
