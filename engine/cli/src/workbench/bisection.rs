//! The compiler's side of `rulec bisect`. A folder, named in the environment, says which applications of rules to
//! withhold, and takes a log of those that won.

use crate::session::{Optimised, Session, Setting, start};
use crate::{Compiler, Error, Proofs, TextFile};
use rulec_codegen::provenance::{Compile, Listing};
use rulec_ir::Global;
use rulec_rewrite::trace::{Application, Record, Watch};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fs, io};

pub const VARIABLE: &str = "RULEC_BISECT";
const ORDERS: &str = "orders";
const LOG_PREFIX: &str = "won";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    Passes,
    CodeGeneration,
}

/// One rule, used on one instruction of the input.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub stage: Stage,
    pub file: String,
    pub function: String,
    /// From the start of the function. `None` for what no instruction asked for, such as a spill.
    offset: Option<u32>,
    pub rule: String,
    pub is_built_in: bool,
    pub place: String,
    pub instruction: String,
}

/// What the compilers of one run of the command are to do.
#[derive(Serialize, Deserialize)]
pub struct Orders<'a> {
    pub withheld: Cow<'a, [Site]>,
    pub lists_wins: bool,
}

pub struct Folder(pub PathBuf);

impl Folder {
    fn access<T>(&self, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T, Error> {
        work(&self.0)
            .map_err(|error| Error::new(format!("cannot use the bisection in `{}`: {error}", self.0.display())))
    }

    pub fn give(&self, orders: &Orders) -> Result<(), Error> {
        self.access(|folder| fs::write(folder.join(ORDERS), serde_json::to_vec(orders)?))
    }

    /// Takes what has been logged since the last call. `None` if nothing was compiled.
    pub fn take_wins(&self) -> Result<Option<Vec<Site>>, Error> {
        self.access(|folder| {
            let mut sites: Option<BTreeSet<Site>> = None;
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                if !path.ends_with(ORDERS) {
                    sites.get_or_insert_default().extend(serde_json::from_slice::<Vec<Site>>(&fs::read(&path)?)?);
                    fs::remove_file(path)?;
                }
            }
            Ok(sites.map(Vec::from_iter))
        })
    }
}

/// A compiler that works as usual, unless `rulec bisect` has started this process.
pub struct Bisectable {
    compiler: Compiler,
    trial: Option<Arc<Trial>>,
}

impl Bisectable {
    pub fn new(compiler: Compiler) -> Result<Bisectable, Error> {
        let Some(folder) = std::env::var_os(VARIABLE) else { return Ok(Bisectable { compiler, trial: None }) };
        let trial = Arc::new(Trial::read(Folder(folder.into()))?);
        let shared = trial.clone();
        // The search is for a wrong rule, so that must get to fire.
        let compiler = compiler.proofs(Proofs::None).watch_passes(move |setting, function| {
            let withheld = shared.withheld(setting, function.global).into_iter().collect();
            Some(Watch { withheld, ..Watch::default() })
        });
        Ok(Bisectable { compiler, trial: Some(trial) })
    }

    pub fn compile(&self, input: &TextFile) -> Result<String, Error> {
        let Some(trial) = &self.trial else { return self.compiler.compile(input) };
        self.compiler.session(input, |session| trial.compile(session))
    }

    pub fn optimize(&self, input: &TextFile) -> Result<String, Error> {
        self.compiler.optimised(input, |optimised| {
            if let Some(trial) = &self.trial {
                trial.log(trial.wins_in_passes(optimised))?;
            }
            optimised.text()
        })
    }
}

struct Trial {
    folder: Folder,
    /// By file and function. A general rule that is withheld from a pass must not fire later instead, nor the reverse.
    withheld: HashMap<(String, String), Vec<Site>>,
    lists_wins: bool,
}

/// The file and the name of a function.
fn identity(Setting { input, module, .. }: Setting, function: Global) -> (String, String) {
    let file = module.source_filename.map(|name| module.pools.text(name).into_owned());
    (file.unwrap_or_else(|| input.name.clone()), module.display_global(function))
}

