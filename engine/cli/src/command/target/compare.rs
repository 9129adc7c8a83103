//! `rulec target compare`.

use super::figures::{Figures, row};
use super::launch::{self, Launch, Run};
use crate::command::arguments::{Format, Proving, Threads, warn_of_namesake};
use crate::command::{Status, streams, table};
use crate::emulation::{Body, Purpose};
use crate::target::layer;
use crate::{Error, TextFile};
use clap::Args;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Show side by side what some targets make of the same modules
#[derive(Args)]
#[command(
    override_usage = "rulec target compare [OPTIONS] <TARGET>... <FILE.ll>... [-- <ARGUMENTS>...]",
    mut_arg("runner", |runner| runner.requires("run")),
    mut_arg("link", |link| link.requires("run")),
    mut_arg("arguments", |arguments| arguments.requires("run"))
)]
pub struct Arguments {
    /// Built-in targets or folders, each perhaps with features, as in NAME:+one,-other; then modules of LLVM IR as text
    #[arg(value_name = "TARGET|FILE.ll", required = true)]
    words: Vec<PathBuf>,
    /// Also link the modules into a program, run it, and count what it executes
    #[arg(long)]
    run: bool,
    /// How many functions, rules and instructions to list in text
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// How to print the figures
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    launch: Launch,
}

/// What one target makes of the modules.
#[derive(Default)]
struct Side {
    name: String,
    /// Each instruction once, and as often as it is likely to run for one call of its function.
    plain: Figures,
    weighted: Figures,
    run: Option<Run>,
}

type Rows = Vec<Vec<String>>;
type Breakdown = fn(&Figures) -> &BTreeMap<String, f64>;

/// A target, and the features after its colon.
pub fn split_features(choice: &Path) -> (PathBuf, &str) {
    let parts = choice.to_str().and_then(|text| text.rsplit_once(':')).filter(|_| !choice.is_dir());
    let (target, features) = parts.map_or((choice, ""), |(target, features)| (target.as_ref(), features));
    (warn_of_namesake(target.to_owned()), features)
}

/// What is missing counts as a module by its extension, so that the error calls it what the user meant.
fn is_module(word: &Path) -> bool {
    let looks_like_one = word.exists() || streams::is_standard(word) || word.extension().is_some_and(|own| own == "ll");
    looks_like_one && !word.is_dir() && layer::builtin(word).is_none()
}

impl Side {
    fn add(&mut self, functions: &[Body]) {
        for function in functions {
            self.plain.add(function, |_| 1.0);
            self.weighted.add_timed(function, |item| item.frequency);
        }
    }

