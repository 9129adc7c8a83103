//! The steps that the result of a rule is made of: each instruction and each variant of an operand, with a member for
//! each of its enums. Its immediates stay open.

use super::behaviour::{NOISE, Recorder};
use crate::tape::{Tape, WORD_BITS};
use rulec_dsl::{Atom, Constraint, Datum, Declared, Evaluator, Form, InstructionId, Kind, Library, Ordering, Slot};
use rulec_dsl::{Template, Type, Value, VariantId};
use rulec_verify::solver::Terms;

/// The most inputs that a move has.
pub const MAX_PORTS: usize = 8;
/// An instruction with more combinations of enum members than this is left out.
const MAX_MEMBERS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Port {
    Held(Form),
    Immediate(u32),
    Symbol,
    Member(Atom),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// An instruction, and which of its results is taken.
    Instruction(InstructionId, usize),
    /// The same under a condition, which is the last port but one. The last is the result where that fails.
    Predicated(InstructionId),
    Variant(VariantId),
    /// The opposite of a condition.
    Inverse,
    /// An IR operation, for rules between IR terms.
    Operation,
}

pub struct Move {
    pub action: Action,
    pub name: String,
    pub ports: Vec<Port>,
    pub output: Form,
    pub cost: u32,
    /// What breaks a tie of costs: its size, and whether it overwrites an input.
    pub burden: u32,
    pub ordering: Ordering,
    pub has_floats: bool,
    /// It overwrites machine state or a register besides its result.
    pub disturbs: bool,
    /// Its value is that of its only input.
    pub is_identity: bool,
    /// The variables of the tapes are the ports.
    value: Tape,
    guard: Option<Tape>,
    undefined: Option<Tape>,
}

impl Move {
    pub fn instruction(&self) -> Option<InstructionId> {
        if let Action::Instruction(id, _) | Action::Predicated(id) = self.action { Some(id) } else { None }
    }

    /// Whether it only makes an operand.
    pub fn is_operand(&self) -> bool {
        matches!(self.action, Action::Variant(_) | Action::Inverse)
    }

    pub fn template<'l>(&self, library: &'l Library) -> Option<&'l Template> {
        match self.action {
            Action::Variant(id) => Some(&library.variants[id].template),
            _ => Some(&library.instructions[self.instruction()?]),
        }
    }

    pub fn work(&self) -> u64 {
        self.value.work
    }

    /// Whether the immediates among these values can be encoded.
    pub fn admits(&self, values: &[u128], scratch: &mut Vec<u128>) -> bool {
        self.guard.as_ref().is_none_or(|guard| guard.run(|port| values.get(port).copied().unwrap_or(0), scratch) != 0)
    }

    /// `None` for undefined behaviour.
    pub fn run(&self, values: &[u128], noise: u128, scratch: &mut Vec<u128>) -> Option<u128> {
        let variable = |port: usize| if port == NOISE { noise } else { values[port] };
        let is_defined = self.undefined.as_ref().is_none_or(|undefined| undefined.run(variable, scratch) == 0);
        is_defined.then(|| self.value.run(variable, scratch))
    }
}

pub fn width(library: &Library, form: Form) -> u32 {
    match form {
        Form::Effect => 0,
        Form::Register(class) => library.machine.classes[class].bits,
        Form::Operand(class) => library.operand_classes[class].ty.total_bits(),
    }
}

/// The moves of the templates that the enabled features allow, from the cheapest.
pub fn of_machine(library: &Library) -> Vec<Move> {
    let usable = |template: &Template| library.meets(template.requires);
    let mut moves = Vec::new();
    for (id, variant) in library.variants.iter().filter(|(_, variant)| usable(&variant.template)) {
        let (class, own) = (&library.operand_classes[variant.class], &variant.template.name);
        let name = if class.representation { class.name.clone() } else { format!("{}.{own}", class.name) };
        let output = Form::Operand(variant.class);
        let made = |ports| record(library, &variant.template, Action::Variant(id), &name, ports, output);
        moves.extend(port_lists(library, &variant.template).into_iter().filter_map(made));
        moves.extend(variant.inverse.as_ref().and_then(|_| inverse(&class.name, output)));
    }
    for (id, template) in library.instructions.iter().filter(|(_, template)| usable(template)) {
        let output =
            |result: usize| template.outputs[..template.results].get(result).map(|output| Form::Register(output.class));
        for ports in port_lists(library, template) {
            for result in 0..template.results.max(1) {
                let (action, output) = (Action::Instruction(id, result), output(result).unwrap_or(Form::Effect));
                moves.extend(record(library, template, action, &template.name, ports.clone(), output));
            }
            let may_be_skipped =
                template.takes_predicate() && template.results == 1 && template.ordering == Ordering::Pure;
            if let (true, Some(predicate), Some(output)) = (may_be_skipped, library.predicate_class(), output(0)) {
                let ports = [&ports[..], &[Port::Held(Form::Operand(predicate)), Port::Held(output)]].concat();
                moves.extend(record(library, template, Action::Predicated(id), &template.name, ports, output));
            }
        }
    }
    moves.sort_by_key(|each| (each.cost, each.burden, each.ports.len()));
    moves
}

/// A list of ports for each choice of members.
fn port_lists(library: &Library, template: &Template) -> Vec<Vec<Port>> {
    let mut lists = vec![Vec::new()];
    for input in &template.inputs {
        let ports = match input.slot {
            Slot::Held(form) => vec![Port::Held(form)],
            Slot::Constant(ty) if ty.kind == Kind::Symbol => vec![Port::Symbol],
            Slot::Constant(ty) => vec![Port::Immediate(ty.total_bits())],
            Slot::Enum(members) => library.enums[members].iter().copied().map(Port::Member).collect(),
        };
        lists = lists.iter().flat_map(|list| ports.iter().map(move |port| [&list[..], &[*port]].concat())).collect();
        if lists.len() > MAX_MEMBERS {
            return Vec::new();
        }
    }
    lists
}

