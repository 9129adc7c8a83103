//! Holds the verdicts on random pairs with memory to an interpreter that shares no code with the verifier.
//!
//! A pair is run in many random worlds: arguments that may alias, lie outside their objects or be misaligned, bytes that may be poison or
//! parts of pointers, and a callee that writes, frees or never returns. No world may show a proved pair to be wrong,
//! and some world must show it of a refuted one.

use super::program::{Action, Address, HEADER, OBJECT_BYTES, Operand, Program, Type};
use super::verify;
use crate::tools::seeds;
use libtest_mimic::Failed;
use rulec_verify::random::Random;
use serde_json::Value as Json;
use std::collections::BTreeMap;

const WORLDS_IF_PROVED: u64 = 4000;
/// The search ends at the first world that shows the fault, and a few faults need many coincidences.
const WORLDS_IF_REFUTED: u64 = 3_000_000;

/// Object 0 is none. The three between `GLOBAL` and `SLOT` belong to the caller.
const GLOBAL: usize = 1;
const SLOT: usize = 5;

/// A byte, an integer or a pointer.
#[derive(Clone, Copy, Default)]
struct Value {
    bits: u16,
    is_poison: bool,
    object: usize,
}

#[derive(Clone)]
struct Object {
    bytes: Vec<Value>,
    is_alive: bool,
    is_writable: bool,
}

/// What can be seen at a call, or at the end.
struct Sight {
    is_call: bool,
    value: Value,
    objects: Vec<Object>,
}

struct Undefined;

struct Run {
    /// What the callee does depends on this and on nothing else, so it is the same in both runs.
    callee: Random,
    objects: Vec<Object>,
    /// `%p`, `%q`, `%x` and `%c`.
    arguments: [Value; 4],
    values: BTreeMap<usize, Value>,
    slot_has_escaped: bool,
    sights: Vec<Sight>,
}

/// One of the caller's objects is not aligned.
fn start(object: usize) -> u16 {
    0x100 * object as u16 + u16::from(object == 3)
}

fn pointer(random: &mut Random, last_object: usize) -> Value {
    let object = 1 + random.below(last_object as u32) as usize;
    let offset = [-2, -1, 0, 0, 0, 0, 0, 1, 2, 3][random.below(10) as usize];
    Value { bits: start(object).wrapping_add_signed(offset), is_poison: false, object }
}

fn byte(random: &mut Random) -> Value {
    Value { bits: random.below(4) as u16, is_poison: random.one_in(12), object: 0 }
}

fn split(value: Value) -> [Value; 2] {
    [value.bits & 0xff, value.bits >> 8].map(|bits| Value { bits, ..value })
}

fn scribble(bytes: &mut [Value], random: &mut Random, last_object: usize) {
    bytes.fill_with(|| byte(random));
    for _ in 0..random.below(4).min(bytes.len() as u32 - 1) {
        let at = random.below(bytes.len() as u32 - 1) as usize;
        bytes[at..at + 2].copy_from_slice(&split(pointer(random, last_object)));
    }
}

impl Run {
    fn new(seed: u64) -> Run {
        let random = &mut Random(seed);
        let object = |number| {
            let is_callers = (GLOBAL + 1..SLOT).contains(&number);
            let size =
                if is_callers { [1, 2, 3, 4, 6, 6, 6, 6][random.below(8) as usize] } else { OBJECT_BYTES.into() };
            let mut bytes = vec![Value::default(); size];
            if number != SLOT {
                scribble(&mut bytes, random, SLOT - 1);
            }
            Object { bytes, is_alive: number != 0, is_writable: !(is_callers && random.one_in(8)) }
        };
        let objects = (0..=SLOT).map(object).collect();
        let truth = Value { bits: random.below(2) as u16, ..Value::default() };
        let arguments = [pointer(random, 3), pointer(random, 3), byte(random), truth];
        let (callee, values) = (Random(random.number()), BTreeMap::new());
        Run { callee, objects, arguments, values, slot_has_escaped: false, sights: Vec::new() }
    }

    fn operand(&self, operand: Operand) -> Value {
        let start_of = |object| Value { bits: start(object), is_poison: false, object };
        match operand {
            Operand::Number(number) => Value { bits: number.into(), ..Value::default() },
            Operand::P => self.arguments[0],
            Operand::Q => self.arguments[1],
            Operand::X => self.arguments[2],
            Operand::Global => start_of(GLOBAL),
            Operand::Slot => start_of(SLOT),
            Operand::Loaded(name) => self.values[&name],
        }
    }

    fn address(&self, Address { base, offset }: Address) -> Value {
        let base = self.operand(base);
        Value { bits: base.bits.wrapping_add(offset), ..base }
    }

    fn bytes(&mut self, at: Address, length: u16, align: u16, writes: bool) -> Result<&mut [Value], Undefined> {
        let pointer = self.address(at);
        let (object, offset) = (&mut self.objects[pointer.object], pointer.bits.wrapping_sub(start(pointer.object)));
        if pointer.is_poison || !pointer.bits.is_multiple_of(align) || !object.is_alive || writes && !object.is_writable
        {
            return Err(Undefined);
        }
        object.bytes.get_mut(offset.into()..usize::from(offset) + usize::from(length)).ok_or(Undefined)
    }

    fn write(&mut self, to: Address, bytes: &[Value], align: u16) -> Result<(), Undefined> {
        self.bytes(to, bytes.len() as u16, align, true)?.copy_from_slice(bytes);
        self.slot_has_escaped |= self.address(to).object != SLOT && bytes.iter().any(|byte| byte.object == SLOT);
        Ok(())
    }

