//! The first step of code generation: rules rewrite the IR as it is written, before legalisation takes it apart.
//!
//! The target's costs decide. Most functions have nothing that such a rule could match, which is found without a graph.
//! Of the others, only the blocks are walked that a match may reach into.

use crate::editor::Editor;
use crate::effects::Callees;
use crate::rewriting::{Outcome, Surroundings, Terms};
use crate::{dce, saturate};
use cranelift_entity::EntitySet;
use rulec_ir::{Dominators, Function, Instruction, Module, TypeKind};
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

struct Needed {
    /// The instructions that a rule may match.
    roots: EntitySet<Instruction>,
    /// Those, and the ones that its guards may ask about.
    all: EntitySet<Instruction>,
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
        if let Some(needed) = self.needed(&function, Policy::TargetCost) {
            function = rewrite(surroundings(), &function, Policy::TargetCost, &needed)?.map_or(function, Cow::Owned);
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
        if has_vectors && let Some(needed) = self.needed(&function, Policy::Expand) {
            function = rewrite(surroundings(), &function, Policy::Expand, &needed)?.map_or(function, Cow::Owned);
        }
        Ok(function)
    }

    /// `None` if no rule can match.
    fn needed(&self, function: &Function, policy: Policy) -> Option<Needed> {
        let reader = Reader { rules: self.rules, module: self.module, function };
        let is_questioned = policy == Policy::TargetCost && trace::has_questions();
        let roots = function.placed_instructions().map(|(_, instruction)| instruction);
        let mut pending: Vec<_> =
            roots.filter(|&root| is_questioned || reader.may_rewrite(&function[root], policy)).collect();
        let mut needed = Needed { roots: EntitySet::new(), all: EntitySet::new() };
        needed.roots.extend(pending.iter().copied());
        while let Some(instruction) = pending.pop() {
            if needed.all.insert(instruction) {
                pending.extend(function[instruction].operands.iter().filter_map(|operand| operand.as_instruction()));
            }
        }
        (!needed.all.is_empty()).then_some(needed)
    }
}

fn uses_any(function: &Function, user: Instruction, values: &EntitySet<Instruction>) -> bool {
    function[user].operands.iter().filter_map(|operand| operand.as_instruction()).any(|own| values.contains(own))
}

/// A rewritten copy of a function, if any rule fires.
fn rewrite(
    surroundings: Surroundings,
    function: &Function,
    policy: Policy,
    needed: &Needed,
) -> Result<Option<Function>, Error> {
    let (mut terms, mut copy) = (Terms::new(surroundings, policy, function), function.clone());
    // A general rule must not take apart what a target, or its user, has an instruction for.
    let reader = Reader { rules: surroundings.rules, module: surroundings.module, function };
    // Only those that may be rewritten and their users can claim one that is.
    let mut affected = needed.roots.clone();
    let blocks = surroundings.dominators.preorder().iter().filter(|_| policy == Policy::TargetCost);
    for &root in blocks.flat_map(|&block| &function[block].instructions) {
        if affected.contains(root) || !function[root].is_phi() && uses_any(function, root, &affected) {
            affected.insert(root);
            reader.claims(root, |covered, layer| terms.claims[covered] = layer.max(terms.claims[covered]));
        }
    }
    let (mut editor, mut changed, written) =
        (Editor::new(surroundings.module, &mut copy), EntitySet::new(), Cell::new(None));
    let expand = |terms: &mut Terms, _, class| {
        let expansion = (policy == Policy::Expand).then(|| terms.rewrite_given(class, &[]))??;
        written.set(Some(class));
        Some(expansion)
    };
    for &block in surroundings.dominators.preorder() {
        let matters = |&own: &Instruction| needed.all.contains(own) || uses_any(function, own, &changed);
        if !function[block].instructions.iter().any(matters) {
            continue;
        }
        terms.walk_block(&mut editor, block, expand, |terms, root, outcome| {
            changed.extend(terms.rule.map(|_| root));
            // The pattern of a user must still find the operation that was expanded.
            if let (Some(class), Outcome::Kept) = (written.take(), outcome) {
                terms.define(root, class);
            }
        });
    }
    editor.finish();
    terms.finish(&copy)?;
    Ok((!changed.is_empty()).then(|| {
        dce::delete_dead(surroundings.module, surroundings.callees, &mut copy);
        copy
    }))
}
