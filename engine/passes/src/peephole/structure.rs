//! Simplifies what the rules have no types for: pointers, aggregates, shuffles and the targets of branches.

use crate::address::{Step, byte_index, constant_offset, fits_index};
use crate::aggregate::trace_member;
use crate::editor::Editor;
use rulec_ir::{BinaryOperator, CastOperator, ConstantExpression, ConstantKind, Flags, Instruction, InstructionData};
use rulec_ir::{Kind, MetadataValue, POISON_LANE, Type, Value};

/// Building a constant vector lane by lane takes the square of their number.
const MAX_FOLDED_LANES: u64 = 256;

/// What a `getelementptr` adds to its base, if that is constant.
pub(super) fn offset_of(editor: &Editor, data: &InstructionData) -> Option<i64> {
    constant_offset(editor.module, data.kind, data.ty, data.operands.get(1..)?.iter().copied())
}

/// Makes an address that is a constant distance from another such address start from that one's base. Gives the
/// distance that it has then.
pub(super) fn join_offsets(editor: &mut Editor, instruction: Instruction, outer: i64) -> i64 {
    let data = &editor.function[instruction];
    let inner = (outer != 0 && data.ty == Type::POINTER).then(|| Step::of(editor, data.operands[0])).flatten();
    let Some(Step { base, offset: Some(inner), flags }) = inner else { return outer };
    let (sum, flags) = (inner + outer, data.flags & flags & (Flags::INBOUNDS | Flags::NUW));
    if !fits_index(editor.module, 0, sum) {
        return outer;
    }
    let index = byte_index(editor.module, Type::POINTER, sum);
    let data = editor.edit(instruction);
    (data.kind, data.flags) = (Kind::GetElementPtr { source: Type::I8 }, flags);
    data.operands = [base, index].into_iter().collect();
    sum
}

/// Whether the indices of a `getelementptr` may lead further than to its result and back. Its flags then say more than
/// those of another way to the same address.
pub(super) fn makes_detour(editor: &Editor, data: &InstructionData) -> bool {
    let is_negative = |index: &Value| index.as_constant().and_then(|own| editor.module.pools.as_i64(own)) < Some(0);
    data.operands.len() > 2 && data.operands[1..].iter().any(is_negative)
}

/// The instruction as a constant expression, if all its operands are constants. A chain of addresses does not nest.
pub(super) fn as_expression(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let InstructionData { kind, ty, flags, ref operands, .. } = editor.function[instruction];
    operands[0].as_constant().filter(|&base| Step::of(editor, base.into()).is_none())?;
    let operands = operands.iter().map(|operand| operand.as_constant()).collect::<Option<_>>()?;
    let expression = ConstantExpression { kind, flags, operands, in_range: None };
    Some(editor.module.pools.constant(ty, ConstantKind::Expression(Box::new(expression))).into())
}

/// An integer that went through a pointer is the same integer. The opposite trip changes provenance, and must stay.
pub(super) fn pointer_cast(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let (module, data) = (editor.module, &editor.function[instruction]);
    let (operand, own) = (data.operands[0], editor.type_of(data.operands[0]));
    let is_zero = |value: Value| value.as_constant().is_some_and(|it| it == module.pools.zero(own));
    match data.kind {
        Kind::Cast(CastOperator::BitCast) => (own == data.ty).then_some(operand),
        _ if own != Type::POINTER && data.ty != Type::POINTER => None,
        Kind::Cast(CastOperator::PtrToInt | CastOperator::IntToPtr) if is_zero(operand) => {
            Some(module.pools.zero(data.ty).into())
        }
        Kind::Cast(CastOperator::IntToPtr) => as_expression(editor, instruction),
        Kind::Cast(CastOperator::PtrToInt) => {
            let integer =
                editor.definition(operand).filter(|it| it.kind == Kind::Cast(CastOperator::IntToPtr))?.operands[0];
            let fits = module.pools.int_width(data.ty)? <= module.layout.pointer_bits(0);
            (fits && editor.type_of(integer) == data.ty).then_some(integer)
        }
        _ => None,
    }
}

