//! The source variables that live in slots, and the debug records that follow them into pieces and values.

use super::survey::{Slot, Survey};
use crate::editor::Editor;
use crate::expression::{Expression, Fragment, is_word, word};
use rulec_ir::{DebugRecord, Instruction, Metadata, MetadataValue, Module, Pools, RecordKind, Value};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use std::ops::Range;

const DEREFERENCE: &str = "DW_OP_deref";

/// A debug record that finds a variable in a slot.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Description {
    pub variable: Metadata,
    kind: RecordKind,
    expression: Metadata,
    location: Metadata,
    /// That of the record's address within the slot.
    offset: i64,
}

/// How a variable lies in a slot.
enum Content {
    /// It starts at this byte.
    Direct(u64),
    /// These steps lead to it from a pointer that is at this byte.
    Indirect(u64, Expression),
}

impl Survey<'_> {
    pub fn note_record(&mut self, record: &DebugRecord) {
        if let Some((slot, description)) = self.description(record)
            && !self.slots[slot].descriptions.iter().rev().take(8).any(|known| *known == description)
        {
            self.slots[slot].descriptions.push(description);
        }
    }

    /// What a record says of the contents of a slot. One that only gives a slot's address as a value says nothing.
    pub fn description(&self, record: &DebugRecord) -> Option<(usize, Description)> {
        let pools = &self.module.pools;
        let place = self.place(match (record.kind, &record.values[..]) {
            (RecordKind::Assign { address, .. }, _) => address?,
            (RecordKind::Declare | RecordKind::Value, &[address]) if !record.is_list => address,
            _ => return None,
        })?;
        let DebugRecord { kind, variable, expression, location, .. } = *record;
        let description = Description { variable, kind, expression, location, offset: place.offset };
        (kind != RecordKind::Value || description.content(pools).is_some()).then_some((place.slot, description))
    }
}

impl Description {
    pub fn is_declaration(&self) -> bool {
        self.kind == RecordKind::Declare
    }

    fn content(&self, pools: &Pools) -> Option<Content> {
        let mut expression = Expression::read(pools, self.expression);
        let steps = &mut expression.steps;
        if self.kind == RecordKind::Value {
            steps.pop().filter(|&last| is_word(pools, last, DEREFERENCE))?;
        }
        let mut offset = self.offset;
        while let [operation, MetadataValue::Unsigned(bytes), ..] = steps[..]
            && is_word(pools, operation, "DW_OP_plus_uconst")
        {
            offset = offset.checked_add_unsigned(bytes)?;
            steps.drain(..2);
        }
        let offset = u64::try_from(offset).ok().filter(|offset| offset >> 32 == 0)?;
        match steps.first() {
            None => Some(Content::Direct(offset)),
            Some(&first) if is_word(pools, first, DEREFERENCE) && !expression.is_value => {
                steps.remove(0);
                Some(Content::Indirect(offset, expression))
            }
            Some(_) => None,
        }
    }

    fn record(&self, kind: RecordKind, value: Value, expression: Metadata) -> DebugRecord {
        let Description { variable, location, .. } = *self;
        DebugRecord { kind, values: smallvec![value], is_list: false, variable, expression, location }
    }

    /// The record for when the whole slot holds `value`.
    pub fn of_value(&self, editor: &Editor, value: Value) -> DebugRecord {
        let pools = &editor.module.pools;
        if self.offset == 0 && self.is_declaration() && pools[self.expression].fields.is_empty() {
            return self.record(RecordKind::Value, value, self.expression);
        }
        let plain = Expression { fragment: Expression::read(pools, self.expression).fragment, ..Expression::default() };
        let (value, expression) = match self.content(pools) {
            Some(Content::Direct(0)) => (value, plain),
            Some(Content::Indirect(0, mut expression)) => {
                expression.steps.push(word(pools, DEREFERENCE));
                (value, expression)
            }
            _ => (pools.poison(editor.type_of(value)).into(), plain),
        };
        self.record(RecordKind::Value, value, expression.write(pools))
    }

