//! Keeps a result from using a matched operation that is less defined than its proof took it to be.
//!
//! `select(icmp(eq, x, 0), 32, y @ cttz(x)) => y` is right for a plain `cttz`. It is wrong for one with `zero_poison`, or with
//! a `range` attribute that leaves out 32. The rule matches those too, but its result gets a copy of `y` without them. That
//! is two steps, each a refinement: the pattern loses the flags, and then the rule applies as it was proved.

use crate::node::PROMISES;
use crate::{Graph, Node};
use egg::Id;
use rulec_dsl::{Rule, RuleId, Test};

impl Graph<'_> {
    /// The flags that a node of a pattern does not ask for, and that the operation which it matched may have.
    pub(crate) fn unasked_flags(&self, rule: &Rule, classes: &[Id], node: usize) -> u16 {
        let Test::Operation { flags, .. } = rule.pattern[node].test else { return 0 };
        let matched = self.alternatives(classes[node]).iter().map(|own| own.node).chain([classes[node]]);
        matched.fold(0, |all, id| all | self.node(id).flags & !flags)
    }

    /// The flags that a reused node of a pattern must not keep.
    fn unproved_flags(&self, id: RuleId, node: usize) -> u16 {
        let (library, lowering) = (&self.rules.library, self.rules.lowering(id));
        match library.rules[id].pattern[node].test {
            Test::Operation { opcode, .. } if lowering.reused.contains(node) => {
                let operation = &library.operations[opcode];
                PROMISES & !operation.all_flags() | if lowering.is_flagless { operation.tacit_flags() } else { 0 }
            }
            _ => 0,
        }
    }

    /// Whether a node of a pattern has such a flag, or is computed from one that has.
    fn is_stale(&self, id: RuleId, classes: &[Id], node: usize) -> bool {
        let rule = &self.rules.library.rules[id];
        let node = rule.original(node);
        let Test::Operation { operands, .. } = &rule.pattern[node].test else { return false };
        self.unasked_flags(rule, classes, node) & self.unproved_flags(id, node) != 0
            || operands.iter().any(|operand| self.is_stale(id, classes, *operand))
    }

    /// A bit for each node of a match that the result needs a copy of, or else a node that no copy can stand for.
    #[inline]
    pub(crate) fn stale_nodes(&self, id: RuleId, classes: &[Id]) -> Result<u32, usize> {
        if self.rules.lowering(id).reused.is_empty() {
            return Ok(0);
        }
        let (rule, reused, mut stale) = (&self.rules.library.rules[id], self.rules.lowering(id).reused, 0);
        for node in reused.iter().filter(|node| self.is_stale(id, classes, *node)) {
            if self.is_ordered(classes[node]) || !self.alternatives(classes[node]).is_empty() {
                return Err(node);
            }
            stale |= 1 << node;
        }
        // A fact may rest on a flag, and then does not hold for the copy.
        let asked = || rule.properties().map(|(_, node)| node).find(|node| self.is_stale(id, classes, *node));
        if stale != 0
            && let Some(node) = asked()
        {
            return Err(node);
        }
        Ok(stale)
    }

    /// The operation that a stale node matched, without the flags that it must not keep.
    pub(crate) fn refreshed(&self, id: RuleId, node: usize, class: Id, operand: impl FnMut(Id) -> Id) -> Node {
        let copy = self.node(class).map(operand);
        copy.with_flags(copy.flags & !self.unproved_flags(id, node))
    }
}
