//! Looks for the cheapest sequence of up to three moves that computes a goal.
//!
//! It tries every move, and then every move after each one. Three moves are too many to try them all, so it works from
//! both ends: it undoes the last moves that can be undone, and watches for the values that those need. What is left of
//! the budget goes to extending pairs of moves, starting with those that compute a part of the pattern.

use super::bank::{Arguments, Bank, Sequence};
use super::goal::Goal;
use super::moves::{MAX_OPERANDS, Move};
use rulec_dsl::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::BuildHasher;

const MAX_STEPS: usize = 3;
/// How many samples' values are kept in all.
const MAX_KEPT: usize = 1 << 21;
/// How many sequences that pass the samples may fail their proof.
const MAX_FAILURES: u32 = 16;
/// Very many last moves can need one common value, such as zero, and trying them all would use up the budget.
const MAX_ALIKE_ENDINGS: usize = 4;
/// Stands for the unknown argument of a last move.
const HOLE: usize = usize::MAX;

pub struct Found {
    /// The result of the rule.
    pub text: String,
    pub instructions: Vec<String>,
    pub cost: u32,
}

/// A move that gives the goal, if its missing argument has the value that this is listed under.
struct Ending<'a> {
    action: &'a Move,
    arguments: Arguments,
}

pub struct Search<'a> {
    bank: Bank<'a>,
    moves: &'a [Move],
    inputs: usize,
    seen: FxHashSet<u64>,
    /// By their value in the first sample.
    endings: FxHashMap<u128, Vec<Ending<'a>>>,
    /// The steps that compute a part of the pattern.
    waypoints: Vec<usize>,
    budget: u64,
    /// What a sequence must cost less than.
    limit: u32,
    failures: u32,
    prove: &'a mut dyn FnMut(&str) -> bool,
    found: Option<Found>,
}

impl<'a> Search<'a> {
    /// Values are told apart by so many `samples`. `prove` tells whether a rule with the given result is right.
    pub fn new(goal: &'a Goal, moves: &'a [Move], samples: usize, prove: &'a mut dyn FnMut(&str) -> bool) -> Self {
        let (bank, (seen, endings, waypoints)) = (Bank::new(goal, samples), Default::default());
        let inputs = bank.known.len();
        Search { bank, moves, inputs, seen, endings, waypoints, budget: 0, limit: 0, failures: 0, prove, found: None }
    }

    /// The best that was found, and the length up to which every cheaper sequence was tried.
    pub fn run(mut self, limit: u32, budget: u64) -> (Option<Found>, usize) {
        (self.limit, self.budget) = (limit, budget);
        (0..self.inputs).for_each(|input| _ = self.is_new(input));
        self.extend(&[]);
        let singles = self.ranked(0..self.bank.steps.len());
        self.find_endings();
        (0..self.bank.known.len()).for_each(|value| self.try_endings(value));
        self.extend_waypoints();
        // A third of the budget is kept for sequences of three.
        self.budget = budget / 3 * 2;
        let mut complete = 1 + usize::from(self.extend_all(singles.iter().map(|&step| [step].as_slice().into())));
        self.budget = budget;
        self.extend_waypoints();
        let doubles = self.ranked(singles.len()..self.bank.steps.len());
        let is_whole = self.bank.known.len() * self.bank.samples < MAX_KEPT;
        let chains: Vec<_> = doubles.iter().map(|&step| self.bank.steps[step].sequence.clone()).collect();
        let pairs = (0..singles.len()).flat_map(|last| (0..last).map(move |first| (first, last)));
        let pairs = pairs.map(|(first, last)| [singles[first], singles[last]].as_slice().into());
        let mut chains = chains.into_iter();
        let mixed = pairs.flat_map(|pair: Sequence| chains.next().into_iter().chain([pair]));
        if self.extend_all(mixed) && self.extend_all(chains) && is_whole && complete == 2 {
            complete = MAX_STEPS;
        }
        (self.found, complete)
    }

    fn ranked(&self, steps: std::ops::Range<usize>) -> Vec<usize> {
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by_cached_key(|step| {
            let sequence = &self.bank.steps[*step].sequence;
            let fancy = sequence.iter().filter(|&&each| !self.bank.steps[each].action.is_plain).count();
            (!self.waypoints.contains(step), fancy, self.bank.cost(sequence))
        });
        steps
    }

