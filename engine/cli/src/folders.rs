//! Finds files in folders, and the folder of a target around a file.

use crate::Error;
use crate::target::layer::DESCRIPTION;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub const RULES: &str = ".rules";

pub fn is_target(folder: &Path) -> bool {
    folder.join(DESCRIPTION).is_file()
}

/// Whether a file is of one of some kinds. A kind is an extension with its dot, or a whole name.
pub fn is_among(file: &Path, kinds: &[&str]) -> bool {
    kinds.iter().any(|kind| match kind.strip_prefix('.') {
        Some(extension) => file.extension().is_some_and(|own| own == extension),
        None => file.ends_with(kind),
    })
}

/// The files of some kinds in a folder, and in those below it that `enters` accepts.
pub fn files_below(folder: &Path, kinds: &[&str], enters: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    // Editors keep their lock files and backups under hidden names.
    let is_visible = |path: &Path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
    let is_wanted = |path: &Path| is_visible(path) && is_among(path, kinds);
    let is_open = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || is_visible(entry.path()) && enters(entry.path())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_open) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => files.push(entry.into_path()),
            Ok(_) => {}
            // A link that leads nowhere, or in a circle, hides no file but itself.
            Err(error) if error.path().is_some_and(|path| path.is_symlink() && !is_wanted(path)) => {}
            Err(error) => return Err(Error::new(format!("cannot read all of `{}`: {error}", folder.display()))),
        }
    }
    Ok(files)
}

/// The paths that are not folders, and the files of some kinds in and below those that are.
pub fn files_in(paths: &[PathBuf], kinds: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { files_below(path, kinds, |_| true)? } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(Error::new(format!("`{}` holds no {} file", path.display(), kinds.join(" or "))));
        }
        files.extend(found);
    }
    Ok(files)
}

/// The nearest folder above a file that describes a target, spelt as in the file's path if it is part of that.
pub fn enclosing_target(file: &Path) -> Option<PathBuf> {
    let above = |path: &PathBuf| match path.file_name() {
        Some(_) => path.parent().map(Path::to_owned),
        None => Path::new(".").join(path).canonicalize().ok()?.parent().map(Path::to_owned),
    };
    let folder = std::iter::successors(above(&file.to_owned()), above).find(|folder| is_target(folder))?;
    // A bare name could be taken for that of a built-in target.
    Some(if folder.components().count() > 1 || folder == Path::new(".") { folder } else { Path::new(".").join(folder) })
}
