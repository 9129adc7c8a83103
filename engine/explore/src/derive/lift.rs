//! Reads the meaning of an instruction or an operand as a tree of IR operations.
//!
//! The meaning is evaluated with example immediates and unknown registers, and each primitive that it applies becomes an
//! operation: `a + (b << n)` gives `add(x, shl(y, 3))`. A meaning that joins lanes is read from its first lane. The
//! tree is only a guess at a pattern that the instruction is good for, so it need not be exact.

use super::moves::{Action, MAX_PORTS, Move, Port, width};
use super::pattern::Pattern;
use super::price;
use crate::tape::{bits, mask, word};
use rulec_dsl::{EvaluationError, Evaluator, FloatOperation, Form, Kind, Library, Primitive, Type, Value, World};
use rulec_verify::random::Random;

/// Examples of immediates, from the least likely to be special.
const EXAMPLES: [u128; 9] = [3, 5, 2, 8, 4, 16, 24, 1, 0];
const ATTEMPTS: usize = 4000;
/// A tree with more operations than this does not occur in programs.
const MAX_SIZE: usize = 10;

#[derive(Clone)]
enum Step {
    Port(usize),
    Apply(Primitive, Vec<Value>),
    Read(Value),
}

/// A world that lists the steps of an evaluation.
#[derive(Default)]
struct Trace {
    steps: Vec<Step>,
    writes: Vec<(Value, Value)>,
}

impl Trace {
    fn push(&mut self, step: Step, width: u32) -> Value {
        self.steps.push(step);
        Value::Unknown { id: self.steps.len() as u32 - 1, width }
    }

    fn step(&self, value: &Value) -> Option<&Step> {
        if let Value::Unknown { id, .. } = value { self.steps.get(*id as usize) } else { None }
    }

    fn applied(&self, value: &Value) -> Option<(Primitive, &[Value])> {
        if let Step::Apply(primitive, operands) = self.step(value)? { Some((*primitive, operands)) } else { None }
    }
}

impl World for Trace {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        if let (Primitive::Slice { low, width }, Some((inner, parts))) = (primitive, self.applied(operands[0])) {
            let amount = parts.last().and_then(Value::bits).and_then(|amount| u32::try_from(amount.to_u64()?).ok());
            let skipped = match inner {
                Primitive::Slice { low, .. } => Some(low),
                Primitive::ShiftRight => {
                    amount.filter(|amount| Some(amount.saturating_add(low + width)) <= parts[0].width())
                }
                _ => None,
            };
            if let Some(skipped) = skipped.filter(|_| parts[0].bits().is_none()) {
                return self.apply(Primitive::Slice { low: low + skipped, width }, &[&parts[0].clone()]);
            }
        }
        let width = primitive.width(|position| operands[position].width().unwrap_or(1));
        Ok(self.push(Step::Apply(primitive, operands.iter().copied().cloned().collect()), width))
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Result<Value, EvaluationError> {
        Ok(self.push(Step::Read(address.clone()), 8 * bytes))
    }

    fn write(&mut self, address: &Value, value: &Value) -> Result<(), EvaluationError> {
        self.writes.push((address.clone(), value.clone()));
        Ok(())
    }
}

/// Lists of immediates that the move admits, at the positions of their ports. An operand that shifts or adds by zero
/// has a pattern of its own.
pub fn immediates(own: &Move) -> Vec<[u128; MAX_PORTS]> {
    let (random, scratch) = (&mut Random(0), &mut Vec::new());
    let attempt = |attempt: usize| {
        let mut count = 0;
        std::array::from_fn(|position| {
            let Some(&Port::Immediate(width)) = own.ports.get(position) else { return 0 };
            count += 1;
            let listed = EXAMPLES[(attempt / EXAMPLES.len().pow(count - 1) + count as usize - 1) % EXAMPLES.len()];
            (if attempt < EXAMPLES.len().pow(2) { listed } else { word(&random.integer(width)) }) & mask(width)
        })
    };
    let typical = (0..ATTEMPTS).map(attempt).find(|values| own.admits(values, scratch));
    let zeros =
        Some([0; MAX_PORTS]).filter(|zeros| own.is_operand() && typical != Some(*zeros) && own.admits(zeros, scratch));
    typical.into_iter().chain(zeros).collect()
}