    /// Builds on the parts of the pattern, alone and in pairs, including those that this finds.
    fn extend_waypoints(&mut self) {
        let mut next = 0;
        while next < self.waypoints.len() {
            for other in 0..=next {
                let values = [other, next].map(|index| self.bank.steps[self.waypoints[index]].first_result);
                let sequence = self.bank.needed_by(&values);
                self.extend_all([sequence].into_iter().filter(|sequence| sequence.len() < MAX_STEPS));
            }
            next += 1;
        }
    }

    /// Whether the budget lasted.
    fn extend_all(&mut self, mut sequences: impl Iterator<Item = Sequence>) -> bool {
        sequences.all(|sequence| {
            let goes_on = self.bank.work.get() < self.budget && self.failures < MAX_FAILURES;
            self.bank.work.set(self.bank.work.get() + 1);
            if goes_on {
                self.extend(&sequence);
            }
            goes_on
        })
    }

    /// Tries each move after a sequence, on each list of arguments that leaves no step of it unused.
    fn extend(&mut self, sequence: &[usize]) {
        let cost = self.bank.cost(sequence);
        let mut lists: Vec<(&[ClassId], Vec<Arguments>)> = Vec::new();
        for action in self.moves {
            if cost + action.cost >= self.limit {
                break;
            }
            let index = lists.iter().position(|(classes, _)| *classes == action.operands).unwrap_or_else(|| {
                lists.push((&action.operands, self.argument_lists(&action.operands, sequence)));
                lists.len() - 1
            });
            lists[index].1.iter().for_each(|arguments| self.consider(action, arguments, sequence.len() + 1));
        }
    }

