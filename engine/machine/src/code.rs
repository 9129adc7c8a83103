//! A function as machine code: blocks of instructions over virtual registers, and over real ones after allocation.

use crate::analysis::{Flow, Liveness};
use crate::debug::{Snapshots, Terms};
use crate::instruction::{Action, Arguments, Instruction, Virtual};
use crate::ledger::Ledger;
use crate::note::WindowId;
use crate::operands::Operands;
use crate::request::Outline;
use crate::reservation::{Provisions, Reservation};
use crate::symbol::Symbols;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rulec_ir::{Function, Module};
use rulec_target::Target;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

pub type Blocks = PrimaryMap<Block, MachineBlock>;

/// What holds of a function's code. Each phase follows the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Each virtual register has one definition, which dominates its uses. No edge is critical.
    #[default]
    Ssa,
    /// Registers are real, and blocks have no parameters.
    Allocated,
    /// The frame exists, and all that is not control flow is an instruction of the target.
    Framed,
    /// Edges may be critical, and a block that nothing reaches is empty.
    Threaded,
    /// [`Code::placed`] gives the order of the blocks, and the jumps between them.
    Placed,
}

/// The first block is the entry.
#[derive(Default)]
pub struct Code {
    pub phase: Phase,
    /// The function is `optnone`, so a debugger expects each statement to be done before the next one starts.
    pub keeps_order: bool,
    /// The function is `optsize` or `minsize`, so no pass adds code to save time.
    pub prefers_size: bool,
    /// It finds out where an indirect jump leads by comparing addresses, so no two labels may have the same. Each is then on
    /// a block that ends in a jump, and that jump stays.
    pub compares_labels: bool,
    pub blocks: Blocks,
    /// The bank of each virtual register. Machine state has none.
    pub banks: PrimaryMap<Virtual, Option<u8>>,
    pub frame: Frame,
    pub provisions: Provisions,
    pub locals: Vec<Local>,
    pub symbols: Symbols,
    pub outline: Outline,
    pub placed: Vec<Placed>,
    /// Only for a debugger: how to get the values of the IR, and later where the variables are.
    pub terms: Option<Box<Terms>>,
    pub snapshots: Snapshots,
    /// The virtual registers that stand for spill slots.
    pub(crate) is_slot: SecondaryMap<Virtual, bool>,
    pub(crate) windows: PrimaryMap<WindowId, Window>,
    pub(crate) reservation: Reservation,
    /// Kept only if the code is to be checked, or has terms.
    pub(crate) ledger: Option<Ledger>,
    pub(crate) flow: Option<Rc<Flow>>,
    pub(crate) liveness: Option<Rc<Liveness>>,
    /// Handed on from spilling to scheduling to assignment, for as long as they are true of the code.
    pub(crate) operands: Option<Operands>,
}

/// The instructions that a [tentative](crate::Note::window) one stands for.
#[derive(Clone)]
pub(crate) struct Window {
    pub members: Vec<Instruction>,
    /// Those of the tentative instruction, with the names that the members use.
    pub arguments: Arguments,
}

/// A block in its final place.
pub struct Placed {
    pub block: Block,
    /// The instructions of a jump after the block, and where it leads.
    pub jump: Option<(Vec<Instruction>, Block)>,
    /// It starts a loop, and gets the target's alignment for those.
    pub is_aligned: bool,
}

impl Placed {
    pub fn new(block: Block, jump: Option<(Vec<Instruction>, Block)>) -> Placed {
        Placed { block, jump, is_aligned: false }
    }
}

impl Code {
    pub fn new(
        blocks: Blocks,
        banks: PrimaryMap<Virtual, Option<u8>>,
        frame: Frame,
        symbols: Symbols,
        flow: Flow,
    ) -> Code {
        Code { blocks, banks, frame, symbols, flow: Some(Rc::new(flow)), ..Code::default() }
    }

    /// The control flow, which is kept until a pass changes an edge.
    pub fn flow(&mut self) -> Rc<Flow> {
        self.flow.get_or_insert_with(|| Rc::new(Flow::of(&self.blocks))).clone()
    }

    /// Likewise, until a pass changes what is live between blocks.
    pub(crate) fn liveness(&mut self) -> Rc<Liveness> {
        let liveness = self.liveness.take().unwrap_or_else(|| Rc::new(Liveness::new(self)));
        self.liveness.insert(liveness).clone()
    }

    /// Each argument of a block, with the parameter of its successor that takes it.
    #[inline]
    pub(crate) fn passed<'a>(&'a self, block: &'a MachineBlock) -> impl Iterator<Item = (Virtual, Virtual)> {
        let parameters =
            if block.arguments.is_empty() { &[][..] } else { &self.blocks[block.successors[0]].parameters };
        block.arguments.iter().copied().zip(parameters.iter().copied())
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    pub fn instruction_count(&self) -> usize {
        self.blocks.values().map(|block| block.instructions.len()).sum()
    }

