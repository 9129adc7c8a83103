//! The order that the instructions of a region must keep, and the timing of each.

use crate::code::Code;
use crate::instruction::{Access, Action, Argument, Footprint, Instruction, Virtual};
use crate::operands::{Operand, Operands};
use crate::request::{Context, Request};
use cranelift_entity::EntityRef;
use rulec_dsl::{AccessKind, Ordering, Register};
use rulec_target::{Error, Timing};
use smallvec::SmallVec;

/// No instruction moves up past this many others, so those further back need no edge to it.
pub const REACH: usize = Window::BITS as usize;

/// A set of the nodes just before some node. The highest bit is the nearest.
pub type Window = u32;

pub struct Node {
    pub timing: Timing,
    /// How many instructions of the machine it is.
    pub length: u8,
    /// The nodes whose results it reads, each with the cycles that must lie between their starts.
    pub after: SmallVec<[(u32, u8); 3]>,
    /// Those of the latest nodes that must start before it does.
    pub follows: Window,
    /// The longest chain of latencies from its start to the end of the region.
    pub height: u32,
    effect: Ordering,
    footprint: Option<Footprint>,
}

pub struct Dependences {
    pub nodes: Vec<Node>,
    /// For each value, the number of the instruction that defines it, counting through all regions from 1.
    definers: Vec<u32>,
    first: u32,
    /// For each value, a number that the values share that would best be in one register.
    homes: Vec<u32>,
    /// For each value, whether another has its home.
    is_shared: Vec<bool>,
    /// For each value that the region has read so far, its home and the node that reads it.
    homes_read: Vec<(u32, u32)>,
}

/// The nodes of a window that ends before some node.
fn members(window: Window, end: usize) -> impl Iterator<Item = usize> {
    rulec_dsl::members(window.into()).map(move |bit| end + usize::from(bit) - REACH)
}

/// The window of a node that is so far back, if any.
fn back(distance: usize) -> Window {
    REACH.checked_sub(distance).map_or(0, |bit| 1 << bit)
}

impl Dependences {
    pub fn new(code: &Code, operands: &Operands) -> Dependences {
        let mut homes: Vec<u32> = code.banks.keys().map(Virtual::as_u32).collect();
        let constrained = operands.steps.items.iter().filter(|step| !step.is_plain);
        for &Operand { value, access, .. } in constrained.flat_map(|step| operands.of(step)) {
            if let Access::ReadFrom(register) | Access::WriteTo(register) = access {
                homes[value.index()] = !(u32::from(register.bank) << 8 | u32::from(register.index));
            }
        }
        let mut is_shared: Vec<bool> = (0..).zip(&homes).map(|(value, &home)| home != value).collect();
        for block in code.blocks.values() {
            for (argument, parameter) in code.passed(block) {
                (homes[argument.index()], is_shared[argument.index()]) = (homes[parameter.index()], true);
            }
        }
        Dependences {
            nodes: Vec::with_capacity(32),
            definers: vec![0; code.banks.len()],
            first: 1,
            homes,
            is_shared,
            homes_read: Vec::with_capacity(64),
        }
    }

    /// The last instruction is the barrier that ends the region.
    pub fn find(&mut self, code: &Code, context: &mut Context, instructions: &[Instruction]) -> Result<(), Error> {
        self.first += self.nodes.len() as u32;
        self.nodes.clear();
        self.homes_read.clear();
        let (mut impure, mut writing, mut with_state): (Window, Window, Window) = (0, 0, 0);
        for (index, instruction) in instructions.iter().enumerate() {
            let mut node = Node::new(code, context, instruction)?;
            // Redefining a register before its last use would take a copy.
            let read_before = self.homes_read.len();
            let mut homes_written = SmallVec::<[u32; 2]>::new();
            let (mut names_state, mut writes_state) = (false, instruction.clobbers_state(context.target));
            for (value, access) in instruction.virtuals() {
                let is_state = code.banks[value].is_none();
                names_state |= is_state;
                if access.is_write() {
                    writes_state |= is_state;
                    self.definers[value.index()] = self.first + index as u32;
                    if self.is_shared[value.index()] {
                        homes_written.push(self.homes[value.index()]);
                    }
                    if let Access::Tied(input) = access
                        && let Argument::Virtual(input, _) = instruction.arguments[usize::from(input)]
                    {
                        homes_written.push(self.homes[input.index()]);
                    }
                    continue;
                }
                self.homes_read.push((self.homes[value.index()], index as u32));
                if let Some(definer) = self.definers[value.index()].checked_sub(self.first) {
                    let latency = self.nodes[definer as usize].timing.latency;
                    node.after.push((definer, if code.is_slot[value] { 0 } else { latency + node.timing.early }));
                    node.follows |= back(index - definer as usize);
                }
            }
            let accesses = match node.effect {
                Ordering::Pure => 0,
                Ordering::Writing => impure,
                _ => writing,
            };
            let conflicts = members(accesses, index).filter(|&earlier| !node.is_apart_from(&self.nodes[earlier]));
            node.follows |= conflicts.fold(0, |all, earlier| all | back(index - earlier));
            node.follows |= if writes_state { with_state } else { 0 };
            for &home in &homes_written {
                let latest = self.homes_read[..read_before].iter().rev();
                for &(read, earlier) in latest.take_while(|(_, earlier)| *earlier as usize + REACH >= index) {
                    node.follows |= if read == home { back(index - earlier as usize) } else { 0 };
                }
            }
            let with = |window: Window, is_member: bool| window >> 1 | if is_member { back(1) } else { 0 };
            impure = with(impure, node.effect != Ordering::Pure);
            writing = with(writing, node.effect == Ordering::Writing);
            with_state = with(with_state, names_state || writes_state);
            self.nodes.push(node);
        }
        Ok(())
    }

