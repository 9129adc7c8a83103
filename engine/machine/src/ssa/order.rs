//! Renumbers the blocks in a reverse postorder in which each loop is contiguous. Spilling and assignment then meet a
//! definition before its uses, and an edge to an earlier block is a back edge.

use crate::code::{Block, Blocks, Code};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_ir::Loop;

#[derive(Clone, Copy)]
enum Member {
    Block(Block),
    Loop(Loop),
}

pub fn run(code: &mut Code) {
    let flow = code.flow();
    let (mut outermost, mut members) =
        (Vec::with_capacity(code.blocks.len()), SecondaryMap::<Loop, Vec<Member>>::new());
    for &block in flow.cfg.reverse_postorder() {
        let Some(inner) = flow.loops.loop_of(block) else {
            outermost.push(Member::Block(Block::from_u32(block)));
            continue;
        };
        if flow.loops.header(inner) == block {
            flow.loops.parent(inner).map_or(&mut outermost, |parent| &mut members[parent]).push(Member::Loop(inner));
        }
        members[inner].push(Member::Block(Block::from_u32(block)));
    }
    let (mut pending, mut order): (Vec<Member>, _) =
        (outermost.into_iter().rev().collect(), Vec::with_capacity(code.blocks.len()));
    while let Some(member) = pending.pop() {
        match member {
            Member::Block(block) => order.push(block),
            Member::Loop(inner) => pending.extend(members[inner].iter().rev()),
        }
    }
    if !order.iter().copied().eq(code.blocks.keys()) {
        renumber(code, &order);
    }
}

/// Keeps just some blocks, in a new order.
pub(super) fn renumber(code: &mut Code, order: &[Block]) {
    let (mut ordered, mut numbers) = (Blocks::with_capacity(order.len()), vec![Block::new(0); code.blocks.len()]);
    order.iter().for_each(|&block| numbers[block.index()] = ordered.push(std::mem::take(&mut code.blocks[block])));
    for successor in ordered.values_mut().flat_map(|block| &mut block.successors) {
        *successor = numbers[successor.index()];
    }
    (code.blocks, code.flow, code.liveness) = (ordered, None, None);
}
