//! The symbols and labels that one function refers to. Rules see each as an unknown address.

use rulec_dsl::Value;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Symbols {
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
