//! Finds registers for the operands of one instruction, and for the values that live through it.
//!
//! Everything that needs a register is a *demand*, for the start of the instruction, its end, or both. The demands are
//! met one at a time, the most constrained first: fixed operands, lists, the values that those displace, and then the
//! other operands. Each takes the register that costs the fewest moves, counting those of the values that it displaces
//! and the one that it will need if it misses its colour. The walk then makes one parallel move to bring all that about.

use super::ranges::PieceId;
use super::state::{Advice, LOOKAHEAD, Location, Resident, State};
use crate::constraints::List;
use crate::instruction::{Access, Virtual};
use crate::operands::{Operand, Step};
use rulec_dsl::{Order, Register, members};
use rulec_target::{RegisterFile, Units};
use smallvec::{SmallVec, smallvec};

/// Costs, in tenths of a move.
const MOVE: u32 = 10;
/// A value that is not in its colour may have to move later, and keeps another one out of its own meanwhile.
const MISSED_COLOUR: u32 = 14;
const FIRST_USE: u32 = 5;
/// A move that would otherwise come later.
const EARLY_MOVE: u32 = 1;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub advice: Advice<'a>,
    pub state: &'a State,
    pub step: &'a Step,
    pub operands: &'a [Operand],
    /// For each operand, its piece, and whether the value is dead afterwards.
    pub pieces: &'a [(PieceId, bool)],
    pub lists: &'a [List],
    /// The point at which the instruction writes.
    pub point: u32,
}

pub struct Solution {
    /// For each operand.
    pub registers: SmallVec<[Register; 8]>,
    /// What registers must hold when the instruction starts.
    pub inputs: SmallVec<[(Virtual, Register); 12]>,
    /// For each resident that lives on, its register afterwards. It has none if it must be in memory.
    pub survivors: SmallVec<[Option<Register>; 12]>,
    pub overwritten: Units,
}

/// The ways to go about it, which are tried in turn.
#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// Displaced values choose before free operands, since they are the ones that may end in memory.
    SurvivorsFirst,
    OperandsFirst,
    /// Operands take the first registers whatever that costs, which leaves no gaps between them.
    Packed,
}

#[derive(Clone, Copy)]
struct Demand {
    /// The value that the register holds at the start, and its bank.
    input: Option<(Virtual, u8)>,
    /// The piece that stays in the register afterwards.
    lasting: Option<PieceId>,
    bank: u8,
    allowed: u64,
    at_start: bool,
    at_end: bool,
    overwrites: bool,
}

/// A resident, as far as it has been dealt with.
#[derive(Clone, Copy)]
struct Occupant {
    units: Units,
    survives: bool,
    /// It would like to stay where it is, and has not been given a register yet.
    is_waiting: bool,
}

struct Solver<'a> {
    problem: &'a Problem<'a>,
    file: &'a RegisterFile,
    strategy: Strategy,
    /// The units that are given out for the start of the instruction, and for its end.
    start: Units,
    end: Units,
    /// The registers that hold a value throughout.
    kept: SmallVec<[(Virtual, Register); 4]>,
    occupants: SmallVec<[Occupant; 12]>,
    /// For each operand.
    is_placed: SmallVec<[bool; 8]>,
    solution: Solution,
}

/// `None` if the operands alone need more registers than there are.
pub fn solve(problem: &Problem) -> Option<Solution> {
    let strategies = [Strategy::SurvivorsFirst, Strategy::OperandsFirst, Strategy::Packed];
    strategies.into_iter().find_map(|strategy| Solver::new(problem, strategy).run())
}

