//! The `[toolchain]` table of a description: the outside programs that serve a target, and what tests need to know.

use serde::Deserialize;
use std::collections::BTreeMap;

/// Every key is optional, since compiling IR to assembly needs none of them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Toolchain {
    /// The C compiler that assembles and links for the target, followed by its arguments.
    pub cc: Vec<String>,
    /// Further arguments of `cc` for rulec's own assembly, which leave it to the header to enable optional instructions.
    pub assembler: Vec<String>,
    /// The arguments that make clang emit IR for the target.
    pub clang: Vec<String>,
    /// The `-m` options whose whole effect is in clang's IR. Without the list, all are taken for such.
    pub machine_options: Option<Vec<String>>,
    /// The `-m` options that are accepted, and given to no program.
    pub ignored_options: Vec<String>,
    /// The program that runs a static executable of the target, followed by its arguments.
    pub run: Vec<String>,
    /// How tests of instructions reach each piece of machine state, by its name.
    pub state: BTreeMap<String, StateAccess>,
}

/// Lines of assembly in which `{r}` is an address register. They may change that register and no other.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StateAccess {
    /// Puts the state in the register's low bits.
    pub read: Vec<String>,
    /// Sets the state from the register's low bits.
    pub write: Vec<String>,
}
