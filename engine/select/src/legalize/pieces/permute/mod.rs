//! Builds a piece out of the lanes of other pieces, by the rules for `shuffle` or else by following a plan.

#[path = "../../../permutes/catalogue.rs"]
mod catalogue;
#[path = "../../../permutes/plan.rs"]
mod plan;
#[path = "../../../permutes/planner.rs"]
mod planner;
mod rules;
#[path = "../../../permutes/search.rs"]
mod search;

pub(in super::super) use planner::Permutes;

use super::super::{Scalars, Translator};
use super::halved;
use catalogue::{FREE, LONGEST, bytes_type};
use plan::{Goal, Plan, Step, source_of};
use planner::{Planner, half_length};
use rulec_dsl::{COST_UNIT, Type};
use rulec_rewrite::{Builder, Id};
use rules::Shuffle;
use std::sync::Arc;

/// The most pieces that one plan takes bytes from.
const MOST_SOURCES: usize = 8;

/// Where a lane comes from: a piece and a lane of it. `None` is a lane that may hold anything.
pub(super) type Source = Option<(Id, u32)>;

impl Translator<'_, '_> {
    /// A piece whose lanes come from the sources, which are all of one type with its lane type.
    pub(super) fn permute(&mut self, ty: Type, sources: &[Source]) -> Id {
        if sources.iter().all(Option::is_none) {
            return self.zero(ty);
        }
        let (cost, by_rules) = (self.search_cost(ty, sources), self.cheapest_by_rules(ty, sources));
        // Half of a vector is free only where its user can take it so, and that is as true of a rule's.
        if let Some((shuffle, _)) =
            by_rules.as_ref().filter(|(_, own)| *own <= cost.max(1) * COST_UNIT && !self.is_identity(ty, sources))
        {
            let node = shuffle.node(&mut self.graph, self.operations.shuffle);
            return self.add(node);
        }
        let first = self.graph.class_count();
        let (piece, opcode) = (self.search_for_permutes(ty, sources), self.operations.shuffle);
        self.graph.note_search(first, (cost * COST_UNIT, by_rules.map(|(_, own)| own)), |graph| {
            let add = |shuffle: Shuffle| {
                let node = shuffle.node(graph, opcode);
                graph.add_verbatim(node)
            };
            Shuffle::orders(ty, sources).into_iter().map(add).collect()
        });
        piece
    }

    fn is_identity(&self, ty: Type, sources: &[Source]) -> bool {
        self.plan(ty, sources).is_some_and(|(plan, _)| matches!(plan.step, Step::Source(_)))
    }

    fn search_for_permutes(&mut self, ty: Type, sources: &[Source]) -> Id {
        let Some((plan, pieces)) = self.plan(ty, sources) else {
            let rest = self.undefined(ty);
            return self.move_lanes(rest, sources);
        };
        let result = self.follow(&plan, ty.element(), &pieces);
        self.reinterpret(result, ty)
    }

    fn search_cost(&self, ty: Type, sources: &[Source]) -> u32 {
        self.plan(ty, sources).map_or(2 * sources.iter().flatten().count() as u32, |(plan, _)| plan.cost)
    }

    /// In sixteenths of an instruction.
    pub(super) fn permute_cost(&self, ty: Type, sources: &[Source]) -> u32 {
        let by_search = self.search_cost(ty, sources) * COST_UNIT;
        self.cheapest_by_rules(ty, sources).map_or(by_search, |(_, by_rules)| by_rules.min(by_search))
    }

    /// A plan, and the pieces that are its sources.
    fn plan(&self, ty: Type, sources: &[Source]) -> Option<(Arc<Plan>, Scalars)> {
        let mut pieces = Scalars::new();
        for (piece, _) in sources.iter().flatten() {
            pieces.extend((!pieces.contains(piece)).then_some(*piece));
        }
        let lengths = [ty, self.graph.ty(*pieces.first()?)].map(|ty| ty.bytes() as usize);
        let suits = |length: &usize| *length <= LONGEST && self.is_piece(bytes_type(*length as u8));
        if pieces.len() > MOST_SOURCES || !lengths.iter().all(suits) {
            return None;
        }
        let ([length, source_length], width) = (lengths.map(|length| length as u8), ty.element().bytes() as usize);
        let mut goal = Goal::free(length);
        for (bytes, source) in goal.bytes.chunks_mut(width).zip(sources) {
            let Some((piece, lane)) = source else { continue };
            let start = pieces.iter().position(|known| known == piece)? * LONGEST + *lane as usize * width;
            bytes.iter_mut().zip(start as u8..).for_each(|(byte, place)| *byte = place);
        }
        let (rules, operations) = (&self.target.rules, self.operations);
        let planner = Planner {
            permutes: &self.vocabulary.permutes,
            rules,
            source_length,
            lane_bytes: width as u8,
            half_length: half_length(rules).filter(|_| rules.has_lowering(operations.set_lower)),
            tables: [operations.lookup, operations.lookup_in_two]
                .into_iter()
                .take_while(|op| rules.has_lowering(*op))
                .count(),
        };
        Some((planner.plan(goal), pieces))
    }

