//! The compiler's side of `rulec bisect`. A folder, named in the environment, says which applications of rules to
//! withhold, and takes a log of those that won.

use super::line_from;
use crate::Error;
use crate::compiler::Session;
use rulec_codegen::provenance::{Compile, Listing};
use rulec_rewrite::trace::{Application, Watch};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fs, io};

pub const VARIABLE: &str = "RULEC_BISECT";
const WITHHELD: &str = "withheld";
const LOG_PREFIX: &str = "won";

/// One rule, used on one instruction of the input.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub function: String,
    /// From the start of the function. `None` for what no instruction asked for, such as a spill.
    offset: Option<u32>,
    pub rule: String,
    pub place: String,
    pub instruction: String,
}

pub struct Bisection {
    folder: PathBuf,
}

impl Bisection {
    pub fn new(folder: &Path) -> Bisection {
        Bisection { folder: folder.to_owned() }
    }

    pub fn from_environment() -> Option<Bisection> {
        std::env::var_os(VARIABLE).map(|folder| Bisection::new(folder.as_ref()))
    }

    fn access<T>(&self, work: impl FnOnce() -> io::Result<T>) -> Result<T, Error> {
        work().map_err(|error| Error::new(format!("cannot use the bisection in `{}`: {error}", self.folder.display())))
    }

    pub fn withhold(&self, sites: &[Site]) -> Result<(), Error> {
        self.access(|| fs::write(self.folder.join(WITHHELD), serde_json::to_vec(sites)?))
    }

    /// Takes what has been logged since the last call. `None` if nothing was compiled.
    pub fn take_wins(&self) -> Result<Option<Vec<Site>>, Error> {
        self.access(|| {
            let mut sites: Option<BTreeSet<Site>> = None;
            for entry in fs::read_dir(&self.folder)? {
                let path = entry?.path();
                if !path.ends_with(WITHHELD) {
                    sites.get_or_insert_default().extend(serde_json::from_slice::<Vec<Site>>(&fs::read(&path)?)?);
                    fs::remove_file(path)?;
                }
            }
            Ok(sites.map(Vec::from_iter))
        })
    }

    pub fn compile(&self, session: &Session) -> Result<String, Error> {
        let withheld: Vec<Site> =
            self.access(|| Ok(serde_json::from_slice(&fs::read(self.folder.join(WITHHELD))?)?))?;
        let (module, rules) = (&session.module, &session.loaded.library().rules);
        let file = module.source_filename.map(|name| String::from_utf8_lossy(&module.pools[name]).into_owned());
        let file = file.unwrap_or_else(|| session.input.name.clone());
        let ids: HashMap<_, _> = rules.iter().map(|(id, rule)| (&rule.name, id)).collect();
        let (sender, receiver) = mpsc::channel();
        let assembly = session.compile(Some(&|function, compile| {
            let (name, start) = (module.display_global(function.global), session.start(function));
            let own = withheld.iter().filter(|site| site.function == name && site.file == file);
            let own = own
                .filter_map(|site| Some((*ids.get(&site.rule)?, site.offset.map(|offset| offset.wrapping_add(start)))));
            let listing = without(compile, own.collect())?;
            // Only the run that withholds nothing is read.
            let wins = listing.used_records().flat_map(|record| record.wins()).filter(|_| withheld.is_empty());
            for (rule, origin) in wins.collect::<BTreeSet<_>>() {
                let _ = sender.send(Site {
                    file: file.clone(),
                    function: name.clone(),
                    offset: origin.map(|origin| origin.wrapping_sub(start)),
                    rule: rules[rule].name.clone(),
                    place: session.loaded.place(rules[rule].span),
                    instruction: origin.map_or("", |origin| line_from(&session.input.text, origin)).to_owned(),
                });
            }
            Ok(listing.body())
        }))?;
        self.access(|| {
            let (_, log) = tempfile::NamedTempFile::with_prefix_in(LOG_PREFIX, &self.folder)?.keep()?;
            fs::write(log, serde_json::to_vec(&receiver.try_iter().collect::<Vec<_>>())?)
        })?;
        Ok(assembly)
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
