//! Rules that are loaded together, and those among them that are to be verified.

use crate::Error;
use crate::built_in::{GENERAL, MIDEND};
use crate::peephole;
use crate::rule_book::mistakes;
use crate::scope::Scope;
use crate::target::Variant;
use rulec_dsl::{Class, Library, Machine, Source, Type};

pub struct Bundle {
    pub library: Library,
    pub sources: Vec<Source>,
    /// Whether each source is one to verify.
    pub chosen: Vec<bool>,
}

impl Bundle {
    pub fn new(scope: &Scope, variant: &Variant) -> Result<Bundle, Error> {
        let (library, sources) = scope.library(variant)?;
        Ok(Bundle { library, chosen: sources.iter().map(|source| scope.includes(source)).collect(), sources })
    }

    /// The rules that only the `peephole` pass has. None of them depends on the width of an address.
    pub fn midend() -> Result<Bundle, Error> {
        let sources = peephole::sources(&[]);
        let chosen = sources.iter().map(|source| source.namespace == MIDEND).collect();
        Bundle::load(sources, chosen, Machine::abstract_machine(64))
    }

    /// Its general rules alone, on a machine whose only registers hold integers of this width.
    pub fn general(&self, word: u32) -> Result<Bundle, Error> {
        let mut machine = Machine::abstract_machine(word);
        machine.classes.push(Class {
            name: "Word".to_owned(),
            bits: word,
            bank: Some(0),
            types: vec![Type::int(word)],
            names: Vec::new(),
            views: Vec::new(),
        });
        let count = self.sources.iter().take_while(|source| source.namespace == GENERAL).count();
        Bundle::load(self.sources[..count].to_vec(), self.chosen[..count].to_vec(), machine)
    }

    fn load(sources: Vec<Source>, chosen: Vec<bool>, machine: Machine) -> Result<Bundle, Error> {
        let library = rulec_dsl::load(&sources, machine).map_err(|found| mistakes(&sources, found))?;
        Ok(Bundle { library, sources, chosen })
    }
}
