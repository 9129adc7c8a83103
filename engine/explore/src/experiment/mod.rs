//! Experiments on an instruction set: what a module's code consists of, and a program that runs it although some of
//! its instructions are made up, and that counts how often each one runs.

mod meaning;
mod probe;
mod routine;

pub use rulec_machine::schedule::Timeline;

use probe::Prober;
use rulec_codegen::provenance::{Compile, Listing, Observer};
use rulec_codegen::{Audience, Error, Operand, Processor, Statement, Target, compile};
use rulec_dsl::{COST_UNIT, InstructionId, Library, Piece, RuleId, Term, VariantId};
use rulec_ir::{DataLayout, Function, Module};
use rulec_machine::Cause;
use rulec_rewrite::TileId;
use rulec_rewrite::trace::Record;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};

/// The symbol at the start of a module's counters.
const COUNTERS: &str = "rulec.counters";

/// How a module is made to run.
pub struct Emulation<'a> {
    /// The target that the assembler and the machine know.
    pub base: &'a Target,
    /// The instructions of this rule file and of all later ones are made up.
    pub first_source: u32,
    /// The file in which the program leaves its counters when it exits, each as wide as an address.
    pub counts: Option<&'a [u8]>,
}

/// An instruction of the code, as it is without emulation.
pub struct Entry {
    pub instruction: InstructionId,
    /// Those of its operands.
    pub variants: Vec<VariantId>,
    pub rule: Option<RuleId>,
    pub cause: Cause,
    /// How many instructions of the machine it stands for.
    pub length: u32,
    /// How often it runs for each run of its function, as an estimate.
    pub frequency: f32,
    /// The position of its counter among those of the module.
    pub counter: usize,
}

pub struct Profile {
    pub function: String,
    pub entries: Vec<Entry>,
    /// It has a step for each entry. A target without a pipeline has none.
    pub timeline: Option<Timeline>,
}

/// What one function adds to the module.
struct Share {
    number: u32,
    profile: Profile,
    counters: Vec<String>,
    routines: String,
}

/// The assembly, what each function is made of, and what the caller has seen in it.
pub type Outcome<T> = (String, Vec<(Profile, T)>);

/// `generate` compiles the module for the target, with an observer. `inspect` is shown each function, with the variant of
/// the target that has compiled it.
pub fn run<T: Send>(
    module: &Module,
    target: &Target,
    emulation: Option<&Emulation>,
    generate: impl FnOnce(Observer) -> Result<String, Error>,
    inspect: impl Fn(&Target, &Listing, &[Entry]) -> T + Sync,
) -> Result<Outcome<T>, Error> {
    let shape = |target: &Target| -> Vec<_> {
        target.machine().classes.values().map(|class| (class.bank, class.bits, class.names.len())).collect()
    };
    if let Some(Emulation { base, .. }) = emulation.filter(|emulation| shape(emulation.base) != shape(target)) {
        return Err(Error::new(format!(
            "`{}` cannot be emulated: it has registers that `{}` lacks",
            target.name, base.name
        )));
    }
    let shares = Mutex::new(Vec::new());
    let observer = |function: &Function, compile: Compile| {
        let (listing, number) = (compile(Default::default())?, function.global.as_u32());
        let variant = target.variant_for(&Processor::of(module, function.global).or(target.processor.as_ref()));
        let (entries, timeline) = (entries(&target.rules.library, &listing), timeline(variant, &listing));
        let seen = inspect(variant, &listing, &entries);
        let profile = Profile { function: module.display_global(function.global), entries, timeline };
        let mut share = Share { number, profile, counters: Vec::new(), routines: String::new() };
        let body = match emulation {
            Some(emulation) => instrument(target, emulation, &listing, &mut share)?,
            None => listing.body(),
        };
        shares.lock().unwrap_or_else(PoisonError::into_inner).push((share, seen));
        Ok(body)
    };
    let mut assembly = generate(&observer)?;
    let mut shares = shares.into_inner().unwrap_or_else(PoisonError::into_inner);
    shares.sort_by_key(|(share, _)| share.number);
    let (mut shares, seen): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
    let mut first = 0;
    for share in &mut shares {
        share.profile.entries.iter_mut().for_each(|entry| entry.counter += first);
        first += share.counters.len();
    }
    if let Some(emulation) = emulation {
        assembly += &support(module, emulation, &shares)?;
    }
    Ok((assembly, shares.into_iter().map(|share| share.profile).zip(seen).collect()))
}

/// A line may be a label or a directive, and a made-up instruction may be longer than the others.
fn length(library: &Library, instruction: InstructionId) -> u32 {
    let template = &library.instructions[instruction];
    let texts =
        template.syntax.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
    let lines = 1 + texts.map(|text| text.matches('\n').count()).sum::<usize>() as u32;
    template.size.div_ceil(library.machine.instruction_bytes.max(1)).min(lines.max(template.cost / COST_UNIT))
}

