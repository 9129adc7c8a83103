//! Writes a formula as an expression of the rule language.

use super::formula::{Formula, Node};
use num_bigint::BigUint;
use rulec_dsl::{Bits, FloatOperation, Primitive, Rounding};

/// Numbers up to this are counts and offsets, which read best in decimal. Larger ones are masks.
const LARGEST_DECIMAL: u64 = 4096;
/// Steps with more characters than this get a line each.
const LONGEST_LINE: usize = 70;

/// A constant that takes its width from its place.
pub fn number(bits: &Bits) -> String {
    match bits.to_i64() {
        Some(number) if bits.width() == 1 => (-number).to_string(),
        Some(number) if number.unsigned_abs() <= LARGEST_DECIMAL => number.to_string(),
        _ => format!("{:#x}", BigUint::from_bytes_le(&bits.to_bytes())),
    }
}

/// Takes the name of each input and hole. A node that is used several times gets a name of its own.
pub fn meaning(formula: &Formula, inputs: &[String], holes: &[String]) -> String {
    let mut uses = vec![0; formula.nodes.len()];
    formula.roots().for_each(|root| uses[root] += 1);
    let mut has_choice = false;
    for (index, (node, _)) in formula.nodes.iter().enumerate().rev() {
        if uses[index] > 0 {
            node.operands().iter().for_each(|&operand| uses[operand] += 1);
            has_choice |= matches!(node, Node::Apply(Primitive::Select, _));
        }
    }
    let mut speller = Speller { formula, inputs, holes, names: vec![None; uses.len()] };
    let mut steps = Vec::new();
    for (index, (node, _)) in formula.nodes.iter().enumerate() {
        // A read happens whatever is chosen, so it cannot be written in a branch.
        let is_named = match node {
            Node::Read(_) => uses[index] > 1 || has_choice,
            Node::Apply(..) => uses[index] > 1,
            _ => false,
        };
        if is_named {
            let name = format!("part{}", steps.len() + 1);
            steps.push(format!("let {name} = {}", speller.text(index)));
            speller.names[index] = Some(name);
        }
    }
    let mut roots: Vec<_> = formula.roots().map(|root| speller.text(root)).collect();
    let results = roots.split_off(roots.len() - formula.results.len());
    steps.extend(roots);
    match &results[..] {
        [] => {}
        [only] => steps.push(only.clone()),
        several => steps.push(format!("({})", several.join(", "))),
    }
    match &steps[..] {
        [only] => only.clone(),
        _ if steps.iter().map(String::len).sum::<usize>() <= LONGEST_LINE => format!("{{ {} }}", steps.join("; ")),
        _ => format!("{{\n  {}\n}}", steps.join(";\n  ")),
    }
}

struct Speller<'a> {
    formula: &'a Formula,
    inputs: &'a [String],
    holes: &'a [String],
    /// For each node.
    names: Vec<Option<String>>,
}