/// The member that an `extractvalue` gives, if an instruction put it there.
pub(super) fn member(editor: &mut Editor, instruction: Instruction, indices: &[u32]) -> Option<Value> {
    let aggregate = editor.function[instruction].operands[0];
    let (holder, rest) = trace_member(editor, aggregate, indices);
    if holder != aggregate && !rest.is_empty() {
        let kind = Kind::ExtractValue(editor.module.pools.indices(rest));
        let data = editor.edit(instruction);
        (data.kind, data.operands[0]) = (kind, holder);
    }
    rest.is_empty().then_some(holder)
}

/// The aggregate that an `insertvalue` finishes putting together again, member by member.
pub(super) fn rebuilt_aggregate(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let (pools, data) = (&editor.module.pools, &editor.function[instruction]);
    let source_of = |index: u32| {
        let path = [index];
        let (member, []) = trace_member(editor, instruction.into(), &path) else { return None };
        let member = editor.definition(member)?;
        matches!(member.kind, Kind::ExtractValue(own) if pools[own] == path).then(|| member.operands[0])
    };
    let count = u8::try_from(pools.member_count(data.ty)?).ok().filter(|&count| count > 0)?;
    let source = source_of(u32::from(count) - 1).filter(|&source| editor.type_of(source) == data.ty)?;
    (0..count.into()).all(|index| source_of(index) == Some(source)).then_some(source)
}

/// The operand of a shuffle that leaves every lane where it is.
pub(super) fn unshuffled(editor: &Editor, instruction: Instruction, mask: &[u32]) -> Option<Value> {
    let data = &editor.function[instruction];
    let is_identity = |first: u32| (first..).zip(mask).all(|(own, &lane)| lane == own || lane == POISON_LANE);
    let position = [0, mask.len() as u32].into_iter().position(is_identity)?;
    let is_fixed = editor.module.pools.member_count(data.ty).is_some();
    Some(data.operands[position]).filter(|&operand| is_fixed && editor.type_of(operand) == data.ty)
}

/// A lane of a vector whose lanes are different constants.
pub(super) fn constant_lane(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let (pools, operands) = (&editor.module.pools, &editor.function[instruction].operands);
    pools.member(operands[0].as_constant()?, pools.as_u64(operands[1].as_constant()?)?).map(Value::from)
}

/// A constant vector with another constant in one lane.
pub(super) fn constant_vector(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let (pools, data) = (&editor.module.pools, &editor.function[instruction]);
    let [vector, lane, index] = [0, 1, 2].map(|position| data.operands[position].as_constant());
    let count = pools.member_count(data.ty).filter(|&count| count <= MAX_FOLDED_LANES)?;
    let (vector, lane, index) = (vector?, lane?, pools.as_u64(index?)?);
    let lanes = (0..count).map(|own| if own == index { Some(lane) } else { pools.member(vector, own) });
    Some(pools.constant(data.ty, ConstantKind::Aggregate(lanes.collect::<Option<_>>()?)).into())
}

/// Exchanges the targets of a branch on a negated condition.
pub(super) fn remove_negation(editor: &mut Editor, branch: Instruction) {
    let pools = &editor.module.pools;
    let Some(negation) = editor.definition(editor.function[branch].operands[0]) else { return };
    if negation.kind != Kind::Binary(BinaryOperator::Xor) || negation.operands[1] != pools.int(Type::I1, 1).into() {
        return;
    }
    let condition = negation.operands[0];
    let data = editor.edit(branch);
    data.operands[0] = condition;
    data.blocks.swap(0, 1);
    if let Some(profile) = pools.attachment(data.attachments, "prof") {
        let mut values: Vec<MetadataValue> = pools[profile].values().collect();
        if let [.., first @ MetadataValue::Constant(_), second @ MetadataValue::Constant(_)] = &mut values[..] {
            std::mem::swap(first, second);
        }
        data.attachments = pools.with_attachment(data.attachments, "prof", Some(pools.tuple(values)));
    }
}
