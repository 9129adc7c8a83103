//! Adds synthetic debug information, in which every instruction has a line and every result a variable, and strips it.

use super::Level;
use crate::expression::word;
use rulec_ir::{
    Block, DebugRecord, Function, Identifier, Instruction, Kind, Metadata, MetadataNode, MetadataValue, Module, Pools,
    RecordKind, Tail, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::ops::Range;

const VERSION_FLAG: &str = "Debug Info Version";

/// A number of lines and a number of variables. Both are named by counting from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub lines: u64,
    pub variables: u64,
}

impl Counts {
    /// What `!llvm.debugify` says was added.
    pub fn of(module: &Module) -> Option<Counts> {
        let pools = &module.pools;
        let number = |node: Metadata| pools.as_u64(pools[node].values().next()?.as_constant()?);
        let &[lines, variables] = module.metadata_named("llvm.debugify") else { return None };
        Some(Counts { lines: number(lines)?, variables: number(variables)? })
    }
}

/// Describes some of the functions of a module that has no debug information, and notes the totals in the module.
pub fn add(module: &mut Module, positions: Range<usize>, level: Level) {
    let mut functions = std::mem::take(&mut module.functions);
    let mut describer = Describer::new(module, level);
    let described = functions[positions].iter_mut().filter(|function| module.has_exact_definition(function.global));
    let subprograms: Vec<_> = described.map(|function| (function.global, describer.function(function))).collect();
    let Describer { unit, counts, .. } = describer;
    module.functions = functions;
    for (global, subprogram) in subprograms {
        let attachments = &mut module.globals[global].attachments;
        *attachments = module.pools.with_attachment(*attachments, "dbg", Some(subprogram));
    }
    let number = |count| module.pools.tuple([MetadataValue::Constant(module.pools.int(Type::I32, count))]);
    let totals = [number(counts.lines), number(counts.variables)];
    module.metadata_named_mut("llvm.dbg.cu").push(unit);
    *module.metadata_named_mut("llvm.debugify") = totals.into();
    declare_version(module);
}

pub fn strip(module: &mut Module, positions: Range<usize>) {
    positions.for_each(|position| module.strip_debug_info(position));
    let pools = &module.pools;
    let version = MetadataValue::String(pools.name(VERSION_FLAG));
    module.named_metadata.retain_mut(|named| match &pools[named.name] {
        b"llvm.dbg.cu" | b"llvm.debugify" | b"llvm.mir.debugify" => false,
        b"llvm.module.flags" => {
            named.nodes.retain(|&flag| pools[flag].values().nth(1) != Some(version));
            !named.nodes.is_empty()
        }
        _ => true,
    });
}

pub fn has_debug_info(module: &Module) -> bool {
    module.named_metadata.iter().any(|named| module.pools[named.name] == *b"llvm.dbg.cu")
}

/// The size that a variable for a value of this type has.
pub fn size_in_bits(module: &Module, ty: Type) -> u64 {
    if module.pools.is_sized(ty) { module.layout.size(&module.pools, ty).saturating_mul(8) } else { 0 }
}

fn declare_version(module: &mut Module) {
    if module.flag(VERSION_FLAG).is_none() {
        module.add_flag(VERSION_FLAG, 3);
    }
}

struct Describer<'m> {
    module: &'m Module,
    level: Level,
    file: Metadata,
    unit: Metadata,
    types: FxHashMap<u64, Metadata>,
    counts: Counts,
}

fn string(pools: &Pools, text: impl AsRef<[u8]>) -> MetadataValue {
    MetadataValue::String(pools.name(text))
}

fn node(pools: &Pools, kind: &str, fields: &[(&str, MetadataValue)]) -> Metadata {
    pools.metadata(pools.named_node(kind, fields))
}

fn define_distinct(pools: &Pools, reserved: Metadata, kind: &str, fields: &[(&str, MetadataValue)]) {
    pools.define_metadata(reserved, MetadataNode { distinct: true, ..pools.named_node(kind, fields) });
}

impl<'m> Describer<'m> {
    fn new(module: &'m Module, level: Level) -> Self {
        let pools = &module.pools;
        let file =
            node(pools, "DIFile", &[("filename", string(pools, &module.name)), ("directory", string(pools, "/"))]);
        let fields = [
            ("language", word(pools, "DW_LANG_C")),
            ("file", MetadataValue::Node(file)),
            ("producer", string(pools, "debugify")),
            ("isOptimized", word(pools, "true")),
            ("runtimeVersion", MetadataValue::Unsigned(0)),
            ("emissionKind", word(pools, "FullDebug")),
        ];
        let unit = pools.reserve_metadata();
        define_distinct(pools, unit, "DICompileUnit", &fields);
        Describer { module, level, file, unit, types: FxHashMap::default(), counts: Counts::default() }
    }

