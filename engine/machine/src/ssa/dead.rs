//! Removes the instructions and block parameters that nothing with an effect depends on.

use crate::analysis::Flow;
use crate::code::Block;
use crate::code::Code;
use cranelift_entity::EntityRef;

#[derive(Clone, Copy)]
enum Source {
    None,
    Instruction(Block, u32),
    Parameter(Block, u32),
}

pub fn run(code: &mut Code) {
    let flow = &code.flow();
    let live = live(code, flow);
    for block in code.blocks.keys() {
        if let [successor] = code.blocks[block].successors[..] {
            let mut arguments = std::mem::take(&mut code.blocks[block].arguments);
            let mut parameters = code.blocks[successor].parameters.iter();
            arguments.retain(|_| parameters.next().is_some_and(|parameter| live[parameter.index()]));
            code.blocks[block].arguments = arguments;
        }
    }
    for block in code.blocks.values_mut() {
        block.parameters.retain(|parameter| live[parameter.index()]);
        block
            .instructions
            .retain(|instruction| instruction.keep || instruction.writes().any(|register| live[register.index()]));
    }
}

fn live(code: &Code, flow: &Flow) -> Vec<bool> {
    let mut sources = vec![Source::None; code.banks.len()];
    let mut pending = Vec::with_capacity(code.banks.len());
    for (block, data) in &code.blocks {
        for (index, parameter) in data.parameters.iter().enumerate() {
            sources[parameter.index()] = Source::Parameter(block, index as u32);
        }
        for (index, instruction) in data.instructions.iter().enumerate() {
            if instruction.keep {
                pending.extend(instruction.reads());
                continue;
            }
            for register in instruction.writes() {
                sources[register.index()] = Source::Instruction(block, index as u32);
            }
        }
    }
    let mut live = vec![false; code.banks.len()];
    while let Some(register) = pending.pop() {
        if std::mem::replace(&mut live[register.index()], true) {
            continue;
        }
        match sources[register.index()] {
            Source::None => {}
            Source::Instruction(block, index) => {
                pending.extend(code.blocks[block].instructions[index as usize].reads())
            }
            Source::Parameter(block, index) => {
                let predecessors = flow.cfg.predecessors(block.as_u32()).iter();
                pending.extend(predecessors.map(|from| code.blocks[Block::from_u32(*from)].arguments[index as usize]));
            }
        }
    }
    live
}
