//! Branches that have only one way to go, and blocks that always run together.

use super::flow::Flow;
use crate::editor::Editor;
use crate::phi::sole_value;
use rulec_ir::{Attachments, Block, ConstantKind, Instruction, InstructionData, Kind, Type};

/// The target of a branch or switch on a constant.
pub(crate) fn decided_target(editor: &Editor, branch: Instruction) -> Option<Block> {
    let branch = &editor.function[branch];
    let value = editor.resolve(*branch.operands.first()?);
    let position = match (branch.kind, &editor.module.pools[value.as_constant()?].kind) {
        (Kind::CondBr, ConstantKind::Int(truth)) => usize::from(!truth.bit(0)),
        (Kind::Switch, ConstantKind::Int(_)) => {
            branch.operands[1..].iter().position(|&case| case == value).map_or(0, |case| case + 1)
        }
        _ => return None,
    };
    Some(branch.blocks[position])
}

impl Flow<'_> {
    pub fn fold_decided(&mut self, block: Block) -> bool {
        decided_target(&self.editor, self.terminator(block)).inspect(|&target| self.jump(block, target)).is_some()
    }

    pub fn fold_branch(&mut self, block: Block) -> bool {
        let branch = self.branch(block);
        match branch.kind {
            Kind::CondBr | Kind::Switch => {
                let mut possible = branch.blocks.iter().copied().filter(|&target| !self.is_impossible(target));
                let first = possible.next().unwrap_or(branch.blocks[0]);
                if possible.all(|target| target == first) {
                    self.jump(block, first);
                    return true;
                }
                self.fold_decided(block) || self.drop_default_cases(block)
            }
            Kind::Invoke(_) => self.fold_invoke(block),
            _ => false,
        }
    }

    /// Whether a block has undefined behaviour as soon as it is entered.
    fn is_impossible(&self, block: Block) -> bool {
        matches!(self.editor.function[block].instructions[..], [only] if self.editor.function[only].kind == Kind::Unreachable)
    }

    fn drop_default_cases(&mut self, block: Block) -> bool {
        let branch = self.branch(block);
        let default = branch.blocks[0];
        if branch.kind != Kind::Switch || !branch.blocks[1..].contains(&default) {
            return false;
        }
        let kept = branch.incoming().enumerate().filter(|&(position, (_, target))| position == 0 || target != default);
        let (operands, targets): (Vec<_>, Vec<_>) = kept.map(|(_, case)| case).unzip();
        (targets.len()..branch.blocks.len()).for_each(|_| self.remove_edge(block, default));
        self.set_branch(block, Kind::Switch, &operands, &targets);
        true
    }

    /// Turns an `invoke` of what never unwinds into a call.
    fn fold_invoke(&mut self, block: Block) -> bool {
        let (module, invoke) = (self.editor.module, self.terminator(block));
        let data = &self.editor.function[invoke];
        let (Kind::Invoke(call), &[normal, unwind]) = (data.kind, &data.blocks[..]) else { return false };
        // Funclets may catch faults too, which `nounwind` does not rule out.
        let pad = self.editor.function[unwind].instructions[self.editor.function.phis(unwind).len()];
        let is_landing_pad = matches!(self.editor.function[pad].kind, Kind::LandingPad { .. });
        if !is_landing_pad || !self.callees.behaviour(&module.pools, data).is_some_and(|it| it.never_unwinds) {
            return false;
        }
        let (location, span) = (data.location, data.span);
        self.remove_edge(block, unwind);
        let data = self.editor.edit(invoke);
        (data.kind, data.blocks) = (Kind::Call(call), Default::default());
        data.attachments = module.pools.with_attachment(data.attachments, "prof", None);
        let jump = InstructionData::new(Kind::Br, Type::VOID, &[]);
        self.editor.function.append(block, InstructionData { blocks: [normal][..].into(), location, span, ..jump });
        true
    }

    /// Removes the phis of a block that merge one value.
    pub fn fold_phis(&mut self, block: Block) {
        let mut has_folded = false;
        for position in (0..self.editor.function.phis(block).len()).rev() {
            let phi = self.editor.function[block].instructions[position];
            let data = &self.editor.function[phi];
            // A phi that has only itself as a value is in a loop that nothing enters.
            let undefined = || (data.operands.len() == 1).then(|| self.editor.module.pools.poison(data.ty).into());
            if let Some(value) = sole_value(&self.editor, phi, data.operands.iter().copied()).or_else(undefined) {
                self.replace_phi(phi, value);
                has_folded = true;
            }
        }
        if has_folded {
            let mut instructions = std::mem::take(&mut self.editor.function[block].instructions);
            instructions.retain(|&instruction| !self.editor.is_deleted(instruction));
            self.editor.function[block].instructions = instructions;
        }
    }

    /// Appends to a block the one that it jumps to, if nothing else goes there.
    pub fn absorb_successor(&mut self, block: Block) -> bool {
        let (jump, branch) = (self.terminator(block), self.branch(block));
        if branch.kind != Kind::Br || !self.is_private(branch.blocks[0]) {
            return false;
        }
        let next = branch.blocks[0];
        self.fold_phis(next);
        self.remove_edge(block, next);
        for position in 0..self.editor.function.successors(next).len() {
            let successor = self.editor.function.successors(next)[position];
            self.predecessors.rename(self.editor.function, successor, next, block);
        }
        let mut moved = std::mem::take(&mut self.editor.function[next].instructions);
        let position = self.body(block).len();
        self.editor.function[block].instructions.append(&mut moved);
        // The jump was where a debugger stopped for its line. An instruction without a line of its own can be that place.
        let (location, first) =
            (self.editor.function[jump].location, self.editor.function[block].instructions[position + 1]);
        if self.editor.function[first].kind == Kind::Br {
            self.editor.function[first].location = self.editor.function[first].location.or(location);
        }
        self.remove(block, position);
        true
    }

    /// Gives the branch that replaces another the other's `!llvm.loop`, unless it has one.
    pub fn inherit_loop(&mut self, block: Block, from: Attachments) {
        let pools = &self.editor.module.pools;
        if let Some(node) = pools.attachment(from, "llvm.loop")
            && pools.attachment(self.branch(block).attachments, "llvm.loop").is_none()
        {
            let data = self.editor.edit(self.terminator(block));
            data.attachments = pools.with_attachment(data.attachments, "llvm.loop", Some(node));
        }
    }
}
