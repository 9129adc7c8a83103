//! Notes a module's own debug information, and later finds what has become of it.

use super::check::function_name;
use super::{Level, Voice};
use crate::redundant_records;
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Excerpts, Function, Global, Instruction, Kind, Metadata, Module, RecordKind};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Baseline {
    functions: Vec<Noted>,
}

struct Noted {
    global: Global,
    /// Where the function was among the module's.
    position: usize,
    has_subprogram: bool,
    /// Whether each instruction had a location, if it existed.
    located: SecondaryMap<Instruction, Option<bool>>,
    variables: Vec<(Metadata, Records)>,
}

/// How many records give a variable a value or a place.
#[derive(Clone, Copy, Default)]
struct Records {
    all: usize,
    /// Those that are not redundant.
    telling: usize,
}

pub enum Finding<'m> {
    Subprogram(&'m Function),
    Location { function: &'m Function, block: Block, instruction: Instruction, is_new: bool },
    Variable(Metadata),
}

impl Baseline {
    pub fn new(module: &Module, positions: impl Iterator<Item = usize>, level: Level) -> Baseline {
        let note = |position: usize| {
            let function = &module.functions[position];
            let mut located = SecondaryMap::new();
            function.placed_instructions().for_each(|(_, own)| located[own] = Some(function[own].location.is_some()));
            let variables = if level == Level::Locations { Vec::new() } else { count_records(module, function) };
            let has_subprogram = module.subprogram(function).is_some();
            Noted { global: function.global, position, has_subprogram, located, variables }
        };
        let examined = positions.filter(|&position| module.has_exact_definition(module.functions[position].global));
        Baseline { functions: examined.map(note).collect() }
    }

    pub fn compare(self, module: &Module) -> Vec<Finding<'_>> {
        let (mut subprograms, mut locations, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for noted in self.functions.iter().filter(|noted| noted.has_subprogram) {
            let in_place = module.functions.get(noted.position).filter(|function| function.global == noted.global);
            let Some(function) = in_place.or_else(|| module.body(noted.global)) else { continue };
            subprograms.extend(module.subprogram(function).is_none().then_some(Finding::Subprogram(function)));
            for (block, instruction) in function.placed_instructions() {
                let (data, had) = (&function[instruction], noted.located[instruction]);
                // An alloca runs no code, so a new one needs no line.
                let needs_one = had.unwrap_or(!matches!(data.kind, Kind::Alloca { .. })) && !data.is_phi();
                if needs_one && data.location.is_none() {
                    locations.push(Finding::Location { function, block, instruction, is_new: had.is_none() });
                }
            }
            let counts: FxHashMap<_, _> = count_records(module, function).into_iter().collect();
            let fewer = noted.variables.iter().filter(|(variable, before)| {
                let after = counts.get(variable).copied().unwrap_or_default();
                after.all < before.all && after.telling < before.telling
            });
            variables.extend(fewer.map(|&(variable, _)| Finding::Variable(variable)));
        }
        [subprograms, locations, variables].into_iter().flatten().collect()
    }
}

/// The variables that the function retains, and then those of the text. Kills and inlined variables do not count.
fn count_records(module: &Module, function: &Function) -> Vec<(Metadata, Records)> {
    let pools = &module.pools;
    let redundant: FxHashSet<_> = redundant_records::find(module, function).into_iter().collect();
    let retained = module.subprogram(function).into_iter().flat_map(|own| pools.list_field(own, "retainedNodes"));
    let mut order: Vec<Metadata> = retained.collect();
    let mut counts = FxHashMap::<Metadata, Records>::default();
    for (_, instruction) in function.placed_instructions() {
        for (position, record) in function[instruction].records.iter().enumerate() {
            let is_inlined = pools.node_field(record.location, "inlinedAt").is_some();
            if record.kind != RecordKind::Label && !is_inlined && !record.is_kill(pools) {
                let records = counts.entry(record.variable).or_default();
                records.all += 1;
                records.telling += usize::from(!redundant.contains(&(instruction, position)));
                order.push(record.variable);
            }
        }
    }
    order.into_iter().filter_map(|variable| counts.remove_entry(&variable)).collect()
}

fn text_field(module: &Module, node: Option<Metadata>, field: &str) -> String {
    let text = node.and_then(|node| module.pools.string_field(node, field));
    text.map(|text| module.pools.text(text).into_owned()).unwrap_or_default()
}

fn file_name(module: &Module) -> String {
    let unit = module.metadata_named("llvm.dbg.cu").first();
    text_field(module, unit.and_then(|&unit| module.pools.node_field(unit, "file")), "filename")
}

fn block_name(module: &Module, function: &Function, block: Block) -> String {
    function[block].name.map_or("no-name".into(), |name| module.pools.text(name)).into_owned()
}

/// The names of a variable and of its function.
fn variable_names(module: &Module, variable: Metadata) -> [String; 2] {
    [Some(variable), module.pools.enclosing_subprogram(variable)].map(|node| text_field(module, node, "name"))
}

pub fn describe(module: &Module, pass: Option<&str>, findings: &[Finding], voice: &mut Voice) {
    let (pass, file, mut excerpts) = (pass.unwrap_or_default(), file_name(module), None);
    for finding in findings {
        voice.say(|| match *finding {
            Finding::Subprogram(function) => {
                format!("ERROR: {pass} dropped DISubprogram of {} from {file}", function_name(module, function.global))
            }
            Finding::Location { function, block, instruction, is_new } => {
                let action = if is_new { "did not generate DILocation for" } else { "dropped DILocation of" };
                let text = excerpts.get_or_insert_with(|| Excerpts::new(module)).instruction(function, instruction);
                let (block, function) = (block_name(module, function, block), function_name(module, function.global));
                format!("WARNING: {pass} {action} {text} (BB: {block}, Fn: {function}, File: {file})")
            }
            Finding::Variable(variable) => {
                let [name, function] = variable_names(module, variable);
                format!(
                    "WARNING: {pass} drops dbg.value()/dbg.declare() for {name} from function {function} (file {file})"
                )
            }
        });
    }
}

/// `None` if nothing was found.
pub fn json_line(module: &Module, pass: Option<&str>, findings: &[Finding]) -> Option<String> {
    let object = |finding: &Finding| {
        let (action, metadata, details) = match *finding {
            Finding::Subprogram(function) => {
                ("drop", "DISubprogram", vec![("name", function_name(module, function.global))])
            }
            Finding::Location { function, block, instruction, is_new } => {
                let details = vec![
                    ("bb-name", block_name(module, function, block)),
                    ("fn-name", function_name(module, function.global)),
                    ("instr", function[instruction].kind.keyword().to_owned()),
                ];
                (if is_new { "not-generate" } else { "drop" }, "DILocation", details)
            }
            Finding::Variable(variable) => (
                "drop",
                "dbg-var-intrinsic",
                ["name", "fn-name"].into_iter().zip(variable_names(module, variable)).collect(),
            ),
        };
        let sorted: BTreeMap<_, _> =
            details.into_iter().chain([("action", action.into()), ("metadata", metadata.into())]).collect();
        Value::from_iter(sorted)
    };
    let bugs = Value::from_iter(findings.iter().map(object));
    let (file, pass) = (Value::from(file_name(module)), Value::from(pass.unwrap_or("no-name")));
    (!findings.is_empty()).then(|| format!("{{\"file\":{file}, \"pass\":{pass}, \"bugs\": [{bugs}]}}\n"))
}
