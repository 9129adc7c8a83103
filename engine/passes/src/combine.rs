//! The first step of code generation: rules rewrite the IR as it is written, before legalisation takes it apart.
//!
//! The target's costs decide. Most functions have nothing that such a rule could match, which is found without a graph.

use crate::editor::Editor;
use crate::effects::Callees;
use crate::rewriting::{Outcome, Surroundings, Terms};
use crate::{dce, saturate};
use rulec_ir::{Dominators, Function, Module, TypeKind};
use rulec_rewrite::{Builder, Error, Policy, Reader, RuleSet, trace};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::sync::OnceLock;

pub struct Combiner<'a> {
    module: &'a Module,
    rules: &'a RuleSet,
    saturates: bool,
    callees: OnceLock<Callees>,
}

impl<'a> Combiner<'a> {
    pub fn new(module: &'a Module, rules: &'a RuleSet, saturates: bool) -> Self {
        Combiner { module, rules, saturates, callees: OnceLock::new() }
    }

    /// The function after rewriting, saturation if that is asked for, and the early expansions. Its blocks stay.
    pub fn run<'f>(&self, written: &'f Function) -> Result<Cow<'f, Function>, Error> {
        let (module, rules, dominators) = (self.module, self.rules, OnceCell::new());
        let surroundings = || {
            let dominators = dominators.get_or_init(|| Dominators::new(&written.cfg()));
            Surroundings { module, rules, callees: self.callees.get_or_init(|| Callees::new(module)), dominators }
        };
        let mut function = Cow::Borrowed(written);
        if trace::has_questions() || self.may_rewrite(&function, Policy::TargetCost) {
            function = rewrite(surroundings(), &function, Policy::TargetCost)?.map_or(function, Cow::Owned);
        }
        if self.saturates && module.is_optimisable(written) {
            let mut copy = function.as_ref().clone();
            if !saturate::saturate(surroundings(), &mut copy)?.1.is_empty() {
                function = Cow::Owned(copy);
            }
        }
        let types =
            written.instructions.values().map(|data| data.ty).chain(written.arguments.values().map(|own| own.ty));
        let has_vectors = types.into_iter().any(|ty| matches!(module.pools[ty], TypeKind::Vector { .. }));
        if has_vectors && self.may_rewrite(&function, Policy::Expand) {
            function = rewrite(surroundings(), &function, Policy::Expand)?.map_or(function, Cow::Owned);
        }
        Ok(function)
    }

    fn may_rewrite(&self, function: &Function, policy: Policy) -> bool {
        let reader = Reader { rules: self.rules, module: self.module, function };
        function.placed_instructions().any(|(_, instruction)| reader.may_rewrite(&function[instruction], policy))
    }
}

/// A rewritten copy of a function, if any rule fires.
fn rewrite(surroundings: Surroundings, function: &Function, policy: Policy) -> Result<Option<Function>, Error> {
    let (mut terms, mut copy) = (Terms::new(surroundings, policy, function), function.clone());
    // A general rule must not take apart what a target, or its user, has an instruction for.
    let reader = Reader { rules: surroundings.rules, module: surroundings.module, function };
    for (_, root) in function.placed_instructions().filter(|_| policy == Policy::TargetCost) {
        reader.claims(root, |covered, layer| terms.claims[covered] = layer.max(terms.claims[covered]));
    }
    let (mut editor, mut has_fired, written) = (Editor::new(surroundings.module, &mut copy), false, Cell::new(None));
    let expand = |terms: &mut Terms, _, class| {
        let expansion = (policy == Policy::Expand).then(|| terms.rewrite_given(class, &[]))??;
        written.set(Some(class));
        Some(expansion)
    };
    terms.walk(&mut editor, expand, |terms, root, outcome| {
        has_fired |= terms.rule.is_some();
        // The pattern of a user must still find the operation that was expanded.
        if let (Some(class), Outcome::Kept) = (written.take(), outcome) {
            terms.define(root, class);
        }
    });
    editor.finish();
    terms.finish(&copy)?;
    Ok(has_fired.then(|| {
        dce::delete_dead(surroundings.module, surroundings.callees, &mut copy);
        copy
    }))
}
