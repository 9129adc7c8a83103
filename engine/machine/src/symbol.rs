//! The text that one function refers to: symbols and labels, which rules see as unknown addresses, inline assembly,
//! and the types that it catches.

use crate::handler::Handlers;
use rulec_dsl::{ClassId, Value};
use rustc_hash::FxHashMap;

/// A part of a statement of inline assembly.
pub enum Fragment {
    Text(String),
    /// The name of the instruction's argument at a position.
    Register {
        position: usize,
        class: ClassId,
        view: Option<usize>,
    },
}

#[derive(Default)]
pub struct Symbols {
    pub statements: Vec<Vec<Fragment>>,
    pub handlers: Handlers,
    spellings: Vec<String>,
    ids: FxHashMap<String, u32>,
}

impl Symbols {
    /// The id of the place that a jump or branch leads to, which is known only when the blocks are laid out.
    pub const TAKEN: u32 = u32::MAX;

    /// The constant for a symbol, given as the assembler must see it.
    pub fn intern(&mut self, spelling: &str, width: u32) -> Value {
        let id = self.ids.get(spelling).copied().unwrap_or_else(|| {
            self.ids.insert(spelling.to_owned(), self.spellings.len() as u32);
            self.spellings.push(spelling.to_owned());
            self.spellings.len() as u32 - 1
        });
        Value::Unknown { id, width }
    }

    pub fn spelling(&self, id: u32) -> &str {
        &self.spellings[id as usize]
    }
}
