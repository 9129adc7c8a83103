//! `rulec target compare`.

use super::figures::{self, Figures, Launch, Run};
use crate::command::arguments::{Proving, Threads, Words, warn_of_namesake};
use crate::command::{Status, streams, table};
use crate::emulation::Purpose;
use crate::{Compiler, Error, TextFile};
use clap::Args;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Show side by side what two targets make of the same modules
#[derive(Args)]
pub struct Arguments {
    /// A built-in target or a folder, perhaps followed by features, as in NAME:+one,-other
    #[arg(value_name = "A")]
    first: String,
    /// The same, for the other side
    #[arg(value_name = "B")]
    second: String,
    /// Modules of LLVM IR as text
    #[arg(value_name = "FILE.ll", required = true)]
    files: Vec<PathBuf>,
    /// Also link the modules into a program, run it, and count what it executes
    #[arg(long)]
    run: bool,
    /// What runs the program, with its arguments [default: `run` in the target's [toolchain]]
    #[arg(long, value_name = "COMMAND", requires = "run")]
    runner: Option<Words>,
    /// A further argument for the linker, such as a library; may be repeated
    #[arg(long, value_name = "ARGUMENT", requires = "run", allow_hyphen_values = true)]
    link: Vec<String>,
    /// How many functions, rules and instructions to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    threads: Threads,
    /// The arguments of the program
    #[arg(last = true, requires = "run")]
    arguments: Vec<String>,
}

type Rows = Vec<Vec<String>>;
type Breakdown = fn(&Figures) -> &BTreeMap<String, f64>;

fn row(name: &str, [first, second]: [f64; 2]) -> Vec<String> {
    let change = match (first == second, first == 0.0) {
        (true, _) => String::new(),
        (false, true) => "new".to_owned(),
        (false, false) => format!("{:+.1}%", 100.0 * (second - first) / first),
    };
    let number =
        |value: f64| if value < 1000.0 && value.fract() != 0.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    vec![format!("  {name}"), number(first), number(second), change]
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let files = streams::read_all(&self.files)?;
        let compilers = [&self.first, &self.second].map(|choice| self.compiler(choice));
        let mut rows = self.code(&compilers, &files)?;
        let mut verdict = ("", Status::Success);
        if self.run {
            let runner = self.runner.clone().map(|Words(words)| words);
            let launch = Launch { runner, link: &self.link, arguments: &self.arguments };
            let runs = [figures::run(&compilers[0], &files, &launch)?, figures::run(&compilers[1], &files, &launch)?];
            rows.extend(self.execution(&runs));
            verdict = match (&runs[0].output, runs[0].status) == (&runs[1].output, runs[1].status) {
                true if runs[0].status.success() => ("\nThe two programs print the same.\n", Status::Success),
                true => ("\nThe two programs print the same, and both fail.\n", Status::Success),
                false => ("\nThe two programs DIFFER in their output or exit status.\n", Status::Finding),
            };
        }
        streams::print(&(table::render(&rows, 1) + verdict.0))?;
        Ok(verdict.1)
    }

    fn compiler(&self, choice: &str) -> Compiler {
        let (target, features) =
            choice.rsplit_once(':').filter(|_| !Path::new(choice).is_dir()).unwrap_or((choice, ""));
        self.proving.configure(self.threads.compiler()).target(warn_of_namesake(target.into())).features(features)
    }

    fn heading(&self, title: &str) -> Vec<String> {
        [title, &self.first, &self.second, "change"].map(str::to_owned).to_vec()
    }

    fn code(&self, compilers: &[Compiler; 2], files: &[TextFile]) -> Result<Rows, Error> {
        let (mut plain, mut weighted) = <([Figures; 2], [Figures; 2])>::default();
        for (side, compiler) in compilers.iter().enumerate() {
            for file in files {
                let experiment = compiler.experiment(file, Purpose::Measure)?;
                plain[side].add(&experiment, |_| 1.0);
                weighted[side].add(&experiment, |item| item.frequency);
            }
        }
        let (plain, weighted) = (plain.each_ref(), weighted.each_ref());
        let mut rows = vec![
            self.heading("Code"),
            row("instructions", plain.map(|figures| figures.instructions)),
            row("size in bytes", plain.map(|figures| figures.bytes)),
            row("loop-weighted cost", weighted.map(|figures| figures.cost)),
        ];
        rows.extend(self.differences("Loop-weighted cost of functions", weighted, |own| &own.cost_by_function, false));
        rows.extend(self.differences("Instructions from rules", plain, |own| &own.count_by_rule, false));
        Ok(rows)
    }

    fn execution(&self, runs: &[Run; 2]) -> Rows {
        let figures = runs.each_ref().map(|run| &run.figures);
        let mut rows = vec![
            Vec::new(),
            self.heading("Run"),
            row("instructions executed", figures.map(|figures| figures.instructions)),
            row("total cost", figures.map(|figures| figures.cost)),
        ];
        rows.extend(self.differences("Cost of functions", figures, |own| &own.cost_by_function, false));
        rows.extend(self.differences("Times executed", figures, |own| &own.count_by_instruction, true));
        rows
    }

    /// The entries that differ most, and if `with_equal` is set, then the largest of the rest.
    fn differences(&self, title: &str, figures: [&Figures; 2], breakdown: Breakdown, with_equal: bool) -> Rows {
        let sides = figures.map(breakdown);
        let names: BTreeSet<_> = sides.iter().flat_map(|side| side.keys()).collect();
        let entries =
            names.into_iter().map(|name| (name, sides.map(|side| side.get(name).copied().unwrap_or_default())));
        let mut entries: Vec<_> =
            entries.filter(|(_, [first, second])| first != second || with_equal && *first > 0.0).collect();
        let distance = |[first, second]: [f64; 2]| (first - second).abs();
        entries.sort_by(|(_, a), (_, b)| distance(*b).total_cmp(&distance(*a)).then(b[0].total_cmp(&a[0])));
        let rows: Rows = entries.into_iter().take(self.top).map(|(name, values)| row(name, values)).collect();
        if rows.is_empty() { rows } else { [Vec::new(), vec![title.to_owned()]].into_iter().chain(rows).collect() }
    }
}
