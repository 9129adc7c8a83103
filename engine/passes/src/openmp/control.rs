//! Tracks an internal control variable from its setter to its getter, through the functions that the module defines.

use super::runtime::{ControlVariable, RUNTIME, direct_callee, plain_callee};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Constant, Function, Global, Instruction, InstructionData, Kind, Module};

/// What the variable holds at some point. In the course of the analysis it only moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unreached,
    Holds(Constant),
    Unknown,
}

impl State {
    fn meet(self, other: State) -> State {
        match (self, other) {
            (State::Unreached, state) | (state, State::Unreached) => state,
            _ if self == other => self,
            _ => State::Unknown,
        }
    }
}

/// What an instruction does to the variable.
enum Effect {
    Nothing,
    Leaves(State),
    /// Whatever this function does, whose body is certain to be the one that runs.
    Calls(Global),
}

pub struct Tracker<'m> {
    module: &'m Module,
    getter: Global,
    setter: Global,
    least: i64,
    /// For each function that may write the variable, what it holds when the function returns.
    summaries: SecondaryMap<Global, Option<State>>,
}

impl<'m> Tracker<'m> {
    /// `None` unless the module declares both the getter and the setter.
    pub fn new(module: &'m Module, variable: &ControlVariable) -> Option<Self> {
        let (getter, setter) = (variable.getter.find(module)?, variable.setter.as_ref()?.find(module)?);
        let mut tracker = Tracker { module, getter, setter, least: variable.least, summaries: SecondaryMap::new() };
        tracker.summarise();
        Some(tracker)
    }

    /// The value of the variable before each instruction that calls its getter, where that is known.
    pub fn known_values(&self, function: &Function) -> Vec<(Instruction, Constant)> {
        let (entries, mut known) = (self.entry_states(function), Vec::new());
        for &block in &function.layout {
            let mut state = entries[block];
            for &instruction in &function[block].instructions {
                if let State::Holds(value) = state
                    && plain_callee(self.module, &function[instruction]) == Some(self.getter)
                {
                    known.push((instruction, value));
                }
                state = self.after(state, &function[instruction]);
            }
        }
        known
    }

    /// Finds the functions that may write the variable, and then what they leave in it. Both start from the best case,
    /// so recursion loses nothing.
    fn summarise(&mut self) {
        let mut callers = SecondaryMap::<Global, Vec<&Function>>::new();
        let mut pending = Vec::new();
        for function in &self.module.functions {
            for (_, instruction) in function.placed_instructions() {
                match self.effect(&function[instruction]) {
                    Effect::Nothing => {}
                    Effect::Leaves(_) => pending.push(function),
                    Effect::Calls(callee) => callers[callee].push(function),
                }
            }
        }
        let mut writers = Vec::new();
        while let Some(function) = pending.pop() {
            if self.summaries[function.global].replace(State::Unreached).is_none() {
                writers.push(function);
                pending.extend(&callers[function.global]);
            }
        }
        let mut is_waiting = SecondaryMap::<Global, bool>::with_default(true);
        while let Some(function) = writers.pop() {
            is_waiting[function.global] = false;
            let summary = Some(self.returned_state(function));
            if std::mem::replace(&mut self.summaries[function.global], summary) != summary {
                let callers = callers[function.global].iter();
                writers.extend(callers.filter(|caller| !std::mem::replace(&mut is_waiting[caller.global], true)));
            }
        }
    }

    fn returned_state(&self, function: &Function) -> State {
        let entries = self.entry_states(function);
        let returns =
            |block: &&Block| function.terminator(**block).is_some_and(|last| function[last].kind == Kind::Ret);
        let states = function.layout.iter().filter(returns).map(|&block| self.through(entries[block], function, block));
        states.fold(State::Unreached, State::meet)
    }

    fn entry_states(&self, function: &Function) -> SecondaryMap<Block, State> {
        let mut entries = SecondaryMap::<Block, State>::new();
        entries[Block::ENTRY] = State::Unknown;
        let mut pending = vec![Block::ENTRY];
        while let Some(block) = pending.pop() {
            let Some(terminator) = function.terminator(block).map(|last| &function[last]) else { continue };
            let exit = self.through(entries[block], function, block);
            for (position, &successor) in terminator.successors().iter().enumerate() {
                // A callee's summary speaks only of its returns, and not of its exceptions.
                let state = if position > 0 && self.written(terminator).is_some() { State::Unknown } else { exit };
                let state = state.meet(entries[successor]);
                if std::mem::replace(&mut entries[successor], state) != state {
                    pending.push(successor);
                }
            }
        }
        entries
    }

    fn through(&self, entry: State, function: &Function, block: Block) -> State {
        function[block].instructions.iter().fold(entry, |state, &instruction| self.after(state, &function[instruction]))
    }

    fn after(&self, state: State, data: &InstructionData) -> State {
        if state == State::Unreached { state } else { self.written(data).unwrap_or(state) }
    }

    fn written(&self, data: &InstructionData) -> Option<State> {
        match self.effect(data) {
            Effect::Nothing => None,
            Effect::Leaves(state) => Some(state),
            Effect::Calls(callee) => self.summaries[callee],
        }
    }

    fn effect(&self, data: &InstructionData) -> Effect {
        let (module, pools) = (self.module, &self.module.pools);
        let Some(call) = data.kind.as_call() else { return Effect::Nothing };
        let callee = direct_callee(module, data);
        if callee == Some(self.setter) {
            let argument = plain_callee(module, data).and_then(|_| data.arguments(pools)[0].as_constant());
            let kept = argument.filter(|&value| pools.as_i64(value).is_some_and(|value| value >= self.least));
            return Effect::Leaves(kept.map_or(State::Unknown, State::Holds));
        }
        let header = callee.and_then(|callee| module.globals[callee].as_function());
        let is_exempt =
            [&pools[call].attributes].into_iter().chain(header.map(|header| &header.attributes)).any(|list| {
                RUNTIME.exempting_attributes.iter().any(|name| pools.string_attribute(list.function, name).is_some())
            });
        match callee {
            // Anything may have run before its second return.
            _ if module.call_has_attribute(data, "returns_twice") => Effect::Leaves(State::Unknown),
            _ if is_exempt || callee == Some(self.getter) => Effect::Nothing,
            Some(callee) if module.has_exact_definition(callee) => Effect::Calls(callee),
            _ => Effect::Leaves(State::Unknown),
        }
    }
}
