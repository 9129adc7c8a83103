//! Remembers what the clauses of rules gave. Programs use the same few constants again and again, and looking an answer
//! up is ten times as fast as interpreting a guard.
//!
//! Clauses that look at more than the constants and types of a match are remembered as a dialogue: the answer to one
//! question may be what they asked for next, and the reply to that makes the next question.

use crate::compiled::Compiled;
use crate::pattern::Packed;
use crate::table::{Key, Table};
use crate::{Graph, Node, RuleSet};
use egg::Id;
use rulec_dsl::{Bits, Declared, Locals, PropertyId, RuleId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

/// A memo that grows past this many answers takes no more, and starts again with its next loan.
const MAX_ANSWERS: usize = 1 << 15;

#[derive(Clone, Copy, Eq)]
pub(crate) struct Question {
    /// A [`Topic`], a number and some flags.
    subject: u64,
    words: [u64; 4],
}

enum Topic {
    Rule,
    Types,
    Reply,
    /// Whether a rule's instructions make just the accesses of its pattern.
    Keeps,
    /// Whether an operation with some flags has a lowering whatever its operands are.
    Lowers,
    /// What it gives for constants.
    Folds,
    /// The rules that give a constant in a form.
    Loads,
}

impl Topic {
    /// `number` is that of a rule, an operation, a turn or a form.
    fn about(self, number: u32, flags: u16) -> u64 {
        (self as u64) << 48 | u64::from(flags) << 32 | u64::from(number)
    }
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

pub(crate) enum Answer {
    /// The rule's locals, if its guards hold.
    Final(Option<Locals>),
    Asks(Query, Turn),
    /// The rules that match and may win, in order, each with whether it is a conversion and with its locals.
    Matches(Box<[(RuleId, bool, Locals)]>),
}

impl Question {
    /// About the guard of a node's operation. `None` if it has too many types to describe.
    pub fn of_types(graph: &Graph, node: &Node) -> Option<Question> {
        let mut words = [Packed::from(node.ty).0, 0, 0, 0];
        let operands = words[1..].get_mut(..node.operands().len())?.iter_mut().zip(node.operands());
        operands.for_each(|(word, operand)| *word = graph.class(*operand).ty.0);
        Some(Question { subject: Topic::Types.about(node.opcode.as_u32(), 0), words })
    }

    /// About the lowerings of a node, by its types and the operands that must be constants.
    pub fn of_lowering(graph: &Graph, node: &Node) -> Option<Question> {
        let Question { mut words, .. } = Question::of_types(graph, node)?;
        let declared = node.operands().iter().zip(&graph.rules.library.operations[node.opcode].operands);
        for (word, (&operand, declared)) in words[1..].iter_mut().zip(declared).filter(|(_, (_, own))| own.constant) {
            *word = graph.class(operand).word().filter(|_| !matches!(declared.ty, Declared::Generic(_)))?;
        }
        Some(Question { subject: Topic::Lowers.about(node.opcode.as_u32(), node.flags), words })
    }

    /// About the value of a node with one constant operand, or two of one type.
    pub fn of_value(graph: &Graph, node: &Node) -> Option<Question> {
        let (&[first] | &[first, _]) = node.operands() else { return None };
        let [first, last] = [first, *node.operands().last()?].map(|operand| graph.class(operand));
        let words = [Packed::from(node.ty).0, first.ty.0, first.word()?, last.word()?];
        (first.ty == last.ty)
            .then_some(Question { subject: Topic::Folds.about(node.opcode.as_u32(), node.flags), words })
    }

    /// About the accesses of a match whose locals follow from its constants and types.
    pub fn of_accesses(graph: &Graph, rule: RuleId, classes: &[Id]) -> Option<Question> {
        let question = Question::of_match(graph, rule, &graph.rules.compiled[rule], classes)?;
        graph
            .rules
            .lowering(rule)
            .is_closed
            .then_some(Question { subject: Topic::Keeps.about(rule.as_u32(), 0), ..question })
    }

    /// About the lowerings of a constant to the form with some index.
    pub fn of_constant(graph: &Graph, id: Id, form: usize) -> Option<Question> {
        let class = graph.class(id);
        Some(Question {
            subject: Topic::Loads.about(form as u32, graph.prefers_size.into()),
            words: [class.ty.0, class.word()?, 0, 0],
        })
    }

    pub fn after(turn: Turn, reply: u64) -> Question {
        Question { subject: Topic::Reply.about(turn.0, 0), words: [reply, 0, 0, 0] }
    }

    /// About a rule, with the constants and types that its pattern leaves free. `None` if those are too many.
    #[inline(always)]
    pub fn of_match(graph: &Graph, rule: RuleId, compiled: &Compiled, classes: &[Id]) -> Option<Question> {
        let mut question = Question { subject: Topic::Rule.about(rule.as_u32(), 0), words: [0; 4] };
        let mut words = question.words.iter_mut();
        for node in compiled.generic.iter() {
            *words.next()? = graph.class(classes[node]).ty.0;
        }
        for node in compiled.constants.iter() {
            *words.next()? = graph.class(classes[node]).word()?;
        }
        Some(question)
    }
}

/// Word by word, as a question was just written so. A wider load would have to wait for those stores.
impl PartialEq for Question {
    #[inline(always)]
    fn eq(&self, other: &Question) -> bool {
        self.subject == other.subject && self.words.iter().zip(&other.words).all(|(own, other)| own == other)
    }
}

/// Multilinear hashing. The products do not wait for each other, and a look-up mostly waits for its hash.
impl Key for Question {
    #[inline(always)]
    fn digest(&self) -> u64 {
        const FACTORS: [u64; 4] =
            [0xd6e8_feb8_6659_fd93, 0xa076_1d64_78bd_642f, 0xe703_7ed1_a0b4_28db, 0x8ebc_6af0_9c88_c6e3];
        let products = self.words.iter().zip(FACTORS).map(|(word, factor)| word.wrapping_mul(factor));
        products.fold(self.subject.wrapping_mul(0x9e37_79b9_7f4a_7c15), u64::wrapping_add)
    }
}

#[derive(Default)]
struct Answers {
    table: Table<Question, Answer>,
    /// What questions call the constants that are wider than a word, such as the masks of shuffles.
    numbers: FxHashMap<Bits, u64>,
}

impl Answers {
    fn is_full(&self) -> bool {
        self.table.len() + self.numbers.len() > MAX_ANSWERS
    }
}

/// The memos that no graph is using. Each thread ends up with one.
#[derive(Clone, Default)]
pub(crate) struct Memos(Arc<Mutex<Vec<Answers>>>);

/// One of those, on loan to some graphs of one thread until the last of them is dropped.
#[derive(Clone)]
pub struct SharedMemo(pub(crate) Rc<RefCell<Memo>>);

impl RuleSet {
    pub fn lend_memo(&self) -> SharedMemo {
        let answers = self.memos.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        SharedMemo(Rc::new(RefCell::new(Memo { answers, owner: self.memos.clone() })))
    }
}

pub(crate) struct Memo {
    answers: Answers,
    owner: Memos,
}

impl Memo {
    #[inline(always)]
    pub fn recall(&self, question: &Question) -> Option<&Answer> {
        self.answers.table.get(question)
    }

    pub fn number(&mut self, bits: &Bits) -> Option<u64> {
        let (has_room, next) = (!self.answers.is_full(), self.answers.numbers.len() as u64);
        let numbers = &mut self.answers.numbers;
        numbers.get(bits).copied().or_else(|| has_room.then(|| *numbers.entry(bits.clone()).or_insert(next)))
    }

    pub fn note_matches(&mut self, question: Question, matches: Box<[(RuleId, bool, Locals)]>) {
        if !self.answers.is_full() {
            self.answers.table.get_or_insert(question, Answer::Matches(matches));
        }
    }

    /// Notes how a rule ended, after some queries with their replies.
    pub fn note(&mut self, mut question: Question, dialogue: &[(Query, u64)], end: Option<Locals>) {
        if self.answers.is_full() {
            return;
        }
        for &(query, reply) in dialogue {
            let next = Answer::Asks(query, Turn(self.answers.table.len() as u32));
            let &Answer::Asks(_, turn) = self.answers.table.get_or_insert(question, next) else { return };
            question = Question::after(turn, reply);
        }
        self.answers.table.get_or_insert(question, Answer::Final(end));
    }
}

impl Graph<'_> {
    /// The answer to a question that needs no dialogue. It is worked out unless it is known.
    pub(crate) fn remembered(
        &self,
        question: Option<Question>,
        work: impl FnOnce() -> Option<Locals>,
    ) -> Option<Locals> {
        if let Some(question) = &question
            && let Some(Answer::Final(answer)) = self.memo.borrow().recall(question)
        {
            return answer.clone();
        }
        let answer = work();
        if let Some(question) = question {
            self.memo.borrow_mut().note(question, &[], answer.clone());
        }
        answer
    }

    /// The same for yes or no.
    pub(crate) fn remembered_truth(&self, question: Option<Question>, work: impl FnOnce() -> bool) -> bool {
        self.remembered(question, || work().then(Locals::default)).is_some()
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        // Not sooner: an answer that is added then could take the turn of a dialogue that is under way.
        if self.answers.is_full() {
            self.answers = Answers::default();
        }
        self.owner.0.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.answers));
    }
}
