//! The nodes of the e-graph.

use crate::pattern::Packed;
use cranelift_entity::EntityRef;
use egg::Id;
use rulec_dsl::{AccessKind, MAX_OPERANDS, Opcode, Register, Type};
use std::hash::{Hash, Hasher};

/// An operation applied to classes, or a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub opcode: Opcode,
    /// Poison flags are part of a node's identity: `add[nsw]` is less defined than `add`.
    pub flags: u16,
    pub access: AccessKind,
    pub ty: Type,
    arity: u8,
    operands: [Id; MAX_OPERANDS],
    /// Tells leaves apart, and keeps equal-looking ordered operations from being merged.
    pub(crate) identity: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leaf {
    Constant,
    Opaque,
    Pinned,
}

/// A flag that no rule can name. The instruction has attributes or metadata that may make it poison or inexact, as `range`
/// on a call of an intrinsic does.
pub(crate) const PROMISES: u16 = 1 << 15;

/// Leaves take the opcodes from here up, above any that a library has.
const FIRST_LEAF: usize = 1 << 30;

impl Leaf {
    pub fn opcode(self) -> Opcode {
        Opcode::new(FIRST_LEAF + self as usize)
    }
}

impl Node {
    pub fn new(opcode: Opcode, ty: Type, operands: &[Id]) -> Node {
        assert!(operands.len() <= MAX_OPERANDS);
        let all = std::array::from_fn(|position| operands.get(position).copied().unwrap_or_default());
        Node {
            opcode,
            flags: 0,
            access: AccessKind::Plain,
            ty,
            arity: operands.len() as u8,
            operands: all,
            identity: 0,
        }
    }

    pub fn with_flags(self, flags: u16) -> Node {
        Node { flags, ..self }
    }

    /// Whether its instruction has attributes or metadata that may make it poison or inexact.
    pub fn has_promises(&self) -> bool {
        self.flags & PROMISES != 0
    }

    /// Such nodes are the same only if what they promise has the same number.
    pub fn promising(self, number: u32) -> Node {
        Node { identity: number, ..self }
    }

    /// The same operation on other operands.
    pub fn map(mut self, mut operand: impl FnMut(Id) -> Id) -> Node {
        self.operands[..self.arity.into()].iter_mut().for_each(|own| *own = operand(*own));
        Node { identity: 0, ..self }
    }

    pub(crate) fn leaf(leaf: Leaf, ty: Type, identity: u32) -> Node {
        Node { identity, ..Node::new(leaf.opcode(), ty, &[]) }
    }

    pub fn operands(&self) -> &[Id] {
        &self.operands[..self.arity.into()]
    }

    pub(crate) fn is(&self, leaf: Leaf) -> bool {
        self.opcode == leaf.opcode()
    }

    pub fn is_leaf(&self) -> bool {
        self.opcode.index() >= FIRST_LEAF
    }

    /// The register of a leaf made by [`Graph::pinned`](crate::Graph::pinned).
    pub fn pinned(&self) -> Option<Register> {
        self.is(Leaf::Pinned).then_some(Register { bank: (self.identity >> 8) as u8, index: self.identity as u8 })
    }
}

/// egg hashes each new node several times, so the fields are packed into few words.
impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [first, second, third, _] = self.operands.map(|id| usize::from(id) as u64);
        hasher.write_u64(Packed::from(self.ty).0 ^ (self.opcode.index() as u64) << 16);
        hasher.write_u64(first << 32 | second);
        hasher.write_u64(third << 32 | u64::from(self.identity));
    }
}

impl egg::Language for Node {
    type Discriminant = Opcode;

    fn discriminant(&self) -> Opcode {
        self.opcode
    }

    fn matches(&self, other: &Node) -> bool {
        Node { operands: other.operands, ..*self } == *other
    }

    fn children(&self) -> &[Id] {
        self.operands()
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands[..self.arity.into()]
    }
}
