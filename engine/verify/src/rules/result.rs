//! Runs the result of a rule: IR terms, and the instructions and forms that hold them.

use super::pattern::{Pattern, joined, lanes};
use super::scene::{Acting, Effects, Evaluated, Input};
use crate::solver::{Symbolic, Term as Formula, conjuncts};
use rulec_dsl::{
    Datum, EvaluationError, Evaluator, Form, InstructionId, Opcode, Ordering, Predicate, Role, Slot, Term,
};
use rulec_dsl::{Test, Type, TypeTerm, Value};

/// The value of a term, and its results or registers.
pub(super) struct Computed {
    pub datum: Datum,
    pub parts: Vec<Value>,
}

pub(super) struct Replacement<'p, 'a, 't> {
    pattern: &'p mut Pattern<'a, 't>,
    evaluator: &'p mut Evaluator,
    locals: &'p [Value],
    pub effects: Effects<'t>,
    pub computed: Vec<Computed>,
    /// In a window rule, the effects of the instructions that are replaced.
    pub replaced: Option<Effects<'t>>,
}

/// A machine value, which has no poison.
fn machine_value(value: Value) -> Computed {
    Computed { datum: Datum::defined(value.width().map_or(Type::VOID, Type::int), value), parts: Vec::new() }
}

fn resolve(ty: &TypeTerm, pattern: &Pattern, locals: &[Value]) -> Type {
    ty.resolve(|node| pattern.instance.types[node], locals)
}

/// What is wrong with the first operation of the result that does not exist at its types.
pub(super) fn misfit(
    pattern: &Pattern,
    evaluator: &mut Evaluator,
    locals: &[Value],
) -> Evaluated<Option<EvaluationError>> {
    let mut types = Vec::new();
    for term in &pattern.rule.terms {
        let ty = match term {
            Term::Matched(node) => pattern.instance.types[*node],
            Term::Constant { ty, .. } | Term::Operation { ty, .. } => resolve(ty, pattern, locals),
            _ => Type::VOID,
        };
        types.push(ty);
        if let Term::Operation { opcode, operands, .. } = term
            && !evaluator.accepts(pattern.library, *opcode, ty, operands.iter().map(|operand| types[*operand]))?
        {
            let given: Vec<String> = operands.iter().map(|operand| types[*operand].to_string()).collect();
            let name = &pattern.library.operations[*opcode].name;
            return Ok(Some(EvaluationError::new(format!("`{name}` cannot make {ty} from {}", given.join(", ")))));
        }
    }
    Ok(None)
}

impl<'p, 'a, 't> Replacement<'p, 'a, 't> {
    /// `locals` are those that the rule's clauses set.
    pub fn run(pattern: &'p mut Pattern<'a, 't>, evaluator: &'p mut Evaluator, locals: &'p [Value]) -> Evaluated<Self> {
        let (rule, effects) = (pattern.rule, Effects::none(pattern.scene.terms));
        let mut result = Replacement { pattern, evaluator, locals, effects, computed: Vec::new(), replaced: None };
        for (index, term) in rule.terms.iter().enumerate() {
            let (read, written) = (result.effects.reads.len(), result.effects.writes.len());
            let computed = result.term(term)?;
            result.computed.push(computed);
            let Role::Window(members) = rule.role else { continue };
            if let Some(member) = members.iter().position(|own| *own == index) {
                result.align(
                    member,
                    result.effects.reads.get(read).or(result.effects.writes.get(written)).map(|cell| cell.0),
                );
            }
            if members.end() == index + 1 {
                result.replaced =
                    Some(std::mem::replace(&mut result.effects, Effects::none(result.pattern.scene.terms)));
            }
        }
        Ok(result)
    }

