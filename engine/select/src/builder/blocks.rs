//! Builds the skeleton's blocks. A block of the IR is translated only once an edge reaches it, and may become several.

use super::Builder;
use crate::skeleton::{Arguments, Block, BlockData, Edge, Edges, Exit, JumpTable, Source, Step};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rulec_dsl::{Type, Value};
use rulec_ir as ir;
use rulec_machine::{Local, Symbols};
use rulec_rewrite::{Builder as _, Id, Node};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first blocks stand for those of the IR, in reverse postorder.
pub(crate) struct Blocks {
    data: PrimaryMap<Block, BlockData>,
    /// A block is finished before the next begins, so its steps lie together.
    steps: Vec<(Step, Source)>,
    sources: Vec<ir::Block>,
    starts: SecondaryMap<ir::Block, Option<Block>>,
    reached: SecondaryMap<Block, bool>,
    /// Blocks of the IR that are reached and not begun.
    waiting: BinaryHeap<Reverse<Block>>,
    /// The reached blocks as they were begun, which puts each after its dominators.
    order: Vec<Block>,
    current: Block,
    /// The instruction being translated. There is none at the start of a block.
    pub source: Option<ir::Instruction>,
    /// The blocks of the IR whose address belongs to some edge, which may turn out not to be reached.
    pub labelled: SecondaryMap<ir::Block, bool>,
    /// See [`Code::compares_labels`](rulec_machine::Code::compares_labels).
    pub compares_labels: bool,
}

/// The weight of the usual edge, against 1 for one that an exception or a failure takes.
pub(crate) const RARE_AGAINST: u32 = 1 << 20;

pub(crate) fn edge_to(target: Block) -> Edge {
    Edge { target, arguments: Arguments::new(), weight: 0, label: None }
}

impl Blocks {
    pub fn new(function: &ir::Function, cfg: &ir::Cfg<ir::Block>) -> Blocks {
        let sources = cfg.reverse_postorder().to_vec();
        let (mut data, mut starts) = (PrimaryMap::with_capacity(sources.len() + 2), SecondaryMap::new());
        starts.resize(cfg.node_count());
        sources.iter().for_each(|&source| starts[source] = Some(data.push(BlockData::default())));
        let (reached, waiting, order, source, labelled, compares_labels) = Default::default();
        let mut blocks = Blocks {
            data,
            steps: Vec::with_capacity(2 * function.instructions.len()),
            sources,
            starts,
            reached,
            waiting,
            order,
            current: Block::new(0),
            source,
            labelled,
            compares_labels,
        };
        blocks.reached.resize(blocks.sources.len());
        blocks.order.reserve(blocks.sources.len());
        blocks.reach(blocks.current);
        blocks
    }

    pub fn current(&self) -> Block {
        self.current
    }

    /// Where a block of the IR starts. It must be the successor of one that is being translated.
    pub fn start_of(&self, source: ir::Block) -> Block {
        self.starts[source].expect("the successor of a reachable block is reachable")
    }

    pub fn note_local(&mut self, local: Local) {
        self.data[self.current].locals.push(local);
    }

    pub fn create(&mut self) -> Block {
        self.data.push(BlockData::default())
    }

    /// Continues in a block. Some edge to it must be known by now, if it has any.
    pub fn begin(&mut self, block: Block) {
        self.current = block;
        if self.reached[block] {
            self.order.push(block);
        }
    }

    pub fn end(&mut self, exit: Exit, edges: Edges) {
        if self.reached[self.current] {
            edges.iter().for_each(|edge| self.reach(edge.target));
        }
        let data = &mut self.data[self.current];
        (data.exit, data.edges, data.source) = (exit, edges, self.source.into());
    }

    pub fn jump(&mut self, edge: Edge) {
        self.end(Exit::Jump, smallvec![edge]);
    }

    fn reach(&mut self, block: Block) {
        if !std::mem::replace(&mut self.reached[block], true) && block.index() < self.sources.len() {
            self.waiting.push(Reverse(block));
        }
    }

