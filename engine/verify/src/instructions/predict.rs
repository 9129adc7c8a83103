//! Works out from an instruction's meaning what a probe must leave in its record.

use super::layout::Layout;
use super::program::{Addresses, DATA_SYMBOLS, LANDING_SYMBOL};
use rulec_codegen::{Operand, Statement, Target};
use rulec_dsl::{Bits, EvaluationError, Evaluator, FloatOperation, Primitive, Value, World};
use std::ops::Range;

type Evaluated<T = Value> = Result<T, EvaluationError>;

/// The addresses that the linker chose.
#[derive(Clone, Copy, Default)]
pub struct Linked {
    pub memory: u64,
    pub thread_offset: u64,
}

/// What happens after the instruction.
#[derive(Clone, Debug, PartialEq)]
pub enum Flow {
    Next,
    Jump(u64),
    Trap,
    /// An event that a test cannot observe, by its name.
    Other(String),
}

pub struct Prediction {
    pub record: Vec<u8>,
    /// The bits of the record that are known.
    pub known: Vec<u8>,
    pub flow: Flow,
    /// It can jump, even if it does not this time.
    pub has_destination: bool,
    /// How many return addresses it pushes, if a call does that. A return takes one off.
    pub pushes: i32,
    pub undefined: bool,
    /// The first address that is outside the memory.
    pub stray: Option<u64>,
}

/// One statement in the linked program.
pub struct Probe<'a> {
    pub target: &'a Target,
    pub layout: &'a Layout,
    pub linked: Linked,
    pub statement: &'a Statement,
    pub addresses: Addresses,
}

/// Follows every computation on values that come from the record, in order to see which NaNs are made on the way.
struct Surroundings {
    values: Vec<Bits>,
    /// Whether what the meaning leaves open is all ones, rather than zeros and the default NaN.
    ones: bool,
    memory: Vec<u8>,
    memory_address: u64,
    stray: Option<u64>,
    events: Vec<Vec<Value>>,
}

impl Probe<'_> {
    /// The prediction for one way to settle what the meaning leaves open.
    pub fn predict(&self, before: &[u8], ones: bool, evaluator: &mut Evaluator) -> Evaluated<Prediction> {
        let (library, statement) = (&self.target.rules.library, self.statement);
        let template = &library.instructions[statement.instruction];
        let (memory, memory_address) = (before[self.layout.memory.clone()].to_vec(), self.linked.memory);
        let mut world = Surroundings { values: vec![], ones, memory, memory_address, stray: None, events: vec![] };
        let (record, known) = (before.to_vec(), vec![u8::MAX; before.len()]);
        let mut prediction = Prediction {
            record,
            known,
            flow: Flow::Next,
            has_destination: false,
            pushes: 0,
            undefined: false,
            stray: None,
        };
        prediction.forget(Some(self.layout.landed.clone()));
        for (class, slot) in &self.layout.state {
            let bits = library.machine.classes[*class].bits;
            prediction.set(Some(slot.clone()), &Bits::from_bytes(bits, &before[slot.clone()]));
        }
        template.clobbers.iter().for_each(|register| prediction.forget(self.layout.register(*register)));
        for (output, operand) in template.outputs.iter().zip(&statement.outputs) {
            if let Operand::Register(_, register) = *operand {
                prediction.forget(self.layout.sole_whole(self.target, register));
            }
            if let (Some(bank), &Operand::Register(_, register)) = (output.enclosing, operand) {
                prediction.forget(
                    self.target.registers.aligned(register, bank).and_then(|whole| self.layout.register(whole)),
                );
            }
        }
        template.clobbered_state.iter().for_each(|class| prediction.forget(self.layout.state(*class)));
        statement.outputs[template.results..].iter().for_each(|temporary| prediction.forget(self.slot(temporary)));
        if let Some(condition) = &statement.predicate {
            let holds = self.value(condition, before, evaluator, &mut world)?;
            if world.bits(&holds)?.is_zero() {
                return Ok(prediction);
            }
        }
        let inputs = statement.inputs.iter().map(|input| self.value(input, before, evaluator, &mut world));
        let inputs = inputs.collect::<Evaluated<Vec<_>>>()?;
        let (results, undefined) = evaluator.instruction(library, template, &inputs, &mut world)?;
        for (result, output) in results.iter().zip(&statement.outputs) {
            prediction.set(self.slot(output), &world.bits(result)?);
        }
        for event in &world.events {
            self.follow(event, before, &world, &mut prediction)?;
        }
        prediction.record[self.layout.memory.clone()].copy_from_slice(&world.memory);
        Ok(Prediction { undefined: !world.bits(&undefined)?.is_zero(), stray: world.stray, ..prediction })
    }

    pub fn slot(&self, operand: &Operand) -> Option<Range<usize>> {
        match *operand {
            Operand::Register(_, register) => self.layout.register(register),
            Operand::State(class) => self.layout.state(class),
            _ => None,
        }
    }

    /// The events are those of the operations that lowering must provide.
    fn follow(
        &self,
        event: &[Value],
        before: &[u8],
        world: &Surroundings,
        prediction: &mut Prediction,
    ) -> Evaluated<()> {
        let Some((&Value::Atom(name), values)) = event.split_first() else { return Ok(()) };
        let link = self.layout.register(self.layout.carrier);
        let to = |address| Ok(Flow::Jump(world.address(address)?));
        let name = self.target.rules.library.atoms[name].trim_matches('"');
        prediction.has_destination |= matches!(name, "jump" | "call" | "branch");
        prediction.pushes = i32::from(name == "call") - i32::from(name == "return");
        prediction.flow = match (name, values) {
            ("jump", [address]) => to(address)?,
            ("call", [address]) => {
                prediction.forget(link);
                to(address)?
            }
            ("branch", [condition, address]) if !world.bits(condition)?.is_zero() => to(address)?,
            ("return", []) => Flow::Jump(word(&before[link.unwrap_or_default()])),
            ("trap" | "debugtrap", _) => Flow::Trap,
            ("branch", [_, _]) | ("fence" | "ordering" | "prefetch", _) => return Ok(()),
            (name, _) => Flow::Other(name.to_owned()),
        };
        Ok(())
    }

    fn value(
        &self,
        operand: &Operand,
        before: &[u8],
        evaluator: &mut Evaluator,
        world: &mut Surroundings,
    ) -> Evaluated {
        let library = &self.target.rules.library;
        match operand {
            Operand::Register(class, _) | Operand::State(class) => {
                let bytes = &before[self.slot(operand).unwrap_or_default()];
                Ok(world.keep(Bits::from_bytes(library.machine.classes[*class].bits, bytes)))
            }
            Operand::Constant(value) => Ok(value.clone()),
            Operand::Symbol(name) => {
                let address = match DATA_SYMBOLS.iter().find(|(known, _)| known == name) {
                    Some((_, offset)) => self.linked.memory + offset,
                    None if name == LANDING_SYMBOL => self.addresses.landing,
                    None => self.linked.thread_offset,
                };
                Ok(Bits::new(library.machine.address_bits, address).into())
            }
            Operand::Variant(variant, inputs) => {
                let inputs = inputs.iter().map(|input| self.value(input, before, evaluator, world));
                let inputs = inputs.collect::<Evaluated<Vec<_>>>()?;
                evaluator.variant(library, *variant, &inputs, world)
            }
        }
    }
}

