//! Keeps some values in memory for their whole lives, where so many are live that following them all would take
//! quadratic time. Each gets a slot of its own, a store after its definition and a reload before each use.

use crate::code::Code;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use cranelift_entity::SecondaryMap;
use rulec_target::RegisterFile;

pub fn run(file: &RegisterFile, code: &mut Code, exiled: &[Virtual]) {
    if exiled.is_empty() {
        return;
    }
    let Code { blocks, banks, frame, .. } = code;
    let mut slots = SecondaryMap::<Virtual, Option<u32>>::new();
    for &value in exiled {
        slots[value] = banks[value].map(|bank| frame.add_slot(file.bank(bank).ty.bytes()));
    }
    let store = |value: Virtual| {
        let store = Instruction::new(Action::Spill(slots[value]?), [Argument::Virtual(value, Access::Read)]);
        Some(Instruction { keep: true, ..store })
    };
    let mut reload = |value: &mut Virtual| {
        let slot = slots[*value]?;
        *value = banks.push(banks[*value]);
        Some(Instruction::new(Action::Reload(slot), [Argument::Virtual(*value, Access::Write)]))
    };
    // The results of an instruction that ends a block are stored at the start of each successor.
    let mut arriving = SecondaryMap::<_, Vec<Virtual>>::new();
    for (id, block) in blocks.iter_mut() {
        let received = block.parameters.iter().chain(&arriving[id]);
        let mut out: Vec<Instruction> = received.copied().filter_map(store).collect();
        let last = block.body().len();
        for result in block.instructions[last].writes() {
            block.successors.iter().for_each(|&to| arriving[to].push(result));
        }
        for (position, mut instruction) in std::mem::take(&mut block.instructions).into_iter().enumerate() {
            if instruction.action == Action::Jump {
                out.extend(block.arguments.iter_mut().filter_map(&mut reload));
            }
            for argument in &mut instruction.arguments {
                if let Argument::Virtual(value, Access::Read | Access::ReadFrom(_)) = argument {
                    out.extend(reload(value));
                }
            }
            let stores: Vec<_> = instruction.writes().filter(|_| position < last).filter_map(store).collect();
            out.push(instruction);
            out.extend(stores);
        }
        block.instructions = out;
    }
}
