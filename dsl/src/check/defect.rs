//! Finds what a rule asks of its instructions that no code generator could give: state that is gone when it is read, two
//! values in one register, half a condition, or work after a jump.

use super::statement::{Statement, may_change_condition, statements};
use crate::{ClassId, Constraint, Diagnostic, Form, Library, Ordering, Piece, Register, Role, Rule, Slot, Template};
use crate::{Output, Term, Test};

/// The first defect of a rule, as the end of a sentence about it.
pub(super) fn find(library: &Library, rule: &Rule) -> Option<Diagnostic> {
    let instructions = || {
        rule.terms.iter().zip(&rule.term_spans).filter_map(|(term, span)| match term {
            Term::Instruction { instruction, predicate, .. } => {
                Some((&library.instructions[*instruction], predicate.is_some(), *span))
            }
            _ => None,
        })
    };
    for (template, is_predicated, span) in instructions() {
        let name = &template.name;
        if shares_a_register(library, template) {
            return Some(span.error(format!("uses `{name}`, which puts two values in one register")));
        }
        if is_predicated && writes_unconditionally(template) {
            return Some(span.error(format!("predicates `{name}`, which names its result in a line without `{{?}}`")));
        }
        if is_predicated && may_change_condition(template, &library.machine) {
            return Some(span.error(format!("predicates `{name}`, whose lines may change their own condition")));
        }
    }
    if let (Some(Test::Operation { opcode, .. }), Some((last, _, span))) =
        (rule.pattern.first().map(|root| &root.test), instructions().next_back())
        && library.operations[*opcode].transfers
        && last.ordering != Ordering::Writing
    {
        return Some(span.error(format!("ends with `{}`, but its last instruction must pass control", last.name)));
    }
    let Role::Lowering(_) = rule.role else { return None };
    let (reader, class) = StateFlow { library, rule, held: Vec::new(), current: Vec::new() }.run().err()?;
    let state = &library.machine.classes[class].name;
    Some(rule.term_spans[reader].error(format!("overwrites `{state}` before it is used")))
}

/// Whether two inputs are fixed to one register, or an input and an early output, or two outputs are fixed or tied to one.
fn shares_a_register(library: &Library, template: &Template) -> bool {
    fn repeats<T: PartialEq>(items: &[T]) -> bool {
        items.iter().enumerate().any(|(index, item)| items[..index].contains(item))
    }
    let outputs = template.outputs.iter().map(|output| output.constraint).filter(|own| *own != Constraint::Any);
    let inputs = fixed_inputs(library, template, 0);
    let overwrites_input =
        |output: &Output| output.early && inputs.iter().any(|input| output.constraint == Constraint::Fixed(*input));
    repeats(&inputs) || repeats(&outputs.collect::<Vec<_>>()) || template.outputs.iter().any(overwrites_input)
}

/// With those that some variant of each operand fixes.
fn fixed_inputs(library: &Library, template: &Template, depth: usize) -> Vec<Register> {
    let mut all = Vec::new();
    for input in &template.inputs {
        let mut own = Vec::from_iter(input.fixed);
        for variant in variants(library, input.slot, depth) {
            let fixed = fixed_inputs(library, variant, depth + 1);
            let new: Vec<Register> = fixed.into_iter().filter(|register| !own.contains(register)).collect();
            own.extend(new);
        }
        all.extend(own);
    }
    all
}

/// Operands that nest too deep are refused later, so they are not followed.
fn variants(library: &Library, slot: Slot, depth: usize) -> impl Iterator<Item = &Template> {
    let ids = match slot {
        Slot::Held(Form::Operand(class)) if depth < FOLLOWED_NESTING => &library.operand_classes[class].variants[..],
        _ => &[],
    };
    ids.iter().map(|id| &library.variants[*id].template)
}

/// The work grows with the power of this. What lies deeper is found when compiling.
const FOLLOWED_NESTING: usize = 2;

fn writes_unconditionally(template: &Template) -> bool {
    let names_result = |piece: &&Piece| matches!(piece, Piece::Output { index, .. } if *index < template.results);
    let writes = |statement: &Statement| statement.placeholders.iter().any(names_result);
    statements(template).iter().any(|statement| writes(statement) && !statement.is_conditional())
}

/// A value of a piece of machine state, named by what made it.
type State = (ClassId, Maker);

#[derive(Clone, Copy, PartialEq)]
enum Maker {
    Term(usize),
    /// Other rules, for the value of this node of the pattern.
    Node(usize),
}

/// Follows what each piece of machine state holds through the terms of a rule, in the order in which they are emitted.
/// State cannot be saved, so in `{ let f = CMP(a, b); ADDS(a, b); Cond(cc, f) }` the last term reads what is gone.
struct StateFlow<'a> {
    library: &'a Library,
    rule: &'a Rule,
    /// The state in the value of each term.
    held: Vec<Vec<State>>,
    current: Vec<State>,
}

impl StateFlow<'_> {
    /// Fails with a term that reads state which has been overwritten.
    fn run(mut self) -> Result<(), (usize, ClassId)> {
        let library = self.library;
        for (index, term) in self.rule.terms.iter().enumerate() {
            let held = match term {
                Term::Variant { inputs, .. } => self.read(index, inputs.iter().copied())?,
                Term::Inverse(condition) => self.read(index, [*condition])?,
                Term::Instruction { instruction, inputs, predicate } => {
                    let chosen = predicate.iter().flat_map(|predicate| [predicate.condition, predicate.otherwise]);
                    self.read(index, inputs.iter().copied().chain(chosen))?;
                    let template = &library.instructions[*instruction];
                    self.current.retain(|(class, _)| !template.clobbered_state.contains(class));
                    let outputs = template.outputs.iter().map(|output| output.class);
                    let written = outputs.filter(|class| library.machine.classes[*class].bank.is_none());
                    self.write(written.map(|class| (class, Maker::Term(index))).collect())
                }
                Term::Part { of, index } if let Term::Instruction { instruction, .. } = self.rule.terms[*of] => {
                    let class = library.instructions[instruction].outputs[*index].class;
                    self.held[*of].iter().copied().filter(|(own, _)| *own == class).collect()
                }
                _ => Vec::new(),
            };
            self.held.push(held);
        }
        self.read(self.rule.result, [self.rule.result]).map(drop)
    }

    fn write(&mut self, states: Vec<State>) -> Vec<State> {
        self.current.retain(|(class, _)| states.iter().all(|(written, _)| written != class));
        self.current.extend(&states);
        states
    }

    /// An operand that holds state is built where it is used, which overwrites that state.
    fn read(&mut self, reader: usize, terms: impl IntoIterator<Item = usize>) -> Result<Vec<State>, (usize, ClassId)> {
        let mut read = Vec::new();
        for term in terms {
            if let Term::Held { value, form } = self.rule.terms[term] {
                let maker = if let Term::Matched(node) = self.rule.terms[value] {
                    Maker::Node(node)
                } else {
                    Maker::Term(value)
                };
                let states = self.library.state_in(form).into_iter().map(|class| (class, maker));
                read.extend(self.write(states.collect()));
            } else {
                read.extend(&self.held[term]);
            }
        }
        match read.iter().find(|state| !self.current.contains(state)) {
            Some((class, _)) => Err((reader, *class)),
            None => Ok(read),
        }
    }
}
