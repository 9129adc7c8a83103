//! Removes what rewriting added in vain: parameters that always get the same value, and whatever is not used.

use crate::code::{Block, Code};
use crate::instruction::{Action, Argument, Instruction, Virtual};
use crate::lists::Lists;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

/// Virtual registers that have been replaced by others.
#[derive(Default)]
pub struct Aliases(SecondaryMap<Virtual, PackedOption<Virtual>>);

impl Aliases {
    pub fn replace(&mut self, old: Virtual, new: Virtual) {
        self.0[old] = new.into();
    }

    fn is_replaced(&self, value: Virtual) -> bool {
        self.0[value].is_some()
    }

    fn resolve(&mut self, start: Virtual) -> Virtual {
        let mut value = start;
        while let Some(next) = self.0[value].expand() {
            value = next;
        }
        if value != start {
            self.0[start] = value.into();
        }
        value
    }
}

/// What keeps a value's inputs alive if the value is.
#[derive(Clone, Copy, Default)]
enum Source {
    #[default]
    Other,
    Transfer(Virtual),
    Parameter(Block, u32),
}

/// Those that pass arguments.
type Predecessors = Lists<Block>;

/// `is_rematerialised` tells the original values whose definitions have no effect.
pub fn run(code: &mut Code, mut aliases: Aliases, is_rematerialised: impl Fn(Virtual) -> bool) {
    let passing = code.blocks.iter().filter(|(_, block)| !block.arguments.is_empty());
    let edges: Vec<_> = passing.map(|(from, block)| (block.successors[0].as_u32(), from)).collect();
    let predecessors = Lists::dealt(code.blocks.len(), &edges);
    aliases.0.resize(code.banks.len());
    let mut joins: Vec<_> = code.blocks.keys().filter(|&id| !code.blocks[id].parameters.is_empty()).collect();
    // Going backwards settles a nest of loops in one sweep, from the inside out, and going forwards a row of joins.
    joins.reverse();
    while replace_trivial_parameters(code, &joins, &predecessors, &mut aliases) {
        joins.reverse();
    }
    let used = resolve_and_mark(code, &predecessors, &mut aliases);
    sweep(code, &predecessors, &used, is_rematerialised);
}

/// Replaces each alias that is read, and tells for each value whether anything needs it.
fn resolve_and_mark(code: &mut Code, predecessors: &Predecessors, aliases: &mut Aliases) -> Vec<bool> {
    let mut sources = vec![Source::Other; code.banks.len()];
    let mut pending = Vec::with_capacity(2 * code.banks.len());
    for (id, block) in code.blocks.iter_mut() {
        for (position, parameter) in block.parameters.iter().enumerate() {
            sources[parameter.index()] = Source::Parameter(id, position as u32);
        }
        block.arguments.iter_mut().for_each(|argument| *argument = aliases.resolve(*argument));
        for instruction in &mut block.instructions {
            let result = transferred(instruction);
            for argument in &mut instruction.arguments {
                if let Argument::Virtual(value, access) = argument
                    && !access.is_write()
                {
                    *value = aliases.resolve(*value);
                    match result {
                        Some(result) => sources[result.index()] = Source::Transfer(*value),
                        None => pending.push(*value),
                    }
                }
            }
        }
    }
    let mut used = vec![false; code.banks.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut used[value.index()], true) {
            continue;
        }
        match sources[value.index()] {
            Source::Other => {}
            Source::Transfer(input) => pending.push(input),
            Source::Parameter(block, position) => {
                pending.extend(
                    predecessors.get(block.index()).iter().map(|&from| code.blocks[from].arguments[position as usize]),
                );
            }
        }
    }
    used
}

fn sweep(code: &mut Code, predecessors: &Predecessors, used: &[bool], is_rematerialised: impl Fn(Virtual) -> bool) {
    for id in code.blocks.keys() {
        let kept: Vec<bool> = code.blocks[id].parameters.iter().map(|parameter| used[parameter.index()]).collect();
        for &from in predecessors.get(id.index()) {
            let mut kept = kept.iter();
            code.blocks[from].arguments.retain(|_| kept.next() == Some(&true));
        }
        let block = &mut code.blocks[id];
        block.parameters.retain(|parameter| used[parameter.index()]);
        block.instructions.retain(|instruction| {
            let result = instruction.writes().next();
            result.is_none_or(|result| {
                used[result.index()] || (transferred(instruction).is_none() && !is_rematerialised(result))
            })
        });
    }
}

/// The result of a spill or a reload.
fn transferred(instruction: &Instruction) -> Option<Virtual> {
    let (Action::Spill(_) | Action::Reload(_)) = instruction.action else { return None };
    instruction.writes().next()
}

fn replace_trivial_parameters(
    code: &Code,
    joins: &[Block],
    predecessors: &Predecessors,
    aliases: &mut Aliases,
) -> bool {
    let mut changed = false;
    for &id in joins {
        for (position, &parameter) in code.blocks[id].parameters.iter().enumerate() {
            if aliases.is_replaced(parameter) {
                continue;
            }
            let arguments =
                predecessors.get(id.index()).iter().map(|&from| aliases.resolve(code.blocks[from].arguments[position]));
            let mut others = arguments.filter(|&argument| argument != parameter);
            if let Some(first) = others.next()
                && others.all(|other| other == first)
            {
                aliases.replace(parameter, first);
                changed = true;
            }
        }
    }
    changed
}
