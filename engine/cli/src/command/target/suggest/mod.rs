//! `rulec target suggest`.

mod extension;
mod report;
mod search;

use super::compare::split_features;
use super::launch::Launch;
use super::new;
use crate::Error;
use crate::command::arguments::{Format, Threads};
use crate::command::{Status, streams};
use clap::{Args, value_parser};
use extension::Extension;
use rulec_dsl::MAX_WINDOW;
use rulec_explore::suggest::Limits;
use search::Search;
use std::path::PathBuf;

/// Run a program, and write a target with the fused instructions that save it the most
#[derive(Args)]
pub struct Arguments {
    /// A built-in target or a folder, perhaps followed by features, as in NAME:+one,-other
    #[arg(value_name = "BASE")]
    base: PathBuf,
    /// The modules of the program, as LLVM IR in text
    #[arg(value_name = "FILE.ll", required = true)]
    files: Vec<PathBuf>,
    /// Where to write the new target: a folder that does not exist yet, or is empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many instructions to suggest
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=64))]
    count: u8,
    /// The most registers that an instruction may read
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=8))]
    max_inputs: u8,
    /// The most registers that it may write
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(0..=4))]
    max_outputs: u8,
    /// The most bits that its immediates may have together
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u8).range(0..=32))]
    max_immediate_bits: u8,
    /// The most instructions that it may replace
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(2..=MAX_WINDOW as i64))]
    max_length: u8,
    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    launch: Launch,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let (base, features) = split_features(&self.base);
        let extension = Extension::new(new::name_for(&self.output)?, &base, features)?;
        let limits = Limits {
            inputs: self.max_inputs.into(),
            outputs: self.max_outputs.into(),
            immediate_bits: self.max_immediate_bits.into(),
            length: self.max_length.into(),
        };
        let files = &streams::read_all(&self.files)?;
        let search = Search { extension: &extension, files, limits, launch: &self.launch, threads: &self.threads };
        let outcome = search.run(&base, features, self.count.into())?;
        let folder = (!outcome.steps.is_empty()).then(|| new::choice_of(&self.output));
        if folder.is_some() {
            extension.write(&self.output, outcome.steps.iter().map(|step| &step.proposal))?;
        }
        let base = self.base.display().to_string();
        streams::print(&match self.format {
            Format::Text => report::text(&outcome, &base, folder.as_deref(), self.count.into()),
            Format::Json => report::json(&outcome, &base, folder.as_deref()),
        })?;
        Ok(match folder {
            None => Status::Undecided,
            Some(_) if outcome.behaves_alike() => Status::Success,
            Some(_) => Status::Finding,
        })
    }
}
