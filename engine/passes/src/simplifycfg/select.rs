//! Turns a branch around a few harmless instructions into those instructions and a `select` for each phi.

use super::flow::Flow;
use crate::effects::is_computation;
use rulec_ir::{BinaryOperator, Block, Instruction, InstructionData, Kind, Type, Value};
use smallvec::SmallVec;

/// The most instructions that come to run on a path that does not need them, with the selects.
const MAX_SPECULATED: usize = 5;
const MAX_SELECTS: usize = 3;

impl Flow<'_> {
    pub fn make_selects(&mut self, block: Block) -> bool {
        let branch = self.branch(block);
        let (Kind::CondBr, &[first, second]) = (branch.kind, &branch.blocks[..]) else { return false };
        let (merge, sources) = match (self.arm_target(first), self.arm_target(second)) {
            (Some(merge), Some(other)) if merge == other => (merge, [first, second]),
            (Some(merge), _) if merge == second => (merge, [first, block]),
            (_, Some(merge)) if merge == first => (merge, [block, second]),
            _ => return false,
        };
        let arms = sources.into_iter().filter(|&source| source != block);
        let choice =
            |&phi: &Instruction| Some([self.incoming(phi, sources[0], merge)?, self.incoming(phi, sources[1], merge)?]);
        let choices: Option<SmallVec<[[Value; 2]; 8]>> = self.editor.function.phis(merge).iter().map(choice).collect();
        let Some(choices) = choices.filter(|_| merge != block) else { return false };
        let selects = choices.iter().filter(|[one, other]| one != other).count();
        // Where the phis stay, a second select would cost more than the branch saves.
        let max_selects = if self.predecessors[merge].len() == 2 { MAX_SELECTS } else { 1 };
        if selects > max_selects
            || selects + arms.clone().map(|arm| self.body(arm).len()).sum::<usize>() > MAX_SPECULATED
        {
            return false;
        }
        for arm in arms.clone() {
            self.pass_records_on(arm, merge, true);
            self.hoist(arm, block);
        }
        let values: SmallVec<[Value; 8]> = choices.into_iter().map(|choice| self.select(block, choice)).collect();
        for target in [first, second] {
            self.remove_edge(block, target);
        }
        self.add_edge(block, merge, &values);
        for arm in arms {
            self.inherit_loop(block, self.branch(arm).attachments);
            self.clear(arm);
        }
        self.set_branch(block, Kind::Br, &[], &[merge]);
        true
    }

    /// Where a block jumps to, if all that it does can be done before the branch to it.
    fn arm_target(&self, arm: Block) -> Option<Block> {
        let (branch, body) = (self.branch(arm), self.body(arm));
        let is_small = branch.kind == Kind::Br && body.len() <= MAX_SPECULATED && self.is_private(arm);
        (is_small && body.iter().all(|&instruction| self.is_harmless(instruction))).then(|| branch.blocks[0])
    }

    /// Whether an instruction is cheap, and has no undefined behaviour for any operands.
    fn is_harmless(&self, instruction: Instruction) -> bool {
        use BinaryOperator::{FDiv, FRem, SDiv, SRem, UDiv, URem};
        let kind = self.editor.function[instruction].kind;
        is_computation(kind) && !matches!(kind, Kind::Binary(UDiv | SDiv | URem | SRem | FDiv | FRem))
    }

    /// Moves the body of a block, without its debug records, to the end of another's.
    fn hoist(&mut self, arm: Block, block: Block) {
        let (count, end) = (self.body(arm).len(), self.body(block).len());
        let moved: Vec<_> = self.editor.function[arm].instructions.drain(..count).collect();
        moved.iter().for_each(|&instruction| self.editor.edit(instruction).records.clear());
        self.editor.function[block].instructions.splice(end..end, moved);
    }

    /// The value that a block's branch chooses.
    fn select(&mut self, block: Block, [if_true, if_false]: [Value; 2]) -> Value {
        let (pools, branch) = (&self.editor.module.pools, self.branch(block));
        let (condition, ty) = (self.editor.resolve(branch.operands[0]), self.editor.type_of(if_true));
        let truth = |truth: u8| Value::from(pools.int(Type::I1, truth));
        if if_true == if_false {
            return if_true;
        }
        if ty == Type::I1 && [if_true, if_false] == [truth(1), truth(0)] {
            return condition;
        }
        let select = InstructionData::new(Kind::Select, ty, &[condition, if_true, if_false]);
        let attachments =
            pools.with_attachment(select.attachments, "prof", pools.attachment(branch.attachments, "prof"));
        let select = InstructionData { location: branch.location, span: branch.span, attachments, ..select };
        [condition, if_true, if_false].into_iter().for_each(|operand| self.count_use(operand, 1));
        let position = self.body(block).len();
        self.editor.function.insert(block, position, select).into()
    }
}