/// Like the entries, it leaves out what prints nothing.
fn timeline(target: &Target, listing: &Listing) -> Option<Timeline> {
    let mut printed = listing.instructions.iter();
    Timeline::new(target, &listing.blocks, &listing.placed, |instruction| {
        let own = Statement::of(target, instruction).and_then(|_| printed.next())?;
        (!own.text.is_empty()).then(|| length(&target.rules.library, own.statement.instruction))
    })
}

/// The window rule that has made an instruction of a tile, or else the tile's own rule.
fn rule_of(library: &Library, record: &Record, tile: TileId, instruction: InstructionId) -> Option<RuleId> {
    let gives_it = |&id: &RuleId| {
        let rule = &library.rules[id];
        matches!(rule.terms[rule.result], Term::Instruction { instruction: own, .. } if own == instruction)
    };
    let window = record.joins.get(&tile).map(|&(rule, _)| rule).filter(gives_it);
    window.or_else(|| Some(record.tiles.get(&tile)?.bid.as_ref()?.rule))
}

fn entries(library: &Library, listing: &Listing) -> Vec<Entry> {
    let (mut entries, mut runs, mut last) = (Vec::new(), 0, None);
    for line in &listing.lines {
        let Some(position) = line.instruction.filter(|&position| last.replace(position) != Some(position)) else {
            continue;
        };
        let printed = &listing.instructions[position];
        runs += usize::from(printed.starts_run || runs == 0);
        let instruction = printed.statement.instruction;
        let rule = line.cause.and_then(|(record, tile)| rule_of(library, &listing.records[record], tile, instruction));
        let variant = |input: &Operand| if let Operand::Variant(variant, _) = input { Some(*variant) } else { None };
        let variants = printed.statement.inputs.iter().filter_map(variant).collect();
        let (cause, length, frequency) = (printed.cause, length(library, instruction), printed.frequency);
        entries.push(Entry { instruction, variants, rule, cause, length, frequency, counter: runs - 1 });
    }
    entries
}

/// The body, with a counter before each run of instructions, and a call in place of each one that is made up.
fn instrument(target: &Target, emulation: &Emulation, listing: &Listing, share: &mut Share) -> Result<String, Error> {
    let (mut prober, mut body) = (Prober::new(emulation.base)?, String::new());
    let (mut entries, mut last) = (share.profile.entries.iter(), None);
    for line in &listing.lines {
        let statement = line.instruction.map(|position| &listing.instructions[position].statement);
        let template = statement.map(|statement| &target.rules.library.instructions[statement.instruction]);
        let made_up = statement.filter(|_| template.is_some_and(|own| own.span.source >= emulation.first_source));
        if let Some(position) = line.instruction.filter(|&position| last.replace(position) != Some(position)) {
            if emulation.counts.is_some() && entries.next().is_some_and(|entry| entry.counter == share.counters.len()) {
                let prefix = format!(".Lcount{}_{position}_", share.number);
                body += &prober.count(&prefix)?;
                share.counters.push(prefix + "0");
            }
            if let Some(statement) = made_up {
                let prefix = format!("rulec.emulate.{}.{position}.", share.number);
                share.routines += &routine::define(target, &prober.area, statement, &format!("{prefix}0"))?;
                body += &prober.call(statement, &prefix)?;
            }
        }
        if made_up.is_none() {
            body.extend([&line.text, "\n"]);
        }
    }
    Ok(body)
}

/// The counters, and the routines that the bodies call, compiled for the base target.
fn support(module: &Module, emulation: &Emulation, shares: &[Share]) -> Result<String, Error> {
    let mut source: String = shares.iter().map(|share| share.routines.as_str()).collect();
    let mut text = String::new();
    if let Some(path) = emulation.counts {
        let (word, labels) = (emulation.base.machine().address(), shares.iter().flat_map(|share| &share.counters));
        source += &routine::report(word, labels.clone().count(), path);
        text = format!("\t.bss\n\t.balign {}\n{COUNTERS}:\n", word.bytes());
        labels.for_each(|label| _ = writeln!(text, "{label}:\n\t.zero {}", word.bytes()));
    }
    if source.is_empty() {
        return Ok(text);
    }
    let faulty = |message: String| Error::new(format!("cannot emulate on `{}`: {message}", emulation.base.name));
    let mut routines = rulec_ir::read(&source).map_err(|error| faulty(error.message))?;
    routines.layout = DataLayout::parse(module.layout.text()).map_err(|error| faulty(error.to_string()))?;
    rulec_ir::check(&routines).map_err(|error| faulty(error.message))?;
    let assembly = compile(&routines, emulation.base, Audience::default(), &mut Default::default())
        .map_err(|error| faulty(error.message))?;
    // Both modules number their labels from zero. Strings, such as the path, stay as they are.
    let rename = |line: &str| if line.contains('"') { line.to_owned() } else { line.replace(".L", ".Lsupport") };
    text.extend(assembly.split_inclusive('\n').map(rename));
    Ok(text)
}
