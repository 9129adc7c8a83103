//! `rulec target new`.

use super::super::streams;
use crate::Error;
use crate::target::layer::{self, DESCRIPTION, Layer};
use clap::Args;
use std::fs;
use std::path::{Path, PathBuf};

/// Write a small target to start from
#[derive(Args)]
pub struct Arguments {
    /// A folder that does not exist yet, or is empty; the target takes its name
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The target that the new one changes: a built-in one, or a folder
    #[arg(long, value_name = "NAME|DIR")]
    extends: Option<PathBuf>,
    /// Copy all files of a built-in target instead, to make another machine of them
    #[arg(long, value_name = "NAME", conflicts_with = "extends")]
    copy: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<(), Error> {
        let model = match &self.copy {
            None => rulec_targets::starter(),
            Some(name) => rulec_targets::all().into_iter().find(|builtin| builtin.name == name).ok_or_else(|| {
                Error::new(format!("there is no built-in target `{name}`")).help("`rulec target list` shows them")
            })?,
        };
        let failure = |error: std::io::Error| Error::new(format!("cannot write `{}`: {error}", self.folder.display()));
        if fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::new(format!("`{}` is not empty", self.folder.display())));
        }
        let whole = std::path::absolute(&self.folder).map_err(failure)?;
        let mut description =
            with_key(model.description, "name", &whole.file_name().unwrap_or_default().to_string_lossy());
        if let Some(base) = &self.extends {
            description = with_key(&description, "extends", &base_name(base)?);
        }
        let shown = self.folder.display();
        for (path, text) in model.rules.iter().copied().chain([(DESCRIPTION, description.as_str())]) {
            let path = self.folder.join(path);
            path.parent().into_iter().try_for_each(fs::create_dir_all).map_err(failure)?;
            streams::write(&path, text)?;
        }
        streams::print(&format!("Wrote {shown}. Use it with `rulec compile IN.ll --target {shown}`.\n"))
    }
}

/// What `extends` must say for a target, wherever the new one lies.
fn base_name(choice: &Path) -> Result<String, Error> {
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
