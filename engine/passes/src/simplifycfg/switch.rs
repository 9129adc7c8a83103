//! Gathers a chain of tests of one integer against constants into one `switch`.

use super::bypass::Values;
use super::flow::Flow;
use rulec_ir::{Block, IntPredicate, Kind, Value};
use rustc_hash::FxHashSet;

/// A chain grows from its end, and each step moves all the cases so far.
const MAX_MOVED_CASES: usize = 256;

/// A terminator, read as a switch.
struct Dispatch {
    subject: Value,
    default: Block,
    cases: Vec<(Value, Block)>,
}

impl Flow<'_> {
    /// The value that a block's terminator compares with constants, and where it goes if none is equal.
    fn tested(&self, block: Block) -> Option<(Value, Block)> {
        let branch = self.branch(block);
        match branch.kind {
            Kind::Switch => Some((self.editor.operand(self.terminator(block), 0), branch.blocks[0])),
            Kind::CondBr => {
                let test = self.editor.definition(branch.operands[0])?;
                let default = match test.kind {
                    Kind::ICmp(IntPredicate::Eq) => branch.blocks[1],
                    Kind::ICmp(IntPredicate::Ne) => branch.blocks[0],
                    _ => return None,
                };
                self.editor.module.pools.as_int(test.operands[1].as_constant()?)?;
                Some((self.editor.resolve(test.operands[0]), default))
            }
            _ => None,
        }
    }

    fn dispatch(&self, block: Block) -> Option<Dispatch> {
        let ((subject, default), branch) = (self.tested(block)?, self.branch(block));
        let cases = match branch.kind {
            Kind::Switch => branch.incoming().skip(1).collect(),
            _ => vec![(
                self.editor.definition(branch.operands[0])?.operands[1],
                branch.blocks[usize::from(branch.blocks[0] == default)],
            )],
        };
        Some(Dispatch { subject, default, cases })
    }

    /// Whether a block does nothing but compare a value for its terminator.
    fn only_tests(&self, block: Block, subject: Value) -> bool {
        let is_own_test =
            |test| self.uses[test] == 1 && self.branch(block).operands.first() == Some(&Value::Instruction(test));
        let is_bare = match *self.body(block) {
            [] => true,
            [test] => self.branch(block).kind == Kind::CondBr && is_own_test(test),
            _ => false,
        };
        is_bare
            && self.branch(block).blocks.len() <= MAX_MOVED_CASES
            && self.is_private(block)
            && self.tested(block).is_some_and(|(own, _)| own == subject)
    }

    pub fn extend_switch(&mut self, block: Block) -> bool {
        if !self.tested(block).is_some_and(|(subject, next)| self.only_tests(next, subject)) {
            return false;
        }
        let Some(Dispatch { subject, default: next, mut cases }) = self.dispatch(block) else { return false };
        let Some(mut later) = self.dispatch(next) else { return false };
        let known: FxHashSet<Value> = cases.iter().map(|&(value, _)| value).collect();
        later.cases.retain(|(value, _)| !known.contains(value));
        let edge = |target: Block| {
            let phis = self.editor.function.phis(target).iter();
            let values: Values = phis.map(|&phi| self.incoming(phi, next, target)).collect::<Option<_>>()?;
            self.agrees(block, target, &values).then_some((target, values))
        };
        let targets = later.cases.iter().map(|&(_, target)| target).chain([later.default]);
        let Some(edges) = targets.map(edge).collect::<Option<Vec<_>>>() else { return false };
        for (target, values) in edges {
            self.pass_records_on(next, target, true);
            self.add_edge(block, target, &values);
        }
        self.remove_edge(block, next);
        self.inherit_loop(block, self.branch(next).attachments);
        self.clear(next);
        cases.extend(later.cases);
        let (operands, targets): (Vec<_>, Vec<_>) = [(subject, later.default)].into_iter().chain(cases).unzip();
        self.set_branch(block, Kind::Switch, &operands, &targets);
        true
    }
}
