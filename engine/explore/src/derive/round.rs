//! One round of a derivation: proposes rules for some goals, proves them, and keeps those that selection gains from.

use super::family::{Entry, Topic};
use super::goal::Goal;
use super::moves::Move;
use super::pattern::Pattern;
use super::price::{self, Pricer};
use super::propose::{Effort, Proposal, Proposer};
use super::spelling::Words;
use super::{Deriver, proof};
use rayon::prelude::*;
use rulec_codegen::Target;
use rulec_dsl::{Form, Library, Type};
use rustc_hash::FxHashSet;

/// The rules so far, and the target with them.
pub struct Progress<'a, E> {
    deriver: &'a Deriver<'a, E>,
    moves: &'a [Move],
    entries: Vec<Entry>,
    /// The goals that wait until all that they compete with is known.
    short_cuts: Vec<Goal<'a>>,
    /// The goals that rules were made for.
    served: Vec<(Pattern, Form)>,
    target: Target,
}

/// The name that a rule has until the file is written.
pub fn interim_name(index: usize) -> String {
    format!("derived_rule_{index}")
}

impl<'a, E> Progress<'a, E> {
    pub fn new(deriver: &'a Deriver<'a, E>, moves: &'a [Move]) -> Result<Self, E> {
        let target = deriver.load_with(&[])?;
        Ok(Progress { deriver, moves, entries: Vec::new(), short_cuts: Vec::new(), served: Vec::new(), target })
    }

    pub fn library(&self) -> &Library {
        &self.target.rules.library
    }

    /// A later rule may have taken over all the goals of an earlier one, which is then dropped.
    pub fn finish(mut self) -> Result<Vec<Entry>, E> {
        let short_cuts = std::mem::take(&mut self.short_cuts);
        self.attempt(short_cuts, 1)?;
        let (pricer, library) = (Pricer::new(&self.target.rules), &self.target.rules.library);
        let prices: Option<Vec<_>> =
            self.served.par_iter().map(|(pattern, form)| pricer.price(pattern, *form)).collect();
        // While a gap remains, a rule may be waiting for what fills it.
        if let Some(prices) = prices {
            let used: FxHashSet<_> =
                prices.iter().flat_map(|price| &price.rules).map(|rule| library.rules[*rule].own_name()).collect();
            let mut indexes = 0..;
            self.entries.retain(|_| indexes.next().is_some_and(|index| used.contains(interim_name(index).as_str())));
        }
        Ok(self.entries)
    }

