//! Renumbers blocks for the register allocator, which judges how deep in loops a block is from the order alone.

use super::Blocks;
use crate::skeleton::Block;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_ir::{Cfg, Dominators, Loop, Loops};

#[derive(Clone, Copy)]
enum Member {
    Block(usize),
    Loop(Loop),
}

/// Puts the blocks in a reverse postorder in which each loop is contiguous.
pub fn keep_loops_together(blocks: &mut Blocks) {
    if blocks.len() == 1 {
        return;
    }
    let cfg =
        Cfg::from_successors(blocks.len(), |block| blocks[Block::new(block)].successors.iter().map(|to| to.index()));
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut outermost = Vec::new();
    let mut members = SecondaryMap::<Loop, Vec<Member>>::new();
    for &block in cfg.reverse_postorder() {
        let Some(inner) = loops.loop_of(block) else {
            outermost.push(Member::Block(block));
            continue;
        };
        if loops.header(inner) == block {
            loops.parent(inner).map_or(&mut outermost, |parent| &mut members[parent]).push(Member::Loop(inner));
        }
        members[inner].push(Member::Block(block));
    }

    let mut pending: Vec<Member> = outermost.into_iter().rev().collect();
    let mut ordered = Blocks::with_capacity(blocks.len());
    let mut numbers = vec![Block::new(0); blocks.len()];
    while let Some(member) = pending.pop() {
        match member {
            Member::Block(block) => numbers[block] = ordered.push(std::mem::take(&mut blocks[Block::new(block)])),
            Member::Loop(inner) => pending.extend(members[inner].iter().rev()),
        }
    }
    for successor in ordered.values_mut().flat_map(|block| &mut block.successors) {
        *successor = numbers[successor.index()];
    }
    *blocks = ordered;
}
