//! Division that is too wide for the rules and for the library, as a loop (restoring division).
//!
//! Each round shifts the top bit of the dividend into the remainder, and subtracts the divisor if it fits. For 13 / 3
//! in four bits the remainder goes 1, 0, 0, 1 and the quotient's bits are 0, 1, 0, 0. Signs are taken off first, and
//! put back last.

use super::bits;
use crate::builder::{Builder, Extension, edge_to};
use rulec_ir::IntPredicate;
use rulec_rewrite::{Id, Node};

pub(crate) fn divide_in_loop(builder: &mut Builder, node: &Node) -> Option<Id> {
    let operations = builder.operations;
    let signed = [operations.sdiv, operations.srem].contains(&node.opcode);
    let wants_quotient = [operations.sdiv, operations.udiv].contains(&node.opcode);
    // Rules divide two words, and widen other widths first.
    let is_split = node.ty.bits > 2 * builder.vocabulary.word.bits && node.ty.bits.is_power_of_two();
    if !is_split || !(signed || wants_quotient || node.opcode == operations.urem) {
        return None;
    }
    let &[dividend, divisor] = node.operands() else { return None };
    if !signed {
        let (quotient, remainder) = shift_and_subtract(builder, dividend, divisor);
        return Some(if wants_quotient { quotient } else { remainder });
    }
    let signs = [dividend, divisor].map(|id| builder.with_number(operations.ashr, id, i64::from(node.ty.bits) - 1));
    let (dividend, divisor) = (negate_if(builder, dividend, signs[0]), negate_if(builder, divisor, signs[1]));
    let (quotient, remainder) = shift_and_subtract(builder, dividend, divisor);
    if !wants_quotient {
        return Some(negate_if(builder, remainder, signs[0]));
    }
    let sign = builder.binary(operations.xor, signs[0], signs[1]);
    Some(negate_if(builder, quotient, sign))
}

/// `sign` is all ones or all zeros.
fn negate_if(builder: &mut Builder, value: Id, sign: Id) -> Id {
    let flipped = builder.binary(builder.operations.xor, value, sign);
    builder.binary(builder.operations.sub, flipped, sign)
}

/// Unsigned division, one bit at a time. The quotient enters a register from below as the dividend leaves it.
fn shift_and_subtract(builder: &mut Builder, dividend: Id, divisor: Id) -> (Id, Id) {
    let (ty, word, operations) = (builder.graph.ty(dividend), builder.vocabulary.word, builder.operations);
    let (step, done) = (builder.blocks.create(), builder.blocks.create());
    let initial = [dividend, builder.zero(ty), builder.graph.number(word, ty.bits.into())];
    let enter = bits::edge_with(builder, step, &initial);
    builder.blocks.jump(enter);

    builder.blocks.begin(step);
    let [bits, remainder, count] = [ty, ty, word].map(|ty| bits::block_parameter(builder, ty, Extension::Any));
    let leaving = builder.with_number(operations.lshr, bits, i64::from(ty.bits) - 1);
    let remainder = builder.with_number(operations.shl, remainder, 1);
    let remainder = builder.binary(operations.or, remainder, leaving);
    let fits = builder.compare(IntPredicate::Uge, remainder, divisor);
    let reduced = builder.binary(operations.sub, remainder, divisor);
    let remainder = builder.select(fits, reduced, remainder);
    let (bits, entering) = (builder.with_number(operations.shl, bits, 1), builder.resize(fits, ty, Extension::Zero));
    let (bits, count) = (builder.binary(operations.or, bits, entering), builder.offset(count, -1));
    let again = bits::edge_with(builder, step, &[bits, remainder, count]);
    let finished = builder.compare_with_number(IntPredicate::Eq, count, 0);
    builder.branch(finished, edge_to(done), again);

    builder.blocks.begin(done);
    (bits, remainder)
}
