//! The rewrites that every new term goes through. They take vectors apart into lanes, and narrow arithmetic to the
//! bits that are used, so that both sides of a right rule often become one term.

use super::Term;
use super::expand::magnitude;
use rulec_dsl::{Bits, Primitive};

/// A mask that changes between zeros and ones more often than this stays a mask.
const MAX_MASK_RUNS: u32 = 3;

/// A simpler term for an application whose operands are not all constant. Of commutative operands, a constant is last.
pub(super) fn rewrite<'t>(primitive: Primitive, operands: &[Term<'t>]) -> Option<Term<'t>> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match primitive {
        Primitive::Add | Primitive::Subtract if a.width() == 1 => Some(a ^ b),
        Primitive::Add if b.is(0) => Some(a),
        Primitive::Add => b.known().and(offset(a)).map(|(base, constant)| base + (constant + b)),
        Primitive::Subtract if a == b => Some(a.like(0)),
        Primitive::Subtract => b.known().map(|_| a + -b),
        Primitive::Multiply => product(a, b),
        Primitive::UnsignedDivide => exponent(b).map(|count| a >> count),
        Primitive::UnsignedRemainder => exponent(b).map(|_| a & (b - b.like(1))),
        Primitive::SignedDivide => signed_quotient(a, b),
        Primitive::SignedRemainder => signed_quotient(a, b).map(|quotient| a - quotient * b),
        Primitive::And | Primitive::Or | Primitive::Xor => logic(primitive, a, b),
        Primitive::ShiftLeft | Primitive::ShiftRight | Primitive::SignedShiftRight => shift(primitive, a, b),
        Primitive::Equal => equality(a, b),
        Primitive::UnsignedLess | Primitive::SignedLess if a == b => Some(a.terms().truth(false)),
        Primitive::UnsignedLess if a.width() == 1 => Some(!a & b),
        Primitive::UnsignedLess => b.is(0).then(|| a.terms().truth(false)),
        Primitive::SignedLess => b.is(0).then(|| a.sign()),
        Primitive::Select => selection(a, operands[1], b),
        Primitive::Concat => concatenation(a, b),
        Primitive::Slice { low, width } => slice(a, low, width),
        Primitive::ZeroExtend(width) => Some(a.resize(width)),
        Primitive::SignExtend(width) => sign_extension(a, width),
        _ => None,
    }
}

/// A sum with a constant, as its two parts.
fn offset(term: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    term.as_binary(Primitive::Add).filter(|(_, constant)| constant.known().is_some())
}

/// The logarithm of a constant power of two.
fn exponent(term: Term<'_>) -> Option<Term<'_>> {
    let bits = term.known().filter(|bits| bits.count_ones() == 1)?;
    Some(term.like(bits.trailing_zeros().into()))
}

/// A quotient by a power of two or its negative. A negative dividend is raised, so that the shift rounds toward zero.
fn signed_quotient<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let count = b.known().and_then(|_| exponent(magnitude(b)))?;
    let raised = a + (a.sign().resize_signed(a.width()) >> (count.like(a.width().into()) - count));
    Some(raised.binary(Primitive::SignedShiftRight, count).negated_if(b.sign()))
}

/// What a term is the sign extension of.
fn sign_extended(term: Term<'_>) -> Option<Term<'_>> {
    matches!(term.primitive()?, Primitive::SignExtend(_)).then(|| term.operands()[0])
}

/// How many low bits can be set.
fn unsigned_width(term: Term) -> u32 {
    let high = term.as_binary(Primitive::Concat).map_or(term, |(high, _)| high);
    term.width() - high.known().map_or(0, |bits| bits.leading_zeros())
}

fn product<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let width = a.width();
    let (unsigned, signed) = (unsigned_width(a) + unsigned_width(b), sign_extended(a).zip(sign_extended(b)));
    match signed.map(|(a, b)| a.width() + b.width()) {
        _ if b.is(0) || width == 1 => Some(a & b),
        _ if b.is(-1) => Some(-a),
        _ if let Some(count) = exponent(b) => Some(a << count),
        _ if unsigned < width => Some((a.resize(unsigned) * b.resize(unsigned)).resize(width)),
        Some(signed) if signed < width => Some((a.resize(signed) * b.resize(signed)).resize_signed(width)),
        _ => None,
    }
}

