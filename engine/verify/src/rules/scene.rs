//! The surroundings that both sides of a rule run in. Each input is a variable, unless it is pinned to a value: so
//! one mechanism states a rule for the solver, confirms a counterexample, and runs a random trial.

use crate::solver::{Symbolic, Term, Terms};
use rulec_dsl::{Bits, EvaluationError, Primitive, PropertyId, Type, Value, World};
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
    Mask(usize, PropertyId),
    /// What memory holds at the nth address that is read.
    Byte(usize),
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
}

/// What one side of a rule does, besides giving a value.
#[derive(Clone)]
pub(super) struct Effects<'t> {
    pub undefined: Term<'t>,
    pub reads: Vec<Cell<'t>>,
    pub writes: Vec<Cell<'t>>,
    pub events: Vec<Vec<Value>>,
    pub choices: Vec<Term<'t>>,
}

impl<'t> Effects<'t> {
    pub fn none(terms: &'t Terms) -> Effects<'t> {
        let (reads, writes, events, choices) = Default::default();
        Effects { undefined: terms.truth(false), reads, writes, events, choices }
    }
}

/// The byte of the last cell that has this address, or else `otherwise`.
pub(super) fn lookup<'t>(cells: &[Cell<'t>], address: Term<'t>, otherwise: Term<'t>) -> Term<'t> {
    cells.iter().fold(otherwise, |earlier, (place, byte)| place.equals(address).select(*byte, earlier))
}

impl<'a, 't> Scene<'a, 't> {
    pub fn new(terms: &'t Terms, pins: &'a Pins, plan: &'a [bool]) -> Self {
        let (inputs, conditions, decisions, memory) = Default::default();
        Scene { terms, pins, inputs, conditions, plan, decisions, memory, bytes_read: 0 }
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