impl<'a> Solver<'a> {
    fn new(problem: &'a Problem<'a>, strategy: Strategy) -> Solver<'a> {
        let Problem { state, operands, pieces, step, .. } = *problem;
        let file = problem.advice.preference.file;
        let occupants = state.residents.iter().map(|resident| {
            let mut own = operands.iter().zip(pieces).filter(|(operand, _)| operand.value == resident.value);
            let survives = own.clone().all(|(_, (_, dies))| !dies);
            let is_waiting = survives || own.any(|(operand, _)| operand.access == Access::Read);
            Occupant { units: resident.location.units(file), survives, is_waiting }
        });
        let solution = Solution {
            registers: smallvec![Register { bank: 0, index: 0 }; operands.len()],
            inputs: SmallVec::new(),
            survivors: smallvec![None; state.residents.len()],
            overwritten: step.clobbers,
        };
        let (occupants, is_placed) = (occupants.collect(), smallvec![false; operands.len()]);
        let (start, end, kept) = (Units::NONE, step.clobbers, SmallVec::new());
        Solver { problem, file, strategy, start, end, kept, occupants, is_placed, solution }
    }

    fn run(mut self) -> Option<Solution> {
        let Problem { operands, step, lists, .. } = *self.problem;
        let mut results = Units::NONE;
        for (index, operand) in operands.iter().enumerate() {
            let (Access::ReadFrom(register) | Access::WriteTo(register)) = operand.access else { continue };
            let (demand, units) = (self.demand(index), self.file.units(register));
            // A result may be in a register that is clobbered.
            let is_free = if demand.overwrites { !results.meets(units) } else { self.is_available(&demand, register) };
            is_free.then(|| self.place(index, &demand, register))?;
            results |= if demand.overwrites { units } else { Units::NONE };
        }
        for list in lists.iter().filter(|_| !step.is_tentative) {
            self.place_list(list)?;
        }
        if self.strategy == Strategy::SurvivorsFirst {
            self.move_displaced();
        }
        let open = (0..operands.len()).filter(|&index| !self.is_placed[index] && self.tied_result(index).is_none());
        let mut open: SmallVec<[(usize, Demand); 4]> = open.map(|index| (index, self.demand(index))).collect();
        open.sort_by_key(|(_, own)| {
            let bytes = self.file.bank(own.bank).ty.bytes();
            (own.allowed.count_ones() * bytes, !(own.at_start && own.at_end), !bytes)
        });
        for (index, demand) in open {
            let register = self.choose(&demand, |_| true)?;
            self.place(index, &demand, register);
        }
        self.move_displaced();
        self.keep_the_rest();
        Some(self.solution)
    }

    /// The result that overwrites an input.
    fn tied_result(&self, input: usize) -> Option<usize> {
        self.problem.operands.iter().position(|other| other.access == Access::Tied(input as u8))
    }

    /// A tied result and its input are one demand.
    fn demand(&self, index: usize) -> Demand {
        let Problem { operands, pieces, step, advice, .. } = *self.problem;
        let index = self.tied_result(index).unwrap_or(index);
        let (own, (piece, dies)) = (&operands[index], pieces[index]);
        let read = match own.access {
            Access::Read | Access::ReadFrom(_) => Some(own),
            Access::Tied(input) => Some(&operands[usize::from(input)]),
            _ => None,
        };
        let bytes = |bank| self.file.bank(bank).ty.bytes();
        let is_wider = |&bank: &u8| bank != own.enclosing && bytes(bank) > bytes(own.enclosing);
        let bank = read.map(|read| read.bank).filter(is_wider).unwrap_or(own.enclosing);
        let mut allowed = advice.preference.usable(bank);
        for operand in read.into_iter().chain([own]) {
            let within = if step.is_tentative { u64::MAX } else { operand.within };
            if operand.bank == bank {
                allowed &= within;
                continue;
            }
            let within = within & advice.preference.usable(operand.bank);
            let part = |index: u8| self.file.aligned(Register { bank, index }, operand.bank);
            let suitable =
                members(allowed).filter(|&index| part(index).is_some_and(|part| within >> part.index & 1 == 1));
            allowed = suitable.fold(0, |set, index| set | 1 << index);
        }
        let overwrites = own.access.is_write();
        Demand {
            input: read.map(|read| (read.value, read.bank)),
            lasting: (overwrites && !dies).then_some(piece),
            bank,
            allowed,
            at_start: read.is_some() || own.access == Access::WriteEarly,
            at_end: overwrites || step.reads_late && own.access == Access::Read,
            overwrites,
        }
    }

    fn survivor_demand(&self, position: usize, bank: u8) -> Demand {
        let resident = &self.problem.state.residents[position];
        let (input, lasting) = (Some((resident.value, bank)), Some(resident.piece));
        let allowed = self.problem.advice.preference.usable(bank);
        Demand { input, lasting, bank, allowed, at_start: true, at_end: true, overwrites: false }
    }

    /// The value that a demand reads, and the part of a register that it would be in.
    fn input(&self, demand: &Demand, register: Register) -> Option<(Virtual, Register)> {
        let (value, bank) = demand.input?;
        Some((value, self.file.aligned(register, bank)?))
    }

    fn is_available(&self, demand: &Demand, register: Register) -> bool {
        let units = self.file.units(register);
        let is_among =
            |known: &[(Virtual, Register)]| demand.input.is_some_and(|(own, _)| known.contains(&(own, register)));
        let may_share = !(demand.overwrites && self.problem.step.reads_late);
        (!demand.at_start || !units.meets(self.start) || may_share && is_among(&self.solution.inputs))
            && (!demand.at_end || !units.meets(self.end) || !demand.overwrites && is_among(&self.kept))
    }

    fn claim(&mut self, demand: &Demand, register: Register) {
        let (units, input) = (self.file.units(register), self.input(demand, register));
        if demand.at_start {
            self.start |= units;
        }
        if demand.at_end {
            self.end |= units;
            self.kept.extend(input.filter(|_| !demand.overwrites));
        }
        if demand.overwrites {
            self.solution.overwritten |= units;
        }
        if let Some(input) = input.filter(|input| !self.solution.inputs.contains(input)) {
            self.solution.inputs.push(input);
        }
    }

    fn place(&mut self, index: usize, demand: &Demand, register: Register) {
        self.claim(demand, register);
        let Problem { operands, state, .. } = *self.problem;
        let partner =
            if let Access::Tied(input) = operands[index].access { Some(input.into()) } else { self.tied_result(index) };
        for index in partner.into_iter().chain([index]) {
            self.solution.registers[index] = self.file.aligned(register, operands[index].bank).unwrap_or(register);
            self.is_placed[index] = true;
            let is_open = |(other, is_placed): (&Operand, &bool)| other.value == operands[index].value && !is_placed;
            if let Some(position) = state.residents.iter().position(|resident| resident.value == operands[index].value)
            {
                let occupant = &mut self.occupants[position];
                occupant.is_waiting &= occupant.survives || operands.iter().zip(&self.is_placed).any(is_open);
            }
        }
    }

    /// The waiting residents that would have to leave a register for a demand.
    fn displaced_by(&self, demand: &Demand, register: Register) -> impl Iterator<Item = usize> {
        let units = self.file.units(register);
        let occupants = if units.meets(self.problem.state.occupied) { &self.occupants[..] } else { &[] };
        let in_the_way =
            (0..occupants.len()).filter(move |&own| occupants[own].is_waiting && occupants[own].units.meets(units));
        in_the_way.filter(move |&position| {
            let (occupant, resident) = (&occupants[position], &self.problem.state.residents[position]);
            let input = self.input(demand, register);
            let is_read_there = || {
                input.is_some_and(|(value, at)| (resident.value, resident.location) == (value, Location::Register(at)))
            };
            match occupant.survives {
                true => (demand.overwrites || !is_read_there()) && !self.is_displaced(position),
                false => demand.at_start && !is_read_there(),
            }
        })
    }

    fn is_displaced(&self, position: usize) -> bool {
        let register = self.problem.state.residents[position].location.register();
        register.is_some_and(|register| !self.is_available(&self.survivor_demand(position, register.bank), register))
    }

    /// Whether a resident will have to go to its colour in any case.
    fn is_due_to_move(&self, position: usize) -> bool {
        let (Problem { advice, state, point, .. }, Resident { piece, location, .. }) =
            (*self.problem, self.problem.state.residents[position]);
        let (Some(colour), Some(now)) = (advice.colour(piece), location.register()) else { return false };
        let is_wanted = || {
            let end = advice.ranges.pieces[piece].end.clamp(point, point + LOOKAHEAD);
            advice.colours.taken.any(point as usize..end as usize).meets(self.file.units(now))
        };
        !self.file.units(colour).meets(state.occupied) && (advice.ranges.pieces[piece].is_live_out || is_wanted())
    }

    /// What a register costs now, whatever comes later.
    fn moves(&self, demand: &Demand, register: Register) -> u32 {
        let is_missing = |input: (Virtual, Register)| {
            !self.problem.state.holds(input.0, input.1) && !self.solution.inputs.contains(&input)
        };
        let leaving = |position: usize| if self.is_due_to_move(position) { EARLY_MOVE } else { MOVE };
        let arriving = if self.input(demand, register).is_some_and(is_missing) { MOVE } else { 0 };
        arriving + self.displaced_by(demand, register).map(leaving).sum::<u32>()
    }

    /// The cost of each register that is available to a demand and passes a test.
    fn costs(&self, demand: &Demand, test: impl Fn(Register) -> bool) -> [u32; 64] {
        let (Problem { advice, point, .. }, bank) = (*self.problem, demand.bank);
        let registers = |set: u64| members(set).map(move |index| Register { bank, index });
        let possible =
            registers(demand.allowed).filter(|&register| self.is_available(demand, register) && test(register));
        let possible = possible.fold(0, |set, register| set | 1 << register.index);
        let (paid, mut costs) = (advice.preference.paid(bank, possible), [u32::MAX; 64]);
        let future = demand.lasting.map(|piece| {
            let vacant = self.file.avoiding(bank, possible, self.problem.state.occupied);
            let (longest, is_enough) = advice.longest_free(piece, point, bank, possible);
            let is_enough = is_enough && !advice.ranges.pieces[piece].is_live_out && !advice.colours.has_hints(piece);
            let colour = advice.colour(piece).and_then(|colour| self.file.aligned(colour, bank));
            (colour, longest, is_enough, advice.longest_free(piece, point, bank, vacant).0)
        });
        for register in registers(possible) {
            let has = |set: u64| set >> register.index & 1 == 1;
            let later = match future {
                _ if self.strategy == Strategy::Packed => {
                    costs[usize::from(register.index)] = 0;
                    continue;
                }
                None => 0,
                Some((colour, ..)) if colour == Some(register) => 0,
                Some((_, longest, true, _)) if has(longest) => 2,
                Some((_, longest, ..)) if has(longest) => MISSED_COLOUR,
                Some((.., longest_vacant)) if has(longest_vacant) => MISSED_COLOUR + 1,
                Some(_) => MISSED_COLOUR + 2,
            };
            costs[usize::from(register.index)] =
                self.moves(demand, register) + later + if has(paid) { 0 } else { FIRST_USE };
        }
        costs
    }

    fn choose(&self, demand: &Demand, test: impl Fn(Register) -> bool) -> Option<Register> {
        let Problem { advice, state, .. } = *self.problem;
        let obvious = match (demand.lasting, demand.input) {
            _ if self.strategy == Strategy::Packed => None,
            (Some(piece), _) => advice.colour(piece),
            (None, Some((value, _))) => state.find(value).and_then(|resident| resident.location.register()),
            (None, None) => None,
        };
        if let Some(register) = obvious.filter(|own| own.bank == demand.bank && demand.allowed >> own.index & 1 == 1)
            && self.is_available(demand, register)
            && self.displaced_by(demand, register).next().is_none()
            && (!demand.overwrites || self.moves(demand, register) == 0)
        {
            return Some(register);
        }
        let costs = self.costs(demand, test);
        let least = costs.iter().copied().min().filter(|&least| least != u32::MAX)?;
        let cheapest = (0..).zip(costs).fold(0u64, |set, (index, cost)| set | u64::from(cost == least) << index);
        advice.preference.choose(demand.bank, cheapest, 0)
    }

    /// Finds the cheapest registers in the order of a list, by dynamic programming over its members.
    fn place_list(&mut self, list: &List) -> Option<()> {
        // For each member and register, the least cost of the members up to it, and the register of the one before.
        let mut best = SmallVec::<[[(u32, u8); 64]; 4]>::new();
        for &member in &list.members {
            let costs = self.costs(&self.demand(member), |_| true);
            best.push(std::array::from_fn(|index| {
                let Some(earlier) = best.last() else { return (costs[index], 0) };
                let first = if list.order == Order::Consecutive { index.saturating_sub(1) } else { 0 };
                let (cost, before) =
                    (first..index).map(|before| (earlier[before].0, before as u8)).min().unwrap_or((u32::MAX, 0));
                (cost.saturating_add(costs[index]), before)
            }));
        }
        let (_, mut index) =
            (0..).zip(best.last()?).map(|(index, own)| (own.0, index)).min().filter(|own| own.0 != u32::MAX)?;
        for (&member, best) in list.members.iter().zip(&best).rev() {
            let demand = self.demand(member);
            self.place(member, &demand, Register { bank: demand.bank, index });
            index = best[usize::from(index)].1;
        }
        Some(())
    }

    /// Finds other registers for the values that cannot stay. One may displace values of other banks, which moves a
    /// wide value out of the only registers that a narrow one can have, and closes gaps between narrow ones.
    fn move_displaced(&mut self) {
        let residents = &self.problem.state.residents;
        let is_next = |solver: &Solver, position: usize| {
            let Occupant { units, survives, is_waiting } = solver.occupants[position];
            survives && is_waiting && units.meets(solver.start | solver.end) && solver.is_displaced(position)
        };
        while let Some(position) = (0..residents.len()).find(|&position| is_next(self, position)) {
            self.occupants[position].is_waiting = false;
            let Some(Register { bank, .. }) = residents[position].location.register() else { continue };
            let demand = self.survivor_demand(position, bank);
            let is_rival = |other: usize| {
                self.occupants[other].survives
                    && residents[other].location.register().is_some_and(|own| own.bank == bank)
            };
            if let Some(register) = self.choose(&demand, |register| !self.displaced_by(&demand, register).any(is_rival))
            {
                self.claim(&demand, register);
                self.solution.survivors[position] = Some(register);
            }
        }
    }

    fn keep_the_rest(&mut self) {
        for (position, resident) in self.problem.state.residents.iter().enumerate() {
            if !self.occupants[position].survives || !self.occupants[position].is_waiting {
                continue;
            }
            // One that was in memory stays where it is read, if it can.
            let read = self.solution.inputs.iter().filter(|input| input.0 == resident.value).map(|input| input.1);
            let mut intact = read.filter(|&register| !self.file.units(register).meets(self.solution.overwritten));
            self.solution.survivors[position] = resident.location.register().or_else(|| intact.next());
        }
    }
}
