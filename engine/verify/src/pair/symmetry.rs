//! Takes the signs out of float arithmetic. Rounding to nearest is symmetric, so the result is the same, and formulas
//! that differ only in where they negate then share their costly terms.

use crate::solver::Term;
use rulec_dsl::{FloatOperation, Primitive};

fn magnitude(float: Term<'_>) -> Term<'_> {
    float.slice(0, float.width() - 1)
}

/// `None` for an operation that is left as it is. Like the primitives, it gives the default NaN.
pub fn apply<'t>(operation: FloatOperation, operands: &[Term<'t>]) -> Option<Term<'t>> {
    let terms = operands.first()?.terms();
    let positive = |float| terms.truth(false).concat(magnitude(float));
    let plainly = |operation, operands: &[Term<'t>]| terms.apply(Primitive::Float(operation), operands);
    let (sign, result) = match (operation, operands) {
        (FloatOperation::Convert(_), &[a]) => (a.sign(), plainly(operation, &[positive(a)])),
        (FloatOperation::Multiply | FloatOperation::Divide, &[a, b]) => {
            (a.sign() ^ b.sign(), plainly(operation, &[positive(a), positive(b)]))
        }
        (FloatOperation::Subtract, &[a, b]) => {
            return apply(FloatOperation::Add, &[a, (!b.sign()).concat(magnitude(b))]);
        }
        (FloatOperation::Add, &[a, b]) => {
            let (a, b) = if magnitude(a) <= magnitude(b) { (a, b) } else { (b, a) };
            let sum = plainly(operation, &[positive(a), (a.sign() ^ b.sign()).concat(magnitude(b))]);
            (magnitude(sum).is_zero().select(a.sign() & b.sign(), a.sign() ^ sum.sign()), sum)
        }
        _ => return None,
    };
    Some((sign & !result.is_nan()).concat(magnitude(result)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::solver::Terms;
    use FloatOperation::{Add, Convert, Divide, Multiply, Subtract};

    #[test]
    fn agrees_with_the_primitives() {
        let (terms, mut random) = (Terms::default(), Random(0));
        for _ in 0..2000 {
            let first = random.value(rulec_dsl::Type::float(32), &[]);
            let second = random.value(rulec_dsl::Type::float(32), std::slice::from_ref(&first));
            let both = [first, second].map(|bits| terms.constant(bits));
            for (operation, count) in
                [(Add, 2), (Subtract, 2), (Multiply, 2), (Divide, 2), (Convert(16), 1), (Convert(64), 1)]
            {
                let operands = &both[..count];
                assert_eq!(apply(operation, operands), Some(terms.apply(Primitive::Float(operation), operands)));
            }
        }
    }
}