/// A little-endian number of up to eight bytes.
pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

impl Prediction {
    fn forget(&mut self, slot: Option<Range<usize>>) {
        self.known[slot.unwrap_or_default()].fill(0);
    }

    /// Sets the low bits of a slot. The others may be anything.
    fn set(&mut self, slot: Option<Range<usize>>, value: &Bits) {
        let Some(slot) = slot else { return };
        let width = 8 * slot.len() as u32;
        self.record[slot.clone()].copy_from_slice(&value.slice(0, width).to_bytes());
        self.known[slot].copy_from_slice(&Bits::from_signed(value.width(), -1).slice(0, width).to_bytes());
    }

    /// Forgets the bits that another way to settle the meaning changes.
    pub fn merge(&mut self, other: &Prediction) {
        for (known, (own, other)) in self.known.iter_mut().zip(self.record.iter().zip(&other.record)) {
            *known &= !(own ^ other);
        }
    }

    pub fn agrees(&self, after: &[u8], slot: Range<usize>) -> bool {
        slot.into_iter().all(|index| (self.record[index] ^ after[index]) & self.known[index] == 0)
    }
}

impl Surroundings {
    fn keep(&mut self, bits: Bits) -> Value {
        let width = bits.width();
        if !self.ones || width == 1 {
            return bits.into();
        }
        self.values.push(bits);
        Value::Unknown { id: self.values.len() as u32 - 1, width }
    }

    fn bits(&self, value: &Value) -> Evaluated<Bits> {
        match value {
            Value::Bits(bits) => Ok(bits.clone()),
            Value::Unknown { id, .. } => Ok(self.values[*id as usize].clone()),
            _ => Err(EvaluationError::new("expected a value with a width")),
        }
    }

    fn address(&self, value: &Value) -> Evaluated<u64> {
        Ok(word(&self.bits(value)?.to_bytes()))
    }

    fn place(&mut self, address: &Value, bytes: usize) -> Evaluated<Option<&mut [u8]>> {
        let address = self.address(address)?;
        let start = address.wrapping_sub(self.memory_address).min(self.memory.len() as u64) as usize;
        let place = self.memory.get_mut(start..start + bytes);
        self.stray = self.stray.or(place.is_none().then_some(address));
        Ok(place)
    }
}

impl World for Surroundings {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        let operands = operands.iter().map(|operand| self.bits(operand)).collect::<Evaluated<Vec<_>>>()?;
        let result = primitive.apply(&operands.iter().collect::<Vec<_>>());
        let result = result.ok_or_else(|| EvaluationError::new(format!("cannot compute {primitive:?}")))?;
        let is_float = matches!(primitive, Primitive::Float(kind) if !matches!(kind, FloatOperation::ToInteger { .. }));
        let equals_itself = || Primitive::Float(FloatOperation::Equal).apply(&[&result, &result]);
        let is_nan = is_float && equals_itself().is_some_and(|equal| equal.is_zero());
        Ok(self.keep(if is_nan { Bits::from_signed(result.width(), -1) } else { result }))
    }

    fn arbitrary(&mut self, width: u32) -> Evaluated {
        Ok(Bits::from_signed(width, -i64::from(self.ones)).into())
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Evaluated {
        let bits = Bits::from_bytes(8 * bytes, self.place(address, bytes as usize)?.unwrap_or_default());
        Ok(self.keep(bits))
    }

    fn write(&mut self, address: &Value, value: &Value) -> Evaluated<()> {
        let bytes = self.bits(value)?.to_bytes();
        if let Some(place) = self.place(address, bytes.len())? {
            place.copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn event(&mut self, values: &[Value]) -> Evaluated<()> {
        self.events.push(values.to_vec());
        Ok(())
    }
}
