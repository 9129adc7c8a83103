//! Rewriting on IR as it is written, where nothing is lowered and so no rule can wait as an alternative.
//!
//! A match is used at once or not at all. It must leave the IR [expressible](sort), must move no load across a write, and
//! must pay: what it builds is weighed against what dies, which is its root and each inner operation that only dying ones
//! use. For `sub(x, mul(udiv(x, y), y)) => urem(x, y)` that is one against three, or against one if the product has
//! another user.

mod provenance;
mod sort;

pub use sort::Sort;

use crate::estimate::{Part, Sample};
use crate::graph::Alternative;
use crate::matcher::{Match, Search};
use crate::trace::Refusal;
use crate::{Graph, Node, Spelling};
use egg::Id;
use rulec_dsl::{AccessKind, Bits, Opcode, Ordering, Role, Rule, Term, Test, Type, Value};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// When a rule pays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// Never. The graph only folds constants and finds equal terms.
    Keep,
    /// If it adds no instruction.
    InstructionCount,
    /// If the target computes its result for less, or for as much with simpler operations.
    TargetCost,
    /// Only early expansions, and only [where the builder asks](crate::Builder::rewrite_given), so that the pattern of a
    /// user still sees its operands as they were written.
    Expand,
}

impl Graph<'_> {
    /// Records what a new node is, and when it happens.
    pub(crate) fn note_written(&mut self, id: Id) {
        self.class_mut(id).sort = self.sort_of(self.node(id));
        if let Some(splat) = self.as_splat(id) {
            let (node, _) = self.intern(splat, None);
            self.link(id, Alternative { node, equal: true, frees: SmallVec::new() });
        }
        if self.class(id).ordering > Ordering::Trapping {
            let (has_effect, origin) = (self.has_effect(id), self.origin(id));
            self.timeline.note(id, has_effect, origin);
        }
    }

    /// The `splat` that a shuffle is. With a poison lane in its mask it is less defined, and is none.
    fn as_splat(&self, id: Id) -> Option<Node> {
        let (dictionary, shuffle) = (&self.rules.dictionary, self.node(id));
        let (&[vector, _, mask], true) = (shuffle.operands(), Some(shuffle.opcode) == dictionary.named.shuffle) else {
            return None;
        };
        let splat = dictionary.named.splat.filter(|splat| dictionary.spelling(*splat).is_some())?;
        let is_zero = |id: Id| self.value(id).and_then(Value::bits).is_some_and(Bits::is_zero);
        match (self.node(vector).operands(), Some(self.node(vector).opcode) == dictionary.named.set_lane) {
            (&[_, lane, index], true) if is_zero(index) && is_zero(mask) => Some(Node::new(splat, shuffle.ty, &[lane])),
            _ => None,
        }
    }

    /// The first match on a class that may be used. `depth` counts from 1, for a node that no rule built.
    pub(crate) fn choose(&self, id: Id, depth: u32) -> Option<Match> {
        let mut nodes = [id].into_iter().chain(self.alternatives(id).iter().map(|alternative| alternative.node));
        let mut found = nodes.find_map(|node| self.choose_at(node, depth))?;
        found.classes[0] = id;
        Some(found)
    }

    fn choose_at(&self, id: Id, depth: u32) -> Option<Match> {
        let (policy, mut chosen) = (self.policy.filter(|policy| *policy != Policy::Keep)?, None);
        self.search(self.rules.operations[self.node(id).opcode].under(policy), id, Search::default(), &mut |found| {
            let rule = &self.rules.library.rules[found.rule];
            if policy == Policy::Expand && self.gathers_signs(&found) {
                return ControlFlow::Continue(());
            }
            let refusal = self.conflict(rule, &found).or_else(|| self.inexpressible(rule, &found));
            match refusal.or_else(|| self.unprofitable(policy, rule, &found, depth)) {
                Some(refusal) => self.note_refusal(&found, refusal),
                None => chosen = Some(found),
            }
            if chosen.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        chosen
    }

    /// Whether a match has a cast of a mask to an integer, which the target does better with `sign_bits`.
    fn gathers_signs(&self, found: &Match) -> bool {
        let named = &self.rules.dictionary.named;
        let is_cast = |node: &crate::Node| {
            Some(node.opcode) == named.bitcast && node.ty.lanes == 1 && self.ty(node.operands()[0]).bits == 1
        };
        named.sign_bits.is_some_and(|own| self.rules.has_lowering(own))
            && found.classes.iter().any(|&class| is_cast(self.node(class)))
    }

    /// The result takes the place of the root, so all that the pattern reads must still be in memory there.
    fn conflict(&self, rule: &Rule, found: &Match) -> Option<Refusal> {
        if !self.suits_subnormals(found) {
            return Some(Refusal::Because("the function may flush subnormal floats"));
        }
        let now = self.timeline.time(found.classes[0]).unwrap_or(self.timeline.now());
        operations(rule).skip(1).find_map(|(node, opcode)| {
            let load = Some(found.classes[node]).filter(|_| self.rules.library.operations[opcode].uses_memory)?;
            if self.node(load).access != AccessKind::Plain {
                return Some(Refusal::NotPlain(node));
            }
            self.timeline.conflict(self, load, Some(now)).map(|effect| Refusal::Conflict(node, effect.origin))
        })
    }

    /// For each node of the pattern, whether it is an operation that nothing needs afterwards.
    fn dying(&self, rule: &Rule, found: &Match) -> SmallVec<[bool; 16]> {
        let classes = &found.classes;
        let mut dies: SmallVec<[bool; 16]> =
            rule.pattern.iter().map(|node| matches!(node.test, Test::Operation { .. })).collect();
        let is_reused = |class: Id| (1..classes.len()).any(|node| classes[node] == class && rule.reuses(node));
        // A class that is matched twice has its operands once.
        let is_first = |node: usize| {
            operations(rule).find(|(other, _)| classes[*other] == classes[node]).is_none_or(|(first, _)| first == node)
        };
        loop {
            let survives = |node: &usize| {
                let users = (1..classes.len()).filter(|other| classes[*other] == classes[*node]);
                let dying_users = users
                    .filter_map(|other| rule.pattern[other].parent)
                    .filter(|user| dies[*user] && is_first(*user))
                    .count();
                dies[*node]
                    && (dying_users == 0
                        || self.class(classes[*node]).uses as usize > dying_users
                        || is_reused(classes[*node]))
            };
            let Some(survivor) = (1..classes.len()).find(survives) else { break };
            dies[survivor] = false;
        }
        (0..classes.len()).map(|node| dies[node] && is_first(node)).collect()
    }

    /// Whether a variable of a pattern is an operation that only the pattern uses, and that the result does not.
    fn frees_input(&self, rule: &Rule, found: &Match) -> bool {
        let (classes, nodes) = (&found.classes, 1..rule.pattern.len());
        let is_needed = |node: usize| {
            let mut above = std::iter::successors(Some(node), |own| rule.pattern[*own].parent);
            above.any(|own| rule.reuses(own) || own > 0 && self.class(classes[own]).uses != 1)
        };
        nodes.filter(|node| matches!(rule.pattern[*node].test, Test::Any)).any(|node| {
            let class = classes[node];
            !self.node(class).is_leaf() && !self.has_effect(class) && !is_needed(node)
        })
    }

    /// How many instructions of the IR an operation is.
    fn instructions(&self, opcode: Opcode) -> u32 {
        match self.rules.dictionary.spelling(opcode) {
            Some(Spelling::Poison) => 0,
            Some(Spelling::Overflow(_) | Spelling::Splat) => 2,
            _ => 1,
        }
    }

    fn unprofitable(&self, policy: Policy, rule: &Rule, found: &Match, depth: u32) -> Option<Refusal> {
        if rule.role == Role::Expansion {
            let has_vector = found.classes.iter().any(|class| self.ty(*class).lanes > 1);
            return (!has_vector).then_some(Refusal::Because("an early expansion is only for vectors"));
        }
        if rule.layer < self.least_layer {
            return Some(Refusal::Because("a lowering of a later namespace may cover the term"));
        }
        let is_implicit = |node: usize| self.class(found.classes[node]).is_implicit;
        let made_explicit =
            (1..rule.pattern.len()).filter(|node| is_implicit(*node) && rule.reuses(*node)).count() as u32;
        // A copy takes the place of its original, unless that has another user.
        let is_duplicated = |node: &usize| found.stale >> node & 1 == 1 && self.class(found.classes[*node]).uses > 1;
        let copies = (1..rule.pattern.len()).filter(is_duplicated).count() as u32;
        let built =
            rule.built_operations().map(|opcode| self.instructions(opcode)).sum::<u32>() + made_explicit + copies;
        // An equality that reorders would do so for ever.
        let may_tie = rule.role != Role::Equality || depth == 1;
        if built == 0 || policy == Policy::InstructionCount && built == 1 && may_tie {
            return None;
        }
        let dies = self.dying(rule, found);
        let freed =
            || operations(rule).filter(|(node, _)| dies[*node] && !is_implicit(*node)).map(|(_, opcode)| opcode);
        let (pays, costs) = if policy == Policy::InstructionCount {
            let freed: u32 = freed().map(|opcode| self.instructions(opcode)).sum();
            (built < freed || built == freed && may_tie, None)
        } else {
            let weigh = |opcodes: &mut dyn Iterator<Item = Opcode>| {
                opcodes.fold((0, 0), |(cost, count), opcode| {
                    (cost + self.rules.library.operations[opcode].cost, count + 1)
                })
            };
            let general = [weigh(&mut freed()), weigh(&mut rule.built_operations())];
            let is_input = |class: Id| !operations(rule).any(|(node, _)| found.classes[node] == class && dies[node]);
            let [before, after] = [self.sample(found.classes[0], &is_input), self.result_sample(rule, found)]
                .map(|sample| self.rules.estimate(sample));
            let [before, after] = before.zip(after).map_or(general.map(|(cost, _)| cost), Into::into);
            let is_simpler = (after, general[1]) < (before, general[0]);
            (is_simpler || after == before && depth == 1 && self.frees_input(rule, found), Some([before, after]))
        };
        let survivor = operations(rule)
            .map(|(node, _)| node)
            .find(|node| !dies[*node] && !rule.reuses(*node) && self.class(found.classes[*node]).uses > 1);
        (!pays).then_some(match (costs, survivor) {
            (Some(costs), _) => Refusal::Costs(costs),
            (None, Some(node)) => Refusal::Shared(node),
            (None, None) => Refusal::Because("it would not make the instructions fewer"),
        })
    }

    pub(crate) fn term_type(&self, found: &Match, term: &Term) -> Type {
        match term {
            Term::Matched(node) => self.ty(found.classes[*node]),
            Term::Constant { ty, .. } | Term::Operation { ty, .. } => {
                ty.resolve(|node| self.ty(found.classes[node]), &found.locals)
            }
            _ => Type::VOID,
        }
    }

    fn result_sample(&self, rule: &Rule, found: &Match) -> Sample {
        let (mut sample, mut inputs, mut parts) = (Sample::default(), Vec::new(), SmallVec::<[Id; 16]>::new());
        for term in &rule.terms {
            let ty = self.term_type(found, term);
            parts.push(match term {
                Term::Matched(node) => self.add_to_sample(found.classes[*node], &|_| true, &mut sample, &mut inputs),
                Term::Constant { local, .. } => sample.push(Part::Constant(ty, found.locals[*local].clone())),
                Term::Operation { opcode, operands, .. } => {
                    let operands: SmallVec<[Id; 4]> = operands.iter().map(|operand| parts[*operand]).collect();
                    sample.push(Part::Operation(Node::new(*opcode, ty, &operands)))
                }
                _ => sample.push(Part::Input(ty)),
            });
        }
        Sample { root: parts[rule.result], ..sample }
    }
}

/// The nodes of a pattern that are operations.
fn operations(rule: &Rule) -> impl Iterator<Item = (usize, Opcode)> {
    let nodes = rule.pattern.iter().enumerate();
    nodes.filter_map(
        |(index, node)| if let Test::Operation { opcode, .. } = node.test { Some((index, opcode)) } else { None },
    )
}
