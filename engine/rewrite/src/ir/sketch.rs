//! Tells from the operations of some instructions alone whether a pattern may match them, with no graph and no guard.

use super::{Dictionary, Operand, Reader, Reading};
use crate::Policy;
use crate::candidates::{Candidates, Outline};
use crate::pattern::{ANY_CONSTANT, CONSTANT, Check, Features, Step, operation_feature, value_features};
use crate::sieve::Graded;
use rulec_dsl::{Bits, RuleId, Type};
use rulec_ir as ir;
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// The instructions that the inner operations of a pattern lie on.
pub(crate) type Cover = SmallVec<[ir::Instruction; 8]>;

struct Sketch<'a> {
    reader: Reader<'a>,
    steps: &'a [Step],
    cover: Cover,
    has_vector: bool,
}

impl Reader<'_> {
    /// Whether any rule for IR as it is written may match an instruction under a policy.
    pub fn may_rewrite(&self, data: &ir::InstructionData, policy: Policy) -> bool {
        let candidates = self.opcode(data).map(|opcode| self.rules.operations[opcode].under(policy));
        let is_wanted = |_, sketch: &Sketch| policy != Policy::Expand || sketch.has_vector;
        candidates.is_some_and(|candidates| self.sketches(candidates, data, is_wanted).is_some())
    }

    /// The inner instructions of the first lowering that may cover several, and that pass a test.
    pub fn lowering_cover(
        &self,
        data: &ir::InstructionData,
        test: impl Fn(&[ir::Instruction]) -> bool,
    ) -> Option<Cover> {
        self.sketches(&self.rules.operations[self.opcode(data)?].deep, data, |_, sketch| test(&sketch.cover))
    }

    /// Calls a function for each instruction that a lowering at some root may cover together with one of its operands,
    /// and gives it the lowering's layer.
    pub fn claims(&self, root: ir::Instruction, mut claim: impl FnMut(ir::Instruction, usize)) {
        let Some(opcode) = self.opcode(&self.function[root]) else { return };
        self.sketches(&self.rules.operations[opcode].deep, &self.function[root], |rule, Sketch { cover, .. }| {
            let is_covered = |operand: &ir::Value| operand.as_instruction().is_some_and(|own| cover.contains(&own));
            let users =
                cover.iter().chain([&root]).filter(|user| self.function[**user].operands.iter().any(is_covered));
            users.for_each(|user| claim(*user, self.rules.library.rules[rule].layer));
            false
        });
    }

    fn sketches(
        &self,
        candidates: &Candidates,
        data: &ir::InstructionData,
        mut is_wanted: impl FnMut(RuleId, &Sketch) -> bool,
    ) -> Option<Cover> {
        if candidates.is_empty() {
            return None;
        }
        // To read an instruction takes far longer than all that most of them need.
        let features = self.operand_features(data);
        let ty = self
            .ty(data.ty)
            .filter(|_| matches!(data.kind, ir::Kind::Binary(_) | ir::Kind::Cast(_) | ir::Kind::Load(_)));
        let reading = candidates.may_match(features, ty).then(|| self.read(data).ok())??;
        let mut types = reading.operands.iter().map(|operand| self.operand_type(operand));
        let first = types.find(|&ty| ty != Type::ATOM);
        let outline = Outline { features, types: [Graded::of(reading.ty), first.map_or(Graded::NONE, Graded::of)] };
        let mut found = None;
        _ = candidates.sift(&outline, false, |brief| {
            let steps = self.rules.steps(brief.rule);
            let mut sketch = Sketch { reader: *self, steps, cover: Cover::new(), has_vector: false };
            if !sketch.operation(0, &reading) || !is_wanted(brief.rule, &sketch) {
                return ControlFlow::Continue(());
            }
            found = Some(sketch.cover);
            ControlFlow::Break(())
        });
        found
    }

    /// All that the operands of an instruction's reading may have.
    fn operand_features(&self, data: &ir::InstructionData) -> Features {
        let of_operand = |operand: &ir::Value| match *operand {
            ir::Value::Instruction(inner) => self.opcode(&self.function[inner]).map_or(0, operation_feature),
            ir::Value::Argument(_) => 0,
            ir::Value::Constant(constant) => match (data.kind, Dictionary::bits(&self.module.pools, constant)) {
                (ir::Kind::Binary(_) | ir::Kind::ICmp(_), Some(bits)) => CONSTANT | value_features(&bits.into()),
                _ => ANY_CONSTANT,
            },
        };
        let stated = data.operands.iter().map(of_operand).fold(0, |all, own| all | own);
        match data.kind {
            ir::Kind::Binary(_) | ir::Kind::Cast(_) if data.ty != ir::Type::POINTER => stated,
            ir::Kind::ICmp(_) | ir::Kind::FCmp(_)
                if let Some(predicate) = self.rules.dictionary.predicate(data.kind) =>
            {
                stated | CONSTANT | value_features(&predicate)
            }
            // They add an alignment, or an offset in bytes.
            ir::Kind::Load(_) | ir::Kind::Store(_) => stated | ANY_CONSTANT,
            ir::Kind::GetElementPtr { .. } if data.operands[1..].iter().all(|index| index.as_constant().is_some()) => {
                stated | ANY_CONSTANT
            }
            ir::Kind::Select if !matches!(self.module.pools[data.ty], ir::TypeKind::Vector { .. }) => stated,
            _ => Features::MAX,
        }
    }

    fn operand_type(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Value(value) => self.ty(self.type_of(*value)).unwrap_or(Type::VOID),
            Operand::Scaled { .. } => self.rules.library.machine.address(),
            Operand::Token(_, ty) | Operand::Constant(ty, _) | Operand::Poison(ty) => *ty,
        }
    }
}

