//! What a shape computes: the meanings of its instructions, evaluated on unknowns into one graph of primitives.

use super::shape::{Part, Shape};
use rulec_dsl::{Bits, EvaluationError, Evaluator, FloatOperation, Library, Ordering, Primitive, Value, World};
use smallvec::{SmallVec, smallvec};
use std::fmt::Write;

type Evaluated<T = Value> = Result<T, EvaluationError>;

/// A larger meaning would be no use to a reader. This is room for a few instructions on sixteen lanes.
const MAX_NODES: usize = 400;

/// Operands are positions of earlier nodes.
#[derive(PartialEq)]
pub enum Node {
    Input(usize),
    Hole(usize),
    Constant(Bits),
    Apply(Primitive, SmallVec<[usize; 3]>),
    Read(usize),
    /// An address and a value.
    Write([usize; 2]),
}

impl Node {
    pub fn operands(&self) -> &[usize] {
        match self {
            Node::Apply(_, operands) => operands,
            Node::Read(address) => std::slice::from_ref(address),
            Node::Write(operands) => operands,
            _ => &[],
        }
    }
}

#[derive(Default)]
pub struct Formula {
    /// Each with its width. No two are equal.
    pub nodes: Vec<(Node, u32)>,
    pub results: Vec<usize>,
    pub access: Option<usize>,
}

/// A formula up to the names of its variables and the order of commutative operands.
pub struct Canonical {
    pub key: String,
    /// The shape's, in the order in which the key has them. Formulas with one key correspond by these.
    pub inputs: Vec<usize>,
    pub holes: Vec<usize>,
}

impl Formula {
    /// Each hole has a value or is left open. `None` if no single instruction can be given that meaning: it has several
    /// accesses or an event, or it needs to know a hole.
    pub fn of(library: &Library, shape: &Shape, holes: &[Option<i64>]) -> Option<Formula> {
        let mut composer =
            Composer { library, shape, holes, evaluator: Evaluator::default(), formula: Formula::default() };
        for root in &shape.roots {
            for value in composer.values(root).ok()? {
                let result = composer.formula.node_of(&value).ok()?;
                composer.formula.results.push(result);
            }
        }
        Some(composer.formula)
    }

    /// The nodes that all others serve.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        let write = self.access.filter(|&access| matches!(self.nodes[access].0, Node::Write(_)));
        write.into_iter().chain(self.results.iter().copied())
    }

    /// `None` if the formula ignores an input or an open hole of the shape that it is made from.
    pub fn canonical(&self, library: &Library, shape: &Shape, open_holes: usize) -> Option<Canonical> {
        let mut outlines: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for index in 0..self.nodes.len() {
            let operands = self.sorted_operands(index, &outlines).into_iter().map(|operand| outlines[operand]);
            let words = self.label(shape, index).into_bytes().into_iter().map(u64::from).chain(operands);
            // FNV-1a, which is the same on every machine.
            outlines.push(words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3)));
        }
        let (key, mut visited) = (format!("{:?}", shape.outputs(library)), Vec::new());
        let mut canonical = Canonical { key, inputs: Vec::new(), holes: Vec::new() };
        self.roots().for_each(|root| self.visit(shape, root, &outlines, &mut visited, &mut canonical));
        (canonical.inputs.len() == shape.inputs.len() && canonical.holes.len() == open_holes).then_some(canonical)
    }

    /// What a node is, without its operands and without telling variables of one kind apart.
    fn label(&self, shape: &Shape, index: usize) -> String {
        match &self.nodes[index] {
            (Node::Input(input), _) => format!("{:?}", shape.inputs[*input]),
            (Node::Hole(_), width) => format!("#{width}"),
            (Node::Constant(bits), width) => format!("{:x?}:{width}", bits.to_bytes()),
            (Node::Apply(primitive, _), _) => format!("{primitive:?}"),
            (Node::Read(_), width) => format!("read{width}"),
            (Node::Write(_), _) => "write".to_owned(),
        }
    }

    /// `outlines` are hashes of the labels of each node and all below it.
    fn sorted_operands(&self, index: usize, outlines: &[u64]) -> SmallVec<[usize; 3]> {
        use Primitive::{Add, And, Equal, Float, Multiply, Or, Xor};
        let node = &self.nodes[index].0;
        let mut operands = SmallVec::from_slice(node.operands());
        if let Node::Apply(
            Add | Multiply | And | Or | Xor | Equal | Float(FloatOperation::Add | FloatOperation::Multiply),
            _,
        ) = node
        {
            operands.sort_by_key(|&operand| outlines[operand]);
        }
        operands
    }

    fn visit(&self, shape: &Shape, index: usize, outlines: &[u64], visited: &mut Vec<usize>, into: &mut Canonical) {
        if let Some(earlier) = visited.iter().position(|&own| own == index) {
            _ = write!(into.key, "@{earlier};");
            return;
        }
        visited.push(index);
        into.key += &self.label(shape, index);
        match self.nodes[index].0 {
            Node::Input(input) => into.inputs.push(input),
            Node::Hole(hole) => into.holes.push(hole),
            _ => {}
        }
        into.key.push('(');
        for operand in self.sorted_operands(index, outlines) {
            self.visit(shape, operand, outlines, visited, into);
        }
        into.key.push(')');
    }

    fn add(&mut self, node: Node, width: u32) -> Evaluated<usize> {
        let wanted = (node, width);
        match self.nodes.iter().position(|own| *own == wanted) {
            Some(index) => Ok(index),
            None if self.nodes.len() == MAX_NODES => Err(EvaluationError::new("the meaning is too large")),
            None => {
                self.nodes.push(wanted);
                Ok(self.nodes.len() - 1)
            }
        }
    }

    fn unknown(&mut self, node: Node, width: u32) -> Evaluated {
        Ok(Value::Unknown { id: self.add(node, width)? as u32, width })
    }

    fn node_of(&mut self, value: &Value) -> Evaluated<usize> {
        match value {
            Value::Unknown { id, .. } => Ok(*id as usize),
            Value::Bits(bits) => self.add(Node::Constant(bits.clone()), bits.width()),
            _ => Err(EvaluationError::new("a value has no width")),
        }
    }

    /// Some bits of a node, from the deepest node that has them all. So a lane of a vector is what was computed for it.
    fn slice(&mut self, index: usize, low: u32, width: u32) -> Evaluated {
        let has_all = |part: usize, low: u32| (low + width <= self.nodes[part].1).then_some((part, low));
        let deeper = match &self.nodes[index] {
            (Node::Constant(bits), _) => return Ok(bits.slice(low, width).into()),
            (_, whole) if *whole == width => return Ok(Value::Unknown { id: index as u32, width }),
            (Node::Apply(Primitive::Slice { low: start, .. }, parts), _) => has_all(parts[0], start + low),
            (Node::Apply(Primitive::ZeroExtend(_) | Primitive::SignExtend(_), parts), _) => has_all(parts[0], low),
            (Node::Apply(Primitive::Concat, parts), _) => match low.checked_sub(self.nodes[parts[1]].1) {
                Some(rest) => has_all(parts[0], rest),
                None => has_all(parts[1], low),
            },
            (Node::Apply(Primitive::ShiftRight, parts), _) if let Node::Constant(by) = &self.nodes[parts[1]].0 => {
                by.to_u64().and_then(|by| has_all(parts[0], u32::from(u16::try_from(by).ok()?) + low))
            }
            _ => None,
        };
        match deeper {
            Some((part, low)) => self.slice(part, low, width),
            None => self.unknown(Node::Apply(Primitive::Slice { low, width }, smallvec![index]), width),
        }
    }

    fn add_access(&mut self, node: Node, width: u32) -> Evaluated {
        let index = self.add(node, width)?;
        match self.access.replace(index) {
            Some(_) => Err(EvaluationError::new("there are several accesses")),
            None => Ok(Value::Unknown { id: index as u32, width }),
        }
    }
}

