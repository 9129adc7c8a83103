//! Carries the options of a command line over to a module that does not state them itself.
//!
//! Only clang knows what an option such as `-march` stands for, and it says so only on the functions that it makes. A module
//! of data or of assembly has none, and IR from elsewhere may state nothing. For those, clang compiles a sample.

use crate::{Error, TextFile};
use rulec_codegen::{Processor, Processors};
use rulec_ir::Module;

pub struct Defaults {
    /// Gives a module with one function, made with the options. It is called only if a module needs it.
    pub sample: Box<dyn Fn() -> Result<TextFile, Error> + Send + Sync>,
    /// The module flags that the options ask for, in groups. A group is copied to a module that has none of it.
    pub flags: Vec<&'static [&'static str]>,
}

impl Defaults {
    /// Adds the flags, and gives the processor of the options if some of the module's code needs it.
    pub fn apply(&self, module: &mut Module) -> Result<Option<Processor>, Error> {
        let is_missing = |group: &&&[&str]| group.iter().all(|flag| module.flag(flag).is_none());
        let missing: Vec<_> = self.flags.iter().filter(is_missing).copied().flatten().collect();
        let stated = Processors::new(module, None).distinct;
        let is_stated = !stated.is_empty() && stated.iter().all(|(_, processor)| processor.states_features());
        if is_stated && module.assembly.is_empty() && missing.is_empty() {
            return Ok(None);
        }
        let sample = (self.sample)()?.parse()?;
        for flag in missing {
            if let Some(value) = sample.int_flag(flag) {
                module.add_flag(flag, value);
            }
        }
        Ok(sample.functions.first().map(|function| Processor::of(&sample, function.global)))
    }
}
