//! Compiles a module for an experiment: to measure its code, or to run it although some instructions are made up.

use crate::session::{Session, uncompilable};
use crate::target::{Folder, Loaded, Variant};
use crate::{Compiler, Error, TextFile};
use rulec_codegen::Toolchain;
use rulec_dsl::{COST_UNIT, Library};
use rulec_explore::experiment::{self, Emulation, Entry, Profile, Timeline};
use rulec_explore::suggest::{Limits, Sites};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Measure,
    Emulate,
    /// The program also leaves its counters in a file. With limits, the sites of possible instructions are noted too.
    Count(&'a Path, Option<Limits>),
}

pub struct Experiment {
    pub assembly: String,
    pub functions: Vec<Body>,
    pub target: String,
    pub toolchain: Toolchain,
    pub counter_bytes: usize,
}

/// The code of one function.
pub struct Body {
    pub name: String,
    pub items: Vec<Item>,
    /// A target without a pipeline has none.
    pub timeline: Option<Timeline>,
    pub sites: Option<Sites>,
}

/// An instruction of the code, with its operands.
pub struct Item {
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
    fn new(library: &Library, entry: &Entry) -> Item {
        let template = &library.instructions[entry.instruction];
        let parts = || entry.variants.iter().map(|&variant| &library.variants[variant].template).chain([template]);
        Item {
            name: template.name.clone(),
            rule: entry.rule.map(|rule| library.rules[rule].name.clone()),
            length: entry.length,
            bytes: parts().map(|part| part.size).sum(),
            cost: f64::from(parts().map(|part| part.cost).sum::<u32>()) / f64::from(COST_UNIT),
            frequency: entry.frequency.into(),
            counter: entry.counter,
        }
    }
}

impl Compiler {
    pub(crate) fn experiment(&self, input: &TextFile, purpose: Purpose) -> Result<Experiment, Error> {
        self.session(input, |session| {
            let base = if let Purpose::Measure = purpose { None } else { Some(self.base_target(session)?) };
            let (counts, limits) = match purpose {
                Purpose::Count(path, limits) => (Some(path.as_os_str().as_encoded_bytes()), limits),
                _ => (None, None),
            };
            let emulation = base.as_ref().map(|base| Emulation {
                base: &base.target,
                first_source: base.sources.len() as u32,
                counts,
            });
            let (target, sources) = (&session.loaded.target, &session.loaded.sources);
            let outcome = experiment::run(
                &session.module,
                target,
                emulation.as_ref(),
                |observer| session.generate(Some(observer)),
                |variant, listing, entries| limits.map(|limits| Sites::new(variant, listing, entries, limits)),
            );
            let (assembly, profiles) = outcome.map_err(|error| uncompilable(input, sources, error))?;
            if let Some(base) = &base {
                base.prove(self.gate(input))?;
            }
            let body = |(Profile { function: name, entries, timeline }, sites)| {
                let items = entries.iter().map(|entry| Item::new(&target.rules.library, entry)).collect();
                Body { name, items, timeline, sites }
            };
            Ok(Experiment {
                assembly,
                functions: profiles.into_iter().map(body).collect(),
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
        let (folder, gate) = (Folder::new(chain)?, self.gate(session.input));
        let mut base = folder.vary(&Variant::default(), Some(&session.module))?.cached_in(gate.cache).load(&[])?;
        base.watch(gate);
        Ok(base)
    }
}