    /// Says that the alignment which a guard was told divides the first address that a member accesses.
    fn align(&mut self, member: usize, address: Option<Formula<'t>>) {
        if let Some(exponent) = self.pattern.scene.existing(Input::Alignment(member)) {
            let divides = |address: Formula<'t>| {
                (address & ((address.like(1) << exponent.resize(64)) - address.like(1))).is_zero()
            };
            self.pattern.scene.conditions.push(address.map_or(exponent.is_zero(), divides));
        }
    }

    /// Whether a new `ptradd` may leave its object. An object is one range of addresses, so it holds all that lie between
    /// the ends of the pattern's steps from the same pointer, as far as those stay inside.
    fn escapes(&mut self, opcode: Opcode, flag: usize, operands: &[usize]) -> Evaluated<Formula<'t>> {
        let (library, rule, terms) = (self.pattern.library, self.pattern.rule, self.pattern.scene.terms);
        let mut source = operands[0];
        while let Term::Operation { opcode: own, operands, .. } = &rule.terms[source]
            && *own == opcode
        {
            source = operands[0];
        }
        let (base, mut inside) = (|node| rule.pointer_chain(library, node).pop(), Vec::new());
        for (node, pattern) in rule.pattern.iter().enumerate() {
            if let (Test::Operation { opcode: own, operands, .. }, Term::Matched(source)) =
                (&pattern.test, &rule.terms[source])
                && *own == opcode
                && base(node) == base(rule.original(*source))
            {
                for end in [node, operands[0]] {
                    let (address, _) = self.pattern.node(self.evaluator, end)?;
                    inside.push((!self.pattern.flag(node, flag), terms.term(&address.value)?));
                }
            }
        }
        let is_inside = |address: Formula<'t>| {
            terms.any(inside.iter().map(|(holds, known)| *holds & !address.below(*known)))
                & terms.any(inside.iter().map(|(holds, known)| *holds & !known.below(address)))
        };
        let [start, offset] = [0, 1].map(|position| self.formula(&self.computed[operands[position]].datum.value));
        Ok(!(is_inside(start.clone()?) & is_inside(start? + offset?)))
    }

    fn formula(&self, value: &Value) -> Evaluated<Formula<'t>> {
        self.pattern.scene.terms.term(value)
    }

    fn values(&self, terms: &[usize]) -> Vec<Value> {
        terms.iter().map(|term| self.computed[*term].datum.value.clone()).collect()
    }

    fn term(&mut self, term: &Term) -> Evaluated<Computed> {
        let (library, terms) = (self.pattern.library, self.pattern.scene.terms);
        let of_ir = |datum| Computed { datum, parts: Vec::new() };
        Ok(match term {
            Term::Matched(node) => {
                let (datum, undefined) = self.pattern.node(self.evaluator, *node)?;
                self.effects.undefined = self.effects.undefined | undefined;
                of_ir(datum)
            }
            Term::Constant { local, ty } => {
                let ty = resolve(ty, self.pattern, self.locals);
                of_ir(Datum::splat(ty, &self.locals[*local], &mut Symbolic::new(terms))?)
            }
            Term::Operation { opcode, flags, ty, operands } => of_ir(self.operation(*opcode, flags, ty, operands)?),
            Term::Held { value, form } => self.held(*value, *form)?,
            Term::Immediate { local, .. } => machine_value(self.locals[*local].clone()),
            Term::Variant { variant, inputs } => {
                let parts = self.values(inputs);
                let mut world = Acting { scene: &mut self.pattern.scene, effects: &mut self.effects };
                let value = self.evaluator.variant(library, *variant, &parts, &mut world)?;
                Computed { parts, ..machine_value(value) }
            }
            Term::Instruction { instruction, inputs, predicate } => {
                let parts = self.instruction(*instruction, inputs, *predicate)?;
                let first = parts.first().cloned().unwrap_or(Value::Nothing);
                Computed { parts, ..machine_value(first) }
            }
            Term::Part { of, index } => {
                let part = self.computed[*of].parts.get(*index).cloned();
                machine_value(part.ok_or_else(|| EvaluationError::new("this value has no such part"))?)
            }
            Term::Inverse(condition) => machine_value((!self.formula(&self.computed[*condition].datum.value)?).into()),
        })
    }

    fn operation(
        &mut self,
        opcode: Opcode,
        flags: &[(u16, Option<usize>)],
        ty: &TypeTerm,
        operands: &[usize],
    ) -> Evaluated<Datum> {
        let (library, locals, ty) = (self.pattern.library, self.locals, resolve(ty, self.pattern, self.locals));
        let terms = self.pattern.scene.terms;
        let truth =
            |condition: &Option<usize>| condition.map_or(Ok(terms.truth(true)), |local| terms.term(&locals[local]));
        let flags =
            flags.iter().map(|(bit, condition)| Ok((*bit, truth(condition)?))).collect::<Evaluated<Vec<_>>>()?;
        let hidden = library.operations[opcode].escape_flag();
        let escapes = hidden.map(|flag| self.escapes(opcode, flag, operands)).transpose()?;
        let flag = |flag: usize| match escapes.filter(|_| hidden == Some(flag)) {
            Some(escapes) => escapes.into(),
            None => terms.any(flags.iter().filter(|(bits, _)| bits >> flag & 1 == 1).map(|(_, truth)| *truth)).into(),
        };
        let operands: Vec<Datum> = operands.iter().map(|operand| self.computed[*operand].datum.clone()).collect();
        let mut world = Acting { scene: &mut self.pattern.scene, effects: &mut self.effects };
        let (datum, undefined) = world.operation(self.evaluator, library, (opcode, &flag, ty), &operands)?;
        self.effects.undefined = self.effects.undefined | self.formula(&undefined)?;
        Ok(datum)
    }

    /// An IR value as the machine holds it. A poison lane holds any bits, and other bits in each place that it is held.
    fn held(&mut self, value: usize, form: Form) -> Evaluated<Computed> {
        let (library, terms, datum) = (self.pattern.library, self.pattern.scene.terms, &self.computed[value].datum);
        // A goal never needs the bits of poison that makes the pattern undefined.
        let given = self.pattern.nodes[0].as_ref().map_or_else(Vec::new, |(_, undefined)| conjuncts(!*undefined));
        let lanes = lanes(terms, datum, datum.ty)?.into_iter();
        let lanes = lanes.map(|(bits, poison)| (bits, poison & terms.truth(!given.contains(&!poison))));
        let mut held =
            machine_value(joined(lanes.map(|(bits, poison)| poison.select(terms.variable(bits.width()), bits))));
        if let Some(earlier) = self.held_before(value, form) {
            return Ok(Computed { datum: earlier.datum.clone(), parts: earlier.parts.clone() });
        }
        let is_taken_apart = |term: &Term| matches!(term, Term::Part { of, .. } if *of == self.computed.len());
        if let (Form::Operand(class), true) = (form, self.pattern.rule.terms.iter().any(is_taken_apart)) {
            let variant = library.operand_classes[class].variants[0];
            let register = |slot: Slot| match slot {
                Slot::Held(Form::Register(class)) => terms.variable(library.machine.classes[class].bits).into(),
                _ => Value::Nothing,
            };
            held.parts = library.variants[variant].template.inputs.iter().map(|input| register(input.slot)).collect();
            let meant = self.evaluator.variant(library, variant, &held.parts, &mut Symbolic::new(terms))?;
            let represents = self.formula(&meant)?.equals(self.formula(&held.datum.value)?);
            self.pattern.scene.conditions.push(represents);
        }
        Ok(held)
    }

    /// The register that an earlier term put the same value in.
    fn held_before(&self, value: usize, form: Form) -> Option<&Computed> {
        let all = &self.pattern.rule.terms;
        let is_same = |other: usize| {
            other == value || matches!((&all[other], &all[value]), (Term::Matched(a), Term::Matched(b)) if a == b)
        };
        let is_held =
            |term: &Term| matches!(term, Term::Held { value, form: held } if *held == form && is_same(*value));
        let earlier =
            all[..self.computed.len()].iter().position(is_held).filter(|_| matches!(form, Form::Register(_)))?;
        Some(&self.computed[earlier])
    }

    fn instruction(
        &mut self,
        instruction: InstructionId,
        inputs: &[usize],
        predicate: Option<Predicate>,
    ) -> Evaluated<Vec<Value>> {
        let (library, inputs) = (self.pattern.library, self.values(inputs));
        let template = &library.instructions[instruction];
        let (mut runs, mut otherwise) = (self.pattern.scene.terms.truth(true), Vec::new());
        if let Some(predicate) = predicate {
            (runs, otherwise) =
                (self.formula(&self.values(&[predicate.condition])[0])?, self.values(&[predicate.otherwise]));
        }
        if runs.is(0) || template.ordering > Ordering::Trapping && !self.pattern.scene.decide(runs) {
            return Ok(otherwise);
        }
        let mut world = Acting { scene: &mut self.pattern.scene, effects: &mut self.effects };
        let (mut results, undefined) = self.evaluator.instruction(library, template, &inputs, &mut world)?;
        self.effects.undefined = self.effects.undefined | runs & self.formula(&undefined)?;
        for (result, otherwise) in results.iter_mut().zip(&otherwise) {
            *result = runs.select(self.formula(result)?, self.formula(otherwise)?).into();
        }
        Ok(results)
    }
}
