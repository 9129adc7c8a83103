//! Finds the matches that are to bid for a class in a form.

use super::price::{Pricer, Source};
use crate::Graph;
use crate::candidates::Candidates;
use crate::compiled::Compiled;
use crate::matcher::{Match, Search};
use crate::memo::{Answer, Question};
use crate::node::Leaf;
use egg::Id;
use rulec_dsl::Form;
use smallvec::SmallVec;
use std::ops::ControlFlow;

impl Graph<'_> {
    /// Whether the rules for a class's operation may give it in a form. An ordered operation is performed once, in its own
    /// form, and its other forms are made from that.
    #[inline]
    pub(super) fn is_computed_in(&self, id: Id, form: Form) -> bool {
        !self.node(id).is_leaf() && (self.class(id).form == Some(form) || !self.is_ordered(id))
    }

    /// Whether a lowering that takes two operands in some forms may bid less for them in the other order.
    ///
    /// Take `add(a, b) => ADD(a, b)`, whose second input is a register, a constant or a shifted register. If the first operand
    /// can get there only as a register, the second gets there at least as cheaply, and a tie goes to the order as written.
    pub(crate) fn may_gain_by_exchange(&self, operands: &[Id], [first, second]: [Form; 2]) -> bool {
        let only_converts = |id: Id, from: Form, to: Form| {
            let (node, index) = (self.node(id), self.rules.form_index(to));
            let has_no_rule = || self.rules.operations[node.opcode].lowerings[index].lists().map(Candidates::is_empty);
            self.rules.converted_from[index] == Some(from)
                && self.class(id).form == Some(from)
                && !node.is(Leaf::Constant)
                && (!self.is_computed_in(id, to) || self.alternatives(id).is_empty() && has_no_rule() == [true; 2])
        };
        first != second && !only_converts(operands[0], first, second) && !only_converts(operands[1], second, first)
    }
}

impl Pricer<'_, '_> {
    /// Adds the matches that give a class in a form to those that wait, apart from the roundabout ones for its own node.
    pub(super) fn gather(&mut self, id: Id, form: Form) {
        let rules = self.graph.rules;
        let (node, index) = (*self.graph.node(id), rules.form_index(form));
        if node.is(Leaf::Constant) {
            self.gather_from(&rules.constants.lowerings[index].usual, id, Source::Node);
        } else if self.graph.is_computed_in(id, form) {
            self.gather_from(&rules.operations[node.opcode].lowerings[index].usual, id, Source::Node);
            for position in 0..self.graph.alternatives(id).len() {
                let root = self.graph.alternatives(id)[position].node;
                for list in rules.operations[self.graph.node(root).opcode].lowerings[index].lists() {
                    self.gather_from(list, root, Source::Alternative(position as u8));
                }
            }
        }
        if !(self.own_form(id) == Some(form) && self.graph.is_ordered(id)) {
            self.gather_from(&rules.conversions.lowerings[index].usual, id, Source::Conversion);
        }
    }

    #[inline]
    pub(super) fn gather_from(&mut self, candidates: &Candidates, root: Id, source: Source) {
        self.graph.search(candidates, root, Search::default(), &mut |found| {
            self.pending.push((found, source));
            ControlFlow::Continue(())
        })
    }

    /// Functions share their constants, and many rules are tried on each, so its matches are remembered together.
    pub(super) fn gather_for_constant(&mut self, id: Id, form: Form) {
        let (first, index) = (self.pending.len(), self.graph.rules.form_index(form));
        let may_remember = self.graph.rules.loads_by_value[index] && self.graph.trace.is_none();
        let Some(question) = Question::of_constant(self.graph, id, index).filter(|_| may_remember) else {
            return self.gather_cheapest(id, form);
        };
        if let Some(Answer::Matches(matches)) = self.graph.memo.borrow().recall(&question) {
            return self.pending.extend(matches.iter().map(|(rule, converts, locals)| {
                let (classes, locals) = (SmallVec::from_buf_and_len([id; 8], 1), locals.clone());
                let source = if *converts { Source::Conversion } else { Source::Node };
                (Match { rule: *rule, classes, locals, exact: true, stale: 0, doubtful: false }, source)
            }));
        }
        self.gather_cheapest(id, form);
        // A guard that fails must be reported in every graph.
        if !self.graph.has_failed() {
            let matches = self.pending[first..]
                .iter()
                .map(|(found, source)| (found.rule, *source == Source::Conversion, found.locals.clone()));
            self.graph.memo.borrow_mut().note_matches(question, matches.collect());
        }
    }

    /// Gathers for a constant, but only up to the first match that needs no operand. No rule that costs as much can beat that.
    fn gather_cheapest(&mut self, id: Id, form: Form) {
        if self.graph.prefers_size {
            return self.gather(id, form);
        }
        self.note_passed_over(id, form);
        let (rules, form, mut ceiling) = (self.graph.rules, self.graph.rules.form_index(form), i32::MAX);
        self.graph.search(&rules.constants.lowerings[form].usual, id, Search::default(), &mut |found| {
            let Compiled { needs, lowering, .. } = &rules.compiled[found.rule];
            let is_final = needs.is_empty() && !self.graph.withholds(found.rule, id);
            self.pending.push((found, Source::Node));
            if !is_final {
                return ControlFlow::Continue(());
            }
            ceiling = lowering.price;
            ControlFlow::Break(())
        });
        self.graph.search(&rules.conversions.lowerings[form].usual, id, Search::default(), &mut |found| {
            self.pending.extend((rules.lowering(found.rule).price < ceiling).then_some((found, Source::Conversion)));
            ControlFlow::Continue(())
        });
    }

    /// Some rules have not been asked to bid, since their own instructions cost as much as the bid that leads.
    #[inline]
    pub(super) fn note_passed_over(&mut self, id: Id, form: Form) {
        if self.graph.trace.is_some() {
            self.passed_over.push((id, form));
        }
    }

    /// Gathers for such a choice, with all those rules.
    pub(super) fn gather_passed_over(&mut self, id: Id, form: Form) {
        let (rules, node) = (self.graph.rules, self.graph.node(id));
        if node.is(Leaf::Constant) {
            return self.gather(id, form);
        }
        self.gather_from(&rules.operations[node.opcode].lowerings[rules.form_index(form)].roundabout, id, Source::Node);
    }
}
