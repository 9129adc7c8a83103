//! Gives each argument, block and result of a function the name or number that it is printed with.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{Argument, Block, Function, Identifier, Instruction, Name, Pools, Type};

/// Whatever has been deleted has no identifier.
#[derive(Default)]
pub(super) struct LocalNames {
    pub arguments: SecondaryMap<Argument, Option<Identifier>>,
    pub blocks: SecondaryMap<Block, Option<Identifier>>,
    pub instructions: SecondaryMap<Instruction, Option<Identifier>>,
}

struct Namer<'a> {
    pools: &'a Pools,
    next_number: u32,
    /// The names that are taken, each with the last suffix that was tried on it.
    suffixes: FxHashMap<Name, u32>,
}

impl Namer<'_> {
    fn assign(&mut self, wanted: Option<Name>) -> Option<Identifier> {
        let Some(wanted) = wanted else {
            self.next_number += 1;
            return Some(Identifier::Numbered(self.next_number - 1));
        };
        let mut name = wanted;
        while self.suffixes.contains_key(&name) {
            let suffix = self.suffixes.entry(wanted).or_default();
            *suffix += 1;
            name = self.pools.name([&self.pools[wanted], format!(".{suffix}").as_bytes()].concat());
        }
        self.suffixes.insert(name, 0);
        Some(Identifier::Named(name))
    }
}

impl LocalNames {
    pub fn new(pools: &Pools, function: &Function) -> Self {
        let mut namer = Namer { pools, next_number: 0, suffixes: FxHashMap::default() };
        let mut names = Self::default();
        names.blocks.resize(function.blocks.len());
        names.instructions.resize(function.instructions.len());
        for (argument, data) in &function.arguments {
            names.arguments[argument] = namer.assign(data.name);
        }
        for &block in &function.layout {
            names.blocks[block] = namer.assign(function[block].name);
            for &instruction in function[block].instructions.iter().filter(|&&own| function[own].ty != Type::VOID) {
                names.instructions[instruction] = namer.assign(function[instruction].name);
            }
        }
        names
    }
}
