//! Turns the accesses that cover several members into one access for each: those of aggregates, copies and fills.

use super::bits::Converter;
use super::plan::{Form, Plan};
use super::survey::{Access, Role, Slot, Survey, align_at};
use crate::address::{Address, advance};
use crate::aggregate::{load_constant, trace_member};
use crate::editor::Editor;
use rulec_ir::{Align, Attribute, AttributeValue, Instruction, InstructionData, Kind, Type, Value};
use std::ops::Range;

pub(super) fn load(editor: &mut Editor, anchor: Instruction, ty: Type, address: Value, align: Align) -> Value {
    let access = rulec_ir::Access { align: Some(align), ..Default::default() };
    editor.add(anchor, Kind::Load(access), ty, &[address])
}

pub(super) fn store(editor: &mut Editor, anchor: Instruction, value: Value, address: Value, align: Align) {
    let access = rulec_ir::Access { align: Some(align), ..Default::default() };
    editor.add(anchor, Kind::Store(access), Type::VOID, &[value, address]);
}

/// Gives a copy or fill another address as one of its operands, of which only the alignment is known.
pub(super) fn set_address(editor: &mut Editor, call: Instruction, position: usize, address: Value, align: Align) {
    let pools = &editor.module.pools;
    let data = editor.edit(call);
    let Kind::Call(details) = data.kind else { return };
    let mut details = pools[details].clone();
    let parameters = &mut details.attributes.parameters;
    parameters.resize(parameters.len().max(position), Default::default());
    let attribute = Attribute { name: pools.name("align"), value: AttributeValue::Int(align.bytes()) };
    parameters[position - 1] = pools.attribute_set(&[attribute]);
    (data.kind, data.operands[position]) = (Kind::Call(pools.call(details)), address);
}

/// Expands every load and store of an aggregate. Says whether there was one.
pub(super) fn aggregates(editor: &mut Editor, survey: &Survey, slots: &[&Slot]) -> bool {
    let mut changed = false;
    // Loads go first, so that a store finds the members of what was loaded.
    for wants_loads in [true, false] {
        for (slot, access) in slots.iter().flat_map(|slot| slot.accesses.iter().map(move |access| (slot, access))) {
            if matches!(access.role, Role::Load(_)) == wants_loads && access.ty().is_some_and(|ty| survey.splits(ty)) {
                aggregate(editor, survey, slot, access);
                changed = true;
            }
        }
    }
    changed
}

fn aggregate(editor: &mut Editor, survey: &Survey, slot: &Slot, access: &Access) {
    let (pools, anchor) = (&editor.module.pools, access.instruction);
    let Some(ty) = access.ty() else { return };
    let mut whole = Value::from(pools.poison(ty));
    for leaf in survey.leaves(ty).unwrap_or_default() {
        let offset = access.bytes.start + leaf.offset;
        let address = advance(editor, anchor, slot.alloca.into(), offset);
        if let Role::Load(_) = access.role {
            let member = load(editor, anchor, leaf.ty, address, slot.align_at(offset));
            whole = editor.add(anchor, Kind::InsertValue(pools.indices(&leaf.path)), ty, &[whole, member]);
        } else {
            let member = match trace_member(editor, editor.operand(anchor, 0), &leaf.path) {
                (member, []) => member,
                (outer, path) => editor.add(anchor, Kind::ExtractValue(pools.indices(path)), leaf.ty, &[outer]),
            };
            store(editor, anchor, member, address, slot.align_at(offset));
        }
    }
    if let Role::Load(_) = access.role { editor.replace(anchor, whole) } else { editor.delete(anchor) }
}

/// Expands every copy and fill that does not lie within one piece of memory. Says whether there was one.
pub(super) fn copies(editor: &mut Editor, plans: &[Plan]) -> bool {
    let mut changed = false;
    for plan in plans {
        for access in plan.slot.accesses.iter().filter(|it| it.ty().is_none() && it.role != Role::Marker) {
            let parts: Vec<_> = plan.overlaps(&access.bytes).collect();
            let stays = matches!(parts[..], [(only, _)] if matches!(plan.pieces[only].form, Form::Memory(_)));
            if stays || editor.is_deleted(access.instruction) {
                continue;
            }
            for (position, bytes) in parts {
                let (piece, start) = (&plan.pieces[position], access.bytes.start);
                let form = match piece.form {
                    Form::Scalar(_) if bytes != piece.bytes => {
                        Form::Scalar(editor.module.pools.int_type(8 * (bytes.end - bytes.start) as u32))
                    }
                    form => form,
                };
                copy_part(editor, access, bytes.start - start..bytes.end - start, form);
            }
            editor.delete(access.instruction);
            changed = true;
        }
    }
    changed
}

/// Does what a copy or fill does to some of its bytes.
fn copy_part(editor: &mut Editor, access: &Access, bytes: Range<u64>, form: Form) {
    let anchor = access.instruction;
    match form {
        Form::Unused => {}
        Form::Scalar(ty) => {
            let source = editor.operand(anchor, 2);
            let value = if access.role == Role::Fill {
                Converter { editor, anchor }.repeat(source, ty)
            } else if let Some(constant) = known_content(editor, source, bytes.start, ty) {
                constant
            } else {
                let (address, align) = operand_at(editor, anchor, 2, bytes.start);
                load(editor, anchor, ty, address, align)
            };
            let (address, align) = operand_at(editor, anchor, 1, bytes.start);
            store(editor, anchor, value, address, align);
        }
        Form::Memory(_) => {
            let last = if access.role == Role::Fill { 1 } else { 2 };
            let addresses: Vec<_> =
                (1..=last).map(|position| operand_at(editor, anchor, position, bytes.start)).collect();
            let original = &editor.function[anchor];
            let mut data = InstructionData::new(original.kind, original.ty, &original.operands);
            data.operands[3] =
                editor.module.pools.int(editor.type_of(data.operands[3]), bytes.end - bytes.start).into();
            let call = editor.insert(anchor, data);
            (1..)
                .zip(addresses)
                .for_each(|(position, (address, align))| set_address(editor, call, position, address, align));
        }
    }
}

fn known_content(editor: &Editor, source: Value, offset: u64, ty: Type) -> Option<Value> {
    let address = Address::of(editor, source);
    let global = editor.module.as_global(address.base)?;
    load_constant(editor.module, global, offset.checked_add_signed(address.offset)?, ty).map(Value::from)
}

/// The address that lies some bytes after an operand of a copy or fill, and its alignment.
fn operand_at(editor: &mut Editor, call: Instruction, position: usize, offset: u64) -> (Value, Align) {
    let pools = &editor.module.pools;
    let attributes = editor.function[call].kind.as_call().map(|call| pools[call].attributes.parameter(position - 1));
    let align = attributes.and_then(|attributes| Align::from_bytes(pools.int_attribute(attributes, "align")?));
    let address = advance(editor, call, editor.operand(call, position), offset);
    (address, align_at(align.unwrap_or(Align::ONE), offset))
}
