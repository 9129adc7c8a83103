//! Bit-vector terms. Equal terms are one node, and each is simplified as it is built.

use super::simplify;
use rulec_dsl::{Bits, FloatOperation, Primitive};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{fmt, ops};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Constant(Bits),
    Variable { number: u32, width: u32 },
    Apply(Primitive, SmallVec<[u32; 3]>),
    Lookup { table: u32, width: u32, key: SmallVec<[u32; 3]> },
}

/// The bits that say what lies below a term, so that a walk can leave out the rest.
const HAS_CHOICE: u8 = 1;
const HAS_LOOKUP: u8 = 2;

/// Holds terms. A term's operands are always older than the term.
#[derive(Default)]
pub struct Terms {
    nodes: RefCell<Vec<(Node, u32)>>,
    contents: RefCell<Vec<u8>>,
    /// What each node that was asked for simplified to.
    built: RefCell<FxHashMap<Node, u32>>,
    verbatim: bool,
}

/// Bits that depend on variables. A truth value is one bit. Terms are ordered by age.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    terms: &'t Terms,
    index: u32,
}

pub type Operands<'t> = SmallVec<[Term<'t>; 3]>;

/// A formula without the identity of its variables.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape(Vec<Node>);

impl Terms {
    /// Terms in which only constants are folded, for another solver to check without trusting the simplifier.
    pub(crate) fn verbatim() -> Terms {
        Terms { verbatim: true, ..Terms::default() }
    }

    pub fn constant(&self, bits: Bits) -> Term<'_> {
        let width = bits.width();
        self.intern(Node::Constant(bits), width, || None)
    }

    pub fn number(&self, width: u32, value: i64) -> Term<'_> {
        self.constant(Bits::from_signed(width, value))
    }

    pub fn truth(&self, truth: bool) -> Term<'_> {
        self.number(1, truth.into())
    }

    /// A new variable.
    pub fn variable(&self, width: u32) -> Term<'_> {
        let number = self.nodes.borrow().len() as u32;
        self.intern(Node::Variable { number, width }, width, || None)
    }

    /// A new variable that stands for a free choice. It is like any other, but [`Term::choices`] finds it quickly.
    pub fn choice(&self, width: u32) -> Term<'_> {
        let choice = self.variable(width);
        self.contents.borrow_mut()[choice.index as usize] = HAS_CHOICE;
        choice
    }

    /// An uninterpreted function: all that is known is that equal keys give equal values. Each width has its own
    /// tables, and the keys of one table must have the same widths.
    pub fn lookup<'t>(&'t self, table: u32, width: u32, key: &[Term<'t>]) -> Term<'t> {
        self.intern(Node::Lookup { table, width, key: key.iter().map(|part| part.index).collect() }, width, || None)
    }

    /// How many terms there are.
    pub fn count(&self) -> usize {
        self.nodes.borrow().len()
    }

    /// Applies a primitive to operands whose widths suit it.
    pub fn apply<'t>(&'t self, primitive: Primitive, operands: &[Term<'t>]) -> Term<'t> {
        let known: Option<SmallVec<[Bits; 3]>> = operands.iter().map(|operand| operand.known()).collect();
        if let Some(bits) = known.and_then(|known| primitive.apply(&known.iter().collect::<SmallVec<[_; 3]>>())) {
            return self.constant(bits);
        }
        let mut operands = Operands::from_slice(operands);
        if is_commutative(primitive) {
            operands[..2].sort_by_key(|operand| (operand.known().is_some(), operand.index));
        }
        let node = Node::Apply(primitive, operands.iter().map(|operand| operand.index).collect());
        self.intern(node, primitive.width(|position| operands[position].width()), || {
            if self.verbatim { None } else { simplify::rewrite(primitive, &operands) }
        })
    }

    pub fn all<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.truth(true), |all, next| all & next)
    }

    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.truth(false), |any, next| any | next)
    }

    pub(super) fn at(&self, index: u32) -> Term<'_> {
        Term { terms: self, index }
    }

    fn intern<'t>(&'t self, node: Node, width: u32, simpler: impl FnOnce() -> Option<Term<'t>>) -> Term<'t> {
        if let Some(index) = self.built.borrow().get(&node) {
            return self.at(*index);
        }
        let term = simpler().unwrap_or_else(|| {
            let (mut nodes, mut contents) = (self.nodes.borrow_mut(), self.contents.borrow_mut());
            let below = |own, operands: &[u32]| operands.iter().fold(own, |all, at| all | contents[*at as usize]);
            let own = match &node {
                Node::Apply(_, operands) => below(0, operands),
                Node::Lookup { key, .. } => below(HAS_LOOKUP, key),
                _ => 0,
            };
            contents.push(own);
            nodes.push((node.clone(), width));
            self.at(nodes.len() as u32 - 1)
        });
        debug_assert_eq!(term.width(), width, "{node:?} changed its width");
        self.built.borrow_mut().insert(node, term.index);
        term
    }
}

