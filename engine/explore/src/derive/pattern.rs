//! Trees of IR operations with example constants: what a goal asks for, and what a rule's left side is made from.

use crate::tape::{WORD_BITS, mask, word};
use rulec_dsl::{Atom, Bits, Kind, Library, Opcode, Ordering, Origin, Rule, Test, Type, Value};

/// The most inputs, and the most open constants, that a pattern may have.
pub const MAX_LEAVES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// A value that nothing is known about, with its number.
    Input(usize, Type),
    /// An example of a constant, which a rule may leave open. In a vector it fills every lane.
    Example(Type, u128),
    /// A constant that is part of the shape, such as the zero of a negation.
    Literal(Type, u128),
    Member(Atom),
    Apply {
        opcode: Opcode,
        flags: u16,
        ty: Type,
        operands: Vec<Pattern>,
    },
}

impl Pattern {
    /// No bits and all bits are shapes. Any other value is an example.
    pub fn constant(ty: Type, value: u128) -> Pattern {
        let value = value & mask(ty.bits);
        if value == 0 || value == mask(ty.bits) { Pattern::Literal(ty, value) } else { Pattern::Example(ty, value) }
    }

    /// `None` if the library has no operation of this name.
    pub fn named(library: &Library, name: &str, ty: Type, operands: Vec<Pattern>) -> Option<Pattern> {
        Some(Pattern::Apply { opcode: library.opcode(name)?, flags: 0, ty, operands })
    }

    /// The pattern of a rule. `None` if it leaves a type or a constant open.
    pub fn of_rule(rule: &Rule) -> Option<Pattern> {
        Some(Pattern::of_node(rule, 0)?.renumbered())
    }

    fn of_node(rule: &Rule, index: usize) -> Option<Pattern> {
        let node = &rule.pattern[rule.original(index)];
        let is_fixed = [node.ty.element, node.ty.lanes].iter().all(|origin| matches!(origin, Origin::Fixed(_)));
        let ty = Some(node.ty.resolve(|_| Type::VOID, &[])).filter(|ty| is_fixed && ty.total_bits() <= WORD_BITS)?;
        match &node.test {
            Test::Any => Some(Pattern::Input(rule.original(index), ty)),
            Test::Literal(Value::Atom(atom)) => Some(Pattern::Member(*atom)),
            Test::Literal(Value::Number(number)) => {
                Some(Pattern::constant(ty, word(&Bits::from_signed(ty.bits, *number))))
            }
            Test::Literal(Value::Bits(bits)) => Some(Pattern::constant(ty, word(bits))),
            Test::Operation { opcode, flags, operands } => {
                let operands =
                    operands.iter().map(|operand| Pattern::of_node(rule, *operand)).collect::<Option<_>>()?;
                Some(Pattern::Apply { opcode: *opcode, flags: *flags, ty, operands })
            }
            _ => None,
        }
    }

    pub fn ty(&self) -> Type {
        match *self {
            Pattern::Input(_, ty) | Pattern::Example(ty, _) | Pattern::Literal(ty, _) | Pattern::Apply { ty, .. } => ty,
            Pattern::Member(_) => Type::ATOM,
        }
    }

    pub fn operands(&self) -> &[Pattern] {
        if let Pattern::Apply { operands, .. } = self { operands } else { &[] }
    }

    pub fn opcode(&self) -> Option<Opcode> {
        if let Pattern::Apply { opcode, .. } = self { Some(*opcode) } else { None }
    }

    /// Its operands, if its root is the operation of this name.
    pub fn as_named(&self, library: &Library, name: &str) -> Option<&[Pattern]> {
        self.opcode().filter(|opcode| library.operations[*opcode].name == name).map(|_| self.operands())
    }

    pub fn value(&self) -> Option<u128> {
        if let Pattern::Example(_, value) | Pattern::Literal(_, value) = *self { Some(value) } else { None }
    }

    /// In preorder.
    pub fn nodes(&self) -> Vec<&Pattern> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Pattern::nodes)).collect()
    }

    /// How many operations it has.
    pub fn size(&self) -> usize {
        self.nodes().iter().filter_map(|node| node.opcode()).count()
    }

    /// The type of each input, by its number.
    pub fn inputs(&self) -> Vec<Type> {
        let mut types = Vec::new();
        for node in self.nodes() {
            if let Pattern::Input(number, ty) = *node {
                types.resize(types.len().max(number + 1), Type::VOID);
                types[number] = ty;
            }
        }
        types
    }

    /// The width and the value of each example. Their order, which is preorder, numbers them.
    pub fn examples(&self) -> Vec<(u32, u128)> {
        let example =
            |node: &Pattern| if let Pattern::Example(ty, value) = *node { Some((ty.bits, value)) } else { None };
        self.nodes().into_iter().filter_map(example).collect()
    }

    /// The same with its inputs numbered from the left, so that equal shapes are equal.
    pub fn renumbered(mut self) -> Pattern {
        self.renumber(&mut Vec::new());
        self
    }

    fn renumber(&mut self, seen: &mut Vec<usize>) {
        match self {
            Pattern::Input(number, _) => {
                seen.extend((!seen.contains(number)).then_some(*number));
                *number = seen.iter().position(|old| old == number).unwrap_or(0);
            }
            Pattern::Apply { operands, .. } => operands.iter_mut().for_each(|operand| operand.renumber(seen)),
            _ => {}
        }
    }

    /// The same with another pattern in place of an input.
    pub fn substituted(&self, input: usize, part: &Pattern) -> Pattern {
        let (mut whole, first) = (self.clone(), self.inputs().len());
        let mut part = part.clone();
        part.change_inputs(&|number, ty| Pattern::Input(first + number, ty));
        whole.change_inputs(&|number, ty| if number == input { part.clone() } else { Pattern::Input(number, ty) });
        whole.renumbered()
    }

    fn change_inputs(&mut self, change: &impl Fn(usize, Type) -> Pattern) {
        match self {
            Pattern::Input(number, ty) => *self = change(*number, *ty),
            Pattern::Apply { operands, .. } => operands.iter_mut().for_each(|operand| operand.change_inputs(change)),
            _ => {}
        }
    }

    /// The most that an instruction which computes it may do. An operation that only keeps its place allows no access.
    pub fn ordering(&self, library: &Library) -> Ordering {
        let operations = self.nodes().into_iter().filter_map(Pattern::opcode).map(|opcode| &library.operations[opcode]);
        let allowed =
            operations.map(|own| if own.uses_memory { own.ordering } else { own.ordering.min(Ordering::Trapping) });
        allowed.max().unwrap_or(Ordering::Pure)
    }

    pub fn has_floats(&self) -> bool {
        self.nodes().iter().any(|node| node.ty().kind == Kind::Float)
    }

    pub fn has_vectors(&self) -> bool {
        self.nodes().iter().any(|node| node.ty().lanes > 1)
    }
}
