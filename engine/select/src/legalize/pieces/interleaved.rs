//! Loads whose users all take every second, third or fourth lane, and stores of shuffles that interleave as many
//! vectors. Some targets separate or interleave the lanes as part of the access.

use super::shuffle::{self, Lane};
use super::{Vector, doubled, intrinsic, lanes, vector_from};
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::{memory, value};
use rulec_dsl::{Kind, Opcode, Type};
use rulec_ir as ir;
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

#[derive(Default)]
pub(crate) struct Strides {
    /// For each instruction that strided shuffles take apart: their stride, and how many they are.
    shuffled: OnceCell<FxHashMap<ir::Instruction, (u32, u32)>>,
    /// The groups that have been loaded since memory may last have changed, by their operation, type and address.
    loaded: FxHashMap<(Opcode, Type, Id), Id>,
}

impl Strides {
    /// Forgets the loaded groups before an instruction that may write memory, or that leaves the block.
    pub fn pass(&mut self, kind: ir::Kind) {
        use ir::Kind::{AtomicRmw, Call, CmpXchg, Fence, Load, Store, VaArg};
        let keeps = || match kind {
            Load(access) => !access.volatile && access.ordering.is_none(),
            Store(_) | Call(_) | Fence { .. } | CmpXchg { .. } | AtomicRmw { .. } | VaArg => false,
            _ => !kind.is_terminator(),
        };
        if !self.loaded.is_empty() && !keeps() {
            self.loaded = FxHashMap::default();
        }
    }

    /// Gives the loaded lanes as scalars, so that each shuffle finds the pieces that its lanes came from.
    pub(crate) fn load_interleaved(
        &mut self,
        builder: &mut Builder,
        load: ir::Instruction,
        access: ir::Access,
    ) -> Result<Option<Scalars>> {
        let input = builder.input;
        let data = &input.function[load];
        if access.volatile || access.ordering.is_some() || input.shape(data.ty).is_none() {
            return Ok(None);
        }
        let strided = self.shuffled.get_or_init(|| find_strides(input)).get(&load).copied();
        let Some((members, _)) = strided.filter(|(_, users)| *users == input.uses[load]) else { return Ok(None) };
        let Some((piece, group)) = member_types(input, data.ty, members) else { return Ok(None) };
        let Some([opcode, _]) = interleaved_access(builder, members, group) else { return Ok(None) };
        let (place, mut lanes) = (memory::accessed_place(builder, data.operands[0], data.ty, access)?, Scalars::new());
        while Some(lanes.len() as u64) < input.pools.member_count(data.ty) {
            let address = builder.address_of(place.plus(lanes.len() as u32 * piece.element().bytes()));
            // The even and the odd lanes are often written as two loads.
            let known = self.loaded.get(&(opcode, group, address)).copied();
            let loaded = known.unwrap_or_else(|| builder.build(opcode, group, &[address]));
            self.loaded.insert((opcode, group, address), loaded);
            let pieces = intrinsic::split_group(builder, loaded, members as usize);
            for index in 0..piece.lanes.into() {
                lanes.extend(pieces.iter().map(|piece| lanes::get_lane(builder, *piece, index)));
            }
        }
        Ok(Some(lanes))
    }
}

fn find_strides(input: &Input) -> FxHashMap<ir::Instruction, (u32, u32)> {
    let mut strides = FxHashMap::default();
    for (_, instruction) in input.function.placed_instructions() {
        let data = &input.function[instruction];
        let (ir::Kind::ShuffleVector(mask), Some(source)) =
            (data.kind, data.operands.first().and_then(|first| first.as_instruction()))
        else {
            continue;
        };
        let (mask, lanes) = (&input.pools[mask], input.pools.member_count(input.function[source].ty).unwrap_or(0));
        let stride = (lanes / mask.len().max(1) as u64) as u32;
        if mask.first().is_some_and(|first| *first < stride)
            && (0..).zip(mask).all(|(index, lane)| *lane == mask[0] + index * stride)
        {
            let entry = strides.entry(source).or_insert((stride, 0));
            entry.1 += u32::from(entry.0 == stride);
        }
    }
    strides
}

