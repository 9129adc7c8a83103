//! Loop strength reduction: an address that is computed from a counter becomes a pointer that steps with it.

mod linear;
mod plan;

use super::{Result, Translator};
use crate::skeleton::Edge;
use cranelift_entity::SecondaryMap;
use linear::Linear;
use plan::{Plan, Replacement};
use rulec_ir as ir;
use rulec_rewrite::Id;

pub(super) struct Induction {
    plan: Plan,
    /// The parameter of each stepper, once its header is begun.
    parameters: Vec<Id>,
}

impl Induction {
    pub fn new(
        module: &ir::Module,
        function: &ir::Function,
        cfg: &ir::Cfg<ir::Block>,
        uses: &SecondaryMap<ir::Instruction, u32>,
    ) -> Induction {
        let plan = Plan::new(module, function, cfg, uses);
        Induction { parameters: vec![Id::default(); plan.steppers.len()], plan }
    }

    fn steppers(&self, header: ir::Block) -> std::ops::Range<usize> {
        self.plan.headers.get(&header).cloned().unwrap_or_default()
    }
}

impl Translator<'_, '_> {
    /// Gives a block its first parameters, which come before those of its phis.
    pub(super) fn begin_steppers(&mut self, block: ir::Block) {
        for position in self.induction.steppers(block) {
            self.induction.parameters[position] = self.legal_parameter(self.address);
        }
    }

    pub(super) fn pass_steppers(&mut self, from: ir::Block, to: ir::Block, edge: &mut Edge) -> Result {
        for position in self.induction.steppers(to) {
            let stepper = &self.induction.plan.steppers[position];
            let argument = if from == stepper.latch {
                self.offset_by_step(self.induction.parameters[position], stepper.step.wrapping_mul(stepper.value.scale))
            } else {
                let mut first = stepper.value.clone();
                first.terms.push((stepper.start, first.scale));
                self.invariant(&first)?
            };
            edge.arguments.push(Some(argument));
        }
        Ok(())
    }

    /// The value of an instruction that a stepper stands in for.
    pub(super) fn stepped(&mut self, instruction: ir::Instruction) -> Result<Option<Id>> {
        let Induction { plan, parameters } = &self.induction;
        Ok(match plan.replacements.get(&instruction).cloned() {
            None => None,
            Some(Replacement::Address(position, offset)) => Some(self.offset(parameters[position], offset)),
            Some(Replacement::Test(position, offset, predicate, end)) => {
                let (reached, end) = (self.offset_by_step(parameters[position], offset), self.invariant(&end)?);
                Some(self.compare(predicate, reached, end))
            }
        })
    }

    /// The sum of a linear value's terms and constant.
    fn invariant(&mut self, linear: &Linear) -> Result<Id> {
        let mut sum = self.zero(self.address);
        for &(term, factor) in &linear.terms {
            let term = self.scalar(term)?;
            let term = self.with_number(self.operations.mul, term, factor);
            sum = self.binary(self.operations.add, sum, term);
        }
        Ok(self.offset(sum, linear.constant))
    }
}
