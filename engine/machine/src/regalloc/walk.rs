//! Assigns the registers, one block after another in reverse postorder, and then connects the blocks.
//!
//! A block with one predecessor goes on from that one's state. At a join, each value is in its colour. Within a block, a
//! value that is elsewhere stays there until something else needs the register. A passage is not walked, and only takes moves.

use super::parallel::{Move, Moves, Sequencer};
use super::ranges::PieceId;
use super::slots::Slots;
use super::solve::{Problem, Solution, solve};
use super::state::{Advice, Location, Resident, State};
use crate::analysis::Liveness;
use crate::code::{Block, Code, Frame};
use crate::constraints::Machine;
use crate::edits::Edits;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::operands::{Operand, Operands, Step};
use cranelift_entity::EntityRef;
use rulec_dsl::Register;
use rulec_target::{Error, RegisterFile, Units};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Registers = SmallVec<[Register; 8]>;

struct Walker<'a> {
    file: &'a RegisterFile,
    code: &'a Code,
    liveness: &'a Liveness,
    operands: &'a Operands,
    advice: Advice<'a>,
    slots: &'a Slots,
    sequencer: Sequencer<'a>,
    /// The slots of the values that found no register at some point.
    refuges: FxHashMap<Virtual, u32>,
    /// For each block that is done, its state at the end. That of a passage is empty.
    exits: Vec<State>,
    state: State,
    edits: Edits,
}

/// The instructions of each block have been taken out of the code, and are rewritten in place.
pub fn run<'a>(
    machine: &'a impl Machine,
    (code, bodies): (&'a Code, &mut [Vec<Instruction>]),
    (liveness, operands): (&'a Liveness, &'a Operands),
    advice: Advice<'a>,
    slots: &'a Slots,
    frame: &'a mut Frame,
) -> Result<(), Error> {
    let (file, sequencer) = (machine.registers(), Sequencer::new(advice.preference, frame));
    let (refuges, state, edits, exits) =
        (FxHashMap::default(), State::default(), Edits::default(), Vec::with_capacity(code.blocks.len()));
    let mut walker = Walker { file, code, liveness, operands, advice, slots, sequencer, refuges, exits, state, edits };
    let mut joins = Vec::new();
    for ((id, block), instructions) in code.blocks.iter().zip(&mut *bodies) {
        match liveness.continues(code, id) {
            _ if liveness.is_passage(id) => {
                walker.exits.push(State::default());
                continue;
            }
            Some(from) => walker.inherit(id, from),
            None => {
                walker.enter_join(id);
                joins.push((id, walker.state.residents.clone()));
            }
        }
        let numbers = operands.steps.range(id.index());
        for (number, instruction) in numbers.clone().zip(&mut *instructions) {
            if block.successors.len() > 1 && number + 1 == numbers.end {
                walker.settle();
            }
            let registers = walker.step(number);
            let refusal = || machine.blame(instruction, "this needs more registers than the target has");
            let registers = registers.ok_or_else(refusal)?;
            let position = number - numbers.start;
            walker.edits.replace(position..position + usize::from(instruction.action == Action::Define));
            walker.rename(instruction, &operands.steps.items[number], &registers);
        }
        walker.edits.apply(instructions);
        walker.exits.push(std::mem::take(&mut walker.state));
    }
    for (to, residents) in &joins {
        for &from in liveness.predecessors(*to) {
            walker.connect(from, *to, residents);
            walker.edits.apply_before_exit(&mut bodies[from.index()]);
        }
    }
    Ok(())
}

impl<'a> Walker<'a> {
    fn bank(&self, value: Virtual) -> u8 {
        self.code.banks[value].unwrap_or(0)
    }

    fn refuge(&mut self, value: Virtual) -> Location {
        let bytes = self.file.bank(self.bank(value)).ty.bytes();
        Location::Slot(*self.refuges.entry(value).or_insert_with(|| self.sequencer.frame.add_slot(bytes)))
    }

