//! `undef`: each use of a value that depends on it chooses again.
//!
//! An argument may be wholly or partly `undef`, as `or i8 undef, 1` is, so it stands for a set of values, and each use
//! *draws* one. The target's draws are unknowns. The source does best with a large set, so only the smallest needs to
//! be tried: that of the target's draws. Each draw of the source therefore picks one of those.
//!
//! For `shl %x, 1` and `add %x, %x`, the target draws `a` and `b`, and the question is whether `a + b` is always one of
//! `a << 1` and `b << 1`. It is not, for 0 and 1.
//!
//! The LangRef does not spell out which sets there are. So a proof covers all of them, but a refutation needs an
//! argument that is wholly `undef`, as in Alive2. Between the two, a pair is undecided.

use super::execute::Execution;
use super::foreign::Foreign;
use super::lane::{Lane, Lanes};
use super::lockstep::Anchor;
use super::pointer::split_address;
use super::{Modelled, unmodelled};
use crate::solver::{Model, Term, cone};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A value that is used twice doubles the choices below it, so their number can grow exponentially. A run may make one
/// for so many of the terms that it may make, and never more than the most.
const TERMS_PER_CHOICE: usize = 500;
const MAX_CHOICES: usize = 4096;

/// For each draw, the variable of the argument's lane that it is drawn from.
pub type Draws<'t> = BTreeMap<Term<'t>, Term<'t>>;

/// What an instruction or an argument gave.
pub struct Definition<'t> {
    lanes: Lanes<'t>,
    /// The choices in it that belong to one use. The first use takes these, and each later one new ones.
    undefs: Vec<Term<'t>>,
    is_used: bool,
}