impl Trial {
    fn read(folder: Folder) -> Result<Trial, Error> {
        let orders: Orders = folder.access(|folder| Ok(serde_json::from_slice(&fs::read(folder.join(ORDERS))?)?))?;
        let mut withheld: HashMap<_, Vec<Site>> = HashMap::new();
        for site in orders.withheld.into_owned() {
            withheld.entry((site.file.clone(), site.function.clone())).or_default().push(site);
        }
        Ok(Trial { folder, withheld, lists_wins: orders.lists_wins })
    }

    fn withheld(&self, setting: Setting, function: Global) -> Vec<Application> {
        let Some(sites) = self.withheld.get(&identity(setting, function)) else { return Vec::new() };
        let ids: HashMap<_, _> = setting.book.library.rules.iter().map(|(id, rule)| (&rule.name, id)).collect();
        let origin = |offset: u32| offset.wrapping_add(start(setting.module, function));
        sites.iter().filter_map(|site| Some((*ids.get(&site.rule)?, site.offset.map(origin)))).collect()
    }

    fn wins(&self, stage: Stage, setting: Setting, function: Global, record: &Record) -> Vec<Site> {
        let (Setting { input, module, book }, (file, name)) = (setting, identity(setting, function));
        let site = |(rule, origin): Application| Site {
            stage,
            file: file.clone(),
            function: name.clone(),
            offset: origin.map(|origin| origin.wrapping_sub(start(module, function))),
            rule: book.library.rules[rule].name.clone(),
            is_built_in: book.is_built_in(rule),
            place: book.place(rule),
            instruction: origin.map_or("", |origin| input.line_from(origin)).to_owned(),
        };
        record.wins().filter(|_| self.lists_wins).collect::<BTreeSet<_>>().into_iter().map(site).collect()
    }

    fn wins_in_passes(&self, optimised: Optimised) -> Vec<Site> {
        let Some((setting, records)) = optimised.traces() else { return Vec::new() };
        records.iter().flat_map(|(function, record)| self.wins(Stage::Passes, setting, *function, record)).collect()
    }

    fn compile(&self, session: &Session) -> Result<String, Error> {
        let (setting, (sender, receiver)) = (session.setting(), mpsc::channel());
        let assembly = session.compile(Some(&|function, compile| {
            let listing = without(compile, self.withheld(setting, function.global))?;
            for record in listing.used_records() {
                let _ = sender.send(self.wins(Stage::CodeGeneration, setting, function.global, record));
            }
            Ok(listing.body())
        }))?;
        self.log(receiver.try_iter().flatten().chain(self.wins_in_passes(session.optimised())).collect())?;
        Ok(assembly)
    }

    fn log(&self, wins: Vec<Site>) -> Result<(), Error> {
        self.folder.access(|folder| {
            let (_, log) = tempfile::NamedTempFile::with_prefix_in(LOG_PREFIX, folder)?.keep()?;
            fs::write(log, serde_json::to_vec(&wins)?)
        })
    }
}

/// Withholds the applications, except those of the rules that the function cannot be compiled without.
fn without(compile: Compile, mut applications: Vec<Application>) -> Result<Listing, rulec_codegen::Error> {
    applications.sort();
    let rules: Vec<&[Application]> = applications.chunk_by(|left, right| left.0 == right.0).collect();
    let (mut accepted, mut listing, mut pending) = (Watch::default(), None, vec![&rules[..]]);
    while let Some(rules) = pending.pop() {
        let mut watch = accepted.clone();
        watch.withheld.extend(rules.iter().copied().flatten());
        match compile(watch.clone()) {
            Ok(compiled) => (accepted, listing) = (watch, Some(compiled)),
            Err(_) if rules.len() > 1 => pending.extend(rules.chunks(rules.len().div_ceil(2))),
            Err(_) => {}
        }
    }
    listing.map_or_else(|| compile(accepted), Ok)
}
