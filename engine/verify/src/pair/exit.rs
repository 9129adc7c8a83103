//! The ways out of a function, and what its caller finds.

use super::execute::Execution;
use super::lane::{Lane, either};
use super::lockstep::Anchor;
use super::memory::{State, Storage};
use super::provenance::keeps_provenance;
use super::rights::Rights;
use super::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_ir::{self as ir, InstructionData};

impl<'t> Execution<'_, 't> {
    /// A `ret`.
    pub fn finish(&mut self, data: &InstructionData) -> Modelled<()> {
        let terms = self.setting.terms;
        self.forbid(terms.truth(!self.rights.contains(Rights::RETURN)), "`noreturn` does not hold");
        self.state = self.without_stack();
        if let Some(&value) = data.operands.first() {
            let lanes = self.operand(value)?;
            let lanes = self.all_anchored(Anchor::Value, lanes);
            let lanes = lanes.into_iter().map(|lane| self.imitated(lane)).collect();
            let lanes = self.attributed(lanes, [self.attributes.result])?;
            self.require_returned(value, &lanes)?;
            for &pointer in lanes.iter().filter(|lane| lane.provenance.is_some()) {
                let is_kept = self.lacks(pointer, Rights::GIVE_BACK) & !pointer.poison;
                let reason = "it returns a pointer of which only the address may be captured";
                self.cut_off(is_kept & !self.lacks(pointer, Rights::OBSERVE), reason);
                self.forbid(is_kept, "`captures` does not hold");
                self.release(pointer, terms.truth(true));
            }
            self.result = if self.returns.is(0) { lanes } else { either(self.reached, &lanes, &self.result) };
        }
        self.returns = self.returns | self.guard();
        self.escape_contents_of_heap();
        self.exit(self.guard());
        Ok(())
    }

    /// A function must give the argument that is marked `returned`.
    fn require_returned(&mut self, value: ir::Value, result: &[Lane<'t>]) -> Modelled<()> {
        let (pools, attributes) = (&self.module.pools, self.attributes.clone());
        for (index, argument) in self.function.arguments.keys().map(ir::Value::Argument).enumerate() {
            if argument == value || !pools.has_attribute(attributes.parameter(index), "returned") {
                continue;
            }
            let promised = self.operand(argument)?;
            if !self.undefs_in(&promised).is_empty() {
                return unmodelled("the model does not know what `returned` promises of `undef`");
            }
            for (given, promised) in result.iter().zip(promised) {
                let is_same = given.bits().equals(promised.bits())
                    & (keeps_provenance(*given, promised) | given.bits().is_zero());
                self.forbid(!given.poison & !promised.poison & !is_same, "`returned` does not hold");
            }
        }
        Ok(())
    }

    /// The caller finds the current state if a condition holds.
    pub fn exit(&mut self, when: Term<'t>) {
        self.ending = Some(match self.ending.take() {
            Some((earlier, state)) => {
                (earlier | when, self.without_stack().or_else(when, state, &self.setting.history))
            }
            None => (when, self.without_stack()),
        });
    }

    fn without_stack(&self) -> State<'t> {
        let mut state = self.state.clone();
        for local in self.locals.iter().filter(|local| local.storage != Storage::Heap) {
            state.slots.entry(local.object).and_modify(|slot| slot.is_alive = slot.is_alive.like(0));
        }
        state
    }
}
