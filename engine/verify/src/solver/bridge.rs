//! Lets the evaluator of meanings compute with terms: an unknown [`Value`] is a term, named by its index.

use super::{Term, Terms};
use rulec_dsl::{Bits, EvaluationError, Primitive, Value, World};

impl Terms {
    /// The term for bits, known or not. Other values have none.
    pub fn term(&self, value: &Value) -> Result<Term<'_>, EvaluationError> {
        match value {
            Value::Bits(bits) => Ok(self.constant(bits.clone())),
            Value::Unknown { id, .. } => Ok(self.at(*id)),
            _ => Err(EvaluationError::new("expected a value with a width")),
        }
    }

    /// What a [`World`] of terms answers to [`World::apply`].
    pub fn apply_to_values(&self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        let operands =
            operands.iter().map(|operand| self.term(operand)).collect::<Result<super::term::Operands, _>>()?;
        if let Primitive::Float(_) = primitive {
            let zeros: Vec<Bits> = operands.iter().map(|operand| Bits::new(operand.width(), 0)).collect();
            if primitive.apply(&zeros.iter().collect::<Vec<_>>()).is_none() {
                return Err(EvaluationError::new(format!("cannot compute {primitive:?} on {} bits", zeros[0].width())));
            }
        }
        Ok(self.apply(primitive, &operands).into())
    }
}

impl From<Term<'_>> for Value {
    fn from(term: Term) -> Value {
        term.known().map_or_else(|| Value::Unknown { id: term.index(), width: term.width() }, Value::Bits)
    }
}

/// A world in which meanings compute with terms. It has no memory and no events.
pub struct Symbolic<'t> {
    pub terms: &'t Terms,
    /// A variable for each arbitrary value so far, the bits of NaN results included.
    pub choices: Vec<Term<'t>>,
}

impl<'t> Symbolic<'t> {
    pub fn new(terms: &'t Terms) -> Symbolic<'t> {
        Symbolic { terms, choices: Vec::new() }
    }

    pub fn choose(&mut self, width: u32) -> Term<'t> {
        let choice = self.terms.choice(width);
        self.choices.push(choice);
        choice
    }
}

impl World for Symbolic<'_> {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        self.terms.apply_to_values(primitive, operands)
    }

    fn arbitrary(&mut self, width: u32) -> Result<Value, EvaluationError> {
        Ok(self.choose(width).into())
    }

    fn float_result(&mut self, result: Value) -> Result<Value, EvaluationError> {
        let result = self.terms.term(&result)?;
        if result.is_nan().is(0) {
            return Ok(result.into());
        }
        let choice = self.choose(result.width());
        Ok((result.is_nan() & choice.is_nan()).select(choice, result).into())
    }
}
