//! Remembers what the clauses of rules gave. Programs use the same few constants again and again, and looking an answer
//! up is ten times as fast as interpreting a guard.
//!
//! Clauses that look at more than the constants and types of a match are remembered as a dialogue: the answer to one
//! question may be what they asked for next, and the reply to that makes the next question.

use crate::pattern::{Check, Packed, Step};
use crate::{Graph, Node};
use egg::Id;
use indexmap::IndexMap;
use rulec_dsl::{Locals, Opcode, PropertyId, RuleId};
use rustc_hash::FxBuildHasher;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

/// A memo that grows past this many answers takes no more, and starts again with the next graph.
const MAX_ANSWERS: usize = 1 << 15;

#[derive(PartialEq, Eq)]
pub(crate) struct Question {
    subject: Subject,
    words: [u64; 4],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Rule(RuleId),
    Types(Opcode),
    Reply(Turn),
}

/// A point in a dialogue.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Turn(u32);

/// What a guard can ask about a node of its pattern.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Query {
    Known(PropertyId, u8),
    SingleUse(u8),
    Flagged(u8, u16),
    Defined(u8),
}

#[derive(Clone)]
pub(crate) enum Answer {
    /// The rule's locals, if its guards hold.
    Final(Option<Locals>),
    Asks(Query, Turn),
}

impl Question {
    /// About the guard of a node's operation. `None` if it has too many types to describe.
    pub fn of_types(graph: &Graph, node: &Node) -> Option<Question> {
        let mut words = [Packed::from(node.ty).0, 0, 0, 0];
        let operands = words[1..].get_mut(..node.operands().len())?.iter_mut().zip(node.operands());
        operands.for_each(|(word, operand)| *word = graph.class(*operand).ty.0);
        Some(Question { subject: Subject::Types(node.opcode), words })
    }

    pub fn after(turn: Turn, reply: u64) -> Question {
        Question { subject: Subject::Reply(turn), words: [reply, 0, 0, 0] }
    }

    /// About a rule, with the constants and types that its pattern leaves free. `None` if those are too many.
    pub fn of_match(graph: &Graph, rule: RuleId, steps: &[Step], classes: &[Id]) -> Option<Question> {
        let mut question = Question { subject: Subject::Rule(rule), words: [0; 4] };
        let mut words = question.words.iter_mut();
        for (step, &class) in steps.iter().zip(classes) {
            if step.is_generic {
                *words.next()? = graph.class(class).ty.0;
            }
            if let Check::Constant = step.check {
                *words.next()? = graph.class(class).word?;
            }
        }
        Some(question)
    }
}

impl Hash for Question {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.subject.hash(hasher);
        self.words.iter().for_each(|word| word.hash(hasher));
    }
}

/// In the order of first asking, so that the answers which are used together share the processor's cache.
type Answers = IndexMap<Question, Answer, FxBuildHasher>;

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
    #[inline]
    pub fn recall(&self, question: &Question) -> Option<Answer> {
        self.answers.get(question).cloned()
    }

    /// Notes how a rule ended, after some queries with their replies.
    pub fn note(&mut self, mut question: Question, dialogue: &[(Query, u64)], end: Option<Locals>) {
        if self.answers.len() > MAX_ANSWERS {
            return;
        }
        for &(query, reply) in dialogue {
            let next = Answer::Asks(query, Turn(self.answers.len() as u32));
            let &mut Answer::Asks(_, turn) = self.answers.entry(question).or_insert(next) else { return };
            question = Question::after(turn, reply);
        }
        self.answers.insert(question, Answer::Final(end));
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        // Not sooner: an answer that is added then could take the turn of a dialogue that is under way.
        if self.answers.len() > MAX_ANSWERS {
            self.answers.clear();
        }
        self.owner.0.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.answers));
    }
}
