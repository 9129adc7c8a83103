//! Runs a compiler's passes on a SPIR-V binary.

use crate::{BinaryFile, Compiler, Error};
use rulec_passes::{Message, Position, Report};
use rulec_spirv::{Module, sroa};
use std::time::{Duration, Instant};

/// The only pass that has a form for SPIR-V.
const SROA: &str = "sroa";

impl Compiler {
    /// With a `count` other than 0, `sroa` leaves whole each aggregate that has more direct members than that.
    pub fn sroa_limit(mut self, count: u64) -> Compiler {
        self.pipeline.options.sroa_limit = count;
        self
    }

    /// Reads a SPIR-V module in either byte order, runs the passes on it, and writes it in the same order. Only `sroa`
    /// applies to SPIR-V. With no passes, the result is the input.
    ///
    /// ```no_run
    /// use rulec::{BinaryFile, Compiler};
    ///
    /// let shader = BinaryFile::read("shader.spv")?;
    /// let split = Compiler::new().passes(["sroa"]).sroa_limit(100).optimize_spirv(&shader)?;
    /// std::fs::write("split.spv", split)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn optimize_spirv(&self, input: &BinaryFile) -> Result<Vec<u8>, Error> {
        let runs = self.runs_of_sroa(&input.name)?;
        let read =
            |bytes: &[u8], what: &str| Module::read(bytes).map_err(|error| Error::new(format!("{what} {error}")));
        let read_result = |bytes: &[u8]| read(bytes, "the pass `sroa` left invalid SPIR-V");
        let mut module = read(&input.bytes, &format!("`{}` is invalid SPIR-V", input.name))?;
        self.warn(self.unused_rules());
        if runs == 0 {
            return Ok(module.to_bytes());
        }
        let options = &self.pipeline.options;
        let settings = sroa::Options { limit: options.sroa_limit, remarks: options.wants_remarks(SROA) };
        let (mut report, mut time, mut binary) = (Report::default(), Duration::ZERO, Vec::new());
        for run in 1..=runs {
            let start = options.time_passes.then(Instant::now);
            let outcome = sroa::run(&module, settings);
            time += start.map_or(Duration::ZERO, |start| start.elapsed());
            report.messages.extend(outcome.remarks.into_iter().map(message));
            binary = outcome.binary;
            if run < runs || options.verify_each {
                module = read_result(&binary)?;
            }
        }
        report.times.extend(options.time_passes.then_some((SROA, time)));
        if let Some(listener) = &self.pipeline.listener {
            listener(report);
        }
        Ok(binary)
    }

    /// Refuses whatever the pipeline asks for that needs LLVM IR.
    fn runs_of_sroa(&self, name: &str) -> Result<usize, Error> {
        let (pipeline, passes) = (&self.pipeline, self.pipeline.passes()?);
        let refuse = |what: &str| Error::new(format!("{what} does not apply to `{name}`, which is SPIR-V"));
        let is_replaced = pipeline.own_passes.iter().any(|own| own.name == SROA);
        if let Some(pass) = passes.iter().find(|pass| pass.name != SROA || is_replaced) {
            return Err(refuse(&format!("the pass `{}`", pass.name)).help("only the built-in `sroa` does"));
        }
        if !pipeline.options.print_after.is_empty() {
            return Err(refuse("`--print-after`").help("`spirv-dis` shows the output as text"));
        }
        if pipeline.validation.is_some() {
            return Err(refuse("`--validate`"));
        }
        if !pipeline.observers.is_empty() {
            return Err(refuse("checking debug information"));
        }
        Ok(passes.len())
    }
}

fn message(remark: sroa::Remark) -> Message {
    let position = remark.position.map(|rulec_spirv::Position { file, line, column }| Position { file, line, column });
    Message::Remark { pass: SROA, position, text: remark.text }
}
