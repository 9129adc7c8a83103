//! Finds the sections and functions of a module, and checks that each function and block is closed.

use crate::error::{Error, Fault};
use crate::module::{Id, Inst, Instruction, Module};
use rspirv::grammar::reflect::is_block_terminator;
use spirv::{Capability, Op, StorageClass};

#[derive(Default)]
pub(crate) struct Layout {
    /// The number of instructions before the types: capabilities, entry points, names, decorations and the like.
    pub preamble_count: usize,
    /// The number of instructions before the first function.
    pub global_count: usize,
    pub functions: Vec<Function>,
}

pub(crate) struct Function {
    pub id: Id,
    /// Those of the entry block, in order.
    pub variables: Vec<Inst>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    Parameters,
    EntryBlock,
    LaterBlock,
    BetweenBlocks,
}

impl Layout {
    pub fn of(module: &Module) -> Result<Layout, Error> {
        let (mut layout, mut place, mut follows_unknown) = (Layout::default(), Place::Outside, false);
        for (index, instruction) in module.instructions().enumerate() {
            let op = instruction.op();
            if let Some(op) = op {
                let next = place.after(op, follows_unknown);
                place = next.ok_or_else(|| module.fault_in(instruction.inst, Fault::Misplaced(place.describe())))?;
            }
            follows_unknown = op.is_none_or(|op| follows_unknown && stands_anywhere(op));
            if op == Some(Op::Function) {
                layout.functions.push(Function { id: instruction.result(), variables: Vec::new() });
            }
            match layout.functions.last_mut() {
                Some(function) if place == Place::EntryBlock && is_local_variable(instruction) => {
                    function.variables.push(instruction.inst);
                }
                Some(_) => {}
                None if op.is_some_and(is_preamble) => {
                    (layout.preamble_count, layout.global_count) = (index + 1, index + 1)
                }
                None => layout.global_count = index + 1,
            }
        }
        let preamble = || module.instructions().take(layout.preamble_count);
        let fault = if place != Place::Outside {
            Fault::Cut("a function")
        } else if !preamble().any(|instruction| instruction.is(Op::MemoryModel)) {
            Fault::Lacks("OpMemoryModel")
        } else if !preamble().any(gives_entry) {
            Fault::Lacks("OpEntryPoint, and no Linkage capability")
        } else {
            return Ok(layout);
        };
        Err(fault.at_word(module.words.len()))
    }
}

impl Place {
    /// `None` if the instruction cannot stand here. An unknown one before it may have ended the block.
    fn after(self, op: Op, follows_unknown: bool) -> Option<Place> {
        let in_block = matches!(self, Place::EntryBlock | Place::LaterBlock);
        let is_closed = self == Place::BetweenBlocks || (in_block && follows_unknown);
        match op {
            Op::Function => (self == Place::Outside).then_some(Place::Parameters),
            Op::FunctionParameter => (self == Place::Parameters).then_some(self),
            Op::FunctionEnd => (self == Place::Parameters || is_closed).then_some(Place::Outside),
            Op::Label if self == Place::Parameters => Some(Place::EntryBlock),
            Op::Label => is_closed.then_some(Place::LaterBlock),
            _ if stands_anywhere(op) => Some(self),
            _ if is_block_terminator(op) => in_block.then_some(Place::BetweenBlocks),
            _ => (in_block || self == Place::Outside).then_some(self),
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Place::Outside => "outside a function",
            Place::Parameters => "before the first label of a function",
            Place::EntryBlock | Place::LaterBlock => "inside a block",
            Place::BetweenBlocks => "after the end of a block",
        }
    }
}

/// Debug information may come between blocks, and between functions.
fn stands_anywhere(op: Op) -> bool {
    matches!(op, Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
}

fn is_local_variable(instruction: Instruction) -> bool {
    instruction.is(Op::Variable) && instruction.operands[2] == StorageClass::Function as u32
}

/// Whether it gives the module a way in from outside.
fn gives_entry(instruction: Instruction) -> bool {
    match instruction.op() {
        Some(Op::EntryPoint | Op::ConditionalEntryPointINTEL) => true,
        Some(Op::Capability) => {
            matches!(Capability::from_u32(instruction.operands[0]), Some(Capability::Linkage | Capability::GraphARM))
        }
        _ => false,
    }
}

fn is_preamble(op: Op) -> bool {
    use Op::*;
    let is_mode = matches!(op, Capability | Extension | ExtInstImport | MemoryModel | SamplerImageAddressingModeNV);
    let is_entry = matches!(op, EntryPoint | ConditionalEntryPointINTEL | ExecutionMode | ExecutionModeId);
    let is_source = matches!(op, String | Source | SourceContinued | SourceExtension | ModuleProcessed);
    let is_name = matches!(op, Name | MemberName);
    let is_group = matches!(op, DecorationGroup | GroupDecorate | GroupMemberDecorate);
    let is_decoration = matches!(op, Decorate | DecorateId | DecorateString);
    let is_of_member = matches!(op, MemberDecorate | MemberDecorateIdEXT | MemberDecorateString);
    is_mode || is_entry || is_source || is_name || is_group || is_decoration || is_of_member
}
