//! General rules for the patterns that programs have: lowerings, and rewrites between IR terms.

use super::goal::{self, Goal};
use super::price::Pricer;
use super::propose::{Effort, Proposal, Proposer};
use super::{Deriver, moves, proof};
use rayon::prelude::*;
use rulec_dsl::{Kind, Library};

/// The operations that the result of a rewrite is made of.
const OPERATIONS: [&str; 17] = [
    "add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "mul", "smin", "smax", "umin", "umax", "abs", "ctlz",
    "cttz", "ctpop",
];
/// The most instructions or operations in a result.
const MAX_LENGTH: usize = 3;

/// A proved rule that is as general as could be found.
pub struct Learnt {
    pub name: String,
    /// What follows its name.
    pub body: String,
    /// What its result costs, and what it had to cost less than.
    pub cost: u32,
    pub limit: u32,
}

fn weight(library: &Library, goal: &Goal) -> u32 {
    goal.pattern.nodes().iter().filter_map(|node| node.opcode()).map(|opcode| library.operations[opcode].cost).sum()
}

impl<E> Deriver<'_, E> {
    fn goals<'t>(&self, patterns: impl Iterator<Item = &'t str>) -> Vec<Option<Goal<'static>>> {
        let goal = |pattern| goal::in_own_forms(self.library(), pattern).pop();
        self.patterns(patterns).into_iter().map(|pattern| pattern.and_then(goal)).collect()
    }

    fn proved(&self, proposals: Vec<Option<(Proposal, u32)>>) -> Vec<Option<Learnt>> {
        let all: Vec<&Proposal> = proposals.iter().flatten().map(|(proposal, _)| proposal).collect();
        let mut proved = proof::first_proved(self.sources, self.target.machine(), &all).into_iter();
        let learnt = |own: &Option<(Proposal, u32)>| {
            let (proposal, limit) = own.as_ref()?;
            let words = proved.next()??;
            Some(Learnt { name: words.summary(), body: words.joined(), cost: proposal.cost, limit: *limit })
        };
        proposals.iter().map(learnt).collect()
    }

    /// For each pattern with literal constants, a lowering that costs less than its limit.
    pub fn lowerings(&self, patterns: &[(&str, u32)]) -> Result<Vec<Option<Learnt>>, E> {
        let (target, moves) = (self.load_with(&[])?, moves::of_machine(self.library()));
        let proposer = Proposer { pricer: &Pricer::new(&target.rules), moves: &moves };
        let effort = Effort { length: MAX_LENGTH, budget: self.budget, is_wanted: None, keeps_literals: true };
        let goals = self.goals(patterns.iter().map(|(pattern, _)| *pattern));
        let propose = |(goal, (_, limit)): (&Option<Goal>, &(&str, u32))| {
            Some((proposer.propose(goal.as_ref()?, Some(*limit), effort)?, *limit))
        };
        Ok(self.proved(goals.par_iter().zip(patterns).map(propose).collect()))
    }

    /// For each pattern on one integer type, a term of lighter operations that refines it.
    pub fn rewrites(&self, patterns: &[&str]) -> Result<Vec<Option<Learnt>>, E> {
        let (target, library) = (self.load_with(&[])?, self.library());
        let pricer = Pricer::new(&target.rules);
        let effort = Effort { length: MAX_LENGTH, budget: self.budget, is_wanted: None, keeps_literals: true };
        let propose = |goal: &Option<Goal>| {
            let goal =
                goal.as_ref().filter(|goal| goal.pattern.ty().kind == Kind::Int && goal.pattern.ty().lanes == 1)?;
            // What the rules make of it already is the term to beat.
            let canonical = pricer.canonical(&goal.pattern, false)?;
            let limit = weight(library, goal).min(weight(library, &Goal { pattern: canonical, ..goal.clone() }));
            let moves = moves::of_operations(library, &OPERATIONS, goal.pattern.ty(), goal.form);
            Some((Proposer { pricer: &pricer, moves: &moves }.propose(goal, Some(limit), effort)?, limit))
        };
        Ok(self.proved(self.goals(patterns.iter().copied()).par_iter().map(propose).collect()))
    }
}
