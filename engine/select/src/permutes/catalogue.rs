//! Finds the target's permutes: the operations on byte vectors whose meaning only moves bytes.

use rulec_dsl::{
    Bits, COST_UNIT, Datum, Declared, EvaluationError, Evaluator, Kind, Library, Opcode, Operand, Ordering, Primitive,
    Type, Value, World,
};
use rulec_rewrite::{Graph, Id, Node, RuleSet};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// The longest vector that is permuted, in bytes.
pub const LONGEST: usize = 16;

/// Constant operands are tried at every value, so together they must be no wider than this.
const CONSTANT_BITS: u32 = 8;

/// A byte whose value does not matter, or is no byte of any input.
pub const FREE: u8 = u8::MAX;

/// One operation with one value for each of its constants, which are its last operands.
#[derive(Serialize, Deserialize)]
pub struct Permute {
    pub opcode: Opcode,
    pub ty: Type,
    pub constants: Vec<Bits>,
    /// The length of each input, and whether the operation overwrites it.
    pub inputs: SmallVec<[(u8, bool); 3]>,
    /// For each byte of the result, `LONGEST` times the input that it comes from, plus its position there.
    pub bytes: SmallVec<[u8; LONGEST]>,
    /// In instructions.
    pub cost: u32,
}

impl Permute {
    pub fn overwritten(&self) -> usize {
        self.inputs.iter().filter(|input| input.1).count()
    }
}

pub fn bytes_type(length: u8) -> Type {
    Type { lanes: length.into(), ..Type::int(8) }
}

/// Every permute that the target can lower, except those that do just what an earlier one does.
pub fn catalogue(rules: &RuleSet) -> Vec<Permute> {
    let Some(entry) = &rules.permute_cache else { return find_permutes(rules) };
    entry.read().unwrap_or_else(|| {
        let permutes = find_permutes(rules);
        entry.write(&permutes);
        permutes
    })
}

fn find_permutes(rules: &RuleSet) -> Vec<Permute> {
    let (library, mut graph, mut permutes) = (&rules.library, Graph::new(rules), Vec::new());
    let length = |declared| match declared {
        Declared::Fixed(ty) if ty.element() == Type::int(8) && rules.home(ty).is_some() => {
            Some(ty.lanes as u8).filter(|_| (2..=LONGEST).contains(&ty.lanes.into()))
        }
        _ => None,
    };
    for (opcode, operation) in library.operations.iter().filter(|(_, operation)| operation.ordering == Ordering::Pure) {
        let (vectors, constants) =
            operation.operands.split_at(operation.operands.partition_point(|each| !each.constant));
        let inputs: Option<SmallVec<[_; 3]>> =
            vectors.iter().map(|each| Some((length(each.ty)?, each.overwritten))).collect();
        let (Some(inputs), Some(result)) = (inputs, length(operation.result)) else { continue };
        let (ty, cost) = (bytes_type(result), operation.cost.div_ceil(COST_UNIT).max(1));
        let values: Vec<Id> = inputs.iter().map(|input| graph.opaque(bytes_type(input.0))).collect();
        for constants in choices(constants).unwrap_or_default() {
            let numbers = constants.iter().map(|bits| graph.constant(Type::int(bits.width()), bits.clone().into()));
            let operands: Vec<Id> = values.iter().copied().chain(numbers).collect();
            if graph.can_compute(Node::new(opcode, ty, &operands)) {
                let (inputs, bytes) = (inputs.clone(), SmallVec::new());
                permutes.extend(trace(library, Permute { opcode, ty, constants, inputs, bytes, cost }));
            }
        }
    }
    permutes.sort_by_key(|permute| (permute.cost, permute.overwritten()));
    let mut seen = FxHashSet::default();
    permutes.retain(|permute| seen.insert((permute.bytes.clone(), permute.inputs.clone())));
    permutes
}

/// Every way to give values to some constant operands, unless they are too many.
fn choices(operands: &[Operand]) -> Option<Vec<Vec<Bits>>> {
    let width = |operand: &Operand| match operand.ty {
        Declared::Fixed(Type { kind: Kind::Int, lanes: 1, bits }) if operand.constant => Some(bits),
        _ => None,
    };
    let widths: Vec<u32> = operands.iter().map(width).collect::<Option<_>>()?;
    let choice = |mut code: u64| {
        let next = |&width: &u32| {
            let value = code % (1 << width);
            code >>= width;
            Bits::new(width, value)
        };
        widths.iter().map(next).collect()
    };
    let total: u32 = widths.iter().sum();
    (total <= CONSTANT_BITS).then(|| (0..1 << total).map(choice).collect())
}

/// Runs the operation's meaning on bytes that stand for their own places.
fn trace(library: &Library, permute: Permute) -> Option<Permute> {
    let mut world = ByteOrigins::default();
    let input = |(index, &(length, _)): (usize, &(u8, bool))| {
        let places = (0..length).map(|byte| (index * LONGEST) as u8 + byte).collect();
        Datum::defined(bytes_type(length), world.value(places))
    };
    let mut operands: Vec<Datum> = permute.inputs.iter().enumerate().map(input).collect();
    operands.extend(permute.constants.iter().map(|bits| Datum::defined(Type::int(bits.width()), bits.clone().into())));
    let (result, _) =
        Evaluator::default().operation(library, (permute.opcode, 0, permute.ty), &operands, &mut world).ok()?;
    let bytes = world.bytes(&result.value).filter(|_| result.poison.bits().is_some_and(Bits::is_zero))?;
    Some(Permute { bytes: SmallVec::from_slice(&bytes), ..permute })
}

type Places = SmallVec<[u8; 2 * LONGEST]>;

/// A world in which a value is a list of the places that its bytes came from.
#[derive(Default)]
struct ByteOrigins(Vec<Places>);

impl ByteOrigins {
    fn value(&mut self, bytes: Places) -> Value {
        let value = Value::Unknown { id: self.0.len() as u32, width: 8 * bytes.len() as u32 };
        self.0.push(bytes);
        value
    }

    fn bytes(&self, value: &Value) -> Option<Places> {
        match value {
            Value::Unknown { id, .. } => Some(Places::from_slice(&self.0[*id as usize])),
            _ => Some(smallvec![FREE; whole_bytes(value.width()?.into())?]),
        }
    }

    fn moved(&self, primitive: Primitive, operands: &[&Value]) -> Option<Places> {
        let first = self.bytes(operands[0])?;
        let window =
            |low: usize, length| first.iter().copied().skip(low).chain(std::iter::repeat(FREE)).take(length).collect();
        match primitive {
            Primitive::Concat => {
                let mut all = self.bytes(operands[1])?;
                all.extend_from_slice(&first);
                Some(all)
            }
            Primitive::Slice { low, width } => Some(window(whole_bytes(low.into())?, whole_bytes(width.into())?)),
            Primitive::ShiftRight => Some(window(whole_bytes(operands[1].bits()?.to_u64()?)?, first.len())),
            _ => None,
        }
    }
}

fn whole_bytes(bits: u64) -> Option<usize> {
    bits.is_multiple_of(8).then_some((bits / 8) as usize)
}

impl World for ByteOrigins {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        let moved =
            self.moved(primitive, operands).ok_or_else(|| EvaluationError::new("this does more than move bytes"))?;
        Ok(self.value(moved))
    }
}
