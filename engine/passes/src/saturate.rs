//! `saturate`: [equality saturation](rulec_rewrite::Graph::saturate) of each connected group of pure operations.
//!
//! A group is saturated at its *root*: an operation that something outside the group uses. Its operands come first, so an
//! inner value with several users has its best form by the time that those are looked at.

use crate::editor::Editor;
use crate::rewriting::{Surroundings, Terms};
use crate::{Changed, Context, dce};
use cranelift_entity::{EntitySet, SecondaryMap};
use rulec_dsl::RuleId;
use rulec_ir::{Function, Instruction};
use rulec_rewrite::{Graph, Group, Policy, Reader};

pub(crate) const NAME: &str = "saturate";
/// A longer chain is cut into groups, each of which is small enough to search.
const MAX_HEIGHT: u8 = 16;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> Changed {
    context.watched(function, |function, context| {
        let Some(rules) = context.rules else { return Changed::Nothing };
        let Context { module, callees, analyses, .. } = *context;
        let surroundings =
            Surroundings { module, rules: &rules.set, callees, dominators: analyses.dominators(function) };
        let (changed, rewrites) = saturate(surroundings, function).unwrap_or_else(|error| {
            context.failure = Some(error);
            (true, Vec::new())
        });
        for (root, rule) in rewrites {
            let name = &rules.set.library.rules[rule].name;
            context
                .remark(function[root].location, || format!("found a cheaper term, starting with the rule `{name}`"));
        }
        Changed::instructions_if(changed)
    })
}

/// Says whether the function changed, and gives each root that got cheaper with the first rule on the way.
pub(crate) fn saturate(
    surroundings: Surroundings,
    function: &mut Function,
) -> Result<(bool, Vec<(Instruction, RuleId)>), rulec_rewrite::Error> {
    let Surroundings { module, rules, callees, .. } = surroundings;
    let groups = [Group::Strict, Group::Exact].into_iter().filter(|group| group.is_useful(rules));
    let groups: Vec<_> = groups.map(|group| (group, roots(surroundings, function, group))).collect();
    if groups.iter().all(|(_, roots)| roots.is_empty()) {
        return Ok((false, Vec::new()));
    }
    let (mut terms, mut rewrites) = (Terms::new(surroundings, Policy::Keep, function), Vec::new());
    let mut editor = Editor::new(module, function);
    let improve = |terms: &mut Terms, root, class| {
        let groups = groups.iter().filter(|(_, roots)| roots.contains(root));
        groups.fold(None, |best, (group, _)| {
            let class = best.unwrap_or(class);
            terms.available(class).is_none().then(|| Graph::saturate(terms, class, *group)).flatten().or(best)
        })
    };
    terms.walk(&mut editor, improve, |terms, root, _| rewrites.extend(terms.rule.map(|rule| (root, rule))));
    let changed = editor.finish();
    terms.finish(function)?;
    if changed {
        dce::delete_dead(module, callees, function);
    }
    Ok((changed, rewrites))
}

/// The roots of the groups that have more than one operation.
fn roots(
    Surroundings { module, rules, dominators, .. }: Surroundings,
    function: &Function,
    group: Group,
) -> EntitySet<Instruction> {
    let (reader, uses) = (Reader { rules, module, function }, function.use_counts());
    let (mut heights, mut joined, mut roots) = (SecondaryMap::<Instruction, u8>::new(), Vec::new(), EntitySet::new());
    let mut inner = EntitySet::new();
    for &instruction in dominators.preorder().iter().flat_map(|block| &function[*block].instructions) {
        let data = &function[instruction];
        if !reader.read(data).is_ok_and(|reading| group.takes(reader, &reading)) {
            continue;
        }
        let members =
            || data.operands.iter().filter_map(|operand| operand.as_instruction()).filter(|own| heights[*own] > 0);
        let sole = members().filter(|member| uses[*member] == 1 && heights[*member] < MAX_HEIGHT);
        inner.extend(sole.clone());
        joined.extend(members().next().map(|_| instruction));
        heights[instruction] = 1 + sole.map(|member| heights[member]).max().unwrap_or(0);
    }
    roots.extend(joined.into_iter().filter(|instruction| !inner.contains(*instruction)));
    roots
}
