//! Compiles a module for an experiment: to measure its code, or to run it although some instructions are made up.

use crate::session::{Session, uncompilable};
use crate::target::{Folder, Loaded, Variant};
use crate::{Compiler, Error, TextFile};
use rulec_codegen::Toolchain;
use rulec_dsl::{COST_UNIT, Library, Piece, Template};
use rulec_explore::experiment::{self, Emulation, Entry};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Measure,
    Emulate,
    /// The program also leaves its counters in a file.
    Count(&'a Path),
}

pub struct Experiment {
    pub assembly: String,
    pub items: Vec<Item>,
    pub target: String,
    pub toolchain: Toolchain,
    pub counter_bytes: usize,
}

/// An instruction of the code, with its operands.
pub struct Item {
    pub function: String,
    pub name: String,
    pub rule: Option<String>,
    /// How many instructions of the machine it stands for.
    pub length: u32,
    pub bytes: u32,
    pub cost: f64,
    /// How often it runs for each run of its function, as an estimate.
    pub frequency: f64,
    pub counter: usize,
}

impl Item {
    fn new(library: &Library, function: &str, entry: &Entry) -> Item {
        let template = &library.instructions[entry.instruction];
        let parts = || entry.variants.iter().map(|&variant| &library.variants[variant].template).chain([template]);
        Item {
            function: function.to_owned(),
            name: template.name.clone(),
            rule: entry.rule.map(|rule| library.rules[rule].name.clone()),
            length: length(library, template),
            bytes: parts().map(|part| part.size).sum(),
            cost: f64::from(parts().map(|part| part.cost).sum::<u32>()) / f64::from(COST_UNIT),
            frequency: entry.frequency.into(),
            counter: entry.counter,
        }
    }
}

/// A line may be a label or a directive, and a made-up instruction may be longer than the others.
fn length(library: &Library, template: &Template) -> u32 {
    let texts =
        template.syntax.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
    let lines = 1 + texts.map(|text| text.matches('\n').count()).sum::<usize>() as u32;
    template.size.div_ceil(library.machine.instruction_bytes.max(1)).min(lines.max(template.cost / COST_UNIT))
}

impl Compiler {
    pub(crate) fn experiment(&self, input: &TextFile, purpose: Purpose) -> Result<Experiment, Error> {
        self.session(input, |session| {
            let base = if let Purpose::Measure = purpose { None } else { Some(self.base_target(session)?) };
            let counts =
                if let Purpose::Count(path) = purpose { Some(path.as_os_str().as_encoded_bytes()) } else { None };
            let emulation = base.as_ref().map(|base| Emulation {
                base: &base.target,
                first_source: base.sources.len() as u32,
                counts,
            });
            let (target, sources) = (&session.loaded.target, &session.loaded.sources);
            let outcome = experiment::run(&session.module, target, emulation.as_ref());
            let (assembly, profiles) = outcome.map_err(|error| uncompilable(input, sources, error))?;
            base.iter().try_for_each(|base| base.prove(self.gate(input)))?;
            let items = profiles.iter().flat_map(|profile| {
                profile.entries.iter().map(|entry| Item::new(&target.rules.library, &profile.function, entry))
            });
            Ok(Experiment {
                assembly,
                items: items.collect(),
                target: target.name.clone(),
                toolchain: target.toolchain.clone(),
                counter_bytes: target.machine().address().bytes() as usize,
            })
        })
    }

    /// The target at the start of the chain, without the user's rules.
    fn base_target(&self, session: &Session) -> Result<Loaded, Error> {
        let triple = session.module.triple.as_deref().filter(|triple| !triple.is_empty());
        let mut chain = Folder::find(self.target.as_deref(), triple)?.chain;
        chain.truncate(1);
        let mut base = Folder::new(chain)?.vary(&Variant::default(), Some(&session.module))?.load(&[])?;
        base.watch(self.gate(session.input));
        Ok(base)
    }
}
