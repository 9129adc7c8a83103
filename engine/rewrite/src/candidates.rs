//! Lists of rules from which those that may match a node are drawn without a look at most of the others.

use crate::compiled::Compiled;
use crate::pattern::{Features, Fixed, Packed};
use crate::sieve::{self, Grade, Graded};
use rulec_dsl::{Library, RuleId, Type};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// What a search knows of a node before it tries any rule.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    /// Those of all its operands.
    pub features: Features,
    /// Its own type, and that of its first operand that is not a predicate.
    pub types: [Graded; 2],
}

/// What a search needs of a rule besides its steps.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Brief {
    pub rule: RuleId,
    pub has_clauses: bool,
    /// These two are as in its [`Lowering`](crate::Lowering).
    pub reuses: bool,
    pub takes_any_operands: bool,
}

/// A rule, with the outline that a node must have.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    rule: Brief,
    features: Features,
    types: [Fixed; 2],
}

/// A rule that is ready to join lists.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    entry: Entry,
    grades: [[bool; Grade::COUNT]; 2],
}

impl Candidate {
    pub fn new(library: &Library, id: RuleId, Compiled { steps, lowering, .. }: &Compiled) -> Candidate {
        let rule = &library.rules[id];
        let operands = || (0..steps.len()).filter(|&node| rule.pattern[node].parent == Some(0));
        let nodes = [Some(0), operands().find(|&node| !steps[node].fixed.is(Type::ATOM))];
        let entry = Entry {
            rule: Brief {
                rule: id,
                has_clauses: !rule.clauses.is_empty(),
                reuses: !lowering.reused.is_empty(),
                takes_any_operands: lowering.takes_any_operands,
            },
            features: operands().fold(0, |all, node| all | steps[node].features()),
            types: nodes.map(|node| node.map_or_else(Fixed::default, |node| steps[node].fixed)),
        };
        let grades = |node| sieve::grades(library, rule, steps, node);
        Candidate { entry, grades: nodes.map(|node| node.map_or([true; Grade::COUNT], grades)) }
    }
}

/// Rules in the order in which they are tried.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Candidates(Vec<Chunk>);

/// Up to 64 candidates, so that a word is a set of them. Each is filed under its rarest feature.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chunk {
    entries: Vec<Entry>,
    /// For each type of an outline and each grade, those that may match.
    graded: [[u64; Grade::COUNT]; 2],
    featureless: u64,
    /// The features that have a set, the position of each one's, and the sets.
    keys: Features,
    positions: [[u8; 32]; Features::BITS as usize / 32],
    sets: Vec<u64>,
}

impl Candidates {
    pub fn push(&mut self, candidate: Candidate) {
        match self.0.last_mut() {
            Some(chunk) if chunk.entries.len() < u64::BITS as usize => chunk.push(candidate),
            _ => self.0.push_mut(Chunk::default()).push(candidate),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.0.iter().flat_map(|chunk| &chunk.entries).map(|entry| entry.rule.rule)
    }

    /// Whether any rule may match a node whose operands have some features, and whose own type may be known.
    pub fn may_match(&self, features: Features, ty: Option<Type>) -> bool {
        let (grade, ty) = (ty.map_or(Grade::OTHER, Grade::of), ty.map(Packed::from));
        let admits = |own: &Entry| own.features & !features == 0 && ty.is_none_or(|ty| own.types[0].admits(ty));
        let fits = |chunk: &Chunk| {
            let mut set = chunk.select(features, [grade, Grade::OTHER]);
            while set != 0 && !admits(&chunk.entries[set.trailing_zeros() as usize]) {
                set &= set - 1;
            }
            set != 0
        };
        self.0.iter().any(fits)
    }

    /// Visits the rules that a node of some outline may match.
    #[inline]
    pub fn sift(
        &self,
        outline: &Outline,
        backwards: bool,
        mut visit: impl FnMut(&Brief) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for position in 0..self.0.len() {
            let chunk = &self.0[if backwards { self.0.len() - 1 - position } else { position }];
            let mut set = chunk.select(outline.features, outline.types.map(|own| own.grade));
            while set != 0 {
                let member = if backwards { set.ilog2() } else { set.trailing_zeros() };
                set ^= 1 << member;
                let Entry { rule, features, types } = &chunk.entries[member as usize];
                if types[0].admits(outline.types[0].ty)
                    && types[1].admits(outline.types[1].ty)
                    && features & !outline.features == 0
                {
                    visit(rule)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

impl Chunk {
    fn push(&mut self, Candidate { entry, grades }: Candidate) {
        let member = 1 << self.entries.len();
        self.entries.push(entry);
        for (set, _) in self.graded.as_flattened_mut().iter_mut().zip(grades.as_flattened()).filter(|(_, fits)| **fits)
        {
            *set |= member;
        }
        let Some(key) = entry.features.checked_ilog2() else { return self.featureless |= member };
        if self.keys >> key & 1 == 0 {
            self.keys |= 1 << key;
            self.positions.as_flattened_mut()[key as usize] = self.sets.len() as u8;
            self.sets.push(0);
        }
        self.sets[usize::from(self.positions.as_flattened()[key as usize])] |= member;
    }

    /// Those that suit two grades, and that are filed under one of some features.
    #[inline]
    fn select(&self, features: Features, [own, first]: [Grade; 2]) -> u64 {
        let graded = self.graded[0][own.index()] & self.graded[1][first.index()];
        let (mut set, mut keys) = (self.featureless, if graded == 0 { 0 } else { features & self.keys });
        while keys != 0 {
            set |= self.sets[usize::from(self.positions.as_flattened()[keys.trailing_zeros() as usize])];
            keys &= keys - 1;
        }
        set & graded
    }
}