impl Speller<'_> {
    fn text(&self, index: usize) -> String {
        let (node, width) = &self.formula.nodes[index];
        match node {
            _ if let Some(name) = &self.names[index] => name.clone(),
            Node::Input(input) => self.inputs[*input].clone(),
            Node::Hole(hole) => self.holes[*hole].clone(),
            Node::Constant(bits) => format!("({}: i{width})", number(bits)),
            Node::Read(address) => format!("read({}, {})", self.text(*address), width / 8),
            Node::Write([address, value]) => format!("write({}, {})", self.text(*address), self.text(*value)),
            Node::Apply(Primitive::Select, parts) => {
                let [condition, then, otherwise] = [0, 1, 2].map(|part| self.text(parts[part]));
                format!("if {condition} then {then} else {otherwise}")
            }
            Node::Apply(Primitive::Concat, parts) => {
                format!("concat({}, {})", self.joined(parts[0]), self.joined(parts[1]))
            }
            Node::Apply(primitive, operands) if let Some(sign) = operator(*primitive) => {
                format!("{} {sign} {}", self.operand(operands[0]), self.operand(operands[1]))
            }
            Node::Apply(primitive, operands) => {
                let (name, numbers) = function(*primitive);
                let operands = operands.iter().map(|&operand| self.text(operand));
                format!("{name}({})", operands.chain(numbers.iter().map(u32::to_string)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// A part of a concatenation, which lists the parts of another among its own.
    fn joined(&self, index: usize) -> String {
        match &self.formula.nodes[index].0 {
            Node::Apply(Primitive::Concat, parts) if self.names[index].is_none() => {
                format!("{}, {}", self.joined(parts[0]), self.joined(parts[1]))
            }
            _ => self.text(index),
        }
    }

    /// One side of an operator. At most one is a constant, so that takes the width of the other.
    fn operand(&self, index: usize) -> String {
        match &self.formula.nodes[index].0 {
            Node::Constant(bits) => number(bits),
            Node::Apply(primitive, _)
                if self.names[index].is_none()
                    && (*primitive == Primitive::Select || operator(*primitive).is_some()) =>
            {
                format!("({})", self.text(index))
            }
            _ => self.text(index),
        }
    }
}

fn operator(primitive: Primitive) -> Option<&'static str> {
    Some(match primitive {
        Primitive::Add => "+",
        Primitive::Subtract => "-",
        Primitive::Multiply => "*",
        Primitive::UnsignedDivide => "/u",
        Primitive::SignedDivide => "/s",
        Primitive::UnsignedRemainder => "%u",
        Primitive::SignedRemainder => "%s",
        Primitive::And => "&",
        Primitive::Or => "|",
        Primitive::Xor => "^",
        Primitive::ShiftLeft => "<<",
        Primitive::ShiftRight => ">>u",
        Primitive::SignedShiftRight => ">>s",
        Primitive::Equal => "==",
        Primitive::UnsignedLess => "<u",
        Primitive::SignedLess => "<s",
        _ => return None,
    })
}

/// The built-in function for a primitive that is neither an operator nor a choice, and its arguments after the operands.
fn function(primitive: Primitive) -> (&'static str, Vec<u32>) {
    match primitive {
        Primitive::Slice { low: 0, width } => ("trunc", vec![width]),
        Primitive::Slice { low, width } => ("slice", vec![low, width]),
        Primitive::ZeroExtend(width) => ("zext", vec![width]),
        Primitive::SignExtend(width) => ("sext", vec![width]),
        Primitive::CountOnes => ("popcount", Vec::new()),
        Primitive::LeadingZeros => ("clz", Vec::new()),
        Primitive::TrailingZeros => ("ctz", Vec::new()),
        Primitive::Float(operation) => float_function(operation),
        _ => ("concat", Vec::new()),
    }
}

fn float_function(operation: FloatOperation) -> (&'static str, Vec<u32>) {
    let name = match operation {
        FloatOperation::Convert(width) => return ("float_convert", vec![width]),
        FloatOperation::ToInteger { width, signed: true } => return ("float_to_signed", vec![width]),
        FloatOperation::ToInteger { width, signed: false } => return ("float_to_unsigned", vec![width]),
        FloatOperation::FromInteger { width, signed: true } => return ("float_from_signed", vec![width]),
        FloatOperation::FromInteger { width, signed: false } => return ("float_from_unsigned", vec![width]),
        FloatOperation::Add => "float_add",
        FloatOperation::Subtract => "float_sub",
        FloatOperation::Multiply => "float_mul",
        FloatOperation::Divide => "float_div",
        FloatOperation::Remainder => "float_rem",
        FloatOperation::SquareRoot => "float_sqrt",
        FloatOperation::MultiplyAdd => "float_fma",
        FloatOperation::Less => "float_less",
        FloatOperation::Equal => "float_equal",
        FloatOperation::Round(Rounding::Down) => "float_floor",
        FloatOperation::Round(Rounding::Up) => "float_ceil",
        FloatOperation::Round(Rounding::TowardZero) => "float_trunc",
        FloatOperation::Round(Rounding::NearestEven) => "float_round_even",
        FloatOperation::Round(Rounding::NearestAway) => "float_round_away",
    };
    (name, Vec::new())
}
