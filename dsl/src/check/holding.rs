//! Decides the types of the IR values that a rule holds in registers, or in operands of a vector type.

use super::Checked;
use super::expression::binary;
use super::infer::Inferred;
use super::rule::RuleChecker;
use super::scope::Binding;
use crate::{Clause, Expression, Form, Library, Primitive, Type, Value};

/// The width of a form and its types, of which the first is the usual one. An operand holds every vector of its size.
fn types_of(library: &Library, form: Form) -> (u32, Vec<Type>) {
    let classes = &library.machine.classes;
    match form {
        Form::Register(class) => (classes[class].bits, classes[class].types.clone()),
        Form::Operand(class) => {
            let own = library.operand_classes[class].ty;
            let known = || classes.values().flat_map(|class| &class.types).copied();
            let stretched = |ty: Type| Type { lanes: (own.total_bits() / ty.bits) as u16, ..ty };
            let vectors = known().filter(|ty| ty.lanes > 1).map(stretched).filter(|ty| ty.lanes > 1);
            let mut types = vec![own];
            for ty in vectors.chain(known()).filter(|ty| ty.total_bits() == own.total_bits()) {
                types.extend((!types.contains(&ty)).then_some(ty));
            }
            (own.total_bits(), types)
        }
        Form::Effect => (0, Vec::new()),
    }
}

impl RuleChecker<'_, '_> {
    /// Gives the guards that limit each named type to those of its forms. They must run before all other clauses.
    pub(super) fn resolve_held(&mut self) -> Checked<Vec<Clause>> {
        let (mut guards, mut limited) = (Vec::new(), Vec::new());
        for (ty, form, span) in std::mem::take(&mut self.in_registers) {
            let (bits, types) = types_of(&self.checker.library, form);
            let held = match (self.inference.element(ty), self.named_node(ty)) {
                (Some(element), _) if element.bits == bits => element,
                (Some(element), _) if types.iter().any(|ty| ty.element() == element) => {
                    Type { lanes: (bits / element.bits) as u16, ..element }
                }
                (None, Some(node)) if types.len() > 1 => {
                    if !limited.contains(&(node, bits)) {
                        limited.push((node, bits));
                        guards.push(Clause::Require(is_among(node, &types)));
                    }
                    continue;
                }
                _ => types.first().copied().unwrap_or(Type::int(bits)),
            };
            let held = self.inference.fixed(held);
            self.unify(held, ty, span)?;
        }
        Ok(guards)
    }

    /// The node whose type this is, if the pattern gives that type a name.
    fn named_node(&self, ty: Inferred) -> Option<usize> {
        self.scope.bindings.iter().find_map(|(_, binding)| match *binding {
            Binding::TypeOf(node) if self.inference.is_same(ty, self.pattern[node].1) => Some(node),
            _ => None,
        })
    }
}

fn is_among(node: usize, types: &[Type]) -> Expression {
    let truth = |truth| Expression::Literal(Value::bool(truth));
    types.iter().rev().fold(truth(false), |others, ty| {
        let equal = binary(Primitive::Equal, Expression::TypeOf(node), Expression::Literal(Value::Type(*ty)));
        Expression::Choice(Box::new([equal, truth(true), others]))
    })
}
