//! The instructions that can work on whole pieces. Each function gives `None` to have its work done lane by lane.

use super::runs::Runs;
use super::{
    Vector, access, as_pieces, interleaved, intrinsic, is_in_lanes, lanes, piece_of, reduce, regroup, shuffle,
    vector_from,
};
use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use crate::legalize::{bits, memory, value};
use crate::vocabulary::Intrinsic;
use rulec_dsl::{Kind, Opcode, Ordering, Type};
use rulec_ir::BinaryOperator::{And, Or, Xor};
use rulec_ir::{self as ir, CastOperator, Flags};
use rulec_rewrite::{Id, Node};
use smallvec::{SmallVec, smallvec};

/// An instruction whose result is a vector.
pub(crate) fn vector_instruction(
    builder: &mut Builder,
    runs: &mut Runs,
    data: &ir::InstructionData,
) -> Result<Option<Vector>> {
    let Some((lanes, piece)) = builder.input.shape(data.ty) else { return Ok(None) };
    let (operations, operands) = (builder.operations, &data.operands[..]);
    match data.kind {
        ir::Kind::Phi => Ok(Some(vector_parameter(builder, lanes, piece))),
        ir::Kind::ShuffleVector(_) => shuffle::shuffle_pieces(builder, data, lanes, piece),
        ir::Kind::ICmp(_) | ir::Kind::FCmp(_) => compare_pieces(builder, data.kind, operands),
        // A mask keeps the lanes that it was made with.
        _ if builder.input.is_mask(data.ty) => {
            let held =
                operands.iter().find_map(|operand| builder.values.pieces(*operand)).map(|all| builder.graph.ty(all[0]));
            match (data.kind, held) {
                (ir::Kind::Binary(operator @ (And | Or | Xor)), Some(held)) => {
                    arithmetic(builder, builder.vocabulary.binary(operator), Flags::empty(), held, operands)
                }
                (ir::Kind::Select, _) => select_pieces(builder, held.unwrap_or(piece), operands),
                _ => Ok(None),
            }
        }
        ir::Kind::Load(access) if access.ordering.is_none() => {
            let place = memory::accessed_place(builder, operands[0], data.ty, access)?;
            Ok(access::load_vector(builder, runs, lanes, piece, place))
        }
        ir::Kind::Binary(operator) => {
            arithmetic(builder, builder.vocabulary.binary(operator), data.flags, piece, operands)
        }
        ir::Kind::FNeg => arithmetic(builder, operations.fneg, data.flags, piece, operands),
        ir::Kind::Freeze => arithmetic(builder, operations.freeze, Flags::empty(), piece, operands),
        ir::Kind::Select => select_pieces(builder, piece, operands),
        ir::Kind::Cast(operator) => cast_pieces(builder, operator, data, lanes, piece),
        ir::Kind::InsertElement if let Some(vector) = shuffle::shuffle_pieces(builder, data, lanes, piece)? => {
            Ok(Some(vector))
        }
        ir::Kind::InsertElement => access::insert_into_pieces(builder, operands),
        ir::Kind::Call(_) => intrinsic::lanewise_intrinsic(builder, data, lanes, piece),
        _ => Ok(None),
    }
}

