//! Builds a piece out of the lanes of other pieces: by the target's permutes, by a table lookup, or lane by lane.

mod catalogue;
mod search;

use super::super::{Scalars, Translator};
use catalogue::{FREE, LONGEST, Permute, bytes_type, catalogue};
use rulec_dsl::{Library, Type};
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;
use search::{Goal, Plan, Search, Step, moves_units};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most pieces that one search takes bytes from.
const MOST_SOURCES: usize = 4;
/// How many half instructions a search may spend: on a vector of up to four units, whose goals are few, and on others.
const LIMITS: [u32; 2] = [8, 4];

/// Where a lane comes from: a piece and a lane of it. `None` is a lane that may hold anything.
pub(super) type Source = Option<(Id, u32)>;

/// A target's permutes, found when a module first needs them, and what has been searched with them.
#[derive(Default)]
pub(in super::super) struct Permutes {
    all: OnceLock<Vec<Permute>>,
    searches: Mutex<FxHashMap<(usize, u8), Search>>,
}

impl Permutes {
    fn all(&self, library: &Library) -> &[Permute] {
        self.all.get_or_init(|| catalogue(library))
    }

    fn plan(&self, library: &Library, goal: Goal, source_length: u8) -> Option<Arc<Plan>> {
        let (permutes, length) = (self.all(library), usize::from(goal.length));
        let unit = [4, 2].into_iter().find(|unit| moves_units(&goal.bytes[..length], *unit)).unwrap_or(1);
        let limit = LIMITS[usize::from(length.max(source_length.into()) / unit > 4)];
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search =
            searches.entry((unit, source_length)).or_insert_with(|| Search::new(permutes, unit, source_length));
        search.cheapest(permutes, goal, limit)
    }
}

impl Translator<'_, '_> {
    /// A piece whose lanes come from the sources, which are all of one type with its lane type.
    pub(super) fn permute(&mut self, ty: Type, sources: &[Source]) -> Id {
        let Some(first) = sources.iter().flatten().copied().next() else { return self.zero(ty) };
        let in_place = (0..).zip(sources).all(|(index, source)| source.is_none_or(|source| source == (first.0, index)));
        if in_place && self.graph.ty(first.0) == ty {
            return first.0;
        }
        self.permute_bytes(ty, sources).unwrap_or_else(|| {
            let lanes = sources.iter().map(|source| source.unwrap_or(first));
            let lanes: Scalars = lanes.map(|(piece, lane)| self.get_lane(piece, lane)).collect();
            self.piece_from(ty, &lanes)
        })
    }

    fn permute_bytes(&mut self, ty: Type, sources: &[Source]) -> Option<Id> {
        let mut pieces = Scalars::new();
        for (piece, _) in sources.iter().flatten() {
            pieces.extend((!pieces.contains(piece)).then_some(*piece));
        }
        let lengths = [ty, self.graph.ty(pieces[0])].map(|ty| ty.bytes() as usize);
        let suits = |length: &usize| *length <= LONGEST && self.vocabulary.is_legal(bytes_type(*length as u8));
        if pieces.len() > MOST_SOURCES || !lengths.iter().all(suits) {
            return None;
        }
        let ([length, source_length], width) = (lengths.map(|length| length as u8), ty.element().bytes() as usize);
        let mut goal = Goal { bytes: [FREE; LONGEST], length };
        for (bytes, source) in goal.bytes.chunks_mut(width).zip(sources) {
            let Some((piece, lane)) = source else { continue };
            let start = pieces.iter().position(|known| known == piece)? * LONGEST + *lane as usize * width;
            bytes.iter_mut().zip(start as u8..).for_each(|(byte, place)| *byte = place);
        }
        pieces.iter_mut().for_each(|piece| *piece = self.reinterpret(*piece, bytes_type(source_length)));
        let result = match self.vocabulary.permutes.plan(&self.target.rules.library, goal, source_length) {
            Some(plan) => self.follow(&plan, length, &pieces),
            None => self.look_up(goal, &pieces)?,
        };
        Some(self.reinterpret(result, ty))
    }

    fn follow(&mut self, plan: &Plan, length: u8, sources: &[Id]) -> Id {
        match &plan.step {
            Step::Anything => self.build(self.operations.undefined, bytes_type(length), &[]),
            Step::Source(source) => sources[usize::from(*source)],
            Step::Permute(index, inputs) => {
                let permute = &self.vocabulary.permutes.all(&self.target.rules.library)[*index];
                let mut operands: Scalars = inputs.iter().map(|_| sources[0]).collect();
                for (position, input) in inputs {
                    operands[*position] = self.follow(input, permute.inputs[*position].0, sources);
                }
                let constant = permute.constant.clone();
                operands.extend(constant.map(|bits| self.graph.constant(Type::int(bits.width()), bits.into())));
                self.build(permute.opcode, permute.ty, &operands)
            }
        }
    }

    fn look_up(&mut self, goal: Goal, sources: &[Id]) -> Option<Id> {
        let opcode = *[self.operations.lookup, self.operations.lookup_in_two].get(sources.len() - 1)?;
        if !self.target.rules.has_lowering(opcode) {
            return None;
        }
        let (ty, table) = (bytes_type(goal.length), i64::from(self.graph.ty(sources[0]).lanes));
        let index = |&byte: &u8| {
            if byte == FREE { 0 } else { i64::from(byte) / LONGEST as i64 * table + i64::from(byte) % LONGEST as i64 }
        };
        let indexes: Scalars =
            goal.bytes[..goal.length.into()].iter().map(|byte| self.graph.number(ty.element(), index(byte))).collect();
        let operands: Scalars = sources.iter().copied().chain([self.piece_from(ty, &indexes)]).collect();
        Some(self.build(opcode, ty, &operands))
    }
}
