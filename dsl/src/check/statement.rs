//! What the text of an instruction shows without an assembler: how many statements it has, and which take operands.

use crate::{Atomicity, Machine, Piece, Template};

/// A line of assembly, or a part of one between semicolons.
#[derive(Default)]
pub(super) struct Statement<'a> {
    /// Its literal text.
    text: String,
    pub placeholders: Vec<&'a Piece>,
}

impl Statement<'_> {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
    }

    fn has_operands(&self, machine: &Machine) -> bool {
        let views = machine.classes.values().flat_map(|class| &class.views).flat_map(|(_, names)| names);
        let mut registers = machine.classes.values().flat_map(|class| &class.names).chain(views);
        let is_named = |register: &String| {
            let bare = register.trim_start_matches(|letter: char| !letter.is_alphanumeric());
            self.words().any(|word| !bare.is_empty() && word.eq_ignore_ascii_case(bare))
        };
        self.placeholders.iter().any(|piece| !piece.is_predicate()) || registers.any(is_named)
    }

    pub fn is_conditional(&self) -> bool {
        self.placeholders.iter().any(|piece| piece.is_predicate())
    }

    fn label(&self) -> Option<&str> {
        self.text.split_once(':').map(|(label, _)| label.trim()).filter(|label| label.parse::<u32>().is_ok())
    }

    fn is_instruction(&self) -> bool {
        let text = self.text.trim();
        !self.placeholders.is_empty() || !(text.is_empty() || text.starts_with('.') || text.ends_with(':'))
    }
}

fn all_statements(template: &Template) -> Vec<Statement<'_>> {
    let mut statements = vec![Statement::default()];
    for piece in &template.syntax {
        let last = statements.len() - 1;
        if let Piece::Text(text) = piece {
            let mut parts = text.split(['\n', ';']);
            statements[last].text.extend(parts.next());
            statements.extend(parts.map(|part| Statement { text: part.to_owned(), placeholders: Vec::new() }));
        } else {
            statements[last].placeholders.push(piece);
        }
    }
    statements
}

/// Those that are neither a directive nor only a label.
pub(super) fn statements(template: &Template) -> Vec<Statement<'_>> {
    all_statements(template).into_iter().filter(Statement::is_instruction).collect()
}

/// Whether the text branches back to a label of its own, as in `1: … bne 1b`.
fn is_loop(template: &Template) -> bool {
    let all = all_statements(template);
    let is_target = |position: usize, label: &str| {
        all[position..].iter().any(|later| later.words().any(|word| word.strip_suffix('b') == Some(label)))
    };
    all.iter().enumerate().any(|(position, statement)| statement.label().is_some_and(|own| is_target(position, own)))
}

/// Whether a statement may change machine state that the condition of a later one reads.
pub(super) fn may_change_condition(template: &Template, machine: &Machine) -> bool {
    let gives_state = template.outputs.iter().any(|output| machine.classes[output.class].bank.is_none());
    template.is_sequence && (gives_state || !template.clobbered_state.is_empty())
}

/// Fills in what follows from the text.
pub(super) fn examine(template: &mut Template, machine: &Machine) {
    let all = statements(template);
    let is_sequence = all.len() > 1;
    let is_single = !is_sequence || all.iter().filter(|statement| statement.has_operands(machine)).count() <= 1;
    let is_conditional = !all.is_empty() && all.iter().all(Statement::is_conditional);
    if template.atomicity == Atomicity::Presumed && !is_single && !is_loop(template) {
        template.atomicity = Atomicity::Divisible;
    }
    (template.is_single, template.is_sequence) = (is_single, is_sequence);
    template.is_predicable = is_conditional && !may_change_condition(template, machine);
}