/// Where a concatenation, or else a mask of few runs, can be cut in two.
fn seam(a: Term, b: Term, masks: bool) -> Option<u32> {
    let joined = |term: Term| term.as_binary(Primitive::Concat).map(|(_, low)| low.width());
    joined(a).max(joined(b)).or_else(|| {
        let (mask, inner) = (b.known().filter(|_| masks)?, b.width().checked_sub(1).filter(|inner| *inner > 0)?);
        let changes: Bits = mask.slice(0, inner).binary(Primitive::Xor, &mask.slice(1, inner));
        (1..MAX_MASK_RUNS).contains(&changes.count_ones()).then(|| inner - changes.leading_zeros())
    })
}

fn halves(term: Term<'_>, seam: u32) -> (Term<'_>, Term<'_>) {
    (term.slice(seam, term.width() - seam), term.slice(0, seam))
}

fn logic<'t>(primitive: Primitive, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let opposite = a.as_complement() == Some(b) || b.as_complement() == Some(a);
    let spread = |term| sign_extended(term).filter(|bit| bit.width() == 1);
    match primitive {
        Primitive::And if a == b || b.is(-1) => return Some(a),
        Primitive::And if opposite || b.is(0) => return Some(a.like(0)),
        Primitive::Or if a == b || b.is(0) => return Some(a),
        Primitive::Or if opposite || b.is(-1) => return Some(a.like(-1)),
        Primitive::Xor if b.is(0) => return Some(a),
        Primitive::Xor if a == b || opposite => return Some(a.like(-i64::from(opposite))),
        _ => {}
    }
    if let Some((inner, mask)) = a.as_binary(primitive).filter(|(_, mask)| mask.known().and(b.known()).is_some()) {
        return Some(inner.binary(primitive, mask.binary(primitive, b)));
    }
    if let Some(seam) = seam(a, b, primitive == Primitive::And) {
        let ((a_high, a_low), (b_high, b_low)) = (halves(a, seam), halves(b, seam));
        return Some(a_high.binary(primitive, b_high).concat(a_low.binary(primitive, b_low)));
    }
    let (bit, other) = spread(a).map(|bit| (bit, b)).or(spread(b).map(|bit| (bit, a)))?;
    Some(bit.select(other.binary(primitive, other.like(-1)), other.binary(primitive, other.like(0))))
}

fn shift<'t>(primitive: Primitive, value: Term<'t>, amount: Term<'t>) -> Option<Term<'t>> {
    if value.is(0) || amount.is(0) {
        return Some(value);
    }
    let width = value.width();
    let amount = amount.known()?.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
    Some(match primitive {
        Primitive::SignedShiftRight => above(value, amount.min(width - 1)).resize_signed(width),
        _ if amount == width => value.like(0),
        Primitive::ShiftLeft => value.slice(0, width - amount).concat(value.terms().number(amount, 0)),
        _ => above(value, amount).resize(width),
    })
}

fn above(value: Term<'_>, low: u32) -> Term<'_> {
    value.slice(low, value.width() - low)
}

fn equality<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let based = |term: Term<'t>| offset(term).unwrap_or((term, term.like(0)));
    let ((a_base, a_offset), (b_base, b_offset)) = (based(a), based(b));
    if a_base == b_base {
        return Some(a.terms().truth(a_offset == b_offset));
    }
    if a.width() == 1 {
        return Some(!(a ^ b));
    }
    if let Some(seam) = seam(a, b, false) {
        let ((a_high, a_low), (b_high, b_low)) = (halves(a, seam), halves(b, seam));
        return Some(a_high.equals(b_high) & a_low.equals(b_low));
    }
    if a_base != a && (b.known().is_some() || b_base != b) {
        return Some(a_base.equals(b - a_offset));
    }
    if let Some(differing) = cancelled(a, b) {
        return Some(differing);
    }
    match a.application()? {
        (counting @ (Primitive::TrailingZeros | Primitive::LeadingZeros), whole) => {
            let count = b.known()?.to_u64().filter(|count| *count < a.width().into())? as u32;
            let (low, one) = if counting == Primitive::TrailingZeros { (0, count) } else { (a.width() - count - 1, 0) };
            let end = whole[0].slice(low, count + 1);
            Some(end.equals(end.like(1) << end.like(one.into())))
        }
        (Primitive::Select, arms) if [arms[1], arms[2], b].iter().all(|term| term.known().is_some()) => {
            Some(arms[0].select(arms[1].equals(b), arms[2].equals(b)))
        }
        _ => None,
    }
}

