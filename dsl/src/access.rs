//! Compares the memory accesses of a rule's two sides by their number, size and order.
//!
//! A proof shows that both sides touch the same bytes, which is all that a plain access asks. A volatile one must also
//! happen just as it is written, and an atomic one in a single step. So `store(x, p, _) => { STRH(…); STRH(…) }` is a right
//! rule, but not for those. To find out, each meaning is run on bits that are not known, in a world that only lists
//! the reads and writes.

use crate::evaluate::Evaluated;
use crate::{Datum, EvaluationError, Evaluator, FloatOperation, Form, InstructionId, Library, Opcode, Ordering};
use crate::{Primitive, Role, Rule, Slot, Term, Test, Type, Value, World};
use serde::{Deserialize, Serialize};

/// What the program asks of an access, besides its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum AccessKind {
    #[default]
    Plain,
    Volatile,
    /// All that holds for a volatile one, and no other thread sees it half done.
    Atomic,
}

/// Whether the accesses of an instruction are one step for other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Atomicity {
    Divisible,
    /// Its file is in a language that cannot say, and its text allows it.
    Presumed,
    Indivisible,
}

/// What a result keeps of its pattern's accesses. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    Nothing,
    /// As many bytes are read and written, in other pieces.
    Bytes,
    /// The meanings have the same accesses, but an instruction has several lines that might share one.
    Meant,
    Accesses,
    /// Each step of the pattern is one instruction that is [presumed](Atomicity::Presumed) to be indivisible.
    PresumedSteps,
    Steps,
}

impl AccessKind {
    /// What a rule must keep to replace such an access with no doubt left.
    pub fn needs(self) -> Kept {
        match self {
            AccessKind::Plain => Kept::Nothing,
            AccessKind::Volatile => Kept::Accesses,
            AccessKind::Atomic => Kept::PresumedSteps,
        }
    }

    /// Why a rule that keeps less is not used.
    pub fn objection(self) -> &'static str {
        match self {
            AccessKind::Atomic => "the access is atomic, and the result is not one `indivisible` step of the same size",
            _ => "the access is volatile, and the result does not make it in one piece of the same size",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read(u32),
    Write(u32),
}

/// An operation or an instruction that touches memory.
struct Step {
    accesses: Vec<Access>,
    /// The most that it can stand for.
    strength: Kept,
}

impl Evaluator {
    /// What a rule keeps on one match. `world` shows the match, and `locals` are those that the rule's clauses set.
    pub fn kept(&mut self, library: &Library, rule: &Rule, locals: &[Value], world: &mut dyn World) -> Kept {
        let mut lister = Lister { evaluator: self, library, rule, locals, world, footprint: Footprint::default() };
        let Ok([before, after]) = lister.sides() else { return Kept::Nothing };
        let accesses = |steps: &[Step]| steps.iter().flat_map(|step| step.accesses.clone()).collect::<Vec<_>>();
        let bytes = |steps: &[Step]| {
            accesses(steps).into_iter().fold((0, 0), |(read, written), access| match access {
                Access::Read(bytes) => (read + bytes, written),
                Access::Write(bytes) => (read, written + bytes),
            })
        };
        let weakest = after.iter().map(|step| step.strength).min().unwrap_or(Kept::Steps);
        if before.iter().map(|step| &step.accesses).eq(after.iter().map(|step| &step.accesses)) {
            weakest
        } else if accesses(&before) == accesses(&after) {
            weakest.min(Kept::Accesses)
        } else if bytes(&before) == bytes(&after) {
            Kept::Bytes
        } else {
            Kept::Nothing
        }
    }
}

impl Evaluator {
    /// Whether an operation is sure to give no poison when its operands are none. Some of them are known.
    pub fn never_poisons(
        &mut self,
        library: &Library,
        signature: (Opcode, u16, Type),
        operands: &[(Type, Option<Value>)],
    ) -> bool {
        let footprint = &mut Footprint::default();
        let datum = |(ty, lane): &(Type, Option<Value>)| match lane {
            Some(lane) => Datum::splat(*ty, lane, footprint),
            None => Ok(Datum::defined(*ty, footprint.unknown(ty.total_bits()))),
        };
        let operands = operands.iter().map(datum).collect::<Evaluated<Vec<Datum>>>();
        let result = operands.and_then(|operands| self.operation(library, signature, &operands, footprint));
        result.is_ok_and(|(result, _)| result.poison.bits().is_some_and(crate::Bits::is_zero))
    }
}

struct Lister<'a> {
    evaluator: &'a mut Evaluator,
    library: &'a Library,
    rule: &'a Rule,
    locals: &'a [Value],
    world: &'a mut dyn World,
    footprint: Footprint,
}

