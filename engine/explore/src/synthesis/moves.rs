//! The steps that a search can take: each form of each instruction, with its constants filled in.

use super::constants::{Constant, candidates};
use super::goal::Goal;
use crate::tape::{Tape, WORD_BITS};
use rulec_dsl::{ClassId, Evaluator, Form, Kind, Library, Slot, Template, Type, Value, VariantId};
use rulec_verify::solver::{Symbolic, Term, Terms};
use rulec_verify::{Choice, choices, forms};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most registers and pieces of state that a move reads.
pub const MAX_OPERANDS: usize = 4;
/// A tape's variables are the operands, then the arbitrary bits, then the inputs of the goal.
pub const NOISE: usize = MAX_OPERANDS;
pub const FIRST_INPUT: usize = NOISE + 1;
/// The most ways to fill in the constants of one template that are tried.
const MAX_FILLINGS: usize = 4096;

/// A part of the text of a move.
#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// The next operand.
    Operand,
    /// The next operand, in a variant that changes nothing. A pattern's variable of this type need not name it.
    Wrapped(String, Type),
}

pub struct Move {
    pub name: String,
    pub text: Vec<Piece>,
    pub operands: Vec<ClassId>,
    pub results: Vec<(ClassId, Tape)>,
    pub cost: u32,
    /// It has no constants, no condition and no costly variant.
    pub is_plain: bool,
}

/// Some inputs of a template, filled in.
#[derive(Clone, Default)]
struct Filled {
    values: Vec<Value>,
    text: Vec<Piece>,
    operands: Vec<ClassId>,
    cost: u32,
    has_constants: bool,
}

