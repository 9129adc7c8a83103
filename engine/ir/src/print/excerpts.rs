//! Prints single instructions and records for messages, with the numbers that LLVM's own messages give to metadata
//! and attribute groups: first those of the module, and then those of the one function.

use super::Printer;
use super::functions::Scope;
use super::locals::LocalNames;
use crate::{
    Attachments, AttributeSet, DebugRecord, Function, GlobalKind, Instruction, Metadata, MetadataValue, Module,
    RecordKind,
};

/// Prints any number of lines, and numbers a function only when it is not the one that was printed from last.
pub struct Excerpts<'a> {
    printer: Printer<'a>,
    /// How many nodes and groups the module has numbered, apart from any function.
    shared: (usize, usize),
    current: Option<(&'a Function, LocalNames)>,
}

impl<'a> Excerpts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut printer = Printer::new(&module.pools, Some(module));
        for global in module.globals.values() {
            if let GlobalKind::Variable(variable) = &global.kind {
                printer.number_attachments(global.attachments);
                printer.number_group(variable.attributes);
            }
        }
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| printer.number_tree(node));
        let headers = module.globals.values().filter_map(|global| global.as_function());
        headers.for_each(|header| printer.number_group(header.attributes.function));
        let shared = (printer.nodes.order.len(), printer.groups.order.len());
        Self { printer, shared, current: None }
    }

    /// An instruction with its metadata, indented as it is in a function.
    pub fn instruction(&mut self, function: &'a Function, instruction: Instruction) -> String {
        self.line(function, |printer, scope| printer.instruction_line(scope, instruction))
    }

    pub fn record(&mut self, function: &'a Function, record: &DebugRecord) -> String {
        self.line(function, |printer, scope| printer.record(scope, record)).trim_start().to_owned()
    }

    fn line(&mut self, function: &'a Function, print: impl FnOnce(&mut Printer, Scope)) -> String {
        self.current.take_if(|(current, _)| current.global != function.global);
        let (_, names) = self.current.get_or_insert_with(|| {
            self.printer.nodes.truncate(self.shared.0);
            self.printer.groups.truncate(self.shared.1);
            self.printer.number_function(function);
            (function, LocalNames::new(self.printer.pools, function))
        });
        print(&mut self.printer, Scope { function, names });
        self.printer.output.pop();
        self.printer.take_text()
    }
}

impl Printer<'_> {
    fn number_function(&mut self, function: &Function) {
        self.number_attachments(self.module().globals[function.global].attachments);
        for (_, instruction) in function.placed_instructions() {
            let data = &function[instruction];
            for record in &data.records {
                let id = if let RecordKind::Assign { id, .. } = record.kind { Some(id) } else { None };
                [Some(record.variable), id, Some(record.location)]
                    .into_iter()
                    .flatten()
                    .for_each(|node| self.number_tree(node));
            }
            data.location.into_iter().for_each(|location| self.number_tree(location));
            self.number_attachments(data.attachments);
            if let Some(call) = data.kind.as_call() {
                self.number_group(self.pools[call].attributes.function);
            }
        }
    }

    fn number_attachments(&mut self, attachments: Attachments) {
        self.pools[attachments].iter().for_each(|attachment| self.number_tree(attachment.node));
    }

    fn number_group(&mut self, group: AttributeSet) {
        if group != AttributeSet::EMPTY {
            self.groups.number(group);
        }
    }

    /// Numbers a node and all that it leads to, in preorder.
    fn number_tree(&mut self, root: Metadata) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if !self.nodes.numbers.contains_key(&node) && !self.pools.is_node_kind(node, "DIExpression") {
                self.nodes.number(node);
                pending.extend(self.pools[node].values().rev().filter_map(MetadataValue::as_node));
            }
        }
    }
}