    fn inherit(&mut self, id: Block, from: Block) {
        let (exit, pieces) = (&self.exits[from.index()], &self.advice.ranges.entries[self.liveness.range(id)]);
        self.state.residents.reserve(exit.residents.len());
        for resident in &exit.residents {
            if let Some(position) = self.liveness.position(id, resident.value) {
                self.state.add(self.file, Resident { piece: pieces[position], ..*resident });
            }
        }
        self.state
            .copies
            .extend(exit.copies.iter().filter(|(value, _)| self.liveness.position(id, *value).is_some()).copied());
    }

    fn enter_join(&mut self, id: Block) {
        let (code, liveness, advice) = (self.code, self.liveness, self.advice);
        let live = liveness.at_entry(id).iter().zip(&advice.ranges.entries[liveness.range(id)]);
        let live = live.filter(|(value, _)| !code.is_slot[**value]).map(|(&value, &piece)| (value, piece));
        let mut promised: Units =
            live.clone().filter_map(|(_, piece)| advice.colour(piece)).map(|own| self.file.units(own)).collect();
        let earlier = || liveness.predecessors(id).iter().copied().filter(|&from| from < id);
        let hottest =
            earlier().max_by(|&first, &second| code.blocks[first].frequency.total_cmp(&code.blocks[second].frequency));
        for (value, piece) in live {
            let arriving = |from: Block| {
                self.exits[liveness.holder(from).index()]
                    .find(liveness.supplied(&code.blocks[from], id, value))?
                    .location
                    .register()
            };
            let usual = hottest.and_then(arriving).filter(|&register| !self.file.units(register).meets(promised));
            let register = match (advice.colour(piece), usual) {
                // One move later is better than one on each edge.
                (Some(_), Some(usual))
                    if !liveness.is_header(id) && earlier().all(|from| arriving(from) == Some(usual)) =>
                {
                    Some(usual)
                }
                (Some(colour), _) => Some(colour),
                (None, Some(usual)) => Some(usual),
                (None, None) => self.vacant(piece, self.bank(value), promised),
            };
            let location = register.map_or_else(|| self.refuge(value), Location::Register);
            promised |= location.units(self.file);
            self.state.add(self.file, Resident { value, piece, location });
        }
    }

    fn vacant(&self, piece: PieceId, bank: u8, occupied: Units) -> Option<Register> {
        let set = self.file.avoiding(bank, self.advice.preference.usable(bank), occupied);
        let (longest, _) = self.advice.longest_free(piece, self.advice.ranges.pieces[piece].start, bank, set);
        self.advice.preference.choose(bank, set, longest)
    }

    /// Moves values to their colours before a branch, which saves doing so on each side.
    fn settle(&mut self) {
        let advice = self.advice;
        let mut wanted: SmallVec<[(usize, Register); 4]> = SmallVec::new();
        for (position, resident) in self.state.residents.iter().enumerate() {
            let colour =
                advice.colour(resident.piece).filter(|&colour| resident.location != Location::Register(colour));
            wanted
                .extend(colour.filter(|_| advice.ranges.pieces[resident.piece].is_live_out).map(|own| (position, own)));
        }
        let mut staying = self.state.occupied;
        wanted.iter().for_each(|&(position, _)| staying -= self.state.residents[position].location.units(self.file));
        while let Some(blocked) = wanted.iter().position(|&(_, colour)| self.file.units(colour).meets(staying)) {
            staying |= self.state.residents[wanted.remove(blocked).0].location.units(self.file);
        }
        if wanted.is_empty() {
            return;
        }
        let (mut moves, mut occupied) = (Moves::new(), staying);
        for (position, colour) in wanted {
            let (resident, to) = (&mut self.state.residents[position], Location::Register(colour));
            let from = std::mem::replace(&mut resident.location, to);
            occupied |= self.file.units(colour);
            match self.state.copies.iter().position(|&copy| copy == (resident.value, colour)) {
                Some(copy) => staying |= self.file.units(self.state.copies.remove(copy).1),
                None => moves.push(Move { to, from, bank: colour.bank }),
            }
            self.state.copies.extend(from.register().map(|register| (resident.value, register)));
        }
        let written = self.sequencer.run(moves, staying, &mut self.edits.added);
        self.state.forget_copies(self.file, written);
        self.state.occupied = occupied;
    }