    fn look(&mut self, is_call: bool, value: Value) {
        let count = if is_call && self.slot_has_escaped { SLOT + 1 } else { SLOT };
        self.sights.push(Sight { is_call, value, objects: self.objects[..count].to_vec() });
    }

    /// `None` if the callee does not return.
    fn call(&mut self, argument: Value) -> Option<Value> {
        self.slot_has_escaped |= argument.object == SLOT;
        self.look(true, argument);
        let (random, last) = (&mut Random(self.callee.number()), if self.slot_has_escaped { SLOT } else { SLOT - 1 });
        let (result, returns) = (byte(random), !random.one_in(6));
        for (number, object) in self.objects.iter_mut().enumerate().take(last + 1).skip(1) {
            let random = &mut Random(random.number());
            object.is_alive &= number == GLOBAL || number == SLOT || !random.one_in(10);
            if object.is_writable {
                scribble(&mut object.bytes, random, last);
            }
        }
        returns.then_some(result)
    }

    fn run(mut self, program: &Program) -> Result<Vec<Sight>, Undefined> {
        let truth = self.arguments[3].bits == 1;
        for statement in program.statements.iter().filter(|it| it.only_if.is_none_or(|wanted| wanted == truth)) {
            match statement.action {
                Action::Load { name, ty, from, align } => {
                    let bytes = self.bytes(from, ty.bytes(), align, false)?;
                    let is_pointer = ty == Type::Pointer && bytes[0].object == bytes[1].object;
                    let value = Value {
                        bits: bytes.iter().rfold(0, |high, byte| high << 8 | byte.bits),
                        is_poison: bytes.iter().any(|byte| byte.is_poison),
                        object: if is_pointer { bytes[0].object } else { 0 },
                    };
                    self.values.insert(name, value);
                }
                Action::Known { name, value, .. } => _ = self.values.insert(name, self.operand(value)),
                Action::Store { ty, value, to, align } => {
                    self.write(to, &split(self.operand(value))[..ty.bytes().into()], align)?
                }
                Action::Copy { to, from, length, may_overlap } => {
                    let distance = self.address(to).bits.abs_diff(self.address(from).bits);
                    if !may_overlap && (1..length).contains(&distance) {
                        return Err(Undefined);
                    }
                    let bytes = self.bytes(from, length, 1, false)?.to_vec();
                    self.write(to, &bytes, 1)?;
                }
                Action::Fill { to, byte, length } => {
                    self.write(to, &vec![self.operand(Operand::Number(byte)); length.into()], 1)?
                }
                Action::Call { name, argument } => match self.call(self.address(argument)) {
                    Some(result) => _ = self.values.insert(name, result),
                    None => return Ok(self.sights),
                },
            }
        }
        self.look(false, self.operand(program.result));
        Ok(self.sights)
    }
}

fn refines(source: &Value, target: &Value) -> bool {
    source.is_poison || !target.is_poison && source.bits == target.bits && [0, target.object].contains(&source.object)
}

fn is_wrong_in(world: u64, [source, target]: &[Program; 2]) -> bool {
    let Ok(expected) = Run::new(world).run(source) else { return false };
    let Ok(actual) = Run::new(world).run(target) else { return true };
    let is_kept =
        |(own, other): (&Object, &Object)| own.bytes.iter().zip(&other.bytes).all(|(own, other)| refines(own, other));
    let agree = |(own, other): (&Sight, &Sight)| {
        own.is_call == other.is_call
            && refines(&own.value, &other.value)
            && own.objects.iter().zip(&other.objects).all(is_kept)
    };
    expected.len() != actual.len() || !expected.iter().zip(&actual).all(agree)
}

pub fn verdicts_hold() -> Result<(), Failed> {
    let pair = |seed| {
        let random = &mut Random(seed);
        let source = Program::random(random);
        let target = source.changed(random);
        (format!("{}{}", source.text(&format!("src{seed}")), target.text(&format!("tgt{seed}"))), [source, target])
    };
    let (texts, pairs): (Vec<_>, Vec<_>) = seeds(0..120).map(pair).unzip();
    let (_, report, messages) = verify(&(HEADER.to_owned() + &texts.concat()), &["--format", "json"])?;
    let report: Json = serde_json::from_str(&report).map_err(|_| messages)?;
    let verdicts: Vec<_> =
        report["pairs"].as_array().ok_or("no pairs")?.iter().map(|it| it["verdict"].as_str()).collect();
    assert_eq!(verdicts.len(), pairs.len());
    for ((verdict, pair), text) in verdicts.iter().zip(&pairs).zip(&texts) {
        let fault = |worlds| (0..worlds).find(|world| is_wrong_in(*world, pair));
        match *verdict {
            Some("proved") if let Some(world) = fault(WORLDS_IF_PROVED) => {
                return Err(format!("proved, but wrong in world {world}:\n{text}").into());
            }
            Some("refuted") if fault(WORLDS_IF_REFUTED).is_none() => {
                return Err(format!("refuted, but right in every world:\n{text}").into());
            }
            _ => {}
        }
    }
    let share = |verdict| verdicts.iter().filter(|it| **it == Some(verdict)).count() * 100 / verdicts.len();
    assert!(share("proved") >= 20 && share("refuted") >= 20 && share("undecided") <= 10, "{verdicts:?}");
    Ok(())
}
