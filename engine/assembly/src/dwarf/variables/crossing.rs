//! Takes the line from an instruction that has been moved across a store to the frame.
//!
//! A debugger reads a variable in the frame as it is. At such an instruction it would show the value of another line.
//!
//! ```text
//! 31  counter = 63;          mov r0, #4        Line 32 would start here, where `counter` is not yet 63.
//! 32  bump(4, &counter);     str r3, [sp]
//!                            bl bump           It starts here.
//! ```

use super::homes::base;
use super::order::Order;
use rulec_ir::{Function, Kind, Module};
use rulec_machine::{Code, Instruction};

pub fn drop_lines(module: &Module, function: &Function, order: &Order, code: &mut Code) {
    let number = |instruction: &Instruction| instruction.note.source.expand().map(|source| order.numbers[source]);
    let as_store = |instruction: &Instruction| {
        let data = &function[instruction.note.source.expand()?];
        let is_to_frame = matches!(data.kind, Kind::Store(_)) && base(module, function, data.operands[1]).is_some();
        number(instruction).filter(|_| is_to_frame)
    };
    for block in code.blocks.values_mut() {
        let stores: Vec<Option<u32>> = block.instructions.iter().map(as_store).collect();
        // For each position, the first store of the IR that is still to come.
        let mut pending = vec![u32::MAX; stores.len() + 1];
        for (position, store) in stores.iter().enumerate().rev() {
            pending[position] = pending[position + 1].min(store.unwrap_or(u32::MAX));
        }
        let mut done = 0;
        for (position, instruction) in block.instructions.iter_mut().enumerate() {
            if number(instruction).is_some_and(|own| own < done || own > pending[position]) {
                instruction.note.source = None.into();
            }
            done = done.max(stores[position].unwrap_or(0));
        }
    }
}
