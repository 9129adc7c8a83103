//! Colouring: promises each piece a register that nothing else is promised at any of its points.
//!
//! A table has the units that are taken at each point, which starts with the clobbers and the fixed operands. What a
//! bundle may have is then one sweep over its points. Since spilling has bounded the values at each point, all sweeps
//! together take time in proportion to the code.
//!
//! Bundles that span several blocks go first, the longest at the front, as they are the hardest to fit. The others follow
//! in the order of their definitions, which packs straight code without waste. Of the registers that are free, a bundle
//! takes the one that saves the most moves at its fixed operands and in its lists. If none is free throughout, it takes the
//! one that keeps its hottest edges free of moves, and the pieces that this leaves out try again.

use super::coalesce::Bundles;
use super::points::PointUnits;
use super::preference::Preference;
use super::ranges::{PieceId, Ranges};
use crate::analysis::Liveness;
use crate::code::Code;
use crate::instruction::{Access, Virtual};
use crate::lists::Lists;
use crate::operands::Operands;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{Order, Register, members};
use rulec_target::{RegisterFile, Units};
use smallvec::SmallVec;

/// What it costs to use one more register that must be saved, against a move that runs once for each call.
const FIRST_USE: f32 = 0.5;
/// The most lists that are weighed for one bundle, and the most pieces of another member that are looked at.
const MAX_LISTS: usize = 8;
const MAX_PARTNER: usize = 32;

pub struct Colours {
    pub registers: SecondaryMap<PieceId, Option<Register>>,
    /// For each point, the units that are clobbered, fixed or promised there.
    pub taken: PointUnits,
    hints: Lists<Hint>,
}

impl Colours {
    /// Whether some operand of a piece would not do with any register.
    pub fn has_hints(&self, piece: PieceId) -> bool {
        !self.hints.get(piece.index()).is_empty()
    }
}

/// What an operand asks of its piece.
#[derive(Clone, Copy)]
enum Hint {
    Fixed {
        point: u32,
        register: Register,
    },
    Within(u64),
    /// It is a member of a list of the instruction whose operands start at some index.
    Listed {
        list: u32,
        first_operand: u32,
        member: u8,
    },
}

struct Colourer<'a, 'p> {
    code: &'a Code,
    liveness: &'a Liveness,
    operands: &'a Operands,
    ranges: &'a Ranges,
    bundles: &'a Bundles<'a>,
    preference: &'a mut Preference<'p>,
    file: &'a RegisterFile,
    colours: Colours,
    /// For each point, the units that some bundle would like, which others avoid if they can.
    wished: PointUnits,
    /// For each leader of a bundle.
    is_done: Vec<bool>,
    /// The bundles that are next, last first.
    pending: Vec<Virtual>,
}

type Scores = [f32; 64];

pub fn run(
    code: &Code,
    liveness: &Liveness,
    operands: &Operands,
    ranges: &Ranges,
    bundles: &Bundles,
    preference: &mut Preference,
) -> Colours {
    let (taken, hints) = demands(preference, operands, ranges);
    let mut colourer = Colourer {
        code,
        liveness,
        operands,
        ranges,
        bundles,
        file: preference.file,
        wished: PointUnits::new(preference.file, 2 * operands.steps.items.len()),
        preference,
        colours: Colours { registers: SecondaryMap::with_capacity(ranges.pieces.len()), taken, hints },
        is_done: vec![false; code.banks.len()],
        pending: Vec::new(),
    };
    colourer.colours.registers.resize(ranges.pieces.len());
    // Each bundle is a rank above the number of its leader, since plain numbers sort fastest.
    let (mut global, mut local) = (Vec::new(), Vec::with_capacity(code.banks.len()));
    for leader in code.banks.keys().filter(|&value| !code.is_slot[value]) {
        let pieces = bundles.pieces(leader);
        let (Some(&first), Some(&last)) = (pieces.first(), pieces.last()) else { continue };
        colourer.note_wish(pieces);
        let (first, last) = (&ranges.pieces[first], &ranges.pieces[last]);
        let ranked = |rank: u32| u64::from(rank) << 32 | u64::from(leader.as_u32());
        if first.block == last.block && !first.is_live_in {
            local.push(ranked(first.start));
        } else {
            global.push(ranked(
                !pieces.iter().map(|&piece| ranges.pieces[piece].end - ranges.pieces[piece].start).sum::<u32>(),
            ));
        }
    }
    for mut order in [local, global] {
        order.sort_unstable();
        colourer.pending.extend(order.iter().rev().map(|&ranked| Virtual::from_u32(ranked as u32)));
    }
    while let Some(leader) = colourer.pending.pop() {
        if !std::mem::replace(&mut colourer.is_done[leader.index()], true) {
            colourer.bundle(leader);
        }
    }
    colourer.colours
}

