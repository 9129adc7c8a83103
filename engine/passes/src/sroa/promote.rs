//! Turns slots that are only loaded and stored whole into SSA values, in one walk down the dominator tree.

use super::placement::Placement;
use super::survey::{Role, Slot, Survey};
use crate::Analyses;
use crate::editor::Editor;
use crate::phi::remove_trivial;
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Cfg, DebugRecord, Instruction, InstructionData, Kind, Value};
use smallvec::SmallVec;

pub(super) fn run(editor: &mut Editor, survey: &Survey, slots: &[&Slot], analyses: &Analyses) {
    let (cfg, dominators) = (analyses.cfg(editor.function), analyses.dominators(editor.function));
    let mut promotion = Promotion::new(editor, survey, slots);
    let phis = promotion.add_phis(cfg, Placement::new(cfg, dominators));
    let mut open = Vec::new();
    for &block in dominators.preorder() {
        if let Some(&mark) = open.get(dominators.depth(block) as usize) {
            promotion.undo(mark);
            open.truncate(dominators.depth(block) as usize);
        }
        open.push(promotion.log.len());
        promotion.block(block, cfg);
    }
    let unreachable: Vec<_> =
        promotion.editor.function.layout.iter().filter(|&&it| !cfg.is_reachable(it)).copied().collect();
    for block in unreachable {
        promotion.undo(0);
        promotion.block(block, cfg);
    }
    for slot in slots {
        slot.addresses.iter().chain([&slot.alloca]).for_each(|&address| editor.delete(address));
    }
    remove_trivial(editor, phis.into_iter().map(|(_, phi)| phi).collect());
}

/// What an instruction does to a slot.
#[derive(Clone, Copy, Default)]
enum Effect {
    #[default]
    None,
    Load(u32),
    Store(u32),
    Marker(u32),
    Phi(u32),
}

struct Promotion<'e, 'a> {
    editor: &'e mut Editor<'a>,
    survey: &'e Survey<'e>,
    effects: SecondaryMap<Instruction, Effect>,
    /// The value of each of the survey's slots here, or `None` for those that are not promoted.
    values: Vec<Option<Value>>,
    /// The values that were overwritten on the way down the tree.
    log: Vec<(u32, Option<Value>)>,
}

impl<'e, 'a> Promotion<'e, 'a> {
    fn new(editor: &'e mut Editor<'a>, survey: &'e Survey<'e>, slots: &[&Slot]) -> Self {
        let mut effects = SecondaryMap::with_capacity(editor.function.instructions.len());
        let mut values = vec![None; survey.slots.len()];
        for place in slots.iter().filter_map(|slot| survey.place(slot.alloca.into())) {
            let (slot, number) = (&survey.slots[place.slot], place.slot as u32);
            values[place.slot] = Some(editor.module.pools.undef(slot.ty).into());
            for access in &slot.accesses {
                effects[access.instruction] = match access.role {
                    Role::Load(_) => Effect::Load(number),
                    Role::Store(_) => Effect::Store(number),
                    _ => Effect::Marker(number),
                };
            }
        }
        Promotion { editor, survey, effects, values, log: Vec::new() }
    }

    fn add_phis(&mut self, cfg: &Cfg<Block>, mut placement: Placement) -> Vec<(Block, Instruction)> {
        let mut phis = Vec::new();
        for ((number, slot), start) in (0..).zip(&self.survey.slots).zip(&self.values) {
            let Some(undefined) = *start else { continue };
            for block in placement.phi_blocks(slot) {
                let mut data = InstructionData::new(Kind::Phi, slot.ty, &[]);
                data.blocks.extend_from_slice(cfg.predecessors(block));
                data.operands.resize(data.blocks.len(), undefined);
                data.name = self.editor.function[slot.alloca].name;
                let phi = self.editor.function.instructions.push(data);
                self.effects[phi] = Effect::Phi(number);
                phis.push((block, phi));
            }
        }
        phis.sort_unstable();
        for run in phis.chunk_by(|first, second| first.0 == second.0) {
            self.editor.function[run[0].0].instructions.splice(..0, run.iter().map(|&(_, phi)| phi));
        }
        phis
    }

