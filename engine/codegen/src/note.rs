//! Where a machine instruction comes from. Instructions compare without it, so it never keeps two from merging.

use cranelift_entity::packed_option::PackedOption;

#[derive(Clone, Copy, Debug, Default)]
pub struct Note {
    /// The instruction of the IR that it helps to perform. Moves and spills have none.
    pub source: PackedOption<rulec_ir::Instruction>,
    /// Where in the input the value of its tile comes from.
    pub origin: Option<u32>,
    /// `None` before the frame is laid out, and for what is added later: the stage is then that of its neighbours.
    pub stage: Option<Stage>,
}

/// All notes are equal, so that instructions compare by what they do.
impl PartialEq for Note {
    fn eq(&self, _: &Note) -> bool {
        true
    }
}

/// How much of the frame exists when an instruction starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Outside,
    /// So many steps of the prologue are done.
    Prologue(u8),
    Inside,
    /// So many steps of the epilogue are done.
    Epilogue(u8),
}
