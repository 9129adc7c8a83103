//! Checks functions, and the calls of them and of the built-in ones.

use super::expression::{Typed, binary};
use super::names::{Definition, Expected, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker, Progress, Reported, Summary};
use crate::expression::{BUILTINS, Builtin};
use crate::syntax::{self, Call, Shape};
use crate::{Expression, FloatOperation, FunctionId, Ordering, Primitive, Span, Type, Value};

/// The built-in functions whose arguments are not plain values.
pub(super) const SPECIAL_FORMS: [&str; 6] = ["single_use", "is_poison", "poison_lanes", "any", "all", "join"];

impl Checker<'_> {
    /// Checks a function if that is not done yet.
    pub(super) fn function(&mut self, id: FunctionId, span: Span) -> Checked<Summary> {
        if let Progress::Waiting(function) = self.functions[&id] {
            self.functions.insert(id, Progress::Started);
            let progress = self.function_body(id, function).map_or(Progress::Failed, Progress::Done);
            self.functions.insert(id, progress);
        }
        match self.functions[&id].clone() {
            Progress::Done(summary) => Ok(summary),
            Progress::Started => self.fail(span, "a function cannot call itself, directly or through others"),
            _ => Err(Reported),
        }
    }

    fn function_body(&mut self, id: FunctionId, function: &syntax::Function) -> Checked<Summary> {
        let (mut scope, mut parameters) = (Scope::new(), Vec::new());
        for parameter in &function.parameters {
            let (name, sort) = match &parameter.shape {
                Shape::Annotated(parts) => (&parts[0], Sort::of_declared(self.declared(&parts[1], &[])?)),
                _ => (parameter, Sort::Any),
            };
            let Some(name) = name.name() else { return self.fail(name.span, "expected a parameter's name") };
            if name != "_" && scope.get(name).is_some() {
                return self.fail(parameter.span, format!("`{name}` is already defined"));
            }
            scope.local(name, sort.clone());
            parameters.push(sort);
        }
        let (expression, result) = self.expression(&function.body, &mut scope)?;
        self.library.functions[id] = scope.body(expression);
        Ok(Summary { parameters, result, ordering: scope.ordering, depth: scope.deepest - self.depth })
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

    pub(super) fn call(&mut self, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        let name = call.name.text.as_str();
        if call.suffix.is_some() || !call.flags.is_empty() {
            return self.fail(span, "expected a computation on constants, found a term");
        }
        match (self.names.get(Space::Computation, name), name) {
            (Some(Definition::Function(id)), _) => {
                let Summary { parameters, result, ordering, depth } = self.function(id, span)?;
                self.reach(self.depth + depth, span, scope)?;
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
        let Some(&(_, builtin, ref arity)) = BUILTINS.iter().find(|(name, ..)| *name == call.name.text) else {
            return self.unknown(call.name.span, Expected::Function, &call.name.text);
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
                let mut widths = sorts.iter().map(|sort| if let Sort::Bits(width) = sort { *width } else { None });
                Sort::Bits(widths.try_fold(0, |sum: u32, width| Some(sum.saturating_add(width?))))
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