    fn json(&self) -> Value {
        let functions = |figures: &Figures| -> BTreeMap<String, Value> {
            let of = |(name, cost): (&String, &f64)| {
                (name.clone(), json!({ "cost": cost, "cycles": figures.cycles_by_function.get(name) }))
            };
            figures.cost_by_function.iter().map(of).collect()
        };
        let whole = |counts: &BTreeMap<String, f64>| -> BTreeMap<String, u64> {
            counts.iter().map(|(name, &count)| (name.clone(), count as u64)).collect()
        };
        let run = self.run.as_ref().map(|Run { figures, status, .. }| {
            json!({
                "instructions": figures.instructions as u64,
                "cost": figures.cost,
                "cycles": figures.cycles.map(|cycles| cycles.round() as u64),
                "status": status.code(),
                "functions": functions(figures),
                "times_executed": whole(&figures.count_by_instruction),
            })
        });
        let code = json!({
            "instructions": self.plain.instructions as u64,
            "bytes": self.plain.bytes as u64,
            "cost": self.weighted.cost,
            "cycles": self.weighted.cycles,
            "functions": functions(&self.weighted),
            "rules": whole(&self.plain.count_by_rule),
        });
        json!({ "target": self.name, "code": code, "run": run })
    }
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let first_module = self.words.iter().position(|word| is_module(word)).unwrap_or(self.words.len());
        let (targets, modules) = self.words.split_at(first_module);
        if targets.is_empty() || modules.is_empty() {
            let missing = if targets.is_empty() { "target" } else { "module" };
            let help = "name the targets and then the modules, as in `rulec target compare A B in.ll`";
            return Err(Error::new(format!("there is no {missing} to compare")).help(help));
        }
        let files = streams::read_all(modules)?;
        let sides = targets.iter().map(|choice| self.side(choice, &files)).collect::<Result<Vec<_>, _>>()?;
        let runs: Vec<&Run> = sides.iter().flat_map(|side| &side.run).collect();
        let agree = runs.iter().all(|run| run.behaves_like(runs[0]));
        let text = match self.format {
            Format::Json => {
                let variants: Vec<_> = sides.iter().map(Side::json).collect();
                format!("{:#}\n", json!({ "variants": variants, "same_behaviour": self.run.then_some(agree) }))
            }
            Format::Text if self.run => {
                let rows = [self.code(&sides), self.execution(&sides, &runs)].concat();
                let verdict = launch::verdict(runs.len(), agree, runs[0].status.success());
                format!("{}\n{verdict}\n", table::render(&rows, 1))
            }
            Format::Text => table::render(&self.code(&sides), 1),
        };
        streams::print(&text)?;
        Ok(if agree { Status::Success } else { Status::Finding })
    }

    fn side(&self, choice: &Path, files: &[TextFile]) -> Result<Side, Error> {
        let (target, features) = split_features(choice);
        let compiler = self.proving.configure(self.threads.compiler()).target(target).features(features);
        let mut side = Side { name: choice.display().to_string(), ..Side::default() };
        if self.run {
            let mut run = self.launch.run(&compiler, files, None)?;
            side.add(&std::mem::take(&mut run.functions));
            side.run = Some(run);
        } else {
            for file in files {
                side.add(&compiler.experiment(file, Purpose::Measure)?.functions);
            }
        }
        Ok(side)
    }

    fn code(&self, sides: &[Side]) -> Rows {
        let (plain, weighted): (Vec<_>, Vec<_>) = sides.iter().map(|side| (&side.plain, &side.weighted)).unzip();
        let mut rows = vec![
            heading("Code", sides),
            row("instructions", plain.iter().map(|figures| Some(figures.instructions))),
            row("size in bytes", plain.iter().map(|figures| Some(figures.bytes))),
            row("loop-weighted cost", weighted.iter().map(|figures| Some(figures.cost))),
        ];
        rows.extend(cycles("loop-weighted cycles", &weighted));
        rows.extend(self.differences("Loop-weighted cost of functions", &weighted, |own| &own.cost_by_function, false));
        rows.extend(self.differences("Instructions from rules", &plain, |own| &own.count_by_rule, false));
        rows
    }

    fn execution(&self, sides: &[Side], runs: &[&Run]) -> Rows {
        let figures: Vec<_> = runs.iter().map(|run| &run.figures).collect();
        let mut rows = vec![
            Vec::new(),
            heading("Run", sides),
            row("instructions executed", figures.iter().map(|figures| Some(figures.instructions))),
            row("total cost", figures.iter().map(|figures| Some(figures.cost))),
        ];
        rows.extend(cycles("cycles", &figures));
        rows.extend(self.differences("Cost of functions", &figures, |own| &own.cost_by_function, false));
        if figures.iter().all(|figures| figures.cycles.is_some()) {
            rows.extend(self.differences("Cycles of functions", &figures, |own| &own.cycles_by_function, false));
        }
        rows.extend(self.differences("Times executed", &figures, |own| &own.count_by_instruction, true));
        rows
    }

    /// The entries that differ most. If `with_equal` is set or there is only one side, the largest of the rest follow.
    fn differences(&self, title: &str, figures: &[&Figures], breakdown: Breakdown, with_equal: bool) -> Rows {
        let sides: Vec<_> = figures.iter().map(|figures| breakdown(figures)).collect();
        let names: BTreeSet<_> = sides.iter().flat_map(|side| side.keys()).collect();
        let entry = |name: &String| {
            let values: Vec<f64> = sides.iter().map(|side| side.get(name).copied().unwrap_or_default()).collect();
            let distance = values.iter().map(|value| (value - values[0]).abs()).fold(0.0, f64::max);
            (distance, values[0], row(name, values.into_iter().map(Some)))
        };
        let mut entries: Vec<_> = names.into_iter().map(entry).collect();
        entries.retain(|&(distance, first, _)| distance > 0.0 || (with_equal || sides.len() == 1) && first > 0.0);
        entries.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let rows: Rows = entries.into_iter().take(self.top).map(|(.., row)| row).collect();
        if rows.is_empty() { rows } else { [Vec::new(), vec![title.to_owned()]].into_iter().chain(rows).collect() }
    }
}

fn heading(title: &str, sides: &[Side]) -> Vec<String> {
    let later = sides[1..].iter().flat_map(|side| [&side.name, "change"]);
    [title, &sides[0].name].into_iter().chain(later).map(str::to_owned).collect()
}

/// The row of the cycles, unless no side has a pipeline.
fn cycles(name: &str, figures: &[&Figures]) -> Option<Vec<String>> {
    let all = figures.iter().map(|figures| figures.cycles);
    all.clone().any(|cycles| cycles.is_some()).then(|| row(name, all))
}
