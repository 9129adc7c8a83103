//! Values from outside a graph, and results that leave it, for a builder that has no function around it.

use crate::{Builder, Detached, Node};
use egg::Id;
use rulec_dsl::{Kind, Type};

impl Detached<'_, '_> {
    /// Adds an operation by its name, if it exists at these types.
    pub fn operation(&mut self, name: &str, ty: Type, operands: &[Id]) -> Option<Id> {
        let node = Node::new(self.graph.rules.library.opcode(name)?, ty, operands);
        self.graph.is_well_typed(&node).then(|| self.add(node))
    }

    fn widened(&self, ty: Type) -> Type {
        Type::int((ty.bits + 1).next_power_of_two().max(self.graph.rules.library.machine.narrowest().bits))
    }

    fn is_split(&self, ty: Type) -> bool {
        ty.bits.is_power_of_two() && ty.bits > self.graph.rules.library.machine.word().bits
    }

    /// A value from outside. One that no register holds comes packed.
    pub fn input(&mut self, ty: Type) -> Option<Id> {
        let (name, parts) = match ty.kind {
            _ if self.graph.rules.home(ty).is_some() => return Some(self.graph.opaque(ty)),
            _ if ty.lanes > 2 && ty.lanes.is_power_of_two() => ("concat", vec![Type { lanes: ty.lanes / 2, ..ty }; 2]),
            _ if ty.lanes > 1 => return Some(self.graph.opaque(ty)),
            Kind::Float => ("bitcast", vec![Type::int(ty.bits)]),
            Kind::Int if self.is_split(ty) => ("pair", vec![Type::int(ty.bits / 2); 2]),
            Kind::Int => ("trunc", vec![self.widened(ty)]),
            _ => return None,
        };
        let parts: Vec<Id> = parts.into_iter().map(|part| self.input(part)).collect::<Option<_>>()?;
        self.operation(name, ty, &parts)
    }

    /// Takes a value apart into those that registers hold.
    pub fn open(&mut self, id: Id, results: &mut Vec<Id>) -> Option<()> {
        let ty = self.graph.ty(id);
        let (names, part): (&[&str], _) = match ty.kind {
            _ if self.graph.rules.home(ty).is_some() => {
                results.push(id);
                return Some(());
            }
            _ if ty.lanes > 1 => (&["lower_half", "upper_half"], Type { lanes: ty.lanes / 2, ..ty }),
            Kind::Float => (&["bitcast"], Type::int(ty.bits)),
            _ if self.is_split(ty) => (&["low", "high"], Type::int(ty.bits / 2)),
            _ => (&["anyext"], self.widened(ty)),
        };
        names.iter().try_for_each(|name| self.operation(name, part, &[id]).and_then(|part| self.open(part, results)))
    }
}