    /// Lifted goals as selection would see them: with `keeps_root`, as they are and with their operands rewritten.
    pub fn spellings(&self, goals: &[Goal<'a>], keeps_root: bool) -> Vec<Goal<'a>> {
        let pricer = Pricer::new(&self.target.rules);
        let spelt = |goal: &Goal<'a>| {
            let patterns =
                pricer.canonical(&goal.pattern, keeps_root).into_iter().chain(keeps_root.then(|| goal.pattern.clone()));
            patterns.map(|pattern| Goal { pattern, ..goal.clone() }).collect::<Vec<_>>()
        };
        goals.par_iter().flat_map_iter(spelt).collect()
    }

    /// The goals that no rule rewrites or expands, and the others.
    pub fn primitives(&self, goals: &[Goal<'a>]) -> (Vec<Goal<'a>>, Vec<Goal<'a>>) {
        let pricer = Pricer::new(&self.target.rules);
        let is_primitive = |goal: &Goal| {
            goal.pattern.size() == 1
                && pricer
                    .canonical(&goal.pattern, false)
                    .is_some_and(|own| own.size() == 1 && own.opcode() == goal.pattern.opcode())
        };
        goals.par_iter().cloned().partition(is_primitive)
    }

    /// An operand takes a constant as it is, or else from the register that it is loaded into.
    pub fn constants(&mut self, goals: Vec<Goal<'a>>, length: usize) -> Result<(), E> {
        let is_operand = |goal: &Goal| matches!(goal.form, Form::Operand(_)) && goal.pattern.ty() != Type::BOOL;
        let (operands, registers) = goals.into_iter().partition(is_operand);
        self.round(registers, length)?;
        self.round(operands, 0)
    }

    /// Adds the rules that some goals gain from, with up to `length` instructions each.
    pub fn round(&mut self, goals: Vec<Goal<'a>>, length: usize) -> Result<(), E> {
        let is_short_cut =
            |goal: &Goal| first_form(self.deriver.library(), goal).is_some_and(|first| first != goal.form);
        let (later, now): (Vec<_>, Vec<_>) = goals.into_iter().partition(is_short_cut);
        self.short_cuts.extend(later);
        self.attempt(now, length)
    }

    /// What a goal costs now, and rules that make it cheaper.
    fn propose(&self, proposer: &Proposer, goal: &Goal, length: usize) -> Option<(Option<u32>, Proposal)> {
        let (pricer, pattern) = (proposer.pricer, &goal.pattern);
        let price = pricer.price(pattern, goal.form).map(|price| price.cost);
        // Another instruction that happens to copy would gain nothing but a false count of its uses.
        if price.is_some() && pattern.opcode().is_some() && pattern.opcode() == self.library().opcode("copy") {
            return None;
        }
        let limit = match first_form(self.library(), goal).filter(|first| *first != goal.form) {
            Some(first) => {
                // A rule in this form alone would keep the operation from its expansion, which the first form needs.
                pricer.canonical(pattern, false).filter(|own| own.opcode() == pattern.opcode())?;
                Some(pricer.price(pattern, first)?.cost.min(price.unwrap_or(u32::MAX)))
            }
            None => price,
        };
        // Of vectors, only comparisons are worth a sequence. The other operations have expansions for that.
        let compares = matches!(pattern.operands().first(), Some(Pattern::Member(_)));
        let is_short = goal.origin.is_some() || pattern.has_vectors() && !compares;
        let is_wanted = |own: &Move| self.deriver.is_wanted(own);
        let effort = Effort {
            length: if is_short { length.min(1) } else { length },
            budget: self.deriver.budget,
            is_wanted: if self.deriver.first_source == 0 { None } else { Some(&is_wanted) },
            keeps_literals: false,
        };
        Some((price, proposer.propose(goal, limit, effort).filter(|proposal| !proposal.rules.is_empty())?))
    }

    fn attempt(&mut self, mut goals: Vec<Goal>, length: usize) -> Result<(), E> {
        let (deriver, mut seen) = (self.deriver, FxHashSet::default());
        let origin = |goal: &Goal| goal.origin.as_ref().map(|(own, _)| std::ptr::from_ref(*own));
        goals.retain(|goal| seen.insert((goal.pattern.clone(), goal.form, origin(goal))));
        let proposer = Proposer { pricer: &Pricer::new(&self.target.rules), moves: self.moves };
        let proposed: Vec<_> =
            goals.par_iter().filter_map(|goal| Some((goal, self.propose(&proposer, goal, length)?))).collect();
        if proposed.is_empty() {
            return Ok(());
        }
        let proposals: Vec<_> = proposed.iter().map(|(_, (_, proposal))| proposal).collect();
        let proved = proof::first_proved(deriver.sources, deriver.target.machine(), &proposals);
        let (first, mut served) = (self.entries.len(), Vec::new());
        for ((goal, (price, _)), words) in proposed.iter().zip(proved) {
            let Some(words) = words else { continue };
            let index = self.entries.iter().position(|entry| entry.words == *words).unwrap_or(self.entries.len());
            self.entries.extend((index == self.entries.len()).then(|| entry(deriver.library(), goal, words.clone())));
            served.push((*goal, *price, index));
        }
        if self.entries.len() > first { self.keep_useful(first, &served) } else { Ok(()) }
    }

    /// Drops the rules from `first` on that selection does not use for any goal that they were made for, or uses in vain.
    /// Such a pattern is simplified before it can match, or another new rule serves it as well.
    fn keep_useful(&mut self, first: usize, served: &[(&Goal, Option<u32>, usize)]) -> Result<(), E> {
        self.target = self.deriver.load_with(&self.entries)?;
        let (pricer, mut useful) = (Pricer::new(&self.target.rules), FxHashSet::default());
        for &(goal, before, own) in served {
            match pricer.price(&goal.pattern, goal.form) {
                Some(now) if before.is_none_or(|before| now.cost < before) => {
                    self.served.push((goal.pattern.clone(), goal.form));
                    useful.extend(
                        now.rules.iter().map(|rule| self.target.rules.library.rules[*rule].own_name().to_owned()),
                    );
                }
                // Something else that the goal needs is still missing.
                None if before.is_none() && goal.pattern.size() == 1 && goal.origin.is_none() => {
                    self.served.push((goal.pattern.clone(), goal.form));
                    useful.insert(interim_name(own));
                }
                _ => {}
            }
        }
        let (count, mut indexes) = (self.entries.len(), 0..);
        self.entries
            .retain(|_| indexes.next().is_some_and(|index| index < first || useful.contains(&interim_name(index))));
        if self.entries.len() < count {
            self.target = self.deriver.load_with(&self.entries)?;
        }
        Ok(())
    }
}

/// The form in which a condition can serve every use. Any further one is a short cut, which must beat that.
fn first_form(library: &Library, goal: &Goal) -> Option<Form> {
    let conditions = price::forms(library).into_iter().filter(|form| price::holds(library, *form, Type::BOOL));
    conditions.take(1).find(|_| goal.pattern.ty() == Type::BOOL)
}

fn entry(library: &Library, goal: &Goal, words: Words) -> Entry {
    let (pattern, nodes) = (&goal.pattern, goal.pattern.nodes());
    let is_operand = matches!(goal.form, Form::Operand(_)) && pattern.ty() != Type::BOOL;
    let uses_memory =
        nodes.iter().filter_map(|node| node.opcode()).any(|opcode| library.operations[opcode].uses_memory);
    let topic = match () {
        _ if is_operand => Topic::Operands,
        _ if pattern.size() == 0 => Topic::Constants,
        _ if uses_memory && pattern.ty() == Type::VOID && pattern.examples().is_empty() => Topic::Control,
        _ if uses_memory => Topic::Memory,
        _ if pattern.has_vectors() => Topic::Vectors,
        _ if nodes.iter().any(|node| node.ty() == Type::BOOL) => Topic::Conditions,
        _ if pattern.has_floats() => Topic::Floats,
        _ => Topic::Integers,
    };
    Entry { words, topic, operand: is_operand.then(|| library.form_name(goal.form).to_owned()) }
}