    /// Gives the function's subprogram.
    fn function(&mut self, function: &mut Function) -> Metadata {
        let pools = &self.module.pools;
        let (subprogram, first_line) = (pools.reserve_metadata(), self.counts.lines + 1);
        for (_, instruction) in function.placed_instructions().collect::<Vec<_>>() {
            self.counts.lines += 1;
            let (line, column) = (MetadataValue::Unsigned(self.counts.lines), MetadataValue::Unsigned(1));
            let fields = [("line", line), ("column", column), ("scope", MetadataValue::Node(subprogram))];
            function[instruction].location = Some(node(pools, "DILocation", &fields));
        }
        let described = if self.level == Level::Locations { Vec::new() } else { self.results(function) };
        let variables = described.into_iter().filter_map(|(result, before)| {
            let record = self.record(function, result, subprogram)?;
            let variable = MetadataValue::Node(record.variable);
            function[before].records.push(record);
            Some(variable)
        });
        let variables: Vec<_> = variables.collect();
        self.define_subprogram(subprogram, function, first_line, variables);
        subprogram
    }

    /// The instructions that get a variable, each with the instruction that its record goes before.
    fn results(&self, function: &Function) -> Vec<(Instruction, Instruction)> {
        let mut results = Vec::new();
        for &block in &function.layout {
            let (instructions, phis) = (&function[block].instructions, function.phis(block).len());
            if !function[instructions[phis]].kind.is_exception_pad() {
                let positions =
                    (0..self.ending(function, block)).filter(|&at| function[instructions[at]].ty != Type::VOID);
                results.extend(positions.map(|at| (instructions[at], instructions[phis.max(at + 1)])));
            }
        }
        if results.is_empty() {
            let last = function[Block::ENTRY].instructions[self.ending(function, Block::ENTRY)];
            results.push((last, last));
        }
        results
    }

    /// The position of the terminator, or of a call that nothing may separate from it.
    fn ending(&self, function: &Function, block: Block) -> usize {
        let instructions = &function[block].instructions;
        let is_final = |&instruction: &Instruction| {
            let data = &function[instruction];
            matches!(data.kind, Kind::Call(call) if self.module.pools[call].tail == Some(Tail::MustTail))
                || self.module.callee_name(data).is_some_and(|name| name.starts_with(b"llvm.experimental.deoptimize"))
        };
        instructions.iter().position(is_final).unwrap_or(instructions.len() - 1)
    }

    fn record(&mut self, function: &Function, result: Instruction, subprogram: Metadata) -> Option<DebugRecord> {
        let (pools, location) = (&self.module.pools, function[result].location?);
        let value: Value =
            if function[result].ty == Type::VOID { pools.int(Type::I32, 0).into() } else { result.into() };
        let bits = size_in_bits(self.module, function.value_type(pools, value));
        let ty = *self.types.entry(bits).or_insert_with(|| {
            let (name, size) = (string(pools, format!("ty{bits}")), MetadataValue::Unsigned(bits));
            node(pools, "DIBasicType", &[("name", name), ("size", size), ("encoding", word(pools, "DW_ATE_unsigned"))])
        });
        self.counts.variables += 1;
        let fields = [
            ("name", string(pools, self.counts.variables.to_string())),
            ("scope", MetadataValue::Node(subprogram)),
            ("file", MetadataValue::Node(self.file)),
            ("line", MetadataValue::Unsigned(pools.number_field(location, "line"))),
            ("type", MetadataValue::Node(ty)),
        ];
        let (variable, expression) = (node(pools, "DILocalVariable", &fields), pools.debug_expression([]));
        Some(DebugRecord {
            kind: RecordKind::Value,
            values: smallvec![value],
            is_list: false,
            variable,
            expression,
            location,
        })
    }

    fn define_subprogram(&self, subprogram: Metadata, function: &Function, line: u64, variables: Vec<MetadataValue>) {
        let (pools, global) = (&self.module.pools, &self.module.globals[function.global]);
        let mut fields = Vec::new();
        if let Identifier::Named(name) = global.name {
            fields.extend([("name", MetadataValue::String(name)), ("linkageName", MetadataValue::String(name))]);
        }
        let ty = node(pools, "DISubroutineType", &[("types", MetadataValue::Node(pools.tuple([])))]);
        let local = if global.linkage.is_local() { "DISPFlagLocalToUnit | " } else { "" };
        fields.extend([
            ("scope", MetadataValue::Null),
            ("file", MetadataValue::Node(self.file)),
            ("line", MetadataValue::Unsigned(line)),
            ("type", MetadataValue::Node(ty)),
            ("scopeLine", MetadataValue::Unsigned(line)),
            ("spFlags", word(pools, &format!("{local}DISPFlagDefinition | DISPFlagOptimized"))),
            ("unit", MetadataValue::Node(self.unit)),
        ]);
        if !variables.is_empty() {
            fields.push(("retainedNodes", MetadataValue::Node(pools.tuple(variables))));
        }
        define_distinct(pools, subprogram, "DISubprogram", &fields);
    }
}
