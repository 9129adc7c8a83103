//! Finds out how a rule's clauses depend on the types of a match, so that a proof can choose the types that matter.

use super::arithmetic;
use crate::expression::{Builtin, Operator};
use crate::{Clause, Expression, Library, Primitive, Rule, Type, Value};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The largest width, and the most lanes, at which a comparison is seen to change.
const LARGEST: i64 = 1024;
/// How many changes of one comparison count. A bound has one, and an equality two.
const CHANGES: usize = 2;
/// The most calls that are followed.
const MAX_CALLS: u32 = 10_000;

#[derive(Default)]
pub struct TypeUse {
    /// The rule treats every lane alone and alike, so a proof for one lane holds for any number.
    pub is_lanewise: bool,
    /// For each comparison that depends on a width, those on both sides of its first changes. Likewise for lanes.
    pub widths: BTreeSet<u32>,
    pub lanes: BTreeSet<u16>,
    /// The types that others are compared with.
    pub types: BTreeSet<Type>,
}

impl Rule {
    pub fn type_use(&self, library: &Library) -> TypeUse {
        let mut operations = self.matched_operations().chain(self.built_operations());
        let is_lanewise = operations.all(|opcode| library.operations[opcode].lanewise);
        let mut flow = Flow { library, found: TypeUse { is_lanewise, ..TypeUse::default() }, calls: 0 };
        let mut locals = vec![Seen::Other; self.locals];
        for clause in &self.clauses {
            match clause {
                Clause::Require(guard) => _ = flow.follow(guard, &mut locals),
                Clause::Bind(local, value) | Clause::BindTyped(local, value, _) => {
                    locals[*local] = flow.follow(value, &mut locals);
                }
            }
        }
        flow.found
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Width,
    Lanes,
}

/// What is known of a value without a match.
#[derive(Clone, PartialEq)]
enum Seen {
    Number(i64),
    /// A number that is computed from a measure: its value at each from 1 on, where it has one.
    Varying(Measure, Rc<[Option<i64>]>),
    Type(Type),
    /// It may hold a type of the match, with its lanes.
    Matched,
    Other,
}

impl Seen {
    fn all(measure: Measure) -> Seen {
        Seen::Varying(measure, (1..=LARGEST).map(Some).collect())
    }

    /// Its value when one measure has some size, and the other is 1.
    fn at(&self, measure: Measure, size: i64) -> Option<i64> {
        match self {
            Seen::Number(number) => Some(*number),
            Seen::Varying(own, values) => values[if *own == measure { size as usize - 1 } else { 0 }],
            _ => None,
        }
    }

    /// A value that may be either, or hold both.
    fn or(self, other: Seen) -> Seen {
        match (self, other) {
            (Seen::Matched, _) | (_, Seen::Matched) => Seen::Matched,
            (varying @ Seen::Varying(..), _) | (_, varying @ Seen::Varying(..)) => varying,
            (first, second) if first == second => first,
            _ => Seen::Other,
        }
    }
}

/// Follows the types of a match through expressions, along all their branches.
struct Flow<'a> {
    library: &'a Library,
    found: TypeUse,
    calls: u32,
}

