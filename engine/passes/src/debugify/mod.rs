//! Checks that passes preserve debug information: either synthetic information that is added for the purpose, or the
//! module's original information. The messages are those of LLVM's `opt`.

mod check;
mod original;
mod statistics;
mod synthetic;

use crate::{Observer, Options, Pass, Report, Unit};
use original::Baseline;
use rulec_ir::Module;
use statistics::Statistics;
use std::ops::Range;
use synthetic::Counts;

/// What is added, or examined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    Locations,
    #[default]
    LocationsAndVariables,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub level: Level,
    pub quiet: bool,
    /// Whether a verdict of `FAIL` makes the command fail.
    pub fails: bool,
    /// How many functions' original information is examined.
    pub function_limit: Option<usize>,
}

/// The pass `debugify`.
pub fn add(module: &mut Module, options: &Options, report: &mut Report) {
    add_to(module, Unit::Module, &mut Voice { settings: options.debugify, report });
}

/// The pass `check-debugify`.
pub fn check(module: &mut Module, options: &Options, report: &mut Report) {
    check::run(module, Unit::Module, None, &mut Voice { settings: options.debugify, report });
}

/// Tells whether anything was added.
fn add_to(module: &mut Module, unit: Unit, voice: &mut Voice) -> bool {
    let is_bare = !synthetic::has_debug_info(module);
    if is_bare {
        synthetic::add(module, functions_of(module, unit), voice.settings.level);
    } else {
        voice.say(|| format!("{}: Skipping module with debug info", banner(unit)));
    }
    is_bare
}

fn functions_of(module: &Module, unit: Unit) -> Range<usize> {
    match unit {
        Unit::Module => 0..module.functions.len(),
        Unit::Function(index) => index..index + 1,
    }
}

fn banner(unit: Unit) -> &'static str {
    if unit == Unit::Module { "ModuleDebugify" } else { "FunctionDebugify" }
}

/// A report, as the settings let it be written to.
struct Voice<'a> {
    settings: Settings,
    report: &'a mut Report,
}

impl Voice<'_> {
    fn say(&mut self, text: impl FnOnce() -> String) {
        if !self.settings.quiet {
            self.report.say(text());
        }
    }

    fn verdict(&mut self, subject: &str, failed: bool) {
        self.say(|| format!("{subject}: {}", if failed { "FAIL" } else { "PASS" }));
        self.report.failed |= failed && self.settings.fails;
    }
}

/// Adds synthetic information before the pipeline or before each pass, and checks it afterwards.
pub struct Synthetic {
    settings: Settings,
    each_pass: bool,
    added: bool,
    statistics: Statistics,
}

impl Synthetic {
    pub fn new(settings: Settings, each_pass: bool) -> Synthetic {
        Synthetic { settings, each_pass, added: false, statistics: Statistics::default() }
    }

    /// What each pass lost, as CSV.
    pub fn csv(&self) -> String {
        self.statistics.csv()
    }
}

impl Observer for Synthetic {
    fn before_pipeline(&mut self, module: &mut Module, report: &mut Report) {
        if !self.each_pass {
            add_to(module, Unit::Module, &mut Voice { settings: self.settings, report });
        }
    }

    fn after_pipeline(&mut self, module: &mut Module, report: &mut Report) {
        if !self.each_pass {
            check::run(module, Unit::Module, None, &mut Voice { settings: self.settings, report });
        }
    }

    fn watches_passes(&self) -> bool {
        self.each_pass
    }

    fn before_pass(&mut self, _: &Pass, unit: Unit, module: &mut Module, report: &mut Report) {
        self.added = add_to(module, unit, &mut Voice { settings: self.settings, report });
    }

    fn after_pass(&mut self, pass: &Pass, unit: Unit, module: &mut Module, report: &mut Report) {
        // Synthetic information that came with the input is numbered across the module, so it says nothing of a part.
        if !self.added && Counts::of(module).is_some() {
            return;
        }
        let losses = check::run(module, unit, Some(pass.title), &mut Voice { settings: self.settings, report });
        if let Some(losses) = losses {
            self.statistics.add(pass.title, losses);
            synthetic::strip(module, functions_of(module, unit));
        }
    }
}

/// Compares the module's own information before and after the pipeline or each pass. It changes nothing.
pub struct Original {
    settings: Settings,
    each_pass: bool,
    /// The functions from this position on are not examined.
    end: usize,
    baseline: Baseline,
    /// The findings as lines of JSON, if they are wanted in that form in place of messages.
    pub json: Option<String>,
}

impl Original {
    pub fn new(settings: Settings, each_pass: bool, exports: bool) -> Original {
        Original {
            settings,
            each_pass,
            end: usize::MAX,
            baseline: Baseline::default(),
            json: exports.then(String::new),
        }
    }

    fn note(&mut self, module: &Module, unit: Unit, report: &mut Report) {
        if !synthetic::has_debug_info(module) {
            let text = || format!("{} (original debuginfo): Skipping module without debug info", banner(unit));
            return Voice { settings: self.settings, report }.say(text);
        }
        let functions = functions_of(module, unit).filter(|&index| index < self.end);
        self.baseline = Baseline::new(module, functions, self.settings.level);
    }

    fn compare(&mut self, module: &Module, pass: Option<&str>, report: &mut Report) {
        const BANNER: &str = "CheckModuleDebugify (original debuginfo)";
        let mut voice = Voice { settings: self.settings, report };
        if !synthetic::has_debug_info(module) {
            return voice.say(|| format!("{BANNER}: Skipping module without debug info"));
        }
        let findings = std::mem::take(&mut self.baseline).compare(module);
        match &mut self.json {
            Some(json) => json.extend(original::json_line(module, pass, &findings)),
            None => original::describe(module, pass, &findings, &mut voice),
        }
        voice.verdict(pass.unwrap_or(BANNER), !findings.is_empty());
    }
}

impl Observer for Original {
    fn before_pipeline(&mut self, module: &mut Module, report: &mut Report) {
        let mut examined =
            (0..module.functions.len()).filter(|&at| module.has_exact_definition(module.functions[at].global));
        self.end = self.settings.function_limit.and_then(|limit| examined.nth(limit)).unwrap_or(usize::MAX);
        if !self.each_pass {
            self.note(module, Unit::Module, report);
        }
    }

    fn after_pipeline(&mut self, module: &mut Module, report: &mut Report) {
        if !self.each_pass {
            self.compare(module, None, report);
        }
    }

    fn watches_passes(&self) -> bool {
        self.each_pass
    }

    fn before_pass(&mut self, _: &Pass, unit: Unit, module: &mut Module, report: &mut Report) {
        self.note(module, unit, report);
    }

    fn after_pass(&mut self, pass: &Pass, _: Unit, module: &mut Module, report: &mut Report) {
        self.compare(module, Some(pass.title), report);
    }
}