/// An equation between like terms, without what they have in common.
fn cancelled<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let (primitive, left) = a.application()?;
    let (_, right) = b.application().filter(|(other, _)| *other == primitive)?;
    let pairings: &[(usize, usize)] = match primitive {
        Primitive::Select if left[0] == right[0] => {
            return Some(left[0].select(left[1].equals(right[1]), left[2].equals(right[2])));
        }
        Primitive::Add | Primitive::Xor => &[(0, 0), (0, 1), (1, 0), (1, 1)],
        Primitive::Subtract => &[(0, 0), (1, 1)],
        _ => return None,
    };
    pairings.iter().find(|(i, j)| left[*i] == right[*j]).map(|(i, j)| left[1 - i].equals(right[1 - j]))
}

fn selection<'t>(condition: Term<'t>, then: Term<'t>, otherwise: Term<'t>) -> Option<Term<'t>> {
    let arm = |term: Term<'t>, index: usize| {
        let (primitive, operands) = term.application()?;
        (primitive == Primitive::Select && operands[0] == condition).then(|| operands[index])
    };
    if condition.known().is_some() || then == otherwise {
        return Some(if condition.is(0) { otherwise } else { then });
    }
    if let Some(opposite) = condition.as_complement() {
        return Some(opposite.select(otherwise, then));
    }
    if arm(then, 1).or(arm(otherwise, 2)).is_some() {
        return Some(condition.select(arm(then, 1).unwrap_or(then), arm(otherwise, 2).unwrap_or(otherwise)));
    }
    (then.width() == 1 && then.known().or(otherwise.known()).is_some()).then(|| match () {
        _ if then.is(1) => condition | otherwise,
        _ if otherwise.is(1) => !condition | then,
        _ => condition & then | !condition & otherwise,
    })
}

/// Concatenations nest toward the low bits, and neighbours that belong together are joined again.
fn concatenation<'t>(high: Term<'t>, low: Term<'t>) -> Option<Term<'t>> {
    if let Some((top, middle)) = high.as_binary(Primitive::Concat) {
        return Some(top.concat(middle.concat(low)));
    }
    let (next, rest) = low.as_binary(Primitive::Concat).map_or((low, None), |(next, rest)| (next, Some(rest)));
    let joined = match high.application() {
        Some((Primitive::Slice { low: start, width }, whole)) => {
            let start = start.checked_sub(next.width()).filter(|start| whole[0].slice(*start, next.width()) == next)?;
            whole[0].slice(start, width + next.width())
        }
        _ => high.terms().constant(high.known()?.concat(&next.known()?)),
    };
    Some(rest.map_or(joined, |rest| joined.concat(rest)))
}

fn slice(whole: Term<'_>, low: u32, width: u32) -> Option<Term<'_>> {
    if width == whole.width() {
        return Some(whole);
    }
    let ((primitive, operands), end) = (whole.application()?, low + width);
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    Some(match primitive {
        Primitive::Slice { low: start, .. } => a.slice(start + low, width),
        Primitive::Concat if end <= b.width() => b.slice(low, width),
        Primitive::Concat if low >= b.width() => a.slice(low - b.width(), width),
        Primitive::Concat => a.slice(0, end - b.width()).concat(above(b, low)),
        Primitive::SignExtend(_) => above(a, low.min(a.width() - 1)).resize_signed(width),
        Primitive::And | Primitive::Or | Primitive::Xor => a.slice(low, width).binary(primitive, b.slice(low, width)),
        Primitive::Select => a.select(operands[1].slice(low, width), b.slice(low, width)),
        Primitive::Add | Primitive::Subtract | Primitive::Multiply if end < whole.width() => {
            a.slice(0, end).binary(primitive, b.slice(0, end)).slice(low, width)
        }
        _ => return None,
    })
}

fn sign_extension(value: Term<'_>, width: u32) -> Option<Term<'_>> {
    if width == value.width() {
        return Some(value);
    }
    sign_extended(value).map(|inner| inner.resize_signed(width)).or_else(|| {
        let (high, low) = value.as_binary(Primitive::Concat).filter(|(high, _)| high.known().is_some())?;
        Some(high.resize_signed(width - low.width()).concat(low))
    })
}
