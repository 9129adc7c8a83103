//! Patterns in the compact form that the matcher runs, and the features by which candidates are sifted before that.

use crate::node::Leaf;
use crate::{Dictionary, Node};
use cranelift_entity::EntityRef;
use rulec_dsl::{Atom, Declared, Library, MAX_OPERANDS, Opcode, Origin, PatternNode, Rule, Test, Type, Value};
use serde::{Deserialize, Serialize};

/// A type in one word, so that any of its parts can be compared at once.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Packed(pub u64);

const KIND: u64 = 0xff << 48;
const LANES: u64 = 0xffff << 32;
const ELEMENT: u64 = !LANES;

impl From<Type> for Packed {
    fn from(ty: Type) -> Packed {
        Packed((ty.kind as u64) << 48 | u64::from(ty.lanes) << 32 | u64::from(ty.bits))
    }
}

/// The parts of a type that a pattern fixes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Fixed {
    mask: u64,
    value: u64,
}

impl Fixed {
    fn new(node: &PatternNode) -> Fixed {
        let fixed = |origin| if let Origin::Fixed(ty) = origin { Some(ty) } else { None };
        let kind = node.kind.map(|kind| Type::scalar(kind, 0));
        let parts = [(fixed(node.ty.element), ELEMENT), (fixed(node.ty.lanes), LANES), (kind, KIND)];
        parts.into_iter().fold(Fixed::default(), |all, (ty, mask)| match ty {
            Some(ty) => Fixed { mask: all.mask | mask, value: all.value | Packed::from(ty).0 & mask },
            None => all,
        })
    }

    pub fn admits(self, ty: Packed) -> bool {
        ty.0 & self.mask == self.value
    }

    pub fn is(self, ty: Type) -> bool {
        self.mask & ELEMENT == ELEMENT && self.value & ELEMENT == Packed::from(ty).0 & ELEMENT
    }
}

