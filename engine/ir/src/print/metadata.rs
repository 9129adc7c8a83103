//! Prints metadata.

use super::Printer;
use crate::read::is_name_byte;
use crate::{Attachments, Field, Metadata, MetadataValue, Name};

impl Printer<'_> {
    fn metadata_name(&mut self, name: Name) -> &mut Self {
        let bytes = &self.pools[name];
        let (digits, rest) = bytes.split_at(usize::from(bytes.first().is_some_and(u8::is_ascii_digit)));
        self.put("!").escaped(digits, |_| false).escaped(rest, is_name_byte)
    }

    /// A mention of a node. As in LLVM, expressions are written in place and all else gets a number.
    pub fn node(&mut self, node: Metadata) -> &mut Self {
        if self.pools.is_node_kind(node, "DIExpression") && !self.pools[node].distinct {
            return self.node_body(node);
        }
        let number = self.nodes.number(node);
        self.put("!").number(number)
    }

    pub fn node_body(&mut self, node: Metadata) -> &mut Self {
        let node = &self.pools[node];
        self.put_if(node.distinct, "distinct ");
        match node.kind {
            Some(kind) => self.metadata_name(kind).put("(").separated(&node.fields, Self::field).put(")"),
            None => self.put("!{").separated(&node.fields, Self::field).put("}"),
        }
    }

    fn field(&mut self, field: &Field) -> &mut Self {
        match (field.name, field.value) {
            (Some(name), MetadataValue::String(text)) => self.verbatim(name).put(": ").string(text),
            (Some(name), value) => self.verbatim(name).put(": ").metadata_value(value),
            (None, value) => self.metadata_value(value),
        }
    }

    pub fn metadata_value(&mut self, value: MetadataValue) -> &mut Self {
        match value {
            MetadataValue::Null => self.put("null"),
            MetadataValue::Node(node) => self.node(node),
            MetadataValue::String(text) | MetadataValue::StringNode(text) => self.put("!").string(text),
            MetadataValue::Constant(constant) => self.typed_constant(constant),
            MetadataValue::Unsigned(number) => self.number(number),
            MetadataValue::Negative(number) => self.number(number),
            MetadataValue::Word(word) => self.verbatim(word),
        }
    }

    pub fn attachments(&mut self, separator: &str, attachments: Attachments) -> &mut Self {
        for attachment in &self.pools[attachments] {
            self.put(separator).metadata_name(attachment.kind).put(" ").node(attachment.node);
        }
        self
    }

    pub fn named_metadata(&mut self) {
        for (index, named) in self.module().named_metadata.iter().enumerate() {
            self.put_if(index == 0, "\n").metadata_name(named.name).put(" = !{");
            self.separated(named.nodes.iter().copied(), Self::node).put("}\n");
        }
    }
}