    fn undo(&mut self, mark: usize) {
        self.log.drain(mark..).rev().for_each(|(slot, value)| self.values[slot as usize] = value);
    }

    fn set(&mut self, slot: u32, value: Value) {
        self.log.push((slot, self.values[slot as usize].replace(value)));
    }

    fn assign(&mut self, slot: u32, value: Value, records: &mut Vec<DebugRecord>) {
        self.set(slot, value);
        let descriptions = self.survey.slots[slot as usize].descriptions.iter();
        records.extend(descriptions.map(|description| description.of_value(self.editor, value)));
    }

    fn block(&mut self, block: Block, cfg: &Cfg<Block>) {
        let mut records = Vec::new();
        for position in 0..self.editor.function[block].instructions.len() {
            let instruction = self.editor.function[block].instructions[position];
            self.update_records(instruction, &mut records);
            match self.effects[instruction] {
                Effect::None => {}
                Effect::Phi(slot) => self.assign(slot, instruction.into(), &mut records),
                Effect::Load(slot) => self.load(instruction, slot, cfg.is_reachable(block)),
                Effect::Store(slot) => {
                    self.assign(slot, self.editor.operand(instruction, 0), &mut records);
                    self.editor.delete(instruction);
                }
                Effect::Marker(slot) => {
                    self.set(slot, self.editor.module.pools.undef(self.survey.slots[slot as usize].ty).into());
                    self.editor.delete(instruction);
                }
            }
        }
        let mut successors = SmallVec::<[Block; 4]>::from_slice(cfg.successors(block));
        successors.sort_unstable();
        successors.dedup();
        successors.into_iter().for_each(|successor| self.leave(block, successor, cfg));
    }

    fn load(&mut self, load: Instruction, slot: u32, is_reachable: bool) {
        let poison = || self.editor.module.pools.poison(self.editor.function[load].ty).into();
        let value = self.values[slot as usize].filter(|_| is_reachable).unwrap_or_else(poison);
        // A new phi does the work of the first load that it replaces, and takes its source location.
        if let Some(phi) = value.as_instruction().filter(|&phi| matches!(self.effects[phi], Effect::Phi(_))) {
            let location = self.editor.function[load].location;
            let own = &mut self.editor.function[phi].location;
            *own = own.or(location);
        }
        self.editor.replace(load, value);
    }

    /// Puts the `new` records before an instruction if it may have any, and drops those that name a promoted slot.
    fn update_records(&mut self, instruction: Instruction, new: &mut Vec<DebugRecord>) {
        let data = &mut self.editor.function[instruction];
        if new.is_empty() && data.records.is_empty() || data.is_phi() || data.kind.is_exception_pad() {
            return;
        }
        for record in std::mem::take(&mut data.records) {
            let described = self.survey.description(&record);
            match described.and_then(|(slot, description)| Some((self.values[slot]?, description))) {
                Some((_, description)) if description.is_declaration() => {}
                Some((value, description)) => new.push(description.of_value(self.editor, value)),
                None => new.push(record),
            }
        }
        self.editor.function[instruction].records.extend(new.drain(..));
    }

    /// Gives the new phis of a successor their values for the edges from `block`.
    fn leave(&mut self, block: Block, successor: Block, cfg: &Cfg<Block>) {
        let predecessors = cfg.predecessors(successor);
        let edges =
            predecessors.partition_point(|&from| from < block)..predecessors.partition_point(|&from| from <= block);
        for position in 0.. {
            let phi = self.editor.function[successor].instructions[position];
            let Effect::Phi(slot) = self.effects[phi] else { break };
            if let Some(value) = self.values[slot as usize] {
                self.editor.function[phi].operands[edges.clone()].fill(value);
            }
        }
    }
}
