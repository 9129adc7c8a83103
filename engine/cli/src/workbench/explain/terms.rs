//! Spells the classes of a record, by the names of the input's values where it can.

use crate::session::Setting;
use rulec_ir::Function;
use rulec_rewrite::Id;
use rulec_rewrite::trace::{Label, Record};
use std::collections::HashMap;

/// How many operations deep a term is written out.
const DEPTH: u32 = 3;

pub struct Terms<'a> {
    record: &'a Record,
    names: HashMap<Id, String>,
}

impl<'a> Terms<'a> {
    pub fn new(setting: Setting, function: &Function, record: &'a Record) -> Self {
        let mut names = HashMap::new();
        for &(id, label) in &record.labels {
            let name = match label {
                Label::Argument(position) => Some(argument_name(setting, function, position as usize)),
                Label::Origin(offset) => {
                    setting.input.line_from(offset).split_once(" = ").map(|(name, _)| name.to_owned())
                }
            };
            let class = record.class(id);
            if let Some(name) = name.filter(|_| class.head.is_none() || !class.operands.is_empty()) {
                names.entry(id).or_insert(name);
            }
        }
        // The registers that a packed value came in. Only code generation, which has tiles, packs values.
        for &(id, _) in record.labels.iter().filter(|_| !record.tiles.is_empty()) {
            let (operands, Some(name)) = (&record.class(id).operands, names.get(&id).cloned()) else { continue };
            for (part, operand) in
                operands.iter().enumerate().filter(|(_, operand)| record.class(**operand).head.is_none())
            {
                names.entry(*operand).or_insert_with(|| format!("{name}.{part}"));
            }
        }
        Terms { record, names }
    }

    pub fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("v{id}"))
    }

    /// A class as its operation on its operands.
    pub fn term(&self, id: Id) -> String {
        self.spell(id, DEPTH)
    }

    /// `depth` levels of unnamed operations are written out.
    pub fn spell(&self, id: Id, depth: u32) -> String {
        let class = self.record.class(id);
        let operand = |id: &Id| self.spell(*id, if self.names.contains_key(id) { 0 } else { depth - 1 });
        match &class.head {
            Some(head) if class.operands.is_empty() => head.clone(),
            Some(head) if depth > 0 => {
                format!("{head}({})", class.operands.iter().map(operand).collect::<Vec<_>>().join(", "))
            }
            _ => self.name(id),
        }
    }
}

fn argument_name(setting: Setting, function: &Function, position: usize) -> String {
    let names: Vec<_> = function.arguments.values().map(|argument| argument.name).collect();
    match names[position] {
        Some(name) => format!("%{}", setting.module.pools.text(name)),
        None => format!("%{}", names[..position].iter().filter(|name| name.is_none()).count()),
    }
}
