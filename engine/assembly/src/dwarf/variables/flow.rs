//! Finds the bindings that hold before each instruction of the IR.
//!
//! A block starts with the bindings that all its predecessors end with, and its events change them. Where the
//! predecessors bind a variable to different values and a phi chooses among just those, it is bound to the phi. The
//! blocks are run in reverse postorder until nothing changes. A variable is dropped once control cannot come back to
//! its scope, so few are followed at once, however many calls were inlined.

use super::assignments::{Assignments, Binding, BindingData, Event, Reading};
use super::order::Order;
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Function, Kind, Value};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The most bindings that are followed at once. It bounds the work for each instruction.
const MAX_BINDINGS: usize = 256;
/// After so many sweeps a block can only lose bindings, which makes them end.
const FREE_SWEEPS: usize = 4;
/// If there is still change after so many, no binding is followed from block to block.
const MAX_SWEEPS: usize = 32;
/// The most phis of a block that are tried, and the most predecessors that it may have for that.
const MAX_PHIS: usize = 32;

/// In the order of their variables and bits, none of which they share.
type State = Vec<Binding>;

#[derive(Default)]
pub struct States {
    bindings: Vec<Binding>,
    /// By the number of the instruction.
    ranges: Vec<Range<usize>>,
}

struct Flow<'a> {
    function: &'a Function,
    order: &'a Order,
    assignments: &'a mut Assignments,
    exits: SecondaryMap<Block, Option<State>>,
}

impl States {
    pub fn new(function: &Function, order: &Order, assignments: &mut Assignments) -> States {
        let mut states = States::default();
        if assignments.events.is_empty() {
            return states;
        }
        let mut flow = Flow { function, order, assignments, exits: SecondaryMap::new() };
        let mut entries = flow.solve().unwrap_or_default();
        for &block in order.cfg.reverse_postorder() {
            flow.run(block, &mut std::mem::take(&mut entries[block]), |state, end| states.extend(state, end));
        }
        states.extend(&flow.prologue(), order.prologue() + 1);
        states
    }

    /// Gives a state to the numbers up to an end.
    fn extend(&mut self, state: &State, end: u32) {
        self.bindings.extend_from_slice(state);
        self.ranges.resize(end as usize, self.bindings.len() - state.len()..self.bindings.len());
    }

    pub fn before(&self, number: u32) -> &[Binding] {
        self.ranges.get(number as usize).map_or(&[], |range| &self.bindings[range.clone()])
    }
}

