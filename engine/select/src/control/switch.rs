//! Turns a `switch` into a balanced tree of comparisons, whose leaves are ranges, bit tests and jump tables.
//!
//! The cases are sorted, and neighbours with one destination are joined into ranges. The ranges are then grouped
//! greedily into *clusters*: a dense stretch is a jump table, and a stretch within one word that has one destination is
//! a test of a bit in a mask. A binary search narrows the clusters down to a few, which are tried likeliest first.
//!
//! ```text
//! 1, 2, 3 -> a      100, 102, 105 -> b      1000 .. 1005 -> c, d, e, f, g, h
//! x - 1 <u 3        1 << (x - 100) & 0x25   table[x - 1000]
//! ```

use super::Successors;
use super::branch::{self, EXPECTED_WEIGHT, weighted};
use crate::builder::{Builder, Extension, MemoryRef, edge_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::value;
use crate::skeleton::{Edge, JumpTable};
use rulec_dsl::Type;
use rulec_ir::{self as ir, IntPredicate, Kind};
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

const FEWEST_TABLE_RANGES: usize = 5;
const MOST_ENTRIES_PER_RANGE: u64 = 10;
/// A table is given up once it would take more than so many further ranges to make it dense enough.
const LOOKAHEAD: usize = 64;
const FEWEST_BIT_TEST_RANGES: usize = 3;

/// Up to this many clusters are tried one after another.
const LONGEST_CHAIN: usize = 3;

/// The position of the default among the destinations.
const DEFAULT: usize = 0;

/// The signed values from `low` to `high`, which have one destination.
#[derive(Clone, Copy)]
struct Cases {
    low: i64,
    high: i64,
    destination: usize,
    weight: u64,
}

impl Cases {
    fn counted_from(&self, start: i64) -> RangeInclusive<u64> {
        self.low.abs_diff(start)..=self.high.abs_diff(start)
    }
}

/// Ranges that one test tells apart: a lone range, several with one destination, or those of a jump table.
type Cluster<'c> = &'c [Cases];

struct Switch {
    value: Id,
    destinations: Vec<Edge>,
    default_weight: u64,
    default_unreachable: bool,
}

fn bounds(cluster: Cluster) -> (i64, i64) {
    (cluster[0].low, cluster[cluster.len() - 1].high)
}

/// One less than the number of values from the first range to the last.
fn spread(cluster: Cluster) -> u64 {
    let (low, high) = bounds(cluster);
    high.abs_diff(low)
}

fn weight(clusters: &[Cluster]) -> u64 {
    clusters.iter().copied().flatten().map(|cases| cases.weight).sum()
}

fn is_bit_test(cluster: Cluster, word: Type) -> bool {
    spread(cluster) < word.bits.min(64).into() && cluster.iter().all(|each| each.destination == cluster[0].destination)
}

/// Sorts the cases that do not lead to the default, and joins neighbours that have one destination.
fn join_ranges(ranges: &mut Vec<Cases>) {
    ranges.retain(|cases| cases.destination != DEFAULT);
    ranges.sort_unstable_by_key(|cases| cases.low);
    ranges.dedup_by(|next, cases| {
        let joins = next.destination == cases.destination && next.low.abs_diff(cases.high) == 1;
        if joins {
            (cases.high, cases.weight) = (next.high, cases.weight + next.weight);
        }
        joins
    });
}

/// Groups sorted ranges greedily, taking the longest cluster that starts at each.
fn clusters(mut ranges: &[Cases], word: Type, allows_tables: bool) -> Vec<Cluster<'_>> {
    let mut clusters = Vec::new();
    while !ranges.is_empty() {
        let entries = |count: usize| MOST_ENTRIES_PER_RANGE * count as u64;
        let tables = (FEWEST_TABLE_RANGES..=ranges.len())
            .take_while(|&count| {
                allows_tables && spread(&ranges[..count]) < entries(ranges.len().min(count + LOOKAHEAD))
            })
            .filter(|&count| spread(&ranges[..count]) < entries(count));
        let tests = (FEWEST_BIT_TEST_RANGES..=ranges.len()).take_while(|&count| is_bit_test(&ranges[..count], word));
        let (cluster, rest) = ranges.split_at(tables.chain(tests).max().unwrap_or(1));
        clusters.push(cluster);
        ranges = rest;
    }
    clusters
}

