//! Checks computations: functions, meanings, guards and constants.

use super::names::{Definition, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker, Progress, Reported};
use crate::expression::{Builtin, Operator};
use crate::syntax::{self, Call, Name, Shape, Syntax};
use crate::{Bits, Expression, FloatOperation, FunctionId, Ordering, Primitive, Span, Type, Value};

pub(super) type Typed = (Expression, Sort);

pub(super) fn binary(primitive: Primitive, left: Expression, right: Expression) -> Expression {
    Expression::Binary(Operator { primitive, swapped: false, negated: false }, Box::new([left, right]))
}

/// Gives a number the width of a sort, where that is known.
pub(super) fn coerce(expression: Expression, from: &Sort, to: &Sort) -> Expression {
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
    /// Checks a function if that is not done yet, and gives its parameters, result and effect.
    pub(super) fn function(&mut self, id: FunctionId, span: Span) -> Checked<(Vec<Sort>, Sort, Ordering)> {
        if let Progress::Waiting(function) = self.functions[&id] {
            self.functions.insert(id, Progress::Started);
            let progress = self.function_body(id, function).unwrap_or(Progress::Failed);
            self.functions.insert(id, progress);
        }
        match self.functions[&id].clone() {
            Progress::Done { parameters, result, ordering } => Ok((parameters, result, ordering)),
            Progress::Started => self.fail(span, "a function cannot call itself, directly or through others"),
            _ => Err(Reported),
        }
    }

    fn function_body(&mut self, id: FunctionId, function: &syntax::Function) -> Checked<Progress<'static>> {
        let (mut scope, mut parameters) = (Scope::new(), Vec::new());
        for parameter in &function.parameters {
            let (name, sort) = match &parameter.shape {
                Shape::Annotated(parts) => (&parts[0], Sort::of_declared(self.declared(&parts[1], &[])?)),
                _ => (parameter, Sort::Any),
            };
            let Some(name) = name.name() else { return self.fail(name.span, "expected a parameter's name") };
            scope.local(name, sort.clone());
            parameters.push(sort);
        }
        let (expression, result) = self.expression(&function.body, &mut scope)?;
        self.library.functions[id] = scope.body(expression);
        Ok(Progress::Done { parameters, result, ordering: scope.ordering })
    }

    fn agree(&mut self, expected: &Sort, found: &Sort, span: Span) -> Checked<Sort> {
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

    pub(super) fn expression(&mut self, syntax: &Syntax, scope: &mut Scope) -> Checked<Typed> {
        let literal = |value, sort| Ok((Expression::Literal(value), sort));
        match &syntax.shape {
            Shape::Number(number) => literal(Value::Number(*number), Sort::Number),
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
                Ok((Expression::Tuple(parts), Sort::Tuple(sorts)))
            }
        }
    }

    /// Checks every expression, also after one has failed.
    fn all(&mut self, parts: &[Syntax], scope: &mut Scope) -> Checked<(Vec<Expression>, Vec<Sort>)> {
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
            Some(Binding::Term(_) | Binding::Hidden) => return self.fail(span, format!("`{name}` is not a constant")),
            None => match (self.named_type(name), self.library.atom(name)) {
                _ if name == "true" || name == "false" => {
                    (Expression::Literal(Value::bool(name == "true")), Sort::CONDITION)
                }
                (Some(ty), _) => (Expression::Literal(Value::Type(ty)), Sort::Type(Some(ty))),
                (_, Some(atom)) => (Expression::Literal(Value::Atom(atom)), Sort::Member(atom)),
                _ => {
                    let known = scope.bindings.iter().map(|(bound, _)| bound.clone()).collect();
                    return self.unknown_among(span, "variable", name, known);
                }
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
        let compares = matches!(operator.primitive, Primitive::Equal | Primitive::SignedLess | Primitive::UnsignedLess);
        Ok((Expression::Binary(operator, Box::new([first, second])), if compares { Sort::CONDITION } else { sort }))
    }

    fn cases(&mut self, subject: &Syntax, arms: &[(Vec<Name>, Syntax)], scope: &mut Scope) -> Checked<Typed> {
        let (checked, subject_sort) = self.expression(subject, scope)?;
        self.agree(&Sort::Enum(None), &subject_sort, subject.span)?;
        let (mut typed, mut result) = (Vec::new(), None);
        for (labels, arm) in arms {
            let mut atoms = Vec::new();
            for label in labels.iter().filter(|label| label.text != "_") {
                let Some(atom) = self.library.atom(&label.text) else {
                    return self.unknown(label.span, "member of an enum", &label.text);
                };
                self.agree(&subject_sort, &Sort::Member(atom), label.span)?;
                atoms.push(atom);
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
        let (rest, sort) = self.block(rest, scope)?;
        Ok((Expression::Let { local, unpack, parts: Box::new([value, rest]) }, sort))
    }

    pub(super) fn arity(&mut self, call: &Call, expected: usize, span: Span) -> Checked<()> {
        let (name, found) = (&call.name.text, call.arguments.len());
        let plural = if expected == 1 { "" } else { "s" };
        if found == expected {
            Ok(())
        } else {
            self.fail(span, format!("`{name}` takes {expected} argument{plural}, not {found}"))
        }
    }

    fn call(&mut self, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        let name = call.name.text.as_str();
        if call.suffix.is_some() || !call.flags.is_empty() {
            return self.fail(span, "expected a computation on constants, found a term");
        }
        match (self.names.get(Space::Computation, name), name) {
            (Some(Definition::Function(id)), _) => {
                let (parameters, result, ordering) = self.function(id, span)?;
                self.arity(call, parameters.len(), span)?;
                scope.ordering = scope.ordering.max(ordering);
                let arguments =
                    call.arguments.iter().zip(&parameters).map(|(part, sort)| self.expect(part, sort, scope));
                let arguments: Vec<_> = arguments.collect();
                Ok((Expression::Call(id, arguments.into_iter().collect::<Checked<_>>()?), result))
            }
            (Some(Definition::Property(id)), _) => {
                Ok((Expression::Known(id, self.matched_argument(call, span, scope)?), Sort::Bits(None)))
            }
            (_, "single_use") => {
                Ok((Expression::SingleUse(self.matched_argument(call, span, scope)?), Sort::CONDITION))
            }
            (_, "is_poison" | "poison_lanes") => {
                self.arity(call, 1, span)?;
                match call.arguments[0].name().and_then(|name| scope.get(name)) {
                    Some(Binding::Operand { poison, .. }) if name == "is_poison" => {
                        let none = Expression::Literal(Value::Number(0));
                        Ok((binary(Primitive::UnsignedLess, none, Expression::Local(*poison)), Sort::CONDITION))
                    }
                    Some(Binding::Operand { poison, .. }) => Ok((Expression::Local(*poison), Sort::Bits(None))),
                    _ => self.fail(span, format!("`{name}` takes an operand of the operation being defined")),
                }
            }
            (_, "any") => self.fold(Primitive::Or, call, span, scope),
            (_, "all") => self.fold(Primitive::And, call, span, scope),
            (_, "join") => self.fold(Primitive::Concat, call, span, scope),
            _ => self.builtin(call, span, scope),
        }
    }

    fn matched_argument(&mut self, call: &Call, span: Span, scope: &Scope) -> Checked<usize> {
        self.arity(call, 1, span)?;
        match call.arguments[0].name().and_then(|name| scope.get(name)) {
            Some(Binding::Node(node) | Binding::Constant(node, _)) => Ok(*node),
            _ => self.fail(span, format!("`{}` takes a variable of the rule's pattern", call.name.text)),
        }
    }

    fn fold(&mut self, combine: Primitive, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        self.arity(call, 2, span)?;
        let Shape::Infix("in", parts) = &call.arguments[0].shape else {
            return self.fail(span, "expected `i in start..end`");
        };
        let (Some(index), Shape::Infix("..", bounds)) = (parts[0].name(), &parts[1].shape) else {
            return self.fail(span, "expected `i in start..end`");
        };
        let (start, end) =
            (self.expect(&bounds[0], &Sort::Number, scope)?, self.expect(&bounds[1], &Sort::Number, scope)?);
        let sort = if combine == Primitive::Concat { Sort::Bits(None) } else { Sort::CONDITION };
        let local = scope.local(index, Sort::Number);
        let body = self.expect(&call.arguments[1], &sort, scope);
        scope.bindings.pop();
        Ok((Expression::Fold { combine, local, parts: Box::new([start, end, body?]) }, sort))
    }

    fn builtin(&mut self, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        let Some((builtin, arity)) = Builtin::named(&call.name.text) else {
            return self.unknown(call.name.span, "function", &call.name.text);
        };
        if !arity.contains(&call.arguments.len()) {
            self.arity(call, *arity.start(), span)?;
        }
        let (arguments, sorts) = match call.arguments[0].name().and_then(|name| scope.get(name)) {
            // A matched value is not known, but its type is.
            Some(Binding::Node(node)) if matches!(builtin, Builtin::Width | Builtin::Lanes | Builtin::IsFloat) => {
                (vec![Expression::TypeOf(*node)], vec![Sort::Type(None)])
            }
            _ => self.all(&call.arguments, scope)?,
        };
        let last_width = match arguments.last() {
            Some(Expression::Literal(Value::Number(number))) => u32::try_from(*number).ok().filter(|width| *width > 0),
            Some(Expression::Literal(Value::Type(ty))) => Some(ty.bits),
            _ => None,
        };
        let sort = match builtin {
            Builtin::Width | Builtin::Lanes => Sort::Number,
            Builtin::Element | Builtin::IntType | Builtin::VectorType => Sort::Type(None),
            Builtin::IsFloat | Builtin::Direct(Primitive::Float(FloatOperation::Less | FloatOperation::Equal)) => {
                Sort::CONDITION
            }
            Builtin::Direct(Primitive::Concat) => {
                let widths = sorts.iter().map(|sort| if let Sort::Bits(width) = sort { *width } else { None });
                Sort::Bits(widths.sum())
            }
            Builtin::Direct(_) => sorts.iter().try_fold(sorts[0].clone(), |all, sort| self.agree(&all, sort, span))?,
            Builtin::Read => {
                scope.ordering = scope.ordering.max(Ordering::Reading);
                Sort::Bits(last_width.and_then(|bytes| bytes.checked_mul(8)))
            }
            Builtin::Write | Builtin::Event => {
                scope.ordering = Ordering::Writing;
                Sort::Nothing
            }
            _ => Sort::Bits(last_width),
        };
        if matches!(sort, Sort::Bits(Some(width)) if width > Type::MAX_BITS) {
            return self.fail(span, format!("a value has at most {} bits", Type::MAX_BITS));
        }
        Ok((Expression::Builtin(builtin, arguments), sort))
    }
}