    /// Renumbers the blocks in the order in which they were begun, without those that nothing reaches. The steps come too.
    pub fn finish(mut self) -> (PrimaryMap<Block, BlockData>, Vec<(Step, Source)>) {
        let mut numbers = vec![Block::new(0); self.data.len()];
        self.order.iter().enumerate().for_each(|(number, block)| numbers[block.index()] = Block::new(number));
        let renumber = |&block: &Block| {
            let mut data = std::mem::take(&mut self.data[block]);
            data.edges.iter_mut().for_each(|edge| edge.target = numbers[edge.target.index()]);
            data
        };
        // Splitting edges adds about as many blocks again.
        let mut blocks = Vec::with_capacity(2 * self.order.len());
        blocks.extend(self.order.iter().map(renumber));
        (blocks.into(), self.steps)
    }
}

impl Builder<'_, '_> {
    pub(crate) fn step(&mut self, step: Step) {
        let Blocks { data, steps, current, source, .. } = &mut self.blocks;
        let own = &mut data[*current].steps;
        if own.start == own.end {
            *own = steps.len()..steps.len();
        }
        assert_eq!(own.end, steps.len(), "a block is not resumed");
        steps.push((step, (*source).into()));
        own.end += 1;
    }

    pub(crate) fn begin_next_source_block(&mut self) -> Option<ir::Block> {
        let Reverse(block) = self.blocks.waiting.pop()?;
        self.blocks.source = None;
        self.blocks.begin(block);
        Some(self.blocks.sources[block.index()])
    }

    pub(crate) fn legal_parameter(&mut self, ty: Type) -> Id {
        let parameter = self.graph.opaque(ty);
        self.blocks.data[self.blocks.current].parameters.push(parameter);
        parameter
    }

    /// Ends the current block with a choice of two edges.
    pub(crate) fn branch(&mut self, condition: Id, if_true: Edge, if_false: Edge) {
        match self.known(condition) {
            Some(0) => self.blocks.jump(if_false),
            Some(_) => self.blocks.jump(if_true),
            None => {
                let taken = Value::Unknown { id: Symbols::TAKEN, width: self.address.bits };
                let taken = self.graph.constant(self.target.machine().symbol(), taken);
                let operation = self.add_unplaced(Node::new(self.operations.branch, Type::VOID, &[condition, taken]));
                self.blocks.end(Exit::Branch(operation), smallvec![if_true, if_false]);
            }
        }
    }

    /// Defines the address of each block that no indirect jump reaches. It is only compared or printed, so a place
    /// just after the entry serves.
    pub(crate) fn label_remaining_blocks(&mut self) {
        let function = self.input.function;
        if !function.blocks.values().any(|block| block.address_taken) {
            return;
        }
        let edges = self.blocks.order.iter().flat_map(|&block| &self.blocks.data[block].edges);
        let defined: FxHashSet<_> = edges.filter_map(|edge| edge.label.clone()).collect();
        for &source in function.layout.iter().filter(|&&source| function[source].address_taken) {
            let label = self.input.context.block_label(function.global, source).into_boxed_str();
            if !defined.contains(&label) {
                let label = Some(label);
                let blocks = &mut self.blocks;
                let (entry, old_entry) = (blocks.create(), blocks.order[0]);
                // The arguments are received first.
                let old = &mut blocks.data[old_entry].steps;
                let steps = old.start..old.start + 1;
                old.start = steps.end;
                let edges = smallvec![Edge { label, ..edge_to(old_entry) }];
                blocks.data[entry] = BlockData { steps, exit: Exit::Jump, edges, ..BlockData::default() };
                blocks.order.insert(0, entry);
            }
        }
    }

    pub(crate) fn jump_indirectly(&mut self, address: Id, table: Option<JumpTable>, edges: Edges) {
        let operation = self.add_unplaced(Node::new(self.operations.jump_indirect, Type::VOID, &[address]));
        self.blocks.end(Exit::Indirect { operation, table: table.map(Box::new) }, edges);
    }
}
