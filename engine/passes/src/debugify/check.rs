//! Finds the synthetic lines and variables that are missing, and the records whose value has the wrong size.

use super::synthetic::{Counts, size_in_bits};
use super::{Voice, banner, functions_of};
use crate::Unit;
use rulec_ir::{DebugRecord, Excerpts, Function, Global, Identifier, Module, RecordKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most missing lines, or variables, that are listed. The number that a module claims to have had can be anything.
const MAX_LISTED: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub expected: Counts,
    pub missing: Counts,
}

/// `None` if the module has no synthetic information.
pub fn run(module: &Module, unit: Unit, pass: Option<&str>, voice: &mut Voice) -> Option<Losses> {
    let Some(expected) = Counts::of(module) else {
        voice.say(|| format!("Check{}: Skipping module without debugify metadata", banner(unit)));
        return None;
    };
    let (lines, variables) = Default::default();
    let mut survey = Survey { module, excerpts: None, lines, variables, has_errors: false };
    let functions = module.functions[functions_of(module, unit)].iter();
    for function in functions.filter(|function| module.has_exact_definition(function.global)) {
        survey.locations(function, voice);
        survey.records(function, voice);
    }
    let lost = std::mem::take(&mut voice.report.lost_locations).into_iter();
    let culprits: FxHashMap<_, _> = lost.map(|it| (module.pools.number_field(it.location, "line"), it.rule)).collect();
    for line in absent(&survey.lines, expected.lines) {
        voice.say(|| format!("WARNING: Missing line {line}"));
        culprits
            .get(&line)
            .into_iter()
            .for_each(|rule| voice.say(|| format!("NOTE: Line {line} was lost by rule {rule}")));
    }
    for variable in absent(&survey.variables, expected.variables) {
        voice.say(|| format!("WARNING: Missing variable {variable}"));
    }
    let pass = pass.map(|pass| format!(" [{pass}]")).unwrap_or_default();
    voice.verdict(&format!("Check{}{pass}", banner(unit)), survey.has_errors);
    let lost = |present: &FxHashSet<u64>, count| {
        count - present.iter().filter(|own| (1..=count).contains(*own)).count() as u64
    };
    let missing =
        Counts { lines: lost(&survey.lines, expected.lines), variables: lost(&survey.variables, expected.variables) };
    Some(Losses { expected, missing })
}

fn absent(present: &FxHashSet<u64>, count: u64) -> impl Iterator<Item = u64> {
    (1..=count).filter(|number| !present.contains(number)).take(MAX_LISTED)
}

/// The name of a function without its sigil. A numbered one has none.
pub fn function_name(module: &Module, function: Global) -> String {
    if let Identifier::Named(name) = module.globals[function].name {
        module.pools.text(name).into()
    } else {
        String::new()
    }
}

struct Survey<'m> {
    module: &'m Module,
    excerpts: Option<Excerpts<'m>>,
    lines: FxHashSet<u64>,
    variables: FxHashSet<u64>,
    has_errors: bool,
}

impl<'m> Survey<'m> {
    fn excerpts(&mut self) -> &mut Excerpts<'m> {
        self.excerpts.get_or_insert_with(|| Excerpts::new(self.module))
    }

    fn locations(&mut self, function: &'m Function, voice: &mut Voice) {
        for (_, instruction) in function.placed_instructions() {
            match function[instruction].location {
                Some(location) => _ = self.lines.insert(self.module.pools.number_field(location, "line")),
                None if function[instruction].is_phi() => {}
                None => voice.say(|| {
                    let name = function_name(self.module, function.global);
                    let text = self.excerpts().instruction(function, instruction);
                    format!("WARNING: Instruction with empty DebugLoc in function {name} --{text}")
                }),
            }
        }
    }

    fn records(&mut self, function: &'m Function, voice: &mut Voice) {
        let pools = &self.module.pools;
        let records = function.placed_instructions().flat_map(|(_, instruction)| &function[instruction].records);
        for record in records.filter(|record| matches!(record.kind, RecordKind::Value | RecordKind::Assign { .. })) {
            if let Some((operand, variable)) = self.wrong_sizes(function, record) {
                self.has_errors = true;
                voice.say(|| {
                    let text = self.excerpts().record(function, record);
                    format!("ERROR: dbg.value operand has size {operand}, but its variable has size {variable}: {text}")
                });
            } else if let Some(name) = pools.string_field(record.variable, "name") {
                self.variables.extend(pools.text(name).parse::<u64>());
            }
        }
    }

    /// The sizes of a record's operand and variable, if a debugger cannot make the one from the other.
    fn wrong_sizes(&self, function: &Function, record: &DebugRecord) -> Option<(u64, u64)> {
        let pools = &self.module.pools;
        let value = record.values.first().filter(|_| pools[record.expression].fields.is_empty())?;
        let (ty, declared) = (function.value_type(pools, *value), pools.node_field(record.variable, "type")?);
        let (operand, variable) = (size_in_bits(self.module, ty), pools.variable_size(record.variable)?);
        let is_signed =
            ["DW_ATE_signed", "DW_ATE_signed_char"].iter().any(|own| pools.field_has_word(declared, "encoding", own));
        let is_wrong =
            if pools.int_width(ty).is_some() { is_signed && operand < variable } else { operand != variable };
        (is_wrong && operand != 0).then_some((operand, variable))
    }
}
