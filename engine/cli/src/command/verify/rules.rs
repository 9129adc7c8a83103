//! `rulec verify` on rules: its options, and the way from them to the verdicts.

use super::verdicts;
use crate::command::arguments::RuleSet;
use crate::command::overwriting::Inputs;
use crate::command::{Status, progress, streams, usual_verdicts};
use crate::rule_book::RuleBook;
use crate::scope::Fit;
use crate::verification::{Bundle, Finding, Verifier};
use crate::{Error, peephole};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use rulec_verify::rules::{Cache, Claim, Prover};
use rulec_verify::solver::{DEFAULT_CONFLICTS, External};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Args)]
pub struct Options {
    /// Verify only the rule of this name, or its family; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,
    /// Verify the Kth of N shares of the rules, counting from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<(u64, u64)>,
    /// Also write each rule's obligations to this folder, as SMT-LIB
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Ask this program about what the built-in solver cannot finish
    #[arg(long, value_enum)]
    solver: Option<Program>,
    /// How many conflicts one search may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CONFLICTS)]
    conflicts: u32,
    /// Where verdicts are remembered [default: rulec in $XDG_CACHE_HOME or ~/.cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither use nor keep earlier verdicts
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Program {
    Cvc5,
    Z3,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let numbers = text.split_once('/').and_then(|(share, count)| share.parse().ok().zip(count.parse().ok()));
    numbers.filter(|(share, count)| (1..=*count).contains(share)).ok_or("expected K/N with K from 1 to N, such as 2/4")
}

impl Options {
    pub fn prover(&self) -> Prover {
        let external = self.solver.map(|program| match program {
            Program::Cvc5 => External::Cvc5,
            Program::Z3 => External::Z3,
        });
        Prover { conflicts: self.conflicts, external }
    }

    /// Whether an option is given that says something only of rules.
    pub fn chooses_rules(&self) -> bool {
        !self.only.is_empty() || self.shard.is_some() || self.emit_smt.is_some()
    }

    pub fn run(&self, paths: &[PathBuf], rules: &RuleSet, as_json: bool) -> Result<Status, Error> {
        let scopes = rules.scopes(paths, Fit::Each)?;
        let bundles: Vec<_> = scopes.par_iter().map(|scope| Bundle::new(scope, &rules.variant)).collect();
        let midend = (paths.is_empty() && rules.is_empty()).then(Bundle::midend);
        let bundles = bundles.into_iter().chain(midend).collect::<Result<Vec<_>, _>>()?;
        let findings = self.prove(&bundles, &rules.variant.disable_rule)?;
        if findings.is_empty() && self.shard.is_none() {
            streams::report(&Error::new("there are no rules to verify").warning());
        }
        verdicts::print(&findings, !(paths.is_empty() && rules.rules.is_empty() && self.only.is_empty()), as_json)
    }

    fn prove(&self, bundles: &[Bundle], disabled: &[String]) -> Result<Vec<Finding>, Error> {
        disabled.iter().try_for_each(|name| find(bundles, name))?;
        let unused = Mutex::new(self.only.clone());
        let wanted = |name: &str, claim: Claim| {
            let is_meant = |given: &String| given == name || matches!(claim, Claim::Rule(rule) if rule.is_named(given));
            let is_chosen = (self.only.is_empty() || self.only.iter().any(is_meant)) && !disabled.iter().any(is_meant);
            if let Ok(mut unused) = unused.lock() {
                unused.retain(|given| !is_meant(given));
            }
            let is_in_shard = |(share, count)| xxhash_rust::xxh3::xxh3_64(name.as_bytes()) % count + 1 == share;
            is_chosen && self.shard.is_none_or(is_in_shard)
        };
        let progress = progress::bar("Proving", "rules");
        let verifier = Verifier { prover: self.prover(), cache: self.cache()?, wanted: &wanted, progress: &progress };
        if let Some(folder) = &self.emit_smt {
            std::fs::create_dir_all(folder)
                .map_err(|error| Error::new(format!("cannot create `{}`: {error}", folder.display())))?;
            let inputs = Inputs::default().with(bundles.iter().flat_map(|own| &own.sources).map(|own| &own.path));
            verifier.export(bundles, |name, fingerprint, scripts| {
                write_scripts(folder, &inputs, name, fingerprint, &scripts)
            })?;
        }
        let findings = verifier.run(bundles)?;
        match unused.into_inner().unwrap_or_default().first() {
            Some(name) => Err(Error::new(format!("there is no rule `{name}` to verify"))),
            None => Ok(findings),
        }
    }

    /// The usual folder is a convenience, so only one that the user names must be usable.
    fn cache(&self) -> Result<Option<Cache>, Error> {
        if let Some(folder) = &self.cache {
            let unusable = |error| Error::new(format!("cannot use the cache `{}`: {error}", folder.display()));
            return Cache::open(folder, &self.prover()).map(Some).map_err(unusable);
        }
        Ok(if self.no_cache { None } else { usual_verdicts(&self.prover()) })
    }
}

/// Fails unless some rule has the name, be it one to verify or not.
fn find(bundles: &[Bundle], name: &str) -> Result<(), Error> {
    let search = |Bundle { library, sources, .. }: &Bundle| RuleBook { library, sources }.named(name).map(drop);
    bundles.iter().map(search).reduce(Result::or).filter(|_| !peephole::has_own_rule(name)).unwrap_or(Ok(()))
}

/// A rule's name may hold any character and need not be unique, so the file is named by its letters and its content.
fn write_scripts(
    folder: &Path,
    inputs: &Inputs,
    name: &str,
    fingerprint: u128,
    scripts: &[String],
) -> Result<(), Error> {
    let own = name.rsplit_once("::").map_or(name, |(_, own)| own);
    let words =
        own.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    let path = folder.join(format!("{:.100}-{:08x}.smt2", words.collect::<Vec<_>>().join("-"), fingerprint as u32));
    inputs.protect_from(&path)?;
    streams::write(&path, &format!("; {name:?} is right if every answer is `unsat`.\n{}", scripts.join("(reset)\n")))
}
