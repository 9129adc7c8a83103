//! Works out from a user's paths which rules to verify, and among which definitions.

use crate::peephole::{self, MIDEND};
use crate::rule_book::mistakes;
use crate::target::layer::{DESCRIPTION, Layer};
use crate::target::{self, Folder, Variant};
use crate::{Error, TextFile};
use rayon::prelude::*;
use rulec_dsl::{Class, Library, Machine, Source, Type};
use std::path::{Path, PathBuf};

/// Rules that are loaded together.
pub struct Scope {
    pub library: Library,
    pub sources: Vec<Source>,
    /// Whether each source is one to verify.
    pub chosen: Vec<bool>,
}

/// What the user asks to have verified.
#[derive(Default)]
pub struct Selection {
    /// Rules that are added to the target.
    added: Vec<Source>,
    /// The folder of a target, and a path in it.
    within_targets: Vec<(PathBuf, PathBuf)>,
}

impl Selection {
    pub fn add_file(&mut self, file: TextFile) {
        self.added.push(file.source());
    }

    /// A path in the folder of a target is verified as part of that target. The files of another folder see each other.
    pub fn add_path(&mut self, path: &Path) -> Result<(), Error> {
        let whole =
            path.canonicalize().map_err(|error| Error::new(format!("cannot read `{}`: {error}", path.display())))?;
        let is_target = |folder: &&Path| folder.join(DESCRIPTION).is_file();
        let is_part = path.is_dir() || whole.extension().is_some_and(|extension| extension == "rules");
        if let Some(folder) = whole.ancestors().find(is_target).filter(|_| is_part) {
            let as_written = path.ancestors().find(|written| written.canonicalize().is_ok_and(|same| same == folder));
            self.within_targets.push((Path::new(".").join(as_written.unwrap_or(folder)), whole.clone()));
        } else if path.is_dir() {
            let files = Layer::rule_files(path)?;
            if files.is_empty() {
                return Err(Error::new(format!("there are no `.rules` files in `{}`", path.display())));
            }
            let namespace = path.display().to_string();
            self.added.extend(files.into_iter().map(|(path, text)| Source {
                path,
                namespace: namespace.clone(),
                text,
            }));
        } else {
            self.add_file(TextFile::read(path)?);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.within_targets.is_empty()
    }

    /// Without a target, added rules are verified with each built-in one whose names they fit.
    pub fn scopes(&self, target: Option<&Path>, variant: &Variant) -> Result<Vec<Scope>, Error> {
        let mut targets: Vec<&Path> =
            self.within_targets.iter().map(|(folder, _)| folder.as_path()).chain(target).collect();
        targets.sort();
        targets.dedup();
        if !targets.is_empty() {
            return targets
                .into_iter()
                .map(|target| self.scope(target, variant)?.map_err(|(_, error)| error))
                .collect();
        }
        let attempts = rulec_targets::all().into_par_iter().map(|builtin| self.scope(builtin.name.as_ref(), variant));
        let (mut scopes, mut failures) = (Vec::new(), Vec::new());
        for attempt in attempts.collect::<Vec<_>>() {
            match attempt.unwrap_or_else(|error| Err((usize::MAX, error))) {
                Ok(scope) => scopes.push(scope),
                Err(failure) => failures.push(failure),
            }
        }
        match failures.into_iter().min_by_key(|(count, _)| *count) {
            Some((_, error)) if scopes.is_empty() || self.is_empty() => Err(error),
            _ if self.is_empty() => Ok(scopes.into_iter().chain([Scope::midend()?]).collect()),
            _ => Ok(scopes),
        }
    }

    fn scope(&self, target: &Path, variant: &Variant) -> Result<Result<Scope, (usize, Error)>, Error> {
        let mut folder = Folder::find(Some(target), None)?.vary(variant, None)?;
        let mut sources = folder.take_sources();
        let first_own = rulec_rules::files().count();
        let is_chosen = |(index, source): (usize, &Source)| {
            let whole = Path::new(&source.path).canonicalize().ok().filter(|_| index >= first_own);
            self.is_empty()
                || whole.is_some_and(|whole| self.within_targets.iter().any(|(_, part)| whole.starts_with(part)))
        };
        let chosen = sources.iter().enumerate().map(is_chosen).chain(self.added.iter().map(|_| true)).collect();
        sources.extend(self.added.iter().cloned());
        Ok(Scope::load(sources, folder.description.machine(), chosen))
    }
}

impl Scope {
    /// An error comes with the number of mistakes in it.
    fn load(sources: Vec<Source>, machine: Machine, chosen: Vec<bool>) -> Result<Scope, (usize, Error)> {
        match rulec_dsl::load(&sources, machine) {
            Ok(library) => Ok(Scope { library, sources, chosen }),
            Err(found) => Err((found.len(), mistakes(&sources, found))),
        }
    }

    /// The rules that only the `peephole` pass has. None of them depends on the width of an address.
    fn midend() -> Result<Scope, Error> {
        let sources = peephole::sources(&[]);
        let chosen = sources.iter().map(|source| source.namespace == MIDEND).collect();
        Scope::load(sources, Machine::abstract_machine(64), chosen).map_err(|(_, error)| error)
    }

    /// The general rules, on a machine whose only registers hold integers of this width.
    pub fn general(word: u32) -> Result<Scope, Error> {
        let (mut machine, types) = (Machine::abstract_machine(word), vec![Type::int(word)]);
        machine.classes.push(Class {
            name: "Word".to_owned(),
            bits: word,
            bank: Some(0),
            types,
            names: Vec::new(),
            views: Vec::new(),
        });
        let sources: Vec<Source> = target::general_sources().collect();
        let chosen = vec![true; sources.len()];
        Scope::load(sources, machine, chosen).map_err(|(_, error)| error)
    }
}