    fn argument_lists(&self, classes: &[ClassId], sequence: &[usize]) -> Vec<Arguments> {
        let values: Vec<_> =
            (0..self.inputs).chain(sequence.iter().flat_map(|&step| self.bank.results(step))).collect();
        let mut lists = vec![Arguments::new()];
        for class in classes {
            let suitable = values.iter().filter(|&&value| self.bank.known[value].class == *class);
            let longer = |list: &Arguments| {
                suitable.clone().map(|&value| list.iter().copied().chain([value]).collect()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        self.bank.work.set(self.bank.work.get() + 8 * lists.len() as u64);
        lists.retain(|list| self.bank.needed_by(list).len() == sequence.len());
        lists
    }

    fn consider(&mut self, action: &'a Move, arguments: &[usize], length: usize) {
        let goal = self.bank.goal;
        let has_room = self.bank.known.len() * self.bank.samples < MAX_KEPT;
        let mut is_wanted = length == 1 || length < MAX_STEPS && has_room;
        for (index, (class, tape)) in action.results.iter().enumerate() {
            if *class != goal.class && (is_wanted || length == MAX_STEPS) {
                continue;
            }
            let first = self.bank.run(tape, arguments, 0);
            if *class == goal.class && (first ^ goal.samples[0].wanted()) & goal.samples[0].care == 0 {
                self.attempt(action, arguments, index);
            }
            if length < MAX_STEPS && !is_wanted {
                let is_part = goal.inner.iter().any(|&node| goal.samples[0].node(node) == first);
                is_wanted = is_part && self.is_part(|sample| self.bank.run(tape, arguments, sample))
                    || *class == goal.class && self.has_ending(first, |sample| self.bank.run(tape, arguments, sample));
            }
        }
        if is_wanted {
            self.keep(action, arguments);
        }
    }

    fn is_part(&self, value: impl Fn(usize) -> u128) -> bool {
        let goal = self.bank.goal;
        goal.inner
            .iter()
            .any(|&node| (0..self.bank.samples).all(|sample| goal.samples[sample].node(node) == value(sample)))
    }

    fn is_new(&mut self, value: usize) -> bool {
        let known = &self.bank.known[value];
        self.seen.insert(rustc_hash::FxBuildHasher.hash_one((known.class, &known.values)))
    }

    fn keep(&mut self, action: &'a Move, arguments: &[usize]) {
        let step = self.bank.push(action, arguments);
        let is_new = self.bank.results(step).filter(|&value| self.is_new(value)).count() > 0;
        self.bank.results(step).for_each(|value| self.try_endings(value));
        if !is_new {
            self.bank.pop();
        } else if self.bank.results(step).any(|value| self.is_part(|sample| self.bank.known[value].values[sample])) {
            self.waypoints.push(step);
        }
    }

    /// Takes a last move if it agrees with the goal on all samples, is the cheapest so far, and is proved.
    fn attempt(&mut self, action: &'a Move, arguments: &[usize], result: usize) {
        let agrees = |(index, sample): (usize, &super::goal::Sample)| {
            (self.bank.run(&action.results[result].1, arguments, index) ^ sample.wanted()) & sample.care == 0
        };
        if self.failures >= MAX_FAILURES || !self.bank.goal.samples.iter().enumerate().all(agrees) {
            return;
        }
        let step = self.bank.push(action, arguments);
        let sequence = &self.bank.steps[step].sequence;
        let cost = self.bank.cost(sequence);
        if sequence.len() <= MAX_STEPS && cost < self.limit {
            let text = self.bank.spell(self.bank.results(step).start + result);
            let instructions = sequence.iter().map(|&step| self.bank.steps[step].action.name.clone()).collect();
            match (self.prove)(&text) {
                true => (self.limit, self.found) = (cost, Some(Found { text, instructions, cost })),
                false => self.failures += 1,
            }
        }
        self.bank.pop();
    }

    /// Lists the last moves that add, subtract or flip something known, with what each then needs.
    fn find_endings(&mut self) {
        let (class, limit) = (self.bank.goal.class, self.limit);
        for action in self.moves.iter().filter(|action| action.results.len() == 1 && action.results[0].0 == class) {
            for hole in (0..action.operands.len()).filter(|&hole| action.operands[hole] == class && action.cost < limit)
            {
                let others = [&action.operands[..hole], &action.operands[hole + 1..]].concat();
                let with_hole = |list: &[usize]| Arguments::from_vec([&list[..hole], &[HOLE], &list[hole..]].concat());
                let on_inputs = self.argument_lists(&others, &[]);
                let undone = on_inputs.iter().filter(|list| self.add_ending(action, with_hole(list))).count();
                if undone > 0 && action.is_plain && others == [class] {
                    let values: Vec<_> = (self.inputs..self.bank.known.len())
                        .filter(|&value| self.bank.known[value].class == class)
                        .collect();
                    values.into_iter().for_each(|value| _ = self.add_ending(action, with_hole(&[value])));
                }
            }
        }
    }

    fn finish(&self, ending: &Ending, missing: u128, sample: usize) -> u128 {
        let mut operands = [0; MAX_OPERANDS];
        for (operand, &argument) in operands.iter_mut().zip(&ending.arguments) {
            *operand = if argument == HOLE { missing } else { self.bank.known[argument].values[sample] };
        }
        self.bank.run_on(&ending.action.results[0].1, &operands, sample)
    }

    fn add_ending(&mut self, action: &'a Move, arguments: Arguments) -> bool {
        let (ending, goal) = (Ending { action, arguments }, self.bank.goal);
        let (wanted, bits) = (goal.samples[0].wanted(), crate::tape::mask(goal.types[0].total_bits()));
        let base = self.finish(&ending, 0, 0);
        let guesses = [wanted.wrapping_sub(base), base.wrapping_sub(wanted), wanted ^ base].map(|guess| guess & bits);
        // A move that ignores a change of its argument would make any value look right.
        let is_exact =
            |&guess: &u128| self.finish(&ending, guess, 0) == wanted && self.finish(&ending, guess ^ 1, 0) != wanted;
        let needed = guesses.into_iter().find(is_exact);
        let alike = needed.map(|needed| self.endings.entry(needed).or_default());
        if let Some(alike) = alike.filter(|alike| alike.len() < MAX_ALIKE_ENDINGS) {
            alike.push(ending);
        }
        needed.is_some()
    }

    fn suits(&self, ending: &Ending, value: &impl Fn(usize) -> u128) -> bool {
        let mut samples = self.bank.goal.samples[..self.bank.samples].iter().enumerate().skip(1);
        samples.all(|(index, sample)| (self.finish(ending, value(index), index) ^ sample.wanted()) & sample.care == 0)
    }

    fn has_ending(&self, first: u128, value: impl Fn(usize) -> u128) -> bool {
        self.endings.get(&first).is_some_and(|endings| endings.iter().any(|ending| self.suits(ending, &value)))
    }

    fn try_endings(&mut self, value: usize) {
        let known = &self.bank.known[value];
        let endings =
            self.endings.get(&known.values[0]).filter(|_| known.class == self.bank.goal.class).into_iter().flatten();
        let suitable = endings.filter(|ending| self.suits(ending, &|sample| known.values[sample]));
        let filled = |ending: &Ending<'a>| {
            (ending.action, ending.arguments.iter().map(|&at| if at == HOLE { value } else { at }).collect())
        };
        for (action, arguments) in suitable.map(filled).collect::<Vec<(_, Arguments)>>() {
            self.attempt(action, &arguments, 0);
        }
    }
}
