//! Evaluates operations on constants. Poison becomes one of the values that refine it.

use crate::ir::MAX_CONSTANT_LANES;
use crate::memo::Question;
use crate::node::Leaf;
use crate::{Graph, Node, Sort};
use egg::Id;
use rulec_dsl::{Bits, Closed, Datum, Kind, Ordering, Type, Value};
use smallvec::SmallVec;

impl Graph<'_> {
    pub(crate) fn fold(&mut self, node: &Node) -> Option<Id> {
        let (operation, operands) = (&self.rules.library.operations[node.opcode], node.operands());
        let is_known = |id: &Id| self.node(*id).is(Leaf::Constant) || self.policy.is_some() && self.is_poison(*id);
        if operands.is_empty()
            || !operands.iter().all(is_known)
            || operation.ordering > Ordering::Trapping
            || node.ty == Type::VOID
        {
            return None;
        }
        if self.policy.is_some() && self.sort_of(node) != Sort::Number {
            return None;
        }
        let is_uniform = |id: &Id| {
            matches!(self.value(*id), Some(Value::Bits(_) | Value::Atom(_)))
                && (operation.lanewise || self.ty(*id).lanes == 1)
        };
        let value = if operands.iter().all(is_uniform) && (operation.lanewise || node.ty.lanes == 1) {
            let lane = |id: &Id| Some(Datum::defined(self.ty(*id).element(), self.value(*id)?.clone()));
            let value = self.remembered(Question::of_value(self, node), || {
                let lanes = operands.iter().map(lane).collect::<Option<SmallVec<[_; 4]>>>()?;
                Some(vec![self.evaluate(node, node.ty.element(), &lanes)?].into())
            });
            value?[0].clone()
        } else {
            self.policy.and_then(|_| self.fold_vectors(node))?
        };
        (!self.may_flush(node, &value)).then(|| self.constant(node.ty, value))
    }

    fn is_poison(&self, id: Id) -> bool {
        Some(self.node(id).opcode) == self.rules.dictionary.named.undefined
    }

    fn evaluate(&self, node: &Node, ty: Type, operands: &[Datum]) -> Option<Value> {
        let library = &self.rules.library;
        let signature = (node.opcode, node.flags & !library.operations[node.opcode].fast_flags(), ty);
        let (result, undefined) =
            self.evaluator.borrow_mut().operation(library, signature, operands, &mut Closed).ok()?;
        (!undefined.is_true()).then_some(result.value)
    }

    /// Only IR as it is written has constants whose lanes differ.
    fn fold_vectors(&self, node: &Node) -> Option<Value> {
        let whole = |id: &Id| {
            let ty =
                Some(self.ty(*id)).filter(|ty| ty.lanes <= MAX_CONSTANT_LANES && ty.total_bits() <= Type::MAX_BITS)?;
            let value = match self.value(*id) {
                None => Bits::new(ty.total_bits(), 0).into(),
                Some(Value::Tuple(lanes)) => {
                    lanes.iter().flat_map(Value::bits).cloned().reduce(|low, lane| lane.concat(&low))?.into()
                }
                Some(value @ Value::Bits(_)) if ty.kind != Kind::Mask => {
                    Datum::splat(ty, value, &mut Closed).ok()?.value
                }
                Some(value) => value.clone(),
            };
            Some(Datum::defined(ty, value))
        };
        let ty = Some(node.ty).filter(|ty| ty.lanes <= MAX_CONSTANT_LANES && ty.total_bits() <= Type::MAX_BITS)?;
        let result = self.evaluate(node, ty, &node.operands().iter().map(whole).collect::<Option<Vec<_>>>()?)?;
        let bits = result.bits()?;
        let lanes = (0..ty.lanes.into()).map(|lane: u32| bits.slice(lane * ty.bits, ty.bits).into());
        Some(Value::Tuple(lanes.collect::<Vec<_>>().into()))
    }
}
