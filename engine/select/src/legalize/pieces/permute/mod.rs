//! Builds a piece out of the lanes of other pieces, by the rules for `shuffle` or else by following a plan.

mod rules;

pub(crate) use rules::search_for_shuffle;

use super::{half_of, halved, lanes};
use crate::builder::{Builder, Scalars};
use crate::permutes::catalogue::{FREE, LONGEST, bytes_type};
use crate::permutes::plan::{Goal, Plan, PlanStep, source_of};
use crate::permutes::planner::{Planner, half_length};
use rulec_dsl::{COST_UNIT, Type};
use rulec_rewrite::{Builder as _, Id};
use rules::Shuffle;
use std::sync::Arc;

/// The most pieces that one plan takes bytes from.
const MOST_SOURCES: usize = 8;

/// Where a lane comes from: a piece and a lane of it. `None` is a lane that may hold anything.
pub(super) type LaneSource = Option<(Id, u32)>;

/// A piece whose lanes come from the sources, which are all of one type with its lane type.
pub(super) fn permute(builder: &mut Builder, ty: Type, sources: &[LaneSource]) -> Id {
    if sources.iter().all(Option::is_none) {
        return builder.zero(ty);
    }
    let by_rules = rules::cheapest_by_rules(builder, ty, sources);
    let is_no_worse = |own: u32| own <= COST_UNIT || own <= search_cost(builder, ty, sources) * COST_UNIT;
    // Half of a vector is free only where its user can take it so, and that is as true of a rule's.
    if let Some((shuffle, _)) =
        by_rules.as_ref().filter(|(_, own)| is_no_worse(*own) && !is_identity(builder, ty, sources))
    {
        let node = shuffle.node(&mut builder.graph, builder.operations.shuffle);
        return builder.add(node);
    }
    let (first, cost) = (builder.graph.class_count(), search_cost(builder, ty, sources));
    let (piece, opcode) = (search_for_permutes(builder, ty, sources), builder.operations.shuffle);
    builder.graph.note_search(first, (cost * COST_UNIT, by_rules.map(|(_, own)| own)), |graph| {
        let add = |shuffle: Shuffle| {
            let node = shuffle.node(graph, opcode);
            graph.add_verbatim(node)
        };
        Shuffle::orders(ty, sources).into_iter().map(add).collect()
    });
    piece
}

fn is_identity(builder: &Builder, ty: Type, sources: &[LaneSource]) -> bool {
    let Some(&(whole, _)) = sources.iter().flatten().next() else { return false };
    let stays = |(index, source): (u32, &LaneSource)| source.is_none_or(|source| source == (whole, index));
    builder.graph.ty(whole) == ty && (0..).zip(sources).all(stays)
}

fn search_for_permutes(builder: &mut Builder, ty: Type, sources: &[LaneSource]) -> Id {
    let Some((plan, pieces)) = find_plan(builder, ty, sources) else {
        let rest = builder.undefined(ty);
        return move_lanes(builder, rest, sources);
    };
    let result = follow(builder, &plan, ty.element(), &pieces);
    builder.reinterpret(result, ty)
}

fn search_cost(builder: &Builder, ty: Type, sources: &[LaneSource]) -> u32 {
    find_plan(builder, ty, sources).map_or(2 * sources.iter().flatten().count() as u32, |(plan, _)| plan.cost)
}

/// In sixteenths of an instruction.
pub(super) fn permute_cost(builder: &Builder, ty: Type, sources: &[LaneSource]) -> u32 {
    let by_search = search_cost(builder, ty, sources) * COST_UNIT;
    rules::cheapest_by_rules(builder, ty, sources).map_or(by_search, |(_, by_rules)| by_rules.min(by_search))
}

