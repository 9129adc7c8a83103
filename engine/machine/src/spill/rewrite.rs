//! Carries out a plan. Each reload and each spill defines a new virtual register, and joins get parameters for them.

use super::Spiller;
use super::plan::{Event, Plan};
use super::prune::Aliases;
use crate::analysis::Site;
use crate::code::{Block, Code};
use crate::edits::Edits;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::lists::Lists;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The virtual registers that stand for a value at some point.
#[derive(Clone, Copy, Default)]
struct Names {
    register: PackedOption<Virtual>,
    slot: PackedOption<Virtual>,
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Register,
    Slot,
}

impl Names {
    fn get(&mut self, home: Home) -> &mut PackedOption<Virtual> {
        if home == Home::Register { &mut self.register } else { &mut self.slot }
    }
}

/// A new parameter of a block, and the value that it stands for.
#[derive(Clone, Copy)]
struct Parameter {
    name: Virtual,
    /// Among the values that are live at the start of the block.
    position: usize,
    home: Home,
}

struct Rewriter<'a> {
    spiller: &'a Spiller,
    plan: &'a Plan,
    banks: PrimaryMap<Virtual, Option<u8>>,
    is_slot: SecondaryMap<Virtual, bool>,
    /// The definitions of the displaced values that are rematerialised instead of being reloaded.
    recipes: FxHashMap<Virtual, Instruction>,
    /// For each displaced value, at the current point.
    names: Vec<Names>,
    /// For each edge, the names of what it supplies for the values that are live at its end.
    supplies: Vec<Names>,
    /// Where those start, for each [edge].
    starts: SecondaryMap<Block, [usize; 2]>,
    /// The value, the slot and the frequency of each spill.
    spills: Vec<(Virtual, Virtual, f32)>,
    frequency: f32,
    is_reducible: bool,
    edits: Edits,
}

/// Returns the slots that have been replaced by others. The spills that define them are still to be removed.
pub fn run(spiller: &Spiller, code: &mut Code, plan: &Plan) -> Aliases {
    let recipe = |value: Virtual| {
        let definition = spiller.liveness.definitions[value];
        let Site::Instruction(position) = definition.site else { return None };
        let is_repeated = spiller.is_rematerialisable[value] && plan.displaced[value.index()];
        is_repeated.then(|| (value, code.blocks[definition.block].instructions[position as usize].clone()))
    };
    let mut rewriter = Rewriter {
        spiller,
        plan,
        recipes: code.banks.keys().filter_map(recipe).collect(),
        names: vec![Names::default(); code.banks.len()],
        banks: std::mem::take(&mut code.banks),
        supplies: Vec::with_capacity(2 * spiller.liveness.len()),
        is_slot: SecondaryMap::new(),
        starts: SecondaryMap::with_capacity(code.blocks.len()),
        spills: Vec::new(),
        frequency: 0.0,
        is_reducible: spiller.liveness.is_reducible(),
        edits: Edits::default(),
    };
    rewriter.starts.resize(code.blocks.len());
    let mut parameters = Lists::with_capacity(code.blocks.len(), code.blocks.len());
    for id in code.blocks.keys() {
        if !spiller.liveness.is_passage(id) {
            rewriter.enter(code, id, &mut parameters.items);
            rewriter.body(code, id);
        }
        parameters.push([]);
    }
    for from in code.blocks.keys() {
        if let &[to] = &code.blocks[from].successors[..] {
            rewriter.supply(code, from, to, parameters.get(to.index()));
        }
    }
    for (id, block) in &mut code.blocks {
        block.parameters = parameters.get(id.index()).iter().map(|parameter| parameter.name).collect();
    }
    let aliases = rewriter.spill_at_definitions(code);
    (code.banks, code.is_slot) = (rewriter.banks, rewriter.is_slot);
    aliases
}

/// No edge is critical, so each is the only one out of a block (0), or else the only one into a block (1).
fn edge(code: &Code, from: Block, to: Block) -> (Block, usize) {
    if code.blocks[from].successors.len() == 1 { (from, 0) } else { (to, 1) }
}

fn spill(register: Virtual, slot: Virtual) -> Instruction {
    Instruction::new(
        Action::Spill(0),
        [Argument::Virtual(register, Access::Read), Argument::Virtual(slot, Access::Write)],
    )
}

