//! Validates machine code. None of it shares code with the passes whose work it checks.
//!
//! [`form`] checks what each phase promises. [`values`] follows every value through the registers and slots, up to the last
//! pass that moves or renames anything. The passes after that change only control flow, and [`paths`] checks that every
//! path through the final code runs the same instructions as before them.

mod form;
mod paths;
mod values;

pub use form::form;
pub use paths::paths;
pub use values::values;