/// A plan, and the pieces that are its sources.
fn find_plan(builder: &Builder, ty: Type, sources: &[LaneSource]) -> Option<(Arc<Plan>, Scalars)> {
    let mut pieces = Scalars::new();
    for (piece, _) in sources.iter().flatten() {
        if !pieces.contains(piece) {
            pieces.push(*piece);
        }
    }
    let lengths = [ty, builder.graph.ty(*pieces.first()?)].map(|ty| ty.bytes() as usize);
    let suits = |length: &usize| *length <= LONGEST && builder.vocabulary.is_piece(bytes_type(*length as u8));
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
    let (rules, operations) = (&builder.target.rules, builder.operations);
    let planner = Planner {
        permutes: &builder.vocabulary.permutes,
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
fn viewed(builder: &mut Builder, piece: Id, element: Type) -> Id {
    let ty = Type { lanes: (builder.graph.ty(piece).total_bits() / element.bits) as u16, ..element };
    builder.reinterpret(piece, ty)
}

/// The result may have any lanes. Those of the sources are kept where they can be, so that no cast hides a half.
fn follow(builder: &mut Builder, plan: &Plan, element: Type, sources: &[Id]) -> Id {
    let mut inputs: Scalars = plan.inputs.iter().map(|_| sources[0]).collect();
    for (position, input) in &plan.inputs {
        inputs[*position] = follow(builder, input, element, sources);
    }
    let (operations, byte) = (builder.operations, Type::int(8));
    let is_bytewise = matches!(plan.step, PlanStep::Permute(_) | PlanStep::Blend(..) | PlanStep::Lookup(_));
    if is_bytewise {
        inputs.iter_mut().for_each(|input| *input = viewed(builder, *input, byte));
    }
    match plan.step {
        PlanStep::Anything(length) => builder.undefined(bytes_type(length)),
        PlanStep::Source(source) => sources[usize::from(source)],
        PlanStep::Half { upper } => {
            let has_half = builder.vocabulary.is_piece(halved(builder.graph.ty(inputs[0])));
            let whole = if has_half { inputs[0] } else { viewed(builder, inputs[0], byte) };
            half_of(builder, whole, upper)
        }
        PlanStep::SetHalf { upper } => {
            let whole = viewed(builder, inputs[0], builder.graph.ty(inputs[1]).element());
            let opcode = if upper { operations.set_upper } else { operations.set_lower };
            builder.build(opcode, builder.graph.ty(whole), &[whole, inputs[1]])
        }
        PlanStep::Permute(index) => {
            let permute = &builder.vocabulary.permutes.all(&builder.target.rules)[index];
            for bits in &permute.constants {
                inputs.push(builder.graph.constant(Type::int(bits.width()), bits.clone().into()));
            }
            builder.build(permute.opcode, permute.ty, &inputs)
        }
        PlanStep::Blend(first, second) => {
            // A byte that does not matter follows the one in the other half.
            let takes = |goal: Goal, at: u8| goal.bytes[usize::from(at)] != FREE;
            let chosen = |at| takes(first, at) || !takes(second, at) && takes(first, at ^ (first.length / 2));
            let mask = byte_constant(builder, (0..first.length).map(|at| -i64::from(chosen(at))));
            builder.build(operations.select_mask, bytes_type(first.length), &[mask, inputs[0], inputs[1]])
        }
        PlanStep::Lookup(goal) => look_up(builder, goal, inputs),
        PlanStep::Moves(goal) => {
            let lane = |&byte: &u8| {
                let index = u32::from(byte) % LONGEST as u32 / element.bytes();
                (byte != FREE).then(|| (sources[usize::from(source_of(byte))], index))
            };
            let lanes: Vec<LaneSource> = goal.bytes.iter().step_by(element.bytes() as usize).map(lane).collect();
            let base = viewed(builder, inputs[0], element);
            move_lanes(builder, base, &lanes)
        }
    }
}

fn move_lanes(builder: &mut Builder, base: Id, sources: &[LaneSource]) -> Id {
    let moved = (0..).zip(sources).filter_map(|(index, source)| Some((index, (*source)?)));
    moved.fold(base, |piece, (index, (from, lane))| {
        let lane = lanes::get_lane(builder, from, lane);
        lanes::set_lane(builder, piece, lane, index)
    })
}

fn byte_constant(builder: &mut Builder, bytes: impl Iterator<Item = i64>) -> Id {
    let bytes: Scalars = bytes.map(|byte| builder.graph.number(Type::int(8), byte)).collect();
    lanes::piece_from(builder, bytes_type(bytes.len() as u8), &bytes)
}

fn look_up(builder: &mut Builder, goal: Goal, mut tables: Scalars) -> Id {
    let opcode = if tables.len() == 1 { builder.operations.lookup } else { builder.operations.lookup_in_two };
    let (first, length) = (goal.sources()[0], i64::from(builder.graph.ty(tables[0]).lanes));
    let index = |&byte: &u8| match byte {
        FREE => 0,
        _ => i64::from(source_of(byte) != first) * length + i64::from(byte) % LONGEST as i64,
    };
    tables.push(byte_constant(builder, goal.bytes[..goal.length.into()].iter().map(index)));
    builder.build(opcode, bytes_type(goal.length), &tables)
}