/// An instruction that takes vectors, and gives scalars or nothing.
pub(crate) fn vector_consumer(
    builder: &mut Builder,
    runs: &mut Runs,
    data: &ir::InstructionData,
) -> Result<Option<Scalars>> {
    let input = builder.input;
    let (first, intrinsic) = match data.kind {
        ir::Kind::Store(_) | ir::Kind::ExtractElement => (data.operands[0], None),
        ir::Kind::Cast(CastOperator::BitCast) if input.is_mask(input.type_of(data.operands[0])) => {
            return mask_as_integer(builder, data);
        }
        ir::Kind::Call(_) => match input.called_intrinsic(data) {
            Some(Intrinsic::Reduce(opcode)) if data.operands.len() == 2 => (data.operands[1], Some(opcode)),
            Some(Intrinsic::Other(name, Some(opcode))) if name.contains('.') => {
                return intrinsic::whole_intrinsic(builder, opcode, data);
            }
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let ty = input.type_of(first);
    if input.shape(ty).is_none() || is_in_lanes(builder, first) || input.is_undefined(first) {
        return Ok(None);
    }
    let Some(vector) = as_pieces(builder, first)? else { return Ok(None) };
    let scalar = match (data.kind, intrinsic) {
        (_, Some(opcode)) => reduce::reduce_pieces(builder, data, opcode, vector),
        (ir::Kind::Store(access), _) if access.ordering.is_none() && !input.is_mask(ty) => {
            let place = memory::accessed_place(builder, data.operands[1], ty, access)?;
            let is_stored = interleaved::store_interleaved(builder, first, place)?
                || access::store_vector(builder, runs, &vector, place).is_some();
            return Ok(is_stored.then(Scalars::new));
        }
        (ir::Kind::ExtractElement, _) => Some(access::extract_from_pieces(builder, &vector, data.operands[1])?),
        _ => None,
    };
    let Some(scalar) = scalar else { return Ok(None) };
    Ok(Some(smallvec![builder.resize(scalar, input.lane_type(data.ty)?, Extension::Zero)]))
}

/// A `bitcast` of a mask, if the target gathers the signs of a piece at once.
fn mask_as_integer(builder: &mut Builder, data: &ir::InstructionData) -> Result<Option<Scalars>> {
    let (opcode, word, mask) = (builder.operations.sign_bits, builder.vocabulary.word, data.operands[0]);
    let (Some(bits), Some(pieces)) = (builder.input.pools.int_width(data.ty), builder.values.pieces(mask)) else {
        return Ok(None);
    };
    let lanes = u32::from(builder.graph.ty(pieces[0]).lanes);
    if !builder.target.rules.has_lowering(opcode)
        || lanes > word.bits
        || !builder.can_compute(opcode, word, &pieces[..1])
    {
        return Ok(None);
    }
    let field = |(index, piece): (u32, Id)| {
        let signs = builder.build(opcode, word, &[piece]);
        (index * lanes, builder.resize(signs, Type::int(lanes), Extension::Any))
    };
    let fields: bits::Fields = (0..).zip(pieces).map(field).collect();
    Ok(Some(smallvec![bits::extract(builder, &fields, 0, Type::int(bits))]))
}

/// Early expansions have left only the casts that keep the width of a lane, or change nothing else.
fn cast_pieces(
    builder: &mut Builder,
    operator: CastOperator,
    data: &ir::InstructionData,
    lanes: u32,
    piece: Type,
) -> Result<Option<Vector>> {
    let input = builder.input;
    let (operand, ty) = (data.operands[0], input.type_of(data.operands[0]));
    if operator == CastOperator::BitCast && input.pools.member_count(ty).is_none_or(|lanes| lanes == 1) {
        return regroup::spread_scalar(builder, operand, lanes, piece);
    }
    let Some(source) = as_pieces(builder, operand)?.filter(|_| !is_in_lanes(builder, operand)) else { return Ok(None) };
    let from = piece_of(builder, &source);
    Ok(match operator {
        CastOperator::SExt => regroup::resize_lanes(builder, source, piece.bits, Extension::Sign),
        _ if input.is_mask(ty) => None,
        CastOperator::Trunc | CastOperator::ZExt | CastOperator::PtrToInt | CastOperator::IntToPtr => {
            regroup::resize_lanes(builder, source, piece.bits, Extension::Zero)
        }
        CastOperator::BitCast => regroup::reinterpret_pieces(builder, source, lanes, piece),
        CastOperator::FpExt | CastOperator::FpTrunc => {
            let opcode = builder.target.rules.dictionary.opcode(data.kind);
            opcode.and_then(|opcode| regroup::resize_floats(builder, source, opcode, data.flags, piece))
        }
        _ => {
            let opcode = builder.target.rules.dictionary.opcode(data.kind).filter(|_| from.bits == piece.bits);
            let ty = if from.kind == Kind::Float { Type { kind: Kind::Int, ..from } } else { piece };
            opcode.and_then(|opcode| regroup::map_pieces(builder, source, opcode, data.flags, ty))
        }
    })
}

fn compare_pieces(builder: &mut Builder, kind: ir::Kind, operands: &[ir::Value]) -> Result<Option<Vector>> {
    let input = builder.input;
    let (ty, predicate) = (input.type_of(operands[0]), builder.target.rules.dictionary.predicate(kind));
    let (Some((_, piece)), Some(predicate)) = (input.shape(ty), predicate) else { return Ok(None) };
    let mask = Type { kind: Kind::Int, ..piece };
    if input.is_mask(ty) || !builder.vocabulary.is_piece(mask) {
        return Ok(None);
    }
    let opcode = if piece.kind == Kind::Float { builder.operations.fcmp_mask } else { builder.operations.icmp_mask };
    let predicate = builder.graph.constant(Type::ATOM, predicate);
    on_pieces(builder, opcode, Flags::empty(), [piece, mask], Some(predicate), operands)
}

fn select_pieces(builder: &mut Builder, piece: Type, operands: &[ir::Value]) -> Result<Option<Vector>> {
    let (mask, is_uniform) = (Type { kind: Kind::Int, ..piece }, builder.input.type_of(operands[0]) == ir::Type::I1);
    // Floats are chosen one by one as cheaply as their conditions are put into a mask.
    let in_lanes = |value: &ir::Value| builder.values.pieces(*value).is_none();
    let stays_in_lanes =
        operands.iter().all(in_lanes) || piece.kind == Kind::Float && is_in_lanes(builder, operands[0]);
    if !builder.vocabulary.is_piece(mask) || stays_in_lanes && !is_uniform {
        return Ok(None);
    }
    let (mut chosen, other) =
        (regroup::pieces_as(builder, operands[1], piece)?, regroup::pieces_as(builder, operands[2], piece)?);
    let masks = if is_uniform {
        let condition = value::scalar(builder, operands[0])?;
        vector_from(builder, mask, &vec![condition; chosen.lanes as usize])
    } else {
        regroup::pieces_as(builder, operands[0], mask)?
    };
    for (index, chosen) in chosen.pieces.iter_mut().enumerate() {
        let operands = [masks.pieces[index], *chosen, other.pieces[index]];
        *chosen = builder.build(builder.operations.select_mask, piece, &operands);
    }
    Ok(Some(chosen))
}

fn vector_parameter(builder: &mut Builder, lanes: u32, piece: Type) -> Vector {
    Vector { lanes, pieces: (0..lanes.div_ceil(piece.lanes.into())).map(|_| builder.legal_parameter(piece)).collect() }
}

/// Applies an operation to each piece, if the target can do so without taking the lanes apart. The types are those
/// of the operands' pieces and of the result's.
fn on_pieces(
    builder: &mut Builder,
    opcode: Opcode,
    flags: Flags,
    [from, to]: [Type; 2],
    predicate: Option<Id>,
    operands: &[ir::Value],
) -> Result<Option<Vector>> {
    let vectors = operands
        .iter()
        .map(|operand| regroup::pieces_as(builder, *operand, from))
        .collect::<Result<SmallVec<[_; 3]>>>()?;
    let Some(&Vector { lanes, ref pieces }) = vectors.first() else { return Ok(None) };
    let inputs = |index: usize| -> Scalars {
        predicate.into_iter().chain(vectors.iter().map(|vector| vector.pieces[index])).collect()
    };
    let opcode = builder
        .input
        .flushing(opcode)
        .filter(|flushing| builder.can_compute(*flushing, to, &inputs(0)))
        .unwrap_or(opcode);
    if !builder.can_compute(opcode, to, &inputs(0))
        && lanes::in_halves(builder, &Node::new(opcode, to, &inputs(0))).is_none()
    {
        return Ok(None);
    }
    let pieces = (0..pieces.len()).map(|index| builder.build_flagged(opcode, flags, to, &inputs(index))).collect();
    Ok(Some(Vector { lanes, pieces }))
}

pub(super) fn arithmetic(
    builder: &mut Builder,
    opcode: Opcode,
    flags: Flags,
    piece: Type,
    operands: &[ir::Value],
) -> Result<Option<Vector>> {
    // The lanes past the end could trap, unless the divisor is the same in all.
    let divisor = operands.last().and_then(|last| builder.input.pools.splat_value(last.as_constant()?));
    if builder.target.rules.library.operations[opcode].ordering == Ordering::Trapping && divisor.is_none() {
        return Ok(None);
    }
    on_pieces(builder, opcode, flags, [piece; 2], None, operands)
}
