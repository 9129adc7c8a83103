//! Checks computations: meanings, guards and constants.

use super::names::Expected;
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker, Reported};
use crate::expression::{Builtin, Operator};
use crate::limits::{MAX_DEPTH, MAX_TUPLE_VALUES, too_deep};
use crate::syntax::{Name, Shape, Syntax};
use crate::{Bits, Expression, Primitive, Span, Type, Value};

pub(super) type Typed = (Expression, Sort);

pub(super) fn binary(primitive: Primitive, left: Expression, right: Expression) -> Expression {
    Expression::Binary(Operator { primitive, swapped: false, negated: false }, Box::new([left, right]))
}

pub(super) fn number(value: impl Into<i64>) -> Expression {
    Expression::Literal(Value::Number(value.into()))
}

/// Gives a number the width of a sort, where that is known.
fn coerce(expression: Expression, from: &Sort, to: &Sort) -> Expression {
    match (expression, to) {
        (Expression::Literal(Value::Number(number)), Sort::Bits(Some(width))) => {
            Expression::Literal(Bits::from_signed(*width, number).into())
        }
        (expression, Sort::Bits(Some(width))) if from != to => {
            Expression::Builtin(Builtin::Typed, vec![expression, Expression::Literal(Value::Type(Type::int(*width)))])
        }
        (expression, _) => expression,
    }
}

fn operator(text: &str) -> Option<Operator> {
    let unsigned = text.ends_with('u');
    let pick = |for_unsigned, for_signed| if unsigned { for_unsigned } else { for_signed };
    let less = pick(Primitive::UnsignedLess, Primitive::SignedLess);
    let stem = text.trim_end_matches(['u', 's']);
    let primitive = match stem {
        "+" => Primitive::Add,
        "-" => Primitive::Subtract,
        "*" => Primitive::Multiply,
        "&" => Primitive::And,
        "|" => Primitive::Or,
        "^" => Primitive::Xor,
        "<<" => Primitive::ShiftLeft,
        "==" | "!=" => Primitive::Equal,
        "<" | ">" | "<=" | ">=" => less,
        ">>" => pick(Primitive::ShiftRight, Primitive::SignedShiftRight),
        "/" => pick(Primitive::UnsignedDivide, Primitive::SignedDivide),
        "%" => pick(Primitive::UnsignedRemainder, Primitive::SignedRemainder),
        _ => return None,
    };
    Some(Operator { primitive, swapped: matches!(stem, ">" | "<="), negated: matches!(stem, "!=" | "<=" | ">=") })
}

