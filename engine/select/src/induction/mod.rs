//! Loop strength reduction: an address that is computed from a counter becomes a pointer that steps with it.
//!
//! A *counter* is a phi that gains a constant in each round. The addresses of a loop's accesses are written as [linear]
//! functions of it, and those that differ only by constants form a family. Each family gets one derived induction
//! variable, which is a new parameter of the header. If only the exit test still needs the counter, it compares one of
//! those instead (linear function test replacement), and the counter dies.
//!
//! ```text
//! loop:  i = phi(0, i + 1)                loop:  q = phi(p, q + 4)
//!        load p + 4 * i             =>           load q
//!        br i + 1 != n, loop                     br q + 4 != p + 4 * n, loop
//! ```
//!
//! Where an access adds a scaled index and an offset by itself, several families keep the counter as their index instead.
//!
//! The IR is not changed. The [plan] is made first, and the walk asks it about each address and comparison.

mod linear;
mod plan;

use crate::builder::Builder;
use crate::error::Result;
use crate::input::Input;
use crate::legalize::pieces::Runs;
use crate::legalize::value;
use crate::skeleton::Edge;
use linear::Linear;
use plan::{Reduction, Replacement};
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;

pub(crate) struct Induction {
    plan: Reduction,
    /// The parameter of each induction variable, once its header is begun.
    parameters: Vec<Id>,
}

impl Induction {
    pub fn new(input: &Input, cfg: &ir::Cfg<ir::Block>) -> Induction {
        let (word, rules) = (input.vocabulary.word, &input.target.rules);
        let is_indexable = |scale: i64, has_offset| match scale {
            _ if has_offset => rules.has_indexed_load(word, scale, word.bytes().into()),
            // Many machines scale an index only by the size of the access.
            1 | 2 | 4 | 8 => rules.has_indexed_load(Type::int(word.bits.min(8 * scale as u32)), scale, 0),
            _ => false,
        };
        let plan = Reduction::new(input.module, input.function, cfg, &input.uses, &is_indexable);
        Induction { parameters: vec![Id::default(); plan.variables.len()], plan }
    }

    fn variables(&self, header: ir::Block) -> std::ops::Range<usize> {
        self.plan.headers.get(&header).cloned().unwrap_or_default()
    }

    /// Gives a block its first parameters, which come before those of its phis.
    pub(crate) fn begin_header(&mut self, builder: &mut Builder, block: ir::Block) {
        for position in self.variables(block) {
            self.parameters[position] = builder.legal_parameter(builder.address);
        }
    }

    pub(crate) fn pass_on_edge(
        &self,
        builder: &mut Builder,
        runs: &Runs,
        from: ir::Block,
        to: ir::Block,
        edge: &mut Edge,
    ) -> Result {
        for position in self.variables(to) {
            let variable = &self.plan.variables[position];
            let argument = if from == variable.latch {
                runs.offset_by_step(
                    builder,
                    self.parameters[position],
                    variable.step.wrapping_mul(variable.value.scale),
                )
            } else {
                let mut first = variable.value.clone();
                first.terms.push((variable.start, first.scale));
                invariant(builder, &first)?
            };
            edge.arguments.push(Some(argument));
        }
        Ok(())
    }

    /// The value of an instruction that an induction variable stands in for.
    pub(crate) fn replacement(
        &self,
        builder: &mut Builder,
        runs: &Runs,
        instruction: ir::Instruction,
    ) -> Result<Option<Id>> {
        let Induction { plan, parameters } = &self;
        Ok(match plan.replacements.get(&instruction).cloned() {
            None | Some(Replacement::Indexed(Linear { counter: None, .. })) => None,
            Some(Replacement::Address(position, offset)) => Some(builder.offset(parameters[position], offset)),
            Some(Replacement::Indexed(Linear { counter: Some(counter), scale, terms, constant, .. })) => {
                let (base, counter) = (
                    invariant(builder, &Linear { terms, ..Linear::default() })?,
                    value::scalar(builder, counter.into())?,
                );
                let index = builder.with_number(builder.operations.mul, counter, scale);
                let address = builder.binary(builder.operations.add, base, index);
                Some(builder.offset(address, constant))
            }
            Some(Replacement::Test(position, offset, predicate, end)) => {
                let (reached, end) =
                    (runs.offset_by_step(builder, parameters[position], offset), invariant(builder, &end)?);
                Some(builder.compare(predicate, reached, end))
            }
        })
    }
}

/// The sum of a linear value's terms and constant.
fn invariant(builder: &mut Builder, linear: &Linear) -> Result<Id> {
    let mut sum = builder.zero(builder.address);
    for &(term, factor) in &linear.terms {
        let term = value::scalar(builder, term)?;
        let term = builder.with_number(builder.operations.mul, term, factor);
        sum = builder.binary(builder.operations.add, sum, term);
    }
    Ok(builder.offset(sum, linear.constant))
}
