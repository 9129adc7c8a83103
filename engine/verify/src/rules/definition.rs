//! Proves what definitions claim and the engine relies on: that a condition's `inverse` is its opposite, that a
//! `commutative` operation's operands may be exchanged, that a flag which rules may ignore can be dropped, that the masks
//! of a property combine, and that an assumption can hold.

use super::counterexample::{Counterexample, describe_value};
use super::instance::{members_of, too_many_members};
use super::scene::Evaluated;
use super::{Judgement, Stop, Verdict};
use crate::combinations::combinations;
use crate::solver::{Answer, Solver, Symbolic, Term, Terms};
use rulec_dsl::{Atom, Body, Declared, Evaluator, Form, Library, Opcode, Origin, PatternNode, Rule, Slot, Test};
use rulec_dsl::{Clause, Expression, PropertyId, Type, TypeTerm, Value, VariantId};

pub(super) fn inverse(library: &Library, variant: VariantId, solver: &mut Solver) -> Result<Verdict, Stop> {
    let slots = || library.variants[variant].template.inputs.iter().map(|input| input.slot);
    let lists = slots().map(|slot| members_of(library, if let Slot::Enum(id) = slot { Some(id) } else { None }));
    for members in combinations(lists).ok_or_else(too_many_members)? {
        let terms = Terms::default();
        let fields: Vec<Value> =
            slots().zip(members).map(|(slot, member)| field(library, &terms, slot, member)).collect();
        let wrong = is_not_inverted(library, &terms, variant, fields.clone());
        match solver.solve(wrong.map_err(|error| Verdict::Faulty(format!("cannot be evaluated: {error}")))?)? {
            Answer::Impossible => {}
            Answer::Unknown => return Ok(Verdict::Undecided("it is too hard to prove".to_owned())),
            Answer::Satisfied(model) => {
                let values = fields.iter().map(|field| describe_value(library, &terms, &model, field));
                let inputs = (1..).map(|position| format!("input {position}")).zip(values).collect();
                let difference = "the inverse means the same, or cannot be encoded".to_owned();
                return Ok(Verdict::Refuted(Counterexample { inputs, difference, ..Counterexample::default() }));
            }
        }
    }
    Ok(Verdict::Proved)
}

fn field(library: &Library, terms: &Terms, slot: Slot, member: Option<Atom>) -> Value {
    let width = match slot {
        Slot::Enum(_) | Slot::Held(Form::Effect) => return member.map_or(Value::Nothing, Value::Atom),
        Slot::Held(Form::Register(class)) => library.machine.classes[class].bits,
        Slot::Held(Form::Operand(class)) => library.operand_classes[class].ty.total_bits(),
        Slot::Constant(ty) => ty.total_bits(),
    };
    terms.variable(width).into()
}

fn is_not_inverted<'t>(
    library: &Library,
    terms: &'t Terms,
    variant: VariantId,
    mut fields: Vec<Value>,
) -> Evaluated<Term<'t>> {
    let definition = &library.variants[variant];
    let call =
        |body: &Body, fields: &[Value]| Evaluator::default().call(library, body, fields, &mut Symbolic::new(terms));
    let state = |fields: &[Value]| -> Evaluated<_> {
        let encodable =
            definition.template.guard.map_or(Ok(Value::bool(true)), |guard| call(&library.functions[guard], fields))?;
        let meant = Evaluator::default().variant(library, variant, fields, &mut Symbolic::new(terms))?;
        Ok((terms.term(&encodable)?, terms.term(&meant)?))
    };
    let (encodable, before) = state(&fields)?;
    if let Some((field, inverse)) = &definition.inverse {
        fields[*field] = call(inverse, &fields)?;
    }
    let (still_encodable, after) = state(&fields)?;
    Ok(encodable & (!still_encodable | before.equals(after)))
}

