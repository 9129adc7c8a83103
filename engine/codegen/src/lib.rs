//! The code generator. Each function is translated into an e-graph and a skeleton, lowered by the target's rules, and
//! finished into assembly text.

/// Appends a directive or an instruction to a `String`, which cannot fail.
macro_rules! directive {
    ($out:expr, $($format:tt)*) => {{
        $out.push('\t');
        let _ = std::fmt::Write::write_fmt($out, format_args!($($format)*));
        $out.push('\n');
    }};
}

mod code;
mod condition;
pub mod coverage;
mod debug;
mod emit;
mod error;
pub mod experiment;
mod finish;
mod improve;
mod lists;
mod module;
mod note;
pub mod provenance;
mod skeleton;
mod symbol;
mod target;
mod translate;

pub use error::Error;
pub use finish::spell::{Operand, Speller, Statement};
pub use module::{compile, compile_observed};
pub use target::{Description, DescriptionError, Target, TargetError, Toolchain};
