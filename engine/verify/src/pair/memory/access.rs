//! `alloca`, `load` and `store`.

use super::history::{Region, Write, foreign_object};
use super::{Access, Cell, Place, Storage};
use crate::pair::execute::Execution;
use crate::pair::instruction::reinterpret;
use crate::pair::lane::{Lane, Lanes, Leaf, leaves};
use crate::pair::lockstep::Anchor;
use crate::pair::provenance::{self, OBJECT_BITS, is_one_that};
use crate::pair::refine::Fault;
use crate::pair::rights::Rights;
use crate::pair::setting::Role;
use crate::pair::table::Table;
use crate::pair::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_dsl::Type;
use rulec_ir::{self as ir, InstructionData, Module, TypeKind};
use std::collections::BTreeSet;

/// A scalar in a value, or a whole vector whose lanes do not fill bytes.
struct Piece {
    offset: u64,
    leaves: Vec<Leaf>,
}

impl Piece {
    fn width(&self) -> u32 {
        self.leaves.iter().map(|(ty, _)| ty.bits).sum()
    }

    fn size(&self) -> u64 {
        self.width().div_ceil(8).into()
    }

    /// What its bytes are read as.
    fn leaf(&self) -> Leaf {
        match self.leaves[..] {
            [leaf] if self.width().is_multiple_of(8) => leaf,
            _ => (Type::int(self.width().next_multiple_of(8)), false),
        }
    }
}

fn pieces(module: &Module, ty: ir::Type, offset: u64) -> Modelled<Vec<Piece>> {
    let (Module { pools, layout, .. }, leaves) = (module, leaves(module, ty)?);
    let stride = match pools[ty] {
        _ if leaves.is_empty() => return Ok(Vec::new()),
        TypeKind::Struct { .. } => None,
        TypeKind::Array { element, .. } => Some(layout.size(pools, element)),
        TypeKind::Vector { .. } if leaves[0].0.bits % 8 == 0 => Some(u64::from(leaves[0].0.bits / 8)),
        _ => return Ok(vec![Piece { offset, leaves }]),
    };
    let mut all = Vec::new();
    for (index, member) in
        (0..pools.member_count(ty).unwrap_or(0)).filter_map(|at| Some((at, pools.member_type(ty, at)?)))
    {
        let start = stride.map_or_else(|| layout.field_offset(pools, ty, index as usize), |stride| stride * index);
        all.extend(pieces(module, member, offset + start)?);
    }
    Ok(all)
}