/// The engine starts from the fact that says nothing, and combines each other with it. By default that is 0, and `|`.
pub(super) fn property(
    library: &Library,
    property: PropertyId,
    at: &[Type],
    solver: &mut Solver,
) -> Result<Judgement, Stop> {
    let (mut types, mut failure) = (Vec::new(), None);
    for ty in at {
        let terms = &Terms::default();
        let definition = &library.properties[property];
        let (value, [first, second]) =
            (terms.variable(ty.bits), [(); 2].map(|()| terms.variable(ty.bits * definition.parts)));
        let holds = |fact: Evaluated| {
            let (arguments, world) = ([value.into(), fact?], &mut Symbolic::new(terms));
            terms.term(&Evaluator::default().call(library, &definition.means, &arguments, world)?)
        };
        let both =
            Evaluator::default().combine(library, property, [first.into(), second.into()], &mut Symbolic::new(terms));
        let facts =
            [Evaluator::default().no_fact(library, property, ty.bits), Ok(first.into()), Ok(second.into()), both];
        // No fact can be proved at a width for which the meaning is not written.
        let Ok(held) =
            facts.map(holds).into_iter().collect::<Evaluated<Vec<_>>>().map_err(|error| failure = Some(error))
        else {
            continue;
        };
        let [start, combination] = match definition.lattice {
            Some(_) => [
                "the fact after `from` must hold for every value of every type `T`",
                "both facts hold, but their combination does not",
            ],
            None => ["a mask of 0 must hold for every value", "both masks hold, but their `|` does not"],
        };
        let laws = [(!held[0], 1, start), (held[1] & held[2] & !held[3], 3, combination)];
        for (broken, shown, law) in laws {
            let model = match solver.solve(broken)? {
                Answer::Impossible => continue,
                Answer::Unknown => return Ok(Verdict::Undecided(format!("for {ty}, it is too hard to prove")).into()),
                Answer::Satisfied(model) => model,
            };
            let inputs = [("value", value), ("one mask", first), ("another", second)].into_iter().take(shown);
            let inputs = inputs.map(|(name, term)| (name.to_owned(), format!("{:#x}", model.value(term)))).collect();
            let (types, difference) = (ty.to_string(), law.to_owned());
            return Ok(Verdict::Refuted(Counterexample { types, inputs, difference, values: Vec::new() }).into());
        }
        types.push(ty.to_string());
    }
    Ok(match failure.filter(|_| types.is_empty()) {
        Some(error) => Verdict::Faulty(format!("cannot be evaluated: {error}")).into(),
        None => Judgement { verdict: Verdict::Proved, types },
    })
}

/// Anything follows from an assumption that no value satisfies.
pub(super) fn assumption(library: &Library, index: usize, solver: &mut Solver) -> Result<Verdict, Stop> {
    let Some((ty, test)) = &library.assumptions[index].test else { return Ok(Verdict::Proved) };
    let terms = &Terms::default();
    let passes = Evaluator::default().call(library, test, &[terms.variable(ty.bits).into()], &mut Symbolic::new(terms));
    let passes = passes.and_then(|passes| terms.term(&passes));
    Ok(match solver.solve(passes.map_err(|error| Verdict::Faulty(format!("cannot be evaluated: {error}")))?)? {
        Answer::Satisfied(_) => Verdict::Proved,
        Answer::Impossible => Verdict::Faulty(format!("is false: no {ty} satisfies this assumption")),
        Answer::Unknown => Verdict::Undecided("the solver cannot tell whether any value satisfies it".to_owned()),
    })
}

/// The rule that exchanges an operation's first two operands, and keeps any of the flags that its clauses read.
pub(super) fn exchange(library: &Library, opcode: Opcode) -> Rule {
    let operands = [1, 0].into_iter().chain(2..library.operations[opcode].operands.len());
    restatement(library, opcode, operands, true)
}

/// The rule that drops an operation's flags.
pub(super) fn without_flags(library: &Library, opcode: Opcode) -> Rule {
    restatement(library, opcode, 0..library.operations[opcode].operands.len(), false)
}

/// A rule from an operation to itself, with its operands in some order. It asks `flagged` about each flag that a clause
/// reads, so its proof covers all their combinations.
fn restatement(library: &Library, opcode: Opcode, order: impl Iterator<Item = usize>, keeps_flags: bool) -> Rule {
    let operation = &library.operations[opcode];
    let declared: Vec<Declared> =
        [operation.result].into_iter().chain(operation.operands.iter().map(|operand| operand.ty)).collect();
    let node = |(position, ty): (usize, &Declared)| {
        let (element, kind) = match *ty {
            Declared::Fixed(ty) => (Origin::Fixed(ty), None),
            Declared::Enum(_) => (Origin::Fixed(Type::ATOM), None),
            Declared::Generic(index) => (
                Origin::Node(declared.iter().position(|other| other == ty).unwrap_or(position)),
                operation.generics[index],
            ),
        };
        let lanes = if operation.lanewise { Origin::Fixed(Type::BOOL) } else { element };
        let test = if position == 0 {
            Test::Operation { opcode, flags: 0, operands: (1..declared.len()).collect() }
        } else {
            Test::Any
        };
        let (parent, name) = ((position > 0).then_some(0), Some(format!("operand {position}")));
        PatternNode { test, ty: TypeTerm { element, lanes }, kind, parent, name, span: operation.span }
    };
    let pattern: Vec<PatternNode> = declared.iter().enumerate().map(node).collect();
    let read: Vec<u16> = (0..u16::BITS).map(|flag| 1 << flag).filter(|bit| bit & operation.read_flags() != 0).collect();
    let clauses: Vec<Clause> =
        (0..).zip(&read).map(|(local, bit)| Clause::Bind(local, Expression::Flagged(0, *bit))).collect();
    let flags = (0..).zip(&read).filter(|_| keeps_flags).map(|(local, bit)| (*bit, Some(local))).collect();
    let count = operation.operands.len();
    let result = rulec_dsl::Term::Operation { opcode, flags, ty: pattern[0].ty, operands: order.collect() };
    Rule {
        pattern,
        clauses,
        locals: read.len(),
        terms: (1..=count).map(rulec_dsl::Term::Matched).chain([result]).collect(),
        term_spans: vec![operation.span; count + 1],
        result: count,
        ..Rule::default()
    }
}
