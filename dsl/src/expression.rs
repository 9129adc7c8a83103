//! Checked expressions of the meaning language, with every name resolved.

use crate::{Atom, Deferred, FloatOperation, FunctionId, Primitive, PropertyId, Rounding, Value};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// An expression, and how many local variables it needs. Its arguments are the first of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    pub locals: usize,
    pub expression: Deferred<Expression>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Expression {
    Literal(Value),
    Local(usize),
    /// The constant that a node of the rule's pattern matched.
    Matched(usize),
    TypeOf(usize),
    Known(PropertyId, usize),
    SingleUse(usize),
    /// Whether the operation that a node matched is known to have some flags.
    Flagged(usize, u16),
    /// Whether the value that a node matched is known not to be poison.
    Defined(usize),
    /// A power of two that is known to divide the first address that a member of a window accesses.
    Alignment(usize),
    Binary(Operator, Box<[Expression; 2]>),
    /// A value, and the bounds of a half-open range.
    Within(Box<[Expression; 3]>),
    Choice(Box<[Expression; 3]>),
    Cases(Box<Expression>, Vec<(Vec<Atom>, Expression)>),
    /// Sets a local, or with `unpack` that many from a tuple, and then evaluates the second expression.
    Let {
        local: usize,
        unpack: Option<usize>,
        parts: Box<[Expression; 2]>,
    },
    Tuple(Vec<Expression>),
    Call(FunctionId, Vec<Expression>),
    Builtin(Builtin, Vec<Expression>),
    /// Combines the values of a body for each number in a range: its parts are the bounds and the body.
    Fold {
        combine: Primitive,
        local: usize,
        parts: Box<[Expression; 3]>,
    },
    /// A left fold over a range: its parts are the bounds, the first total and the next. The total is in `local + 1`.
    Accumulate {
        local: usize,
        parts: Box<[Expression; 4]>,
    },
}

impl Expression {
    /// Calls a function with the expression and with all that it is made of, but not with the bodies that it calls.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Expression)) {
        visitor(self);
        let parts: &[Expression] = match self {
            Expression::Binary(_, parts) | Expression::Let { parts, .. } => &parts[..],
            Expression::Within(parts) | Expression::Choice(parts) | Expression::Fold { parts, .. } => &parts[..],
            Expression::Accumulate { parts, .. } => &parts[..],
            Expression::Tuple(parts) | Expression::Call(_, parts) | Expression::Builtin(_, parts) => parts,
            Expression::Cases(subject, arms) => {
                arms.iter().for_each(|(_, arm)| arm.visit(visitor));
                std::slice::from_ref(subject)
            }
            Expression::Literal(_)
            | Expression::Local(_)
            | Expression::Matched(_)
            | Expression::TypeOf(_)
            | Expression::Known(..)
            | Expression::SingleUse(_)
            | Expression::Flagged(..)
            | Expression::Defined(_)
            | Expression::Alignment(_) => &[],
        };
        parts.iter().for_each(|part| part.visit(visitor));
    }
}

/// A primitive on two values of one width. Comparisons are all made from `==` and `<`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operator {
    pub primitive: Primitive,
    pub swapped: bool,
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builtin {
    Width,
    Lanes,
    Element,
    IntType,
    VectorType,
    IsFloat,
    /// Gives a number the width of a type, and checks that bits have it.
    Typed,
    ZeroExtend,
    SignExtend,
    Slice,
    Direct(Primitive),
    Convert,
    ToInteger {
        signed: bool,
    },
    FromInteger {
        signed: bool,
    },
    Arbitrary,
    Read,
    Write,
    Event,
}

const fn float(operation: FloatOperation) -> Builtin {
    Builtin::Direct(Primitive::Float(operation))
}

/// The name of each built-in function, and how many arguments it takes.
pub(crate) const BUILTINS: &[(&str, Builtin, RangeInclusive<usize>)] = &[
    ("width", Builtin::Width, 1..=1),
    ("lanes", Builtin::Lanes, 1..=1),
    ("element", Builtin::Element, 1..=1),
    ("int", Builtin::IntType, 1..=1),
    ("vector", Builtin::VectorType, 2..=2),
    ("is_float", Builtin::IsFloat, 1..=1),
    ("zext", Builtin::ZeroExtend, 2..=2),
    ("trunc", Builtin::ZeroExtend, 2..=2),
    ("sext", Builtin::SignExtend, 2..=2),
    ("slice", Builtin::Slice, 3..=3),
    ("popcount", Builtin::Direct(Primitive::CountOnes), 1..=1),
    ("clz", Builtin::Direct(Primitive::LeadingZeros), 1..=1),
    ("ctz", Builtin::Direct(Primitive::TrailingZeros), 1..=1),
    ("float_add", float(FloatOperation::Add), 2..=2),
    ("float_sub", float(FloatOperation::Subtract), 2..=2),
    ("float_mul", float(FloatOperation::Multiply), 2..=2),
    ("float_div", float(FloatOperation::Divide), 2..=2),
    ("float_rem", float(FloatOperation::Remainder), 2..=2),
    ("float_sqrt", float(FloatOperation::SquareRoot), 1..=1),
    ("float_fma", float(FloatOperation::MultiplyAdd), 3..=3),
    ("float_less", float(FloatOperation::Less), 2..=2),
    ("float_equal", float(FloatOperation::Equal), 2..=2),
    ("float_floor", float(FloatOperation::Round(Rounding::Down)), 1..=1),
    ("float_ceil", float(FloatOperation::Round(Rounding::Up)), 1..=1),
    ("float_trunc", float(FloatOperation::Round(Rounding::TowardZero)), 1..=1),
    ("float_round_even", float(FloatOperation::Round(Rounding::NearestEven)), 1..=1),
    ("float_round_away", float(FloatOperation::Round(Rounding::NearestAway)), 1..=1),
    ("float_convert", Builtin::Convert, 2..=2),
    ("float_to_signed", Builtin::ToInteger { signed: true }, 2..=2),
    ("float_to_unsigned", Builtin::ToInteger { signed: false }, 2..=2),
    ("float_from_signed", Builtin::FromInteger { signed: true }, 2..=2),
    ("float_from_unsigned", Builtin::FromInteger { signed: false }, 2..=2),
    ("arbitrary", Builtin::Arbitrary, 1..=1),
    ("read", Builtin::Read, 2..=2),
    ("write", Builtin::Write, 2..=2),
    ("concat", Builtin::Direct(Primitive::Concat), 2..=usize::MAX),
    ("event", Builtin::Event, 1..=usize::MAX),
];
