//! Lowers the stack pointer by an amount that is known only at run time.

use super::{Builder, MemoryRef, edge_to};
use rulec_ir::IntPredicate;
use rulec_machine::Frame;
use rulec_rewrite::Id;

/// Moves the stack pointer down to an address, and reads the stack at intervals if that is asked for.
pub(crate) fn descend_to(builder: &mut Builder, bottom: Id) {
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
