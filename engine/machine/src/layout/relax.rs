//! Branch relaxation: lengthens the branches and jumps whose destinations are out of their reach.

use crate::code::Block;
use crate::code::MachineBlock;
use crate::code::{Blocks, Code, Placed};
use crate::condition;
use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Instruction;
use crate::request::Context;
use crate::request::Request;
use cranelift_entity::SecondaryMap;
use rulec_target::{Error, Target};

fn bytes(target: &Target, instructions: &[Instruction]) -> u64 {
    let library = &target.rules.library;
    let of_operand = |argument: &Argument| match *argument {
        Argument::Variant(variant) => library.variants[variant].template.size,
        _ => 0,
    };
    let size = |instruction: &Instruction| match instruction.action {
        Action::Assembly { bytes, .. } => bytes,
        _ => {
            let own = instruction.template().map_or(0, |template| library.instructions[template].size);
            own + instruction.arguments.iter().map(of_operand).sum::<u32>()
        }
    };
    instructions.iter().map(|instruction| u64::from(size(instruction))).sum()
}

/// The most bytes before an aligned block. An assembler that leaves alignment to the linker ignores the limit on padding.
fn padding(target: &Target) -> u64 {
    u64::from(target.assembly.loop_alignment) - 1
}

/// Whether a function may outgrow a plain jump. Jumps and copies of blocks are still to come, so half the reach counts.
pub(crate) fn may_need_far_jumps(target: &Target, blocks: &Blocks) -> bool {
    let Some(reach) = target.assembly.jump_reach else { return false };
    let extra = 4 * u64::from(target.machine().instruction_bytes) + padding(target);
    blocks.values().map(|block| bytes(target, &block.instructions) + extra).sum::<u64>() > reach / 2
}

/// Where the parts of a block lie, in bytes from the start of the function.
#[derive(Clone, Copy, Default)]
struct Extent {
    start: u64,
    /// The start of its last instruction.
    last: u64,
    /// The start of the jump after it.
    end: u64,
    next: Option<Block>,
}

fn extents(target: &Target, blocks: &Blocks, placed: &[Placed]) -> SecondaryMap<Block, Extent> {
    let (mut extents, mut start) = (SecondaryMap::with_capacity(blocks.len()), 0);
    for (position, Placed { block: id, jump, is_aligned }) in placed.iter().enumerate() {
        start += if *is_aligned { padding(target) } else { 0 };
        let block = &blocks[*id];
        let last = start + bytes(target, block.body());
        let end = last + bytes(target, &block.instructions[block.body().len()..]);
        extents[*id] = Extent { start, last, end, next: placed.get(position + 1).map(|next| next.block) };
        start = end + jump.as_ref().map_or(0, |(instructions, _)| bytes(target, instructions));
    }
    extents
}

/// Repeats until all is within reach, since each change moves other code.
pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let (target, scratch, blocks, placed) =
        (context.target, code.reservation.scratch, &mut code.blocks, &mut code.placed);
    // Machines differ in where they count from, by an instruction or two.
    let slack = 2 * u64::from(target.machine().instruction_bytes);
    let mut changed = target.assembly.branch_reach.or(target.assembly.jump_reach).is_some();
    while std::mem::take(&mut changed) {
        let extents = extents(target, blocks, placed);
        let misses = |from: u64, to: Block, reach: Option<u64>| {
            reach.is_some_and(|reach| from.abs_diff(extents[to].start) + slack >= reach)
        };
        for mut own in std::mem::take(placed) {
            let (block, extent) = (&blocks[own.block], extents[own.block]);
            if matches!(block.exit(), Action::Branch(_))
                && misses(extent.last, block.successors[0], target.assembly.branch_reach)
            {
                let detour = lengthen_branch(target, blocks, &mut own, extent.next, context)?;
                placed.extend([own].into_iter().chain(detour));
                changed = true;
                continue;
            }
            if let Some((jump, _)) =
                own.jump.as_mut().filter(|(_, to)| misses(extent.end, *to, target.assembly.jump_reach))
            {
                if !scratch {
                    return Err(Error::new("a jump is out of reach, and no register is left to lengthen it"));
                }
                let far = &context.requests.required(Request::JumpFar)?.instructions;
                changed |= jump != far;
                jump.clone_from(far);
            }
            placed.push(own);
        }
    }
    Ok(())
}

/// Leaves the distance to a jump: the block's own if the branch can skip it instead, or else that of a new block.
fn lengthen_branch(
    target: &Target,
    blocks: &mut Blocks,
    own: &mut Placed,
    next: Option<Block>,
    context: &mut Context,
) -> Result<Option<Placed>, Error> {
    let (library, block) = (&target.rules.library, &mut blocks[own.block]);
    let (far, other) = (block.successors[0], block.successors[1]);
    let jump = context.requests.required(Request::Jump)?.instructions.clone();
    if next == Some(other)
        && own.jump.is_none()
        && let Some(branch) = block.instructions.last_mut()
        && let Some(condition) = condition::of_branch(library, branch)
    {
        condition::invert(target, context.evaluator, &mut branch.arguments[condition])?;
        block.successors.swap(0, 1);
        own.jump = Some((jump, far));
        return Ok(None);
    }
    let instructions = vec![Instruction::new(Action::Jump, [])];
    let detour = blocks.push(MachineBlock { instructions, successors: [far][..].into(), ..MachineBlock::default() });
    blocks[own.block].successors[0] = detour;
    own.jump.get_or_insert_with(|| (jump.clone(), other));
    Ok(Some(Placed::new(detour, Some((jump, far)))))
}
