//! Runs the pattern or the result of a rule on a sample.

use super::outcome::Outcome;
use super::random::Random;
use super::sample::Sample;
use super::world::{Choices, Effects, bits};
use crate::evaluate::Evaluated;
use crate::{
    Bits, Closed, Datum, EvaluationError, Evaluator, Form, Library, Opcode, Rule, Slot, Term, Test, Type, Value,
};

/// One side of a rule, as it runs.
pub(super) struct Side<'a> {
    library: &'a Library,
    evaluator: &'a mut Evaluator,
    rule: &'a Rule,
    sample: &'a Sample,
    effects: Effects,
    undefined: bool,
    /// The value of each node of the pattern that has been needed.
    nodes: Vec<Option<Datum>>,
    /// Gives poison its bits.
    garbage: Random,
}

/// The value of a term, and its results or registers.
struct Computed {
    datum: Datum,
    parts: Vec<Value>,
}

/// A machine value, which has no poison.
fn machine_value(value: Value) -> Datum {
    Datum::defined(value.width().map_or(Type::VOID, Type::int), value)
}

impl<'a> Side<'a> {
    pub fn new(
        library: &'a Library,
        evaluator: &'a mut Evaluator,
        rule: &'a Rule,
        sample: &'a Sample,
        choices: Choices,
    ) -> Self {
        let (effects, nodes) = (Effects::new(sample.seed, choices), sample.leaves.clone());
        Side { library, evaluator, rule, sample, effects, undefined: false, nodes, garbage: Random(sample.seed) }
    }

    /// What the pattern does, and the value of each of its nodes.
    pub fn pattern(mut self) -> Evaluated<(Outcome, Vec<Datum>)> {
        let nodes = (0..self.rule.pattern.len()).map(|node| self.node(node)).collect::<Evaluated<Vec<_>>>()?;
        Ok((Outcome { datum: nodes[0].clone(), undefined: self.undefined, effects: self.effects }, nodes))
    }

    /// What the result does, given the locals that the clauses set.
    pub fn result(mut self, locals: &[Value]) -> Evaluated<Outcome> {
        let mut terms = Vec::new();
        for term in &self.rule.terms {
            terms.push(self.term(term, &terms, locals)?);
        }
        Ok(Outcome {
            datum: terms.swap_remove(self.rule.result).datum,
            undefined: self.undefined,
            effects: self.effects,
        })
    }

    fn node(&mut self, node: usize) -> Evaluated<Datum> {
        if let Some(known) = &self.nodes[node] {
            return Ok(known.clone());
        }
        let datum = match &self.rule.pattern[node].test {
            Test::Operation { opcode, operands, .. } => {
                let operands = operands.iter().map(|operand| self.node(*operand)).collect::<Evaluated<Vec<_>>>()?;
                self.operation((*opcode, self.sample.flags[node], self.sample.types[node]), &operands)?
            }
            Test::Same(earlier) => self.node(*earlier)?,
            _ => return Err(EvaluationError::new("a leaf of the pattern has no value")),
        };
        Ok(self.nodes[node].insert(datum).clone())
    }

    fn operation(&mut self, head: (Opcode, u16, Type), operands: &[Datum]) -> Evaluated<Datum> {
        let (mut datum, undefined) = self.evaluator.operation(self.library, head, operands, &mut self.effects)?;
        self.undefined |= undefined.is_true();
        if let (Some(width), true) =
            (datum.value.width(), datum.poison == Bits::from_signed(head.2.lanes.into(), -1).into())
        {
            datum.value = self.garbage.uniform(width).into();
        }
        Ok(datum)
    }

