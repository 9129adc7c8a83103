//! Remembers what the clauses of window rules gave. The same few offsets are neighbours again and again.

use crate::Constant;
use rulec_dsl::{EvaluationError, Locals, RuleId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Mutex, PoisonError};

/// A memo with so many answers takes no more.
const MAX_ANSWERS: usize = 1 << 14;

/// All that the clauses can see.
#[derive(PartialEq, Eq, Hash)]
pub struct WindowQuestion {
    pub rule: RuleId,
    /// For each node of the pattern.
    pub constants: SmallVec<[Option<Constant>; 8]>,
    /// For each member.
    pub alignments: SmallVec<[u8; 8]>,
}

#[derive(Default)]
pub struct WindowMemo(Mutex<FxHashMap<WindowQuestion, Option<Locals>>>);

impl WindowMemo {
    /// The rule's locals, if its guards hold. They are worked out unless they are known.
    pub fn answer(
        &self,
        question: WindowQuestion,
        work: impl FnOnce() -> Result<Option<Locals>, EvaluationError>,
    ) -> Result<Option<Locals>, EvaluationError> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(&question) {
            return Ok(answer.clone());
        }
        let (answer, mut known) = (work()?, known());
        if known.len() < MAX_ANSWERS {
            known.insert(question, answer.clone());
        }
        Ok(answer)
    }
}