    /// The register of each operand of an instruction, after any moves that it needs.
    #[inline]
    fn step(&mut self, number: usize) -> Option<Registers> {
        let step = &self.operands.steps.items[number];
        if let Some(registers) = self.step_simply(step) {
            return Some(registers);
        }
        let solution = solve(&Problem {
            advice: self.advice,
            state: &self.state,
            step,
            operands: self.operands.of(step),
            pieces: &self.advice.ranges.operands[step.operands.clone()],
            lists: &self.operands.lists[step.lists.clone()],
            point: 2 * number as u32 + 1,
        })?;
        self.carry_out(step, &solution);
        Some(solution.registers)
    }

    /// Steps over an instruction that needs no move: its inputs are where it can read them, and its results find their
    /// colours vacant.
    fn step_simply(&mut self, step: &Step) -> Option<Registers> {
        let operands = self.operands.of(step).iter().zip(&self.advice.ranges.operands[step.operands.clone()]);
        let (mut registers, mut occupied, mut written) = (Registers::new(), self.state.occupied, step.clobbers);
        for (operand, &(piece, dies)) in operands.clone() {
            if operand.access.is_write() {
                let register =
                    if let Access::WriteTo(fixed) = operand.access { fixed } else { self.advice.colour(piece)? };
                written |= self.file.units(register);
                registers.push(register);
                continue;
            }
            let own = self.state.find(operand.value)?.location.register()?;
            occupied -= if dies { self.file.units(own) } else { Units::NONE };
            // Reading the original lets the copy sink, or die.
            let original = self.state.copies.iter().find(|(value, _)| *value == operand.value && step.is_plain);
            let register = original.map_or(own, |(_, original)| *original);
            registers.push(Some(register).filter(|own| self.advice.preference.usable(own.bank) >> own.index & 1 == 1)?);
        }
        if written.meets(occupied) || !(step.is_plain || self.meets_constraints(step, &registers)) {
            return None;
        }
        for (operand, _) in operands.filter(|(operand, (_, dies))| *dies && !operand.access.is_write()) {
            self.state.remove(self.file, operand.value);
        }
        self.add_results(step, &registers, written);
        Some(registers)
    }

    /// Whether some registers suit the operands of an instruction. It leaves the rarer kinds of constraint to the solver.
    fn meets_constraints(&self, step: &Step, registers: &[Register]) -> bool {
        let (mut results, mut taken) = (Units::NONE, step.clobbers);
        let suits = |(operand, &register): (&Operand, &Register)| {
            let units = self.file.units(register);
            let is_placed = match operand.access {
                Access::Read => true,
                Access::ReadFrom(fixed) => register == fixed,
                Access::WriteTo(_) => !units.meets(results),
                Access::Write => !units.meets(taken),
                Access::Tied(input) => registers[usize::from(input)] == register && !units.meets(taken),
                Access::WriteEarly => !units.meets(taken | self.state.occupied),
            };
            if operand.access.is_write() {
                (results, taken) = (results | units, taken | units);
            }
            let is_within = step.is_tentative || operand.within >> register.index & 1 == 1;
            is_placed && is_within && operand.enclosing == operand.bank
        };
        (step.lists.is_empty() || step.is_tentative)
            && !step.reads_late
            && self.operands.of(step).iter().zip(registers).all(suits)
    }

    fn add_results(&mut self, step: &Step, registers: &[Register], written: Units) {
        self.state.forget_copies(self.file, written);
        let operands = self.operands.of(step).iter().zip(&self.advice.ranges.operands[step.operands.clone()]);
        for ((operand, &(piece, dies)), &register) in operands.zip(registers) {
            if operand.access.is_write() && !dies {
                self.state
                    .add(self.file, Resident { value: operand.value, piece, location: Location::Register(register) });
            }
        }
    }