/// The units that instructions take at each point, and the hints of each piece.
fn demands(preference: &mut Preference, operands: &Operands, ranges: &Ranges) -> (PointUnits, Lists<Hint>) {
    let (mut taken, mut hints) =
        (PointUnits::new(preference.file, 2 * operands.steps.items.len()), Vec::with_capacity(64));
    for (number, step) in (0u32..).zip(&operands.steps.items).filter(|(_, step)| !step.is_plain) {
        taken.add(2 * number as usize + 1..2 * number as usize + 2, step.clobbers);
        preference.note_use(step.clobbers);
        let pieces = &ranges.operands[step.operands.clone()];
        for (operand, (piece, _)) in operands.of(step).iter().zip(pieces) {
            if let Access::ReadFrom(register) | Access::WriteTo(register) = operand.access {
                let point = 2 * number + u32::from(operand.access.is_write());
                taken.add(point as usize..point as usize + 1, preference.file.units(register));
                hints.push((piece.as_u32(), Hint::Fixed { point, register }));
            } else if operand.within != u64::MAX {
                hints.push((piece.as_u32(), Hint::Within(operand.within)));
            }
        }
        for list in step.lists.clone() {
            for (member, &operand) in (0..).zip(&operands.lists[list].members) {
                let hint = Hint::Listed { list: list as u32, first_operand: step.operands.start as u32, member };
                hints.push((pieces[operand].0.as_u32(), hint));
            }
        }
    }
    (taken, Lists::dealt(ranges.pieces.len(), &hints))
}

impl Colourer<'_, '_> {
    fn bank(&self, piece: PieceId) -> u8 {
        self.code.banks[self.ranges.pieces[piece].value].unwrap_or(0)
    }

    fn points(&self, piece: PieceId) -> std::ops::Range<usize> {
        self.ranges.pieces[piece].start as usize..self.ranges.pieces[piece].end as usize
    }

    fn frequency(&self, piece: PieceId) -> f32 {
        self.code.blocks[self.ranges.pieces[piece].block].frequency
    }

    /// What is taken at a piece's points, other than by its own fixed operands.
    fn conflicts(&mut self, piece: PieceId) -> Units {
        let (points, hints, taken) =
            (self.points(piece), self.colours.hints.get(piece.index()), &mut self.colours.taken);
        let own = || {
            hints.iter().filter_map(|hint| match *hint {
                Hint::Fixed { point, register } => Some((point as usize, self.file.units(register))),
                _ => None,
            })
        };
        own().for_each(|(point, units)| taken.remove(point, units));
        let conflicts = taken.any(points);
        own().for_each(|(point, units)| taken.add(point..point + 1, units));
        conflicts
    }

    /// The registers that are free for all of some pieces of one bank.
    fn free(&mut self, pieces: &[PieceId]) -> u64 {
        let (bank, mut conflicts) = (self.bank(pieces[0]), Units::NONE);
        let mut rest = pieces;
        while let Some(hinted) = rest.iter().position(|&piece| self.colours.has_hints(piece)) {
            spans(self.ranges, &rest[..hinted]).for_each(|points| conflicts |= self.colours.taken.any(points));
            conflicts |= self.conflicts(rest[hinted]);
            rest = &rest[hinted + 1..];
        }
        spans(self.ranges, rest).for_each(|points| conflicts |= self.colours.taken.any(points));
        self.file.avoiding(bank, self.preference.usable(bank), conflicts)
    }