impl World for Formula {
    /// A zero that changes nothing is dropped, so that a shape with such a constant is the same as one without.
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        use Primitive::{Add, Or, ShiftLeft, ShiftRight, SignedShiftRight, Subtract, Xor};
        let is_zero = |value: &Value| value.bits().is_some_and(Bits::is_zero);
        match (primitive, operands) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | SignedShiftRight, &[kept, zero])
            | (Add | Or | Xor, &[zero, kept])
                if is_zero(zero) =>
            {
                Ok(kept.clone())
            }
            (Primitive::Slice { low, width }, &[&Value::Unknown { id, .. }]) => self.slice(id as usize, low, width),
            _ => {
                let nodes = operands.iter().map(|operand| self.node_of(operand)).collect::<Evaluated<_>>()?;
                let width = primitive.width(|position| operands[position].width().unwrap_or(0));
                self.unknown(Node::Apply(primitive, nodes), width)
            }
        }
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Evaluated {
        let address = self.node_of(address)?;
        self.add_access(Node::Read(address), 8 * bytes)
    }

    fn write(&mut self, address: &Value, value: &Value) -> Evaluated<()> {
        let operands = [self.node_of(address)?, self.node_of(value)?];
        self.add_access(Node::Write(operands), 0).map(drop)
    }
}

struct Composer<'a> {
    library: &'a Library,
    shape: &'a Shape,
    holes: &'a [Option<i64>],
    evaluator: Evaluator,
    formula: Formula,
}

impl Composer<'_> {
    /// Only an instruction at a root has other than one.
    fn values(&mut self, part: &Part) -> Evaluated<Vec<Value>> {
        let (library, shape) = (self.library, self.shape);
        Ok(vec![match part {
            &Part::Input(index) => {
                self.formula.unknown(Node::Input(index), library.machine.classes[shape.inputs[index]].bits)?
            }
            &Part::Hole(index) => match self.holes[index] {
                Some(number) => Bits::from_signed(shape.holes[index], number).into(),
                None => self.formula.unknown(Node::Hole(index), shape.holes[index])?,
            },
            &Part::Atom(atom) => Value::Atom(atom),
            Part::Variant(id, parts) => {
                let inputs = self.inputs(parts)?;
                self.evaluator.variant(library, *id, &inputs, &mut self.formula)?
            }
            Part::Instruction(id, parts) => {
                let (template, inputs) = (&library.instructions[*id], self.inputs(parts)?);
                let before = self.formula.access;
                let (results, _) = self.evaluator.instruction(library, template, &inputs, &mut self.formula)?;
                if template.ordering >= Ordering::Reading && self.formula.access == before {
                    return Err(EvaluationError::new("it is ordered for a reason that its meaning does not show"));
                }
                return Ok(results);
            }
        }])
    }

    fn inputs(&mut self, parts: &[Part]) -> Evaluated<Vec<Value>> {
        Ok(parts.iter().map(|part| self.values(part)).collect::<Evaluated<Vec<_>>>()?.concat())
    }
}