/// Whether the first two operands may be exchanged.
pub(super) fn is_commutative(primitive: Primitive) -> bool {
    use FloatOperation as Float;
    use Primitive::{Add, And, Equal, Multiply, Or, Xor};
    matches!(primitive, Add | Multiply | And | Or | Xor | Equal)
        || matches!(primitive, Primitive::Float(Float::Add | Float::Multiply | Float::MultiplyAdd | Float::Equal))
}

impl<'t> Term<'t> {
    pub fn terms(self) -> &'t Terms {
        self.terms
    }

    pub(super) fn index(self) -> u32 {
        self.index
    }

    pub fn width(self) -> u32 {
        self.terms.nodes.borrow()[self.index as usize].1
    }

    /// The value, if the term is a constant.
    pub fn known(self) -> Option<Bits> {
        match &self.terms.nodes.borrow()[self.index as usize].0 {
            Node::Constant(bits) => Some(bits.clone()),
            _ => None,
        }
    }

    /// Whether the term is this constant.
    pub fn is(self, number: i64) -> bool {
        self.known().is_some_and(|bits| bits == Bits::from_signed(bits.width(), number))
    }

    pub fn is_variable(self) -> bool {
        matches!(self.terms.nodes.borrow()[self.index as usize].0, Node::Variable { .. })
    }

    /// What the term applies to what, unless it is a constant or a variable.
    pub fn application(self) -> Option<(Primitive, Operands<'t>)> {
        match &self.terms.nodes.borrow()[self.index as usize].0 {
            Node::Apply(primitive, operands) => {
                Some((*primitive, operands.iter().map(|i| self.terms.at(*i)).collect()))
            }
            _ => None,
        }
    }

    pub(super) fn primitive(self) -> Option<Primitive> {
        self.application().map(|(primitive, _)| primitive)
    }

    /// Those of an application, or the key of a lookup.
    pub(crate) fn operands(self) -> Operands<'t> {
        match &self.terms.nodes.borrow()[self.index as usize].0 {
            Node::Apply(_, operands) | Node::Lookup { key: operands, .. } => {
                operands.iter().map(|index| self.terms.at(*index)).collect()
            }
            _ => Operands::new(),
        }
    }

    /// The table, if the term is a lookup.
    pub(crate) fn table(self) -> Option<u32> {
        match self.terms.nodes.borrow()[self.index as usize].0 {
            Node::Lookup { table, .. } => Some(table),
            _ => None,
        }
    }

    /// The same application or lookup, of other operands.
    pub(super) fn with_operands(self, operands: &[Term<'t>]) -> Term<'t> {
        match (self.primitive(), self.table()) {
            _ if *operands == *self.operands() => self,
            (Some(primitive), _) => self.terms.apply(primitive, operands),
            (_, Some(table)) => self.terms.lookup(table, self.width(), operands),
            _ => self,
        }
    }

    pub fn has_choice(self) -> bool {
        self.terms.contents.borrow()[self.index as usize] & HAS_CHOICE != 0
    }

    pub fn has_lookup(self) -> bool {
        self.terms.contents.borrow()[self.index as usize] & HAS_LOOKUP != 0
    }

    /// The two operands, if the term applies this primitive.
    pub(crate) fn as_binary(self, wanted: Primitive) -> Option<(Term<'t>, Term<'t>)> {
        self.application().filter(|(primitive, _)| *primitive == wanted).map(|(_, operands)| (operands[0], operands[1]))
    }

    /// The term that this one is the complement of.
    pub(crate) fn as_complement(self) -> Option<Term<'t>> {
        self.as_binary(Primitive::Xor).filter(|(_, mask)| mask.is(-1)).map(|(inner, _)| inner)
    }

    pub(super) fn shape(self) -> Shape {
        let (nodes, mut positions, mut shape) = (self.terms.nodes.borrow(), FxHashMap::default(), Vec::new());
        let mut pending = vec![self.index];
        while let Some(&index) = pending.last() {
            let node = match &nodes[index as usize].0 {
                Node::Apply(primitive, operands) => match operands.iter().find(|at| !positions.contains_key(*at)) {
                    Some(operand) => {
                        pending.push(*operand);
                        continue;
                    }
                    None => Node::Apply(*primitive, operands.iter().map(|operand| positions[operand]).collect()),
                },
                Node::Variable { width, .. } => Node::Variable { number: 0, width: *width },
                Node::Lookup { .. } => unreachable!("lookups are replaced before a formula is decided"),
                constant => constant.clone(),
            };
            positions.insert(index, shape.len() as u32);
            shape.push(node);
            pending.pop();
        }
        Shape(shape)
    }

    /// A constant as wide as this term.
    pub fn like(self, number: i64) -> Term<'t> {
        self.terms.number(self.width(), number)
    }

    pub fn binary(self, primitive: Primitive, other: Term<'t>) -> Term<'t> {
        self.terms.apply(primitive, &[self, other])
    }

    pub fn equals(self, other: Term<'t>) -> Term<'t> {
        self.binary(Primitive::Equal, other)
    }

    pub fn is_zero(self) -> Term<'t> {
        self.equals(self.like(0))
    }

    /// Unsigned "less than".
    pub fn below(self, other: Term<'t>) -> Term<'t> {
        self.binary(Primitive::UnsignedLess, other)
    }

    /// Signed "less than".
    pub fn less(self, other: Term<'t>) -> Term<'t> {
        self.binary(Primitive::SignedLess, other)
    }

    pub fn implies(self, other: Term<'t>) -> Term<'t> {
        !self | other
    }

    pub fn select(self, then: Term<'t>, otherwise: Term<'t>) -> Term<'t> {
        self.terms.apply(Primitive::Select, &[self, then, otherwise])
    }

    /// These bits above `low`.
    pub fn concat(self, low: Term<'t>) -> Term<'t> {
        self.binary(Primitive::Concat, low)
    }

    pub fn slice(self, low: u32, width: u32) -> Term<'t> {
        self.terms.apply(Primitive::Slice { low, width }, &[self])
    }

    pub fn bit(self, position: u32) -> Term<'t> {
        self.slice(position, 1)
    }

    pub fn sign(self) -> Term<'t> {
        self.bit(self.width() - 1)
    }

    /// Truncates, or extends with zeros.
    pub fn resize(self, width: u32) -> Term<'t> {
        match width.checked_sub(self.width()) {
            None | Some(0) => self.slice(0, width),
            Some(extra) => self.terms.number(extra, 0).concat(self),
        }
    }

    /// Truncates, or extends with copies of the sign.
    pub fn resize_signed(self, width: u32) -> Term<'t> {
        if width <= self.width() {
            self.slice(0, width)
        } else {
            self.terms.apply(Primitive::SignExtend(width), &[self])
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $primitive:ident),*) => {$(
        impl<'t> ops::$operator for Term<'t> {
            type Output = Term<'t>;

            fn $method(self, other: Term<'t>) -> Term<'t> {
                self.binary(Primitive::$primitive, other)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div UnsignedDivide, Rem rem UnsignedRemainder);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight);

impl<'t> ops::Not for Term<'t> {
    type Output = Term<'t>;

    fn not(self) -> Term<'t> {
        self ^ self.like(-1)
    }
}

impl<'t> ops::Neg for Term<'t> {
    type Output = Term<'t>;

    fn neg(self) -> Term<'t> {
        self.like(0) - self
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Term<'_> {}

impl PartialOrd for Term<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Term<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.index.cmp(&other.index)
    }
}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "t{} = {:?}", self.index, self.terms.nodes.borrow()[self.index as usize].0)
    }
}
