//! Prints the blocks of a function, with their operands and debug records.

use super::Printer;
use super::locals::LocalNames;
use crate::{Block, DebugRecord, Function, Identifier, Instruction, RecordKind, Value};

/// The function in which local names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub function: &'a Function,
    pub names: &'a LocalNames,
}

impl Printer<'_> {
    pub fn body(&mut self, function: &Function, names: &LocalNames) {
        let scope = Scope { function, names };
        self.put(" {\n");
        for &block in &function.layout {
            let is_entry = block == Block::ENTRY;
            if let Some(label) = names.blocks[block].filter(|_| !is_entry || function[block].name.is_some()) {
                self.put_if(!is_entry, "\n").identifier("", label).put(":\n");
            }
            for &instruction in &function[block].instructions {
                function[instruction].records.iter().for_each(|record| self.record(scope, record));
                self.instruction_line(scope, instruction);
            }
        }
        self.put("}");
    }

    pub fn instruction_line(&mut self, scope: Scope, instruction: Instruction) {
        let data = &scope.function[instruction];
        self.put("  ").instruction(scope.function, scope.names, instruction);
        if let Some(location) = data.location {
            self.put(", !dbg ").node(location);
        }
        self.attachments(", ", data.attachments).put("\n");
    }

    /// A broken function can still be printed, to see what a pass did to it.
    pub fn local(&mut self, identifier: Option<Identifier>) -> &mut Self {
        match identifier {
            Some(identifier) => self.identifier("%", identifier),
            None => self.put("<deleted>"),
        }
    }

    pub fn value(&mut self, scope: Scope, value: Value) -> &mut Self {
        match value {
            Value::Instruction(instruction) => self.local(scope.names.instructions[instruction]),
            Value::Argument(argument) => self.local(scope.names.arguments[argument]),
            Value::Constant(constant) => self.constant(constant),
        }
    }

    pub fn typed_value(&mut self, scope: Scope, value: Value) -> &mut Self {
        self.ty(scope.function.value_type(self.pools, value)).put(" ").value(scope, value)
    }

    pub fn typed_values(&mut self, scope: Scope, values: &[Value]) -> &mut Self {
        self.separated(values, |printer, &value| printer.typed_value(scope, value))
    }

    pub fn label(&mut self, scope: Scope, block: Block) -> &mut Self {
        self.put("label ").local(scope.names.blocks[block])
    }

    pub fn labels(&mut self, scope: Scope, blocks: &[Block]) -> &mut Self {
        self.separated(blocks, |printer, &block| printer.label(scope, block))
    }

    pub fn record(&mut self, scope: Scope, record: &DebugRecord) {
        self.put(match record.kind {
            RecordKind::Value => "    #dbg_value(",
            RecordKind::Declare => "    #dbg_declare(",
            RecordKind::DeclareValue => "    #dbg_declare_value(",
            RecordKind::Assign { .. } => "    #dbg_assign(",
            RecordKind::Label => "    #dbg_label(",
        });
        if record.kind == RecordKind::Label {
            self.node(record.variable);
        } else {
            self.record_values(scope, &record.values, record.is_list);
            self.put(", ").node(record.variable).put(", ").node(record.expression);
        }
        if let RecordKind::Assign { id, address, address_expression } = record.kind {
            self.put(", ").node(id).put(", ").record_values(scope, address.as_slice(), false);
            self.put(", ").node(address_expression);
        }
        self.put(", ").node(record.location).put(")\n");
    }

    fn record_values(&mut self, scope: Scope, values: &[Value], is_list: bool) -> &mut Self {
        match values {
            [] if !is_list => self.put("!{}"),
            [value] if !is_list => self.typed_value(scope, *value),
            _ => self.put("!DIArgList(").typed_values(scope, values).put(")"),
        }
    }
}
