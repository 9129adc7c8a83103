//! Writes a candidate as an instruction, with a window rule for each shape that it serves.

use super::fields::{self, Field};
use super::formula::Formula;
use super::ranking::{Candidate, Use};
use super::spelling;
use rulec_dsl::{Bits, COST_UNIT, ClassId, InstructionId, Library};
use rulec_target::{Pipeline, Target, Timing};

/// The first names of each kind of operand.
const INPUTS: &[&str] = &["x", "y", "z", "w"];
const RESULTS: &[&str] = &["d", "e", "f", "g"];
const IMMEDIATES: &[&str] = &["m", "n", "k", "j"];

pub struct Proposal {
    pub name: String,
    /// Its operands, as they follow the name.
    pub signature: String,
    pub meaning: String,
    /// Empty if it has no immediates.
    pub guard: String,
    pub immediate_bits: u32,
    /// The name of each rule, and its pattern.
    pub rules: Vec<(String, String)>,
    /// The instruction and its rules, for a rule file.
    pub text: String,
    /// If the target has a pipeline.
    pub timing: Option<Timing>,
    /// The same for two proposals of one instruction, whatever they call it and its operands.
    pub identity: String,
    /// How many fewer instructions are likely to run.
    pub estimate: f64,
    /// Of two that save as much, the one with less of this is better.
    pub(super) intricacy: (usize, u32, usize),
}

/// Names that hide no member of an enum, which a pattern may have to spell.
fn names(library: &Library, first: &[&str], count: usize) -> Vec<String> {
    let name = |index: usize| first.get(index).map_or_else(|| format!("{}{index}", first[0]), |&own| own.to_owned());
    let free = |mut name: String| {
        while library.atom(&name).is_some() {
            name.push('_');
        }
        name
    };
    (0..count).map(name).map(free).collect()
}

/// The names of its members, and a number if an instruction has that name already.
fn instruction_name(library: &Library, members: &[InstructionId]) -> String {
    let stem = members.iter().map(|&id| library.instructions[id].name.as_str()).collect::<Vec<_>>().join("_");
    let is_taken = |name: &str| library.instructions.values().any(|own| own.name.eq_ignore_ascii_case(name));
    let mut choices = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    choices.find(|name| !is_taken(name)).unwrap_or_default()
}

/// It is as slow as its slowest member, and needs its inputs as early as any does.
fn timing(pipeline: &Pipeline, members: &[InstructionId]) -> Timing {
    let join = |all: Timing, own: Timing| Timing {
        latency: all.latency.max(own.latency),
        unit: if own.busy >= all.busy { own.unit.or(all.unit) } else { all.unit.or(own.unit) },
        busy: all.busy.max(own.busy),
        early: all.early.max(own.early),
    };
    members.iter().map(|&id| pipeline.timings[id]).reduce(join).unwrap_or_default()
}

/// The operands of the instruction for a candidate.
struct Operands<'a> {
    library: &'a Library,
    fields: &'a [Field],
    /// Each with its class.
    inputs: Vec<(String, ClassId)>,
    results: Vec<(String, ClassId)>,
    /// For each hole of the candidate, with its width. That of a fixed one is empty.
    holes: Vec<(String, u32)>,
}

