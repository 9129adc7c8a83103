//! Checks that the expansions terminate, and bring each operation at each type down to what a minimal target lowers.

use crate::{load, plain_machine, source};
use rulec_dsl::{Declared, Evaluator, Kind, Library, Opcode, Role, Test, Type, Value};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, RuleSet};
use std::collections::BTreeSet;

const INTEGERS: [u32; 13] = [1, 2, 7, 8, 16, 24, 32, 33, 48, 64, 96, 128, 256];
const FLOATS: [u32; 3] = [16, 32, 64];
/// These only pack and unpack values, or move them between banks.
const PACKING: [&str; 6] = ["trunc", "pair", "low", "high", "bitcast", "widened_bits"];
/// The C library computes these.
const ROUTINES: [&str; 10] =
    ["frem", "sqrt", "fma", "floor", "ceil", "ftrunc", "round", "roundeven", "rint", "nearbyint"];
/// The engine asks for these only at legal types, or they have no expansion.
const TARGET_ONLY: [&str; 9] =
    ["copy", "cmpxchg", "atomic_", "ordered_", "extended_", "load16", "load32", "store16", "store32"];
/// These are built only for the lanes of a target's vectors.
const VECTOR_ONLY: [&str; 2] = ["_flushing", "icmp_mask"];
/// Only IR as it is written, or the context of a value, has these.
const WRITTEN_ONLY: [&str; 5] = ["extractvalue", "insertvalue", "ptrtoint", "inttoptr", "given"];

struct Terms<'g, 'r>(Detached<'g, 'r>);

impl<'r> Terms<'_, 'r> {
    fn add(&mut self, name: &str, ty: Type, operands: &[Id]) -> Id {
        let opcode = self.0.graph.rules.library.opcode(name).expect("a built-in operation");
        self.0.add(Node::new(opcode, ty, operands))
    }

    /// An unknown value, packed if its type is illegal.
    fn unknown(&mut self, ty: Type) -> Id {
        let machine = &self.0.graph.rules.library.machine;
        let (name, parts) = match ty.bits.next_power_of_two().max(machine.word().bits) {
            _ if machine.home(ty).is_some() => return self.0.graph.opaque(ty),
            _ if ty.kind == Kind::Float => ("bitcast", vec![Type::int(ty.bits)]),
            widened if widened > ty.bits => ("trunc", vec![Type::int(widened)]),
            _ => ("pair", vec![Type::int(ty.bits / 2); 2]),
        };
        let operands: Vec<Id> = parts.into_iter().map(|part| self.unknown(part)).collect();
        self.add(name, ty, &operands)
    }
}

/// Every choice of types for an operation's parameters.
fn instances(library: &Library, opcode: Opcode) -> Vec<Vec<Type>> {
    let types = INTEGERS.map(Type::int).into_iter().chain(FLOATS.map(Type::float));
    library.operations[opcode].generics.iter().fold(vec![Vec::new()], |earlier, kind| {
        let types = types.clone().filter(|ty| kind.is_none_or(|kind| kind == ty.kind));
        types.flat_map(|ty| earlier.iter().map(move |chosen| [chosen.as_slice(), &[ty]].concat())).collect()
    })
}

/// Builds one operation, whose last variable operand may be a constant, and names what is left of it that is not basic.
fn leftovers(rules: &RuleSet, opcode: Opcode, types: &[Type], variation: usize) -> BTreeSet<String> {
    let (library, operation) = (&rules.library, &rules.library.operations[opcode]);
    let resolve = |declared| match declared {
        Declared::Fixed(ty) => ty,
        Declared::Generic(index) => types[index],
        Declared::Enum(_) => Type::ATOM,
    };
    let operand_types = operation.operands.iter().map(|operand| resolve(operand.ty));
    if !Evaluator::default().accepts(library, opcode, resolve(operation.result), operand_types).expect("a sound guard")
    {
        return BTreeSet::new();
    }
    let mut graph = Graph::new(rules);
    let mut terms = Terms(Detached::new(&mut graph));
    let mut operands = Vec::new();
    for (index, operand) in operation.operands.iter().enumerate() {
        let (ty, constant) = (resolve(operand.ty), [None, Some(1), Some(7), Some(-10), Some(40)][variation % 5]);
        operands.push(match (operand.ty, constant) {
            (Declared::Enum(id), _) => terms.0.graph.constant(ty, Value::Atom(library.enums[id][variation])),
            _ if operand.constant => terms.0.graph.number(ty, 1 << variation),
            (_, Some(number)) if index > 0 && index + 1 == operation.operands.len() => terms.0.graph.number(ty, number),
            _ => terms.unknown(ty),
        });
    }
    let result = terms.0.add(Node::new(opcode, resolve(operation.result), &operands));
    let mut pending: Vec<Id> = terms.0.placed.iter().copied().chain([result]).collect();
    let (mut seen, mut left) = (BTreeSet::new(), BTreeSet::from_iter(graph.status().err().map(|error| error.message)));
    while let Some(id) = pending.pop() {
        if seen.insert(id) && !graph.node(id).is_leaf() {
            pending.extend(graph.node(id).operands());
            left.extend((!is_basic(&graph, id)).then(|| graph.describe(id, 1)));
        }
    }
    left
}

fn is_basic(graph: &Graph, id: Id) -> bool {
    let (library, node) = (&graph.rules.library, graph.node(id));
    let name = library.operations[node.opcode].name.as_str();
    let is_legal = |ty: Type| library.machine.home(ty).is_some() || ty.bits == 0;
    let lowered = library.rules.values().any(|rule| {
        matches!((rule.role, &rule.pattern[0].test), (Role::Lowering(_), Test::Operation { opcode, .. }) if *opcode == node.opcode)
    });
    let mut types =
        node.operands().iter().filter(|operand| graph.value(**operand).is_none()).map(|operand| graph.ty(*operand));
    let fits = match name {
        "icmp" => types.all(is_legal),
        "select" => is_legal(node.ty),
        _ => is_legal(node.ty) && types.all(is_legal),
    };
    PACKING.contains(&name) || ROUTINES.contains(&name) && fits || lowered && fits
}

#[test]
fn every_operation_reaches_the_basic_ones() {
    let mut failures = Vec::new();
    for word in [32, 64] {
        let narrow = "rule load32: load32.i64(_, #align) => ANY_WORD() if align >=u 4
            rule store32: store32(_: i64, _, #align) => EFFECT() if align >=u 4";
        let own = [include_str!("basic.rules"), if word == 64 { narrow } else { "" }];
        let rules = RuleSet::new(load(plain_machine(word), own.map(|text| source("basic", "basic.rules", text))));
        for (opcode, operation) in rules.library.operations.iter() {
            let name = operation.name.as_str();
            if operation.generics.is_empty()
                || name.ends_with('8')
                || WRITTEN_ONLY.contains(&name)
                || TARGET_ONLY.iter().any(|prefix| name.starts_with(prefix))
                || VECTOR_ONLY.iter().any(|suffix| name.ends_with(suffix))
            {
                continue;
            }
            let variations = match operation.operands.first().map(|first| first.ty) {
                Some(Declared::Enum(id)) => rules.library.enums[id].len(),
                _ if operation.operands.len() > 1 => 5,
                _ => 1,
            };
            for types in instances(&rules.library, opcode) {
                let left: BTreeSet<_> =
                    (0..variations).flat_map(|variation| leftovers(&rules, opcode, &types, variation)).collect();
                let types: Vec<_> = types.iter().map(Type::to_string).collect();
                failures.extend(
                    left.first().map(|term| format!("word {word}: {name}<{}> leaves {term}", types.join(", "))),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
