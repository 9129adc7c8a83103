//! Finds the rules that can never win, because another matches all that they match and is preferred.

use crate::RuleSet;
use crate::candidates::Candidates;
use crate::index::Rooted;
use rulec_dsl::{Clause, Form, Origin, Role, Rule, RuleId, Term, Test, TypeTerm};

pub struct Overlap {
    pub loser: RuleId,
    pub winner: RuleId,
    /// The two differ only in their names.
    pub duplicate: bool,
}

impl RuleSet {
    /// Each rule that is sure to lose, once. Guards are compared only as they are written.
    pub fn overlaps(&self) -> Vec<Overlap> {
        let mut found = Vec::new();
        for rooted in self.operations.values().chain([&self.constants, &self.conversions]) {
            let Rooted { simplifications, offers, expansions, facts, lowerings, .. } = rooted;
            for list in [simplifications, expansions] {
                self.compare(list.rules().collect(), &mut found, |winner, loser, is_earlier| {
                    is_earlier && self.covers(winner, loser)
                });
            }
            for list in facts.iter().chain([offers]) {
                self.compare(list.rules().collect(), &mut found, |_, _, _| false);
            }
            for lowerings in lowerings {
                let mut list: Vec<_> = lowerings.lists().into_iter().flat_map(Candidates::rules).collect();
                list.sort_unstable();
                self.compare(list, &mut found, |winner, loser, is_earlier| self.undercuts(winner, loser, is_earlier));
            }
        }
        found
    }

    /// `beats` is told whether its first rule is tried before its second.
    fn compare(&self, list: Vec<RuleId>, found: &mut Vec<Overlap>, beats: impl Fn(RuleId, RuleId, bool) -> bool) {
        let rules = &self.library.rules;
        for (position, loser) in list.iter().copied().enumerate() {
            let others = list.iter().copied().enumerate();
            // A rule with other requirements is the only one of the two on some machine.
            let mut others =
                others.filter(|(_, other)| *other != loser && rules[*other].requires == rules[loser].requires);
            found.extend(others.find_map(|(other, winner)| {
                let is_twin = self.covers(winner, loser) && essence(&rules[winner]) == essence(&rules[loser]);
                let loses = if is_twin {
                    rules[winner].span < rules[loser].span
                } else {
                    beats(winner, loser, other < position)
                };
                loses.then_some(Overlap { loser, winner, duplicate: is_twin })
            }));
        }
    }

    /// Two lowerings that cover the same operations and take the same operands differ only in their own prices.
    fn undercuts(&self, winner: RuleId, loser: RuleId, is_earlier: bool) -> bool {
        let rules = &self.library.rules;
        let is_cheaper = (self.lowering(winner).price, !is_earlier) < (self.lowering(loser).price, true);
        if !is_cheaper || rules[winner].pattern.len() != rules[loser].pattern.len() {
            return false;
        }
        let (needed, paid) = (operands(&rules[winner]), operands(&rules[loser]));
        self.covers(winner, loser) && needed.iter().all(|operand| operand.0.is_some() && paid.contains(operand))
    }

    /// Whether the first rule matches whatever the second does.
    fn covers(&self, general: RuleId, special: RuleId) -> bool {
        let (general, special) = (&self.library.rules[general], &self.library.rules[special]);
        let mut images = vec![0; general.pattern.len()];
        let original = |node: usize| if let Test::Same(earlier) = special.pattern[node].test { earlier } else { node };
        for (index, node) in general.pattern.iter().enumerate() {
            let image = original(images[index]);
            let fits = match (&node.test, &special.pattern[image].test) {
                (Test::Any, _) | (Test::Constant, Test::Constant | Test::Literal(_)) => true,
                (Test::Same(earlier), _) => original(images[*earlier]) == image,
                (Test::Literal(own), Test::Literal(other)) => own == other,
                (
                    Test::Operation { opcode, flags, operands },
                    Test::Operation { opcode: other, flags: more, operands: parts },
                ) => {
                    operands.iter().zip(parts).for_each(|(operand, part)| images[*operand] = *part);
                    opcode == other && flags & more == *flags
                }
                _ => false,
            };
            if !fits {
                return false;
            }
        }
        let is_typed_alike = general.pattern.iter().zip(&images).all(|(node, image)| {
            let (own, image) = (node.ty, &special.pattern[*image]);
            let through = |origin, part: fn(TypeTerm) -> Origin| match origin {
                Origin::Node(node) => part(special.pattern[images[node]].ty),
                fixed => fixed,
            };
            let kind = if let Origin::Fixed(ty) = image.ty.element { Some(ty.kind) } else { image.kind };
            let lanes = |origin| if let Origin::Fixed(ty) = origin { Ok(ty.lanes) } else { Err(origin) };
            through(own.element, |ty| ty.element) == image.ty.element
                && lanes(through(own.lanes, |ty| ty.lanes)) == lanes(image.ty.lanes)
                && node.kind.is_none_or(|own| kind == Some(own))
        });
        let is_unguarded = !general.clauses.iter().any(|clause| matches!(clause, Clause::Require(_)));
        let is_guarded_alike = || {
            let (own, other) = (&general.clauses, &special.clauses);
            let guarded =
                own.iter().rposition(|clause| matches!(clause, Clause::Require(_))).map_or(0, |last| last + 1);
            images.iter().copied().eq(0..special.pattern.len())
                && other.get(..guarded).is_some_and(|other| format!("{:?}", &own[..guarded]) == format!("{other:?}"))
        };
        is_typed_alike && (is_unguarded || is_guarded_alike())
    }
}

/// A rule without its names and places.
fn essence(rule: &Rule) -> String {
    let pattern: Vec<_> = rule.pattern.iter().map(|node| (&node.test, node.ty, node.kind)).collect();
    let role = Some(rule.role).filter(|role| *role != Role::Equality).unwrap_or(Role::Refinement);
    format!("{role:?}{pattern:?}{:?}{:?}{}", rule.clauses, rule.terms, rule.result)
}

/// The values that a lowering needs, each as a node of its pattern if it is one, and their forms.
fn operands(rule: &Rule) -> Vec<(Option<usize>, Form)> {
    let operand = |term: &Term| match *term {
        Term::Held { value, form } => {
            Some((if let Term::Matched(node) = rule.terms[value] { Some(node) } else { None }, form))
        }
        _ => None,
    };
    rule.terms.iter().filter_map(operand).collect()
}