impl<'a> Operands<'a> {
    fn new(library: &'a Library, candidate: &Candidate, fields: &'a [Field]) -> Operands<'a> {
        let (shape, outputs) = (candidate.shape, candidate.shape.outputs(library));
        let mut immediates = names(library, IMMEDIATES, fields.len()).into_iter();
        let name = |field: &Field| if field.fixed().is_some() { None } else { immediates.next() }.unwrap_or_default();
        Operands {
            library,
            fields,
            inputs: names(library, INPUTS, shape.inputs.len()).into_iter().zip(shape.inputs.clone()).collect(),
            results: names(library, RESULTS, outputs.len()).into_iter().zip(outputs).collect(),
            holes: fields.iter().map(name).zip(shape.holes.clone()).collect(),
        }
    }

    /// The holes that are not fixed, each after its position.
    fn immediates(&self) -> impl Iterator<Item = (usize, &(String, u32))> {
        self.holes.iter().enumerate().filter(|&(hole, _)| self.fields[hole].fixed().is_none())
    }

    fn signature(&self) -> String {
        let declare =
            |(name, class): &(String, ClassId)| format!("{name}: {}", self.library.machine.classes[*class].name);
        let immediates = self.immediates().map(|(_, (name, width))| format!("#{name}: i{width}"));
        let inputs = self.inputs.iter().map(declare).chain(immediates).collect::<Vec<_>>().join(", ");
        match &self.results.iter().map(declare).collect::<Vec<_>>()[..] {
            [] => format!("({inputs})"),
            [only] => format!("({inputs}) -> {only}"),
            several => format!("({inputs}) -> ({})", several.join(", ")),
        }
    }

    fn is_state(&self, class: ClassId) -> bool {
        self.library.machine.classes[class].bank.is_none()
    }

    /// What follows the mnemonic.
    fn syntax(&self) -> String {
        let registers = self.results.iter().chain(&self.inputs).filter(|(_, class)| !self.is_state(*class));
        let names = registers.map(|(name, _)| name).chain(self.immediates().map(|(_, (name, _))| name));
        names.map(|name| format!("{{{name}}}")).collect::<Vec<_>>().join(", ")
    }

    fn guard(&self) -> String {
        let test = |(hole, (name, _)): (usize, &(String, u32))| format!("{name} in {:?}", self.fields[hole].range());
        self.immediates().map(test).collect::<Vec<_>>().join(" && ")
    }

    /// The pattern of a use, and the arguments that it gives the instruction.
    fn rule(&self, own: &Use) -> (String, String) {
        let mut inputs = vec![String::new(); own.shape.inputs.len()];
        own.inputs.iter().zip(&self.inputs).for_each(|(&input, (name, _))| inputs[input].clone_from(name));
        let mut holes = vec![String::new(); own.shape.holes.len()];
        for ((hole, field), (name, width)) in own.holes.iter().zip(self.fields).zip(&self.holes) {
            if let Some(hole) = *hole {
                let literal = field.fixed().map(|value| spelling::number(&Bits::from_signed(*width, value)));
                holes[hole] = literal.unwrap_or_else(|| format!("#{name}"));
            }
        }
        let immediates = self.immediates().map(|(hole, (name, _))| if own.holes[hole].is_some() { name } else { "0" });
        let arguments: Vec<_> = self.inputs.iter().map(|(name, _)| name.as_str()).chain(immediates).collect();
        (own.shape.pattern(self.library, &inputs, &holes), arguments.join(", "))
    }
}

impl Proposal {
    /// `None` if its constants make an input useless.
    pub(super) fn new(target: &Target, candidate: &Candidate, fields: &[Field], estimate: f64) -> Option<Proposal> {
        let (library, shape) = (&target.rules.library, candidate.shape);
        let operands = Operands::new(library, candidate, fields);
        let formula = Formula::of(library, shape, &fields.iter().map(|field| field.fixed()).collect::<Vec<_>>())?;
        let canonical = formula.canonical(library, shape, operands.immediates().count())?;
        let ranges: Vec<_> = canonical.holes.iter().map(|&hole| fields[hole].range()).collect();
        let inputs: Vec<_> = operands.inputs.iter().map(|(name, _)| name.clone()).collect();
        let holes: Vec<_> = operands.holes.iter().map(|(name, _)| name.clone()).collect();
        let (signature, meaning, guard) =
            (operands.signature(), spelling::meaning(&formula, &inputs, &holes), operands.guard());

        let members = candidate.uses.iter().rev().map(|own| own.shape.instructions()).max_by_key(Vec::len)?;
        let (name, templates) =
            (instruction_name(library, &members), members.iter().map(|&id| &library.instructions[id]));
        let is_predicable = templates.clone().all(|template| template.is_predicable)
            && !operands.results.iter().any(|(_, class)| operands.is_state(*class));
        let mnemonic = name.to_lowercase().replace('_', ".") + if is_predicable { "{?}" } else { "" };
        let cost = f64::from(templates.map(|template| template.cost).max()?) / f64::from(COST_UNIT);
        let condition = if guard.is_empty() { String::new() } else { format!("  if {guard}") };
        let mut text = format!("inst {name}{signature} \"{mnemonic} {}\"\n", operands.syntax());
        text += &format!("  means {meaning}{condition}  cost {cost}\n");

        let mut rules = Vec::new();
        for (number, own) in (1..).zip(&candidate.uses) {
            let (pattern, arguments) = operands.rule(own);
            let rule = name.to_lowercase() + &if number == 1 { String::new() } else { format!("_form{number}") };
            text += &format!("rule {rule}: {pattern} => {name}({arguments})\n");
            rules.push((rule, pattern));
        }
        let immediate_bits = fields::total_bits(fields);
        Some(Proposal {
            timing: target.pipeline.as_ref().map(|pipeline| timing(pipeline, &members)),
            identity: format!("{}{ranges:?}", canonical.key),
            intricacy: (inputs.len() + operands.results.len(), immediate_bits, formula.nodes.len()),
            name,
            signature,
            meaning,
            guard,
            immediate_bits,
            rules,
            text,
            estimate,
        })
    }
}