    /// The record for the part of the variable that is in some bytes of the slot, which have moved to `piece`.
    pub fn of_piece(
        &self,
        module: &Module,
        slot: &Slot,
        bytes: &Range<u64>,
        piece: Instruction,
    ) -> Option<DebugRecord> {
        let pools = &module.pools;
        let mut expression = Expression::read(pools, self.expression);
        match self.content(pools)? {
            Content::Direct(start) => {
                let size = pools.variable_size(self.variable);
                let rest = slot.size.checked_sub(start)?.saturating_mul(8);
                let outer = expression.fragment.unwrap_or(Fragment { offset: 0, size: size.unwrap_or(rest) });
                let skipped = bytes.start.saturating_sub(start).saturating_mul(8);
                let end = bytes.end.saturating_sub(start).saturating_mul(8).min(outer.size);
                let inner = Fragment { offset: outer.offset.checked_add(skipped)?, size: end.checked_sub(skipped)? };
                if inner.size == 0 {
                    return None;
                }
                if inner != outer {
                    expression.fragment = Some(inner);
                }
                expression.steps = Expression::offset_steps(pools, start.saturating_sub(bytes.start) as i64);
            }
            Content::Indirect(start, rest) if bytes.contains(&start) => {
                expression.steps = Expression::offset_steps(pools, (start - bytes.start) as i64);
                expression.steps.extend([word(pools, DEREFERENCE)].into_iter().chain(rest.steps));
            }
            Content::Indirect(..) => return None,
        }
        expression.steps.extend((self.kind == RecordKind::Value).then(|| word(pools, DEREFERENCE)));
        Some(self.record(self.kind, piece.into(), expression.write(pools)))
    }
}

/// Replaces each record that describes a slot by those that `rewrite` adds to the list, unless it refuses.
pub(super) fn rewrite_records(
    editor: &mut Editor,
    survey: &Survey,
    mut rewrite: impl FnMut(&Slot, &Description, &DebugRecord, &mut Vec<DebugRecord>) -> bool,
) {
    let describes = |record: &DebugRecord| survey.description(record).is_some();
    let holders = editor.function.placed_instructions().map(|(_, instruction)| instruction);
    let holders: Vec<_> = holders.filter(|&holder| editor.function[holder].records.iter().any(describes)).collect();
    for holder in holders {
        let mut records = Vec::new();
        for record in std::mem::take(&mut editor.function[holder].records) {
            let found = survey.description(&record);
            if !found.is_some_and(|(slot, it)| rewrite(&survey.slots[slot], &it, &record, &mut records)) {
                records.push(record);
            }
        }
        editor.edit(holder).records.extend(records);
    }
}

/// Ends the tracking of assignments to slots that are about to change, and says whether there was any. The record of
/// the slot itself becomes a declaration, from which every store that still exists gets its value again.
pub(super) fn demote_assignments(editor: &mut Editor, survey: &Survey, slots: &[&Slot]) -> bool {
    let module = editor.module;
    let is_tracked = |slot: &Slot| slot.descriptions.iter().any(|it| matches!(it.kind, RecordKind::Assign { .. }));
    let tracked: FxHashSet<_> = slots.iter().filter(|slot| is_tracked(slot)).map(|slot| slot.alloca).collect();
    if tracked.is_empty() {
        return false;
    }
    let id_of =
        |instruction: Instruction| module.pools.attachment(editor.function[instruction].attachments, "DIAssignID");
    let (mut allocations, mut stores) = (FxHashSet::default(), FxHashSet::default());
    for slot in slots.iter().filter(|slot| tracked.contains(&slot.alloca)) {
        let Some(own) = id_of(slot.alloca) else { continue };
        allocations.insert(own);
        for description in &slot.descriptions {
            if matches!(description.kind, RecordKind::Assign { id, .. } if id == own) {
                let ids = slot.accesses.iter().filter_map(|access| id_of(access.instruction));
                stores.extend(ids.map(|id| (id, description.variable)));
            }
        }
    }
    rewrite_records(editor, survey, |slot, description, record, records| {
        let RecordKind::Assign { id, address: Some(address), address_expression } = record.kind else { return false };
        if !tracked.contains(&slot.alloca) {
            return false;
        }
        if allocations.contains(&id) {
            let fragment = Expression::read(&module.pools, record.expression).fragment;
            let expression = Expression { fragment, ..Expression::read(&module.pools, address_expression) };
            records.push(description.record(RecordKind::Declare, address, expression.write(&module.pools)));
        } else if !stores.contains(&(id, record.variable)) {
            records.push(DebugRecord { kind: RecordKind::Value, ..record.clone() });
        }
        true
    });
    true
}