pub(crate) fn lower_switch(builder: &mut Builder, successors: &mut Successors, data: &ir::InstructionData) -> Result {
    let (mut destinations, mut positions) = (Vec::new(), FxHashMap::default());
    for &to in &data.blocks {
        if *positions.entry(to).or_insert(destinations.len()) == destinations.len() {
            destinations.push(successors.conditional_edge(builder, to)?);
        }
    }
    let value = value::scalar(builder, data.operands[0])?;
    if builder.graph.ty(value).bits > i64::BITS {
        for (case, to) in data.incoming().skip(1) {
            let (case, next) = (value::scalar(builder, case)?, builder.blocks.create());
            let found = builder.compare(IntPredicate::Eq, value, case);
            builder.branch(found, weighted(&destinations[positions[&to]], 0), edge_to(next));
            builder.blocks.begin(next);
        }
        builder.blocks.jump(weighted(&destinations[DEFAULT], 0));
    } else {
        switch_by_ranges(builder, data, value, destinations, &positions)?;
    }
    Ok(())
}

/// `positions` are those of the successors among the destinations.
fn switch_by_ranges(
    builder: &mut Builder,
    data: &ir::InstructionData,
    value: Id,
    destinations: Vec<Edge>,
    positions: &FxHashMap<ir::Block, usize>,
) -> Result {
    let input = builder.input;
    let (bits, word) = (builder.graph.ty(value).bits, builder.vocabulary.word);
    let ty = if bits <= word.bits { word } else { Type::int(i64::BITS) };
    let extended = bits < ty.bits && !input.stays_signed(bits);
    let weights = case_weights(input, data);
    let mut ranges = Vec::new();
    for ((case, to), &weight) in data.incoming().zip(&weights).skip(1) {
        let number = case.as_constant().and_then(|case| match extended {
            true => input.pools.as_u64(case).map(u64::cast_signed),
            false => input.pools.as_i64(case),
        });
        let Some(number) = number else { return unsupported("a case that is not a number") };
        ranges.push(Cases { low: number, high: number, destination: positions[&to], weight });
    }
    join_ranges(&mut ranges);
    let first_default = input.function[data.blocks[0]].instructions.first();
    let switch = Switch {
        value: builder.resize(value, ty, if extended { Extension::Zero } else { Extension::Sign }),
        destinations,
        default_weight: weights[0],
        default_unreachable: first_default.is_some_and(|&first| input.function[first].kind == Kind::Unreachable),
    };
    let largest = i64::MAX >> (i64::BITS - bits - u32::from(extended));
    let clusters = clusters(&ranges, word, !input.is_set("no-jump-tables"));
    search(builder, &switch, &clusters, (if extended { 0 } else { !largest }, largest));
    Ok(())
}

/// The weights of the default and of each case, which are all 0 if nothing is known.
fn case_weights(input: &Input, data: &ir::InstructionData) -> Vec<u64> {
    branch::profile(input, data).unwrap_or_else(|| {
        let Some(expected) = branch::expected_value(input, data.operands[0]) else { return vec![0; data.blocks.len()] };
        let is_expected = |&case: &ir::Value| input.literal(case) == Some(expected);
        let mut weights = vec![1; data.blocks.len()];
        weights[data.operands.iter().position(is_expected).unwrap_or(0)] = EXPECTED_WEIGHT;
        weights
    })
}

/// Finds the cluster of a value that is known to lie within bounds.
fn search(builder: &mut Builder, switch: &Switch, clusters: &[Cluster], (lowest, highest): (i64, i64)) {
    if clusters.len() > LONGEST_CHAIN {
        let (below, above) = clusters.split_at(clusters.len() / 2);
        let (pivot, left, right) = (above[0][0].low, builder.blocks.create(), builder.blocks.create());
        let is_below = builder.compare_with_number(IntPredicate::Slt, switch.value, pivot);
        builder.branch(is_below, weighted(&edge_to(left), weight(below)), weighted(&edge_to(right), weight(above)));
        builder.blocks.begin(left);
        search(builder, switch, below, (lowest, pivot - 1));
        builder.blocks.begin(right);
        return search(builder, switch, above, (pivot, highest));
    }
    let default = &switch.destinations[DEFAULT];
    if clusters.is_empty() {
        return builder.blocks.jump(weighted(default, 0));
    }
    let mut chain = clusters.to_vec();
    chain.sort_by_key(|&cluster| std::cmp::Reverse((weight(&[cluster]), cluster.len())));
    for (position, &cluster) in chain.iter().enumerate() {
        let rest = &chain[position + 1..];
        if bounds(cluster) == (lowest, highest) || rest.is_empty() && switch.default_unreachable {
            return enter(builder, switch, cluster);
        }
        let next = (!rest.is_empty()).then(|| builder.blocks.create());
        let inner = (cluster.len() > 1).then(|| builder.blocks.create());
        let inside = is_within(builder, switch.value, bounds(cluster), (lowest, highest));
        let hit = weighted(inner.map(edge_to).as_ref().unwrap_or(&switch.destinations[cluster[0].destination]), 0);
        let miss = weighted(next.map(edge_to).as_ref().unwrap_or(default), weight(rest) + switch.default_weight);
        match weight(&[cluster]) {
            // A table stands for many destinations, and the other side for one.
            0 if inner.is_some() => builder.branch(inside, weighted(&hit, cluster.len() as u64), weighted(&miss, 1)),
            known => builder.branch(inside, weighted(&hit, known), miss),
        }
        if let Some(inner) = inner {
            builder.blocks.begin(inner);
            enter(builder, switch, cluster);
        }
        if let Some(next) = next {
            builder.blocks.begin(next);
        }
    }
}

