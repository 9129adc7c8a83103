//! The virtual registers that are live at the start of each block.
//!
//! From each use of a value, its liveness flows backwards until it meets the definition. Values go in groups of 64, so that a
//! word says which of them are live in a block. Those of a group are defined near each other, and reach few blocks that
//! the others do not, so the work is at most the size of the result.
//!
//! Nearly half of all blocks are *passages*: they split a critical edge, and only jump. A passage has no live values of its
//! own here. What it passes on is live at the end of the block that it comes from, so spilling and assignment step from that
//! block straight to the join, and use the passage only as a place for moves.

use super::worklist::Worklist;
use crate::code::{Block, Code, MachineBlock};
use crate::instruction::{Action, Virtual};
use crate::lists::Lists;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::members;
use std::ops::Range;

/// Far more live values than any machine has registers. A block with so many is crowded.
const CROWD: u32 = 160;
/// A value is followed through so many crowded blocks, and no more.
const SHORT_LIFE: u32 = 16;
const GROUP: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
pub struct Definition {
    pub block: Block,
    pub site: Site,
}

/// A position in a block.
#[derive(Clone, Copy)]
pub enum Site {
    Parameter(u32),
    Instruction(u32),
}

pub struct Liveness {
    /// For each block, its live parameters and the other values that are live at its start, in ascending order.
    live: Lists<Virtual>,
    predecessors: Lists<Block>,
    /// See [`Liveness::holder`].
    holders: Vec<Block>,
    pub definitions: SecondaryMap<Virtual, Definition>,
}

impl Liveness {
    pub fn new(code: &Code) -> Liveness {
        Liveness::without_crowds(code, u32::MAX).0
    }

    /// Gives up on the values that live in many crowded blocks, which keeps the work linear in the size of the
    /// function. The result is of no use if there are any such values, which come with it.
    pub fn bounded(code: &Code) -> (Liveness, Vec<Virtual>) {
        Liveness::without_crowds(code, CROWD)
    }

    fn without_crowds(code: &Code, crowd: u32) -> (Liveness, Vec<Virtual>) {
        let blocks = (0..code.blocks.len()).map(Block::new);
        let edges = blocks.flat_map(|from| code.blocks[from].successors.iter().map(move |to| (to.as_u32(), from)));
        let predecessors = Lists::dealt_from(code.blocks.len(), edges);
        let holders: Vec<_> = code.blocks.keys().map(|id| holder(code, &predecessors, id)).collect();
        let (definitions, uses) = definitions_and_uses(code, &holders);
        let travelling: Vec<_> = code.banks.keys().filter(|value| !uses.get(value.index()).is_empty()).collect();
        let mut flood = Flood::new(code.blocks.len(), crowd);
        let (mut found, mut abandoned) = (Vec::with_capacity(2 * code.blocks.len()), Vec::new());
        for group in travelling.chunks(GROUP) {
            flood.run(group, &definitions, &uses, (&predecessors, &holders));
            abandoned.extend(members(flood.abandoned).map(|bit| group[usize::from(bit)]));
            for block in flood.reached.drain(..) {
                let marks = &mut flood.marks[block.index()];
                marks.count += marks.live.count_ones();
                found.push((block, group, std::mem::take(&mut marks.live)));
            }
        }
        let parts = found.into_iter();
        let parts = parts.map(|(block, group, set)| (block.as_u32(), members(set).map(|bit| group[usize::from(bit)])));
        let lengths = flood.marks.iter().map(|marks| marks.count);
        let live = Lists::joined(lengths, Virtual::new(0), parts);
        (Liveness { live, predecessors, holders, definitions }, abandoned)
    }

    /// How many live values all blocks have between them.
    pub fn len(&self) -> usize {
        self.live.items.len()
    }

    /// Where a block's live values lie among all.
    pub fn range(&self, block: Block) -> Range<usize> {
        self.live.range(block.index())
    }

    /// A passage has none.
    pub fn at_entry(&self, block: Block) -> &[Virtual] {
        self.live.get(block.index())
    }

