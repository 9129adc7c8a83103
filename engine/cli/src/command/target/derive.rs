//! `rulec target derive`.

use crate::Error;
use crate::command::arguments::{Threads, target_parser};
use crate::command::overwriting::Inputs;
use crate::command::{Status, streams};
use crate::target::layer::Layer;
use crate::target::{Folder, Loaded, Variant};
use crate::workbench::{counted, gaps};
use clap::Args;
use rulec_dsl::Source;
use rulec_explore::derive::{DEFAULT_BUDGET, Deriver, HEADER, unused_instructions};
use std::path::{Path, PathBuf};

const MILLION: u64 = 1_000_000;

/// Write the rules that a target lacks, from the meanings of its instructions
#[derive(Args)]
pub struct Arguments {
    /// A built-in target, or a folder with a target.toml and rule files
    #[arg(value_name = "NAME|DIR", value_parser = target_parser())]
    target: PathBuf,
    /// The rule file to write. If the target has it from an earlier run, it is derived anew
    #[arg(short, long, value_name = "FILE.rules", default_value = "-")]
    output: PathBuf,
    /// Search for sequences of instructions even if the target has no gaps
    #[arg(long)]
    thorough: bool,
    /// The work of the search for each pattern, in millions of steps
    #[arg(long, value_name = "N", default_value_t = (DEFAULT_BUDGET / MILLION) as u32)]
    budget: u32,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    threads: Threads,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.threads.compiler().in_pool(|| self.derive())
    }

    fn derive(&self) -> Result<Status, Error> {
        let mut chain = Folder::find(Some(&self.target), None)?.chain;
        forget_earlier_output(&mut chain, &self.output);
        let folder = || Folder::new(chain.clone())?.vary(&self.variant, None);
        Inputs::default()
            .with(folder()?.files_on_disk().into_iter().map(|file| file.name))
            .protect_from(&self.output)?;
        let (mut sources, name) = (folder()?.take_sources(), folder()?.description.name);
        // The rules join the target's own namespace, even if that has no file yet.
        sources.push(Source { path: self.output.display().to_string(), namespace: name.clone(), text: "".into() });
        let Loaded { target, mut sources } = folder()?.load_sources(sources)?;

        // Of a whole target that extends another, only its own instructions are of interest.
        let has_gaps = !rulec_codegen::coverage::gaps(&target).is_ok_and(|gaps| gaps.is_empty());
        let first_own = sources.iter().position(|source| source.namespace == name).unwrap_or(0);
        let first_source = if chain.len() > 1 && !has_gaps { first_own } else { 0 };
        let load = |sources| Ok(folder()?.load_sources(sources)?.target);
        let (is_thorough, budget) = (self.thorough || has_gaps, u64::from(self.budget) * MILLION);
        let derived =
            Deriver::<Error> { target: &target, sources: &sources, load: &load, first_source, is_thorough, budget }
                .derive()?;

        let text = rulec_dsl::text::format(&derived.text).unwrap_or(derived.text);
        if let Some(own) = sources.last_mut() {
            own.text = text.clone().into();
        }
        let whole = folder()?.load_sources(sources)?;
        let gaps = if has_gaps { gaps::reports(&whole)? } else { Vec::new() };
        streams::write(&self.output, &text)?;

        gaps.iter().for_each(streams::report);
        let unused = unused_instructions(whole.library(), if chain.len() > 1 { first_own } else { 0 });
        if !unused.is_empty() {
            streams::report(&Error::new(format!("no use was found for {}", unused.join(", "))).informative());
        }
        let left = if gaps.is_empty() { "no gaps".to_owned() } else { counted(gaps.len(), "gap") };
        streams::report(
            &Error::new(format!("derived {}; `{name}` has {left}", counted(derived.rules, "rule"))).informative(),
        );
        Ok(if gaps.is_empty() { Status::Success } else { Status::Finding })
    }
}

/// Takes the output out of the target, if an earlier run wrote it. Any other file of the target stays an input.
fn forget_earlier_output(chain: &mut [Layer], output: &Path) {
    if let Some(Layer { rules, folder: Some(_), .. }) = chain.last_mut() {
        let is_derived = |text: &str| text.lines().next() == HEADER.lines().next();
        rules.retain(|(path, text)| !(is_derived(text) && same_file::is_same_file(path, output).unwrap_or(false)));
    }
}
