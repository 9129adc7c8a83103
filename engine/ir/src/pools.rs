//! The pools of everything interned in a module, and the simplest of their entries: names.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;

use crate::interner::{Interner, pool_id};
use crate::types::TypeEntry;
use crate::{Attachment, Attribute, CallData, ConstantData, MetadataNode, Type};

pool_id! {
    /// An interned string of bytes, unescaped and without its sigil. `pools[name]` is a `[u8]`.
    Name
}

/// What follows `@` or `%`. The number `@0` and the name `@"0"` are different.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identifier {
    Named(Name),
    Numbered(u32),
}

/// Types, constants, names, attributes and metadata. Index it with an id to get the entry.
///
/// Any thread may add entries through `&self`, and equal entries get equal ids. The *numbers* of the ids depend on
/// the timing of threads, so output must never follow them: do not sort by them, or iterate a map keyed by them.
pub struct Pools {
    pub(crate) names: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeEntry>,
    pub(crate) constants: Interner<ConstantData>,
    pub(crate) indices: Interner<Box<[u32]>>,
    pub(crate) calls: Interner<CallData>,
    pub(crate) attribute_sets: Interner<Box<[Attribute]>>,
    pub(crate) attachments: Interner<Box<[Attachment]>>,
    pub(crate) metadata: Interner<OnceLock<MetadataNode>>,
}

impl Default for Pools {
    fn default() -> Self {
        let pools = Self {
            names: Interner::default(),
            types: Interner::default(),
            constants: Interner::default(),
            indices: Interner::default(),
            calls: Interner::default(),
            attribute_sets: Interner::default(),
            attachments: Interner::default(),
            metadata: Interner::default(),
        };
        // These entries come first, which is what their associated constants rely on.
        for kind in Type::PREDEFINED {
            pools.intern_type(kind);
        }
        pools.attribute_set(&[]);
        pools.attachments(&[]);
        pools
    }
}

impl Pools {
    /// Speeds up the entries that there are, of the kinds that passes look at all the time.
    pub(crate) fn settle(&mut self) {
        self.names.settle();
        self.types.settle();
        self.constants.settle();
        self.calls.settle();
        self.attribute_sets.settle();
        self.attachments.settle();
    }

    /// Every constant that has been made, used or not.
    pub fn all_constants(&self) -> impl Iterator<Item = &ConstantData> {
        self.constants.iter()
    }

    pub fn name(&self, bytes: impl AsRef<[u8]>) -> Name {
        Name::at(self.names.intern_slice(bytes.as_ref()))
    }

    /// A name as text, for keywords and messages. Bytes that are not UTF-8 are replaced.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[name])
    }

    /// The name of a global in an object file, before any prefix is added. Numbered globals get one made up.
    pub fn symbol(&self, identifier: Identifier) -> Cow<'_, [u8]> {
        match identifier {
            Identifier::Named(name) => Cow::Borrowed(&self[name]),
            Identifier::Numbered(number) => Cow::Owned(format!("__unnamed_{number}").into_bytes()),
        }
    }
}

impl Index<Name> for Pools {
    type Output = [u8];

    #[inline]
    fn index(&self, name: Name) -> &[u8] {
        self.names.get(name.index())
    }
}