impl Lister<'_> {
    fn sides(&mut self) -> Evaluated<[Vec<Step>; 2]> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let first_of_result = if let Role::Window(members) = self.rule.role { members.end() } else { 0 };
        if first_of_result == 0 {
            self.node(0, &mut before)?;
        }
        for index in 0..self.rule.terms.len() {
            let side = if index < first_of_result { &mut before } else { &mut after };
            side.extend(self.term(index)?);
        }
        Ok([before, after])
    }

    fn node(&mut self, node: usize, steps: &mut Vec<Step>) -> Evaluated<()> {
        let Test::Operation { opcode, operands, .. } = &self.rule.pattern[node].test else { return Ok(()) };
        operands.iter().try_for_each(|operand| self.node(*operand, steps))?;
        let declared = operands.iter().zip(&self.library.operations[*opcode].operands);
        let operands = declared.map(|(&operand, declared)| {
            (self.world.type_of(operand), declared.constant.then(|| self.world.matched(operand).ok()).flatten())
        });
        let operands = operands.collect();
        steps.extend(self.operation(*opcode, self.world.type_of(node), operands)?);
        Ok(())
    }

    fn term(&mut self, index: usize) -> Evaluated<Option<Step>> {
        match &self.rule.terms[index] {
            Term::Operation { opcode, operands, .. } => {
                let operands = operands.iter().map(|&operand| match self.rule.terms[operand] {
                    Term::Constant { local, .. } if self.type_of(operand).lanes == 1 => {
                        (self.type_of(operand), Some(self.locals[local].clone()))
                    }
                    _ => (self.type_of(operand), None),
                });
                self.operation(*opcode, self.type_of(index), operands.collect())
            }
            Term::Instruction { instruction, inputs, predicate } => match self.instruction(*instruction, inputs)? {
                Some(_) if predicate.is_some() => Err(EvaluationError::new("the access may not happen")),
                step => Ok(step),
            },
            _ => Ok(None),
        }
    }

    fn type_of(&self, term: usize) -> Type {
        match &self.rule.terms[term] {
            Term::Matched(node) => self.world.type_of(*node),
            Term::Constant { ty, .. } | Term::Operation { ty, .. } => {
                ty.resolve(|node| self.world.type_of(node), self.locals)
            }
            _ => Type::VOID,
        }
    }

    /// An operation that a rule builds takes over the kind of the access that it replaces, so it can stand for any.
    fn operation(&mut self, opcode: Opcode, ty: Type, operands: Vec<(Type, Option<Value>)>) -> Evaluated<Option<Step>> {
        if self.library.operations[opcode].ordering <= Ordering::Trapping {
            return Ok(None);
        }
        let datum = |(ty, value): (Type, Option<Value>)| {
            Datum::defined(ty, value.unwrap_or_else(|| self.footprint.unknown(ty.total_bits())))
        };
        let operands: Vec<Datum> = operands.into_iter().map(datum).collect();
        self.evaluator.operation(self.library, (opcode, 0, ty), &operands, &mut self.footprint)?;
        Ok(self.footprint.step(Kept::Steps))
    }

    fn instruction(&mut self, id: InstructionId, inputs: &[usize]) -> Evaluated<Option<Step>> {
        let (library, template) = (self.library, &self.library.instructions[id]);
        if template.ordering <= Ordering::Trapping {
            return Ok(None);
        }
        let values =
            inputs.iter().zip(&template.inputs).map(|(term, input)| match (&self.rule.terms[*term], input.slot) {
                (Term::Immediate { local, .. }, _) => self.locals[*local].clone(),
                (_, Slot::Held(Form::Register(class))) => self.footprint.unknown(library.machine.classes[class].bits),
                (_, Slot::Held(Form::Operand(class))) => {
                    self.footprint.unknown(library.operand_classes[class].ty.total_bits())
                }
                _ => Value::Nothing,
            });
        let values: Vec<Value> = values.collect();
        self.evaluator.instruction(library, template, &values, &mut self.footprint)?;
        // Every machine reads or writes an aligned word at once.
        let is_natural = matches!(self.footprint.accesses[..], [Access::Read(bytes) | Access::Write(bytes)]
            if template.is_single && bytes <= library.machine.word().bytes());
        Ok(self.footprint.step(match template.atomicity {
            _ if is_natural => Kept::Steps,
            Atomicity::Indivisible => Kept::Steps,
            Atomicity::Presumed => Kept::PresumedSteps,
            Atomicity::Divisible if template.is_single => Kept::Accesses,
            Atomicity::Divisible => Kept::Meant,
        }))
    }
}

/// The world in which every computed value is unknown.
#[derive(Default)]
struct Footprint {
    accesses: Vec<Access>,
    unknowns: u32,
}

impl Footprint {
    fn unknown(&mut self, width: u32) -> Value {
        self.unknowns += 1;
        Value::Unknown { id: self.unknowns, width }
    }

    fn step(&mut self, strength: Kept) -> Option<Step> {
        (!self.accesses.is_empty()).then(|| Step { accesses: std::mem::take(&mut self.accesses), strength })
    }
}

impl World for Footprint {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        use FloatOperation::{Convert, Equal, FromInteger, Less, ToInteger};
        let width_of = |index: usize| operands[index].width().unwrap_or(0);
        Ok(self.unknown(match primitive {
            _ if primitive.compares() => 1,
            Primitive::Float(Less | Equal) => 1,
            Primitive::Select => width_of(1),
            Primitive::Concat => width_of(0) + width_of(1),
            Primitive::Slice { width, .. } | Primitive::ZeroExtend(width) | Primitive::SignExtend(width) => width,
            Primitive::Float(Convert(width) | ToInteger { width, .. } | FromInteger { width, .. }) => width,
            _ => width_of(0),
        }))
    }

    fn arbitrary(&mut self, width: u32) -> Evaluated {
        Ok(self.unknown(width))
    }

    fn read(&mut self, _address: &Value, bytes: u32) -> Evaluated {
        self.accesses.push(Access::Read(bytes));
        Ok(self.unknown(8 * bytes))
    }

    fn write(&mut self, _address: &Value, value: &Value) -> Evaluated<()> {
        self.accesses.push(Access::Write(value.width().unwrap_or(0) / 8));
        Ok(())
    }

    fn event(&mut self, _values: &[Value]) -> Evaluated<()> {
        Ok(())
    }
}