/// The piece of each of some interleaved members of a vector, and the group of one piece from each.
fn member_types(input: &Input, ty: ir::Type, members: u32) -> Option<(Type, Type)> {
    let (lanes, usual) = input.shape(ty).filter(|_| (2..=4).contains(&members) && !input.is_mask(ty))?;
    // Floats may be computed in shorter pieces, but one access for each of those would take longer.
    let mut pieces = input.vocabulary.legal_vectors(usual.element());
    let filled = pieces.rfind(|piece| (lanes / members).is_multiple_of(piece.lanes.into()));
    let piece = filled.filter(|_| usual.kind == Kind::Float).or(input.piece_type(usual.element(), lanes / members))?;
    let group = if members == 2 { doubled(piece) } else { doubled(doubled(piece)) };
    lanes.is_multiple_of(members * u32::from(piece.lanes)).then_some((piece, group))
}

fn interleaved_access(builder: &mut Builder, members: u32, group: Type) -> Option<[Opcode; 2]> {
    let all = builder.operations;
    let [load, store] = match members {
        2 => [all.load_interleaved2, all.store_interleaved2],
        3 => [all.load_interleaved3, all.store_interleaved3],
        _ => [all.load_interleaved4, all.store_interleaved4],
    };
    let [address, value] = [builder.address, group].map(|ty| builder.graph.opaque(ty));
    (builder.can_compute(load, group, &[address]) && builder.can_compute(store, Type::VOID, &[address, value]))
        .then_some([load, store])
}

/// Tells whether it made the store.
pub(super) fn store_interleaved(builder: &mut Builder, value: ir::Value, place: MemoryRef) -> Result<bool> {
    let input = builder.input;
    let shuffle = value.as_instruction().filter(|shuffle| input.uses[*shuffle] == 1 && !place.volatile);
    let Some(lanes) = shuffle.and_then(|shuffle| shuffle::moved_lanes(input, &input.function[shuffle])) else {
        return Ok(false);
    };
    let is_run = |stride: usize| {
        let follows = |(earlier, later): (&Lane, &Lane)| match (earlier, later) {
            (Some((first, before)), Some((second, after))) => first == second && before + 1 == *after,
            _ => false,
        };
        lanes.iter().zip(&lanes[stride.min(lanes.len())..]).all(follows)
    };
    let Some(count) = (2..=4).find(|stride| is_run(*stride)) else { return Ok(false) };
    let Some((piece, group)) = member_types(input, input.type_of(value), count as u32) else { return Ok(false) };
    // Members that must first be moved into place gain nothing, nor do two that one permute would interleave.
    let is_aligned = lanes[..count].iter().flatten().all(|(_, lane)| lane.is_multiple_of(piece.lanes.into()));
    if !is_aligned || builder.vocabulary.is_piece(group) {
        return Ok(false);
    }
    let Some([_, opcode]) = interleaved_access(builder, count as u32, group) else { return Ok(false) };
    let mut members: Vec<Vector> = Vec::new();
    for first in 0..count {
        let own: Vec<Lane> = lanes[first..].iter().copied().step_by(count).collect();
        members.push(gather_lanes(builder, piece, &own)?);
    }
    for index in 0..members[0].pieces.len() {
        let pieces: Vec<Id> = members.iter().map(|member| member.pieces[index]).collect();
        let Some(group) = intrinsic::join_group(builder, &pieces) else { return Ok(false) };
        let address = builder.address_of(place.plus((index * count) as u32 * piece.bytes()));
        builder.build(opcode, Type::VOID, &[address, group]);
    }
    Ok(true)
}

/// A vector of some lanes of other vectors, which may be constant or held as scalars.
fn gather_lanes(builder: &mut Builder, piece: Type, lanes: &[Lane]) -> Result<Vector> {
    let (mut scalars, mut last) = (Scalars::new(), None);
    for &(value, lane) in lanes.iter().flatten() {
        if last.as_ref().is_none_or(|(known, _)| *known != value) {
            last = Some((value, value::scalars(builder, value)?));
        }
        if let Some((_, all)) = &last {
            scalars.push(all[lane as usize]);
        }
    }
    Ok(vector_from(builder, piece, &scalars))
}
