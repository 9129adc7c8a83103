//! What no instruction does: calls of library routines, and a loop for divisions that are too wide even for those.

use super::bits::Extension;
use super::blocks::edge_to;
use super::signature::Passing;
use super::{Result, Scalars, Translator};
use crate::skeleton::Step;
use rulec_dsl::{Kind, Type};
use rulec_ir::IntPredicate;
use rulec_rewrite::{Id, Node};
use rulec_target::Error;
use rulec_target::Routine;
use smallvec::SmallVec;

impl<'t> Translator<'_, 't> {
    /// Calls a routine, and gives its result unless it has none, or one that registers cannot hold.
    pub(super) fn call_routine(&mut self, routine: &Routine, ty: Type, operands: &[Id]) -> Option<Id> {
        let mut arguments = Scalars::from_slice(operands);
        arguments.extend(routine.extra_arguments().iter().map(|&extra| self.graph.number(self.vocabulary.word, extra)));
        let (mut plan, mut result) = self.empty_plans(self.target.convention.routine_variant(routine.name()));
        let plan_scalar = |plan: &mut _, ty: Type| {
            let mut passing = Passing::default();
            if ty.kind == Kind::Int && ty != Type::BOOL {
                passing.extension = Extension::Sign;
            }
            self.plan_scalar(plan, ty, ty.bytes().next_power_of_two(), passing);
        };
        if ty != Type::VOID {
            self.plan_scalar(&mut result, ty, ty.bytes().next_power_of_two(), Passing::default());
        }
        if result.assigner.stack > 0 {
            return None;
        }
        arguments.iter().for_each(|&argument| plan_scalar(&mut plan, self.graph.ty(argument)));
        self.copy_arguments(&plan, &mut arguments).ok()?;
        let node = Node::new(self.operations.call, Type::VOID, &[self.symbol(routine.name())]);
        self.make_call(node, &plan, &arguments, &result.transfers, Step::Call).first().copied()
    }

    /// Calls a routine whose key in the table has no types, and ignores its result.
    pub(super) fn call_procedure(&mut self, name: &'t str, arguments: &[Id]) -> Result {
        let routine = self.vocabulary.routine(name, []).ok_or_else(|| no_routine(name, &[]))?;
        self.call_routine(routine, Type::VOID, arguments);
        Ok(())
    }

    pub(super) fn call_for_operation(&mut self, node: &Node) -> Option<Id> {
        let (name, arguments, types) = self.as_routine(node)?;
        self.call_routine(self.vocabulary.routine(name, types)?, node.ty, &arguments)
    }

    /// Where no register holds a float type, the expansions of its conversions would only make several calls of one.
    pub(super) fn call_for_soft_float(&mut self, node: &Node) -> Option<Id> {
        let mut types = node.operands().iter().map(|&operand| self.graph.ty(operand)).chain([node.ty]);
        types.any(|ty| ty.kind == Kind::Float && !self.vocabulary.is_legal(ty)).then(|| self.call_fallback(node))?
    }

    pub(super) fn call_fallback(&mut self, node: &Node) -> Option<Id> {
        let (name, arguments, types) = self.as_routine(node)?;
        // The target did not choose this name, and a call by the wrong convention would be wrong code.
        let routine =
            self.vocabulary.fallback(name, types).filter(|own| !self.target.convention.is_in_doubt(own.name()))?;
        self.call_routine(routine, node.ty, &arguments)
    }

    /// The name, the arguments and the types of a routine for a node, if its operation has any.
    fn as_routine(&self, node: &Node) -> Option<(&'t str, Scalars, SmallVec<[Type; 4]>)> {
        if node.ty == Type::VOID || node.ty.lanes > 1 || !self.vocabulary.has_routine(node.opcode) {
            return None;
        }
        let operation = &self.target.rules.library.operations[node.opcode];
        let operands = node.operands().iter().zip(&operation.operands);
        let arguments: Scalars = operands.filter(|(_, operand)| !operand.constant).map(|(&id, _)| id).collect();
        let types = [node.ty].into_iter().chain(arguments.iter().map(|&argument| self.graph.ty(argument))).collect();
        Some((&operation.name, arguments, types))
    }

    /// Calls the routine for an intrinsic on scalars. `outputs` are addresses that it takes after the operands.
    pub(super) fn call_for_intrinsic(
        &mut self,
        name: &'t str,
        ty: Type,
        operands: &[Id],
        outputs: &[Id],
    ) -> Result<Id> {
        let types: Vec<Type> = [ty].into_iter().chain(operands.iter().map(|&id| self.graph.ty(id))).collect();
        if let Some(routine) = self.vocabulary.routine(name, types.iter().copied()) {
            let arguments: Scalars = operands.iter().chain(outputs).copied().collect();
            return self.call_routine(routine, ty, &arguments).ok_or_else(|| no_routine(name, &types));
        }
        // The C library has nothing for half precision.
        let (half, single) = (Type::float(16), Type::float(32));
        if !types.contains(&half) || !outputs.is_empty() {
            return Err(no_routine(name, &types));
        }
        let widen =
            |&id: &Id| if self.graph.ty(id) == half { self.build(self.operations.fpext, single, &[id]) } else { id };
        let operands: Scalars = operands.iter().map(widen).collect();
        let result = self.call_for_intrinsic(name, if ty == half { single } else { ty }, &operands, &[])?;
        Ok(if ty == half { self.build(self.operations.fptrunc, half, &[result]) } else { result })
    }

    pub(super) fn divide_in_loop(&mut self, node: &Node) -> Option<Id> {
        let operations = self.operations;
        let signed = [operations.sdiv, operations.srem].contains(&node.opcode);
        let wants_quotient = [operations.sdiv, operations.udiv].contains(&node.opcode);
        // Rules divide two words, and widen other widths first.
        let is_split = node.ty.bits > 2 * self.vocabulary.word.bits && node.ty.bits.is_power_of_two();
        if !is_split || !(signed || wants_quotient || node.opcode == operations.urem) {
            return None;
        }
        let &[dividend, divisor] = node.operands() else { return None };
        if !signed {
            let (quotient, remainder) = self.shift_and_subtract(dividend, divisor);
            return Some(if wants_quotient { quotient } else { remainder });
        }
        let signs = [dividend, divisor].map(|id| self.with_number(operations.ashr, id, i64::from(node.ty.bits) - 1));
        let (dividend, divisor) = (self.negate_if(dividend, signs[0]), self.negate_if(divisor, signs[1]));
        let (quotient, remainder) = self.shift_and_subtract(dividend, divisor);
        if !wants_quotient {
            return Some(self.negate_if(remainder, signs[0]));
        }
        let sign = self.binary(operations.xor, signs[0], signs[1]);
        Some(self.negate_if(quotient, sign))
    }

    /// `sign` is all ones or all zeros.
    fn negate_if(&mut self, value: Id, sign: Id) -> Id {
        let flipped = self.binary(self.operations.xor, value, sign);
        self.binary(self.operations.sub, flipped, sign)
    }

    /// Unsigned division, one bit at a time. The quotient enters a register from below as the dividend leaves it.
    fn shift_and_subtract(&mut self, dividend: Id, divisor: Id) -> (Id, Id) {
        let (ty, word, operations) = (self.graph.ty(dividend), self.vocabulary.word, self.operations);
        let (step, done) = (self.blocks.create(), self.blocks.create());
        let initial = [dividend, self.zero(ty), self.graph.number(word, ty.bits.into())];
        let enter = self.edge_with(step, &initial);
        self.blocks.jump(enter);

        self.blocks.begin(step);
        let [bits, remainder, count] = [ty, ty, word].map(|ty| self.parameter(ty, Extension::Any));
        let leaving = self.with_number(operations.lshr, bits, i64::from(ty.bits) - 1);
        let remainder = self.with_number(operations.shl, remainder, 1);
        let remainder = self.binary(operations.or, remainder, leaving);
        let fits = self.compare(IntPredicate::Uge, remainder, divisor);
        let reduced = self.binary(operations.sub, remainder, divisor);
        let remainder = self.select(fits, reduced, remainder);
        let (bits, entering) = (self.with_number(operations.shl, bits, 1), self.resize(fits, ty, Extension::Zero));
        let (bits, count) = (self.binary(operations.or, bits, entering), self.offset(count, -1));
        let again = self.edge_with(step, &[bits, remainder, count]);
        let finished = self.compare_with_number(IntPredicate::Eq, count, 0);
        self.branch(finished, edge_to(done), again);

        self.blocks.begin(done);
        (bits, remainder)
    }
}

fn no_routine(name: &str, types: &[Type]) -> Error {
    let types = types.first().map_or(String::new(), |ty| format!(" giving {ty}"));
    Error::new(format!(
        "`llvm.{name}`{types} is not supported: the target has no instruction or library routine for it"
    ))
}