    pub fn measure_heights(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let (earlier, [node, ..]) = self.nodes.split_at_mut(index) else { continue };
            let mut raise = |other: usize, height: u32| earlier[other].height = earlier[other].height.max(height);
            node.after.iter().for_each(|&(other, cycles)| raise(other as usize, node.height + u32::from(cycles)));
            members(node.follows, index).for_each(|other| raise(other, node.height));
        }
    }
}

impl Node {
    fn new(code: &Code, context: &mut Context, instruction: &Instruction) -> Result<Node, Error> {
        let (target, mut footprint) = (context.target, instruction.note.footprint);
        let library = &target.rules.library;
        let (template, effect) = match instruction.action {
            Action::Spill(offset) | Action::Reload(offset) => {
                let is_store = matches!(instruction.action, Action::Spill(_));
                footprint = Footprint::of_slot(offset as i32, 1);
                // A slot that has a name is ordered like any other value.
                let effect = if is_store { Ordering::Writing } else { Ordering::Reading };
                (
                    frame_access(code, context, instruction, is_store)?,
                    if instruction.arguments.len() > 1 { Ordering::Pure } else { effect },
                )
            }
            Action::Incoming { load: Some(_), .. } => {
                (frame_access(code, context, instruction, false)?, Ordering::Reading)
            }
            _ => match instruction.template() {
                Some(id) if instruction.keep || instruction.access != AccessKind::Plain => {
                    (Some(id), Ordering::Writing)
                }
                Some(id) => (Some(id), library.instructions[id].ordering),
                None => (None, Ordering::Pure),
            },
        };
        let timing =
            template.zip(target.pipeline.as_ref()).map(|(id, pipeline)| pipeline.timings[id]).unwrap_or_default();
        let template = template.map(|id| &library.instructions[id]);
        let length = template.map_or(1, |template| match (template.size, library.machine.instruction_bytes) {
            (size @ 1.., usual) if size <= usual => 1,
            (size, usual) => size.div_ceil(usual.max(1)).min(200),
        });
        let length = if instruction.action == Action::Define { 0 } else { length as u8 };
        Ok(Node {
            timing: if length == 0 { Timing { latency: 0, ..Timing::default() } } else { timing },
            length,
            after: SmallVec::new(),
            height: timing.latency.into(),
            effect,
            footprint: footprint.filter(|_| instruction.access == AccessKind::Plain),
            follows: 0,
        })
    }

    fn is_apart_from(&self, other: &Node) -> bool {
        self.footprint.zip(other.footprint).is_some_and(|(own, other)| own.is_apart_from(other))
    }
}

/// The instruction that stores or loads the first argument of another in the frame.
fn frame_access(
    code: &Code,
    context: &mut Context,
    instruction: &Instruction,
    is_store: bool,
) -> Result<Option<rulec_dsl::InstructionId>, Error> {
    let Some(bank) = instruction.virtuals().next().and_then(|(value, _)| code.banks[value]) else { return Ok(None) };
    let (ty, register, base) =
        (context.target.registers.bank(bank).ty, Register { bank, index: 0 }, context.target.stack_pointer);
    let request = match is_store {
        true => Request::Store { ty, from: register, base, offset: 0 },
        false => Request::Load { ty, to: register, base, offset: 0 },
    };
    Ok(context.requests.lower(request)?.and_then(|lowered| lowered.instructions.last()?.template()))
}
