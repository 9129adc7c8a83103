//! The entries that describe the types of the source language.

use super::entries::{Attribute, Attributes, Datum, Entries, Tag};
use super::files::text_field;
use rulec_ir::{Metadata, MetadataValue, Pools};

/// The types that are understood. A debugger shows a value of any other as being of an unknown type.
const TAGS: [(&str, Tag); 14] = [
    ("DW_TAG_base_type", Tag::Base),
    ("DW_TAG_array_type", Tag::Array),
    ("DW_TAG_class_type", Tag::Class),
    ("DW_TAG_enumeration_type", Tag::Enumeration),
    ("DW_TAG_pointer_type", Tag::Pointer),
    ("DW_TAG_reference_type", Tag::Reference),
    ("DW_TAG_rvalue_reference_type", Tag::RvalueReference),
    ("DW_TAG_structure_type", Tag::Structure),
    ("DW_TAG_typedef", Tag::Typedef),
    ("DW_TAG_union_type", Tag::Union),
    ("DW_TAG_const_type", Tag::Const),
    ("DW_TAG_volatile_type", Tag::Volatile),
    ("DW_TAG_restrict_type", Tag::Restrict),
    ("DW_TAG_atomic_type", Tag::Atomic),
];

const ENCODINGS: [(&str, u64); 9] = [
    ("DW_ATE_address", 1),
    ("DW_ATE_boolean", 2),
    ("DW_ATE_complex_float", 3),
    ("DW_ATE_float", 4),
    ("DW_ATE_signed", 5),
    ("DW_ATE_signed_char", 6),
    ("DW_ATE_unsigned", 7),
    ("DW_ATE_unsigned_char", 8),
    ("DW_ATE_UTF", 16),
];

fn look_up<T: Copy>(pools: &Pools, node: Metadata, field: &str, table: &[(&str, T)]) -> Option<T> {
    let Some(MetadataValue::Word(word)) = pools.field(node, field) else { return None };
    table.iter().find(|(name, _)| *name.as_bytes() == pools[word]).map(|(_, value)| *value)
}

/// The name of a node and the type in one of its fields, as far as it has them.
pub fn name_and_type(pools: &Pools, node: Metadata, field: &str) -> Attributes {
    let name = Some(text_field(pools, node, "name")).filter(|name| !name.is_empty());
    let name = name.map(|name| (Attribute::Name, Datum::Text(name.to_vec())));
    name.into_iter().chain(pools.node_field(node, field).map(of_type)).collect()
}

pub fn of_type(ty: Metadata) -> (Attribute, Datum) {
    (Attribute::Type, Datum::Entry(ty))
}

/// The result and then the parameters of a `DISubroutineType`. `None` is `void`, or else the `...` at the end.
pub fn signature(pools: &Pools, ty: Metadata) -> impl Iterator<Item = Option<Metadata>> {
    pools.node_field(ty, "types").into_iter().flat_map(|list| pools[list].values()).map(MetadataValue::as_node)
}

pub fn write(pools: &Pools, entries: &mut Entries, node: Metadata) {
    if pools.is_node_kind(node, "DISubroutineType") {
        return subroutine(pools, entries, node);
    }
    let encoding = look_up(pools, node, "encoding", &ENCODINGS);
    let tag = look_up(pools, node, "tag", &TAGS).or(encoding.map(|_| Tag::Base)).unwrap_or(Tag::Unspecified);
    let mut attributes = name_and_type(pools, node, "baseType");
    attributes.extend(encoding.map(|encoding| (Attribute::Encoding, Datum::Unsigned(encoding))));
    if pools.field_has_word(node, "flags", "DIFlagFwdDecl") {
        attributes.push((Attribute::Declaration, Datum::True));
    } else if matches!(tag, Tag::Base | Tag::Structure | Tag::Class | Tag::Union | Tag::Enumeration) {
        attributes.push((Attribute::ByteSize, Datum::Unsigned(pools.number_field(node, "size").div_ceil(8))));
    }
    let children: Vec<_> = pools.list_field(node, "elements").filter_map(|element| child(pools, element)).collect();
    family(entries, tag, attributes, children);
}

fn family(entries: &mut Entries, tag: Tag, attributes: Attributes, children: Vec<(Tag, Attributes)>) {
    if children.is_empty() {
        return entries.leaf(tag, attributes);
    }
    entries.open(tag, attributes);
    children.into_iter().for_each(|(tag, attributes)| entries.leaf(tag, attributes));
    entries.close();
}

fn subroutine(pools: &Pools, entries: &mut Entries, node: Metadata) {
    let mut types = signature(pools, node);
    let attributes = types.next().flatten().map(of_type).into_iter().chain([(Attribute::Prototyped, Datum::True)]);
    let parameter = |ty: Option<_>| ty.map_or((Tag::MoreParameters, vec![]), |ty| (Tag::Parameter, vec![of_type(ty)]));
    family(entries, Tag::Subroutine, attributes.collect(), types.map(parameter).collect());
}

/// An enumerator, a dimension, a member or a base class. Methods and static members are left out.
fn child(pools: &Pools, node: Metadata) -> Option<(Tag, Attributes)> {
    let mut attributes = name_and_type(pools, node, "baseType");
    if pools.is_node_kind(node, "DIEnumerator") {
        attributes.push(match pools.field(node, "value")? {
            MetadataValue::Unsigned(value) => (Attribute::Constant, Datum::Unsigned(value)),
            MetadataValue::Negative(value) => (Attribute::Constant, Datum::Signed(value)),
            _ => return None,
        });
        return Some((Tag::Enumerator, attributes));
    }
    if pools.is_node_kind(node, "DISubrange") {
        let count = pools.field(node, "count").and_then(MetadataValue::as_unsigned);
        return Some((
            Tag::Subrange,
            count.map(|count| (Attribute::Count, Datum::Unsigned(count))).into_iter().collect(),
        ));
    }
    let has_flag = |flag| pools.field_has_word(node, "flags", flag);
    let tag = look_up(pools, node, "tag", &[("DW_TAG_member", Tag::Member), ("DW_TAG_inheritance", Tag::Inheritance)]);
    let tag = tag.filter(|_| !has_flag("DIFlagStaticMember") && !has_flag("DIFlagVirtual"))?;
    let [offset, size] = ["offset", "size"].map(|field| pools.number_field(node, field));
    if has_flag("DIFlagBitField") {
        attributes
            .extend([(Attribute::BitOffset, Datum::Unsigned(offset)), (Attribute::BitSize, Datum::Unsigned(size))]);
    } else {
        attributes.push((Attribute::MemberOffset, Datum::Unsigned(offset / 8)));
    }
    Some((tag, attributes))
}
