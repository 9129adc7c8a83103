//! Reads and writes the paths on a command line. An output file is either written whole or left as it was.

use super::interruption;
use crate::{BinaryFile, Error, TextFile};
use annotate_snippets::Renderer;
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// The folders whose entries stand for the files that a process has open.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/proc", "/dev/fd"];

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read(path: &Path) -> Result<TextFile, Error> {
    read_binary(path)?.into_text()
}

pub fn read_binary(path: &Path) -> Result<BinaryFile, Error> {
    if !is_standard(path) {
        return BinaryFile::read(path);
    }
    static WAS_READ: AtomicBool = AtomicBool::new(false);
    if WAS_READ.swap(true, Ordering::Relaxed) {
        return Err(Error::new("only one file can come from standard input"));
    }
    let mut bytes = Vec::new();
    BinaryFile::received("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
}

pub fn read_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<TextFile>, Error> {
    paths.into_iter().map(|path| read(path)).collect()
}

pub fn print(text: &str) -> Result<(), Error> {
    write("-".as_ref(), text)
}

pub fn write(path: &Path, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
    let name = if is_standard(path) { "<stdout>".as_ref() } else { path };
    try_write(path, text).map_err(|error| Error::new(format!("cannot write `{}`: {error}", name.display())))
}

/// Like [`write`], for bytes that would garble a terminal.
pub fn write_binary(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if is_standard(path) && io::stdout().is_terminal() {
        return Err(Error::new("the output is binary, and standard output is a terminal").help("name a file with `-o`"));
    }
    write(path, bytes)
}

pub fn try_write(path: &Path, text: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    let text = text.as_ref();
    let written = if is_standard(path) {
        io::stdout().write_all(text).and_then(|()| io::stdout().flush())
    } else {
        write_file(path, text)
    };
    // A reader that closes its pipe, as `head` does, has all that it wants.
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints on standard error, in colour at a terminal.
pub fn report(error: &Error) {
    // If this stream is closed too, the status is all that can be said.
    let _ = writeln!(anstream::stderr(), "{}", error.render(&Renderer::styled()));
}

fn write_file(path: &Path, text: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        other => Some(other?),
    };
    let is_regular = existing.as_ref().is_none_or(fs::Metadata::is_file);
    let Some(destination) = follow_links(path).filter(|_| is_regular) else {
        // Devices, pipes and open descriptors must be written in place.
        return File::options().append(true).open(path)?.write_all(text);
    };
    interruption::postponed(|| replace(&destination, text, existing.map(|existing| existing.permissions())))
}

fn replace(destination: &Path, text: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let folder = destination.parent().unwrap_or(Path::new("."));
    // Created like any other file, it gets the mode that the user's umask allows.
    let mut temporary = tempfile::Builder::new().prefix(".rulec").make_in(folder, |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(text)?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.persist(destination)?;
    Ok(())
}

/// The file that a path leads to, even if it does not exist yet, unless the way is through an open descriptor.
pub fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    while !DESCRIPTOR_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
        let Ok(next) = fs::read_link(&path) else { return Some(path) };
        path = path.parent()?.join(next);
    }
    None
}