    /// Where a value is among those that are live at the start of a block.
    #[inline]
    pub fn position(&self, block: Block, value: Virtual) -> Option<usize> {
        self.at_entry(block).binary_search(&value).ok()
    }

    /// In ascending order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// The block whose end holds what a block passes on: itself, or for a passage the one that it comes from.
    #[inline]
    pub fn holder(&self, block: Block) -> Block {
        self.holders[block.index()]
    }

    #[inline]
    pub fn is_passage(&self, block: Block) -> bool {
        self.holder(block) != block
    }

    /// All but the passages.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        (0..self.holders.len()).map(Block::new).filter(|&block| !self.is_passage(block))
    }

    /// For each successor of a block, the edge that ends the way there: the block's own, or that out of a passage.
    #[inline]
    pub fn exits(&self, code: &Code, block: Block) -> impl Iterator<Item = (Block, Block)> {
        let beyond =
            move |&to: &Block| if self.is_passage(to) { (to, code.blocks[to].successors[0]) } else { (block, to) };
        code.blocks[block].successors.iter().map(beyond)
    }

    /// Whether a later block leads to this one. Blocks must be in reverse postorder.
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&from| from >= block)
    }

    /// Whether every loop is known to be entered only through its header, because no edge from before a header leads to a
    /// block between that and its last latch.
    pub fn is_reducible(&self) -> bool {
        let mut open: Vec<(Block, Block)> = Vec::new();
        (0..self.holders.len()).map(Block::new).all(|block| {
            while open.pop_if(|(_, latch)| *latch < block).is_some() {}
            let (first, last) = (self.predecessors(block).first(), self.predecessors(block).last());
            let is_inside = open.last().is_none_or(|(header, _)| first >= Some(header));
            open.extend(last.filter(|&&latch| latch >= block).map(|&latch| (block, latch)));
            is_inside
        })
    }

    /// The block that a block simply continues, if no other leads to it and it has no parameters.
    pub fn continues(&self, code: &Code, block: Block) -> Option<Block> {
        match self.predecessors(block) {
            &[only] if code.blocks[block].parameters.is_empty() => Some(only),
            _ => None,
        }
    }

    /// The position of a value among the parameters of a block, if it is one.
    pub fn parameter(&self, block: Block, value: Virtual) -> Option<usize> {
        match self.definitions[value] {
            Definition { block: own, site: Site::Parameter(position) } if own == block => Some(position as usize),
            _ => None,
        }
    }

    /// What a predecessor supplies for a value that is live at the start of a block.
    pub fn supplied(&self, from: &MachineBlock, to: Block, value: Virtual) -> Virtual {
        self.parameter(to, value).map_or(value, |position| from.arguments[position])
    }

    /// Reports each value that is live at the end of a block that is no passage, perhaps several times.
    pub fn at_exit(&self, code: &Code, block: Block, mut add: impl FnMut(Virtual)) {
        for (from, to) in self.exits(code, block) {
            let arguments = &code.blocks[from].arguments;
            arguments.iter().for_each(|&argument| add(argument));
            let passing = |value: &&Virtual| arguments.is_empty() || self.parameter(to, **value).is_none();
            self.at_entry(to).iter().filter(passing).for_each(|&value| add(value));
        }
    }
}

/// See [`Liveness::holder`].
fn holder(code: &Code, predecessors: &Lists<Block>, id: Block) -> Block {
    let block = &code.blocks[id];
    let (&[from], &[to], [jump]) = (predecessors.get(id.index()), &block.successors[..], &block.instructions[..])
    else {
        return id;
    };
    let is_bare = jump.action == Action::Jump && jump.arguments.is_empty() && block.parameters.is_empty();
    let is_critical = code.blocks[from].successors.len() > 1 && predecessors.get(to.index()).len() > 1;
    if is_bare && is_critical { from } else { id }
}

/// What is known of one block. The sets are of the current group.
#[derive(Clone, Copy, Default)]
struct Marks {
    live: u64,
    /// Those that it defines, and of those the ones that are not its parameters.
    defined: u64,
    computed: u64,
    /// How many values of earlier groups are live.
    count: u32,
}

