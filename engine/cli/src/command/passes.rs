//! The options that choose and watch passes, which `opt` and `compile` share.

use super::debugify::{DebugifyArguments, Exports, HEADING as DEBUGIFY_HEADING};
use super::overwriting::{Inputs, keep_apart};
use super::{Status, streams};
use crate::pipeline::Pipeline;
use crate::{Compiler, Error};
use clap::{Arg, Args};
use rulec_passes::Options;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Args)]
#[command(next_help_heading = "Passes")]
pub struct PassArguments {
    /// The passes and pipelines to run, such as `default` or `sroa,dce`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<String>,
    /// Add the named pipelines of a TOML file; may be repeated
    #[arg(long, value_name = "FILE")]
    pipelines: Vec<PathBuf>,
    /// Print the IR or the machine code to standard error after these passes, or after `all`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Report what these passes, or `all`, did and could not do
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pass_remarks: Vec<String>,
    /// Check the IR or the machine code after every pass
    #[arg(long)]
    verify_each: bool,
    /// Report the time that each pass takes
    #[arg(long)]
    time_passes: bool,
    /// Show the passes and pipelines, and do nothing else
    #[arg(long)]
    pub list_passes: bool,
    /// Leave whole the aggregates that have more direct members than this; 0 means no limit
    #[arg(long, value_name = "N", default_value_t = 0)]
    sroa_limit: u64,
    /// Make the checks of debugify name the rule that lost each line
    #[arg(long, help_heading = DEBUGIFY_HEADING)]
    debugify_rules: bool,
    /// Make `openmp-opt` report the initial values of the internal control variables
    #[arg(long)]
    openmp_print_icv_values: bool,
    #[command(flatten)]
    debugify: DebugifyArguments,
}

/// Makes the input optional when the passes are only listed.
pub fn unless_listing(input: Arg) -> Arg {
    input.required(false).required_unless_present("list_passes").default_value_if("list_passes", "true", "-")
}

/// What is known once the passes have run.
pub struct Findings {
    failed: Arc<AtomicBool>,
    exports: Exports,
}

impl PassArguments {
    /// Gives a compiler the passes. Their report goes to standard error.
    pub fn configure(&self, mut compiler: Compiler) -> Result<(Compiler, Findings), Error> {
        let failed = Arc::new(AtomicBool::new(false));
        compiler.pipeline = Pipeline { watcher: compiler.pipeline.watcher, ..self.pipeline()? };
        let findings = Findings { failed: failed.clone(), exports: self.debugify.configure(&mut compiler.pipeline) };
        let compiler = compiler.on_report(move |report| {
            failed.fetch_or(report.failed, Ordering::Relaxed);
            // The module is still worth writing if nobody reads the report.
            let _ = std::io::stderr().write_all(report.to_string().as_bytes());
        });
        Ok((compiler, findings))
    }

    /// Fails if a file would be lost to the command's output, or to one that these options add. `replaceable` is an
    /// input of the same kind as the command's own output, which may take its place.
    pub fn protect(&self, others: Inputs, replaceable: Option<&Path>, output: &Path) -> Result<(), Error> {
        let others = others.with(&self.pipelines);
        others.protect_from(output)?;
        let all = others.with(replaceable);
        self.debugify.outputs().try_for_each(|export| all.protect_from(export))?;
        keep_apart(self.debugify.outputs().chain([output]))
    }

    fn pipeline(&self) -> Result<Pipeline, Error> {
        Ok(Pipeline {
            names: self.passes.clone(),
            pipeline_files: streams::read_all(&self.pipelines)?,
            options: Options {
                print_after: self.print_after.clone(),
                remarks: self.pass_remarks.clone(),
                verify_each: self.verify_each,
                time_passes: self.time_passes,
                sroa_limit: self.sroa_limit,
                blame_rules: self.debugify_rules,
                print_control_variables: self.openmp_print_icv_values,
                ..Options::default()
            },
            ..Pipeline::default()
        })
    }

    /// The text of `--list-passes`.
    pub fn list(&self, is_compiling: bool) -> Result<String, Error> {
        let table = self.pipeline()?.table()?;
        let row = |name: &str, text: &str| format!("  {name:<25} {text}\n");
        let passes: String = table.passes().iter().map(|pass| row(pass.name, pass.summary)).collect();
        let pipelines: String = table.pipelines().map(|(name, steps)| row(name, &steps.join(","))).collect();
        let machine = rulec_codegen::pipeline::PASSES.iter();
        let machine = match is_compiling {
            true => format!(":\n{}", machine.map(|pass| row(pass.name, pass.summary)).collect::<String>()),
            false => format!(" of `compile`: {}\n", machine.map(|pass| pass.name).collect::<Vec<_>>().join(", ")),
        };
        Ok(format!("Passes:\n{passes}\nPipelines:\n{pipelines}\nMachine passes{machine}"))
    }
}

impl Findings {
    pub fn finish(self) -> Result<Status, Error> {
        self.exports.write()?;
        Ok(if self.failed.load(Ordering::Relaxed) { Status::Finding } else { Status::Success })
    }
}
