//! Checks functions, and the calls of them and of the built-in ones.

use super::expression::{Typed, binary};
use super::names::{Definition, Expected, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker, Progress, Reported, Summary};
use crate::expression::{BUILTINS, Builtin};
use crate::syntax::{self, Call, Shape, Syntax};
use crate::{Expression, FloatOperation, FunctionId, Opcode, Ordering, Primitive, Span, Type, Value};

/// The built-in functions whose arguments are not plain values.
pub(super) const SPECIAL_FORMS: [&str; 10] =
    ["single_use", "flagged", "noundef", "alignment", "is_poison", "poison_lanes", "any", "all", "join", "fold"];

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
        if call.suffix.is_some() || call.has_flags() {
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
                let fact = Expression::Known(id, self.matched_argument(call, span, scope)?);
                Ok(super::property::unpacked(fact, self.library.properties[id].parts, scope))
            }
            (_, "noundef") => Ok((Expression::Defined(self.matched_argument(call, span, scope)?), Sort::CONDITION)),
            (_, "flagged") => {
                self.arity(call, 2, span)?;
                let [Some(name), Some(flag)] = [0, 1].map(|position| call.arguments[position].name()) else {
                    return self.fail(span, "expected `flagged(name, flag)`");
                };
                let (node, opcode) = self.named_operation(name, call.arguments[0].span, scope)?;
                let flag = syntax::Name { text: flag.to_owned(), span: call.arguments[1].span };
                Ok((Expression::Flagged(node, self.flag(opcode, &flag)?), Sort::CONDITION))
            }
            (_, "alignment") => {
                self.arity(call, 1, span)?;
                match call.arguments[0].name().and_then(|name| scope.get(name)) {
                    Some(Binding::Member(member)) => Ok((Expression::Alignment(*member), Sort::Bits(Some(32)))),
                    _ => self.fail(span, "`alignment` takes an instruction of a window, named as in `first @ LDR(…)`"),
                }
            }
            (_, "fold") => self.accumulate(call, span, scope),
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

    pub(super) fn named_operation(&mut self, name: &str, span: Span, scope: &Scope) -> Checked<(usize, Opcode)> {
        match scope.operation(name) {
            Some(found) => Ok(found),
            None => self.fail(span, format!("expected an operation of the pattern, named as in `{name} @ add(…)`")),
        }
    }

    pub(super) fn flag(&mut self, opcode: Opcode, flag: &syntax::Name) -> Checked<u16> {
        let operation = &self.library.operations[opcode];
        match operation.flag(&flag.text) {
            0 => self.fail(flag.span, format!("`{}` has no flag `{}`", operation.name, flag.text)),
            bit if operation.escape_flag().is_some_and(|hidden| bit == 1 << hidden) => self.fail(
                flag.span,
                format!("no instruction has the flag `{}`; it is for the meaning of `inbounds` alone", flag.text),
            ),
            bit => Ok(bit),
        }
    }

    /// Reads `start..end`.
    pub(super) fn bounds(&mut self, range: &Syntax, scope: &mut Scope) -> Checked<[Expression; 2]> {
        let Shape::Infix("..", bounds) = &range.shape else { return self.fail(range.span, "expected `start..end`") };
        Ok([self.expect(&bounds[0], &Sort::Number, scope)?, self.expect(&bounds[1], &Sort::Number, scope)?])
    }

    /// Reads the `i in start..end` that a call starts with.
    fn counter<'c>(&mut self, call: &'c Call, span: Span, scope: &mut Scope) -> Checked<(&'c str, [Expression; 2])> {
        match &call.arguments[0].shape {
            Shape::Infix("in", parts)
                if let (Some(index), Shape::Infix("..", _)) = (parts[0].name(), &parts[1].shape) =>
            {
                Ok((index, self.bounds(&parts[1], scope)?))
            }
            _ => self.fail(span, "expected `i in start..end`"),
        }
    }

    /// `fold(i in start..end, total, first, next)`
    fn accumulate(&mut self, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        self.arity(call, 4, span)?;
        let (index, [start, end]) = self.counter(call, span, scope)?;
        let Some(total) = call.arguments[1].name() else {
            return self.fail(call.arguments[1].span, "expected a name for the total so far");
        };
        let first = self.expect(&call.arguments[2], &Sort::Bits(None), scope)?;
        let local = scope.local(index, Sort::Number);
        scope.local(total, Sort::Bits(None));
        let next = self.expect(&call.arguments[3], &Sort::Bits(None), scope);
        scope.bindings.truncate(scope.bindings.len() - 2);
        Ok((Expression::Accumulate { local, parts: Box::new([start, end, first, next?]) }, Sort::Bits(None)))
    }

    fn fold(&mut self, combine: Primitive, call: &Call, span: Span, scope: &mut Scope) -> Checked<Typed> {
        self.arity(call, 2, span)?;
        let (index, [start, end]) = self.counter(call, span, scope)?;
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
            Some(Binding::Constant(node, _)) if builtin == Builtin::Lanes => {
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
