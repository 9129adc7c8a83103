//! The one interpreter of the meaning language. What it cannot know by itself, it asks a [`World`].

mod builtin;
mod type_use;
mod world;

pub use type_use::TypeUse;
pub use world::{Closed, World};

use crate::expression::Operator;
use crate::{Bits, Body, Clause, Expression, Library, Primitive, Rule, Value};
use std::sync::Arc;

/// The most calls and fold steps in one evaluation.
const MAX_STEPS: u32 = 1 << 22;
/// Arithmetic on more bits than this counts as steps too.
const WIDEST_STEP: u32 = 4096;

/// A mistake that only shows with particular types or values, such as operands of different widths.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct EvaluationError(Arc<String>);

impl EvaluationError {
    #[cold]
    pub fn new(message: impl Into<String>) -> EvaluationError {
        EvaluationError(Arc::new(message.into()))
    }
}

pub(crate) type Evaluated<T = Value> = Result<T, EvaluationError>;

/// The values of a rule's local variables. They are shared, since many matches have the same.
#[derive(Clone, Debug, Default)]
pub struct Locals(Option<Arc<[Value]>>);

impl From<Vec<Value>> for Locals {
    fn from(values: Vec<Value>) -> Locals {
        Locals(Some(values.into()))
    }
}

impl std::ops::Deref for Locals {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }
}

/// Keeps its stack between evaluations.
#[derive(Default)]
pub struct Evaluator {
    stack: Vec<Value>,
    /// So many of each evaluation's steps count as spent.
    forgone: u32,
}

impl Evaluator {
    /// One that fails after fewer steps than usual, for those who can do without an answer.
    pub fn with_steps(steps: u32) -> Evaluator {
        Evaluator { stack: Vec::new(), forgone: MAX_STEPS.saturating_sub(steps) }
    }

    pub fn call(&mut self, library: &Library, body: &Body, arguments: &[Value], world: &mut dyn World) -> Evaluated {
        self.enter(library, world, body.locals.max(arguments.len()), |run| {
            run.evaluator.stack[run.base..][..arguments.len()].clone_from_slice(arguments);
            run.evaluate(&body.expression)
        })
    }

    /// Runs a rule's clauses on a match, and gives its locals if every guard holds.
    pub fn admit(&mut self, library: &Library, rule: &Rule, world: &mut dyn World) -> Evaluated<Option<Locals>> {
        if rule.clauses.is_empty() {
            return Ok(Some(Locals::default()));
        }
        self.enter(library, world, rule.locals, |run| {
            for clause in &rule.clauses {
                match clause {
                    Clause::Require(guard) => match run.condition(guard)? {
                        Value::Bits(truth) if truth.is_zero() => return Ok(None),
                        Value::Bits(_) => {}
                        unknown => run.world.require(&unknown)?,
                    },
                    Clause::Bind(local, value) => run.evaluator.stack[run.base + local] = run.evaluate(value)?,
                    Clause::BindTyped(local, value, ty) => {
                        let ty = ty.resolve(|node| run.world.type_of(node), &run.evaluator.stack[run.base..]);
                        run.evaluator.stack[run.base + local] = fit(run.evaluate(value)?, ty.constant_bits())?;
                    }
                }
            }
            Ok(Some(Locals((rule.locals > 0).then(|| run.evaluator.stack.drain(run.base..).collect()))))
        })
    }

    fn enter<T>(
        &mut self,
        library: &Library,
        world: &mut dyn World,
        locals: usize,
        work: impl FnOnce(&mut Run) -> T,
    ) -> T {
        let (base, steps) = (self.stack.len(), self.forgone);
        self.stack.resize_with(base + locals, || Value::Nothing);
        let result = work(&mut Run { evaluator: self, library, world, base, steps, speculative: false });
        self.stack.truncate(base);
        result
    }
}

/// Gives a number a width, and checks that bits have it.
pub(crate) fn fit(value: Value, width: u32) -> Evaluated {
    match value {
        Value::Number(number) if width > 0 => Ok(Bits::from_signed(width, number).into()),
        _ if value.width() == Some(width) => Ok(value),
        Value::Numeral(ref text) if width > 0 => {
            let bits = crate::value::numeral_bits(text, width);
            bits.map(Value::from).ok_or_else(|| EvaluationError::new(format!("no float of {width} bits is {text}")))
        }
        _ => Err(EvaluationError::new(format!("expected {width} bits, found {}", describe(&value)))),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Number(number) => format!("the number {number}"),
        Value::Numeral(text) => format!("the literal {text}"),
        Value::Bits(_) | Value::Unknown { .. } => format!("{} bits", value.width().unwrap_or(0)),
        Value::Atom(_) => "a member of an enum".to_owned(),
        Value::Type(ty) => format!("the type {ty}"),
        Value::Tuple(parts) => format!("a tuple of {}", parts.len()),
        Value::Nothing => "no value".to_owned(),
    }
}

