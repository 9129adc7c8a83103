//! What a pattern costs with the rules that a target has.

use super::goal::Goal;
use rulec_dsl::{Rule, Test};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, RuleSet, Selection, Usage};

/// `None` if the pattern has constants that are left open, or if it is not lowered to instructions alone.
pub fn cost(rules: &RuleSet, rule: &Rule, goal: &Goal) -> Option<u32> {
    let mut graph = Graph::new(rules);
    let mut builder = Detached::new(&mut graph);
    let root = build(&mut builder, rule, goal, 0, &mut vec![None; goal.types.len()])?;
    let (placed, mut usage) = (builder.placed, Usage::default());
    placed.iter().for_each(|id| usage.define(&graph, *id));
    usage.require(root);
    let selection = Selection::new(&mut graph, &usage).ok()?;
    Some(selection.cost(&rules.library, &usage))
}

fn build(builder: &mut Detached, rule: &Rule, goal: &Goal, node: usize, built: &mut [Option<Id>]) -> Option<Id> {
    let ty = goal.types[node];
    built[node] = match &rule.pattern[node].test {
        Test::Any => Some(builder.graph.opaque(ty)),
        Test::Same(earlier) => built[*earlier],
        _ if let Some(lane) = &goal.literals[node] => Some(builder.graph.constant(ty, lane.clone().into())),
        Test::Literal(member) => Some(builder.graph.constant(ty, member.clone())),
        Test::Operation { opcode, flags, operands } if builder.graph.rules.library.operations.is_valid(*opcode) => {
            let operands = operands.iter().map(|&operand| build(builder, rule, goal, operand, built));
            let mut node = Node::new(*opcode, ty, &operands.collect::<Option<Vec<_>>>()?);
            node.flags = *flags;
            Some(builder.add(node))
        }
        _ => None,
    };
    built[node]
}
