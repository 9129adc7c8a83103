//! What an evaluation can ask of its surroundings.

use super::{Evaluated, EvaluationError, Evaluator};
use crate::{Bits, Primitive, PropertyId, Type, Value};

fn unavailable<T>(what: &str) -> Evaluated<T> {
    Err(EvaluationError::new(format!("{what} is not available here")))
}

/// What surrounds an evaluation: the match that a rule is tried on, memory, and bits that are not known.
pub trait World {
    fn matched(&mut self, _node: usize) -> Evaluated {
        unavailable("a matched constant")
    }

    fn type_of(&self, _node: usize) -> Type {
        Type::VOID
    }

    /// What a property says of a matched value. [`Value::Nothing`] says nothing, and is always right.
    fn known(&mut self, _evaluator: &mut Evaluator, _property: PropertyId, _node: usize) -> Evaluated {
        Ok(Value::Nothing)
    }

    /// Whether a matched operation has some flags. False is always right.
    fn is_flagged(&mut self, _node: usize, _flags: u16) -> Evaluated {
        Ok(Value::bool(false))
    }

    /// Whether a matched value is not poison. False is always right.
    fn is_defined(&mut self, _evaluator: &mut Evaluator, _node: usize) -> Evaluated {
        Ok(Value::bool(false))
    }

    /// The alignment in bytes, as 32 bits, of the access that a member of a window makes. One is always right.
    fn alignment(&mut self, _member: usize) -> Evaluated {
        Ok(Bits::new(32, 1).into())
    }

    fn single_use(&mut self, _node: usize) -> bool {
        true
    }

    /// Applies a primitive to operands of suitable widths, one of them unknown.
    fn apply(&mut self, _primitive: Primitive, _operands: &[&Value]) -> Evaluated {
        unavailable("the value of a symbol")
    }

    fn arbitrary(&mut self, _width: u32) -> Evaluated {
        unavailable("an arbitrary value")
    }

    /// The result of float arithmetic. If it is the default NaN, any other NaN is as right.
    fn float_result(&mut self, result: Value) -> Evaluated {
        Ok(result)
    }

    /// Takes note of a guard whose truth is unknown. The clauses go on as if it held.
    fn require(&mut self, _guard: &Value) -> Evaluated<()> {
        unavailable("the value of a symbol")
    }

    /// Settles an unknown condition whose two branches cannot be evaluated together.
    fn decide(&mut self, _condition: &Value) -> Option<bool> {
        None
    }

    /// Little-endian bytes.
    fn read(&mut self, _address: &Value, _bytes: u32) -> Evaluated {
        unavailable("memory")
    }

    fn write(&mut self, _address: &Value, _value: &Value) -> Evaluated<()> {
        unavailable("memory")
    }

    fn event(&mut self, _values: &[Value]) -> Evaluated<()> {
        unavailable("an event")
    }
}

/// The world of an evaluation that needs only its arguments.
pub struct Closed;
impl World for Closed {}
