//! The edges of a function while they are being changed.

use super::predecessors::{FEW_EDGES, Predecessors};
use crate::editor::Editor;
use crate::effects::Callees;
use crate::{Changed, Context};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Function, Instruction, InstructionData, Kind, Metadata, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Positions = SmallVec<[u32; 2]>;

pub(super) struct Flow<'a> {
    /// It keeps the replacements. What is deleted leaves its block at once.
    pub editor: Editor<'a>,
    pub callees: &'a Callees,
    pub predecessors: Predecessors,
    /// For the terminators with many targets whose edges are being moved: the positions that name each target.
    cases: FxHashMap<Instruction, FxHashMap<Block, Positions>>,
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
        let (predecessors, cases) = (Predecessors::new(function), FxHashMap::default());
        let (uses, ranks) = (function.use_counts(), SecondaryMap::new());
        let editor = Editor::new(context.module, function);
        Flow { editor, callees: context.callees, predecessors, cases, uses, ranks, record_counts: None, changed: false }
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

    /// What a phi of `to` gives on the edges from a block.
    pub fn incoming(&self, phi: Instruction, from: Block, to: Block) -> Option<Value> {
        self.predecessors.incoming(self.editor.function, phi, from, to).map(|value| self.editor.resolve(value))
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
        self.predecessors.add(self.editor.function, from, to, values);
        values.iter().for_each(|&value| self.count_use(value, 1));
        self.changed = true;
    }

    /// The opposite of [`Flow::add_edge`].
    pub fn remove_edge(&mut self, from: Block, to: Block) {
        for value in self.predecessors.remove(self.editor.function, from, to) {
            self.count_use(value, -1);
        }
        self.changed = true;
    }

    /// Makes all edges from a block to `old` go to `new`, whose phis get these values for them.
    pub fn move_edges(&mut self, from: Block, old: Block, new: Block, values: &[Value]) {
        let branch = self.terminator(from);
        let targets = (0..).zip(self.editor.function[branch].blocks.iter().copied());
        let positions: Positions = if self.editor.function[branch].blocks.len() <= FEW_EDGES {
            targets.filter(|&(_, target)| target == old).map(|(position, _)| position).collect()
        } else {
            let cases = self.cases.entry(branch).or_default();
            if cases.is_empty() {
                targets.for_each(|(position, target)| cases.entry(target).or_default().push(position));
            }
            let positions = cases.remove(&old).unwrap_or_default();
            cases.entry(new).or_default().extend_from_slice(&positions);
            positions
        };
        for position in positions {
            self.editor.edit(branch).blocks[position as usize] = new;
            self.add_edge(from, new, values);
            self.remove_edge(from, old);
        }
    }

    /// Takes an instruction other than a phi or the terminator out of its block. Nothing may use it.
    pub fn remove(&mut self, block: Block, position: usize) {
        let instruction = self.editor.function[block].instructions.remove(position);
        let next = self.editor.function[block].instructions[position];
        let mut records = std::mem::take(&mut self.editor.function[instruction].records);
        self.editor.function[next].prepend_records(&mut records);
        self.release_operands(instruction);
        self.editor.delete(instruction);
        self.changed = true;
    }

    /// Gives the users of a phi another value. The caller takes it out of its block.
    pub fn replace_phi(&mut self, phi: Instruction, value: Value) {
        self.release_operands(phi);
        self.count_use(value, self.uses[phi] as i32);
        self.editor.replace(phi, value);
        self.editor.delete(phi);
        self.changed = true;
    }

    /// Deletes the instructions before a terminator for as long as nothing uses them.
    fn remove_dead_tail(&mut self, block: Block) {
        while let Some(&last) = self.body(block).last()
            && self.uses[last] == 0
            && self.callees.is_removable(&self.editor.module.pools, &self.editor.function[last])
        {
            self.remove(block, self.body(block).len() - 1);
        }
    }

    /// Gives a block another terminator, with the location of the old one. The caller has seen to the edges.
    pub fn set_branch(&mut self, block: Block, kind: Kind, operands: &[Value], targets: &[Block]) {
        let (pools, terminator) = (&self.editor.module.pools, self.terminator(block));
        self.cases.remove(&terminator);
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
