//! Tells which rules were used, and which of them took the last instruction of a source location.

use super::Rules;
use crate::{Context, LostLocation};
use rulec_dsl::RuleId;
use rulec_ir::{Function, Instruction, Value};
use rustc_hash::FxHashSet;

/// One use of a rule, with the operands that its root had before.
pub(super) struct Rewrite {
    pub rule: RuleId,
    pub root: Instruction,
    pub operands: Vec<Value>,
}

/// Dead code must be gone. A rule answers for its root, and for all that only the root used.
pub(super) fn report(function: &Function, rules: &Rules, rewrites: &[Rewrite], context: &mut Context) {
    let mut settled: FxHashSet<_> = function.placed_instructions().map(|(_, instruction)| instruction).collect();
    let mut locations: FxHashSet<_> = settled.iter().filter_map(|&placed| function[placed].location).collect();
    for Rewrite { rule, root, operands } in rewrites {
        let rule = &rules.set.library.rules[*rule].name;
        context.remark(function[*root].location, || format!("applied the rule `{rule}`"));
        let mut pending: Vec<_> =
            operands.iter().filter_map(|operand| operand.as_instruction()).chain([*root]).collect();
        while let Some(instruction) = pending.pop().filter(|_| context.options.blame_rules) {
            if settled.insert(instruction) {
                let data = &function[instruction];
                pending.extend(data.operands.iter().filter_map(|operand| operand.as_instruction()));
                let lost = data.location.filter(|&location| locations.insert(location));
                context
                    .report
                    .lost_locations
                    .extend(lost.map(|location| LostLocation { location, rule: rule.clone() }));
            }
        }
    }
}
