//! Computes the next value of an induction variable only after the last use of the current one, so that both can have one
//! register and the loop needs no copy.

use crate::code::Code;
use crate::instruction::Instruction;
use crate::instruction::Virtual;
use cranelift_entity::SecondaryMap;
use rulec_target::Target;

/// The most instructions that one may move past.
const MAX_DISTANCE: usize = 48;

pub fn run(target: &Target, code: &mut Code) {
    if code.blocks.values().all(|block| block.arguments.is_empty()) {
        return;
    }
    // The parameter that each value is passed to.
    let mut successors = SecondaryMap::<Virtual, Option<Virtual>>::new();
    successors.resize(code.banks.len());
    for block in code.blocks.values() {
        code.passed(block).for_each(|(argument, parameter)| successors[argument] = Some(parameter));
    }
    for block in code.blocks.keys() {
        for position in (0..code.blocks[block].body().len()).rev() {
            let rest = &code.blocks[block].body()[position..];
            if let Some(distance) = distance(rest, &successors).filter(|_| code.floats(target, &rest[0])) {
                code.blocks[block].instructions[position..=position + distance].rotate_left(1);
            }
        }
    }
}

/// How far the first of some instructions must move, if it steps a variable and nothing on the way needs its result.
fn distance(instructions: &[Instruction], successors: &SecondaryMap<Virtual, Option<Virtual>>) -> Option<usize> {
    let mut writes = instructions[0].writes();
    let (next, None) = (writes.next()?, writes.next()) else { return None };
    let current = successors[next].filter(|&current| instructions[0].reads().eq([current]))?;
    let reads = |position: usize, value| instructions[position].reads().any(|read| read == value);
    let passed = (1..instructions.len().min(MAX_DISTANCE)).take_while(|&position| !reads(position, next));
    passed.filter(|&position| reads(position, current)).last()
}