    fn note_wish(&mut self, pieces: &[PieceId]) {
        let fixed = pieces
            .iter()
            .flat_map(|&piece| self.colours.hints.get(piece.index()).iter().map(move |hint| (piece, hint)));
        let fixed = fixed.filter_map(|(piece, hint)| match *hint {
            Hint::Fixed { register, .. } => Some((self.frequency(piece), register)),
            _ => None,
        });
        if let Some((_, register)) = fixed.max_by(|first, second| first.0.total_cmp(&second.0))
            && self.free(pieces) >> register.index & 1 == 1
        {
            spans(self.ranges, pieces).for_each(|points| self.wished.add(points, self.file.units(register)));
        }
    }

    fn bundle(&mut self, leader: Virtual) {
        let pieces = self.bundles.pieces(leader);
        match self.free(pieces) {
            0 if pieces.len() > 1 => self.split(leader),
            free => {
                let scores = self.scores(pieces, |_| u64::MAX);
                if let Some(register) = self.choose(pieces, free, scores.as_ref()) {
                    self.promise(pieces, register);
                }
            }
        }
    }

    fn promise(&mut self, pieces: &[PieceId], register: Register) {
        let units = self.file.units(register);
        spans(self.ranges, pieces).for_each(|points| self.colours.taken.add(points, units));
        pieces.iter().for_each(|&piece| self.colours.registers[piece] = Some(register));
        self.preference.note_use(units);
    }

    fn choose(&self, pieces: &[PieceId], mut set: u64, scores: Option<&Scores>) -> Option<Register> {
        let bank = self.bank(pieces[0]);
        if let Some(scores) = scores {
            let paid = self.preference.paid(bank, set);
            let score = |index: u8| scores[usize::from(index)] - if paid >> index & 1 == 1 { 0.0 } else { FIRST_USE };
            let best = members(set).map(score).max_by(f32::total_cmp)?;
            set = members(set)
                .filter(|&index| score(index).total_cmp(&best).is_eq())
                .fold(0, |set, index| set | 1 << index);
        }
        let wished = match set.count_ones() {
            0 | 1 => Units::NONE,
            _ => spans(self.ranges, pieces).map(|points| self.wished.any(points)).collect(),
        };
        self.preference.choose(bank, set, self.file.avoiding(bank, set, wished))
    }

    /// The moves that each register would save at the operands of some pieces. `fits` gives the registers that a piece
    /// can have, by its position. `None` if all registers are alike.
    fn scores(&mut self, pieces: &[PieceId], fits: impl Fn(usize) -> u64) -> Option<Scores> {
        let (mut scores, mut lists) = (None, 0);
        for (position, &piece) in pieces.iter().enumerate() {
            for index in self.colours.hints.range(piece.index()) {
                let set = match self.colours.hints.items[index] {
                    Hint::Fixed { register, .. } => 1 << register.index,
                    Hint::Within(set) => set & self.preference.usable(self.bank(piece)),
                    Hint::Listed { .. } if lists == MAX_LISTS => continue,
                    Hint::Listed { list, first_operand, member } => {
                        lists += 1;
                        self.suiting_list(list as usize, first_operand as usize, member.into())
                    }
                };
                add(scores.get_or_insert([0.0; 64]), set & fits(position), self.frequency(piece));
            }
        }
        scores
    }

    /// The registers for one member of a list that leave the others a place. Those others are coloured next.
    fn suiting_list(&mut self, list: usize, first_operand: usize, member: usize) -> u64 {
        let list = &self.operands.lists[list];
        let mut sets = SmallVec::<[u64; 4]>::new();
        for (position, operand) in list.members.iter().map(|operand| first_operand + operand).enumerate() {
            let (piece, operand) = (self.ranges.operands[operand].0, &self.operands.all[operand]);
            let leader = self.bundles.leader(operand.value);
            let possible = match (self.colours.registers[piece], self.bundles.pieces(leader)) {
                _ if position == member => self.preference.usable(operand.bank),
                (Some(register), _) => 1 << register.index,
                (None, pieces) => {
                    self.pending.push(leader);
                    self.free(if pieces.len() <= MAX_PARTNER { pieces } else { std::slice::from_ref(&piece) })
                }
            };
            sets.push(possible & operand.within);
        }
        // The registers that can follow one of a set, and those that can come before one.
        let after =
            |set: u64| if list.order == Order::Consecutive { set << 1 } else { (set | set.wrapping_neg()) << 1 };
        let before = |set: u64| match list.order {
            Order::Consecutive => set >> 1,
            Order::Ascending => (u64::MAX >> 1).checked_shr(set.leading_zeros()).unwrap_or(0),
        };
        let suiting = |among: u64| {
            let from_first = sets[..member].iter().fold(u64::MAX, |possible, set| after(possible & set & among));
            let from_last =
                sets[member + 1..].iter().rev().fold(u64::MAX, |possible, set| before(possible & set & among));
            sets[member] & among & from_first & from_last
        };
        // If it can be helped, none of them is left only registers that must be saved.
        let bank = self.operands.all[first_operand + list.members[member]].bank;
        let paid = self.preference.paid(bank, self.preference.usable(bank));
        Some(suiting(paid)).filter(|&set| set != 0).unwrap_or_else(|| suiting(u64::MAX))
    }

