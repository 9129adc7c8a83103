//! `rulec fmt`.

use super::{Status, streams};
use crate::folders::{RULES, files_in};
use crate::rule_book::mistakes;
use crate::{Error, TextFile};
use clap::Args;
use similar::TextDiff;
use std::path::PathBuf;

/// Format rule files in place
#[derive(Args)]
pub struct Arguments {
    /// Rule files, folders of them, or - to format standard input
    #[arg(value_name = "FILE.rules|DIR", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, but show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let mut files = Vec::new();
        for path in files_in(&self.paths, &[RULES])? {
            let file = streams::read(&path)?;
            files.push((path, format(&file)?, file));
        }
        let mut status = Status::Success;
        for (path, tidy, TextFile { name, text }) in &files {
            if self.check && tidy != text {
                streams::print(&TextDiff::from_lines(text, tidy).unified_diff().header(name, name).to_string())?;
                status = Status::Finding;
            } else if !self.check && (tidy != text || streams::is_standard(path)) {
                streams::write(path, tidy)?;
            }
        }
        Ok(status)
    }
}

fn format(file: &TextFile) -> Result<String, Error> {
    rulec_dsl::text::format(&file.text).map_err(|found| mistakes(&[file.source()], found))
}
