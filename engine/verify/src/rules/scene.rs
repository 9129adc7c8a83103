//! The surroundings that both sides of a rule run in. Each input is a variable, unless it is pinned to a value: so
//! one mechanism states a rule for the solver, confirms a counterexample, and runs a random trial.

use crate::solver::{Symbolic, Term, Terms};
use rulec_dsl::{Bits, Datum, EvaluationError, Evaluator, Library, Opcode, Primitive, PropertyId, Type, Value, World};
use rustc_hash::FxHashMap;

pub(super) type Evaluated<T = Value> = Result<T, EvaluationError>;

/// The longest access that a proof takes apart into bytes.
const MAX_ACCESS_BYTES: u32 = 256;

/// Something that a rule must be right for all values of. The first number is a node of the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Lane(usize, u16),
    Poison(usize, u16),
    Flag(usize, usize),
    SingleUse(usize),
    /// Whether the engine tells a guard or a result of a flag that a node has.
    Told(usize, usize),
    /// Whether it knows that a node is not poison.
    Defined(usize),
    /// The base-2 logarithm of the alignment that it knows for a member of a window.
    Alignment(usize),
    Mask(usize, PropertyId),
    /// What memory holds at the nth address that is read.
    Byte(usize),
    /// Whether that is poison.
    PoisonByte(usize),
}

pub(super) type Pins = FxHashMap<Input, Bits>;

/// An address, and the byte at it.
pub(super) type Cell<'t> = (Term<'t>, Term<'t>);

pub(super) struct Scene<'a, 't> {
    pub terms: &'t Terms,
    pins: &'a Pins,
    pub inputs: Vec<(Input, Type, Term<'t>)>,
    /// What is taken to hold: guards, decisions, and what is known about values.
    pub conditions: Vec<Term<'t>>,
    /// The answers to give to the first conditions that need a decision. Later ones get `false`.
    plan: &'a [bool],
    pub decisions: Vec<(Term<'t>, bool)>,
    memory: Vec<Cell<'t>>,
    bytes_read: usize,
    /// Memory may hold poison, as that of LLVM IR does and a machine's does not.
    pub holds_poison: bool,
    poison: Vec<Cell<'t>>,
}

/// What one side of a rule does, besides giving a value.
#[derive(Clone)]
pub(super) struct Effects<'t> {
    pub undefined: Term<'t>,
    pub reads: Vec<Cell<'t>>,
    pub writes: Vec<Cell<'t>>,
    /// Whether each byte that is written is poison, if memory [holds that](Scene::holds_poison).
    pub poisoned: Vec<Cell<'t>>,
    pub events: Vec<Vec<Value>>,
    pub choices: Vec<Term<'t>>,
}

impl<'t> Effects<'t> {
    pub fn none(terms: &'t Terms) -> Effects<'t> {
        let (reads, writes, events, choices) = Default::default();
        Effects { undefined: terms.truth(false), reads, writes, poisoned: Vec::new(), events, choices }
    }
}

/// The byte of the last cell that has this address, or else `otherwise`.
pub(super) fn lookup<'t>(cells: &[Cell<'t>], address: Term<'t>, otherwise: Term<'t>) -> Term<'t> {
    // A long access has many cells, so those that plainly do not matter get no term.
    let same = cells.iter().rposition(|(place, _)| *place == address);
    let (otherwise, later) = same.map_or((otherwise, cells), |last| (cells[last].1, &cells[last + 1..]));
    let is_fixed = address.known().is_some();
    let open = later.iter().filter(|(place, _)| !is_fixed || place.known().is_none());
    open.fold(otherwise, |earlier, (place, byte)| place.equals(address).select(*byte, earlier))
}

impl<'a, 't> Scene<'a, 't> {
    pub fn new(terms: &'t Terms, pins: &'a Pins, plan: &'a [bool]) -> Self {
        let (inputs, conditions, decisions, memory) = Default::default();
        Scene {
            terms,
            pins,
            inputs,
            conditions,
            plan,
            decisions,
            memory,
            bytes_read: 0,
            holds_poison: false,
            poison: Vec::new(),
        }
    }

    pub fn existing(&self, input: Input) -> Option<Term<'t>> {
        self.inputs.iter().find(|(other, ..)| *other == input).map(|(.., term)| *term)
    }

    pub fn input(&mut self, input: Input, ty: Type) -> Term<'t> {
        self.existing(input).unwrap_or_else(|| {
            let pinned = self.pins.get(&input).map(|bits| self.terms.constant(bits.clone()));
            let term = pinned.unwrap_or_else(|| self.terms.variable(ty.bits));
            self.inputs.push((input, ty, term));
            term
        })
    }

    /// Follows one side of a condition. Another scene follows the other.
    pub fn decide(&mut self, condition: Term<'t>) -> bool {
        let earlier = self.decisions.iter().find(|(decided, _)| *decided == condition).map(|(_, truth)| *truth);
        earlier.or(condition.known().map(|truth| !truth.is_zero())).unwrap_or_else(|| {
            let truth = self.plan.get(self.decisions.len()) == Some(&true);
            self.decisions.push((condition, truth));
            self.conditions.push(if truth { condition } else { !condition });
            truth
        })
    }

    /// The plan of the next scene, until every way to decide has been followed.
    pub fn next_plan(&self) -> Option<Vec<bool>> {
        let last = self.decisions.iter().rposition(|(_, truth)| !truth)?;
        Some(self.decisions[..last].iter().map(|(_, truth)| *truth).chain([true]).collect())
    }

    fn initial_byte(&mut self, address: Term<'t>) -> Term<'t> {
        self.bytes_read += 1;
        let fresh = self.input(Input::Byte(self.bytes_read), Type::int(8));
        let byte = lookup(&self.memory, address, fresh);
        if self.memory.iter().all(|(place, _)| *place != address) {
            self.memory.push((address, byte));
        }
        byte
    }
}