/// Spreads the liveness of one group after another.
struct Flood {
    marks: Vec<Marks>,
    /// The blocks in which some value of the group is live.
    reached: Vec<Block>,
    /// The latest goes first, so that a block outside loops waits for all its successors.
    pending: Worklist,
    crowd: u32,
    /// For each value of the group, the crowded blocks that it is live in.
    crowded: [u32; GROUP],
    abandoned: u64,
}

impl Flood {
    fn new(blocks: usize, crowd: u32) -> Flood {
        let (marks, reached) = (vec![Marks::default(); blocks], Vec::with_capacity(blocks));
        Flood { marks, reached, pending: Worklist::new(blocks), crowd, crowded: [0; GROUP], abandoned: 0 }
    }

    fn run(
        &mut self,
        group: &[Virtual],
        definitions: &SecondaryMap<Virtual, Definition>,
        uses: &Lists<Block>,
        (predecessors, holders): (&Lists<Block>, &[Block]),
    ) {
        (self.crowded, self.abandoned) = ([0; GROUP], 0);
        for (bit, &value) in group.iter().enumerate() {
            let Definition { block, site } = definitions[value];
            let marks = &mut self.marks[block.index()];
            marks.defined |= 1 << bit;
            marks.computed |= u64::from(matches!(site, Site::Instruction(_))) << bit;
            uses.get(value.index()).iter().for_each(|&user| self.enter(user, 1 << bit));
        }
        while let Some(block) = self.pending.pop() {
            let marks = &self.marks[block.index()];
            let inherited = marks.live & !marks.defined;
            predecessors.get(block.index()).iter().for_each(|&from| self.enter(holders[from.index()], inherited));
        }
        for &value in group {
            let marks = &mut self.marks[definitions[value].block.index()];
            (marks.defined, marks.computed) = (0, 0);
        }
    }

    /// Some values are live somewhere in a block.
    #[inline]
    fn enter(&mut self, block: Block, values: u64) {
        let marks = &mut self.marks[block.index()];
        let new = values & !(marks.live | marks.computed | self.abandoned);
        if new == 0 {
            return;
        }
        if marks.live == 0 {
            self.reached.push(block);
        }
        marks.live |= new;
        self.pending.insert(block);
        for bit in members(if marks.count >= self.crowd { new } else { 0 }) {
            self.crowded[usize::from(bit)] += 1;
            self.abandoned |= u64::from(self.crowded[usize::from(bit)] > SHORT_LIFE) << bit;
        }
    }
}

impl Definition {
    /// Whether a value that is live in a block is live at its start.
    fn precedes(self, block: Block) -> bool {
        self.block != block || matches!(self.site, Site::Parameter(_))
    }
}