impl<'t> Execution<'_, 't> {
    pub fn alloca(
        &mut self,
        data: &InstructionData,
        allocated: ir::Type,
        align: Option<ir::Align>,
    ) -> Modelled<Lanes<'t>> {
        let (Module { pools, layout, .. }, objects) = (self.module, self.setting.objects);
        if pools.is_scalable(allocated) || pools.address_space(data.ty) != Some(0) {
            return unmodelled("its stack slot is scalable, or in another address space");
        }
        let count = self.operand(data.operands[0])?;
        let count = self.defined(count)?;
        let (count, each) = (count[0].bits(), layout.size(pools, allocated));
        let most = (i64::MAX as u64 >> 64u32.saturating_sub(objects.width)) / each.max(1);
        let wide = count.resize(count.width().max(64));
        self.forbid(wide.like(most as i64).below(wide), "the stack slot is too large");
        let size = count.resize(objects.width) * objects.word(each);
        let align = align.unwrap_or_else(|| layout.preferred_align(pools, allocated)).bytes();
        let is_marked = self.instruction.is_some_and(|own| self.marked_slots.contains(&own.into()));
        let storage = if is_marked { Storage::Marked } else { Storage::Stack };
        Ok(vec![self.allocate(storage, size, align, self.uninitialised())?])
    }

    pub fn uninitialised(&self) -> super::Version {
        self.setting.history.add(Write::Uniform(Cell::uninitialised(self.setting.terms, 8)))
    }

    /// Whether a pointer is into a stack slot outside its lifetime. A load from one gives poison.
    pub fn is_dormant(&self, pointer: Lane<'t>) -> Term<'t> {
        let is_marked = |object| self.local(object).is_some_and(|local| local.storage == Storage::Marked);
        is_one_that(pointer.object(), is_marked) & !self.state.is_alive(pointer.object())
    }

    /// Forbids what would make an access invalid. `kind` is `Rights::READ` or `Rights::WRITE`.
    pub fn validate(&mut self, pointer: Lane<'t>, length: Term<'t>, align: u64, kind: Rights) -> Modelled<()> {
        let (objects, object, writes) = (self.setting.objects, pointer.object(), kind == Rights::WRITE);
        self.require_defined(&[pointer])?;
        self.cut_off(pointer.is_from_integer(), "it accesses memory through a pointer that was made from an integer");
        self.forbid(!objects.covers(pointer, length), "the access is not within its object");
        self.forbid(
            !(pointer.bits() & objects.word(align - 1)).is_zero(),
            "the address is less aligned than the access says",
        );
        let is_excused = if writes { object.terms().truth(false) } else { self.is_dormant(pointer) };
        self.forbid(!self.state.is_alive(object) & !is_excused, "the object is not alive");
        if writes {
            self.forbid(!objects.is_writable(object), "the object is not writable");
        }
        self.cut_off_unclear_access(pointer, kind);
        let is_denied = !self.may_access(pointer, kind);
        let is_copy = is_one_that(object, provenance::is_local) & !self.lacks(pointer, kind & Rights::ARGUMENT);
        self.cut_off(is_denied & is_copy, "its attributes about memory may forbid it to use a `byval` argument");
        self.forbid(is_denied, "`memory`, `readonly` or the like forbids the access");
        if provenance::locals(object).any(|local| self.local(local).is_some_and(|local| local.align < align)) {
            self.doubt_placement(pointer);
        }
        self.record(Access {
            when: self.reached,
            pointer,
            length,
            writes,
            parts: Vec::new(),
            widths: Vec::new(),
            is_padded: false,
        });
        Ok(())
    }

    /// Validates a load or a store, and gives its pointer and where its pieces go.
    fn locate(
        &mut self,
        pointer: ir::Value,
        ty: ir::Type,
        access: ir::Access,
        kind: Rights,
    ) -> Modelled<(Lane<'t>, Vec<(Place<'t>, Piece)>)> {
        let (Module { pools, layout, .. }, objects) = (self.module, self.setting.objects);
        let (pieces, pointer) = (pieces(self.module, ty, 0)?, self.operand(pointer)?[0]);
        let (pointer, size) = (self.anchored(Anchor::Address, pointer), layout.store_size(pools, ty));
        let align = access.align.unwrap_or_else(|| layout.abi_align(pools, ty)).bytes();
        if size == 0 {
            return Ok((pointer, Vec::new()));
        }
        let pointer = self.definite(Anchor::Address, pointer);
        if access.volatile {
            let is_plain = objects.covers(pointer, objects.word(size)) & self.state.is_alive(pointer.object());
            let is_device = !pointer.poison & !is_plain & provenance::is_one_that(pointer.object(), |it| it == 0);
            self.cut_off(is_device, "it makes a volatile access outside any object");
        }
        self.validate(pointer, objects.word(size), align, kind)?;
        let placed: Vec<_> = pieces.into_iter().map(|it| (Place::of(pointer, align).plus(it.offset), it)).collect();
        if let Some(recorded) = self.accesses.last_mut() {
            recorded.parts = placed.iter().map(|(place, piece)| (*place, piece.leaf())).collect();
            recorded.widths = placed.iter().map(|(_, piece)| piece.width()).collect();
            recorded.is_padded = recorded.widths.iter().any(|width| width % 8 != 0);
        }
        Ok((pointer, placed))
    }

    pub fn load(&mut self, data: &InstructionData, access: ir::Access) -> Modelled<Lanes<'t>> {
        let (pointer, placed) = self.locate(data.operands[0], data.ty, access, Rights::READ)?;
        let regions = self.regions(pointer.object());
        if access.volatile {
            // Its result is like that of a callee, which can only point to what has escaped.
            for holder in provenance::locals(pointer.object()) {
                self.escape_contents(&[(holder, is_one_that(pointer.object(), |it| it == holder))]);
            }
            let read =
                |(place, piece): &(Place<'t>, Piece)| self.setting.history.read_any(&regions, *place, piece.leaf().0);
            let cells: Vec<_> = placed.iter().map(read).collect();
            let lanes = self.volatile("load", &[pointer], &cells, data.ty)?;
            return self.annotated(lanes, data.attachments);
        }
        let (is_dormant, mut lanes) = (self.is_dormant(pointer), Vec::new());
        let is_in_place = self.setting.is_in_place();
        for region in regions.iter().filter(|_| !is_in_place) {
            let slot = provenance::number(region.object).and_then(|object| self.state.slots.get(&object));
            let is_output = slot.map_or(region.when.like(0), |slot| region.when & slot.is_output);
            self.doubt(
                is_output,
                "the model does not refute by what a callee returns through a stack slot",
                Fault::any,
            );
        }
        for (place, piece) in placed {
            let (ty, is_pointer) = piece.leaf();
            let mut cell = self.setting.history.read_any(&regions, place, ty);
            if !is_pointer {
                self.cut_off_pointer_bytes(&regions, place, piece.size());
            } else if cell.lane.object().is(0) {
                self.cut_off(!cell.lane.poison & !cell.lane.bits().is_zero(), "it loads an integer as a pointer");
            } else {
                cell = self.punned(cell);
            }
            let lane = self.drawn_from(cell)?.poisoned_if(is_dormant);
            lanes.extend(self.unpacked(Lane { provenance: lane.provenance.filter(|_| is_pointer), ..lane }, &piece));
        }
        self.annotated(lanes, data.attachments)
    }

    /// LLVM has not settled what a pointer may access if it was stored as an integer, so it may have any object or none.
    fn punned(&mut self, cell: Cell<'t>) -> Cell<'t> {
        let (lane, is_punned) = (cell.lane, cell.is_integer & !cell.lane.bits().is_zero());
        if is_punned.is(0) {
            return cell;
        }
        self.doubt(is_punned & !lane.poison, "it may load an integer as a pointer", Fault::any);
        let unknown = Table::Punned.at(self.setting.terms, OBJECT_BITS, &[lane.bits()]);
        let any = provenance::of_object(foreign_object(unknown, &self.state.escaped()));
        Cell { lane: Lane { provenance: lane.provenance.map(|own| is_punned.select(any, own)), ..lane }, ..cell }
    }

    /// LLVM has not settled whether loading a pointer as an integer exposes its object, as `ptrtoint` does.
    /// That only matters for pointers in local objects, since any other has been given away already.
    fn cut_off_pointer_bytes(&mut self, regions: &[Region<'t>], place: Place<'t>, size: u64) {
        let holders = regions.iter().filter_map(|region| self.local(provenance::number(region.object)?));
        let held: BTreeSet<_> = holders.flat_map(|holder| &holder.holds).copied().filter(|it| *it != 0).collect();
        for offset in (0..size).filter(|_| !held.is_empty()) {
            let byte = self.setting.history.read_any(regions, place.plus(offset), Type::int(8)).lane;
            self.leak_basis(byte, !byte.poison);
            for local in provenance::locals(byte.object()).filter(|local| held.contains(local)) {
                let Some(slot) = self.state.slots.get(&local) else { continue };
                let is_hidden = is_one_that(byte.object(), |it| it == local) & !slot.has_escaped;
                self.cut_off(is_hidden, "it loads a pointer to a local object as an integer");
            }
        }
    }

    /// What one read of a cell gives: each chooses anew for `undef`.
    pub fn drawn_from(&mut self, cell: Cell<'t>) -> Modelled<Lane<'t>> {
        if let Some(lane) = self.restored(cell)? {
            return Ok(lane);
        }
        let lane = self.choose_again(&[cell.lane])?[0];
        self.blurred(lane, cell.blank)
    }

    /// The bits beyond a value's width are not specified, and only a load of the same width gives the value again.
    fn padding(&self, bits: Term<'t>) -> Term<'t> {
        Table::Padding.nth(bits.width(), bits.terms(), 8 - bits.width() % 8, &[bits])
    }

    fn unpacked(&mut self, mut whole: Lane<'t>, piece: &Piece) -> Lanes<'t> {
        let (terms, width, stored) = (self.setting.terms, piece.width(), whole.bits());
        if width != stored.width() {
            let (bits, rest) = (stored.slice(0, width), stored.slice(width, stored.width() - width));
            let garbage = Table::Garbage.at(terms, width, &[stored]);
            let is_proper = rest.equals(self.padding(bits));
            self.doubt(!is_proper, "it loads a value that does not fill its bytes, and was not stored so", Fault::any);
            whole = Lane::integer(is_proper.select(bits, garbage)).poisoned_if(whole.poison);
        }
        if piece.leaves.len() == 1 {
            return vec![whole];
        }
        self.cut_off(whole.poison, "it loads poison into lanes that share a byte");
        let zeros: Lanes = piece.leaves.iter().map(|leaf| Lane::zero(terms, *leaf)).collect();
        reinterpret(&[whole], &zeros, self.module.layout.is_big_endian())
    }

    fn packed(&mut self, lanes: &[Lane<'t>], piece: &Piece) -> Cell<'t> {
        let (terms, mut whole) = (self.setting.terms, lanes[0]);
        if lanes.len() > 1 {
            let zero = Lane::integer(terms.number(piece.width(), 0));
            whole = reinterpret(lanes, &[zero], self.module.layout.is_big_endian())[0];
            self.cut_off(whole.poison, "it stores poison from lanes that share a byte");
        }
        if !piece.width().is_multiple_of(8) {
            whole = Lane::integer(self.padding(whole.bits()).concat(whole.bits())).poisoned_if(whole.poison);
        }
        self.cell(whole)
    }

    /// Plain `undef` needs no choice until it is loaded.
    pub fn cell(&self, lane: Lane<'t>) -> Cell<'t> {
        if !self.undefs.contains(&lane.bits()) || self.draws.contains_key(&lane.bits()) {
            return Cell::of(lane);
        }
        let blank = Cell::uninitialised(self.setting.terms, lane.ty.bits);
        Cell { lane: blank.lane.poisoned_if(lane.poison), ..blank }
    }

    pub fn store(&mut self, data: &InstructionData, access: ir::Access) -> Modelled<Lanes<'t>> {
        let ty = self.function.value_type(&self.module.pools, data.operands[0]);
        let mut lanes = self.operand(data.operands[0])?;
        let (pointer, placed) = self.locate(data.operands[1], ty, access, Rights::WRITE)?;
        let (history, object) = (&self.setting.history, pointer.object());
        if provenance::number(object).is_none_or(|known| !self.is_private(known)) {
            lanes = self.all_anchored(Anchor::Value, lanes);
        }
        self.operands = vec![(ty, lanes.clone()), (ir::Type::POINTER, vec![pointer])];
        if access.volatile {
            self.volatile("store", &[&[pointer], &lanes[..]].concat(), &[], ir::Type::VOID)?;
        }
        let size = self.module.layout.store_size(&self.module.pools, ty);
        if placed.iter().map(|(_, piece)| piece.size()).sum::<u64>() < size {
            self.fill(pointer, self.setting.objects.word(size), self.uninitialised());
            let reason = "the padding of an aggregate is `undef`, which LLVM may treat as poison";
            self.doubt(object.terms().truth(self.role == Role::Source), reason, Fault::is_poison);
        }
        let is_shown = |local| self.shown.iter().any(|(shown, _)| *shown == local);
        let is_shared = !provenance::is_outside(object).is(0) || provenance::locals(object).any(is_shown);
        let mut rest = &lanes[..];
        for (at, piece) in placed {
            let cell = self.packed(rest.split_off(..piece.leaves.len()).unwrap_or_default(), &piece);
            let cell = self.summarised(cell, is_shared);
            self.update(object, |before| history.add(Write::Store { before, at, cell }));
        }
        let pointers = lanes.iter().filter(|lane| lane.provenance.is_some());
        let held = pointers.flat_map(|lane| provenance::locals(lane.object()).chain(provenance::numbers(lane.basis())));
        self.deposit(object, &held.collect::<BTreeSet<_>>());
        Ok(Vec::new())
    }

    /// Whether an object is local, and has no twin that it could be compared with.
    fn is_private(&self, object: u32) -> bool {
        let has_twin = self.twins.candidates.iter().any(|twin| twin.object == object);
        provenance::is_local(object) && self.role == Role::Target && !has_twin
    }
}