    /// The bits of a piece, in lanes of another type.
    fn viewed(&mut self, piece: Id, element: Type) -> Id {
        let ty = Type { lanes: (self.graph.ty(piece).total_bits() / element.bits) as u16, ..element };
        self.reinterpret(piece, ty)
    }

    /// The result may have any lanes. Those of the sources are kept where they can be, so that no cast hides a half.
    fn follow(&mut self, plan: &Plan, element: Type, sources: &[Id]) -> Id {
        let mut inputs: Scalars = plan.inputs.iter().map(|_| sources[0]).collect();
        for (position, input) in &plan.inputs {
            inputs[*position] = self.follow(input, element, sources);
        }
        let (operations, byte) = (self.operations, Type::int(8));
        let is_bytewise = matches!(plan.step, Step::Permute(_) | Step::Blend(..) | Step::Lookup(_));
        if is_bytewise {
            inputs.iter_mut().for_each(|input| *input = self.viewed(*input, byte));
        }
        match plan.step {
            Step::Anything(length) => self.undefined(bytes_type(length)),
            Step::Source(source) => sources[usize::from(source)],
            Step::Half { upper } => {
                let has_half = self.is_piece(halved(self.graph.ty(inputs[0])));
                let whole = if has_half { inputs[0] } else { self.viewed(inputs[0], byte) };
                self.half(whole, upper)
            }
            Step::SetHalf { upper } => {
                let whole = self.viewed(inputs[0], self.graph.ty(inputs[1]).element());
                let opcode = if upper { operations.set_upper } else { operations.set_lower };
                self.build(opcode, self.graph.ty(whole), &[whole, inputs[1]])
            }
            Step::Permute(index) => {
                let permute = &self.vocabulary.permutes.all(&self.target.rules)[index];
                for bits in &permute.constants {
                    inputs.push(self.graph.constant(Type::int(bits.width()), bits.clone().into()));
                }
                self.build(permute.opcode, permute.ty, &inputs)
            }
            Step::Blend(first, second) => {
                // A byte that does not matter follows the one in the other half.
                let takes = |goal: Goal, at: u8| goal.bytes[usize::from(at)] != FREE;
                let chosen = |at| takes(first, at) || !takes(second, at) && takes(first, at ^ (first.length / 2));
                let mask = self.byte_constant((0..first.length).map(|at| -i64::from(chosen(at))));
                self.build(operations.select_mask, bytes_type(first.length), &[mask, inputs[0], inputs[1]])
            }
            Step::Lookup(goal) => self.look_up(goal, inputs),
            Step::Moves(goal) => {
                let lane = |&byte: &u8| {
                    let index = u32::from(byte) % LONGEST as u32 / element.bytes();
                    (byte != FREE).then(|| (sources[usize::from(source_of(byte))], index))
                };
                let lanes: Vec<Source> = goal.bytes.iter().step_by(element.bytes() as usize).map(lane).collect();
                let base = self.viewed(inputs[0], element);
                self.move_lanes(base, &lanes)
            }
        }
    }

    fn move_lanes(&mut self, base: Id, sources: &[Source]) -> Id {
        let moved = (0..).zip(sources).filter_map(|(index, source)| Some((index, (*source)?)));
        moved.fold(base, |piece, (index, (from, lane))| {
            let lane = self.get_lane(from, lane);
            self.set_lane(piece, lane, index)
        })
    }

    fn byte_constant(&mut self, bytes: impl Iterator<Item = i64>) -> Id {
        let bytes: Scalars = bytes.map(|byte| self.graph.number(Type::int(8), byte)).collect();
        self.piece_from(bytes_type(bytes.len() as u8), &bytes)
    }

    fn look_up(&mut self, goal: Goal, mut tables: Scalars) -> Id {
        let opcode = if tables.len() == 1 { self.operations.lookup } else { self.operations.lookup_in_two };
        let (first, length) = (goal.sources()[0], i64::from(self.graph.ty(tables[0]).lanes));
        let index = |&byte: &u8| match byte {
            FREE => 0,
            _ => i64::from(source_of(byte) != first) * length + i64::from(byte) % LONGEST as i64,
        };
        tables.push(self.byte_constant(goal.bytes[..goal.length.into()].iter().map(index)));
        self.build(opcode, bytes_type(goal.length), &tables)
    }
}
