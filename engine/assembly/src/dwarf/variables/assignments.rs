//! Reads a function's debug records as events that bind bits of its variables.

use super::Key;
use super::homes::{Cell, Homes, Write};
use super::order::Order;
use cranelift_entity::{PrimaryMap, entity_impl};
use rulec_ir::{DebugRecord, Function, Instruction, Kind, Metadata, Module, RecordKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The end of the bits of a variable whose size is not given.
pub const UNSIZED: u64 = u64::MAX;

pub struct Variable {
    pub key: Key,
    pub bits: u64,
    /// In the numbers of the [`Order`]. Past the horizon, control cannot come back to the scope.
    pub scope: Range<u32>,
    pub horizon: u32,
    /// It has a [home](homes), where code that the function calls may change it.
    pub has_home: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding(u32);
entity_impl!(Binding);

/// What some bits of a variable are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BindingData {
    pub variable: u32,
    pub bits: Range<u64>,
    pub values: SmallVec<[Value; 2]>,
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The `DIExpression` of a `#dbg_value`.
    Value(Metadata),
    /// A `DIExpression` that gives the address of the bits.
    Address(Metadata),
    /// The bits lie at an offset from the value.
    Home(i64),
}

pub enum Event {
    Bind(Binding),
    /// Some bits of a variable are unknown.
    Forget(u32, Range<u64>),
    /// Some bits of a variable are written in its home, so they no longer have a value that was bound to them.
    Overwrite(u32, Range<u64>),
    /// That may have happened to any variable that has a home.
    Call,
}

#[derive(Default)]
pub struct Assignments {
    pub variables: Vec<Variable>,
    pub bindings: PrimaryMap<Binding, BindingData>,
    known: FxHashMap<BindingData, Binding>,
    /// Each with the number of the instruction that it comes before, in that order.
    pub events: Vec<(u32, Event)>,
    /// The bindings of the variables that stay in the frame throughout, in the order of their variables and bits.
    pub fixed: Vec<Binding>,
}

/// A record that concerns a variable whose scope has code.
pub struct Mention<'a> {
    pub before: Instruction,
    pub record: &'a DebugRecord,
    pub variable: u32,
    pub bits: Range<u64>,
}

impl Assignments {
    pub fn new(module: &Module, function: &Function, order: &Order) -> Assignments {
        let mut all = Assignments::default();
        let mentions = all.mentions(module, function, order);
        let homes = Homes::new(module, function, order, &mentions);
        let mut mentions = mentions.iter().zip(&homes.of_mentions).peekable();
        // For each variable, the bindings that hold throughout, until a record shows that it moves.
        let mut fixed = vec![Some(Vec::new()); all.variables.len()];
        for cell in homes.cells() {
            all.variables[cell.variable as usize].has_home = true;
            let binding = all.at_home(cell);
            fixed[cell.variable as usize].get_or_insert_default().push(binding);
        }
        for (number, &instruction) in (0..).zip(&order.instructions) {
            while let Some((mention, home)) = mentions.next_if(|(mention, _)| mention.before == instruction) {
                if let Some(write) = home.and_then(|home| home.write(mention)) {
                    all.write(number, &homes, &write);
                    continue;
                }
                let event = all.read(module, order, mention, home.is_some());
                match (&event, &mut fixed[mention.variable as usize]) {
                    (&Event::Bind(own), Some(bindings)) if all.is_declared(own) => bindings.push(own),
                    (_, bindings) => *bindings = None,
                }
                all.events.push((number, event));
            }
            if homes.may_change_any(module, &function[instruction]) {
                all.events.push((number, Event::Call));
            }
            for write in homes.writes(module, function, instruction) {
                all.write(number + 1, &homes, &write);
            }
        }
        all.set_aside(function, order, fixed);
        all
    }

