//! `rulec test`.

use super::arguments::{Proving, RuleSet, Threads};
use super::{Status, streams};
use crate::error::Cause;
use crate::folders::{RULES, files_in, is_among};
use crate::scope::Fit;
use crate::workbench::counted;
use crate::workbench::coverage::Coverage;
use crate::workbench::example::Example;
use crate::{Error, TextFile};
use clap::Args;
use similar::TextDiff;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const TARGET_HELP: &str = "A built-in target, or a folder with a target.toml [default: that of each example]";

/// Run examples: NAME.ll must compile to NAME.s, and the rules in its `; fires:` comments must fire
#[derive(Args)]
#[command(mut_arg("target", |target| target.help(TARGET_HELP)))]
pub struct Arguments {
    /// Examples, the rule files that they lie beside, or folders of both
    #[arg(value_name = "FILE|DIR", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Record each example's output as the expected one
    #[arg(long)]
    bless: bool,
    /// Fail if a rule fires in no example, nor on terms derived from its own pattern
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    threads: Threads,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let files = files_in(&self.paths, &[".ll", RULES])?.into_iter();
        let (rules, others): (Vec<_>, Vec<_>) = files.partition(|path| is_among(path, &[RULES]));
        // A rule file without an example is not read, but its name must not be misspelt.
        rules.iter().filter(|path| !path.exists()).try_for_each(|path| TextFile::read(path).map(drop))?;
        let beside = rules.iter().map(|path| path.with_extension("ll")).filter(|path| path.is_file());
        let examples: BTreeSet<_> = beside.chain(others).collect();
        if examples.is_empty() && !self.coverage {
            return Err(Error::new("there are no examples").help("those for NAME.rules go in NAME.ll"));
        }
        let (mut coverage, mut failed, mut undecided) = (Coverage::default(), 0, 0);
        for path in &examples {
            let failures = self.example(path, &examples, &mut coverage)?;
            failures.iter().for_each(streams::report);
            failed += usize::from(!failures.is_empty());
            undecided += usize::from(failures.first().is_some_and(|error| error.cause == Cause::Undecided));
        }
        streams::print(&format!("{} passed, {failed} failed\n", counted(examples.len() - failed, "example")))?;
        if self.coverage {
            self.threads.compiler().in_pool(|| self.cover(&rules, &mut coverage))?;
        }
        Ok(match failed {
            _ if failed > undecided || !coverage.unfired.is_empty() => Status::Finding,
            0 => Status::Success,
            _ => Status::Undecided,
        })
    }

    fn example(&self, path: &Path, all: &BTreeSet<PathBuf>, coverage: &mut Coverage) -> Result<Vec<Error>, Error> {
        let example = Example::read(path)?;
        let compiler = self.rules.configure(self.proving.configure(self.threads.compiler()))?;
        if self.bless {
            let target = example.target(self.rules.target.as_deref());
            let inputs = self.rules.inputs().with([path.with_extension("rules")]).with(all);
            inputs.with_target(target.as_deref()).protect_from(&example.expectation())?;
        }
        let mut run = match example.run(compiler, self.rules.target.as_deref(), &self.rules.rules) {
            Ok(run) => run,
            Err(error) => return Ok(vec![error, Error::new(format!("`{}` could not be run", path.display()))]),
        };
        coverage.written.extend(run.fired);
        let mismatch = self.compare(path, &example, &run.output)?;
        run.failures.extend(mismatch.map(|message| Error::new(message).help("`--bless` accepts the output as it is")));
        Ok(run.failures)
    }

    /// Says what is wrong with an example's output, if anything is.
    fn compare(&self, path: &Path, example: &Example, output: &str) -> Result<Option<String>, Error> {
        let golden = example.expectation();
        let expected = golden.exists().then(|| TextFile::read(&golden)).transpose()?;
        let expected = expected.map(|file| {
            file.text.trim_start_matches('\u{feff}').lines().flat_map(|line| [line, "\n"]).collect::<String>()
        });
        let (path, name) = (path.display(), golden.display().to_string());
        Ok(match expected.as_deref() {
            Some(expected) if expected == output => None,
            _ if self.bless => streams::write(&golden, output).map(|()| None)?,
            Some(expected) => {
                streams::print(
                    &TextDiff::from_lines(expected, output).unified_diff().header(&name, "now").to_string(),
                )?;
                Some(format!("`{path}` no longer gives `{name}`"))
            }
            None if example.directives("fires").next().is_some() => None,
            None => Some(format!("`{path}` expects nothing: it has no `; fires:`, and no `{name}`")),
        })
    }

    fn cover(&self, rules: &[PathBuf], coverage: &mut Coverage) -> Result<(), Error> {
        for scope in self.rules.scopes(rules, Fit::First)? {
            coverage.complete(&scope, &self.rules.variant)?;
        }
        if rules.is_empty() && self.rules.is_empty() {
            coverage.complete_peephole()?;
        }
        coverage.unfired.values().for_each(streams::report);
        let Coverage { all, written, derived, unfired } = coverage;
        let (written, derived, unfired) = (all.intersection(written).count(), derived.len(), unfired.len());
        let all = counted(all.len(), "rule");
        streams::print(&format!("{all}: {written} fired in examples, {derived} on derived terms, {unfired} never\n"))
    }
}