struct Catalogue<'a, 't> {
    library: &'a Library,
    goal: &'a Goal,
    terms: &'t Terms,
    evaluator: Evaluator,
    classes: Vec<ClassId>,
    named: Vec<Constant<'t>>,
    variables: FxHashMap<(usize, u32), Term<'t>>,
    positions: FxHashMap<Term<'t>, usize>,
    candidates: FxHashMap<u32, Vec<Constant<'t>>>,
    found: Vec<(Move, Vec<Term<'t>>)>,
}

/// The moves that cost less than a limit, from the cheapest, without those that do what an earlier one does.
pub fn moves(library: &Library, goal: &Goal, limit: u32) -> Vec<Move> {
    let terms = &Terms::default();
    let (evaluator, named, variables, positions, candidates, found) = Default::default();
    let classes = relevant_classes(library, goal);
    let mut catalogue =
        Catalogue { library, goal, terms, evaluator, classes, named, variables, positions, candidates, found };
    for (index, input) in goal.inputs.iter().enumerate().filter(|(_, input)| input.class.is_none()) {
        let variable = catalogue.variable(FIRST_INPUT + index, input.ty.bits);
        catalogue.named.push((variable, input.name.clone()));
    }
    for template in library.instructions.values().filter(|template| template.cost < limit) {
        let is_relevant =
            template.outputs[..template.results].iter().all(|output| catalogue.classes.contains(&output.class));
        if is_relevant && template.results > 0 && template.ordering <= goal.ordering && library.meets(template.requires)
        {
            forms(library, template).iter().flatten().for_each(|form| catalogue.add(template, form));
        }
    }
    let mut found = catalogue.found;
    found.sort_by_key(|(each, _)| (each.cost, each.results.len(), !each.is_plain));
    let mut seen = FxHashSet::default();
    found.retain(|(each, results)| {
        let classes: Vec<_> = each.results.iter().map(|(class, _)| *class).collect();
        each.cost < limit && seen.insert((each.operands.clone(), classes, results.clone()))
    });
    found.into_iter().map(|(each, _)| each).collect()
}

/// The classes of the pattern's types, those of all vectors if it has one, and the machine's state.
fn relevant_classes(library: &Library, goal: &Goal) -> Vec<ClassId> {
    let has_vectors = goal.types.iter().any(|ty| ty.lanes > 1);
    let types = library.machine.legal_types().filter(|(ty, _)| goal.types.contains(ty) || has_vectors && ty.lanes > 1);
    let state = library.machine.classes.iter().filter(|(_, class)| class.bank.is_none() && !has_vectors);
    types.map(|(_, class)| class).chain(state.map(|(class, _)| class)).collect()
}

impl Filled {
    fn with(&self, value: Value, text: &[Piece]) -> Filled {
        Filled { values: [&self.values[..], &[value]].concat(), text: [&self.text[..], text].concat(), ..self.clone() }
    }
}

impl<'t> Catalogue<'_, 't> {
    fn variable(&mut self, position: usize, width: u32) -> Term<'t> {
        let variable = *self.variables.entry((position, width)).or_insert_with(|| self.terms.variable(width));
        self.positions.insert(variable, position);
        variable
    }

    fn tape(&self, term: Term<'t>) -> Option<Tape> {
        Tape::new(term, |variable| self.positions.get(&variable).copied().unwrap_or(NOISE))
    }

    fn add(&mut self, template: &Template, form: &[Choice]) {
        let is_conditional = template.takes_predicate() && template.results == 1;
        for filled in self.fill(template, form, &Filled::default(), &template.name) {
            let world = &mut Symbolic::new(self.terms);
            let Ok((results, _)) = self.evaluator.instruction(self.library, template, &filled.values, world) else {
                continue;
            };
            // The default NaN stands for any.
            let plain = world.choices.iter().map(|choice| (*choice, choice.like(0))).collect();
            let has_floats = self.goal.types.iter().any(|ty| ty.kind == Kind::Float);
            let results = results.iter().filter_map(|result| self.terms.term(result).ok());
            let results: Vec<_> =
                results.map(|result| if has_floats { result.substitute(&plain) } else { result }).collect();
            if is_conditional && filled.operands.len() <= 1 && filled.cost == 0 && results[0].width() <= WORD_BITS {
                self.add_predicated(template, &filled, results[0]);
            }
            self.keep(template, filled, results);
        }
    }

    fn add_predicated(&mut self, template: &Template, then: &Filled, value: Term<'t>) {
        let (library, class) = (self.library, template.outputs[0].class);
        let Some(predicate) = library.predicate_class() else { return };
        let (slot, before) =
            (Slot::Held(Form::Operand(predicate)), Filled { operands: then.operands.clone(), ..Filled::default() });
        for choice in choices(library, slot).unwrap_or_default() {
            for condition in self.input(slot, &choice, &before) {
                let Ok(holds) = self.terms.term(&condition.values[0]) else { continue };
                let otherwise = self.variable(condition.operands.len(), value.width());
                // The text names the condition first, but the instruction's own operand has the first position.
                let own = then.operands.len();
                let text =
                    [&[Piece::Text("if ".into())][..], &condition.text, &[Piece::Text(" then ".into())], &then.text];
                let text = [&text.concat()[..], &[Piece::Text(" else ".into()), Piece::Operand]].concat();
                let mut operands = [&condition.operands[..], &[class]].concat();
                let count = condition.operands.len();
                operands[..count].rotate_left(own);
                let moved = (0..count).map(|old| {
                    (old, (old + count - own) % count, library.machine.classes[condition.operands[old]].bits)
                });
                let moved =
                    moved.map(|(old, new, width)| (self.variable(old, width), self.variable(new, width))).collect();
                let filled = Filled { values: Vec::new(), text, operands, cost: condition.cost, has_constants: true };
                self.keep(template, filled, vec![holds.select(value, otherwise).substitute(&moved)]);
            }
        }
    }

    fn keep(&mut self, template: &Template, filled: Filled, terms: Vec<Term<'t>>) {
        let tapes = terms.iter().zip(&template.outputs).map(|(term, output)| Some((output.class, self.tape(*term)?)));
        let Some(results) = tapes.collect::<Option<Vec<_>>>().filter(|_| filled.operands.len() <= MAX_OPERANDS) else {
            return;
        };
        let (cost, is_plain) = (template.cost + filled.cost, !filled.has_constants && filled.cost == 0);
        let name = template.name.to_lowercase();
        self.found.push((Move { name, text: filled.text, operands: filled.operands, results, cost, is_plain }, terms));
    }

    /// The ways to fill in a template that its guard accepts. Their operands follow those of `before`.
    fn fill(&mut self, template: &Template, form: &[Choice], before: &Filled, name: &str) -> Vec<Filled> {
        let start = Filled {
            text: vec![Piece::Text(format!("{name}("))],
            operands: before.operands.clone(),
            ..Filled::default()
        };
        let mut all = vec![start];
        for (index, (input, choice)) in template.inputs.iter().zip(form).enumerate() {
            all.iter_mut().filter(|_| index > 0).for_each(|filled| filled.text.push(Piece::Text(", ".into())));
            all = all.iter().flat_map(|filled| self.input(input.slot, choice, filled)).take(MAX_FILLINGS).collect();
        }
        all.retain(|filled| self.is_accepted(template, &filled.values));
        all.iter_mut().for_each(|filled| filled.text.push(Piece::Text(")".into())));
        all
    }

    /// The ways to add one more input.
    fn input(&mut self, slot: Slot, choice: &Choice, before: &Filled) -> Vec<Filled> {
        let library = self.library;
        match (slot, choice) {
            (_, Choice::Member(atom)) => {
                vec![before.with(Value::Atom(*atom), &[Piece::Text(library.atoms[*atom].clone())])]
            }
            (_, Choice::Variant(id, form)) => self.variant(*id, form, before),
            (Slot::Held(Form::Register(class)), _)
                if self.classes.contains(&class) && before.operands.len() < MAX_OPERANDS =>
            {
                let variable = self.variable(before.operands.len(), library.machine.classes[class].bits);
                vec![Filled {
                    operands: [&before.operands[..], &[class]].concat(),
                    ..before.with(variable.into(), &[Piece::Operand])
                }]
            }
            (Slot::Constant(ty), _) if ty.kind != Kind::Symbol => {
                let (width, terms, goal, named) = (ty.total_bits(), self.terms, self.goal, &self.named);
                let all = self.candidates.entry(width).or_insert_with(|| candidates(terms, goal, named, width)).iter();
                all.map(|(term, text)| Filled {
                    has_constants: true,
                    ..before.with((*term).into(), &[Piece::Text(text.clone())])
                })
                .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The ways to add a variant of an operand, with its own inputs.
    fn variant(&mut self, id: VariantId, form: &[Choice], before: &Filled) -> Vec<Filled> {
        let (library, template) = (self.library, &self.library.variants[id].template);
        if !library.meets(template.requires) {
            return Vec::new();
        }
        let class = &library.operand_classes[library.variants[id].class];
        let name = if class.representation { class.name.clone() } else { format!("{}.{}", class.name, template.name) };
        let all = self.fill(template, form, before, &name);
        let meant = |inner: Filled| {
            let value = self.evaluator.variant(library, id, &inner.values, &mut Symbolic::new(self.terms)).ok()?;
            let is_identity = inner.values == [value.clone()] && !inner.has_constants;
            let text = if is_identity { vec![Piece::Wrapped(name.clone(), class.ty)] } else { inner.text };
            let (cost, has_constants) =
                (before.cost + inner.cost + template.cost, before.has_constants | inner.has_constants);
            Some(Filled { operands: inner.operands, cost, has_constants, ..before.with(value, &text) })
        };
        all.into_iter().filter_map(meant).collect()
    }

    /// Whether a guard holds in every sample.
    fn is_accepted(&mut self, template: &Template, inputs: &[Value]) -> bool {
        let Some(guard) = template.guard.map(|guard| &self.library.functions[guard]) else { return true };
        let holds = self.evaluator.call(self.library, guard, inputs, &mut Symbolic::new(self.terms));
        let Some(holds) = holds.ok().and_then(|holds| self.terms.term(&holds).ok()) else { return false };
        let Some(tape) = holds.known().is_none().then(|| self.tape(holds)).flatten() else { return holds.is(1) };
        let (inputs, scratch) = (&self.goal.inputs, &mut Vec::new());
        let input = |sample: &super::goal::Sample, at: usize| {
            at.checked_sub(FIRST_INPUT).map_or(0, |at| sample.input(&inputs[at]))
        };
        self.goal.samples.iter().all(|sample| tape.run(|position| input(sample, position), scratch) == 1)
    }
}
