//! Writes a pattern and a draft in the rule language, as words of which a family may replace some.

use super::code::Code;
use super::formula::spell_number;
use super::generalise::Draft;
use super::moves::Action;
use super::pattern::{MAX_LEAVES, Pattern};
use super::price;
use crate::tape::mask;
use rulec_dsl::{Declared, Form, Kind, Library, Type};

const INPUT_NAMES: &[&str] = &["x", "y", "z", "w", "v", "u", "t", "r", "q"];
const CONSTANT_NAMES: &[&str] = &["c", "k", "m", "n", "i", "j", "e", "f", "g"];

/// What a word is, which names the variable that stands for it in a family.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is the same in all rules of a family.
    Text,
    Operation,
    Type,
    Move,
    Member,
    Number,
}

/// What follows the name of a rule.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Words(pub Vec<(Role, String)>);

impl Words {
    fn push(&mut self, role: Role, text: impl ToString) {
        match self.0.last_mut() {
            Some((Role::Text, last)) if role == Role::Text => *last += &text.to_string(),
            _ => self.0.push((role, text.to_string())),
        }
    }

    fn text(&mut self, text: impl ToString) {
        self.push(Role::Text, text);
    }

    /// A name for the rule: its root, and the moves of its result that are no operands.
    pub fn summary(&self) -> String {
        let named = |wanted: Role| {
            self.0
                .iter()
                .filter(move |(role, text)| *role == wanted && !text.contains('.'))
                .map(|(_, text)| text.to_lowercase())
        };
        let moves: Vec<String> = named(Role::Move).collect();
        let root: String = named(Role::Operation).take(1).collect();
        if moves.is_empty() { format!("simpler_{root}") } else { format!("{root}_by_{}", moves.join("_")) }
    }

    pub fn joined(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }
}

struct Speller<'a> {
    library: &'a Library,
    words: Words,
    inputs: Vec<String>,
    /// The inputs whose types have been stated or implied.
    typed: Vec<usize>,
    /// How each example is written in the pattern, and each constant in the result. The last is first.
    examples: Vec<(Role, String)>,
    constants: Vec<(Role, String)>,
}

/// Names that no member of an enum has.
fn names(library: &Library, names: &[&str]) -> Vec<String> {
    let all = names.iter().map(|name| name.to_string()).chain((1..).map(|count| format!("{}{count}", names[0])));
    all.filter(|name| library.atom(name).is_none()).take(MAX_LEAVES).collect()
}

pub fn rule(library: &Library, pattern: &Pattern, form: Form, draft: &Draft) -> Words {
    let (examples, names) = (pattern.examples(), names(library, CONSTANT_NAMES));
    // A constant with only one value is written as that, unless it is the whole pattern or meets an open one.
    let pinned: Vec<usize> = draft.guard.iter().filter_map(|own| own.pins()).filter(|_| pattern.size() > 0).collect();
    let is_open = |read: &Vec<usize>| read.iter().any(|index| !pinned.contains(index));
    let formulas: Vec<_> =
        draft.formulas.iter().map(|own| if is_open(&own.reads()) { *own } else { own.fixed() }).collect();
    let reads = formulas.iter().map(|own| own.reads()).chain(draft.guard.iter().map(|own| own.reads()));
    let named: Vec<usize> = reads.filter(is_open).flatten().collect();
    let unread = unread_operands(library, pattern);
    let example = |(index, &(width, value)): (usize, &(u32, u128))| match () {
        _ if named.contains(&index) => (Role::Text, format!("#{}", names[index])),
        _ if pinned.contains(&index) => (Role::Number, spell_number(width, value)),
        _ if unread[index] => (Role::Text, "_".to_owned()),
        _ => (Role::Text, format!("#{}", names[index])),
    };
    let role = |reads: Vec<usize>| if reads.is_empty() { Role::Number } else { Role::Text };
    let mut speller = Speller {
        library,
        words: Words::default(),
        inputs: self::names(library, INPUT_NAMES),
        typed: Vec::new(),
        examples: examples.iter().enumerate().map(example).rev().collect(),
        constants: formulas.iter().map(|own| (role(own.reads()), own.spell(&names))).rev().collect(),
    };
    speller.pattern(pattern, false);
    speller.words.text(" => ");
    speller.result(&draft.code, form);
    let guard = draft.guard.iter().filter(|own| own.reads().iter().any(|index| named.contains(index)));
    let guard: Vec<String> = guard.map(|own| own.spell(&names)).collect();
    if !guard.is_empty() {
        speller.words.text(format!(" if {}", guard.join(" && ")));
    }
    speller.words
}

/// For each example, whether it is an operand that is always constant, so that `_` says all.
fn unread_operands(library: &Library, pattern: &Pattern) -> Vec<bool> {
    let Some(opcode) = pattern.opcode() else { return vec![false; pattern.examples().len()] };
    let operands = pattern.operands().iter().zip(&library.operations[opcode].operands);
    let each = operands.map(|(operand, declared)| match operand {
        Pattern::Example(..) => vec![declared.constant],
        _ => unread_operands(library, operand),
    });
    each.flatten().collect()
}