    /// Marks the instructions that perform a function's `nomerge`, `noduplicate` and `convergent` calls. The call of an
    /// intrinsic, such as a trap, may have become a plain instruction. Inline assembly learns where it is written.
    pub fn pin_calls(&mut self, module: &Module, function: &Function) {
        for instruction in self.blocks.values_mut().flat_map(|block| &mut block.instructions) {
            if instruction.is_call() || instruction.keep && matches!(instruction.action, Action::Plain(_)) {
                let source = instruction.note.source.expand();
                instruction.pinned = source.filter(|&source| module.is_pinned_call(&function[source])).into();
            } else if let Action::Assembly { .. } = instruction.action {
                instruction.note.origin = instruction.note.source.map(|source| function[source].span.start);
            }
        }
    }
}

/// What the body of a function keeps in its frame.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// Bytes of outgoing arguments and allocas, which lie at the bottom of the frame.
    pub locals: u32,
    /// Bytes directly below the incoming stack arguments, where the function stores argument registers.
    pub home: u32,
    /// Bytes of the spill area that are in use so far.
    pub spills: u32,
    /// Where the spill area starts and ends, if it must lie among the locals, out of the reach of an overflow.
    pub spill_room: Option<(u32, u32)>,
    /// The stack pointer moves in the body, so the frame register holds the base of the frame.
    pub dynamic: bool,
    /// The body takes the frame's address, or has assembly that needs the stack as a call does. So the frame exists
    /// throughout, and only a call that is marked so may become a jump.
    pub is_exposed: bool,
    pub chain: Chain,
    /// Where the frame record of a dynamic frame lies among the locals.
    pub record: Option<u32>,
    /// The size of the guard page, if the stack must not grow past that without touching it.
    pub probe: Option<u32>,
}

/// Which frames are linked through the frame pointer, so that a profiler can walk them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chain {
    #[default]
    None,
    /// This one is not, but the frame pointer is left alone.
    Reserved,
    /// Those of functions that call others.
    NonLeaf,
    All,
}

impl Frame {
    /// Where the frame pointer of a dynamic frame points, from the bottom of the frame.
    pub fn origin(record: Option<u32>, target: &Target) -> i32 {
        record.map_or(0, |record| record as i32 - target.record_offset)
    }

    /// How many bytes above the stack pointer may be untouched when a function is called, and how far the stack pointer
    /// can therefore move between two probes.
    pub fn probe_distances(guard_page: u32, target: &Target) -> (u32, u32) {
        let slack = guard_page / 4;
        (slack, ((guard_page - slack) & target.stack_alignment.wrapping_neg()).max(target.stack_alignment))
    }

    /// Adds a slot to the spill area, and gives its offset.
    pub(crate) fn add_slot(&mut self, bytes: u32) -> u32 {
        self.spills = self.spills.next_multiple_of(bytes) + bytes;
        self.spills - bytes
    }
}

/// An alloca at a fixed offset from the bottom of the frame.
#[derive(Clone, Copy)]
pub struct Local {
    pub alloca: rulec_ir::Instruction,
    pub offset: u32,
    /// If the stack is less aligned than it must be, its address is rounded down to a multiple of this.
    pub rounding: Option<u32>,
}

#[derive(Clone, Default)]
pub struct MachineBlock {
    pub parameters: SmallVec<[Virtual; 4]>,
    /// The last one is the only one whose action ends a block.
    pub instructions: Vec<Instruction>,
    /// All different. A block with several is the only predecessor of each, and they have no parameters.
    pub successors: SmallVec<[Block; 2]>,
    /// For the parameters of the only successor.
    pub arguments: SmallVec<[Virtual; 4]>,
    /// Its entries index the successors.
    pub table: Option<Box<JumpTable>>,
    /// Labels that must be defined at the start of this block, or wherever it leads if it is removed.
    pub labels: Vec<String>,
    /// For each successor, the probability of going there.
    pub probabilities: SmallVec<[f32; 2]>,
    /// How often the block runs for each run of the entry, as an estimate.
    pub frequency: f32,
}

impl MachineBlock {
    /// The instructions before the one that ends the block.
    pub fn body(&self) -> &[Instruction] {
        &self.instructions[..self.instructions.len().saturating_sub(1)]
    }

    /// The action that ends the block.
    pub fn exit(&self) -> Action {
        self.instructions.last().map_or(Action::Unreachable, |last| last.action)
    }

    /// Whether the block may appear twice. Inline assembly may define labels.
    pub(crate) fn is_copyable(&self) -> bool {
        let is_unique = |each: &Instruction| each.pinned.is_some() || matches!(each.action, Action::Assembly { .. });
        !self.instructions.iter().any(is_unique)
    }

    pub fn probability(&self, successor: usize) -> f32 {
        self.probabilities.get(successor).copied().unwrap_or(1.0 / self.successors.len() as f32)
    }

    /// A block with other instructions, and the same edges and labels.
    pub(crate) fn with_instructions(&self, instructions: Vec<Instruction>) -> MachineBlock {
        MachineBlock {
            instructions,
            successors: self.successors.clone(),
            table: self.table.clone(),
            labels: self.labels.clone(),
            probabilities: self.probabilities.clone(),
            frequency: self.frequency,
            ..MachineBlock::default()
        }
    }
}

#[derive(Clone)]
pub struct JumpTable {
    pub label: String,
    pub entries: Vec<u32>,
    /// Each entry is the distance from the table to its block, and not the block's address.
    pub relative: bool,
    /// The size of an entry.
    pub bytes: u32,
}