impl Sketch<'_> {
    fn operation(&mut self, index: usize, reading: &Reading) -> bool {
        let Check::Operation(operation) = self.steps[index].check else { return true };
        if !operation.admits(reading.opcode, reading.flags) {
            return false;
        }
        let covered = self.cover.len();
        (0..=usize::from(operation.exchange.is_some())).any(|exchanges| {
            self.cover.truncate(covered);
            let mut operands = reading.operands.iter().enumerate();
            operands.all(|(position, operand)| self.operand(operation.operand(position, exchanges == 1), operand))
        })
    }

    fn operand(&mut self, index: usize, operand: &Operand) -> bool {
        let (reader, step, ty) = (self.reader, self.steps[index], self.reader.operand_type(operand));
        self.has_vector |= ty.lanes > 1;
        step.fixed.admits(ty.into())
            && match (step.check, operand) {
                (Check::Any | Check::Same(_), _) | (_, Operand::Scaled { .. } | Operand::Poison(_)) => true,
                (
                    Check::Operation(operation),
                    &(Operand::Value(ir::Value::Instruction(inner)) | Operand::Token(ir::Value::Instruction(inner), _)),
                ) => {
                    self.cover.push(inner);
                    let data = &reader.function[inner];
                    // To read an instruction takes far longer than to find its operation.
                    reader.opcode(data).is_some_and(|opcode| operation.admits(opcode, u16::MAX))
                        && reader.read(data).is_ok_and(|reading| self.operation(index, &reading))
                }
                (Check::Operation(_), &Operand::Value(ir::Value::Constant(constant))) => {
                    reader.read_constant(constant).is_some_and(|reading| self.operation(index, &reading))
                }
                (Check::Number(number), &Operand::Value(ir::Value::Constant(constant))) => {
                    Dictionary::bits(&reader.module.pools, constant)
                        .is_none_or(|bits| bits == Bits::from_signed(ty.bits, number))
                }
                (Check::Atom(atom), Operand::Constant(_, value)) => *value == rulec_dsl::Value::Atom(atom),
                (
                    Check::Constant | Check::Number(_),
                    Operand::Value(ir::Value::Constant(_)) | Operand::Constant(..),
                ) => true,
                _ => false,
            }
    }
}