impl Speller<'_> {
    fn annotate(&mut self, separator: &str, ty: Type, is_implied: bool) {
        if !is_implied {
            self.words.text(separator);
            self.words.push(Role::Type, ty);
        }
    }

    fn pattern(&mut self, pattern: &Pattern, is_implied: bool) {
        match *pattern {
            Pattern::Input(number, ty) if ty.kind == Kind::Symbol => {
                self.words.text(format!("#{}", self.inputs[number]))
            }
            Pattern::Input(number, ty) => {
                self.words.text(self.inputs[number].clone());
                self.annotate(": ", ty, is_implied || self.typed.contains(&number));
                self.typed.push(number);
            }
            Pattern::Example(ty, _) => {
                let (role, text) = self.examples.pop().unwrap_or((Role::Text, "_".to_owned()));
                self.words.push(role, text);
                self.annotate(": ", ty, is_implied);
            }
            Pattern::Literal(ty, value) => {
                self.words.push(Role::Number, spell_number(ty.bits, value));
                self.annotate(": ", ty, is_implied);
            }
            Pattern::Member(atom) => self.words.push(Role::Member, &self.library.atoms[atom]),
            Pattern::Apply { .. } => self.operation(pattern, is_implied),
        }
    }

    fn operation(&mut self, pattern: &Pattern, is_implied: bool) {
        let Pattern::Apply { opcode, flags, ty, ref operands } = *pattern else { return };
        let operation = &self.library.operations[opcode];
        let (name, shown) = match (operation.name.as_str(), &operands[..]) {
            ("xor", [_, Pattern::Literal(_, ones)]) if *ones == mask(ty.bits) => ("not", 0..1),
            ("sub", [Pattern::Literal(_, 0), _]) => ("neg", 1..2),
            (name, _) => (name, 0..operands.len()),
        };
        self.words.push(Role::Operation, name);
        self.annotate(".", ty, is_implied || !matches!(operation.result, Declared::Generic(_)));
        if flags != 0 {
            self.words.text(format!("[{}]", operation.flag_names(flags)));
        }
        let mut stated = vec![operation.result];
        self.words.text("(");
        for index in shown.clone() {
            let declared = operation.operands[index].ty;
            self.words.text(if index == shown.start { "" } else { ", " });
            self.pattern(&operands[index], !matches!(declared, Declared::Generic(_)) || stated.contains(&declared));
            stated.push(declared);
        }
        self.words.text(")");
    }

    fn result(&mut self, code: &Code, form: Form) {
        let (Code::Given(_), false) = (code, form == Form::Effect) else { return self.block(code) };
        self.words.push(Role::Move, self.library.form_name(form));
        self.words.text("(");
        self.code(code, &mut Vec::new());
        self.words.text(")");
    }

    /// An instruction with several results needs a `let`, so its text moves to the front.
    fn block(&mut self, code: &Code) {
        let before = std::mem::take(&mut self.words);
        let mut steps = Vec::new();
        self.code(code, &mut steps);
        let (last, is_block) = (std::mem::replace(&mut self.words, before), !steps.is_empty());
        self.words.text(if is_block { "{ " } else { "" });
        steps.into_iter().chain([last]).flat_map(|words| words.0).for_each(|(role, text)| self.words.push(role, text));
        self.words.text(if is_block { " }" } else { "" });
    }

    fn constant(&mut self, is_term: bool) {
        let (role, text) = self.constants.pop().unwrap_or((Role::Text, String::new()));
        match role {
            Role::Text if is_term && text.chars().all(char::is_alphanumeric) => self.words.text(format!("#{text}")),
            Role::Text if is_term => self.words.text(format!("#({text})")),
            _ => self.words.push(role, text),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Code], is_term: bool, steps: &mut Vec<Words>) {
        self.words.push(Role::Move, name);
        self.words.text("(");
        for (index, argument) in arguments.iter().enumerate() {
            self.words.text(if index == 0 { "" } else { ", " });
            match argument {
                Code::Immediate(..) => self.constant(is_term),
                // Selection finds such a variant by itself, or a better one.
                Code::Apply(own, inner)
                    if own.is_identity
                        && own.is_operand()
                        && matches!(inner[0], Code::Given(given) if price::holds(self.library, own.output, given.term.ty())) =>
                {
                    self.code(&inner[0], steps)
                }
                _ => self.code(argument, steps),
            }
        }
        self.words.text(")");
    }

    fn code(&mut self, code: &Code, steps: &mut Vec<Words>) {
        let (own, arguments) = match code {
            Code::Given(given) if given.form.is_none() || given.term.size() == 0 => {
                let name = if let Pattern::Input(number, _) = given.term {
                    self.inputs[number].clone()
                } else {
                    String::new()
                };
                return self.words.text(name);
            }
            Code::Given(given) => return self.pattern(&given.term, false),
            Code::Loaded(..) | Code::Immediate(..) => return self.constant(true),
            Code::Member(atom) => return self.words.push(Role::Member, &self.library.atoms[*atom]),
            Code::Apply(own, arguments) => (own, &arguments[..]),
        };
        match (own.action, arguments) {
            (Action::Predicated(_), [inputs @ .., condition, otherwise]) => {
                // The instruction's constants come first in the code, and so must be taken first.
                let before = std::mem::take(&mut self.words);
                self.call(&own.name, inputs, false, steps);
                let then = std::mem::replace(&mut self.words, before);
                self.words.text("if ");
                self.code(condition, steps);
                self.words.text(" then ");
                self.words.0.extend(then.0);
                self.words.text(" else ");
                self.code(otherwise, steps);
            }
            (Action::Instruction(id, taken), _) if self.library.instructions[id].results > 1 => {
                let before = std::mem::take(&mut self.words);
                self.call(&own.name, arguments, false, steps);
                let (call, name) = (std::mem::replace(&mut self.words, before), format!("part{}", steps.len() + 1));
                let results =
                    (0..self.library.instructions[id].results).map(|index| if index == taken { &name } else { "_" });
                let start = (Role::Text, format!("let ({}) = ", results.collect::<Vec<_>>().join(", ")));
                steps.push(Words([vec![start], call.0, vec![(Role::Text, "; ".to_owned())]].concat()));
                self.words.text(name);
            }
            _ => self.call(&own.name, arguments, own.action == Action::Operation, steps),
        }
    }
}
