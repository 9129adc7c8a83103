//! Remembers what the clauses of rules gave. Programs use the same few constants again and again, and looking an answer
//! up is ten times as fast as interpreting a guard.

use crate::Graph;
use egg::Id;
use rulec_dsl::{Locals, Origin, Rule, RuleId, Test, Value};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A memo that grows past this many answers starts again.
const MAX_ANSWERS: usize = 1 << 15;

/// A rule, with the constants and types that its pattern leaves free.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Question {
    rule: RuleId,
    words: [u64; 4],
}

impl Question {
    /// `None` for a match that is too large to describe.
    pub fn new(graph: &Graph, id: RuleId, rule: &Rule, classes: &[Id]) -> Option<Question> {
        let mut question = Question { rule: id, words: [0; 4] };
        let mut words = question.words.iter_mut();
        for (index, (node, &class)) in rule.pattern.iter().zip(classes).enumerate() {
            if node.ty.element == Origin::Node(index) || node.ty.lanes == Origin::Node(index) {
                let ty = graph.ty(class);
                *words.next()? = (ty.kind as u64) << 48 | u64::from(ty.lanes) << 32 | u64::from(ty.bits);
            }
            if let Test::Constant = node.test {
                *words.next()? = match graph.value(class)? {
                    Value::Bits(bits) => bits.to_u64()?,
                    Value::Atom(atom) => atom.as_u32().into(),
                    _ => return None,
                };
            }
        }
        Some(question)
    }
}

type Answers = FxHashMap<Question, Option<Locals>>;

/// The memos that no graph is using. Each thread ends up with one.
#[derive(Clone, Default)]
pub(crate) struct Memos(Arc<Mutex<Vec<Answers>>>);

impl Memos {
    pub fn lend(&self) -> Memo {
        let answers = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        Memo { answers, owner: self.clone() }
    }
}

pub(crate) struct Memo {
    answers: Answers,
    owner: Memos,
}

impl Memo {
    pub fn recall(&self, question: &Question) -> Option<Option<Locals>> {
        self.answers.get(question).cloned()
    }

    pub fn note(&mut self, question: Question, answer: Option<Locals>) {
        if self.answers.len() == MAX_ANSWERS {
            self.answers.clear();
        }
        self.answers.insert(question, answer);
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        self.owner.0.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.answers));
    }
}