    fn term(&mut self, term: &Term, terms: &[Computed], locals: &[Value]) -> Evaluated<Computed> {
        let sample = self.sample;
        let resolve = |ty: &crate::TypeTerm| ty.resolve(|node| sample.types[node], locals);
        let values =
            |inputs: &[usize]| inputs.iter().map(|input| terms[*input].datum.value.clone()).collect::<Vec<_>>();
        let mut parts = Vec::new();
        let datum = match term {
            Term::Matched(node) => self.node(*node)?,
            Term::Constant { local, ty } => Datum::splat(resolve(ty), &locals[*local], &mut Closed)?,
            Term::Operation { opcode, flags, ty, operands } => {
                let present =
                    flags.iter().filter(|(_, condition)| condition.is_none_or(|local| locals[local].is_true()));
                let operands: Vec<Datum> = operands.iter().map(|operand| terms[*operand].datum.clone()).collect();
                self.check_types(*opcode, resolve(ty), &operands)?;
                self.operation((*opcode, present.fold(0, |all, (flag, _)| all | flag), resolve(ty)), &operands)?
            }
            Term::Held { value, form } => {
                parts = self.registers(*form, &terms[*value].datum.value)?;
                machine_value(terms[*value].datum.value.clone())
            }
            Term::Immediate { local, .. } => machine_value(locals[*local].clone()),
            Term::Variant { variant, inputs } => {
                parts = values(inputs);
                machine_value(self.evaluator.variant(self.library, *variant, &parts, &mut self.effects)?)
            }
            Term::Instruction { predicate: Some(predicate), .. }
                if !terms[predicate.condition].datum.value.is_true() =>
            {
                parts = values(&[predicate.otherwise]);
                machine_value(parts[0].clone())
            }
            Term::Instruction { instruction, inputs, .. } => {
                let template = &self.library.instructions[*instruction];
                let (results, undefined) =
                    self.evaluator.instruction(self.library, template, &values(inputs), &mut self.effects)?;
                self.undefined |= undefined.is_true();
                parts = results;
                machine_value(parts.first().cloned().unwrap_or(Value::Nothing))
            }
            Term::Part { of, index } => match terms[*of].parts.get(*index) {
                Some(part) => machine_value(part.clone()),
                None => return Err(EvaluationError::new("no registers were found that represent the value")),
            },
            Term::Inverse(condition) => machine_value(Value::bool(!terms[*condition].datum.value.is_true())),
        };
        Ok(Computed { datum, parts })
    }

    fn check_types(&mut self, opcode: Opcode, ty: Type, operands: &[Datum]) -> Evaluated<()> {
        if self.evaluator.accepts(self.library, opcode, ty, operands.iter().map(|operand| operand.ty))? {
            return Ok(());
        }
        let types: Vec<String> = operands.iter().map(|operand| operand.ty.to_string()).collect();
        let name = &self.library.operations[opcode].name;
        Err(EvaluationError::new(format!("`{name}` cannot make {ty} from {}", types.join(", "))))
    }

    /// Registers that stand for a value in a shared representation: its pieces, in either order.
    fn registers(&mut self, form: Form, value: &Value) -> Evaluated<Vec<Value>> {
        let library = self.library;
        let variant = match form {
            Form::Operand(class) if library.is_shared(form) => library.operand_classes[class].variants[0],
            _ => return Ok(Vec::new()),
        };
        let whole = self.garbage.uniform(64).concat(bits(value)?);
        let inputs = &library.variants[variant].template.inputs;
        for reversed in [false, true] {
            let (mut pieces, mut low) = (vec![Value::Nothing; inputs.len()], 0);
            for index in (0..inputs.len()).map(|index| if reversed { inputs.len() - 1 - index } else { index }) {
                let Slot::Held(Form::Register(class)) = inputs[index].slot else { return Ok(Vec::new()) };
                pieces[index] = whole.slice(low, library.machine.classes[class].bits).into();
                low += library.machine.classes[class].bits;
            }
            if self.evaluator.variant(library, variant, &pieces, &mut Closed)? == *value {
                return Ok(pieces);
            }
        }
        Ok(Vec::new())
    }
}
