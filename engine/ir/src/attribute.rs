//! Attributes of functions, calls, results and parameters. Groups are resolved when reading, and rebuilt when printing.

use std::ops::Index;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::interner::pool_id;
use crate::{Name, Pools, Type};

pool_id! {
    /// An interned list of attributes. `pools[set]` is an `[Attribute]`.
    AttributeSet
}

impl AttributeSet {
    pub const EMPTY: Self = Self::at(0);
}

impl Default for AttributeSet {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: Name,
    pub value: AttributeValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    /// A bare keyword, such as `signext`.
    None,
    /// `align 4`, `dereferenceable(8)`.
    Int(u64),
    /// `byval(%pair)`, `sret(%pair)`.
    Type(Type),
    /// `"name"="value"`. The value of a lone `"name"` is empty.
    String(Name),
    /// The text between the parentheses of any other attribute, such as `memory(argmem: read)`.
    Arguments(Name),
}

/// All attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    pub function: AttributeSet,
    pub result: AttributeSet,
    /// It may be shorter than the list of parameters: [`AttributeList::parameter`] allows for that.
    pub parameters: SmallVec<[AttributeSet; 4]>,
}

impl AttributeList {
    pub fn parameter(&self, index: usize) -> AttributeSet {
        self.parameters.get(index).copied().unwrap_or_default()
    }
}

impl Index<AttributeSet> for Pools {
    type Output = [Attribute];

    fn index(&self, set: AttributeSet) -> &[Attribute] {
        self.attribute_sets.get(set.index())
    }
}

impl Pools {
    pub fn attribute_set(&self, attributes: &[Attribute]) -> AttributeSet {
        AttributeSet::at(self.attribute_sets.intern_slice(attributes))
    }

    fn attribute_values(&self, set: AttributeSet, name: &str) -> impl Iterator<Item = AttributeValue> {
        // The last mention of an attribute wins.
        self[set].iter().rev().filter(|attribute| self[attribute.name] == *name.as_bytes()).map(|found| found.value)
    }

    /// The value of a keyword attribute. A quoted attribute of the same name is a different one.
    pub fn attribute(&self, set: AttributeSet, name: &str) -> Option<AttributeValue> {
        self.attribute_values(set, name).find(|value| !matches!(value, AttributeValue::String(_)))
    }

    /// Whether a keyword attribute, such as `noreturn`, is present.
    pub fn has_attribute(&self, set: AttributeSet, name: &str) -> bool {
        self.attribute(set, name).is_some()
    }

    /// The number of an attribute such as `align`.
    pub fn int_attribute(&self, set: AttributeSet, name: &str) -> Option<u64> {
        if let AttributeValue::Int(value) = self.attribute(set, name)? { Some(value) } else { None }
    }

    /// The type of an attribute such as `byval`.
    pub fn type_attribute(&self, set: AttributeSet, name: &str) -> Option<Type> {
        if let AttributeValue::Type(ty) = self.attribute(set, name)? { Some(ty) } else { None }
    }

    /// The value of a quoted attribute such as `"target-features"`.
    pub fn string_attribute(&self, set: AttributeSet, name: &str) -> Option<&[u8]> {
        self.attribute_values(set, name)
            .find_map(|value| if let AttributeValue::String(text) = value { Some(&self[text]) } else { None })
    }
}
