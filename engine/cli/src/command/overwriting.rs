//! Keeps a command from writing over a file that it reads, or from writing two things to one file.
//!
//! Files are compared as the system knows them, so no spelling, link or redirection hides one. A command asks before it
//! writes anything. Devices and pipes hold nothing that could be lost.

use super::streams::{follow_links, is_standard};
use crate::Error;
use crate::target::Folder;
use same_file::Handle;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// The regular files that a command reads, and their sizes.
#[derive(Default)]
pub struct Inputs(Vec<(PathBuf, u64)>);

#[derive(Clone, Copy)]
enum Direction {
    In,
    Out,
}

impl Inputs {
    /// `-` is standard input.
    pub fn with(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Inputs {
        let sized = |path: PathBuf| size(&path, Direction::In).map(|size| (path, size));
        self.0.extend(paths.into_iter().map(Into::into).filter_map(sized));
        self
    }

    /// Adds the files of a target, and of those that it extends. One that does not load stops the command anyway.
    pub fn with_target(self, choice: Option<&Path>) -> Inputs {
        let folder = choice.filter(|choice| choice.is_dir()).and_then(|choice| Folder::find(Some(choice), None).ok());
        self.with(folder.iter().flat_map(Folder::files_on_disk).map(|file| file.name))
    }

    /// Fails if writing to a path, or with `-` to standard output, would change one of them.
    pub fn protect_from(&self, output: &Path) -> Result<(), Error> {
        let Some(size) = size(output, Direction::Out) else { return Ok(()) };
        let Some(written) = open(output, Direction::Out) else { return Ok(()) };
        // The sizes spare a link of many objects from opening each.
        let mut candidates = self.0.iter().filter(|(_, own)| *own == size).map(|(path, _)| path);
        match candidates.find(|path| open(path, Direction::In).as_ref() == Some(&written)) {
            Some(input) if is_standard(input) => Err(Error::new("the output would overwrite standard input")),
            Some(input) => Err(Error::new(format!("the output would overwrite the input `{}`", input.display()))),
            None => Ok(()),
        }
    }
}

/// Fails if two of a command's outputs are one file.
pub fn keep_apart<'a>(outputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
    let mut earlier = std::collections::HashSet::new();
    for output in outputs.into_iter().filter(|output| !is_standard(output)) {
        let Some(place) = destination(output) else { continue };
        if !earlier.insert(place) {
            return Err(Error::new(format!("two outputs would be written to `{}`", output.display())));
        }
    }
    Ok(())
}

/// Where a regular file would be written, whether it exists yet or not.
fn destination(output: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(follow_links(output)?).ok().filter(|path| path.is_file() || !path.exists())?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// `None` for all but a regular file, which spares a pipe from being opened.
fn size(path: &Path, direction: Direction) -> Option<u64> {
    let metadata = if is_standard(path) { open(path, direction)?.as_file().metadata() } else { path.metadata() };
    metadata.ok().filter(Metadata::is_file).map(|metadata| metadata.len())
}

fn open(path: &Path, direction: Direction) -> Option<Handle> {
    match direction {
        _ if !is_standard(path) => Handle::from_path(path).ok(),
        Direction::In => Handle::stdin().ok(),
        Direction::Out => Handle::stdout().ok(),
    }
}
