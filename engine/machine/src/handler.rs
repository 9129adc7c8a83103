//! What the landing pads of a function catch.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler(u32);
entity_impl!(Handler);

/// Types are named by their [selectors](Handlers::selector).
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(u32),
    /// It takes the exceptions that have none of these types.
    Filter(Vec<u32>),
    Cleanup,
}

#[derive(Default)]
pub struct Handlers {
    /// The clauses of each, in the order in which they are tried.
    pub clauses: PrimaryMap<Handler, Vec<Clause>>,
    /// The address of the description of each type, from selector 1 on. `None` stands for every type.
    pub types: Vec<Option<String>>,
    selectors: FxHashMap<Option<String>, u32>,
}

impl Handlers {
    /// The number that a landing pad receives when it catches a type.
    pub fn selector(&mut self, ty: Option<String>) -> u32 {
        *self.selectors.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            self.types.len() as u32
        })
    }
}