    /// Colours a bundle that no one register is free for.
    fn split(&mut self, leader: Virtual) {
        let mut pieces = self.bundles.pieces(leader).to_vec();
        let mut fits: Vec<u64> = pieces.iter().map(|piece| self.free(std::slice::from_ref(piece))).collect();
        let mut edges = self.edges(&pieces);
        loop {
            let mut scores = self.scores(&pieces, |position| fits[position]).unwrap_or([0.0; 64]);
            for &(first, second, frequency) in &edges {
                add(&mut scores, fits[first] & fits[second], frequency);
                add(&mut scores, fits[first] ^ fits[second], -frequency);
            }
            let Some(register) = self.choose(&pieces, fits.iter().fold(0, |any, fit| any | fit), Some(&scores)) else {
                return;
            };
            // Where each piece that is left is among those.
            let mut positions = vec![None; pieces.len()];
            let mut left = 0;
            for position in 0..pieces.len() {
                if fits[position] >> register.index & 1 == 1 {
                    self.promise(&pieces[position..=position], register);
                } else if fits[position] != 0 {
                    (pieces[left], fits[left], positions[position]) = (pieces[position], fits[position], Some(left));
                    left += 1;
                }
            }
            if left == 0 {
                return;
            }
            pieces.truncate(left);
            fits.truncate(left);
            let renumbered =
                |(first, second, frequency): Edge| Some((positions[first]?, positions[second]?, frequency));
            edges = edges.into_iter().filter_map(renumbered).collect();
        }
    }

    /// The places where a value goes from one piece of a bundle to another.
    fn edges(&self, pieces: &[PieceId]) -> Vec<Edge> {
        let (all, mut edges) = (&self.ranges.pieces, Vec::new());
        let find = |piece: PieceId| {
            pieces
                .binary_search_by_key(&all[piece].start, |&own| all[own].start)
                .ok()
                .filter(|&found| pieces[found] == piece)
        };
        for (position, &id) in pieces.iter().enumerate() {
            let (piece, frequency) = (&all[id], self.frequency(id));
            edges.extend(piece.tied.expand().and_then(find).map(|input| (input, position, frequency)));
            for &from in self.liveness.predecessors(piece.block).iter().filter(|_| piece.is_live_in) {
                let block = &self.code.blocks[from];
                let supplied = self.liveness.supplied(block, piece.block, piece.value);
                let supplier = self.ranges.in_block(supplied, self.liveness.holder(from));
                edges.extend(supplier.and_then(find).map(|other| (other, position, frequency.min(block.frequency))));
            }
        }
        edges
    }
}

/// The points of some pieces. Those that adjoin make one span, which is quicker to sweep than its parts.
fn spans(ranges: &Ranges, pieces: &[PieceId]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let all = &ranges.pieces;
    let runs = pieces.chunk_by(|&first, &second| all[first].end == all[second].start);
    runs.map(|run| all[run[0]].start as usize..all[run[run.len() - 1]].end as usize)
}

/// The positions of two pieces, and how often control passes between them.
type Edge = (usize, usize, f32);

fn add(scores: &mut Scores, set: u64, amount: f32) {
    members(set).for_each(|index| scores[usize::from(index)] += amount);
}