impl Flow<'_> {
    fn follow(&mut self, expression: &Expression, locals: &mut [Seen]) -> Seen {
        match expression {
            Expression::Literal(Value::Number(number)) => Seen::Number(*number),
            Expression::Literal(Value::Type(ty)) => Seen::Type(*ty),
            Expression::Literal(_)
            | Expression::Matched(_)
            | Expression::Known(..)
            | Expression::SingleUse(_)
            | Expression::Flagged(..)
            | Expression::Defined(_)
            | Expression::Alignment(_) => Seen::Other,
            Expression::TypeOf(_) => Seen::Matched,
            Expression::Local(local) => locals[*local].clone(),
            Expression::Binary(Operator { primitive, swapped, .. }, parts) => {
                let [left, right] = parts.each_ref().map(|part| self.follow(part, locals));
                if *swapped { self.binary(*primitive, &right, &left) } else { self.binary(*primitive, &left, &right) }
            }
            Expression::Within(parts) => {
                let [value, start, end] = parts.each_ref().map(|part| self.follow(part, locals));
                self.binary(Primitive::SignedLess, &value, &start);
                self.binary(Primitive::SignedLess, &value, &end)
            }
            Expression::Builtin(builtin, parts) => {
                let arguments = self.each(parts, locals);
                self.builtin(*builtin, &arguments[0])
            }
            Expression::Fold { parts, .. } => {
                self.each(&parts[..], locals);
                Seen::Other
            }
            Expression::Accumulate { parts, .. } => {
                self.each(&parts[..], locals);
                Seen::Other
            }
            Expression::Choice(parts) => {
                let [_, then, otherwise] = parts.each_ref().map(|part| self.follow(part, locals));
                then.or(otherwise)
            }
            Expression::Tuple(parts) => self.each(parts, locals).into_iter().fold(Seen::Other, Seen::or),
            Expression::Cases(subject, arms) => {
                self.follow(subject, locals);
                arms.iter().map(|(_, arm)| self.follow(arm, locals)).reduce(Seen::or).unwrap_or(Seen::Other)
            }
            Expression::Let { local, unpack, parts } => {
                let value = self.follow(&parts[0], locals);
                locals[*local..][..unpack.unwrap_or(1)].fill(value);
                self.follow(&parts[1], locals)
            }
            Expression::Call(..) if self.calls == MAX_CALLS => {
                self.found.is_lanewise = false;
                Seen::Other
            }
            Expression::Call(function, arguments) => {
                self.calls += 1;
                let (body, mut inner) = (&self.library.functions[*function], self.each(arguments, locals));
                inner.resize(body.locals.max(inner.len()), Seen::Other);
                self.follow(&body.expression, &mut inner)
            }
        }
    }

    fn each(&mut self, parts: &[Expression], locals: &mut [Seen]) -> Vec<Seen> {
        parts.iter().map(|part| self.follow(part, locals)).collect()
    }

    fn builtin(&mut self, builtin: Builtin, first: &Seen) -> Seen {
        match (builtin, first) {
            (Builtin::Width, Seen::Type(ty)) => Seen::Number(ty.bits.into()),
            (Builtin::Width, Seen::Number(_) | Seen::Varying(..)) => first.clone(),
            (Builtin::Width, _) => Seen::all(Measure::Width),
            (Builtin::Lanes, Seen::Type(ty)) => Seen::Number(ty.lanes.into()),
            (Builtin::Lanes, Seen::Matched) => {
                self.found.is_lanewise = false;
                Seen::all(Measure::Lanes)
            }
            (Builtin::IntType, &Seen::Number(bits @ 1..=LARGEST)) => Seen::Type(Type::int(bits as u32)),
            _ => Seen::Other,
        }
    }

    fn binary(&mut self, primitive: Primitive, left: &Seen, right: &Seen) -> Seen {
        self.found.is_lanewise &= *left != Seen::Matched && *right != Seen::Matched;
        let measures = match (left, right) {
            (Seen::Type(ty), Seen::Matched | Seen::Other) | (Seen::Matched | Seen::Other, Seen::Type(ty)) => {
                self.found.types.insert(*ty);
                return Seen::Other;
            }
            (Seen::Number(a), Seen::Number(b)) if let Ok(Value::Number(number)) = arithmetic(primitive, *a, *b) => {
                return Seen::Number(number);
            }
            (Seen::Varying(first, _), Seen::Varying(second, _)) => [*first, *second],
            (Seen::Varying(only, _), Seen::Number(_)) | (Seen::Number(_), Seen::Varying(only, _)) => [*only; 2],
            _ => return Seen::Other,
        };
        let measure = if measures.contains(&Measure::Width) { Measure::Width } else { Measure::Lanes };
        let value = |size| arithmetic(primitive, left.at(measure, size)?, right.at(measure, size)?).ok();
        if !primitive.compares() {
            let number = |size| if let Some(Value::Number(number)) = value(size) { Some(number) } else { None };
            return Seen::Varying(measure, (1..=LARGEST).map(number).collect());
        }
        let outcomes: Vec<_> = (1..=LARGEST).filter_map(|size| Some((size, value(size)?.is_true()))).collect();
        let changes = outcomes.windows(2).filter(|pair| pair[0].1 != pair[1].1).take(CHANGES);
        let sizes = changes.flatten().map(|(size, _)| *size);
        match measure {
            Measure::Width => self.found.widths.extend(sizes.map(|size| size as u32)),
            Measure::Lanes => self.found.lanes.extend(sizes.map(|size| size as u16)),
        }
        Seen::Other
    }
}