fn is_within(builder: &mut Builder, value: Id, (low, high): (i64, i64), (lowest, highest): (i64, i64)) -> Id {
    if low == high {
        builder.compare_with_number(IntPredicate::Eq, value, low)
    } else if low == lowest {
        builder.compare_with_number(IntPredicate::Slt, value, high + 1)
    } else if high == highest {
        builder.compare_with_number(IntPredicate::Sgt, value, low - 1)
    } else {
        let index = builder.offset(value, low.wrapping_neg());
        builder.compare_with_number(IntPredicate::Ult, index, high.wrapping_sub(low).wrapping_add(1))
    }
}

/// Finds the destination of a value that lies within a cluster.
fn enter(builder: &mut Builder, switch: &Switch, cluster: Cluster) {
    let (low, word) = (cluster[0].low, builder.vocabulary.word);
    let first = &switch.destinations[cluster[0].destination];
    if cluster.len() == 1 {
        return builder.blocks.jump(weighted(first, 0));
    }
    let index = builder.offset(switch.value, low.wrapping_neg());
    if !is_bit_test(cluster, word) {
        return jump_through_table(builder, switch, cluster, index);
    }
    let bits = cluster.iter().flat_map(|cases| cases.counted_from(low));
    let mask = builder.graph.number(word, bits.fold(0, |mask, bit| mask | 1 << bit));
    let (one, index) = (builder.graph.number(word, 1), builder.resize(index, word, Extension::Zero));
    let bit = builder.binary(builder.operations.shl, one, index);
    let bit = builder.binary(builder.operations.and, bit, mask);
    let hit = builder.compare_with_number(IntPredicate::Ne, bit, 0);
    let miss = weighted(&switch.destinations[DEFAULT], switch.default_weight);
    builder.branch(hit, weighted(first, weight(&[cluster])), miss);
}

fn jump_through_table(builder: &mut Builder, switch: &Switch, cluster: Cluster, index: Id) {
    let input = builder.input;
    let (low, mut slots) = (cluster[0].low, vec![(DEFAULT, 0); spread(cluster) as usize + 1]);
    for cases in cluster {
        cases.counted_from(low).for_each(|slot| slots[slot as usize].0 = cases.destination);
        slots[cases.low.abs_diff(low) as usize].1 = cases.weight;
    }
    let (mut edges, mut entries, mut positions) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (destination, weight) in slots {
        let position = *positions.entry(destination).or_insert_with(|| {
            edges.push(weighted(&switch.destinations[destination], switch.default_weight.min(1)));
            edges.len() - 1
        });
        edges[position].weight = edges[position].weight.saturating_add(weight.try_into().unwrap_or(u32::MAX));
        entries.push(position as u32);
    }
    let label =
        format!("{}table{}", input.context.label_prefix(input.function.global), builder.blocks.current().as_u32());
    let is_short = input.target.short_jump_tables && builder.address.bits > 32;
    let ty = if is_short { Type::int(32) } else { builder.address };
    let (table, bytes) = (builder.label_address(&label), ty.bytes());
    let index = builder.resize(index, builder.address, Extension::Zero);
    let distance = builder.with_number(builder.operations.mul, index, bytes.into());
    let entry = builder.binary(builder.operations.add, table, distance);
    let entry = builder.load(ty, MemoryRef::new(entry, bytes.into()));
    let entry = builder.resize(entry, builder.address, Extension::Sign);
    let relative = input.context.position_independent || is_short && input.context.relative_addresses;
    let address = if relative { builder.binary(builder.operations.add, table, entry) } else { entry };
    builder.jump_indirectly(address, Some(JumpTable { label, entries, relative, bytes }), edges.into());
}
