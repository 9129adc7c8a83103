//! Works out which target some rule files belong with, and which of that target's files they stand in for.

use crate::command::streams;
use crate::target::layer::DESCRIPTION;
use crate::target::{Folder, Loaded, Variant};
use crate::{Error, TextFile, peephole};
use rulec_dsl::{Source, Span};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A target and some files, of which a command reports on a part.
#[derive(Clone)]
pub struct Scope {
    pub target: PathBuf,
    /// Each takes the place of the target's or the general file that it is, or else is added after them.
    pub files: Vec<TextFile>,
    /// The names of the files to report on. Without any, that is those of the target.
    pub subjects: Vec<String>,
}

impl Scope {
    /// One scope for each folder of a target among the paths, and for each target that the other files are for.
    pub fn all(target: Option<&Path>, context: &[TextFile], paths: &[PathBuf]) -> Result<Vec<Scope>, Error> {
        let whole = |target: &Path| Scope { target: target.to_owned(), files: context.to_vec(), subjects: Vec::new() };
        if paths.is_empty() && context.is_empty() {
            let builtins = rulec_targets::all().into_iter().map(|builtin| whole(builtin.name.as_ref()));
            return Ok(target.map_or_else(|| builtins.collect(), |target| vec![whole(target)]));
        }
        let mut groups: Vec<(Option<PathBuf>, Vec<TextFile>)> = Vec::new();
        let named = files_in(paths, &["rules"])?.into_iter().map(|path| streams::read(&path));
        for file in named.chain(context.iter().filter(|_| paths.is_empty()).cloned().map(Ok)) {
            let file = file?;
            let own = target.map(Path::to_owned).or_else(|| enclosing_target(file.name.as_ref()));
            match groups.iter_mut().find(|(target, _)| *target == own) {
                Some((_, files)) => files.push(file),
                None => groups.push((own, vec![file])),
            }
        }
        let context = if paths.is_empty() { &[] } else { context };
        Ok(groups.into_iter().map(|(target, files)| Scope::new(target, context, files)).collect())
    }

    /// Without a target, it takes the built-in one with which the files have the fewest errors.
    pub fn new(target: Option<PathBuf>, context: &[TextFile], files: Vec<TextFile>) -> Scope {
        let subjects = files.iter().map(|file| file.name.clone()).collect();
        let scope = Scope { target: PathBuf::new(), files: [context, &files].concat(), subjects };
        let target = target.unwrap_or_else(|| {
            let mut best = (usize::MAX, PathBuf::new());
            for target in rulec_targets::all().into_iter().map(|builtin| PathBuf::from(builtin.name)) {
                if best.0 > 0 {
                    let loaded = Scope { target: target.clone(), ..scope.clone() }.load(&Variant::default());
                    best = best.min((loaded.err().map_or(0, |error| error.parts().len()), target));
                }
            }
            best.1
        });
        Scope { target, ..scope }
    }

    pub fn sources(&self, folder: &mut Folder) -> Vec<Source> {
        let mut sources = folder.take_sources();
        let is_wanted = |source: Source| self.files.iter().any(|file| full_path(&file.name).ends_with(&source.path));
        if peephole::own_sources().any(is_wanted) {
            sources.extend(peephole::own_sources());
        }
        for file in &self.files {
            let full = full_path(&file.name);
            let is_same = |source: &&mut Source| {
                full.ends_with(&source.path) || std::fs::canonicalize(&source.path).is_ok_and(|path| path == full)
            };
            let own = file.source();
            match sources.iter_mut().find(is_same) {
                Some(source) => (source.path, source.text) = (own.path, own.text),
                None => sources.push(own),
            }
        }
        sources
    }

    pub fn load(&self, variant: &Variant) -> Result<Loaded, Error> {
        let mut folder = Folder::find(Some(&self.target), None)?.vary(variant, None)?;
        let sources = self.sources(&mut folder);
        folder.load_sources(sources)
    }

    pub fn reports_on(&self, loaded: &Loaded, span: Span) -> bool {
        let source = &loaded.sources[span.source as usize];
        if self.subjects.is_empty() { !is_general(loaded, span) } else { self.subjects.contains(&source.path) }
    }
}

fn full_path(name: &str) -> PathBuf {
    std::fs::canonicalize(name).unwrap_or_else(|_| name.into())
}

/// Whether a place is in the rules that all targets share.
pub fn is_general(loaded: &Loaded, span: Span) -> bool {
    loaded.sources[span.source as usize].namespace == loaded.sources[0].namespace
}

/// The nearest folder above a file that describes a target.
pub fn enclosing_target(file: &Path) -> Option<PathBuf> {
    let full = std::path::absolute(file).ok()?;
    let folder =
        file.ancestors().skip(1).chain(full.ancestors().skip(1)).find(|folder| folder.join(DESCRIPTION).is_file())?;
    // A bare name could be taken for that of a built-in target.
    Some(if folder.components().count() > 1 { folder.to_owned() } else { Path::new(".").join(folder) })
}

/// The paths that are not folders, and the files with one of the extensions in and below those that are.
pub fn files_in(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let file = entry.map_err(|error| Error::new(format!("cannot read a folder: {error}")))?.into_path();
            let is_wanted = file.extension().is_some_and(|own| extensions.iter().any(|wanted| own == *wanted));
            files.extend(Some(file).filter(|file| is_wanted && file.is_file()));
        }
        if files.len() == before {
            return Err(Error::new(format!("`{}` holds no .{} file", path.display(), extensions.join(" or ."))));
        }
    }
    Ok(files)
}