/// For each value, the blocks that use it and at whose start it is therefore live.
fn definitions_and_uses(code: &Code, holders: &[Block]) -> (SecondaryMap<Virtual, Definition>, Lists<Block>) {
    let mut definitions = SecondaryMap::with_default(Definition { block: Block::new(0), site: Site::Instruction(0) });
    definitions.resize(code.banks.len());
    let mut uses = Vec::with_capacity(code.instruction_count());
    for (block, data) in &code.blocks {
        for (position, &parameter) in (0..).zip(&data.parameters) {
            definitions[parameter] = Definition { block, site: Site::Parameter(position) };
        }
        for (position, instruction) in (0..).zip(&data.instructions) {
            for (value, access) in instruction.virtuals() {
                if access.is_write() {
                    definitions[value] = Definition { block, site: Site::Instruction(position) };
                } else if definitions[value].precedes(block) && code.banks[value].is_some() {
                    uses.push((value.as_u32(), block));
                }
            }
        }
        uses.extend(data.arguments.iter().map(|value| (value.as_u32(), holders[block.index()])));
    }
    uses.retain(|&(value, block)| definitions[Virtual::from_u32(value)].precedes(block));
    (definitions, Lists::dealt(code.banks.len(), &uses))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instruction::{Access, Argument, Instruction};

    /// A row of blocks, of which the last but one may go back to the second. The first defines some values, and each is
    /// read in the block that `reader` names.
    fn row(blocks: usize, values: usize, loops: bool, reader: impl Fn(usize) -> usize) -> Code {
        let mut code = Code::default();
        for block in 0..blocks {
            let back = (loops && block + 2 == blocks).then_some(1);
            let successors = (block + 1..blocks).take(1).chain(back).map(Block::new).collect();
            code.blocks.push(MachineBlock { successors, ..MachineBlock::default() });
        }
        for number in 0..values {
            let value = code.banks.push(Some(0));
            for (block, access) in [(0, Access::Write), (reader(number), Access::Read)] {
                let instruction = Instruction::new(Action::Define, [Argument::Virtual(value, access)]);
                code.blocks[Block::new(block)].instructions.push(instruction);
            }
        }
        code
    }

    #[test]
    fn values_of_several_groups_live_up_to_their_uses_and_around_loops() {
        for loops in [false, true] {
            let liveness = Liveness::new(&row(7, 200, loops, |value| value % 7));
            for block in 0..7 {
                let last = |value: &usize| if loops && (1..6).contains(&(value % 7)) { 5 } else { value % 7 };
                let live = (0..200).filter(|value| (1..=last(value)).contains(&block)).map(Virtual::new);
                assert_eq!(liveness.at_entry(Block::new(block)), Vec::from_iter(live), "block {block}");
            }
        }
    }

    #[test]
    fn only_long_lives_in_a_crowd_are_abandoned() {
        let (_, abandoned) = Liveness::bounded(&row(40, 300, false, |value| if value < 290 { 39 } else { 10 }));
        let first = (CROWD as usize).next_multiple_of(GROUP);
        assert_eq!(abandoned, Vec::from_iter((first..290).map(Virtual::new)));
    }

    /// Blocks with some successors, which do nothing but leave.
    fn graph(successors: &[&[usize]]) -> Code {
        let block = |successors: &&[usize]| MachineBlock {
            successors: successors.iter().copied().map(Block::new).collect(),
            instructions: vec![Instruction::new(Action::Jump, [])],
            ..MachineBlock::default()
        };
        Code { blocks: successors.iter().map(block).collect(), ..Code::default() }
    }

    #[test]
    fn what_a_passage_passes_on_is_live_at_the_end_of_its_holder() {
        let mut code = graph(&[&[1, 2], &[3], &[3], &[]]);
        let [entry, passage, busy, join] = [0, 1, 2, 3].map(Block::new);
        let [passed, other, lasting, parameter] = [(); 4].map(|()| code.banks.push(Some(0)));
        for (block, value, access) in [
            (entry, passed, Access::Write),
            (entry, lasting, Access::Write),
            (busy, other, Access::Write),
            (join, lasting, Access::Read),
            (join, parameter, Access::Read),
        ] {
            let instruction = Instruction::new(Action::Define, [Argument::Virtual(value, access)]);
            code.blocks[block].instructions.insert(0, instruction);
        }
        code.blocks[passage].arguments.push(passed);
        code.blocks[busy].arguments.push(other);
        code.blocks[join].parameters.push(parameter);
        let (liveness, mut at_exit) = (Liveness::new(&code), std::collections::BTreeSet::new());
        liveness.at_exit(&code, entry, |value| _ = at_exit.insert(value));
        assert_eq!((Vec::from_iter(liveness.blocks()), liveness.holder(passage)), (vec![entry, busy, join], entry));
        assert_eq!(Vec::from_iter(at_exit), [passed, lasting]);
        assert_eq!([passage, busy, join].map(|id| liveness.at_entry(id)), [&[][..], &[lasting], &[lasting, parameter]]);
    }

    #[test]
    fn a_loop_with_a_second_entry_is_not_reducible() {
        let is_reducible = |successors| Liveness::new(&graph(successors)).is_reducible();
        assert!(is_reducible(&[&[1], &[2], &[3], &[2, 4], &[1, 5], &[]]));
        assert!(is_reducible(&[&[1, 3], &[2], &[1, 3], &[]]));
        assert!(!is_reducible(&[&[1, 2], &[2], &[1, 3], &[]]));
        assert!(!is_reducible(&[&[1], &[2, 3], &[3], &[2, 4], &[1, 5], &[]]));
    }
}