/// One node of a pattern. The nodes that it names are positions in that pattern.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Step {
    pub check: Check,
    pub fixed: Fixed,
    /// The nodes whose lane type and number of lanes this one has, if either is another node.
    related: Option<[u8; 2]>,
    /// Its type needs no test, as it follows from the signature of its parent and the nodes before it.
    pub is_implied: bool,
    /// The root is its own parent.
    pub parent: u8,
    /// The next node that needs a test, or else the length of the pattern.
    pub next: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Check {
    Any,
    Same(u8),
    Constant,
    Number(i64),
    Atom(Atom),
    Operation(Operation),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Operation {
    pub opcode: Opcode,
    pub flags: u16,
    /// The position of the first of two neighbouring operands that match in either order.
    pub exchange: Option<u8>,
    pub operands: [u8; MAX_OPERANDS],
    /// The operation that it also matches: `ptradd` for an `add` that gives the address of an access, and `get_lane` for
    /// `extractelement`.
    pub alias: Opcode,
}

impl Operation {
    /// The operand of the pattern that an operand of a node matches, as they are written or exchanged.
    pub fn operand(&self, position: usize, is_exchanged: bool) -> usize {
        let position = match self.exchange.map(usize::from).filter(|_| is_exchanged) {
            Some(first) if position == first => first + 1,
            Some(first) if position == first + 1 => first,
            _ => position,
        };
        self.operands[position].into()
    }

    #[inline(always)]
    pub fn admits(&self, opcode: Opcode, flags: u16) -> bool {
        (opcode == self.opcode || opcode == self.alias) && flags & self.flags == self.flags
    }
}

/// Whether a node is an `add` without flags that gives the address of an access, or part of it.
fn adds_to_address(library: &Library, dictionary: &Dictionary, rule: &Rule, node: usize) -> bool {
    let is_sum = matches!(rule.pattern[node].test, Test::Operation { opcode, flags: 0, .. } if Some(opcode) == dictionary.named.add);
    is_sum
        && rule.pattern[node].parent.is_some_and(|parent| {
            let is_access = matches!(rule.pattern[parent].test, Test::Operation { opcode, .. } if library.operations[opcode].uses_memory);
            let is_address = || rule.declaration(library, node).is_some_and(|own| own.ty == Declared::Fixed(library.machine.address()));
            is_access && is_address() || adds_to_address(library, dictionary, rule, parent)
        })
}

/// See [`Operation::alias`].
fn alias(library: &Library, dictionary: &Dictionary, rule: &Rule, node: usize) -> Option<Opcode> {
    let Test::Operation { opcode, .. } = rule.pattern[node].test else { return None };
    let ptradd = dictionary.named.ptradd.filter(|_| adds_to_address(library, dictionary, rule, node));
    ptradd.or(dictionary.at_constant_index(opcode).filter(|_| rule.is_rewrite()))
}

/// See [`Step::is_implied`]. In `add.i32(x, #c)` only the root's type is tested.
fn is_implied(library: &Library, dictionary: &Dictionary, rule: &Rule, node: usize) -> bool {
    let own = &rule.pattern[node];
    let Some(parent) = own.parent.filter(|&parent| alias(library, dictionary, rule, parent).is_none()) else {
        return false;
    };
    let Test::Operation { opcode, ref operands, .. } = rule.pattern[parent].test else { return false };
    let operation = &library.operations[opcode];
    let declared = operation.operands.iter().map(|operand| operand.ty);
    let mut signature = [(parent, operation.result)].into_iter().chain(operands.iter().copied().zip(declared));
    let earlier = signature.clone().take_while(|&(other, _)| other != node);
    match signature.find(|&(other, _)| other == node) {
        Some((_, Declared::Enum(_))) => true,
        Some((_, generic @ Declared::Generic(_))) => {
            let mut alike = earlier.filter(|&(_, ty)| ty == generic).map(|(other, _)| &rule.pattern[other]);
            alike.any(|other| other.ty == own.ty && (own.kind.is_none() || own.kind == other.kind))
        }
        _ => false,
    }
}

/// Whether the operands of a pattern's `icmp` are tested for equality, and their order could make it miss. Constants are on
/// the right already.
fn is_unordered_equality(library: &Library, rule: &Rule, operands: &[usize]) -> bool {
    let tests = || operands[1..].iter().map(|operand| &rule.pattern[*operand].test);
    matches!(rule.pattern[operands[0]].test, Test::Literal(Value::Atom(own)) if ["eq", "ne"].contains(&&*library.atoms[own]))
        && tests().any(|test| matches!(test, Test::Operation { .. }))
        && !tests().any(|test| matches!(test, Test::Constant | Test::Literal(_)))
}

impl Step {
    pub fn new(library: &Library, dictionary: &Dictionary, rule: &Rule, index: usize) -> Step {
        let node = &rule.pattern[index];
        let check = match &node.test {
            Test::Any => Check::Any,
            Test::Same(earlier) => Check::Same(*earlier as u8),
            Test::Constant => Check::Constant,
            Test::Literal(Value::Number(number)) => Check::Number(*number),
            Test::Literal(Value::Atom(atom)) => Check::Atom(*atom),
            Test::Literal(_) => unreachable!("a literal in a pattern is a number or an atom"),
            &Test::Operation { opcode, flags, ref operands } => Check::Operation(Operation {
                opcode,
                flags,
                alias: alias(library, dictionary, rule, index).unwrap_or(opcode),
                exchange: match Some(opcode) == dictionary.named.icmp {
                    true => is_unordered_equality(library, rule, operands).then_some(1),
                    false => library.operations[opcode].commutative.then_some(0),
                },
                operands: std::array::from_fn(|position| operands.get(position).map_or(0, |node| *node as u8)),
            }),
        };
        let origins = [node.ty.element, node.ty.lanes];
        let sources = origins.map(|origin| if let Origin::Node(other) = origin { other as u8 } else { index as u8 });
        let related = Some(sources).filter(|sources| *sources != [index as u8; 2]);
        let parent = node.parent.unwrap_or(0) as u8;
        let needs_test = |&later: &usize| {
            !(matches!(rule.pattern[later].test, Test::Any) && is_implied(library, dictionary, rule, later))
        };
        Step {
            check,
            fixed: Fixed::new(node),
            related,
            parent,
            is_implied: is_implied(library, dictionary, rule, index),
            next: (index + 1..rule.pattern.len()).find(needs_test).unwrap_or(rule.pattern.len()) as u8,
        }
    }

    pub fn admits(&self, ty: Packed, type_of: impl Fn(u8) -> Packed) -> bool {
        let agrees = |[element, lanes]: [u8; 2]| type_of(element).0 & ELEMENT | type_of(lanes).0 & LANES == ty.0;
        self.fixed.admits(ty) && self.related.is_none_or(agrees)
    }

    /// What a class must have to match.
    pub fn features(&self) -> Features {
        match self.check {
            Check::Any | Check::Same(_) => 0,
            Check::Constant => CONSTANT,
            Check::Number(number) => CONSTANT | literal(number as u64),
            Check::Atom(atom) => CONSTANT | literal(atom.index() as u64),
            Check::Operation(operation) if operation.alias != operation.opcode => 0,
            Check::Operation(operation) => operation_feature(operation.opcode),
        }
    }
}

/// A set of things that a class may have: being a constant, then opcodes, then the low bits of a constant. Several
/// opcodes share one feature, so the set can only rule a match out. Higher features are rarer.
pub(crate) type Features = u128;

pub(crate) const CONSTANT: Features = 1;
const OPCODES: usize = 95;
/// How many low bits of a constant are a feature.
const LOW_BITS: u32 = 5;

/// Those that a constant of any value may have.
pub(crate) const ANY_CONSTANT: Features = CONSTANT | Features::MAX << (1 + OPCODES);

pub(crate) fn operation_feature(opcode: Opcode) -> Features {
    2 << (opcode.index() % OPCODES)
}

fn literal(number: u64) -> Features {
    2 << (OPCODES + number as usize % (1 << LOW_BITS))
}

pub(crate) fn node_features(node: &Node) -> Features {
    if node.is_leaf() { Features::from(node.is(Leaf::Constant)) } else { operation_feature(node.opcode) }
}

/// A number in a pattern wraps to the width that it meets, so narrow bits may equal any.
pub(crate) fn value_features(value: &Value) -> Features {
    match value {
        Value::Atom(atom) => literal(atom.index() as u64),
        Value::Bits(bits) => {
            bits.to_u64().filter(|_| bits.width() >= LOW_BITS).map_or(Features::MAX << (1 + OPCODES), literal)
        }
        _ => 0,
    }
}

/// Some nodes of a pattern, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Nodes(pub u32);

impl Nodes {
    pub fn of(rule: &Rule, is_member: impl Fn(usize, &PatternNode) -> bool) -> Nodes {
        let members = rule.pattern.iter().enumerate().filter(|&(index, node)| is_member(index, node));
        Nodes(members.map(|(index, _)| 1 << index).sum())
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, node: usize) -> bool {
        self.0 >> node & 1 == 1
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        rulec_dsl::members(self.0.into()).map(usize::from)
    }
}