/// The patterns that a move may compute, one for each type of its result that fits, and the immediates for which it does.
pub fn lift(library: &Library, own: &Move, numbers: [u128; MAX_PORTS]) -> Option<(Vec<Pattern>, Vec<i128>)> {
    let (template, mut trace) = (own.template(library)?, Trace::default());
    let input = |(position, port): (usize, &Port)| match *port {
        Port::Held(form) => Some(trace.push(Step::Port(position), width(library, form))),
        Port::Immediate(width) => Some(bits(width, numbers[position]).into()),
        Port::Member(atom) => Some(Value::Atom(atom)),
        Port::Symbol => None,
    };
    let inputs: Vec<Value> = own.ports.iter().enumerate().map(input).collect::<Option<_>>()?;
    let result = match own.action {
        Action::Variant(id) => Evaluator::default().variant(library, id, &inputs, &mut trace).ok(),
        Action::Instruction(_, index) => {
            Evaluator::default().instruction(library, template, &inputs, &mut trace).ok()?.0.get(index).cloned()
        }
        _ => return None,
    };
    let legal = library.machine.legal_types().map(|(ty, _)| ty);
    let reader = |ty: Type| Reader { library, own, trace: &trace, whole: ty, lanes: 1, left: (4 * MAX_SIZE).into() };
    let patterns: Vec<Pattern> = match (&result, &trace.writes[..]) {
        (Some(value), []) => {
            let types = legal.chain([Type::BOOL]).filter(|ty| price::holds(library, own.output, *ty));
            types.filter_map(|ty| reader(ty).result(value)).collect()
        }
        (None, [(address, value)]) => {
            let scalars = [Type::int(value.width()?)].into_iter().chain(legal.filter(|ty| ty.kind == Kind::Float));
            let types = scalars.filter(|ty| Some(ty.total_bits()) == value.width());
            types.filter_map(|ty| reader(ty).store(address, value)).collect()
        }
        _ => return None,
    };
    // Selection sees masks, and no vectors of conditions.
    let is_selected = |pattern: &Pattern| pattern.nodes().iter().all(|node| node.ty().lanes == 1 || node.ty().bits > 1);
    let patterns = patterns
        .into_iter()
        .filter(|pattern| pattern.size() <= MAX_SIZE && is_selected(pattern))
        .map(Pattern::renumbered);
    let immediates = own.ports.iter().zip(numbers).filter(|(port, _)| matches!(port, Port::Immediate(_)));
    Some((patterns.collect(), immediates.map(|(_, number)| number as i128).collect()))
}

struct Reader<'a> {
    library: &'a Library,
    own: &'a Move,
    trace: &'a Trace,
    /// The type of the result.
    whole: Type,
    /// How many lanes each value that is read stands for.
    lanes: u16,
    /// How many more steps may be read. Shared steps are read once for each use.
    left: std::cell::Cell<usize>,
}

