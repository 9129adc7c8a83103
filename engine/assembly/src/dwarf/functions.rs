//! The entries of a function: its inlined calls, its blocks and its variables.

use super::entries::{Attribute, Attributes, Datum, Entries, Tag};
use super::expression::{Expression, Operation};
use super::files::{Files, text_field};
use super::lists::Whereabouts;
use super::scopes::{self, Scope};
use super::types::{name_and_type, of_type, signature};
use super::variables::Key;
use super::{Marks, calls};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Function, Metadata, Pools};
use rustc_hash::FxHashSet;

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
    variables: SecondaryMap<Scope, Vec<Key>>,
}

impl<'a> Writer<'a> {
    /// A variable that no record names is described too, since it hides any outer one of the same name.
    pub fn new(
        pools: &'a Pools,
        files: &'a Files,
        function: &Function,
        subprogram: Metadata,
        marks: &'a Marks,
    ) -> Self {
        let copies = marks.scopes.tree.values().map(|scope| scope.key.unwrap_or((subprogram, None)));
        let retained =
            copies.flat_map(|(scope, at)| pools.list_field(scope, "retainedNodes").map(move |own| (own, at)));
        let records = function.placed_instructions().flat_map(|(_, placed)| &function[placed].records);
        let named = records.map(|record| (record.variable, pools.node_field(record.location, "inlinedAt")));
        let (mut variables, mut seen) = (SecondaryMap::<Scope, Vec<Key>>::new(), FxHashSet::default());
        for key @ (variable, inlined_at) in retained.chain(named).filter(|&key| seen.insert(key)) {
            if pools.is_node_kind(variable, "DILocalVariable")
                && let Some(scope) =
                    scopes::key(pools, variable, inlined_at).and_then(|own| marks.scopes.find(pools, own))
            {
                variables[scope].push(key);
            }
        }
        // The parameters come first, in their order.
        let rank = |&(variable, _): &Key| pools.number_field(variable, "arg").wrapping_sub(1);
        variables.values_mut().for_each(|variables| variables.sort_by_key(rank));
        Writer { pools, files, marks, variables }
    }

    pub fn write(&self, entries: &mut Entries, subprogram: Metadata) {
        let (mut attributes, mut base) = (declaration(self.pools, self.files, subprogram), Expression::default());
        base.operation(Operation::CallFrameAddress);
        attributes.push((Attribute::FrameBase, Datum::Expression(base)));
        attributes.extend(self.marks.lists.calls.is_some().then_some((Attribute::AllTailCalls, Datum::True)));
        self.scope_entry(entries, Scope::FUNCTION, Tag::Subprogram, attributes);
    }

    fn scope_entry(&self, entries: &mut Entries, scope: Scope, tag: Tag, mut attributes: Attributes) {
        attributes.extend(entries.covering(ranges(self.marks, scope)));
        let calls = self.marks.lists.calls.as_deref().filter(|_| scope == Scope::FUNCTION).unwrap_or_default();
        if self.is_empty(scope) && calls.is_empty() {
            return entries.leaf(tag, attributes);
        }
        entries.open(tag, attributes);
        self.contents(entries, scope);
        calls.iter().for_each(|call| calls::write(entries, &self.marks.lists, call));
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
        for &key @ (variable, _) in &self.variables[scope] {
            let mut attributes = name_and_type(pools, variable, "type");
            attributes.extend(self.location(entries, key).map(|location| (Attribute::Location, location)));
            let is_parameter = pools.number_field(variable, "arg") != 0;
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

    fn location(&self, entries: &mut Entries, variable: Key) -> Option<Datum> {
        let lists = &self.marks.lists;
        let expression = |number: u32| &lists.expressions[number as usize];
        Some(match lists.variables.get(&variable)? {
            Whereabouts::Fixed(number) => Datum::Expression(expression(*number).clone()),
            Whereabouts::Moving(stretches) => entries.location_list(
                stretches.iter().map(|own| (own.ends.map(|end| lists.spelling(end)), expression(own.expression))),
            ),
        })
    }
}
