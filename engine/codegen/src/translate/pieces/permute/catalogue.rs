//! Finds the target's permutes: the operations on byte vectors whose meaning only moves bytes.

use rulec_dsl::{Bits, COST_UNIT, Datum, Declared, EvaluationError, Evaluator, Kind, Library, Opcode, Ordering};
use rulec_dsl::{Primitive, Type, Value, World};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The longest vector that is permuted, in bytes.
pub const LONGEST: usize = 16;
/// A constant operand is tried at every value, so it must be no wider than this.
const WIDEST_CONSTANT: u32 = 8;
/// A byte whose value does not matter, or is no byte of any input.
pub const FREE: u8 = u8::MAX;

/// One operation with one value of its constant, which is its last operand.
pub struct Permute {
    pub opcode: Opcode,
    pub ty: Type,
    pub constant: Option<Bits>,
    /// The length of each input, and whether the operation overwrites it.
    pub inputs: SmallVec<[(u8, bool); 3]>,
    /// For each byte of the result, `LONGEST` times the input that it comes from, plus its position there.
    pub bytes: SmallVec<[u8; LONGEST]>,
    /// In half instructions.
    pub cost: u32,
}

pub fn bytes_type(length: u8) -> Type {
    Type { lanes: length.into(), ..Type::int(8) }
}

/// Every permute, except those that do just what an earlier one does.
pub fn catalogue(library: &Library) -> Vec<Permute> {
    let length = |declared| match declared {
        Declared::Fixed(ty) if ty.element() == Type::int(8) && library.machine.home(ty).is_some() => {
            Some(ty.lanes as u8).filter(|_| (2..=LONGEST).contains(&ty.lanes.into()))
        }
        _ => None,
    };
    let mut permutes = Vec::new();
    for (opcode, operation) in library.operations.iter().filter(|(_, operation)| operation.ordering == Ordering::Pure) {
        let (vectors, constants) = match operation.operands.split_last() {
            Some((last, vectors)) if last.constant => match last.ty {
                Declared::Fixed(Type { kind: Kind::Int, lanes: 1, bits: bits @ ..=WIDEST_CONSTANT }) => {
                    (vectors, (0..1 << bits).map(|value| Some(Bits::new(bits, value))).collect())
                }
                _ => continue,
            },
            _ => (&operation.operands[..], vec![None]),
        };
        let inputs = vectors
            .iter()
            .map(|operand| Some((length(operand.ty)?, operand.overwritten)))
            .collect::<Option<SmallVec<_>>>();
        let (Some(inputs), Some(result)) = (inputs, length(operation.result)) else { continue };
        for constant in constants {
            let cost = (2 * operation.cost / COST_UNIT).max(1);
            let permute = Permute {
                opcode,
                ty: bytes_type(result),
                constant,
                inputs: inputs.clone(),
                bytes: SmallVec::new(),
                cost,
            };
            permutes.extend(trace(library, permute));
        }
    }
    permutes.sort_by_key(|permute| (permute.cost, permute.inputs.iter().filter(|input| input.1).count()));
    let mut seen = FxHashSet::default();
    permutes.retain(|permute| seen.insert((permute.bytes.clone(), permute.inputs.clone())));
    permutes
}

/// Runs the operation's meaning on bytes that stand for their own places.
fn trace(library: &Library, permute: Permute) -> Option<Permute> {
    let mut world = Places::default();
    let input = |(index, &(length, _)): (usize, &(u8, bool))| {
        Datum::defined(
            bytes_type(length),
            world.value((0..length).map(|byte| (index * LONGEST) as u8 + byte).collect()),
        )
    };
    let mut operands: Vec<Datum> = permute.inputs.iter().enumerate().map(input).collect();
    operands.extend(permute.constant.iter().map(|bits| Datum::defined(Type::int(bits.width()), bits.clone().into())));
    let (result, _) =
        Evaluator::default().operation(library, (permute.opcode, 0, permute.ty), &operands, &mut world).ok()?;
    let bytes = world.bytes(&result.value).filter(|_| result.poison.bits().is_some_and(Bits::is_zero))?;
    Some(Permute { bytes: bytes.into(), ..permute })
}

/// A world in which a value is a list of the places that its bytes came from.
#[derive(Default)]
struct Places(Vec<Vec<u8>>);

impl Places {
    fn value(&mut self, bytes: Vec<u8>) -> Value {
        let value = Value::Unknown { id: self.0.len() as u32, width: 8 * bytes.len() as u32 };
        self.0.push(bytes);
        value
    }

    fn bytes(&self, value: &Value) -> Option<Vec<u8>> {
        match value {
            Value::Unknown { id, .. } => Some(self.0[*id as usize].clone()),
            _ => Some(vec![FREE; whole_bytes(value.width()?.into())?]),
        }
    }

    fn moved(&self, primitive: Primitive, operands: &[&Value]) -> Option<Vec<u8>> {
        let first = self.bytes(operands[0])?;
        let window =
            |low: usize, length| first.iter().copied().skip(low).chain(std::iter::repeat(FREE)).take(length).collect();
        match primitive {
            Primitive::Concat => Some([self.bytes(operands[1])?, first].concat()),
            Primitive::Slice { low, width } => Some(window(whole_bytes(low.into())?, whole_bytes(width.into())?)),
            Primitive::ShiftRight => Some(window(whole_bytes(operands[1].bits()?.to_u64()?)?, first.len())),
            _ => None,
        }
    }
}

fn whole_bytes(bits: u64) -> Option<usize> {
    bits.is_multiple_of(8).then_some((bits / 8) as usize)
}

impl World for Places {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        let moved =
            self.moved(primitive, operands).ok_or_else(|| EvaluationError::new("this does more than move bytes"))?;
        Ok(self.value(moved))
    }
}