fn expected<T>(what: &str, found: &Value) -> Evaluated<T> {
    Err(EvaluationError::new(format!("expected {what}, found {}", describe(found))))
}

/// Brings two values to one width.
fn alike(left: Value, right: Value) -> Evaluated<(Value, Value)> {
    match left.width().or(right.width()) {
        Some(width) => Ok((fit(left, width)?, fit(right, width)?)),
        None => expected("a value with a width, such as `(1: i32)`", &left),
    }
}

/// Applies a primitive to operands of suitable widths.
pub(crate) fn apply(world: &mut dyn World, primitive: Primitive, operands: &[&Value]) -> Evaluated {
    let result = match *operands {
        [Value::Bits(only)] => primitive.apply(&[only]),
        [Value::Bits(first), Value::Bits(second)] => primitive.apply(&[first, second]),
        [Value::Bits(first), Value::Bits(second), Value::Bits(third)] => primitive.apply(&[first, second, third]),
        _ => return world.apply(primitive, operands),
    };
    let error = || EvaluationError::new(format!("cannot compute {primitive:?} on {}", describe(operands[0])));
    result.map(Value::from).ok_or_else(error)
}

fn wide_steps(primitive: Primitive, width: u32) -> u32 {
    use Primitive::{Multiply, SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder};
    let steps = width / WIDEST_STEP;
    let is_quadratic =
        matches!(primitive, Multiply | SignedDivide | SignedRemainder | UnsignedDivide | UnsignedRemainder);
    if is_quadratic { (8 * steps).saturating_pow(2) } else { steps }
}

fn arithmetic(primitive: Primitive, a: i64, b: i64) -> Evaluated {
    let amount = u32::try_from(b).ok();
    let number = match primitive {
        Primitive::Equal => return Ok(Value::bool(a == b)),
        Primitive::SignedLess | Primitive::UnsignedLess => return Ok(Value::bool(a < b)),
        Primitive::Add => a.checked_add(b),
        Primitive::Subtract => a.checked_sub(b),
        Primitive::Multiply => a.checked_mul(b),
        Primitive::SignedDivide | Primitive::UnsignedDivide => a.checked_div(b),
        Primitive::SignedRemainder | Primitive::UnsignedRemainder => a.checked_rem(b),
        Primitive::And => Some(a & b),
        Primitive::Or => Some(a | b),
        Primitive::Xor => Some(a ^ b),
        Primitive::ShiftLeft => amount.and_then(|amount| a.checked_shl(amount)).filter(|shifted| shifted >> b == a),
        _ => amount.map(|amount| a >> amount.min(63)),
    };
    let message = || EvaluationError::new(format!("{primitive:?} of the numbers {a} and {b} is not a 64-bit number"));
    number.map(Value::Number).ok_or_else(message)
}

struct Run<'a> {
    evaluator: &'a mut Evaluator,
    library: &'a Library,
    world: &'a mut dyn World,
    /// Where the current function's locals start on the stack.
    base: usize,
    steps: u32,
    /// Inside a branch whose condition is unknown.
    speculative: bool,
}

