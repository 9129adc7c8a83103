//! Runs the meaning of an operation on terms, so a debugger can repeat any that is integer arithmetic, a target's own too.

use super::{Describer, term};
use rulec_dsl::{Datum, EvaluationError, Kind, Primitive, Value, World};
use rulec_ir::IntPredicate;
use rulec_machine::debug::{Formula, Operator, Term, Terms};
use rulec_rewrite::{Id, Node};

/// An unknown value is a term, whose bits above the value's width are arbitrary.
struct Formulas<'a> {
    terms: &'a mut Terms,
    /// DWARF does not say what a shift by the width or more gives, so an unknown amount must be known to be less.
    are_shifts_short: bool,
}

impl Describer<'_, '_, '_> {
    pub(super) fn computed(&mut self, node: &Node) -> Option<Term> {
        let operand = |&id: &Id| {
            let ty = self.graph.ty(id);
            match self.graph.value(id) {
                Some(Value::Unknown { .. }) | None => (ty.kind == Kind::Int && self.is_word_or_less(id))
                    .then(|| Datum::defined(ty, Value::Unknown { id: term(id).as_u32(), width: ty.bits })),
                Some(known) => Some(Datum::defined(ty, known.clone())),
            }
        };
        let operands: Vec<_> = node.operands().iter().map(operand).collect::<Option<_>>()?;
        let (library, operations) = (&self.target.rules.library, &self.vocabulary.operations);
        library.operations.get(node.opcode).filter(|_| !operands.is_empty())?;
        let are_shifts_short = [operations.shl, operations.lshr, operations.ashr].contains(&node.opcode);
        let formulas = &mut Formulas { terms: &mut self.terms, are_shifts_short };
        let (result, _) = self.evaluator.operation(library, (node.opcode, 0, node.ty), &operands, formulas).ok()?;
        formulas.term(&result.value)
    }
}

impl Formulas<'_> {
    fn term(&mut self, value: &Value) -> Option<Term> {
        match value {
            _ if value.width()? > self.terms.address_bits => None,
            &Value::Unknown { id, .. } => Some(Term::from_u32(id)),
            known => Some(self.terms.number(known.bits()?.to_u64()?)),
        }
    }

    fn formula(&mut self, primitive: Primitive, operands: &[&Value]) -> Option<Term> {
        let (first, last) = (self.term(operands[0])?, self.term(operands.last()?)?);
        let (bits, word) = (operands.last()?.width()?, self.terms.address_bits);
        let is_short = self.are_shifts_short || self.terms.as_number(last).is_some_and(|amount| amount < word.into());
        // With the extension that each operand needs, if any.
        let (operator, extensions) = match primitive {
            Primitive::Add => (Operator::Add, [None, None]),
            Primitive::Subtract => (Operator::Subtract, [None, None]),
            Primitive::Multiply => (Operator::Multiply, [None, None]),
            Primitive::And => (Operator::And, [None, None]),
            Primitive::Or => (Operator::Or, [None, None]),
            Primitive::Xor => (Operator::Xor, [None, None]),
            Primitive::ShiftLeft if is_short => (Operator::ShiftLeft, [None, Some(false)]),
            Primitive::ShiftRight if is_short => (Operator::ShiftRight, [Some(false), Some(false)]),
            Primitive::SignedShiftRight if is_short => (Operator::ShiftRightSigned, [Some(true), Some(false)]),
            Primitive::Equal => return Some(self.terms.compare(IntPredicate::Eq, [first, last], bits)),
            Primitive::UnsignedLess => return Some(self.terms.compare(IntPredicate::Ult, [first, last], bits)),
            Primitive::SignedLess => return Some(self.terms.compare(IntPredicate::Slt, [first, last], bits)),
            Primitive::ZeroExtend(_) => return Some(self.terms.extend(first, bits, false)),
            Primitive::SignExtend(_) => return Some(self.terms.extend(first, bits, true)),
            Primitive::Slice { low: 0, .. } => return Some(first),
            Primitive::Slice { low, .. } => {
                return Some(self.terms.with_number(Operator::ShiftRight, first, low.into()));
            }
            Primitive::Concat => {
                let high = self.terms.with_number(Operator::ShiftLeft, first, bits.into());
                let low = self.terms.extend(last, bits, false);
                return Some(self.terms.binary(Operator::Or, high, low));
            }
            Primitive::Select => {
                let (then, condition) = (self.term(operands[1])?, self.terms.extend(first, 1, false));
                let difference = self.terms.binary(Operator::Xor, then, last);
                let change = self.terms.binary(Operator::Multiply, difference, condition);
                return Some(self.terms.binary(Operator::Xor, change, last));
            }
            _ => return None,
        };
        let [left, right] = [(first, extensions[0]), (last, extensions[1])]
            .map(|(own, is_signed)| is_signed.map_or(own, |is_signed| self.terms.extend(own, bits, is_signed)));
        Some(self.terms.binary(operator, left, right))
    }
}

impl World for Formulas<'_> {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        let width = primitive.width(|position| operands[position].width().unwrap_or(0));
        let term = self.formula(primitive, operands).unwrap_or_else(|| self.terms.add(Formula::Unknown));
        Ok(Value::Unknown { id: term.as_u32(), width })
    }
}