    fn carry_out(&mut self, step: &Step, solution: &Solution) {
        let (file, old) = (self.file, std::mem::take(&mut self.state));
        self.state.residents.reserve(old.residents.len());
        let (mut moves, mut kept) = (Moves::new(), Units::NONE);
        for &(value, register) in &solution.inputs {
            match old.find(value).filter(|_| !old.holds(value, register)) {
                Some(own) => {
                    moves.push(Move { to: Location::Register(register), from: own.location, bank: register.bank })
                }
                None => kept |= file.units(register),
            }
        }
        let operands = self.operands.of(step).iter().zip(&self.advice.ranges.operands[step.operands.clone()]);
        for (resident, register) in old.residents.iter().zip(&solution.survivors) {
            if operands.clone().any(|(operand, (_, dies))| *dies && operand.value == resident.value) {
                continue;
            }
            let location = register.map_or_else(|| self.refuge(resident.value), Location::Register);
            if location == resident.location {
                kept |= location.units(file);
            } else if register.is_none() {
                moves.push(Move { to: location, from: resident.location, bank: self.bank(resident.value) });
            }
            self.state.add(file, Resident { location, ..*resident });
        }
        let moved = if moves.is_empty() { Units::NONE } else { self.sequencer.run(moves, kept, &mut self.edits.added) };
        let former = old.residents.iter().filter_map(|resident| Some((resident.value, resident.location.register()?)));
        let intact =
            old.copies.iter().copied().chain(former).filter(|(_, register)| !file.units(*register).meets(moved));
        for copy @ (value, register) in intact.chain(solution.inputs.iter().copied()) {
            let is_spare = !file.units(register).meets(self.state.occupied | solution.overwritten);
            if is_spare && self.state.find(value).is_some() && !self.state.copies.contains(&copy) {
                self.state.copies.push(copy);
            }
        }
        self.add_results(step, &solution.registers, solution.overwritten);
    }

    fn rename(&self, instruction: &mut Instruction, step: &Step, registers: &[Register]) {
        if let (Action::Spill(offset) | Action::Reload(offset), &[_, Argument::Virtual(slot, _)]) =
            (&mut instruction.action, &instruction.arguments[..])
        {
            *offset = self.slots[slot];
            instruction.arguments.pop();
        }
        // State loses its name, so that instructions that print alike are equal.
        for argument in &mut instruction.arguments {
            if let Argument::Virtual(value, _) = argument {
                *value = Virtual::new(0);
            }
        }
        for (operand, &register) in self.operands.of(step).iter().zip(registers) {
            let argument = &mut instruction.arguments[usize::from(operand.position)];
            if let Argument::Virtual(_, access) = *argument {
                *argument = Argument::Real(register, access);
            }
        }
    }

    /// Emits the moves that take the values from the end of a block to where a join has them.
    fn connect(&mut self, from: Block, to: Block, residents: &[Resident]) {
        let (block, exit) = (&self.code.blocks[from], &self.exits[self.liveness.holder(from).index()]);
        let (mut moves, mut kept) = (Moves::new(), Units::NONE);
        for &Resident { value, location, .. } in residents {
            let supplied = self.liveness.supplied(block, to, value);
            let is_there = |own: &&Resident| {
                own.location == location
                    || location.register().is_some_and(|there| exit.copies.contains(&(supplied, there)))
            };
            match exit.find(supplied).filter(|own| !is_there(own)) {
                Some(own) => moves.push(Move { to: location, from: own.location, bank: self.bank(value) }),
                None => kept |= location.units(self.file),
            }
        }
        for (&parameter, &argument) in self.code.blocks[to].parameters.iter().zip(&block.arguments) {
            let [target, source] = [parameter, argument].map(|slot| Location::Slot(self.slots[slot]));
            if self.code.is_slot[parameter] && target != source && self.liveness.position(to, parameter).is_some() {
                moves.push(Move { to: target, from: source, bank: self.bank(parameter) });
            }
        }
        if !moves.is_empty() {
            self.sequencer.run(moves, kept, &mut self.edits.added);
        }
    }
}