impl Rewriter<'_> {
    fn is_displaced(&self, value: Virtual) -> bool {
        self.plan.displaced[value.index()]
    }

    fn fresh(&mut self, like: Virtual, home: Home) -> Virtual {
        let name = self.banks.push(self.banks[like]);
        self.is_slot[name] = home == Home::Slot;
        name
    }

    /// Where the names that an edge supplies start.
    fn start(&self, code: &Code, from: Block, to: Block) -> usize {
        let (key, side) = edge(code, from, to);
        self.starts[key][side]
    }

    /// Names the values that are live at the start of a block, and adds its parameters to some.
    fn enter(&mut self, code: &Code, id: Block, parameters: &mut Vec<Parameter>) {
        let (spiller, liveness) = (self.spiller, &*self.spiller.liveness);
        let live = liveness.at_entry(id);
        if let Some(from) = liveness.continues(code, id) {
            for (value, names) in live.iter().zip(&self.supplies[self.start(code, from, id)..]) {
                self.names[value.index()] = *names;
            }
            return;
        }
        let is_header = liveness.is_header(id);
        let earlier = liveness.predecessors(id).iter().filter(|&&from| from < id);
        let starts: SmallVec<[usize; 4]> = earlier.map(|&from| self.start(code, from, id)).collect();
        for (position, &value) in live.iter().enumerate() {
            let is_parameter = liveness.parameter(id, value).is_some();
            if !self.is_displaced(value) {
                parameters.extend(is_parameter.then_some(Parameter { name: value, position, home: Home::Register }));
                continue;
            }
            let held = self.plan.blocks[id].entry.contains(&position);
            let stored = starts.iter().all(|start| self.supplies[start + position].slot.is_some())
                && !(is_header && is_parameter);
            let in_slot = (stored || !held) && !spiller.is_rematerialisable[value];
            let mut names = Names::default();
            for (home, _) in [(Home::Register, held), (Home::Slot, in_slot)].into_iter().filter(|&(_, wanted)| wanted) {
                let mut supplied = starts.iter().map(|start| self.supplies[start + position].get(home).expand());
                let common = supplied.next().flatten().filter(|&first| supplied.all(|other| other == Some(first)));
                // A loop may evict and reload a value, but does not store one that has a slot already.
                let lasts = !is_header || home == Home::Slot && self.is_reducible;
                *names.get(home) = common
                    .filter(|_| lasts && !is_parameter)
                    .or_else(|| {
                        let name = if is_parameter && home == Home::Register { value } else { self.fresh(value, home) };
                        parameters.push(Parameter { name, position, home });
                        Some(name)
                    })
                    .into();
            }
            self.names[value.index()] = names;
        }
    }

    fn body(&mut self, code: &mut Code, id: Block) {
        self.frequency = code.blocks[id].frequency;
        let events = &self.plan.blocks[id].events;
        let mut groups = events.chunk_by(|first, second| first.0 == second.0).peekable();
        let instructions = &mut code.blocks[id].instructions;
        for (position, instruction) in instructions.iter_mut().enumerate() {
            let events = groups.next_if(|group| group[0].0 == position).unwrap_or_default();
            for &(_, event) in events {
                match event {
                    Event::Evict(value) if self.spiller.is_rematerialisable[value] => continue,
                    Event::Evict(value) => self.demand(value, Home::Slot),
                    Event::Reload(value) => self.demand(value, Home::Register),
                };
            }
            for argument in &mut instruction.arguments {
                match argument {
                    Argument::Virtual(value, _) if !self.is_displaced(*value) => {}
                    Argument::Virtual(value, access) if access.is_write() => {
                        self.names[value.index()] = Names { register: (*value).into(), slot: None.into() };
                    }
                    Argument::Virtual(value, _) => *value = self.demand(*value, Home::Register),
                    _ => {}
                }
            }
            self.edits.insert(position);
            for &(_, event) in events {
                if let Event::Evict(value) = event {
                    self.names[value.index()].register = None.into();
                }
            }
        }
        self.edits.apply(instructions);
        self.leave(code, id);
    }

    fn leave(&mut self, code: &Code, id: Block) {
        let liveness = &self.spiller.liveness;
        for (from, to) in liveness.exits(code, id) {
            let (block, live) = (&code.blocks[from], liveness.at_entry(to).iter());
            let (key, side) = edge(code, from, to);
            self.starts[key][side] = self.supplies.len();
            let names = |value: Virtual| match self.plan.displaced[value.index()] {
                true => self.names[value.index()],
                false => Names { register: value.into(), slot: None.into() },
            };
            if block.arguments.is_empty() {
                self.supplies.extend(live.map(|&value| names(value)));
            } else {
                self.supplies.extend(live.map(|&value| names(liveness.supplied(block, to, value))));
            }
        }
    }

    /// The name of a value in a home, where it is put if it is not there yet.
    fn demand(&mut self, value: Virtual, home: Home) -> Virtual {
        let mut names = self.names[value.index()];
        if let Some(name) = names.get(home).expand() {
            return name;
        }
        let name = self.fresh(value, home);
        let instruction = match (home, self.recipes.get(&value)) {
            (Home::Slot, _) => {
                self.spills.push((value, name, self.frequency));
                spill(self.demand(value, Home::Register), name)
            }
            (Home::Register, Some(recipe)) => {
                let mut instruction = recipe.clone();
                for argument in
                    instruction.arguments.iter_mut().filter(|argument| matches!(argument, Argument::Virtual(..)))
                {
                    *argument = Argument::Virtual(name, Access::Write);
                }
                instruction
            }
            (Home::Register, None) => {
                // A live value is always in a register or a slot.
                let slot = Argument::Virtual(names.slot.expand().unwrap_or(value), Access::Read);
                Instruction::new(Action::Reload(0), [Argument::Virtual(name, Access::Write), slot])
            }
        };
        self.edits.added.push(instruction);
        *self.names[value.index()].get(home) = name.into();
        name
    }

    /// Ends a block with the spills, and then the reloads, that its successor's parameters call for.
    fn supply(&mut self, code: &mut Code, from: Block, to: Block, parameters: &[Parameter]) {
        let liveness = &self.spiller.liveness;
        let (live, start) = (liveness.at_entry(to), self.start(code, from, to));
        let block = &mut code.blocks[from];
        block.arguments =
            parameters.iter().map(|parameter| liveness.supplied(block, to, live[parameter.position])).collect();
        for (value, parameter) in block.arguments.iter().zip(parameters) {
            self.names[value.index()] = self.supplies[start + parameter.position];
        }
        self.frequency = block.frequency;
        for home in [Home::Slot, Home::Register] {
            for (argument, _) in
                block.arguments.iter_mut().zip(parameters).filter(|(_, parameter)| parameter.home == home)
            {
                *argument = self.demand(*argument, home);
            }
        }
        self.edits.apply_before_exit(&mut block.instructions);
    }

    /// Stores a value once, where it is defined, if that runs less often than the stores where it is evicted.
    fn spill_at_definitions(&mut self, code: &mut Code) -> Aliases {
        let mut spills = std::mem::take(&mut self.spills);
        spills.sort_by_key(|spill| spill.0);
        let mut aliases = Aliases::default();
        let (mut slots, mut blocks) = (FxHashMap::default(), Vec::new());
        for group in spills.chunk_by(|first, second| first.0 == second.0) {
            let (value, late) = (group[0].0, group.iter().map(|spill| spill.2).sum::<f32>());
            let definition = self.spiller.liveness.definitions[value];
            let block = &code.blocks[definition.block];
            let ends_block = block.instructions.last().is_some_and(|last| last.writes().any(|result| result == value));
            if late > block.frequency * if group.len() == 1 { 1.01 } else { 0.8 }
                && !self.spiller.is_rematerialisable[value]
                && !ends_block
            {
                let slot = self.fresh(value, Home::Slot);
                group.iter().for_each(|spill| aliases.replace(spill.1, slot));
                slots.insert(value, slot);
                blocks.push(definition.block);
            }
        }
        blocks.sort_unstable();
        blocks.dedup();
        for id in blocks {
            let block = &mut code.blocks[id];
            let store = |value: Virtual| Some(spill(value, *slots.get(&value)?));
            self.edits.added.extend(block.parameters.iter().copied().filter_map(store));
            self.edits.insert(0);
            for (next, instruction) in (1..).zip(&block.instructions) {
                self.edits.added.extend(instruction.writes().filter_map(store));
                self.edits.insert(next);
            }
            self.edits.apply(&mut block.instructions);
        }
        aliases
    }
}