impl<'t> Execution<'_, 't> {
    pub fn define(&mut self, value: rulec_ir::Value, lanes: Lanes<'t>) {
        let undefs = self.undefs_in(&lanes);
        // A value that a loop defines again, or that comes out of one, may hold choices that some use has had.
        let is_used = self.values.contains_key(&value);
        self.values.insert(value, Definition { lanes, undefs, is_used });
    }

    /// What one use of an instruction or an argument sees.
    pub fn observe(&mut self, value: rulec_ir::Value) -> Modelled<Lanes<'t>> {
        let definition = self.values.get_mut(&value).expect("a definition dominates its uses");
        let undefs = if definition.is_used { definition.undefs.clone() } else { Vec::new() };
        let lanes = definition.lanes.clone();
        definition.is_used = true;
        self.with_new_choices(&lanes, &undefs)
    }

    /// What another use of the same value would see.
    pub fn choose_again(&mut self, lanes: &[Lane<'t>]) -> Modelled<Lanes<'t>> {
        self.with_new_choices(lanes, &self.undefs_in(lanes))
    }

    fn with_new_choices(&mut self, lanes: &[Lane<'t>], old: &[Term<'t>]) -> Modelled<Lanes<'t>> {
        if old.is_empty() {
            return Ok(lanes.to_vec());
        }
        let mut renamed = FxHashMap::default();
        for &choice in old {
            let new = self.undef(choice.width())?;
            if let Some(&argument) = self.draws.get(&choice) {
                self.draws.insert(new, argument);
            }
            if let Some(&origin) = self.origins.get(&choice) {
                self.origins.insert(new, origin);
            }
            renamed.insert(choice, new);
        }
        Ok(lanes.iter().map(|lane| lane.map(|term| term.substitute(&renamed))).collect())
    }

    /// An instruction whose result depends on `undef` is in effect run again for each use, so its own choices, such
    /// as the bits of a NaN, are made again too.
    pub fn with_own_choices(&mut self, compute: impl FnOnce(&mut Self) -> Modelled<Lane<'t>>) -> Modelled<Lane<'t>> {
        let earlier = self.world.choices.len();
        let lane = compute(self)?;
        if self.world.choices.len() > earlier && !self.undefs_in(&[lane]).is_empty() {
            self.undefs.extend(&self.world.choices[earlier..]);
            let first = self.world.choices[earlier];
            self.settled.get_mut().retain(|term| *term < first);
        }
        Ok(lane)
    }

    pub fn undef(&mut self, width: u32) -> Modelled<Term<'t>> {
        let most = match self.setting.foreign {
            // Hardly any of these choices reach the solver.
            Foreign::Pooled => MAX_CHOICES,
            _ => MAX_CHOICES.min(self.setting.options.terms / TERMS_PER_CHOICE),
        };
        if self.undefs.len() >= most {
            return unmodelled(format!("`undef` makes more than {most} choices"));
        }
        let choice = self.world.choose(width);
        self.undefs.insert(choice);
        Ok(choice)
    }

    /// A lane of an argument that may be `undef`.
    pub fn draw(&mut self, argument: Lane<'t>) -> Modelled<Lane<'t>> {
        let draw = self.undef(argument.ty.bits)?;
        self.draws.insert(draw, argument.bits());
        Ok(Lane { views: [draw; 3], ..argument })
    }

    /// Forbids poison and `undef`, and gives the lanes to go on with.
    pub fn defined(&mut self, lanes: Lanes<'t>) -> Modelled<Lanes<'t>> {
        let lanes: Lanes = lanes.into_iter().map(|lane| self.definite(Anchor::Value, lane)).collect();
        self.require_defined(&lanes)?;
        Ok(lanes)
    }

    /// Forbids poison and `undef`.
    pub fn require_defined(&mut self, lanes: &[Lane<'t>]) -> Modelled<()> {
        if self.guard().is(1) {
            self.required.extend(lanes.iter().map(|lane| split_address(lane.bits()).0));
        }
        for (lane, again) in lanes.iter().zip(self.choose_again(lanes)?) {
            self.blame(lane.poison, "a value that must be defined is poison");
            self.forbid(lane.poison | !lane.bits().equals(again.bits()), "a value that must be defined is undef");
        }
        self.settle(lanes);
        Ok(())
    }

    /// Makes the choices for `undef` in one use of a value final.
    pub fn settle(&mut self, lanes: &[Lane<'t>]) {
        for choice in self.undefs_in(lanes) {
            self.undefs.remove(&choice);
        }
    }

    pub fn undefs_in(&self, lanes: &[Lane<'t>]) -> Vec<Term<'t>> {
        let roots: Vec<_> = lanes.iter().flat_map(|lane| lane.terms()).filter(|_| !self.undefs.is_empty()).collect();
        let mut settled = self.settled.borrow_mut();
        let open = cone(&roots, |term| term.has_choice() && !settled.contains(&term));
        for term in open.iter().filter(|term| !self.undefs.contains(term)) {
            if term.operands().iter().all(|operand| !operand.has_choice() || settled.contains(operand)) {
                settled.insert(*term);
            }
        }
        open.into_iter().filter(|term| self.undefs.contains(term)).collect()
    }

    /// Whether all uses of a value share a choice, such as that of a `freeze`.
    pub fn has_final_choice(&self, lanes: &[Lane<'t>]) -> bool {
        let mut variables = lanes.iter().flat_map(|lane| lane.terms()).flat_map(Term::choices);
        variables.any(|each| self.world.choices.binary_search(&each).is_ok() && !self.undefs.contains(&each))
    }
}

/// Which sets of values the arguments stand for.
#[derive(Clone, Copy)]
pub enum Sets {
    Any,
    /// One value, or all.
    Whole,
}

/// What the draws in one formula come to.
pub struct Picks<'t> {
    /// For each lane of an argument, the target's draws from it.
    drawn: BTreeMap<Term<'t>, Vec<Term<'t>>>,
    pub picked: FxHashMap<Term<'t>, Term<'t>>,
    /// The bits that say which draw of the target the source picks.
    pub selectors: Vec<Term<'t>>,
}

impl<'t> Picks<'t> {
    pub fn new(formula: Term<'t>, [source, target]: [&Draws<'t>; 2], sets: Sets) -> Picks<'t> {
        let (terms, variables) = (formula.terms(), formula.choices());
        let (mut drawn, mut picked, mut selectors) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::default(), Vec::new());
        for (draw, argument) in variables.iter().filter_map(|each| target.get_key_value(each)) {
            drawn.entry(*argument).or_default().push(*draw);
        }
        let own = variables.iter().filter_map(|each| source.get_key_value(each));
        for (&draw, argument) in own.clone() {
            let mut set = drawn.get(argument).cloned().unwrap_or_else(|| vec![*argument]);
            while set.len() > 1 && matches!(sets, Sets::Any) {
                let selector = terms.variable(1);
                set = set.chunks(2).map(|two| selector.select(two[two.len() - 1], two[0])).collect();
                selectors.push(selector);
            }
            picked.insert(draw, set[0]);
        }
        for (argument, set) in drawn.iter().filter(|(_, set)| set.len() > 1 && matches!(sets, Sets::Whole)) {
            let is_undef = terms.variable(1);
            let others = own.clone().filter(|(_, from)| *from == argument).map(|(draw, _)| draw);
            picked.extend(others.chain(set).map(|&draw| (draw, is_undef.select(draw, set[0]))));
        }
        Picks { drawn, picked, selectors }
    }

    /// Whether the target can see two values of an argument.
    pub fn has_two_draws(&self) -> bool {
        self.drawn.values().any(|set| set.len() > 1)
    }

    /// Gives each draw a value of its set, also those that the formula does not mention.
    pub fn complete(&self, model: &mut Model<'t>, [source, target]: [&Draws<'t>; 2]) {
        for (argument, set) in &self.drawn {
            model.set(*argument, model.value(set[0]));
        }
        for (draw, argument) in source.iter().chain(target) {
            let is_free = self.drawn.get(argument).is_some_and(|set| set.contains(draw));
            let value = self.picked.get(draw).unwrap_or(if is_free { draw } else { argument });
            model.set(*draw, model.value(*value));
        }
    }
}
