//! Works out which target some rule files belong with, and which of that target's files they stand in for. Every
//! command that is given rule files and no module does so here.

use crate::built_in;
use crate::folders::{enclosing_target, is_among};
use crate::rule_book::{is_built_in, mistakes};
use crate::target::layer::DESCRIPTION;
use crate::target::{Folder, Loaded, Variant};
use crate::{Error, TextFile};
use rulec_dsl::{Library, Source};
use std::path::{Path, PathBuf};

/// A target and some files, of which a command reports on a part.
#[derive(Clone)]
pub struct Scope {
    pub target: PathBuf,
    /// Each takes the place of the target's or the general file that it is, or else is added after them.
    pub files: Vec<TextFile>,
    /// The names of the files to report on. `None` stands for all.
    pub subjects: Option<Vec<String>>,
    /// The user named the target itself, and not only files of it.
    pub is_whole: bool,
}

/// Which of the built-in targets that they fit are taken for files that have no target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    First,
    Each,
}

/// What the user says about all the files of a command.
pub struct Request<'a> {
    pub target: Option<&'a Path>,
    /// They go before the other files, for every target.
    pub added: &'a [TextFile],
    pub variant: &'a Variant,
    pub fit: Fit,
}

impl Request<'_> {
    /// The scopes of some rule files, and of the targets whose descriptions are among them. Without any file, that is
    /// the chosen target or each built-in one.
    pub fn scopes(&self, named: Vec<TextFile>) -> Vec<Scope> {
        if named.is_empty() && self.added.is_empty() {
            let builtins = || rulec_targets::all().into_iter().map(|builtin| builtin.name.into()).collect();
            let targets: Vec<PathBuf> = self.target.map_or_else(builtins, |target| vec![target.to_owned()]);
            let whole = |target| Scope { target, files: Vec::new(), subjects: None, is_whole: true };
            return targets.into_iter().map(whole).collect();
        }
        let is_all_whole = named.is_empty();
        let (added, named) = if is_all_whole { (&[][..], self.added.to_vec()) } else { (self.added, named) };
        let (descriptions, named): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|file| is_among(file.name.as_ref(), &[DESCRIPTION]));
        let wholes: Vec<_> = descriptions.iter().map(|file| enclosing_target(file.name.as_ref())).collect();
        let mut groups: Vec<_> = wholes.iter().map(|target| (target.clone(), added.to_vec())).collect();
        for file in named {
            let own = enclosing_target(file.name.as_ref());
            let own =
                if own.is_some() && wholes.contains(&own) { own } else { self.target.map(Path::to_owned).or(own) };
            match groups.iter_mut().find(|(target, _)| *target == own) {
                Some((_, files)) => files.push(file),
                None => groups.push((own, [added, &[file]].concat())),
            }
        }
        let scopes = groups.into_iter().flat_map(|(target, files)| {
            let (is_whole, subjects) = (is_all_whole || wholes.contains(&target), names(&files));
            let scope = Scope { target: PathBuf::new(), files, subjects, is_whole };
            scope.aimed(target, self.variant, self.fit)
        });
        scopes.collect()
    }
}

fn names(files: &[TextFile]) -> Option<Vec<String>> {
    Some(files.iter().map(|file| file.name.clone()).collect())
}

impl Scope {
    /// One file, after others that are not reported on.
    pub fn of_file(target: Option<PathBuf>, context: &[TextFile], file: &TextFile, variant: &Variant) -> Scope {
        let file = std::slice::from_ref(file);
        let scope =
            Scope { target: PathBuf::new(), files: [context, file].concat(), subjects: names(file), is_whole: false };
        scope.aimed(target, variant, Fit::First).remove(0)
    }

    /// Without a target, it takes built-in ones that the files fit, or else the one with which they have fewest errors.
    fn aimed(self, target: Option<PathBuf>, variant: &Variant, fit: Fit) -> Vec<Scope> {
        if let Some(target) = target {
            return vec![Scope { target, ..self }];
        }
        let mut attempts = Vec::new();
        for builtin in rulec_targets::all() {
            let scope = Scope { target: builtin.name.into(), ..self.clone() };
            let errors = match scope.folder(variant) {
                Ok(folder) => scope.library_in(folder).err().map_or(0, |error| error.parts().len()),
                Err(_) => usize::MAX,
            };
            if errors == 0 && fit == Fit::First {
                return vec![scope];
            }
            attempts.push((errors, scope));
        }
        attempts.sort_by_key(|(errors, _)| *errors);
        attempts.truncate(attempts.partition_point(|(errors, _)| *errors == 0).max(1));
        attempts.into_iter().map(|(_, scope)| scope).collect()
    }

    pub fn folder(&self, variant: &Variant) -> Result<Folder, Error> {
        Folder::find(Some(&self.target), None)?.vary(variant, None)
    }

    pub fn sources(&self, folder: &mut Folder) -> Vec<Source> {
        let mut sources = folder.take_sources();
        let files: Vec<_> = self.files.iter().map(|file| (full_path(&file.name), file.source())).collect();
        // In a checkout, a file lies at the path that its built-in copy has.
        let is_same = |full: &Path, source: &Source| match is_built_in(source) {
            true => full.ends_with(&source.path),
            false => full == full_path(&source.path),
        };
        if built_in::midend_sources().any(|source| files.iter().any(|(full, _)| is_same(full, &source))) {
            sources.extend(built_in::midend_sources());
        }
        for (full, own) in files {
            match sources.iter_mut().find(|source| is_same(&full, source)) {
                Some(source) => (source.path, source.text) = (own.path, own.text),
                None => sources.push(own),
            }
        }
        sources
    }

    pub fn load(&self, variant: &Variant) -> Result<Loaded, Error> {
        let mut folder = self.folder(variant)?;
        let sources = self.sources(&mut folder);
        folder.load_sources(sources)
    }

    /// The rules as they are written, with those that the target removes or the user disables.
    pub fn library(&self, variant: &Variant) -> Result<(Library, Vec<Source>), Error> {
        self.library_in(self.folder(variant)?)
    }

    fn library_in(&self, mut folder: Folder) -> Result<(Library, Vec<Source>), Error> {
        let sources = self.sources(&mut folder);
        let library = rulec_dsl::load(&sources, folder.description.machine());
        Ok((library.map_err(|found| mistakes(&sources, found))?, sources))
    }

    pub fn includes(&self, source: &Source) -> bool {
        self.subjects.as_ref().is_none_or(|subjects| subjects.contains(&source.path))
    }
}

fn full_path(name: &str) -> PathBuf {
    std::fs::canonicalize(name).unwrap_or_else(|_| name.into())
}