impl Run<'_> {
    /// Handles the leaves in line, which are most of any expression.
    #[inline(always)]
    fn evaluate(&mut self, expression: &Expression) -> Evaluated {
        match expression {
            Expression::Literal(value) => Ok(value.clone()),
            Expression::Local(local) => Ok(self.evaluator.stack[self.base + local].clone()),
            Expression::Binary(operator, parts) => self.operator(*operator, parts),
            _ => self.compound(expression),
        }
    }

    /// The value of an expression that is a leaf, which is read where it lies.
    #[inline(always)]
    fn leaf<'e>(&'e self, expression: &'e Expression) -> Option<&'e Value> {
        match expression {
            Expression::Literal(value) => Some(value),
            Expression::Local(local) => Some(&self.evaluator.stack[self.base + local]),
            _ => None,
        }
    }

    fn operator(&mut self, Operator { primitive, swapped, negated }: Operator, parts: &[Expression; 2]) -> Evaluated {
        let mut computed = [Value::Nothing, Value::Nothing];
        for (part, value) in parts.iter().zip(&mut computed) {
            if self.leaf(part).is_none() {
                *value = self.evaluate(part)?;
            }
        }
        let side = |side: usize| self.leaf(&parts[side]).unwrap_or(&computed[side]);
        let (left, right) = (side(swapped.into()), side((!swapped).into()));
        let result = match (left, right) {
            (Value::Bits(a), Value::Bits(b)) if a.width() == b.width() && a.width() <= WIDEST_STEP => {
                a.binary(primitive, b).into()
            }
            (Value::Bits(a), Value::Number(b)) if a.width() <= WIDEST_STEP => {
                a.binary(primitive, &Bits::from_signed(a.width(), *b)).into()
            }
            (Value::Number(a), Value::Number(b)) => arithmetic(primitive, *a, *b)?,
            _ => self.binary(primitive, left.clone(), right.clone())?,
        };
        match &result {
            _ if !negated => Ok(result),
            Value::Bits(truth) if truth.width() == 1 => Ok(Value::bool(truth.is_zero())),
            _ => self.binary(Primitive::Xor, result, Value::bool(true)),
        }
    }

    fn compound(&mut self, expression: &Expression) -> Evaluated {
        match expression {
            Expression::Literal(_) | Expression::Local(_) => self.evaluate(expression),
            Expression::Matched(node) => self.world.matched(*node),
            Expression::TypeOf(node) => Ok(Value::Type(self.world.type_of(*node))),
            Expression::Known(property, node) => match self.world.known(self.evaluator, *property, *node)? {
                Value::Nothing => self.evaluator.no_fact(self.library, *property, self.world.type_of(*node).bits),
                fact => Ok(fact),
            },
            Expression::Flagged(node, flags) => self.world.is_flagged(*node, *flags),
            Expression::Defined(node) => self.world.is_defined(self.evaluator, *node),
            Expression::Alignment(member) => self.world.alignment(*member),
            Expression::Accumulate { local, parts } => self.accumulate(*local, parts),
            Expression::SingleUse(node) => Ok(Value::bool(self.world.single_use(*node))),
            Expression::Binary(operator, parts) => self.operator(*operator, parts),
            Expression::Within(parts) => self.within(parts),
            Expression::Choice(parts) => match self.condition(&parts[0])? {
                Value::Bits(truth) => self.evaluate(&parts[if truth.is_zero() { 2 } else { 1 }]),
                unknown => self.speculate(&unknown, parts),
            },
            Expression::Cases(subject, arms) => {
                let subject = self.evaluate(subject)?;
                let Value::Atom(atom) = subject else { return expected("a member of an enum", &subject) };
                match arms.iter().find(|(labels, _)| labels.is_empty() || labels.contains(&atom)) {
                    Some((_, arm)) => self.evaluate(arm),
                    None => Err(EvaluationError::new(format!("`match` has no arm for `{}`", self.library.atoms[atom]))),
                }
            }
            Expression::Let { local, unpack, parts } => {
                let (value, first) = (self.evaluate(&parts[0])?, self.base + local);
                match (unpack, &value) {
                    (None, _) => self.evaluator.stack[first] = value,
                    (Some(count), Value::Tuple(values)) if values.len() == *count => {
                        self.evaluator.stack[first..first + count].clone_from_slice(values);
                    }
                    (Some(count), _) => return expected(&format!("a tuple of {count}"), &value),
                }
                self.evaluate(&parts[1])
            }
            Expression::Tuple(parts) => {
                let values = parts.iter().map(|part| self.evaluate(part)).collect::<Evaluated<_>>()?;
                Ok(Value::Tuple(Arc::new(values)))
            }
            Expression::Call(function, arguments) => self.call(&self.library.functions[*function], arguments),
            Expression::Builtin(builtin, arguments) => self.builtin(*builtin, arguments),
            Expression::Fold { combine, local, parts } => self.fold(*combine, *local, parts),
        }
    }

    #[inline]
    fn condition(&mut self, expression: &Expression) -> Evaluated {
        let value = self.evaluate(expression)?;
        if value.width() == Some(1) { Ok(value) } else { expected("a condition", &value) }
    }

    fn number(&mut self, expression: &Expression) -> Evaluated<i64> {
        match self.evaluate(expression)? {
            Value::Number(number) => Ok(number),
            other => expected("a number without a width", &other),
        }
    }

    fn step(&mut self) -> Evaluated<()> {
        self.steps = self.steps.saturating_add(1);
        if self.steps > MAX_STEPS {
            return Err(EvaluationError::new(format!("the evaluation takes more than {MAX_STEPS} steps")));
        }
        Ok(())
    }

    fn binary(&mut self, primitive: Primitive, left: Value, right: Value) -> Evaluated {
        if let Value::Bits(bits) = &left
            && bits.width() > WIDEST_STEP
        {
            self.steps = self.steps.saturating_add(wide_steps(primitive, bits.width()));
        }
        match (&left, &right) {
            (Value::Bits(a), Value::Bits(b)) if a.width() == b.width() => Ok(a.binary(primitive, b).into()),
            (Value::Bits(a), Value::Number(b)) => Ok(a.binary(primitive, &Bits::from_signed(a.width(), *b)).into()),
            (Value::Number(a), Value::Number(b)) => arithmetic(primitive, *a, *b),
            (Value::Atom(_), Value::Atom(_)) | (Value::Type(_), Value::Type(_)) if primitive == Primitive::Equal => {
                Ok(Value::bool(left == right))
            }
            _ => {
                let (left, right) = alike(left, right)?;
                apply(self.world, primitive, &[&left, &right])
            }
        }
    }

    #[inline(never)]
    fn within(&mut self, [value, start, end]: &[Expression; 3]) -> Evaluated {
        let (value, start, end) = (self.evaluate(value)?, self.evaluate(start)?, self.evaluate(end)?);
        match (&value, self.binary(Primitive::Subtract, end, start.clone())?) {
            (_, Value::Number(..=0)) => Ok(Value::bool(false)),
            (_, Value::Number(length)) if value.width().is_some_and(|width| width < 63 && length >> width != 0) => {
                Ok(Value::bool(true))
            }
            (_, length) => match self.binary(Primitive::Subtract, value, start)? {
                Value::Number(..0) => Ok(Value::bool(false)),
                distance => self.binary(Primitive::UnsignedLess, distance, length),
            },
        }
    }

    /// Evaluates both branches of a choice whose condition is unknown.
    #[inline(never)]
    fn speculate(&mut self, condition: &Value, parts: &[Expression; 3]) -> Evaluated {
        let (outer, height) = (std::mem::replace(&mut self.speculative, true), self.evaluator.stack.len());
        let both = self.evaluate(&parts[1]).and_then(|then| Ok((then, self.evaluate(&parts[2])?)));
        self.speculative = outer;
        self.evaluator.stack.truncate(height);
        both.and_then(|(then, otherwise)| self.select(condition, then, otherwise)).or_else(|error| {
            let truth = self.world.decide(condition).ok_or(error)?;
            self.evaluate(&parts[if truth { 1 } else { 2 }])
        })
    }

    fn select(&mut self, condition: &Value, then: Value, otherwise: Value) -> Evaluated {
        match (&then, &otherwise) {
            _ if then == otherwise => Ok(then),
            (Value::Tuple(left), Value::Tuple(right)) if left.len() == right.len() => {
                let parts = left.iter().zip(right.iter()).map(|(a, b)| self.select(condition, a.clone(), b.clone()));
                Ok(Value::Tuple(Arc::new(parts.collect::<Evaluated<_>>()?)))
            }
            _ => {
                let (then, otherwise) = alike(then, otherwise)?;
                apply(self.world, Primitive::Select, &[condition, &then, &otherwise])
            }
        }
    }

    fn call(&mut self, function: &Body, arguments: &[Expression]) -> Evaluated {
        self.step()?;
        let base = self.evaluator.stack.len();
        for argument in arguments {
            let value = self.evaluate(argument)?;
            self.evaluator.stack.push(value);
        }
        self.evaluator.stack.resize_with(base + function.locals, || Value::Nothing);
        let outer = std::mem::replace(&mut self.base, base);
        let result = self.evaluate(&function.expression);
        self.base = outer;
        self.evaluator.stack.truncate(base);
        result
    }

    #[inline(never)]
    fn accumulate(&mut self, local: usize, [start, end, first, next]: &[Expression; 4]) -> Evaluated {
        let mut total = self.evaluate(first)?;
        for index in self.number(start)?..self.number(end)? {
            self.step()?;
            self.evaluator.stack[self.base + local] = Value::Number(index);
            self.evaluator.stack[self.base + local + 1] = total;
            total = self.evaluate(next)?;
        }
        Ok(total)
    }

    #[inline(never)]
    fn fold(&mut self, combine: Primitive, local: usize, [start, end, body]: &[Expression; 3]) -> Evaluated {
        let mut total = (combine != Primitive::Concat).then(|| Value::bool(combine == Primitive::And));
        for index in self.number(start)?..self.number(end)? {
            self.step()?;
            self.evaluator.stack[self.base + local] = Value::Number(index);
            let value = if combine == Primitive::Concat { self.evaluate(body)? } else { self.condition(body)? };
            let decided = combine != Primitive::Concat && value == Value::bool(combine == Primitive::Or);
            total = Some(match total {
                _ if decided => return Ok(value),
                Some(lower) => self.direct(combine, &mut [value, lower])?,
                None => value,
            });
        }
        total.ok_or_else(|| EvaluationError::new("`join` of an empty range has no bits"))
    }
}
