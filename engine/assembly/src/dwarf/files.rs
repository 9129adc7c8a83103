//! The source files of the line table. They are numbered before any function is compiled.

use rulec_ir::{Metadata, Module, Pools};
use rulec_machine::module::names::Quoted;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Files<'m> {
    pools: &'m Pools,
    /// What relative paths start from.
    pub directory: &'m [u8],
    by_node: FxHashMap<Metadata, usize>,
    by_path: FxHashMap<Vec<u8>, usize>,
    /// The `.file` directives.
    pub text: String,
}

/// A string field, as far as the assembler's strings can hold it.
pub fn text_field<'m>(pools: &'m Pools, node: Metadata, name: &str) -> &'m [u8] {
    pools.string_field(node, name).and_then(|text| pools[text].split(|&byte| byte == 0).next()).unwrap_or_default()
}

impl<'m> Files<'m> {
    pub fn new(module: &'m Module, unit: Metadata) -> Self {
        let pools = &module.pools;
        let directory = pools.node_field(unit, "file").map_or(&[][..], |file| text_field(pools, file, "directory"));
        let (by_node, by_path, text) = Default::default();
        let mut files = Files { pools, directory, by_node, by_path, text };
        files.add(unit);
        let mut seen = FxHashSet::default();
        for function in &module.functions {
            module.subprogram(function).into_iter().for_each(|subprogram| files.add(subprogram));
            for location in function.placed_instructions().filter_map(|(_, placed)| function[placed].location) {
                let unseen = pools.field_chain(location, "inlinedAt").take_while(|&location| seen.insert(location));
                unseen.filter_map(|location| pools.node_field(location, "scope")).for_each(|scope| files.add(scope));
            }
        }
        files
    }

    fn add(&mut self, scope: Metadata) {
        let Some(file) = self.pools.node_field(scope, "file").filter(|file| !self.by_node.contains_key(file)) else {
            return;
        };
        let (path, next) = (self.path(file), self.by_path.len() + 1);
        let number = *self.by_path.entry(path).or_insert_with_key(|path| {
            directive!(&mut self.text, ".file {next} {}", Quoted(path));
            next
        });
        self.by_node.insert(file, number);
    }

    /// The path of a `DIFile`, which is absolute or else relative to the directory.
    pub fn path(&self, file: Metadata) -> Vec<u8> {
        match ["directory", "filename"].map(|field| text_field(self.pools, file, field)) {
            [_, []] => b"<unknown>".to_vec(),
            [[], name] | [_, name @ [b'/', ..]] => name.to_vec(),
            [directory, name] if directory == self.directory => name.to_vec(),
            [directory, name] => [directory.strip_suffix(b"/").unwrap_or(directory), name].join(&b'/'),
        }
    }

    /// The number of the file that a scope is in.
    pub fn of(&self, scope: Metadata) -> Option<usize> {
        self.by_node.get(&self.pools.node_field(scope, "file")?).copied()
    }
}
