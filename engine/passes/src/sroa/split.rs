//! Gives each piece of a slot a slot of its own, and moves the accesses there.

use super::bits::Converter;
use super::expand::{load, set_address, store};
use super::plan::{Form, Plan};
use super::survey::{Access, Role, Survey, align_at};
use super::variables::rewrite_records;
use crate::address::advance;
use crate::editor::Editor;
use rulec_ir::{Instruction, InstructionData, Kind, Type, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Every copy and fill must lie within one piece of memory. Says whether there was anything to split.
pub(super) fn run(editor: &mut Editor, survey: &Survey, plans: &[Plan]) -> bool {
    let mut splits = FxHashMap::default();
    for plan in plans {
        let split = Split::new(editor, plan);
        plan.slot.accesses.iter().for_each(|access| split.access(editor, access));
        plan.slot.addresses.iter().chain([&plan.slot.alloca]).for_each(|&address| editor.delete(address));
        splits.insert(plan.slot.alloca, split);
    }
    if plans.iter().any(|plan| !plan.slot.descriptions.is_empty()) {
        rewrite_records(editor, survey, |slot, description, _, records| {
            let Some(Split { plan, allocas }) = splits.get(&slot.alloca) else { return false };
            let pieces = plan.pieces.iter().zip(allocas);
            records.extend(
                pieces.filter_map(|(piece, &new)| description.of_piece(survey.module, slot, &piece.bytes, new)),
            );
            true
        });
    }
    !plans.is_empty()
}

struct Split<'p> {
    plan: &'p Plan<'p>,
    /// One for each piece.
    allocas: Vec<Instruction>,
}

impl<'p> Split<'p> {
    fn new(editor: &mut Editor, plan: &'p Plan<'p>) -> Split<'p> {
        let (pools, slot) = (&editor.module.pools, plan.slot);
        let mut allocas = Vec::new();
        for piece in &plan.pieces {
            let allocated = if let Form::Scalar(ty) | Form::Memory(ty) = piece.form { ty } else { Type::I8 };
            let align = Some(slot.align_at(piece.bytes.start));
            let kind = Kind::Alloca { allocated, align, in_alloca: false, swift_error: false };
            let old = &editor.function[slot.alloca];
            let name =
                old.name.map(|name| pools.name([&pools[name], format!(".{}", piece.bytes.start).as_bytes()].concat()));
            let data = InstructionData { name, ..InstructionData::new(kind, old.ty, &old.operands) };
            allocas.push(editor.insert(slot.alloca, data));
        }
        Split { plan, allocas }
    }

    fn access(&self, editor: &mut Editor, access: &Access) {
        let parts: Vec<_> = self.plan.overlaps(&access.bytes).collect();
        let anchor = access.instruction;
        match (access.role, &parts[..]) {
            (Role::Marker, _) => self.repeat_marker(editor, anchor),
            (_, [(only, _)]) if matches!(self.plan.pieces[*only].form, Form::Memory(_)) => {
                self.rebase(editor, access, *only)
            }
            (Role::Load(ty), _) => {
                let value = self.read(&mut Converter { editor, anchor }, &access.bytes, &parts, ty);
                editor.replace(anchor, value);
            }
            _ => {
                let (value, mut converter) = (editor.operand(anchor, 0), Converter { editor, anchor });
                for (position, bytes) in parts {
                    let part = converter.extract(value, relative(&bytes, access.bytes.start));
                    self.write_part(&mut converter, position, &bytes, part);
                }
                editor.delete(anchor);
            }
        }
    }

    fn repeat_marker(&self, editor: &mut Editor, marker: Instruction) {
        for (piece, &alloca) in self.plan.pieces.iter().zip(&self.allocas) {
            let old = &editor.function[marker];
            let mut data = InstructionData::new(old.kind, old.ty, &old.operands);
            // Until LLVM 21 a size came before the address.
            if let [_, size, _] = &mut data.operands[..] {
                *size = editor.module.pools.int(editor.type_of(*size), piece.bytes.end - piece.bytes.start).into();
            }
            data.operands.pop();
            data.operands.push(alloca.into());
            editor.insert(marker, data);
        }
        editor.delete(marker);
    }

    /// The address of some bytes of the old slot within a new one, and its alignment.
    fn address(
        &self,
        editor: &mut Editor,
        anchor: Instruction,
        position: usize,
        start: u64,
    ) -> (Value, rulec_ir::Align) {
        let first = self.plan.pieces[position].bytes.start;
        let address = advance(editor, anchor, self.allocas[position].into(), start - first);
        (address, align_at(self.plan.slot.align_at(first), start - first))
    }

    fn rebase(&self, editor: &mut Editor, access: &Access, position: usize) {
        let (address, align) = self.address(editor, access.instruction, position, access.bytes.start);
        let data = editor.edit(access.instruction);
        match &mut data.kind {
            Kind::Load(details) => (details.align, data.operands[0]) = (Some(align), address),
            Kind::Store(details) => (details.align, data.operands[1]) = (Some(align), address),
            _ => {
                set_address(editor, access.instruction, 1 + usize::from(access.role == Role::CopyFrom), address, align)
            }
        }
    }

    fn read(&self, converter: &mut Converter, whole: &Range<u64>, parts: &[(usize, Range<u64>)], ty: Type) -> Value {
        let mut value = None;
        for (position, bytes) in parts {
            let part = self.read_part(converter, *position, bytes);
            value = Some(match parts.len() {
                1 => part,
                _ => converter.join(value, whole.end - whole.start, relative(bytes, whole.start), part),
            });
        }
        value.map_or(converter.editor.module.pools.poison(ty).into(), |value| converter.convert(value, ty))
    }

    fn read_part(&self, converter: &mut Converter, position: usize, bytes: &Range<u64>) -> Value {
        let (piece, anchor) = (&self.plan.pieces[position], converter.anchor);
        let Form::Scalar(ty) = piece.form else {
            let (address, align) = self.address(converter.editor, anchor, position, bytes.start);
            let ty = converter.integer(bytes.end - bytes.start);
            return load(converter.editor, anchor, ty, address, align);
        };
        let (address, align) = self.address(converter.editor, anchor, position, piece.bytes.start);
        let value = load(converter.editor, anchor, ty, address, align);
        converter.extract(value, relative(bytes, piece.bytes.start))
    }

    fn write_part(&self, converter: &mut Converter, position: usize, bytes: &Range<u64>, part: Value) {
        let piece = &self.plan.pieces[position];
        let (start, value) = match piece.form {
            Form::Scalar(ty) if *bytes == piece.bytes => (bytes.start, converter.keep_as(part, ty)),
            Form::Scalar(_) => {
                let old = self.read_part(converter, position, &piece.bytes);
                (piece.bytes.start, converter.insert(old, relative(bytes, piece.bytes.start), part))
            }
            _ => (bytes.start, part),
        };
        let (address, align) = self.address(converter.editor, converter.anchor, position, start);
        store(converter.editor, converter.anchor, value, address, align);
    }
}

fn relative(bytes: &Range<u64>, origin: u64) -> Range<u64> {
    bytes.start - origin..bytes.end - origin
}
