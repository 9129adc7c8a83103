//! The entries of a function: its inlined calls, its blocks and its variables.

use super::Marks;
use super::entries::{Attribute, Attributes, Datum, Entries, Operation, Tag};
use super::files::{Files, text_field};
use super::scopes::{self, Scope};
use super::types::{name_and_type, of_type, signature};
use cranelift_entity::SecondaryMap;
use rulec_ir::{DebugRecord, Function, Instruction, Metadata, MetadataValue, Pools, RecordKind};
use rulec_machine::Local;
use rustc_hash::FxHashMap;

/// What a `DISubprogram` says of itself, wherever its code is.
pub fn declaration(pools: &Pools, files: &Files, subprogram: Metadata) -> Attributes {
    let texts = [(Attribute::Name, "name"), (Attribute::LinkageName, "linkageName")];
    let texts = texts.into_iter().map(|(attribute, field)| (attribute, text_field(pools, subprogram, field)));
    let texts = texts.filter(|(_, text)| !text.is_empty());
    let mut attributes: Attributes = texts.map(|(attribute, text)| (attribute, Datum::Text(text.to_vec()))).collect();
    attributes.extend(files.of(subprogram).map(|file| (Attribute::DeclarationFile, Datum::Unsigned(file as u64))));
    attributes.push((Attribute::DeclarationLine, Datum::Unsigned(pools.number_field(subprogram, "line"))));
    attributes.extend(pools.node_field(subprogram, "type").and_then(|ty| signature(pools, ty).next()?).map(of_type));
    let is_local = pools.field_has_word(subprogram, "spFlags", "DISPFlagLocalToUnit");
    attributes.extend((!is_local).then_some((Attribute::External, Datum::True)));
    let is_prototyped = pools.field_has_word(subprogram, "flags", "DIFlagPrototyped");
    attributes.extend(is_prototyped.then_some((Attribute::Prototyped, Datum::True)));
    attributes
}

/// The labels around the code of a scope.
pub fn ranges(marks: &Marks, scope: Scope) -> Vec<[String; 2]> {
    let label = |number| format!("{}{number}", marks.label_prefix);
    marks.scopes.tree[scope].ranges.iter().map(|range| [range.start, range.end].map(label)).collect()
}

pub struct Writer<'a> {
    pools: &'a Pools,
    files: &'a Files<'a>,
    marks: &'a Marks,
    locals: FxHashMap<Instruction, Local>,
    /// For each variable of a scope, a record that names it: the one that declares it, if any does.
    variables: SecondaryMap<Scope, Vec<&'a DebugRecord>>,
}

impl<'a> Writer<'a> {
    pub fn new(pools: &'a Pools, files: &'a Files, function: &'a Function, marks: &'a Marks) -> Self {
        let (mut variables, mut positions) = (SecondaryMap::<Scope, Vec<_>>::new(), FxHashMap::default());
        let records = function.placed_instructions().flat_map(|(_, placed)| &function[placed].records);
        for record in records.filter(|record| record.kind != RecordKind::Label) {
            let key = scopes::key(pools, record.variable, pools.node_field(record.location, "inlinedAt"));
            let Some(scope) = key.and_then(|key| marks.scopes.find(pools, key)) else { continue };
            let known = &mut variables[scope];
            match *positions.entry((scope, record.variable)).or_insert(known.len()) {
                position if position == known.len() => known.push(record),
                position if record.kind == RecordKind::Declare => known[position] = record,
                _ => {}
            }
        }
        // The parameters come first, in their order.
        let rank = |record: &&DebugRecord| pools.number_field(record.variable, "arg").wrapping_sub(1);
        variables.values_mut().for_each(|records| records.sort_by_key(rank));
        Writer {
            pools,
            files,
            marks,
            locals: marks.locals.iter().map(|local| (local.alloca, *local)).collect(),
            variables,
        }
    }

    pub fn write(&self, entries: &mut Entries, subprogram: Metadata) {
        let mut attributes = declaration(self.pools, self.files, subprogram);
        attributes.push((Attribute::FrameBase, Datum::Expression(vec![(Operation::CallFrameAddress, None)])));
        self.scope_entry(entries, Scope::FUNCTION, Tag::Subprogram, attributes);
    }

    fn scope_entry(&self, entries: &mut Entries, scope: Scope, tag: Tag, mut attributes: Attributes) {
        attributes.extend(entries.covering(ranges(self.marks, scope)));
        if self.is_empty(scope) {
            return entries.leaf(tag, attributes);
        }
        entries.open(tag, attributes);
        self.contents(entries, scope);
        entries.close();
    }

    /// The subprogram and the location of a scope that is an inlined call.
    fn as_call(&self, scope: Scope) -> Option<(Metadata, Metadata)> {
        let (node, inlined_at) = self.marks.scopes.tree[scope].key?;
        self.pools.is_node_kind(node, "DISubprogram").then_some((node, inlined_at?))
    }

    fn is_empty(&self, scope: Scope) -> bool {
        let mut children = self.marks.scopes.tree[scope].children.iter();
        self.variables[scope].is_empty() && children.all(|&child| self.as_call(child).is_none() && self.is_empty(child))
    }

    fn contents(&self, entries: &mut Entries, scope: Scope) {
        let pools = self.pools;
        for record in &self.variables[scope] {
            let mut attributes = name_and_type(pools, record.variable, "type");
            attributes.extend(self.address(record).map(|address| (Attribute::Location, Datum::Expression(address))));
            let is_parameter = pools.number_field(record.variable, "arg") != 0;
            entries.leaf(if is_parameter { Tag::Parameter } else { Tag::Variable }, attributes);
        }
        for &child in &self.marks.scopes.tree[scope].children {
            if let Some((callee, call)) = self.as_call(child) {
                let line = (Attribute::CallLine, Datum::Unsigned(pools.number_field(call, "line")));
                let mut attributes = vec![(Attribute::AbstractOrigin, Datum::Entry(callee)), line];
                let file = pools.node_field(call, "scope").and_then(|caller| self.files.of(caller));
                attributes.extend(file.map(|file| (Attribute::CallFile, Datum::Unsigned(file as u64))));
                self.scope_entry(entries, child, Tag::InlinedSubroutine, attributes);
            } else if self.variables[child].is_empty() {
                self.contents(entries, child);
            } else {
                self.scope_entry(entries, child, Tag::LexicalBlock, Vec::new());
            }
        }
    }

    /// Where a variable is, if all of it is declared to lie at a fixed place in the frame, or behind a pointer there.
    fn address(&self, record: &DebugRecord) -> Option<Vec<(Operation, Option<Datum>)>> {
        let (RecordKind::Declare, [value]) = (record.kind, &record.values[..]) else { return None };
        let local = self.locals.get(&value.as_instruction()?)?;
        let offset = i64::from(local.offset) - i64::from(self.marks.frame_size);
        let mut operations = vec![(Operation::FromFrameBase, Some(Datum::Signed(offset)))];
        if let Some(alignment) = local.rounding {
            operations
                .extend([(Operation::Signed, Some(Datum::Signed(-i64::from(alignment)))), (Operation::And, None)]);
        }
        let mut words = self.pools[record.expression].values();
        while let Some(word) = words.next() {
            let MetadataValue::Word(word) = word else { return None };
            operations.push(match &self.pools[word] {
                b"DW_OP_deref" => (Operation::Dereference, None),
                b"DW_OP_plus_uconst" => (Operation::AddUnsigned, Some(Datum::Unsigned(words.next()?.as_unsigned()?))),
                _ => return None,
            });
        }
        Some(operations)
    }
}
