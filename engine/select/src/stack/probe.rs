//! Stack probes. The stack must not grow past its guard page without touching it, or an attacker could make it overlap
//! other memory. The prologue probes a small frame in straight code. Large allocas and dynamic ones are probed here.

use crate::builder::{Builder, MemoryRef, edge_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use rulec_ir::IntPredicate;
use rulec_machine::Frame;
use rulec_rewrite::Id;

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

/// Moves the stack pointer down to an address, and reads the stack at intervals if that is asked for.
pub(super) fn descend_to(builder: &mut Builder, bottom: Id) {
    let Some(page) = builder.frame.probe else { return builder.set_stack_pointer(bottom) };
    let (_, step) = Frame::probe_distances(page, builder.target);
    let [test, body, done] = [(); 3].map(|()| builder.blocks.create());
    builder.blocks.jump(edge_to(test));

    builder.blocks.begin(test);
    let current = builder.stack_pointer();
    let left = builder.binary(builder.operations.sub, current, bottom);
    let is_far = builder.compare_with_number(IntPredicate::Ugt, left, step.into());
    builder.branch(is_far, edge_to(body), edge_to(done));

    builder.blocks.begin(body);
    let next = builder.offset(current, -i64::from(step));
    move_and_touch(builder, next);
    builder.blocks.jump(edge_to(test));

    builder.blocks.begin(done);
    move_and_touch(builder, bottom);
}

fn move_and_touch(builder: &mut Builder, address: Id) {
    builder.set_stack_pointer(address);
    builder.load(builder.address, MemoryRef::volatile(address, builder.address.bytes()));
}
