//! The options that check how passes preserve debug information. They have the names that LLVM's `opt` gives them.

use super::streams;
use crate::Error;
use crate::pipeline::Pipeline;
use clap::{ArgGroup, Args, ValueEnum};
use rulec_passes::debugify::{Level, Original, Settings, Synthetic};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub const HEADING: &str = "Checks of debug information";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
#[command(group = ArgGroup::new("original").args(["verify_debuginfo_preserve", "verify_each_debuginfo_preserve"]))]
pub struct DebugifyArguments {
    /// Add synthetic debug information before the passes, and check it after them
    #[arg(long, conflicts_with = "debugify_each")]
    enable_debugify: bool,
    /// Add, check and strip synthetic debug information around every pass
    #[arg(long, conflicts_with = "original")]
    debugify_each: bool,
    /// Write what each pass lost as CSV
    #[arg(long, value_name = "FILE", requires = "debugify_each")]
    debugify_export: Option<PathBuf>,
    /// Check that the passes keep the module's own debug information
    #[arg(long)]
    verify_debuginfo_preserve: bool,
    /// The same, around every pass
    #[arg(long)]
    verify_each_debuginfo_preserve: bool,
    /// Append the findings to a file as JSON, in place of printing them
    #[arg(long, value_name = "FILE", requires = "original")]
    verify_di_preserve_export: Option<PathBuf>,
    /// Check the module's own debug information in the first N functions only
    #[arg(long, value_name = "N")]
    debugify_func_limit: Option<usize>,
    /// What is added and checked
    #[arg(long, value_name = "LEVEL", default_value = "location+variables")]
    debugify_level: LevelName,
    /// Print no findings and no verdicts
    #[arg(long)]
    debugify_quiet: bool,
    /// End with status 1 if a verdict is FAIL
    #[arg(long)]
    debugify_fail: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum LevelName {
    Locations,
    #[value(name = "location+variables")]
    LocationsAndVariables,
}

/// The files to write when the passes have run.
#[derive(Default)]
pub struct Exports {
    csv: Option<(PathBuf, Arc<Mutex<Synthetic>>)>,
    json: Option<(PathBuf, Arc<Mutex<Original>>)>,
}

impl DebugifyArguments {
    /// The files that the checks write.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        [&self.debugify_export, &self.verify_di_preserve_export].into_iter().filter_map(Option::as_deref)
    }

    pub fn configure(&self, pipeline: &mut Pipeline) -> Exports {
        let level = match self.debugify_level {
            LevelName::Locations => Level::Locations,
            LevelName::LocationsAndVariables => Level::LocationsAndVariables,
        };
        let (quiet, fails, function_limit) = (self.debugify_quiet, self.debugify_fail, self.debugify_func_limit);
        let (settings, mut exports) = (Settings { level, quiet, fails, function_limit }, Exports::default());
        pipeline.options.debugify = settings;
        if self.enable_debugify || self.debugify_each {
            let observer = Arc::new(Mutex::new(Synthetic::new(settings, self.debugify_each)));
            pipeline.observers.push(observer.clone());
            exports.csv = self.debugify_export.clone().map(|path| (path, observer));
        }
        if self.verify_debuginfo_preserve || self.verify_each_debuginfo_preserve {
            let (each_pass, path) = (self.verify_each_debuginfo_preserve, self.verify_di_preserve_export.clone());
            let observer = Arc::new(Mutex::new(Original::new(settings, each_pass, path.is_some())));
            pipeline.observers.push(observer.clone());
            exports.json = path.map(|path| (path, observer));
        }
        exports
    }
}

impl Exports {
    pub fn write(self) -> Result<(), Error> {
        if let Some((path, observer)) = self.csv {
            let text = observer.lock().unwrap_or_else(PoisonError::into_inner).csv();
            streams::try_write(&path, &text).map_err(|error| unwritable(&path, &error))?;
        }
        if let Some((path, observer)) = self.json {
            let text = observer.lock().unwrap_or_else(PoisonError::into_inner).json.take().unwrap_or_default();
            append(&path, &text).map_err(|error| unwritable(&path, &error))?;
        }
        Ok(())
    }
}

/// In one write, so that compilers that share the file do not mix their lines.
fn append(path: &Path, text: &str) -> std::io::Result<()> {
    match text {
        "" => Ok(()),
        _ if streams::is_standard(path) => streams::try_write(path, text),
        _ => File::options().create(true).append(true).open(path)?.write_all(text.as_bytes()),
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    Error::new(format!("Could not open file: {reason}, {}", path.display()))
}
