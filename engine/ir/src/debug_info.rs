//! Questions about the nodes that hold debug information, and its removal from a function.

use crate::{DebugRecord, Function, Metadata, MetadataValue, Module, Name, Pools};

/// The operations of an expression that select or describe its operands, and compute nothing.
const PASSIVE_OPERATIONS: [&[u8]; 3] = [b"DW_OP_LLVM_fragment", b"DW_OP_LLVM_tag_offset", b"DW_OP_LLVM_arg"];

impl Pools {
    /// A field that names another node, such as `scope` or `inlinedAt`.
    pub fn node_field(&self, node: Metadata, name: &str) -> Option<Metadata> {
        self.field(node, name)?.as_node()
    }

    /// A field such as `line`, which is 0 if it is absent.
    pub fn number_field(&self, node: Metadata, name: &str) -> u64 {
        self.field(node, name).and_then(MetadataValue::as_unsigned).unwrap_or(0)
    }

    pub fn string_field(&self, node: Metadata, name: &str) -> Option<Name> {
        self.field(node, name)?.as_string()
    }

    /// Whether a field such as `encoding` or `flags` is a keyword, or a list of keywords with this one in it.
    pub fn field_has_word(&self, node: Metadata, name: &str, word: &str) -> bool {
        matches!(self.field(node, name), Some(MetadataValue::Word(words)) if self.text(words).split(" | ").any(|own| own == word))
    }

    /// The nodes in a field that names a tuple, such as `retainedNodes`.
    pub fn list_field(&self, node: Metadata, name: &str) -> impl Iterator<Item = Metadata> {
        self.node_field(node, name).into_iter().flat_map(|list| self[list].values()).filter_map(MetadataValue::as_node)
    }

    /// A node, the node that one of its fields names, and so on. It ends even if the fields form a cycle.
    pub fn field_chain(&self, start: Metadata, name: &str) -> impl Iterator<Item = Metadata> {
        let (mut landmark, mut steps) = (start, 0u64);
        std::iter::successors(Some(start), move |&node| {
            let next = self.node_field(node, name).filter(|&next| next != landmark)?;
            steps += 1;
            if steps.is_power_of_two() {
                landmark = next;
            }
            Some(next)
        })
    }

    /// The `DISubprogram` that a location, variable or scope lies in.
    pub fn enclosing_subprogram(&self, node: Metadata) -> Option<Metadata> {
        self.field_chain(node, "scope").find(|&scope| self.is_node_kind(scope, "DISubprogram"))
    }

    /// The size in bits of a variable's type, if it is given.
    pub fn variable_size(&self, variable: Metadata) -> Option<u64> {
        let types = self.field_chain(self.node_field(variable, "type")?, "baseType");
        types.map(|ty| self.number_field(ty, "size")).find(|&size| size != 0)
    }

    /// The offset and size in bits of the part of a variable that an expression describes, unless it is the whole.
    pub fn expression_fragment(&self, expression: Metadata) -> Option<(u64, u64)> {
        let [operation, offset, size] = self[expression].fields.last_chunk()?.map(|field| field.value);
        let is_fragment = matches!(operation, MetadataValue::Word(word) if self[word] == *b"DW_OP_LLVM_fragment");
        is_fragment.then_some((offset.as_unsigned()?, size.as_unsigned()?))
    }

    /// One id for all nodes that are not distinct and have the same fields, as LLVM merges them when it reads.
    pub fn uniqued(&self, node: Metadata) -> Metadata {
        if self[node].distinct { node } else { self.metadata(self[node].clone()) }
    }
}

impl DebugRecord {
    /// Whether the record says that the variable has no known value from here on.
    pub fn is_kill(&self, pools: &Pools) -> bool {
        let computes = |value| {
            matches!(value, MetadataValue::Word(word)
                if pools[word].starts_with(b"DW_OP_") && !PASSIVE_OPERATIONS.contains(&&pools[word]))
        };
        match self.values[..] {
            [] => !self.is_list || !pools[self.expression].values().any(computes),
            _ => self.values.iter().any(|&value| pools.is_undefined(value)),
        }
    }
}

impl Module {
    /// The `DISubprogram` of a function.
    pub fn subprogram(&self, function: &Function) -> Option<Metadata> {
        self.pools.attachment(self.globals[function.global].attachments, "dbg")
    }

    /// Removes the subprogram, locations and records of the function at a position in [`Module::functions`].
    pub fn strip_debug_info(&mut self, position: usize) {
        let (pools, function) = (&self.pools, &mut self.functions[position]);
        let attachments = &mut self.globals[function.global].attachments;
        *attachments = pools.with_attachment(*attachments, "dbg", None);
        for data in function.instructions.values_mut() {
            data.location = None;
            data.records.clear();
        }
    }
}
