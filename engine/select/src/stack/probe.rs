//! Stack probes. The stack must not grow past its guard page without touching it, or an attacker could make it overlap
//! other memory. The prologue probes a small frame in straight code. Large allocas and dynamic ones are probed by `descend_to`.

use crate::error::{Result, unsupported};
use crate::input::Input;

const USUAL_PAGE: u32 = 4096;
/// The most pages of allocas that the prologue probes. Each costs a few instructions, and a loop costs the frame pointer.
pub(super) const STRAIGHT_PAGES: u64 = 16;

/// The size of the guard page, if the function asks for probes.
pub(super) fn requested(input: &Input) -> Result<Option<u32>> {
    match input.setting("probe-stack") {
        None => Ok(None),
        Some(b"inline-asm") => Ok(Some(input.numeric_setting("stack-probe-size")?.unwrap_or(USUAL_PAGE))),
        Some(other) => unsupported(format!("probing the stack by calls of `{}`", String::from_utf8_lossy(other))),
    }
}