impl Flow<'_> {
    /// The state at the start of each block.
    fn solve(&mut self) -> Option<SecondaryMap<Block, State>> {
        let (cfg, mut entries) = (&self.order.cfg, SecondaryMap::<Block, State>::new());
        let mut is_stale = SecondaryMap::with_default(true);
        for sweep in 0..MAX_SWEEPS {
            let mut has_changed = false;
            for &block in cfg.reverse_postorder() {
                if !std::mem::replace(&mut is_stale[block], false) {
                    continue;
                }
                let mut state = self.meet(block);
                if sweep >= FREE_SWEEPS {
                    state.retain(|&binding| self.has(&entries[block], binding));
                }
                entries[block].clone_from(&state);
                self.run(block, &mut state, |_, _| {});
                if self.exits[block].as_ref() != Some(&state) {
                    (self.exits[block], has_changed) = (Some(state), true);
                    cfg.successors(block).iter().for_each(|&to| is_stale[to] = true);
                }
            }
            if !has_changed {
                return Some(entries);
            }
        }
        None
    }

    /// The first binding of each variable that has one before the function does anything, as its parameters do.
    fn prologue(&self) -> State {
        let entry = self.function[Block::ENTRY].instructions.iter();
        let start = entry.take_while(|&&own| matches!(self.function[own].kind, Kind::Alloca { .. })).count();
        let events = &self.assignments.events;
        let mut state = State::new();
        for (_, event) in events[..events.partition_point(|event| event.0 as usize <= start)].iter().rev() {
            if !matches!(event, Event::Call) {
                self.apply(&mut state, event);
            }
        }
        // What lies in memory may not have been stored yet.
        state.retain(|&own| matches!(self.assignments.bindings[own].reading, Reading::Value(_)));
        state
    }

    fn key(&self, binding: Binding) -> (u32, u64) {
        let data = &self.assignments.bindings[binding];
        (data.variable, data.bits.start)
    }

    /// The binding of a state that starts at the same bit of the same variable as another.
    fn counterpart(&self, state: &State, binding: Binding) -> Option<Binding> {
        Some(state[state.binary_search_by_key(&self.key(binding), |&own| self.key(own)).ok()?])
    }

    fn has(&self, state: &State, binding: Binding) -> bool {
        self.counterpart(state, binding) == Some(binding)
    }

    /// A predecessor that has not been run yet agrees with anything.
    fn meet(&mut self, block: Block) -> State {
        let predecessors = self.order.cfg.predecessors(block).iter();
        let known: SmallVec<[Block; 4]> = predecessors.copied().filter(|&from| self.exits[from].is_some()).collect();
        let mut state = known.first().and_then(|&first| self.exits[first].clone()).unwrap_or_default();
        state.retain_mut(|binding| {
            let mut others = known[1..].iter().flat_map(|&from| &self.exits[from]);
            if others.all(|other| self.has(other, *binding)) {
                return true;
            }
            self.choice(block, &known, *binding).map(|chosen| *binding = self.assignments.intern(chosen)).is_some()
        });
        state
    }

    /// Binds the bits of a binding to the phi that takes from each predecessor what they are bound to there.
    fn choice(&self, block: Block, predecessors: &[Block], binding: Binding) -> Option<BindingData> {
        let (bindings, instructions) = (&self.assignments.bindings, &self.function[block].instructions);
        let model = &bindings[binding];
        let value = |&from: &Block| {
            let own = &bindings[self.counterpart(self.exits[from].as_ref()?, binding)?];
            let &[value] = &own.values[..] else { return None };
            (own.bits == model.bits && own.reading == model.reading).then_some((value, from))
        };
        (self.order.cfg.predecessors(block).len() <= MAX_PHIS).then_some(())?;
        let values: SmallVec<[(Value, Block); 4]> = predecessors.iter().map(value).collect::<Option<_>>()?;
        let mut phis = instructions.iter().take(MAX_PHIS).filter(|&&own| self.function[own].is_phi());
        let phi =
            phis.find(|&&phi| values.iter().all(|&wanted| self.function[phi].incoming().any(|own| own == wanted)))?;
        Some(BindingData { values: smallvec![(*phi).into()], ..model.clone() })
    }

    /// Applies the events of a block. `visit` is given each state, with the number where it stops holding.
    fn run(&self, block: Block, state: &mut State, mut visit: impl FnMut(&State, u32)) {
        let (instructions, events) = (&self.function[block].instructions, &self.assignments.events);
        let Some(start) = instructions.first().map(|&first| self.order.numbers[first]) else { return };
        let end = start + instructions.len() as u32;
        let [first, last] = [start, end].map(|number| events.partition_point(|event| event.0 < number));
        let prune = |state: &mut State, number| state.retain(|&own| number <= self.assignments.variable(own).horizon);
        prune(state, start);
        for group in events[first..last].chunk_by(|first, second| first.0 == second.0) {
            visit(state, group[0].0);
            prune(state, group[0].0);
            group.iter().for_each(|(_, event)| self.apply(state, event));
        }
        visit(state, end);
    }

    fn apply(&self, state: &mut State, event: &Event) {
        let bindings = &self.assignments.bindings;
        let overlaps = |own: Binding, variable: u32, bits: &Range<u64>| {
            let own = &bindings[own];
            own.variable == variable && own.bits.start < bits.end && bits.start < own.bits.end
        };
        let is_at_home = |own: Binding| matches!(bindings[own].reading, Reading::Home(_));
        match *event {
            Event::Bind(binding) => {
                state.retain(|&own| !overlaps(own, bindings[binding].variable, &bindings[binding].bits));
                if state.len() == MAX_BINDINGS {
                    // The first variables are the function's own, and the last ones are those of the current scope.
                    state.remove(MAX_BINDINGS / 2);
                }
                state.insert(state.partition_point(|&own| self.key(own) < self.key(binding)), binding);
            }
            Event::Forget(variable, ref bits) => state.retain(|&own| !overlaps(own, variable, bits)),
            Event::Overwrite(variable, ref bits) => {
                state.retain(|&own| is_at_home(own) || !overlaps(own, variable, bits))
            }
            Event::Call => state.retain(|&own| is_at_home(own) || !self.assignments.variable(own).has_home),
        }
    }
}
