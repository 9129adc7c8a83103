//! Checks the masks of shuffles. As a value, a mask is bits: 16 for each lane of the result, the first lowest.

use super::expression::{Typed, binary, number};
use super::infer::Inferred;
use super::rule::RuleChecker;
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker};
use crate::expression::Builtin;
use crate::syntax::{Name, Shape, Syntax};
use crate::{Clause, Expression, Origin, Primitive, Span, Type, Value};

impl Checker<'_> {
    fn source_lane(&mut self, syntax: &Syntax, scope: &mut Scope) -> Checked<Expression> {
        let source = self.expect(syntax, &Sort::Bits(None), scope)?;
        Ok(Expression::Builtin(Builtin::ZeroExtend, vec![source, number(Type::MASK.bits)]))
    }

    pub(super) fn written_mask(&mut self, lanes: &[Syntax], span: Span, scope: &mut Scope) -> Checked<Typed> {
        if !(2..=1024).contains(&lanes.len()) {
            return self.fail(span, "a mask has from 2 to 1024 lanes");
        }
        let sources = lanes.iter().rev().map(|lane| self.source_lane(lane, scope)).collect::<Checked<_>>()?;
        let sort = Sort::Bits(Some(Type::MASK.bits * lanes.len() as u32));
        Ok((Expression::Builtin(Builtin::Direct(Primitive::Concat), sources), sort))
    }

    pub(super) fn mask_formula(
        &mut self,
        index: &Name,
        source: &Syntax,
        range: Option<&Syntax>,
        scope: &mut Scope,
    ) -> Checked<Typed> {
        let [start, end] = match (range, scope.mask_lanes) {
            (Some(range), _) => self.bounds(range, scope)?,
            (None, Some(lanes)) => [number(0), Expression::Local(lanes)],
            (None, None) => {
                return self.fail(index.span, format!("this needs a range here, as in `for {} in 0..4`", index.text));
            }
        };
        let local = scope.local(&index.text, Sort::Number);
        let source = self.source_lane(source, scope);
        scope.bindings.pop();
        Ok((
            Expression::Fold { combine: Primitive::Concat, local, parts: Box::new([start, end, source?]) },
            Sort::Bits(None),
        ))
    }
}

impl RuleChecker<'_, '_> {
    /// Checks the constant for a mask of some type. A formula in it may leave out its range.
    pub fn as_mask<T>(
        &mut self,
        syntax: &Syntax,
        ty: Inferred,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let known = match &syntax.unmarked().shape {
            Shape::Mask(lanes) => {
                Some(self.inference.fixed(Type { lanes: lanes.len().min(1024) as u16, ..Type::MASK }))
            }
            Shape::Name(name) if let Some(Binding::Constant(node, _)) = self.scope.get(name) => {
                Some(self.pattern[*node].1)
            }
            _ => None,
        };
        if let Some(known) = known {
            self.unify(ty, known, syntax.span)?;
        }
        let lanes = self.scope.fresh();
        self.lane_clauses.push((self.clauses.len(), ty));
        self.clauses.push(Clause::Bind(lanes, number(0)));
        self.scope.mask_lanes = Some(lanes);
        let checked = check(self);
        self.scope.mask_lanes = None;
        checked
    }

    /// Turns each mask that the pattern spells out into a guard: every lane is as written, or is poison.
    pub fn compare_masks(&mut self) -> Checked<()> {
        for (node, syntax) in std::mem::take(&mut self.masks) {
            let (ty, sort) = (self.pattern[node].1, Sort::Bits(None));
            let wanted = self.as_mask(&syntax, ty, |rule| rule.compute(&syntax, &sort))?;
            let local = self.scope.fresh();
            let lane = |mask| {
                let low = binary(Primitive::Multiply, Expression::Local(local), number(Type::MASK.bits));
                Expression::Builtin(Builtin::Slice, vec![mask, low, number(Type::MASK.bits)])
            };
            let is = |value| binary(Primitive::Equal, lane(Expression::Matched(node)), value);
            let fits = binary(Primitive::Or, is(number(-1)), is(lane(Expression::Local(wanted))));
            let width = |value| Expression::Builtin(Builtin::Width, vec![value]);
            let is_as_long =
                binary(Primitive::Equal, width(Expression::Matched(node)), width(Expression::Local(wanted)));
            let lanes = Expression::Builtin(Builtin::Lanes, vec![Expression::TypeOf(node)]);
            let all_fit =
                Expression::Fold { combine: Primitive::And, local, parts: Box::new([number(0), lanes, fits]) };
            let test = Expression::Choice(Box::new([is_as_long, all_fit, Expression::Literal(Value::bool(false))]));
            self.require(test, self.pattern[node].0.span);
        }
        Ok(())
    }

    /// Fills in the lengths of masks, once the types are inferred.
    pub fn resolve_mask_lengths(&mut self) {
        for (clause, ty) in std::mem::take(&mut self.lane_clauses) {
            let of = |ty| Expression::Builtin(Builtin::Lanes, vec![ty]);
            if let (Clause::Bind(_, value), Some(ty)) = (&mut self.clauses[clause], self.inference.resolve(ty)) {
                *value = match ty.lanes {
                    Origin::Fixed(ty) => number(ty.lanes),
                    Origin::Node(node) => of(Expression::TypeOf(node)),
                    Origin::Local(local) => of(Expression::Local(local)),
                };
            }
        }
    }
}