impl Reader<'_> {
    fn apply(&self, name: &str, ty: Type, operands: Vec<Pattern>) -> Option<Pattern> {
        super::idiom::as_front_ends_write(self.library, Pattern::named(self.library, name, ty, operands)?)
    }

    fn result(mut self, value: &Value) -> Option<Pattern> {
        let mut lane = value;
        while let Some((Primitive::Concat, [_, low])) = self.trace.applied(lane).filter(|_| self.whole.lanes > 1) {
            (lane, self.lanes) = (low, self.whole.lanes);
        }
        self.read(lane, self.whole.kind).filter(|pattern| pattern.ty() == self.whole)
    }

    fn store(self, address: &Value, value: &Value) -> Option<Pattern> {
        let alignment = Pattern::Example(Type::int(32), self.whole.bytes().into());
        self.apply(
            "store",
            Type::VOID,
            vec![self.read(value, self.whole.kind)?, self.read(address, Kind::Int)?, alignment],
        )
    }

    /// Logic on whole vector registers has the type of the result.
    fn ty(&self, value: &Value, kind: Kind) -> Option<Type> {
        let bits = value.width().filter(|bits| *bits <= 128)?;
        let is_whole = self.lanes == 1 && self.whole.lanes > 1 && bits == self.whole.total_bits();
        let ty = if is_whole { Type { kind, ..self.whole } } else { Type { kind, lanes: self.lanes, bits } };
        (kind != Kind::Float || ty.fraction_bits().is_some()).then_some(ty)
    }

    fn input(&self, port: usize, ty: Type) -> Option<Pattern> {
        let Port::Held(form) = self.own.ports[port] else { return None };
        if price::holds(self.library, form, ty) {
            return Some(Pattern::Input(port, ty));
        }
        let Form::Register(class) = form else { return None };
        let held = *self.library.machine.classes[class].types.first()?;
        match ty.lanes {
            1 if held.lanes == 1 => self.apply("bitcast", ty, vec![Pattern::Input(port, held)]),
            _ if held == ty.element() => self.apply("splat", ty, vec![Pattern::Input(port, held)]),
            _ => None,
        }
    }

    fn read(&self, value: &Value, kind: Kind) -> Option<Pattern> {
        self.left.set(self.left.get().checked_sub(1)?);
        let ty = self.ty(value, kind)?;
        let Some(step) = self.trace.step(value) else { return Some(Pattern::constant(ty, word(value.bits()?))) };
        match step {
            Step::Port(port) => self.input(*port, ty),
            Step::Read(_) if self.lanes > 1 => {
                let scalar = Reader { lanes: 1, whole: ty.element(), left: self.left.clone(), ..*self };
                self.apply("splat", ty, vec![scalar.read(value, kind)?])
            }
            Step::Read(address) => {
                let alignment = Pattern::Example(Type::int(32), ty.bytes().into());
                self.apply("load", ty, vec![self.read(address, Kind::Int)?, alignment])
            }
            Step::Apply(Primitive::Float(operation), operands) => self.float(*operation, operands, ty),
            Step::Apply(Primitive::Slice { low, .. }, operands) => self.slice(&operands[0], *low, ty),
            Step::Apply(Primitive::Select, operands) => {
                let kinds = operands.iter().zip([Kind::Int, kind, kind]);
                self.apply("select", ty, kinds.map(|(own, kind)| self.read(own, kind)).collect::<Option<_>>()?)
            }
            Step::Apply(primitive, operands) if kind == Kind::Float => self.sign(*primitive, operands, ty),
            Step::Apply(primitive, operands) => self.integer(*primitive, operands, ty),
        }
    }

    fn all(&self, values: &[Value], kind: Kind) -> Option<Vec<Pattern>> {
        values.iter().map(|value| self.read(value, kind)).collect()
    }

    fn compare(&self, name: &str, predicate: &str, operands: Vec<Pattern>, ty: Type) -> Option<Pattern> {
        self.apply(name, ty, [vec![Pattern::Member(self.library.atom(predicate)?)], operands].concat())
    }

    /// In a vector, a slice of a register is its first lane, or that of its upper half.
    fn slice(&self, whole: &Value, low: u32, ty: Type) -> Option<Pattern> {
        if let (Some(Step::Port(port)), true) = (self.trace.step(whole), ty.lanes > 1) {
            let double = Type { lanes: 2 * ty.lanes, ..ty };
            return match whole.width()? {
                bits if bits == ty.total_bits() && low == 0 => self.input(*port, ty),
                bits if bits == double.total_bits() && (low == 0 || low == ty.total_bits()) => {
                    self.apply(if low == 0 { "lower_half" } else { "upper_half" }, ty, vec![self.input(*port, double)?])
                }
                _ => None,
            };
        }
        let mut part = self
            .read(whole, Kind::Int)
            .filter(|part| ty.kind == Kind::Int && part.as_named(self.library, "bitcast").is_none())?;
        if low > 0 {
            part = self.apply("lshr", part.ty(), vec![part.clone(), Pattern::constant(part.ty(), low.into())])?;
        }
        if part.ty() == ty { Some(part) } else { self.apply("trunc", ty, vec![part]) }
    }

    /// A float whose sign is flipped or cleared.
    fn sign(&self, primitive: Primitive, operands: &[Value], ty: Type) -> Option<Pattern> {
        let is = |value: &Value, number: u128| value.bits().is_some_and(|bits| word(bits) == number);
        match (primitive, operands, self.trace.applied(&operands[0])) {
            (Primitive::Xor, [value, sign], _) if is(sign, 1 << (ty.bits - 1)) => {
                self.apply("fneg", ty, vec![self.read(value, Kind::Float)?])
            }
            (Primitive::ShiftRight, [_, back], Some((Primitive::ShiftLeft, [value, out])))
                if is(back, 1) && is(out, 1) =>
            {
                self.apply("fabs", ty, vec![self.read(value, Kind::Float)?])
            }
            _ => None,
        }
    }

    fn float(&self, operation: FloatOperation, operands: &[Value], ty: Type) -> Option<Pattern> {
        let (name, from, to) = match operation {
            FloatOperation::Less => return self.compare("fcmp", "olt", self.all(operands, Kind::Float)?, ty),
            FloatOperation::Equal => return self.compare("fcmp", "oeq", self.all(operands, Kind::Float)?, ty),
            FloatOperation::Add => ("fadd", Kind::Float, Kind::Float),
            FloatOperation::Subtract => ("fsub", Kind::Float, Kind::Float),
            FloatOperation::Multiply => ("fmul", Kind::Float, Kind::Float),
            FloatOperation::Divide => ("fdiv", Kind::Float, Kind::Float),
            FloatOperation::SquareRoot => ("sqrt", Kind::Float, Kind::Float),
            FloatOperation::MultiplyAdd => ("fma", Kind::Float, Kind::Float),
            FloatOperation::Convert(to) if operands[0].width()? < to => ("fpext", Kind::Float, Kind::Float),
            FloatOperation::Convert(_) => ("fptrunc", Kind::Float, Kind::Float),
            FloatOperation::ToInteger { signed, .. } => {
                (if signed { "fptosi" } else { "fptoui" }, Kind::Float, Kind::Int)
            }
            FloatOperation::FromInteger { signed, .. } => {
                (if signed { "sitofp" } else { "uitofp" }, Kind::Int, Kind::Float)
            }
            FloatOperation::Round(rounding) => (super::idiom::rounding_name(rounding), Kind::Float, Kind::Float),
            FloatOperation::Remainder => ("frem", Kind::Float, Kind::Float),
        };
        self.apply(name, Some(ty).filter(|_| ty.kind == to)?, self.all(operands, from)?)
    }

    fn integer(&self, primitive: Primitive, operands: &[Value], ty: Type) -> Option<Pattern> {
        let parts = self.all(operands, Kind::Int)?;
        let name = match primitive {
            Primitive::Equal => return self.compare("icmp", "eq", parts, ty),
            Primitive::UnsignedLess => return self.compare("icmp", "ult", parts, ty),
            Primitive::SignedLess => return self.compare("icmp", "slt", parts, ty),
            Primitive::Concat => {
                let [high, low] = [0, 1].map(|index| self.apply("zext", ty, vec![parts[index].clone()]));
                let high = self.apply("shl", ty, vec![high?, Pattern::constant(ty, parts[1].ty().bits.into())])?;
                return self.apply("or", ty, vec![high, low?]);
            }
            Primitive::Add => "add",
            Primitive::Subtract => "sub",
            Primitive::Multiply => "mul",
            Primitive::UnsignedDivide => "udiv",
            Primitive::SignedDivide => "sdiv",
            Primitive::UnsignedRemainder => "urem",
            Primitive::SignedRemainder => "srem",
            Primitive::And => "and",
            Primitive::Or => "or",
            Primitive::Xor => "xor",
            Primitive::ShiftLeft => "shl",
            Primitive::ShiftRight => "lshr",
            Primitive::SignedShiftRight => "ashr",
            Primitive::ZeroExtend(_) => "zext",
            Primitive::SignExtend(_) => "sext",
            Primitive::CountOnes => "ctpop",
            Primitive::LeadingZeros => "ctlz",
            Primitive::TrailingZeros => "cttz",
            _ => return None,
        };
        self.apply(name, ty, parts)
    }
}