    fn mentions<'f>(&mut self, module: &Module, function: &'f Function, order: &Order) -> Vec<Mention<'f>> {
        let (pools, mut numbers, mut mentions) = (&module.pools, FxHashMap::default(), Vec::new());
        for &before in &order.instructions {
            for record in &function[before].records {
                if record.kind == RecordKind::Label || record.kind == RecordKind::Declare && record.is_kill(pools) {
                    continue;
                }
                let key = (record.variable, pools.node_field(record.location, "inlinedAt"));
                let number = *numbers.entry(key).or_insert_with(|| {
                    let (scope, bits) = (order.scope(pools, key)?, pools.variable_size(key.0).unwrap_or(UNSIZED));
                    self.variables.push(Variable { key, bits, horizon: order.horizon(&scope), scope, has_home: false });
                    Some(self.variables.len() as u32 - 1)
                });
                let Some(variable) = number else { continue };
                let size = self.variables[variable as usize].bits;
                let (start, length) = pools.expression_fragment(record.expression).unwrap_or((0, size));
                let bits = start..start.saturating_add(length).min(size);
                mentions.extend((!bits.is_empty()).then_some(Mention { before, record, variable, bits }));
            }
        }
        mentions
    }

    /// What a record says, if it does not follow a store to its variable's home.
    fn read(&mut self, module: &Module, order: &Order, mention: &Mention, has_home: bool) -> Event {
        let &Mention { before, record, variable, ref bits } = mention;
        let is_defined = |value: &Value| value.as_instruction().is_none_or(|own| order.is_in_dominator(own, before));
        // A variable that lies in some other memory may change there unnoticed.
        let lies_elsewhere = matches!(record.kind, RecordKind::Assign { address: Some(address), .. }
            if !has_home && !module.pools.is_undefined(address));
        if record.is_kill(&module.pools) || lies_elsewhere || !record.values.iter().all(is_defined) {
            return Event::Forget(variable, bits.clone());
        }
        let reading = if record.kind == RecordKind::Declare { Reading::Address } else { Reading::Value };
        let (values, reading) = (record.values.clone(), reading(record.expression));
        Event::Bind(self.intern(BindingData { variable, bits: bits.clone(), values, reading }))
    }

    fn write(&mut self, number: u32, homes: &Homes, write: &Write) {
        for (cell, is_filled) in homes.touched(write) {
            let event = match is_filled {
                true => Event::Bind(self.at_home(cell)),
                false => Event::Overwrite(cell.variable, cell.bits.clone()),
            };
            self.events.push((number, event));
        }
    }

    fn at_home(&mut self, cell: &Cell) -> Binding {
        let (values, reading) = (smallvec![cell.alloca.into()], Reading::Home(cell.offset));
        self.intern(BindingData { variable: cell.variable, bits: cell.bits.clone(), values, reading })
    }

    fn is_declared(&self, binding: Binding) -> bool {
        matches!(self.bindings[binding].reading, Reading::Address(_))
    }

    /// Takes out the events of each variable whose bindings are apart, and are all in allocas at fixed places.
    fn set_aside(&mut self, function: &Function, order: &Order, mut candidates: Vec<Option<Vec<Binding>>>) {
        let is_in_frame = |binding: &Binding| match self.bindings[*binding].values[..] {
            [Value::Instruction(own)] if matches!(function[own].kind, Kind::Alloca { .. }) => {
                order.is_in_entry(own) && function[own].operands[0].as_constant().is_some()
            }
            _ => false,
        };
        for candidate in &mut candidates {
            let Some(bindings) = candidate else { continue };
            bindings.sort_by_key(|&binding| self.bindings[binding].bits.start);
            bindings.dedup();
            let are_apart = |pair: &[Binding]| self.bindings[pair[0]].bits.end <= self.bindings[pair[1]].bits.start;
            if bindings.iter().all(is_in_frame) && bindings.windows(2).all(are_apart) {
                self.fixed.append(bindings);
            } else {
                *candidate = None;
            }
        }
        let any_moves = self.variables.iter().zip(&candidates).any(|(own, fixed)| own.has_home && fixed.is_none());
        self.events.retain(|(_, event)| match *event {
            Event::Bind(binding) => candidates[self.bindings[binding].variable as usize].is_none(),
            Event::Forget(variable, _) | Event::Overwrite(variable, _) => candidates[variable as usize].is_none(),
            Event::Call => any_moves,
        });
    }

    pub fn intern(&mut self, data: BindingData) -> Binding {
        *self.known.entry(data).or_insert_with_key(|data| self.bindings.push(data.clone()))
    }

    pub fn variable(&self, binding: Binding) -> &Variable {
        &self.variables[self.bindings[binding].variable as usize]
    }

    /// The values that the bindings name, apart from constants.
    pub fn values(&self) -> Vec<Value> {
        let (named, mut seen) = (self.bindings.values().flat_map(|binding| &binding.values), FxHashSet::default());
        named.copied().filter(|value| value.as_constant().is_none() && seen.insert(*value)).collect()
    }
}
