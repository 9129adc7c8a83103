//! Removes the instructions and block parameters that nothing with an effect depends on.
//!
//! One sweep backwards meets each use before its definition, so it finds nearly all that is needed. Only what goes around
//! a loop is left in doubt, and is then followed from value to value.

use crate::analysis::Flow;
use crate::code::{Block, Code};
use crate::instruction::Instruction;
use cranelift_entity::EntityRef;

/// What defines a value that is in doubt.
#[derive(Clone, Copy)]
enum Source {
    None,
    Instruction(Block, u32),
    Parameter(Block, u32),
}

struct Marks {
    live: Vec<bool>,
    sources: Vec<Source>,
    /// The blocks with an instruction that is in doubt.
    doubtful: Vec<Block>,
}

pub fn run(code: &mut Code) {
    let flow = &code.flow();
    let mut marks = Marks::sweep(code, flow);
    marks.follow_loops(code, flow);
    for block in code.blocks.keys() {
        if let [successor] = code.blocks[block].successors[..]
            && !code.blocks[block].arguments.is_empty()
        {
            let mut arguments = std::mem::take(&mut code.blocks[block].arguments);
            let mut parameters = code.blocks[successor].parameters.iter();
            arguments.retain(|_| parameters.next().is_some_and(|parameter| marks.live[parameter.index()]));
            code.blocks[block].arguments = arguments;
        }
    }
    code.blocks.values_mut().for_each(|block| block.parameters.retain(|parameter| marks.live[parameter.index()]));
    for &block in &marks.doubtful {
        code.blocks[block].instructions.retain(|instruction| marks.needs(instruction));
    }
}

impl Marks {
    fn needs(&self, instruction: &Instruction) -> bool {
        instruction.keep || instruction.writes().any(|result| self.live[result.index()])
    }

    fn sweep(code: &Code, flow: &Flow) -> Marks {
        let values = code.banks.len();
        let mut marks = Marks { live: vec![false; values], sources: vec![Source::None; values], doubtful: Vec::new() };
        for id in flow.cfg.reverse_postorder().iter().rev().map(|&index| Block::from_u32(index)) {
            for (argument, parameter) in code.passed(&code.blocks[id]) {
                marks.live[argument.index()] |= marks.live[parameter.index()];
            }
            for (position, instruction) in code.blocks[id].instructions.iter().enumerate().rev() {
                if marks.needs(instruction) {
                    instruction.reads().for_each(|value| marks.live[value.index()] = true);
                    continue;
                }
                let source = Source::Instruction(id, position as u32);
                instruction.writes().for_each(|result| marks.sources[result.index()] = source);
                if marks.doubtful.last() != Some(&id) {
                    marks.doubtful.push(id);
                }
            }
            for (position, parameter) in (0..).zip(&code.blocks[id].parameters) {
                marks.sources[parameter.index()] = Source::Parameter(id, position);
            }
        }
        marks
    }

    fn follow_loops(&mut self, code: &Code, flow: &Flow) {
        let edges = code.blocks.values().flat_map(|block| code.passed(block));
        let missed = edges.filter(|(argument, parameter)| self.live[parameter.index()] && !self.live[argument.index()]);
        let mut pending: Vec<_> = missed.map(|(argument, _)| argument).collect();
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut self.live[value.index()], true) {
                continue;
            }
            match self.sources[value.index()] {
                Source::None => {}
                Source::Instruction(block, position) => {
                    pending.extend(code.blocks[block].instructions[position as usize].reads())
                }
                Source::Parameter(block, position) => {
                    let predecessors = flow.cfg.predecessors(block.as_u32()).iter().map(|&from| Block::from_u32(from));
                    pending.extend(predecessors.map(|from| code.blocks[from].arguments[position as usize]));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::MachineBlock;
    use crate::instruction::{Access, Action, Argument, Virtual};

    /// Three counters go around a loop. The first is read, and is stepped from the second. Only its own step reads the third.
    #[test]
    fn what_goes_around_a_loop_stays_only_if_something_needs_it() {
        let mut code = Code::default();
        let [start, first, second, third, next_first, next_second, next_third] =
            [(); 7].map(|()| code.banks.push(Some(0)));
        let (read, write) =
            (|value| Argument::Virtual(value, Access::Read), |value| Argument::Virtual(value, Access::Write));
        let copy = |to, from| Instruction::new(Action::Copy, [write(to), read(from)]);
        let effect = Instruction { keep: true, ..Instruction::new(Action::Spill(0), [read(first)]) };
        let needed = vec![effect, copy(next_first, second), copy(next_second, second)];
        let block = |instructions, arguments: [Virtual; 3]| MachineBlock {
            instructions,
            arguments: arguments.into_iter().collect(),
            successors: [Block::new(1)].into_iter().collect(),
            ..MachineBlock::default()
        };
        let entry = code.blocks.push(block(vec![Instruction::new(Action::Define, [write(start)])], [start; 3]));
        let all = needed.iter().cloned().chain([copy(next_third, third)]).collect();
        let body = code.blocks.push(block(all, [next_first, next_second, next_third]));
        code.blocks[body].parameters.extend([first, second, third]);
        run(&mut code);
        assert_eq!((code.blocks[entry].instructions.len(), &code.blocks[entry].arguments[..]), (1, &[start; 2][..]));
        assert_eq!(
            (&code.blocks[body].instructions, &code.blocks[body].parameters[..]),
            (&needed, &[first, second][..])
        );
    }
}
