//! `rulec verify PAIR.ll`, which checks that each `@tgt` refines its `@src`.

use crate::command::{Status, streams};
use crate::rule_book::mistakes;
use crate::target::general_sources;
use crate::{Error, TextFile};
use rulec_dsl::{Library, Machine};
use rulec_ir::{Function, Module, Span};
use rulec_verify::rules::Prover;
use rulec_verify::solver::Solver;
use rulec_verify::{Inputs, Obstacle, Pair, Refinement, Witness};
use serde_json::json;
use std::path::{Path, PathBuf};

/// A pair is proved once, and a rule at many types, so a pair's searches may be this many times as long.
const PATIENCE: u32 = 25;
/// The values of instructions are lined up no further to the right than this.
const LAST_COLUMN: usize = 72;

struct Checked<'a> {
    file: &'a TextFile,
    /// Of the source and the target.
    names: [String; 2],
    refinement: Refinement,
}

pub fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"))
}

pub fn run(paths: &[PathBuf], prover: Prover, inputs: Inputs, as_json: bool) -> Result<Status, Error> {
    if let Some(other) = paths.iter().find(|path| !is_module(path)) {
        return Err(Error::new(format!(
            "`{}` is not a `.ll` file, and rules are verified apart from pairs",
            other.display()
        )));
    }
    let files = streams::read_all(paths)?;
    let modules = files.iter().map(TextFile::module).collect::<Result<Vec<_>, _>>()?;
    let mut pairs = Vec::new();
    for (file, module) in files.iter().zip(&modules) {
        let found = Pair::find(module).map_err(|error| file.invalid(error))?;
        if found.is_empty() {
            return Err(Error::new(format!("`{}` defines no `@src` and `@tgt` to compare", file.name)));
        }
        pairs.extend(found.into_iter().map(|pair| (file, module, pair)));
    }
    let (library, mut results) = (&operations()?, Vec::new());
    for (file, module, pair) in pairs {
        let solver = &mut Solver::new(prover.conflicts.saturating_mul(PATIENCE), prover.external);
        let refinement = pair.check(library, inputs, solver).map_err(|error| Error::new(error.to_string()))?;
        let names = [pair.source, pair.target].map(|function: &Function| name(module, function));
        let checked = Checked { file, names, refinement };
        if !as_json {
            checked.print()?;
        }
        if let Some(warning) = checked.warning() {
            streams::report(&Error::new(format!("{}: {warning}", file.name)).warning());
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

/// The built-in definitions of the operations. None that a pair can use depends on the size of an address.
fn operations() -> Result<Library, Error> {
    let sources: Vec<_> = general_sources().filter(|source| source.path.starts_with("rules/ops/")).collect();
    rulec_dsl::load(&sources, Machine::abstract_machine(64)).map_err(|found| mistakes(&sources, found))
}

fn name(module: &Module, function: &Function) -> String {
    format!("@{}", module.pools.symbol(module.globals[function.global].name).escape_ascii())
}

impl Checked<'_> {
    fn verdict(&self) -> &'static str {
        match self.refinement {
            Refinement::Proved { .. } => "proved",
            Refinement::Refuted(_) => "refuted",
            Refinement::Undecided(_) => "undecided",
        }
    }

    fn warning(&self) -> Option<String> {
        let is_vacuous = matches!(self.refinement, Refinement::Proved { is_vacuous: true });
        is_vacuous.then(|| format!("{} always has undefined behaviour, so any target refines it", self.names[0]))
    }

    fn print(&self) -> Result<(), Error> {
        let ([source, target], TextFile { name, text, .. }) = (&self.names, self.file);
        let detail = match &self.refinement {
            Refinement::Proved { .. } => format!("{target} refines {source}"),
            Refinement::Refuted(witness) => format!("{target} {}{}", witness.fault, self.explain(witness)),
            Refinement::Undecided(Obstacle { reason, span }) => {
                let place = span.map(|span| format!(" (line {})", span.line(text))).unwrap_or_default();
                format!("{source} and {target} cannot be compared, because {reason}{place}")
            }
        };
        streams::print(&format!("{name}: {}: {detail}\n", self.verdict()))
    }

    /// The inputs, and what each instruction does with them.
    fn explain(&self, witness: &Witness) -> String {
        let arguments: Vec<_> = witness.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let mut text = if arguments.is_empty() { String::new() } else { format!("\n  with {}", arguments.join(", ")) };
        let written = |span: &Span| {
            let words = self.file.text.get(span.range()).unwrap_or_default().split_whitespace();
            words.collect::<Vec<_>>().join(" ")
        };
        let lengths = witness.steps.iter().flatten().map(|(span, _)| written(span).chars().count());
        let column = lengths.max().unwrap_or(0).min(LAST_COLUMN);
        for ((name, outcome), steps) in self.names.iter().zip(&witness.outcomes).zip(&witness.steps) {
            text += &format!("\n  {name} {outcome}");
            text.extend(steps.iter().map(|(span, outcome)| format!("\n    {:column$}  ; {outcome}", written(span))));
        }
        text
    }

    fn to_json(&self) -> serde_json::Value {
        let [source, target] = &self.names;
        let mut entry =
            json!({ "file": self.file.name, "source": source, "target": target, "verdict": self.verdict() });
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
                entry["outcomes"] = json!(witness.outcomes);
            }
        }
        entry
    }
}