impl Checker<'_> {
    pub(super) fn agree(&mut self, expected: &Sort, found: &Sort, span: Span) -> Checked<Sort> {
        expected.join(found, &self.library).ok_or(Reported).or_else(|_| {
            let message =
                format!("expected {}, found {}", expected.display(&self.library), found.display(&self.library));
            self.fail(span, message)
        })
    }

    /// Checks an expression that must be of a sort.
    pub(super) fn expect(&mut self, syntax: &Syntax, expected: &Sort, scope: &mut Scope) -> Checked<Expression> {
        let (expression, found) = self.expression(syntax, scope)?;
        self.agree(expected, &found, syntax.span)?;
        Ok(coerce(expression, &found, expected))
    }

    /// Notes that an evaluation goes this deep.
    pub(super) fn reach(&mut self, depth: usize, span: Span, scope: &mut Scope) -> Checked<()> {
        scope.deepest = scope.deepest.max(depth);
        if depth > MAX_DEPTH { self.report(too_deep(span)) } else { Ok(()) }
    }

    fn nested(
        &mut self,
        span: Span,
        scope: &mut Scope,
        check: impl FnOnce(&mut Self, &mut Scope) -> Checked<Typed>,
    ) -> Checked<Typed> {
        self.reach(self.depth + 1, span, scope)?;
        self.depth += 1;
        let checked = check(self, scope);
        self.depth -= 1;
        checked
    }

    pub(super) fn expression(&mut self, syntax: &Syntax, scope: &mut Scope) -> Checked<Typed> {
        self.nested(syntax.span, scope, |checker, scope| checker.shape(syntax, scope))
    }

    fn shape(&mut self, syntax: &Syntax, scope: &mut Scope) -> Checked<Typed> {
        let literal = |value, sort| Ok((Expression::Literal(value), sort));
        match &syntax.shape {
            Shape::Number(number) => literal(Value::Number(*number), Sort::Number),
            Shape::Numeral(text) => literal(Value::Numeral(text.clone().into()), Sort::Bits(None)),
            Shape::Mask(lanes) => self.written_mask(lanes, syntax.span, scope),
            Shape::MaskFormula(index, source, range) => self.mask_formula(index, source, range.as_deref(), scope),
            Shape::Text(text) => literal(Value::Atom(self.atom(&format!("\"{text}\""))), Sort::Enum(None)),
            Shape::Name(name) => self.variable(name, syntax.span, scope),
            Shape::Vector(_) => self.fixed_type(syntax).and_then(|ty| literal(Value::Type(ty), Sort::Type(Some(ty)))),
            Shape::Call(call) => self.call(call, syntax.span, scope),
            Shape::Prefix('#', operand) => self.expression(operand, scope),
            Shape::Prefix('!', operand) => {
                let operand = self.expect(operand, &Sort::CONDITION, scope)?;
                Ok((binary(Primitive::Xor, operand, Expression::Literal(Value::bool(true))), Sort::CONDITION))
            }
            Shape::Prefix(symbol, operand) => {
                let (operand, sort) = self.arithmetic(operand, scope)?;
                let (primitive, number) = if *symbol == '-' { (Primitive::Subtract, 0) } else { (Primitive::Xor, -1) };
                Ok((binary(primitive, Expression::Literal(Value::Number(number)), operand), sort))
            }
            Shape::Infix(symbol, parts) => self.infix(symbol, parts, syntax.span, scope),
            Shape::Annotated(parts) => {
                let (value, found) = self.arithmetic(&parts[0], scope)?;
                match self.expression(&parts[1], scope)? {
                    (_, Sort::Type(Some(ty))) => {
                        let sort = self.agree(&Sort::Bits(Some(ty.bits)), &found, parts[0].span)?;
                        Ok((coerce(value, &found, &sort), sort))
                    }
                    (ty, _) => Ok((Expression::Builtin(Builtin::Typed, vec![value, ty]), Sort::Bits(None))),
                }
            }
            Shape::Choice(parts) => {
                let condition = self.expect(&parts[0], &Sort::CONDITION, scope);
                let (then, otherwise) = (self.expression(&parts[1], scope), self.expression(&parts[2], scope));
                let ((then, first), (otherwise, second)) = (then?, otherwise?);
                let sort = self.agree(&first, &second, parts[2].span)?;
                let parts = [condition?, coerce(then, &first, &sort), coerce(otherwise, &second, &sort)];
                Ok((Expression::Choice(Box::new(parts)), sort))
            }
            Shape::Cases(subject, arms) => self.cases(subject, arms, scope),
            Shape::Block(steps) => {
                let outer = scope.bindings.len();
                let block = self.block(steps, scope);
                scope.bindings.truncate(outer);
                block
            }
            Shape::Tuple(parts) if parts.is_empty() => literal(Value::Nothing, Sort::Nothing),
            Shape::Tuple(parts) => {
                let (parts, sorts) = self.all(parts, scope)?;
                if sorts.iter().map(Sort::size).sum::<usize>() > MAX_TUPLE_VALUES {
                    return self.fail(syntax.span, format!("a tuple holds at most {MAX_TUPLE_VALUES} values"));
                }
                Ok((Expression::Tuple(parts), Sort::Tuple(sorts)))
            }
        }
    }

    /// Checks every expression, also after one has failed.
    pub(super) fn all(&mut self, parts: &[Syntax], scope: &mut Scope) -> Checked<(Vec<Expression>, Vec<Sort>)> {
        let checked: Vec<_> = parts.iter().map(|part| self.expression(part, scope)).collect();
        checked.into_iter().collect()
    }

    fn arithmetic(&mut self, syntax: &Syntax, scope: &mut Scope) -> Checked<Typed> {
        let (expression, sort) = self.expression(syntax, scope)?;
        self.agree(&Sort::Bits(None), &sort, syntax.span)?;
        Ok((expression, sort))
    }

    fn variable(&mut self, name: &str, span: Span, scope: &Scope) -> Checked<Typed> {
        Ok(match scope.get(name).cloned() {
            Some(Binding::Local(local, sort) | Binding::Operand { local, sort, .. }) => {
                (Expression::Local(local), sort)
            }
            Some(Binding::Constant(node, sort)) => (Expression::Matched(node), sort),
            Some(Binding::TypeOf(node)) => (Expression::TypeOf(node), Sort::Type(None)),
            Some(Binding::Node(_)) => {
                return self.fail(span, format!("`{name}` is not a constant; the pattern `#{name}` would match one"));
            }
            Some(Binding::Term(_) | Binding::Member(_) | Binding::Hidden) => {
                return self.fail(span, format!("`{name}` is not a constant"));
            }
            None => match (self.named_type(name), self.library.atom(name)) {
                _ if name == "true" || name == "false" => {
                    (Expression::Literal(Value::bool(name == "true")), Sort::CONDITION)
                }
                (Some(ty), _) => (Expression::Literal(Value::Type(ty)), Sort::Type(Some(ty))),
                (_, Some(atom)) => (Expression::Literal(Value::Atom(atom)), Sort::Member(atom)),
                _ => return self.unknown(span, Expected::Variable(scope), name),
            },
        })
    }

    fn infix(&mut self, symbol: &str, [left, right]: &[Syntax; 2], span: Span, scope: &mut Scope) -> Checked<Typed> {
        if symbol == "&&" || symbol == "||" {
            let (left, right) =
                (self.expect(left, &Sort::CONDITION, scope), self.expect(right, &Sort::CONDITION, scope));
            let decided = Expression::Literal(Value::bool(symbol == "||"));
            let parts = if symbol == "&&" { [left?, right?, decided] } else { [left?, decided, right?] };
            return Ok((Expression::Choice(Box::new(parts)), Sort::CONDITION));
        }
        if let ("in", Shape::Infix("..", bounds)) = (symbol, &right.shape) {
            let mut part = |syntax| self.arithmetic(syntax, scope).map(|(expression, _)| expression);
            return Ok((
                Expression::Within(Box::new([part(left)?, part(&bounds[0])?, part(&bounds[1])?])),
                Sort::CONDITION,
            ));
        }
        let Some(operator) = operator(symbol) else {
            return self.fail(span, format!("`{symbol}` has no meaning here"));
        };
        let mut side = |syntax| match operator.primitive {
            Primitive::Equal => self.expression(syntax, scope),
            _ => self.arithmetic(syntax, scope),
        };
        let (first, second) = (side(left), side(right));
        let ((first, first_sort), (second, second_sort)) = (first?, second?);
        let sort = self.agree(&first_sort, &second_sort, right.span)?;
        if matches!(sort, Sort::Bits(_)) && matches!(symbol, "<" | ">" | "<=" | ">=" | ">>" | "/" | "%") {
            return self
                .fail(span, format!("`{symbol}` on bits must be signed or unsigned: `{symbol}s` or `{symbol}u`"));
        }
        let sort = if operator.primitive.compares() { Sort::CONDITION } else { sort };
        Ok((Expression::Binary(operator, Box::new([first, second])), sort))
    }

    fn cases(&mut self, subject: &Syntax, arms: &[(Vec<Name>, Syntax)], scope: &mut Scope) -> Checked<Typed> {
        let (checked, subject_sort) = self.expression(subject, scope)?;
        self.agree(&Sort::Enum(None), &subject_sort, subject.span)?;
        let (mut typed, mut result) = (Vec::new(), None);
        for (labels, arm) in arms {
            let mut atoms = Vec::new();
            for label in labels.iter().filter(|label| label.text != "_") {
                let Some(atom) = self.library.atom(&label.text) else {
                    return self.unknown(label.span, Expected::Member, &label.text);
                };
                self.agree(&subject_sort, &Sort::Member(atom), label.span)?;
                atoms.push(atom);
            }
            // An arm without members matches all.
            if labels.iter().any(|label| label.text == "_") {
                atoms.clear();
            }
            let (expression, sort) = self.expression(arm, scope)?;
            result = Some(self.agree(result.as_ref().unwrap_or(&sort), &sort, arm.span)?);
            typed.push((atoms, expression, sort));
        }
        if let Sort::Enum(Some(id)) = subject_sort {
            let covered = |atom| typed.iter().any(|(atoms, ..)| atoms.is_empty() || atoms.contains(atom));
            if let Some(missing) = self.library.enums[id].iter().find(|atom| !covered(atom)) {
                return self.fail(subject.span, format!("`match` has no arm for `{}`", self.library.atoms[*missing]));
            }
        }
        let result = result.unwrap_or(Sort::Any);
        let arms = typed.into_iter().map(|(atoms, expression, sort)| (atoms, coerce(expression, &sort, &result)));
        Ok((Expression::Cases(Box::new(checked), arms.collect()), result))
    }

    fn block(&mut self, steps: &[(Option<Syntax>, Syntax)], scope: &mut Scope) -> Checked<Typed> {
        let ((target, step), rest) = (&steps[0], &steps[1..]);
        let (value, sort) = self.expression(step, scope)?;
        if rest.is_empty() {
            return if target.is_none() {
                Ok((value, sort))
            } else {
                self.fail(step.span, "a block ends with its value")
            };
        }
        let (local, mut unpack) = (scope.locals, None);
        match target.as_ref().map(|target| (&target.shape, target.span)) {
            None => _ = scope.fresh(),
            Some((Shape::Name(name), _)) => _ = scope.local(name, sort),
            Some((Shape::Tuple(names), span)) if names.iter().all(|name| name.name().is_some()) => {
                self.agree(&Sort::Tuple(vec![Sort::Any; names.len()]), &sort, span)?;
                let sorts = if let Sort::Tuple(sorts) = sort { sorts } else { vec![Sort::Any; names.len()] };
                names.iter().flat_map(Syntax::name).zip(sorts).for_each(|(name, sort)| _ = scope.local(name, sort));
                unpack = Some(names.len());
            }
            Some((_, span)) => return self.fail(span, "expected a name, or a tuple of names"),
        }
        let (rest, sort) = self.nested(step.span, scope, |checker, scope| checker.block(rest, scope))?;
        Ok((Expression::Let { local, unpack, parts: Box::new([value, rest]) }, sort))
    }
}
