//! The edges of a function while they are being changed.

use crate::editor::Editor;
use crate::effects::Callees;
use crate::{Changed, Context};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Function, Instruction, InstructionData, Kind, Metadata, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) struct Flow<'a> {
    /// It keeps the replacements. What is deleted leaves its block at once.
    pub editor: Editor<'a>,
    pub callees: &'a Callees,
    /// Once for each edge.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 4]>>,
    /// Never less than the real number.
    pub uses: SecondaryMap<Instruction, u32>,
    /// The position in postorder at the start of the round, from 1.
    ranks: SecondaryMap<Block, u32>,
    /// How many records each variable had at first. They are counted when first needed.
    pub record_counts: Option<FxHashMap<Metadata, u32>>,
    changed: bool,
}

impl<'a> Flow<'a> {
    pub fn new<'c: 'a>(function: &'a mut Function, context: &Context<'c>) -> Flow<'a> {
        let mut predecessors = SecondaryMap::<Block, SmallVec<[Block; 4]>>::new();
        predecessors.resize(function.blocks.len());
        for &block in &function.layout {
            function.successors(block).iter().for_each(|&successor| predecessors[successor].push(block));
        }
        let (uses, ranks) = (function.use_counts(), SecondaryMap::new());
        let editor = Editor::new(context.module, function);
        Flow { editor, callees: context.callees, predecessors, uses, ranks, record_counts: None, changed: false }
    }

    /// Removes the blocks that cannot be reached, and gives the others in postorder.
    pub fn start_round(&mut self) -> Vec<Block> {
        let function = &*self.editor.function;
        let mut order = Vec::with_capacity(function.layout.len());
        let mut stack = vec![(Block::ENTRY, function.successors(Block::ENTRY).iter())];
        self.ranks.clear();
        self.ranks[Block::ENTRY] = u32::MAX;
        while let Some((block, remaining)) = stack.last_mut() {
            if let Some(&next) = remaining.rfind(|&&next| self.ranks[next] == 0) {
                self.ranks[next] = u32::MAX;
                stack.push((next, function.successors(next).iter()));
            } else {
                order.push(*block);
                self.ranks[*block] = order.len() as u32;
                stack.pop();
            }
        }
        let mut layout = std::mem::take(&mut self.editor.function.layout);
        layout.retain(|&block| self.ranks[block] != 0 || self.abandon(block));
        self.editor.function.layout = layout;
        order
    }

    /// Empties a block that nothing reaches. Says whether it must stay nonetheless, because its address is taken.
    fn abandon(&mut self, block: Block) -> bool {
        let is_kept = self.editor.function[block].address_taken;
        if is_kept && self.body(block).is_empty() && self.branch(block).kind == Kind::Unreachable {
            return true;
        }
        self.clear(block);
        if is_kept {
            self.editor.function.append(block, InstructionData::new(Kind::Unreachable, Type::VOID, &[]));
        }
        is_kept
    }

    /// Deletes all instructions of a block, and its edges.
    pub fn clear(&mut self, block: Block) {
        for successor in SmallVec::<[Block; 4]>::from_slice(self.editor.function.successors(block)) {
            self.remove_edge(block, successor);
        }
        for instruction in std::mem::take(&mut self.editor.function[block].instructions) {
            self.release_operands(instruction);
            self.editor.delete(instruction);
        }
        self.changed = true;
    }

    pub fn finish(mut self) -> Changed {
        self.start_round();
        self.editor.finish();
        if self.changed { Changed::ControlFlow } else { Changed::Nothing }
    }

    pub fn is_entered(&self, block: Block) -> bool {
        (block == Block::ENTRY || !self.predecessors[block].is_empty())
            && !self.editor.function[block].instructions.is_empty()
    }

    /// Whether an edge goes back to the start of a loop.
    pub fn goes_back(&self, from: Block, to: Block) -> bool {
        self.ranks[from] <= self.ranks[to]
    }

    /// Whether one edge alone leads to a block, so that it can become part of the block that the edge is from.
    pub fn is_private(&self, block: Block) -> bool {
        self.predecessors[block].len() == 1
            && self.predecessors[block][0] != block
            && !self.editor.function[block].address_taken
    }

    pub fn terminator(&self, block: Block) -> Instruction {
        *self.editor.function[block].instructions.last().expect("a block that is entered has a terminator")
    }

    pub fn branch(&self, block: Block) -> &InstructionData {
        &self.editor.function[self.terminator(block)]
    }

    /// The instructions of a block before its terminator.
    pub fn body(&self, block: Block) -> &[Instruction] {
        self.editor.function[block].instructions.split_last().map_or(&[], |(_, body)| body)
    }

    /// What a phi gives on the edges from a block.
    pub fn incoming(&self, phi: Instruction, from: Block) -> Option<Value> {
        let edge = self.editor.function[phi].incoming().find(|&(_, own)| own == from);
        edge.map(|(value, _)| self.editor.resolve(value))
    }

    pub fn count_use(&mut self, value: Value, change: i32) {
        if let Some(used) = self.editor.resolve(value).as_instruction() {
            self.uses[used] = self.uses[used].saturating_add_signed(change);
        }
    }

    fn release_operands(&mut self, instruction: Instruction) {
        for position in 0..self.editor.function[instruction].operands.len() {
            self.count_use(self.editor.function[instruction].operands[position], -1);
        }
    }

    /// Notes a new edge, and gives the phis of its target their values in order. The caller edits the terminator.
    pub fn add_edge(&mut self, from: Block, to: Block, values: &[Value]) {
        for (position, &value) in values.iter().enumerate() {
            let phi = self.editor.function[to].instructions[position];
            let data = self.editor.edit(phi);
            data.operands.push(value);
            data.blocks.push(from);
            self.count_use(value, 1);
        }
        self.predecessors[to].push(from);
        self.changed = true;
    }

    /// The opposite of [`Flow::add_edge`].
    pub fn remove_edge(&mut self, from: Block, to: Block) {
        for position in 0..self.editor.function.phis(to).len() {
            let phi = self.editor.function[to].instructions[position];
            let data = self.editor.edit(phi);
            if let Some(edge) = data.blocks.iter().rposition(|&own| own == from) {
                data.blocks.remove(edge);
                let value = data.operands.remove(edge);
                self.count_use(value, -1);
            }
        }
        if let Some(edge) = self.predecessors[to].iter().rposition(|&own| own == from) {
            self.predecessors[to].remove(edge);
        }
        self.changed = true;
    }

    /// Takes an instruction other than the terminator out of its block. Its users get `value`.
    pub fn remove(&mut self, block: Block, position: usize, value: Option<Value>) {
        let instruction = self.editor.function[block].instructions.remove(position);
        let next = self.editor.function[block].instructions[position];
        let mut records = std::mem::take(&mut self.editor.function[instruction].records);
        self.editor.function[next].prepend_records(&mut records);
        self.release_operands(instruction);
        if let Some(value) = value {
            self.count_use(value, self.uses[instruction] as i32);
            self.editor.replace(instruction, value);
        }
        self.editor.delete(instruction);
        self.changed = true;
    }

    /// Deletes the instructions before a terminator for as long as nothing uses them.
    fn remove_dead_tail(&mut self, block: Block) {
        while let Some(&last) = self.body(block).last()
            && self.uses[last] == 0
            && self.callees.is_removable(&self.editor.module.pools, &self.editor.function[last])
        {
            self.remove(block, self.body(block).len() - 1, None);
        }
    }

    /// Gives a block another terminator, with the location of the old one. The caller has seen to the edges.
    pub fn set_branch(&mut self, block: Block, kind: Kind, operands: &[Value], targets: &[Block]) {
        let (pools, terminator) = (&self.editor.module.pools, self.terminator(block));
        self.release_operands(terminator);
        operands.iter().for_each(|&operand| self.count_use(operand, 1));
        let data = self.editor.edit(terminator);
        (data.kind, data.operands, data.blocks) = (kind, operands.into(), targets.into());
        if !pools[data.attachments].is_empty() {
            data.attachments = pools.with_attachment(data.attachments, "prof", None);
        }
        self.changed = true;
        self.remove_dead_tail(block);
    }

    /// Makes a block go to one of its targets alone.
    pub fn jump(&mut self, block: Block, target: Block) {
        let mut others = self.branch(block).blocks.clone();
        others.iter().position(|&own| own == target).into_iter().for_each(|kept| _ = others.remove(kept));
        others.into_iter().for_each(|other| self.remove_edge(block, other));
        self.set_branch(block, Kind::Br, &[], &[target]);
    }
}
