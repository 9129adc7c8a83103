//! `rulec verify PAIR.ll`, which checks that each `@tgt` refines its `@src`, and `rulec verify SRC.ll TGT.ll`, which
//! checks the functions of one name.

use crate::command::{Status, streams};
use crate::refinement::{explain, operations};
use crate::{Error, TextFile};
use rulec_ir::{Instruction, Module};
use rulec_verify::rules::Prover;
use rulec_verify::solver::Solver;
use rulec_verify::{Obstacle, Pair, PairOptions, Refinement, Side};
use serde_json::json;
use std::path::{Path, PathBuf};

/// A pair is proved once, and a rule at many types, so a pair's searches may be this many times as long.
const PATIENCE: u32 = 25;

/// A pair, with the files of its source and its target.
type Located<'a> = (Pair<'a>, [&'a TextFile; 2]);

struct Checked<'a> {
    pair: Pair<'a>,
    files: [&'a TextFile; 2],
    refinement: Refinement,
}

pub fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"))
}

pub fn run(paths: &[PathBuf], prover: Prover, options: PairOptions, as_json: bool) -> Result<Status, Error> {
    if let Some(other) = paths.iter().find(|path| !is_module(path)) {
        return Err(Error::new(format!(
            "`{}` is not a `.ll` file, and rules are verified apart from pairs",
            other.display()
        )));
    }
    let files = streams::read_all(paths)?;
    let modules = files.iter().map(TextFile::module).collect::<Result<Vec<_>, _>>()?;
    let (pairs, library, mut results) = (pairs(&files, &modules)?, &operations()?, Vec::new());
    for (pair, files) in pairs {
        let solver = &mut Solver::new(prover.conflicts.saturating_mul(PATIENCE), prover.external);
        let refinement = pair.check(library, options, solver).map_err(|error| Error::new(error.to_string()))?;
        let checked = Checked { pair, files, refinement };
        if !as_json {
            checked.print()?;
        }
        if let Some(warning) = checked.warning() {
            streams::report(&Error::new(format!("{}: {warning}", files[0].name)).warning());
        }
        results.push(checked);
    }
    if as_json {
        let pairs: Vec<_> = results.iter().map(Checked::to_json).collect();
        streams::print(&format!("{:#}\n", json!({ "pairs": pairs })))?;
    }
    let any = |verdict| results.iter().any(|checked| checked.verdict() == verdict);
    Ok(match () {
        () if any("refuted") => Status::Finding,
        () if any("undecided") => Status::Undecided,
        () => Status::Success,
    })
}

/// Two files of which neither has a pair of its own are compared with each other.
fn pairs<'a>(files: &'a [TextFile], modules: &'a [Module]) -> Result<Vec<Located<'a>>, Error> {
    let has_own = modules.iter().any(|module| Pair::find(module).is_ok_and(|found| !found.is_empty()));
    if let ([source, target], [first, second], false) = (files, modules, has_own) {
        let found = Pair::across(first, second);
        if found.is_empty() {
            return Err(Error::new(format!(
                "`{}` and `{}` define no function of the same name",
                source.name, target.name
            )));
        }
        for (file, module) in files.iter().zip(modules) {
            for function in &module.functions {
                let is_in =
                    |pair: &Pair| [pair.source, pair.target].iter().any(|side| std::ptr::eq(side.function, function));
                if !found.iter().any(is_in) {
                    let name = name(Side { module, function });
                    streams::report(
                        &Error::new(format!("only `{}` defines `{name}`, so it is not compared", file.name)).warning(),
                    );
                }
            }
        }
        for name in Pair::differing_variables(first, second) {
            let (source, target) = (&source.name, &target.name);
            let message = format!("`{source}` and `{target}` differ in the initializer or `thread_local` of `{name}`");
            streams::report(&Error::new(message).warning());
        }
        return Ok(found.into_iter().map(|pair| (pair, [source, target])).collect());
    }
    let mut pairs = Vec::new();
    for (file, module) in files.iter().zip(modules) {
        let found = Pair::find(module).map_err(|error| file.invalid(error))?;
        if found.is_empty() {
            return Err(Error::new(format!("`{}` defines no `@src` and `@tgt` to compare", file.name)));
        }
        pairs.extend(found.into_iter().map(|pair| (pair, [file, file])));
    }
    Ok(pairs)
}

fn name(Side { module, function }: Side) -> String {
    format!("@{}", module.pools.symbol(module.globals[function.global].name).escape_ascii())
}

impl Checked<'_> {
    fn has_two_files(&self) -> bool {
        !std::ptr::eq(self.files[0], self.files[1])
    }

    /// Of the source and the target, with their files if those tell them apart.
    fn names(&self) -> [String; 2] {
        let names = [self.pair.source, self.pair.target].map(name);
        [0, 1].map(|side| match self.has_two_files() {
            true => format!("{} of {}", names[side], self.files[side].name),
            false => names[side].clone(),
        })
    }

    fn verdict(&self) -> &'static str {
        match self.refinement {
            Refinement::Proved { .. } => "proved",
            Refinement::Refuted(_) => "refuted",
            Refinement::Undecided(_) => "undecided",
        }
    }

    fn warning(&self) -> Option<String> {
        let is_vacuous = matches!(self.refinement, Refinement::Proved { is_vacuous: true });
        is_vacuous.then(|| format!("{} always has undefined behaviour, so any target refines it", self.names()[0]))
    }

    fn print(&self) -> Result<(), Error> {
        let names @ [source, target] = &self.names();
        let detail = match &self.refinement {
            Refinement::Proved { .. } => format!("{target} refines {source}"),
            Refinement::Refuted(witness) => {
                let written = |side: usize, instruction: Instruction| {
                    let function = [self.pair.source, self.pair.target][side].function;
                    self.files[side].text.get(function[instruction].span.range()).unwrap_or_default().to_owned()
                };
                format!("{target} {}{}", witness.fault, explain(witness, names, written))
            }
            Refinement::Undecided(Obstacle { reason, span }) => {
                let place = span.map(|(span, is_in_target)| {
                    let file = self.files[usize::from(is_in_target)];
                    let of_file = if self.has_two_files() { format!(" of {}", file.name) } else { String::new() };
                    format!(" (line {}{of_file})", span.line(&file.text))
                });
                format!("{source} and {target} cannot be compared, because {reason}{}", place.unwrap_or_default())
            }
        };
        streams::print(&format!("{}: {}: {detail}\n", self.files[1].name, self.verdict()))
    }

    fn to_json(&self) -> serde_json::Value {
        let [source, target] = [self.pair.source, self.pair.target].map(name);
        let mut entry =
            json!({ "file": self.files[0].name, "source": source, "target": target, "verdict": self.verdict() });
        if self.has_two_files() {
            entry["target_file"] = json!(self.files[1].name);
        }
        match &self.refinement {
            Refinement::Proved { .. } => {
                if let Some(warning) = self.warning() {
                    entry["warning"] = json!(warning);
                }
            }
            Refinement::Undecided(obstacle) => entry["reason"] = json!(obstacle.reason),
            Refinement::Refuted(witness) => {
                let arguments = witness.arguments.iter().map(|(name, value)| json!({ "name": name, "value": value }));
                entry["reason"] = json!(witness.fault);
                entry["arguments"] = arguments.collect();
                let memory = witness
                    .memory
                    .iter()
                    .map(|it| json!({ "place": it.place, "before": it.before, "after": it.after }));
                entry["memory"] = memory.collect();
                entry["outcomes"] = json!(witness.outcomes);
            }
        }
        entry
    }
}