fn variables(library: &Library, ports: &[Port], recorder: &mut Recorder) -> Option<Vec<Value>> {
    let variable = |(position, port): (usize, &Port)| {
        let bits = match *port {
            Port::Member(atom) => return Some(Value::Atom(atom)),
            Port::Held(form) => width(library, form),
            Port::Immediate(bits) => bits,
            Port::Symbol => library.machine.address_bits,
        };
        (bits <= WORD_BITS && position < MAX_PORTS).then(|| recorder.variable(position, bits))
    };
    ports.iter().enumerate().map(variable).collect()
}

/// `None` if the guard refuses the members, or if the meaning does not fit a tape.
fn record(
    library: &Library,
    template: &Template,
    action: Action,
    name: &str,
    ports: Vec<Port>,
    output: Form,
) -> Option<Move> {
    let (terms, mut evaluator) = (Terms::default(), Evaluator::default());
    let recorder = &mut Recorder::new(&terms);
    let values = variables(library, &ports, recorder)?;
    let (own, predicate) = values.split_at(template.inputs.len());
    let holds = template.guard.map(|guard| evaluator.call(library, &library.functions[guard], own, recorder));
    let holds = recorder.term(&holds.transpose().ok()?.unwrap_or(Value::bool(true))).filter(|holds| !holds.is(0))?;
    let (results, undefined) = match action {
        Action::Variant(id) => (vec![evaluator.variant(library, id, own, recorder).ok()?], Value::bool(false)),
        _ => evaluator.instruction(library, template, own, recorder).ok()?,
    };
    let index = if let Action::Instruction(_, index) = action { index } else { 0 };
    let mut result = results.get(index).and_then(|result| recorder.term(result));
    if let [condition, otherwise] = predicate {
        result = Some(recorder.term(condition)?.select(result?, recorder.term(otherwise)?));
    }
    let is_identity = matches!(own, [only] if recorder.term(only) == result);
    let (value, undefined) = (recorder.outcome(result)?, recorder.term(&undefined)?);
    let is_tied = template.outputs.iter().any(|output| output.constraint != Constraint::Any) || !predicate.is_empty();
    Some(Move {
        action,
        name: name.to_owned(),
        ports,
        output,
        cost: template.cost,
        burden: template.size + u32::from(is_tied) + template.results.saturating_sub(1) as u32,
        ordering: template.ordering,
        has_floats: value.has_floats(),
        disturbs: !(template.clobbers.is_empty() && template.clobbered_state.is_empty()) || template.results > 1,
        is_identity,
        value,
        guard: if holds.is(1) { None } else { Some(recorder.tape(holds)?) },
        undefined: if undefined.is(0) { None } else { Some(recorder.tape(undefined)?) },
    })
}

fn plain(action: Action, name: &str, ports: Vec<Port>, output: Form, value: Tape) -> Move {
    let (name, has_floats, ordering) = (name.to_owned(), value.has_floats(), Ordering::Pure);
    Move {
        action,
        name,
        ports,
        output,
        cost: 0,
        burden: 1,
        ordering,
        has_floats,
        disturbs: false,
        is_identity: false,
        value,
        guard: None,
        undefined: None,
    }
}

fn inverse(class: &str, form: Form) -> Option<Move> {
    let terms = Terms::default();
    let mut recorder = Recorder::new(&terms);
    let condition = recorder.variable(0, 1);
    let value = recorder.tape(!recorder.term(&condition)?)?;
    Some(plain(Action::Inverse, &format!("{class}.inverse"), vec![Port::Held(form)], form, value))
}

/// The operations among `names` whose operands all have the type of their result, as moves on a form that holds it.
/// Either of two operands may be a constant.
pub fn of_operations(library: &Library, names: &[&str], ty: Type, form: Form) -> Vec<Move> {
    let (held, constant) = (Port::Held(form), Port::Immediate(ty.bits));
    let mut moves = Vec::new();
    for opcode in names.iter().filter_map(|name| library.opcode(name)) {
        let operation = &library.operations[opcode];
        let is_uniform = operation.operands.iter().all(|operand| operand.ty == Declared::Generic(0));
        let lists = match operation.operands.len() {
            _ if !is_uniform || operation.generics.iter().flatten().any(|kind| *kind != ty.kind) => Vec::new(),
            2 if operation.commutative => vec![vec![held, held], vec![held, constant]],
            2 => vec![vec![held, held], vec![held, constant], vec![constant, held]],
            count => vec![vec![held; count]],
        };
        let made = |ports: Vec<Port>| {
            let terms = Terms::default();
            let recorder = &mut Recorder::new(&terms);
            let values = variables(library, &ports, recorder)?.into_iter();
            let operands: Vec<_> = values.map(|value| Datum::defined(ty, value)).collect();
            let (result, _) = Evaluator::default().operation(library, (opcode, 0, ty), &operands, recorder).ok()?;
            let value = recorder.tape(recorder.term(&result.value)?)?;
            let undefined = Some(recorder.tape(recorder.term(&result.poison)?)?);
            Some(Move {
                cost: operation.cost,
                undefined,
                ..plain(Action::Operation, &operation.name, ports, form, value)
            })
        };
        moves.extend(lists.into_iter().filter_map(made));
    }
    moves.sort_by_key(|each| each.cost);
    moves
}
