//! Checks the definitions of IR operations.

use super::names::{Definition, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker};
use crate::expression::{Builtin, Operator};
use crate::syntax::{Clause, Name, Parameter, Signature, Syntax};
use crate::{
    Body, COST_UNIT, Declared, Expression, FAST_MATH_FLAGS, Kind, MAX_OPERANDS, Operand, Operation, Ordering,
    Primitive, Type,
};

type Generic = (Name, Option<Name>);

impl Checker<'_> {
    pub(super) fn declared(&mut self, syntax: &Syntax, generics: &[Generic]) -> Checked<Declared> {
        let name = syntax.name().unwrap_or_default();
        match (generics.iter().position(|(generic, _)| generic.text == name), self.names.get(Space::Term, name)) {
            (Some(index), _) => Ok(Declared::Generic(index)),
            (_, Some(Definition::Enum(id))) => Ok(Declared::Enum(id)),
            _ => self.fixed_type(syntax).map(Declared::Fixed),
        }
    }

    pub(super) fn parameter_name<'p>(&mut self, parameter: &'p Parameter) -> Checked<&'p str> {
        match &parameter.name {
            Some(name) => Ok(&name.text),
            None => self.fail(parameter.span, "a parameter needs a name and a type, as in `a: i32`"),
        }
    }

    /// Reads the number of a `cost` or `size` clause, in units of which `scale` make one.
    pub(super) fn amount(&mut self, amount: &Name, scale: u32) -> Checked<u32> {
        match amount.text.parse::<f64>() {
            Ok(number @ 0.0..=10_000.0) => Ok((number * f64::from(scale)).round() as u32),
            _ => self.fail(amount.span, "expected a number from 0 to 10000"),
        }
    }

    pub(super) fn body(&mut self, syntax: &Syntax, sort: &Sort, scope: &mut Scope) -> Checked<Body> {
        self.expect(syntax, sort, scope).map(|expression| scope.body(expression))
    }

    /// Rejects a name or a clause that is given twice, and a definition without a meaning.
    pub(super) fn check_signature(&mut self, signature: &Signature) -> Checked<()> {
        let temporaries = signature.clauses.iter().filter_map(|(_, clause)| match clause {
            Clause::Temporary(parameter) => Some(parameter),
            _ => None,
        });
        let parameters = signature.parameters.iter().chain(&signature.results).chain(temporaries);
        let names = signature.generics.iter().map(|(name, _)| name).chain(&signature.flags);
        self.distinct(names.chain(parameters.flat_map(|parameter| &parameter.name)))?;
        let mut seen = Vec::new();
        for (span, clause) in &signature.clauses {
            let repeats = matches!(
                clause,
                Clause::Line(_) | Clause::Temporary(_) | Clause::Clobbers(_) | Clause::List(..) | Clause::Needs(_)
            );
            if !repeats && seen.contains(&std::mem::discriminant(clause)) {
                return self.fail(*span, "this clause is given twice");
            }
            seen.push(std::mem::discriminant(clause));
        }
        if !signature.clauses.iter().any(|(_, clause)| matches!(clause, Clause::Means(_))) {
            return self.fail(signature.name.span, format!("`{}` needs a `means` clause", signature.name.text));
        }
        Ok(())
    }

    /// Notes each of `#`, `early`, `?` and `@` that some parameters have, and that is not among those that count there.
    pub(super) fn allow_marks(&mut self, parameters: &[Parameter], allowed: &[&str]) {
        for Parameter { constant, early, tolerant, place, span, .. } in parameters {
            let marks = [("#", *constant), ("early", *early), ("?", *tolerant), ("@", place.is_some())];
            let idle = marks.into_iter().filter(|(mark, is_written)| *is_written && !allowed.contains(mark));
            self.library.idle_marks.extend(idle.map(|(mark, _)| span.error(format!("`{mark}` means nothing here"))));
        }
    }

    fn operation_signature(&mut self, signature: &Signature) -> Checked<Operation> {
        let Signature { name, generics, flags, parameters, results, .. } = signature;
        self.allow_marks(parameters, &["#", "?"]);
        self.allow_marks(results, &[]);
        let fast_math = signature.clauses.iter().any(|(_, clause)| matches!(clause, Clause::FastMath));
        let fast_flags = FAST_MATH_FLAGS.into_iter().filter(|_| fast_math).map(str::to_owned);
        let flags: Vec<String> = flags.iter().map(|flag| flag.text.clone()).chain(fast_flags).collect();
        if parameters.len() > MAX_OPERANDS || flags.len() > 16 || results.len() > 1 {
            let message = format!("an operation has at most {MAX_OPERANDS} operands, 16 flags and one result");
            return self.fail(name.span, message);
        }
        let mut operands = Vec::new();
        for parameter in parameters {
            let is_mask = parameter.ty.name() == Some("mask")
                && self.names.get(Space::Term, "mask").is_none_or(|known| !matches!(known, Definition::Enum(_)))
                && generics.iter().all(|(generic, _)| generic.text != "mask");
            let ty = if is_mask { Declared::Fixed(Type::MASK) } else { self.declared(&parameter.ty, generics)? };
            let constant = parameter.constant;
            if !constant
                && matches!(ty, Declared::Enum(_) | Declared::Fixed(Type { kind: Kind::Symbol | Kind::Mask, .. }))
            {
                return self.fail(parameter.span, "an operand of this type is a constant, so its name starts with `#`");
            }
            operands.push(Operand { ty, constant, tolerant: parameter.tolerant, overwritten: false });
        }
        let result =
            results.first().map_or(Ok(Declared::Fixed(Type::VOID)), |result| self.declared(&result.ty, generics))?;
        let mut bounds = Vec::new();
        for (index, (generic, bound)) in generics.iter().enumerate() {
            if !operands.iter().map(|operand| operand.ty).chain([result]).any(|ty| ty == Declared::Generic(index)) {
                return self.fail(generic.span, "no operand or result has this type");
            }
            bounds.push(match bound {
                None => None,
                Some(bound) if bound.text == "int" => Some(Kind::Int),
                Some(bound) if bound.text == "float" => Some(Kind::Float),
                Some(bound) => return self.fail(bound.span, "expected `int` or `float`"),
            });
        }
        Ok(Operation {
            name: name.text.clone(),
            generics: bounds,
            flags,
            fast_math,
            uses_memory: false,
            same_elements: Vec::new(),
            operands,
            result,
            lanewise: false,
            commutative: false,
            ordering: Ordering::Pure,
            indivisible: false,
            transfers: false,
            cost: COST_UNIT,
            guard: None,
            means: Body::nothing(),
            poison: None,
            undefined: None,
            span: name.span,
        })
    }

    pub(super) fn operation(&mut self, signature: &Signature) -> Checked<Operation> {
        self.check_signature(signature)?;
        let mut operation = self.operation_signature(signature)?;
        let (mut types, mut scope) = (Scope::new(), Scope::new());
        for (generic, _) in &signature.generics {
            types.local(&generic.text, Sort::Type(None));
            scope.local(&generic.text, Sort::Type(None));
        }
        operation.flags.iter().for_each(|flag| _ = scope.local(flag, Sort::CONDITION));
        for (parameter, operand) in signature.parameters.iter().zip(&operation.operands) {
            let (name, local) = (self.parameter_name(parameter)?, scope.fresh());
            let poison = local + operation.operands.len();
            scope.bind(name, Binding::Operand { local, sort: Sort::of_declared(operand.ty), poison });
            types.bind(name, Binding::Hidden);
        }
        scope.locals += operation.operands.len();
        let symmetric = matches!(operation.operands[..], [first, second, ..] if first.ty == second.ty);
        for (span, clause) in &signature.clauses {
            match clause {
                Clause::Means(value) => {
                    operation.means = self.body(value, &Sort::of_declared(operation.result), &mut scope)?
                }
                Clause::Poison(test) => operation.poison = Some(self.body(test, &Sort::Bits(None), &mut scope)?),
                Clause::Undefined(test) => {
                    operation.undefined = Some(self.body(test, &Sort::CONDITION, &mut scope)?);
                    scope.ordering = scope.ordering.max(Ordering::Trapping);
                }
                Clause::Guard(test) => operation.guard = Some(self.body(test, &Sort::CONDITION, &mut types)?),
                Clause::Cost(amount) => operation.cost = self.amount(amount, COST_UNIT)?,
                Clause::Clobbers(names) => {
                    for name in names {
                        let is_named =
                            |parameter: &Parameter| parameter.name.as_ref().is_some_and(|own| own.text == name.text);
                        match signature.parameters.iter().position(is_named) {
                            Some(position) => operation.operands[position].overwritten = true,
                            None => return self.fail(name.span, "expected the name of an operand"),
                        }
                    }
                }
                Clause::Lanewise => operation.lanewise = true,
                Clause::Atomicity(_) => operation.indivisible = true,
                Clause::Transfers => operation.transfers = true,
                Clause::Commutative if symmetric => operation.commutative = true,
                Clause::Commutative => return self.fail(*span, "the first two operands must have one type"),
                Clause::Ordered => operation.ordering = Ordering::Reading,
                Clause::FastMath => {}
                _ => return self.fail(*span, "an operation cannot have this clause"),
            }
        }
        operation.same_elements = operation.guard.iter().flat_map(|guard| same_elements(&guard.expression)).collect();
        operation.same_elements.retain(|pair| pair.iter().all(|parameter| *parameter < signature.generics.len()));
        let (ordering, uses_memory) = (scope.ordering.max(operation.ordering), scope.ordering > Ordering::Trapping);
        Ok(Operation { ordering, uses_memory, ..operation })
    }
}

/// The pairs of type parameters for which a guard says `element(A) == element(B)` or `A == element(B)`.
fn same_elements(guard: &Expression) -> Vec<[usize; 2]> {
    let parameter = |side: &Expression| match side {
        Expression::Builtin(Builtin::Element, inner) if let [Expression::Local(local)] = inner[..] => Some(local),
        Expression::Local(local) => Some(*local),
        _ => None,
    };
    match guard {
        Expression::Choice(parts) if matches!(&parts[2], Expression::Literal(value) if !value.is_true()) => {
            parts[..2].iter().flat_map(same_elements).collect()
        }
        Expression::Binary(Operator { primitive: Primitive::Equal, negated: false, .. }, sides)
            if let [Some(first), Some(second)] = sides.each_ref().map(parameter) =>
        {
            vec![[first, second]]
        }
        _ => Vec::new(),
    }
}
