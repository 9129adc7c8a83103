//! The tree of a function's lexical blocks and inlined calls, with the code that each one covers.

use cranelift_entity::{PrimaryMap, entity_impl};
use rulec_ir::{Metadata, Pools};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Scopes that are nested deeper, as those in a cycle are, become part of the one around them.
const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope(u32);
entity_impl!(Scope);

impl Scope {
    pub const FUNCTION: Scope = Scope(0);
}

/// A `DILexicalBlock` or `DISubprogram`, and the `DILocation` of the call at which this copy of it was inlined.
pub type Key = (Metadata, Option<Metadata>);

#[derive(Default)]
pub struct ScopeData {
    /// `None` for the function itself.
    pub key: Option<Key>,
    parent: Option<Scope>,
    depth: usize,
    pub children: Vec<Scope>,
    /// Between the function's numbered labels.
    pub ranges: Vec<Range<usize>>,
}

pub struct Scopes {
    pub tree: PrimaryMap<Scope, ScopeData>,
    known: FxHashMap<Key, Scope>,
}

impl Default for Scopes {
    fn default() -> Scopes {
        Scopes { tree: [ScopeData::default()].into_iter().collect(), known: FxHashMap::default() }
    }
}

/// The scope of a location or a variable. A change of file is no scope of its own.
pub fn key(pools: &Pools, node: Metadata, inlined_at: Option<Metadata>) -> Option<Key> {
    let mut scopes = pools.field_chain(node, "scope").skip(1);
    Some((scopes.find(|&scope| !pools.is_node_kind(scope, "DILexicalBlockFile"))?, inlined_at))
}

fn location_key(pools: &Pools, location: Metadata) -> Option<Key> {
    key(pools, location, pools.node_field(location, "inlinedAt"))
}

impl Scopes {
    /// The scope of a `DILocation`, which is added if it is new.
    pub fn of_location(&mut self, pools: &Pools, location: Metadata) -> Scope {
        self.intern(pools, location_key(pools, location), MAX_DEPTH)
    }

    /// The scope, if any code is in it.
    pub fn find(&self, pools: &Pools, key: Key) -> Option<Scope> {
        if is_function(pools, key) { Some(Scope::FUNCTION) } else { self.known.get(&key).copied() }
    }

    fn intern(&mut self, pools: &Pools, wanted: Option<Key>, allowance: usize) -> Scope {
        let Some(own @ (node, inlined_at)) = wanted.filter(|_| allowance > 0) else { return Scope::FUNCTION };
        if let Some(scope) = self.find(pools, own) {
            return scope;
        }
        let outer = match inlined_at {
            Some(call) if pools.is_node_kind(node, "DISubprogram") => location_key(pools, call),
            _ => key(pools, node, inlined_at),
        };
        let parent = self.intern(pools, outer, allowance - 1);
        let (depth, mut scope) = (self.tree[parent].depth + 1, parent);
        if depth <= MAX_DEPTH {
            scope = self.tree.push(ScopeData { key: Some(own), parent: Some(parent), depth, ..ScopeData::default() });
            self.tree[parent].children.push(scope);
        }
        self.known.insert(own, scope);
        scope
    }

    /// Gives a scope, and those around it, the code from a label to the next.
    pub fn cover(&mut self, scope: Scope, label: usize) {
        let mut next = Some(scope);
        while let Some(data) = next.map(|scope| &mut self.tree[scope]) {
            match data.ranges.last_mut() {
                Some(last) if last.end == label => last.end += 1,
                _ => data.ranges.push(label..label + 1),
            }
            next = data.parent;
        }
    }
}

fn is_function(pools: &Pools, (node, inlined_at): Key) -> bool {
    inlined_at.is_none() && pools.is_node_kind(node, "DISubprogram")
}