/// The world of the meanings on one side of a rule.
pub(super) struct Acting<'s, 'a, 't> {
    pub scene: &'s mut Scene<'a, 't>,
    pub effects: &'s mut Effects<'t>,
}

impl<'t> Acting<'_, '_, 't> {
    /// Runs an operation. Where memory holds poison, a load gives it to each lane that it reads from such a byte, and a
    /// store leaves it in the bytes of each such lane.
    pub fn operation(
        &mut self,
        evaluator: &mut Evaluator,
        library: &Library,
        signature: (Opcode, &dyn Fn(usize) -> Value, Type),
        operands: &[Datum],
    ) -> Evaluated<(Datum, Value)> {
        let (read, written, terms) = (self.effects.reads.len(), self.effects.writes.len(), self.scene.terms);
        let (mut result, undefined) = evaluator.flagged_operation(library, signature, operands, self)?;
        let (reads, writes) = (self.effects.reads[read..].to_vec(), self.effects.writes[written..].to_vec());
        let is_in = |ty: Type, lane: u32, byte: usize| {
            !ty.bits.is_multiple_of(8) || ty.lanes == 1 || byte as u32 / (ty.bits / 8) == lane
        };
        if self.scene.holds_poison && writes.is_empty() && !reads.is_empty() && result.ty != Type::VOID {
            let bytes: Vec<Term> = reads.iter().map(|(address, _)| self.is_poison(*address)).collect();
            let lane =
                |lane| terms.any((0..bytes.len()).filter(|byte| is_in(result.ty, lane, *byte)).map(|byte| bytes[byte]));
            let lanes = (1..result.ty.lanes.into()).fold(lane(0), |lower, index| lane(index).concat(lower));
            result.poison = (terms.term(&result.poison)? | lanes).into();
        } else if let (true, Some(stored)) = (self.scene.holds_poison && reads.is_empty(), operands.first()) {
            for (byte, (address, _)) in writes.into_iter().enumerate() {
                let poison = terms.term(&stored.poison)?;
                let lanes = (0..poison.width()).filter(|lane| is_in(stored.ty, *lane, byte));
                self.effects.poisoned.push((address, terms.any(lanes.map(|lane| poison.bit(lane)))));
            }
        }
        Ok((result, undefined))
    }

    fn is_poison(&mut self, address: Term<'t>) -> Term<'t> {
        let fresh = self.scene.input(Input::PoisonByte(self.scene.poison.len()), Type::BOOL);
        let initially = lookup(&self.scene.poison, address, fresh);
        self.scene.poison.push((address, initially));
        lookup(&self.effects.poisoned, address, initially)
    }

    fn choosing(&mut self, choose: impl FnOnce(&mut Symbolic<'t>) -> Evaluated) -> Evaluated {
        let mut world = Symbolic::new(self.scene.terms);
        let value = choose(&mut world);
        self.effects.choices.extend(world.choices);
        value
    }

    fn addresses(&self, first: &Value, count: u32) -> Evaluated<Vec<Term<'t>>> {
        if count > MAX_ACCESS_BYTES {
            return Err(EvaluationError::new(format!("an access has more than {MAX_ACCESS_BYTES} bytes")));
        }
        let first = self.scene.terms.term(first)?;
        Ok((0..count).map(|offset| (first + first.like(offset.into())).resize(64)).collect())
    }
}

impl World for Acting<'_, '_, '_> {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        self.scene.terms.apply_to_values(primitive, operands)
    }

    fn arbitrary(&mut self, width: u32) -> Evaluated {
        self.choosing(|world| world.arbitrary(width))
    }

    fn float_result(&mut self, result: Value) -> Evaluated {
        self.choosing(|world| world.float_result(result))
    }

    fn decide(&mut self, condition: &Value) -> Option<bool> {
        Some(self.scene.decide(self.scene.terms.term(condition).ok()?))
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Evaluated {
        let start = self.effects.reads.len();
        for address in self.addresses(address, bytes)? {
            let byte = lookup(&self.effects.writes, address, self.scene.initial_byte(address));
            self.effects.reads.push((address, byte));
        }
        let bytes = self.effects.reads[start..].iter().map(|(_, byte)| *byte);
        Ok(bytes.reduce(|low, byte| byte.concat(low)).map_or(Value::Nothing, Value::from))
    }

    fn write(&mut self, address: &Value, value: &Value) -> Evaluated<()> {
        let value = self.scene.terms.term(value)?;
        let addresses = self.addresses(address, value.width() / 8)?;
        self.effects
            .writes
            .extend(addresses.into_iter().zip(0..).map(|(place, byte)| (place, value.slice(8 * byte, 8))));
        Ok(())
    }

    fn event(&mut self, values: &[Value]) -> Evaluated<()> {
        self.effects.events.push(values.to_vec());
        Ok(())
    }
}
