//! `rulec target new`.

use crate::Error;
use crate::command::arguments::target_parser;
use crate::command::{interruption, streams};
use crate::target::check_name;
use crate::target::layer::{self, DESCRIPTION, Layer};
use clap::Args;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Write a small target to start from
#[derive(Args)]
pub struct Arguments {
    /// A folder that does not exist yet, or is empty; the target takes its name
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The target that the new one changes: a built-in one, or a folder
    #[arg(long, value_name = "NAME|DIR", value_parser = target_parser())]
    extends: Option<PathBuf>,
    /// Copy all files of a built-in target instead, to make another machine of them
    #[arg(long, value_name = "NAME", conflicts_with = "extends")]
    copy: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<(), Error> {
        let model = match &self.copy {
            None => rulec_targets::starter(),
            Some(name) => layer::builtin(name.as_ref()).ok_or_else(|| {
                Error::new(format!("there is no built-in target `{name}`")).help("`rulec target list` shows them")
            })?,
        };
        let name = name_for(&self.folder)?;
        let mut description = with_key(model.description, "name", &name);
        if let Some(base) = &self.extends {
            description = with_key(&description, "extends", &base_name(base)?);
        }
        let files = model.rules.iter().copied().chain([(DESCRIPTION, description.as_str())]);
        write(&self.folder, files)?;
        let choice = choice_of(&self.folder);
        let quoted = shlex::try_quote(&choice).unwrap_or_default();
        streams::print(&format!("Wrote {choice}. Use it with `rulec compile IN.ll --target {quoted}`.\n"))
    }
}

fn unwritable(folder: &Path, error: io::Error) -> Error {
    Error::new(format!("cannot write `{}`: {error}", folder.display()))
}

/// The name of a new target in a folder, which must not exist yet or be empty.
pub(super) fn name_for(folder: &Path) -> Result<String, Error> {
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(Some(_)) => return Err(Error::new(format!("`{}` is not empty", folder.display()))),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(folder, error)),
        _ => {}
    }
    let whole = std::path::absolute(folder).map_err(|error| unwritable(folder, error))?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    check_name(&name).map(|()| name.into_owned())
}

/// How a folder is given to `--target`.
pub(super) fn choice_of(folder: &Path) -> String {
    let prefix = if layer::builtin(folder).is_some() { "./" } else { "" };
    format!("{prefix}{}", folder.display())
}

/// Writes all the files into an empty folder, or none.
pub(super) fn write<'a>(folder: &Path, files: impl Iterator<Item = (&'a str, &'a str)>) -> Result<(), Error> {
    name_for(folder)?;
    interruption::postponed(|| fill(folder, files)).map_err(|error| unwritable(folder, error))
}

fn fill<'a>(folder: &Path, files: impl Iterator<Item = (&'a str, &'a str)>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    for (path, text) in files {
        let path = staging.path().join(path);
        if let Some(parent) = path.parent() {
            fs::create_dir_all(parent)?;
        }
        fs::write(path, text)?;
    }
    let entries = fs::read_dir(&staging)?.collect::<io::Result<Vec<_>>>()?;
    entries.iter().try_for_each(|entry| fs::rename(entry.path(), folder.join(entry.file_name())))
}

/// What `extends` must say for a target, wherever the new one lies.
pub(super) fn base_name(choice: &Path) -> Result<String, Error> {
    let missing = || Error::new(format!("there is no target `{}`", choice.display()));
    let found = Layer::find(choice, Path::new(""))?
        .ok_or_else(|| missing().help(format!("`--extends` takes {}", layer::choices())))?;
    let path = found.folder.map_or(Ok(choice.to_owned()), fs::canonicalize).map_err(|_| missing())?;
    path.into_os_string().into_string().map_err(|_| Error::new("the path of the target must be UTF-8"))
}

/// Replaces the first line that sets a key.
fn with_key(description: &str, key: &str, value: &str) -> String {
    let old = description.lines().find(|line| line.starts_with(&format!("{key} = ")));
    // A JSON string is a TOML string too.
    old.map_or(description.to_owned(), |old| {
        description.replacen(old, &format!("{key} = {}", serde_json::json!(value)), 1)
    })
}
