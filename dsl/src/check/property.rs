//! Checks properties. A rule file sees a fact of several parts as a tuple, and the engine as one value.

use super::expression::{Typed, binary, number};
use super::infer::Inferred;
use super::names::{Definition, Expected, Space};
use super::rule::RuleChecker;
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker};
use crate::expression::Builtin;
use crate::syntax::{Clause, Name, Signature, Syntax};
use crate::{Body, Expression, Primitive, PropertyId};

/// The most parts that a fact may have.
const MAX_PARTS: usize = 4;

fn sort_of_fact(parts: u32) -> Sort {
    if parts == 1 { Sort::Bits(None) } else { Sort::Tuple(vec![Sort::Bits(None); parts as usize]) }
}

fn part_width(fact: usize, parts: u32) -> Expression {
    binary(Primitive::SignedDivide, Expression::Builtin(Builtin::Width, vec![Expression::Local(fact)]), number(parts))
}

/// A fact as a rule file sees it.
pub(super) fn unpacked(fact: Expression, parts: u32, scope: &mut Scope) -> Typed {
    if parts == 1 {
        return (fact, sort_of_fact(parts));
    }
    let local = scope.fresh();
    let part = |index: u32| {
        let low = binary(Primitive::Multiply, part_width(local, parts), number(index));
        Expression::Builtin(Builtin::Slice, vec![Expression::Local(local), low, part_width(local, parts)])
    };
    let tuple = Expression::Tuple((0..parts).map(part).collect());
    (Expression::Let { local, unpack: None, parts: Box::new([fact, tuple]) }, sort_of_fact(parts))
}

/// The opposite of [`unpacked`]. Each part gets a width, or that of a type.
fn packed(fact: Expression, parts: u32, width: &Expression, scope: &mut Scope) -> Expression {
    let typed = |part| Expression::Builtin(Builtin::Typed, vec![part, width.clone()]);
    if parts == 1 {
        return typed(fact);
    }
    let locals: Vec<usize> = (0..parts).map(|_| scope.fresh()).collect();
    let each = locals.iter().rev().map(|local| typed(Expression::Local(*local))).collect();
    let whole = Expression::Builtin(Builtin::Direct(Primitive::Concat), each);
    Expression::Let { local: locals[0], unpack: Some(locals.len()), parts: Box::new([fact, whole]) }
}

impl Checker<'_> {
    pub(super) fn property(&mut self, id: PropertyId, signature: &Signature) -> Checked<()> {
        let names: Option<Vec<&str>> = signature.parameters.iter().map(|parameter| parameter.ty.name()).collect();
        let (names, test, lattice) = match (names, &signature.clauses[..]) {
            (Some(names), [(_, Clause::Means(test))]) if names.len() == 2 => (names, test, None),
            (Some(names), [(_, Clause::Means(test)), (_, Clause::Combine(function, start))])
                if (2..=1 + MAX_PARTS).contains(&names.len()) =>
            {
                (names, test, Some((function, start)))
            }
            _ => {
                let expected = "expected `property name(value, mask) means …`, or \
                                `property name(value, parts…) means … combine function from start`";
                return self.fail(signature.name.span, expected);
            }
        };
        if let Some(typed) = signature.parameters.iter().find(|parameter| parameter.name.is_some()) {
            return self.fail(typed.span, "a property is about values of every width, so this takes no type");
        }
        self.allow_marks(&signature.parameters, &[]);
        let (mut scope, parts) = (Scope::new(), names.len() as u32 - 1);
        self.library.properties[id].parts = parts;
        scope.local(names[0], Sort::Bits(None));
        let fact = scope.fresh();
        let (fact, _) = unpacked(Expression::Local(fact), parts, &mut scope);
        let local = scope.locals;
        names[1..].iter().for_each(|name| _ = scope.local(name, Sort::Bits(None)));
        let test = self.expect(test, &Sort::CONDITION, &mut scope)?;
        let unpack = (parts > 1).then_some(parts as usize);
        self.library.properties[id].means =
            scope.body(Expression::Let { local, unpack, parts: Box::new([fact, test]) });
        if let Some((function, start)) = lattice {
            self.library.properties[id].lattice =
                Some([self.start(names[0], start, parts)?, self.combination(function, parts)?]);
        }
        Ok(())
    }

    /// The fact that says nothing may depend on the type of the value. That is `T`, and the value's own name stands for it too.
    fn start(&mut self, value: &str, start: &Syntax, parts: u32) -> Checked<Body> {
        let mut scope = Scope::new();
        let local = scope.local("T", Sort::Type(None));
        scope.bind(value, Binding::Local(local, Sort::Type(None)));
        let ty = Expression::Local(local);
        let start = self.expect(start, &sort_of_fact(parts), &mut scope)?;
        let start = packed(start, parts, &ty, &mut scope);
        Ok(scope.body(start))
    }

    fn combination(&mut self, function: &Name, parts: u32) -> Checked<Body> {
        let Some(Definition::Function(id)) = self.names.get(Space::Computation, &function.text) else {
            return self.unknown(function.span, Expected::Function, &function.text);
        };
        let summary = self.function(id, function.span)?;
        if summary.parameters.len() != 2 {
            return self.fail(function.span, format!("`{}` must take two facts", function.text));
        }
        self.agree(&sort_of_fact(parts), &summary.result, function.span)?;
        let mut scope = Scope::new();
        let facts = [scope.fresh(), scope.fresh()];
        let arguments = facts.map(|fact| unpacked(Expression::Local(fact), parts, &mut scope).0);
        let both = packed(Expression::Call(id, arguments.into()), parts, &part_width(facts[0], parts), &mut scope);
        Ok(scope.body(both))
    }
}

impl RuleChecker<'_, '_> {
    /// The right side of a `fact`.
    pub fn fact(&mut self, property: PropertyId, syntax: &Syntax, root: Inferred) -> Checked<usize> {
        let parts = self.checker.library.properties[property].parts;
        if parts == 1 {
            return self.constant(syntax, root);
        }
        let fact = self.checker.expect(syntax, &sort_of_fact(parts), &mut self.scope)?;
        let fact = packed(fact, parts, &Expression::TypeOf(0), &mut self.scope);
        let width = Expression::Builtin(Builtin::Width, vec![Expression::TypeOf(0)]);
        let whole = Expression::Builtin(Builtin::IntType, vec![binary(Primitive::Multiply, width, number(parts))]);
        let local = self.scope.fresh();
        self.clauses.push(crate::Clause::Bind(local, whole));
        let ty = self.inference.computed(local);
        Ok(self.typed_constant(fact, ty, syntax.span))
    }
}
