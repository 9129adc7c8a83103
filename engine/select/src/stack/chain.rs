//! The frame chain, and the intrinsics that walk it.

use crate::builder::{Builder, MemoryRef};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::vocabulary::Intrinsic;
use rulec_ir as ir;
use rulec_machine::Chain;
use rulec_rewrite::Id;

/// The most frames that an intrinsic may go up.
const MAX_DEPTH: u64 = 1 << 16;

/// What the function's attribute asks for.
pub(super) fn requested(input: &Input) -> Result<Chain> {
    Ok(match input.setting("frame-pointer") {
        None | Some(b"none") => Chain::None,
        Some(b"reserved") => Chain::Reserved,
        Some(b"non-leaf" | b"non-leaf-no-reserve") => Chain::NonLeaf,
        Some(b"all") => Chain::All,
        Some(other) => return unsupported(format!("the `frame-pointer` `{}`", String::from_utf8_lossy(other))),
    })
}

/// Whether an instruction needs its function's frame to be in the chain.
pub(super) fn is_walked_by(input: &Input, data: &ir::InstructionData) -> bool {
    match input.called_intrinsic(data) {
        Some(Intrinsic::FrameAddress) => true,
        Some(Intrinsic::ReturnAddress) => {
            data.arguments(input.pools).iter().any(|&depth| input.literal(depth) != Some(0))
        }
        _ => false,
    }
}

/// The frame pointer of the function that is so many calls up.
pub(crate) fn frame_address(builder: &mut Builder, depth: ir::Value) -> Result<Id> {
    let Some(depth) = builder.input.literal(depth).filter(|&depth| depth <= MAX_DEPTH) else {
        return unsupported(format!("a frame that is not a constant of at most {MAX_DEPTH} calls up"));
    };
    builder.frame.is_exposed = true;
    let own = builder.frame_pointer();
    Ok((0..depth).fold(own, |frame, _| read_record(builder, frame, 0)))
}

pub(crate) fn return_address(builder: &mut Builder, depth: ir::Value) -> Result<Id> {
    let frame = frame_address(builder, depth)?;
    Ok(read_record(builder, frame, 1))
}

fn read_record(builder: &mut Builder, frame: Id, word: u32) -> Id {
    let bytes = builder.address.bytes();
    let record = builder.offset(frame, builder.target.record_offset.into());
    builder.load(builder.address, MemoryRef::new(record, bytes.into()).plus(word * bytes))
}
