//! Lists of rules from which those that may match a node are drawn without a look at most of the others.

use crate::pattern::{Check, Features, Fixed, Packed, Step};
use rulec_dsl::{RuleId, Type};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// What a search knows of a node before it tries any rule.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    /// Those of all its operands.
    pub features: Features,
    /// Its own type, and that of its first operand that is not a predicate.
    pub types: [Packed; 2],
}

/// What the matcher needs of a rule. Most attempts then never touch the rule itself, which is large and far away.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Brief {
    pub rule: RuleId,
    pub has_clauses: bool,
    /// These two are as in its [`Lowering`](crate::index::Lowering).
    pub reuses: bool,
    pub takes_any_operands: bool,
}

/// A rule, with the outline that a node must have.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Candidate {
    rule: Brief,
    /// Where its pattern lies among the steps of its chunk.
    steps: [u16; 2],
    features: Features,
    types: [Fixed; 2],
}

/// Rules in the order in which they are tried.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Candidates(Vec<Chunk>);

/// Up to 64 candidates, so that a word is a set of them. Each is filed under its rarest feature.
#[derive(Clone, Serialize, Deserialize)]
struct Chunk {
    candidates: Vec<Candidate>,
    steps: Vec<Step>,
    featureless: u64,
    /// The features that have a set, the position of each one's, and the sets.
    keys: Features,
    positions: [[u8; 32]; Features::BITS as usize / 32],
    sets: Vec<u64>,
}

impl Candidates {
    pub fn push(&mut self, rule: Brief, steps: &[Step], arity: usize) {
        let operands = match steps[0].check {
            Check::Operation(root) => root.operands,
            _ => Default::default(),
        };
        let operands = || operands[..arity].iter().map(|&operand| &steps[usize::from(operand)]);
        let first = operands().map(|step| step.fixed).find(|fixed| !fixed.is(Type::ATOM));
        let features = operands().fold(0, |all, step| all | step.features());
        if self.0.last().is_none_or(|chunk| chunk.candidates.len() == u64::BITS as usize) {
            self.0.push(Chunk {
                candidates: Vec::new(),
                steps: Vec::new(),
                featureless: 0,
                keys: 0,
                positions: Default::default(),
                sets: Vec::new(),
            });
        }
        let last = self.0.len() - 1;
        let start = self.0[last].steps.len() as u16;
        self.0[last].steps.extend_from_slice(steps);
        self.0[last].push(Candidate {
            rule,
            steps: [start, start + steps.len() as u16],
            features,
            types: [steps[0].fixed, first.unwrap_or_default()],
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.0.iter().flat_map(|chunk| &chunk.candidates).map(|candidate| candidate.rule.rule)
    }

    /// Whether any rule may match a node whose operands have some features, and whose own type may be known.
    pub fn may_match(&self, features: Features, ty: Option<Packed>) -> bool {
        let admits = |own: &Candidate| own.features & !features == 0 && ty.is_none_or(|ty| own.types[0].admits(ty));
        let fits = |chunk: &Chunk| {
            let mut set = chunk.filed_under(features);
            while set != 0 && !admits(&chunk.candidates[set.trailing_zeros() as usize]) {
                set &= set - 1;
            }
            set != 0
        };
        self.0.iter().any(fits)
    }

    /// Visits the rules that a node of some outline may match, each with its pattern.
    #[inline]
    pub fn sift<'c>(
        &'c self,
        outline: &Outline,
        backwards: bool,
        mut visit: impl FnMut(&Brief, &'c [Step]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for position in 0..self.0.len() {
            let chunk = &self.0[if backwards { self.0.len() - 1 - position } else { position }];
            let mut set = chunk.filed_under(outline.features);
            while set != 0 {
                let member = if backwards { set.ilog2() } else { set.trailing_zeros() };
                set ^= 1 << member;
                let Candidate { rule, steps: [start, end], features, types } = &chunk.candidates[member as usize];
                if types[0].admits(outline.types[0])
                    && types[1].admits(outline.types[1])
                    && features & !outline.features == 0
                {
                    visit(rule, &chunk.steps[usize::from(*start)..usize::from(*end)])?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

impl Chunk {
    fn push(&mut self, candidate: Candidate) {
        let member = 1 << self.candidates.len();
        self.candidates.push(candidate);
        let Some(key) = candidate.features.checked_ilog2() else { return self.featureless |= member };
        if self.keys >> key & 1 == 0 {
            self.keys |= 1 << key;
            self.positions.as_flattened_mut()[key as usize] = self.sets.len() as u8;
            self.sets.push(0);
        }
        self.sets[usize::from(self.positions.as_flattened()[key as usize])] |= member;
    }

    fn filed_under(&self, features: Features) -> u64 {
        let (mut set, mut keys) = (self.featureless, features & self.keys);
        while keys != 0 {
            set |= self.sets[usize::from(self.positions.as_flattened()[keys.trailing_zeros() as usize])];
            keys &= keys - 1;
        }
        set
    }
}
