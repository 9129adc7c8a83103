//! Metadata. One generic node serves for tuples and for every kind of debug information.

use std::ops::Index;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;

use crate::interner::{hash_of, pool_id};
use crate::{Constant, Name, Pools};

pool_id! {
    /// A metadata node. `pools[metadata]` is its [`MetadataNode`].
    ///
    /// Nodes that are built or written in place (as `!DIExpression()` is) are interned. A node that has a number in
    /// the text keeps an id of its own, so compare the nodes themselves to match one against a node that was built.
    Metadata
}

pool_id! {
    /// An interned list of attachments. `pools[attachments]` is an `[Attachment]`.
    Attachments
}

impl Attachments {
    pub const EMPTY: Self = Self::at(0);
}

impl Default for Attachments {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// `!kind !node` after an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: Name,
    pub node: Metadata,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MetadataNode {
    /// `DILocation`, `DIExpression` and so on, or `None` for a tuple.
    pub kind: Option<Name>,
    pub distinct: bool,
    pub fields: Box<[Field]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// `None` in tuples and expressions, whose fields go by position.
    pub name: Option<Name>,
    pub value: MetadataValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MetadataValue {
    Null,
    Node(Metadata),
    /// `"text"` in a named field, and `!"text"` anywhere else.
    String(Name),
    /// `!"text"` in a named field, where it stands in for a node.
    StringNode(Name),
    /// A typed constant, such as `i32 7`.
    Constant(Constant),
    /// A number without a type, such as a line.
    Unsigned(u64),
    /// A number without a type that is less than zero.
    Negative(i64),
    /// Anything else, as it is printed: `true`, `DW_OP_deref`, `DIFlagA | DIFlagB`, or a number beyond 64 bits.
    Word(Name),
}

impl MetadataValue {
    pub fn as_node(self) -> Option<Metadata> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub fn as_string(self) -> Option<Name> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    pub fn as_unsigned(self) -> Option<u64> {
        if let Self::Unsigned(number) = self { Some(number) } else { None }
    }
}

impl MetadataNode {
    pub fn values(&self) -> impl ExactSizeIterator<Item = MetadataValue> + DoubleEndedIterator {
        self.fields.iter().map(|field| field.value)
    }
}

impl Index<Metadata> for Pools {
    type Output = MetadataNode;

    fn index(&self, metadata: Metadata) -> &MetadataNode {
        self.defined_metadata(metadata).expect("reserved metadata is defined before it is read")
    }
}

impl Index<Attachments> for Pools {
    type Output = [Attachment];

    fn index(&self, attachments: Attachments) -> &[Attachment] {
        self.attachments.get(attachments.index())
    }
}

impl Pools {
    /// Adds a node. A distinct node gets a new id, and any other is interned.
    pub fn metadata(&self, node: MetadataNode) -> Metadata {
        Metadata::at(if node.distinct {
            self.metadata.push(node.into())
        } else {
            self.metadata.intern_with(hash_of(&node), node, |node, item| item.get() == Some(node), OnceLock::from)
        })
    }

    /// An id for a node that [`Pools::define_metadata`] supplies later. This is how cycles are built.
    pub fn reserve_metadata(&self) -> Metadata {
        Metadata::at(self.metadata.push(OnceLock::new()))
    }

    /// The same for many nodes at once.
    pub(crate) fn reserve_many(&mut self, count: usize) -> impl Iterator<Item = Metadata> + use<> {
        self.metadata.push_settled(count, OnceLock::new).map(Metadata::at)
    }

    /// # Panics
    /// If `reserved` already has a node.
    pub fn define_metadata(&self, reserved: Metadata, node: MetadataNode) {
        self.metadata.get(reserved.index()).set(node).expect("reserved metadata is defined once");
    }

    pub(crate) fn defined_metadata(&self, metadata: Metadata) -> Option<&MetadataNode> {
        self.metadata.get(metadata.index()).get()
    }

    /// A node with named fields, such as a `DILocation`, to give to [`Pools::metadata`].
    pub fn named_node(&self, kind: &str, fields: &[(&str, MetadataValue)]) -> MetadataNode {
        let fields = fields.iter().map(|&(name, value)| Field { name: Some(self.name(name)), value }).collect();
        MetadataNode { kind: Some(self.name(kind)), distinct: false, fields }
    }

    /// `!{…}`.
    pub fn tuple(&self, values: impl IntoIterator<Item = MetadataValue>) -> Metadata {
        self.positional_node(None, values)
    }

    /// `!DIExpression(…)`, of [words](MetadataValue::Word) and [numbers](MetadataValue::Unsigned).
    pub fn debug_expression(&self, values: impl IntoIterator<Item = MetadataValue>) -> Metadata {
        self.positional_node(Some(self.name("DIExpression")), values)
    }

    fn positional_node(&self, kind: Option<Name>, values: impl IntoIterator<Item = MetadataValue>) -> Metadata {
        let fields = values.into_iter().map(|value| Field { name: None, value }).collect();
        self.metadata(MetadataNode { kind, distinct: false, fields })
    }

    /// Whether the node is a `!kind(…)`.
    pub fn is_node_kind(&self, node: Metadata, kind: &str) -> bool {
        self[node].kind.is_some_and(|name| self[name] == *kind.as_bytes())
    }

    /// A named field. One that has its default value is usually absent.
    pub fn field(&self, node: Metadata, name: &str) -> Option<MetadataValue> {
        let is_wanted = |field: &&Field| field.name.is_some_and(|own| self[own] == *name.as_bytes());
        self[node].fields.iter().find(is_wanted).map(|field| field.value)
    }

    pub fn attachments(&self, attachments: &[Attachment]) -> Attachments {
        Attachments::at(self.attachments.intern_slice(attachments))
    }

    /// The first node attached as `!kind`.
    pub fn attachment(&self, attachments: Attachments, kind: &str) -> Option<Metadata> {
        self[attachments].iter().find(|attachment| self[attachment.kind] == *kind.as_bytes()).map(|found| found.node)
    }

    /// The same attachments, with those of one kind replaced or removed.
    pub fn with_attachment(&self, attachments: Attachments, kind: &str, node: Option<Metadata>) -> Attachments {
        let kind = self.name(kind);
        let others = self[attachments].iter().copied().filter(|attachment| attachment.kind != kind);
        self.attachments(&others.chain(node.map(|node| Attachment { kind, node })).collect::<Vec<_>>())
    }

    /// The weights in `!prof`. The checker does not compare their number with that of the successors.
    pub fn branch_weights(&self, attachments: Attachments) -> Option<Vec<u64>> {
        let mut values = self[self.attachment(attachments, "prof")?].values();
        if self[values.next()?.as_string()?] != *b"branch_weights" {
            return None;
        }
        values.skip_while(|value| value.as_string().is_some()).map(|value| self.as_u64(value.as_constant()?)).collect()
    }

    /// The half-open ranges in `!range`, which may wrap around.
    pub fn value_ranges(&self, attachments: Attachments) -> Option<Vec<(Constant, Constant)>> {
        let pairs = self[self.attachment(attachments, "range")?].fields.chunks(2);
        pairs.map(|pair| Some((pair[0].value.as_constant()?, pair.get(1)?.value.as_constant()?))).collect()
    }
}
