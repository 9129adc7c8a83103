//! A function's control flow and the order of its effects. Its operands are classes of the function's e-graph.

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rulec_dsl::Register;
use rulec_machine::Symbols;
use rulec_machine::{Access, Frame, Handler, Local};
pub use rulec_machine::{Block, JumpTable};
use rulec_rewrite::Id;
use smallvec::SmallVec;
use std::ops::Range;

/// The first block is the entry, and has no predecessors. Every block is reachable.
pub struct Skeleton {
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Those of all blocks, each with the instruction of the IR that it comes from.
    pub steps: Vec<(Step, Source)>,
    pub frame: Frame,
    pub symbols: Symbols,
    /// See [`Code::compares_labels`](rulec_machine::Code::compares_labels).
    pub compares_labels: bool,
}

pub type Source = PackedOption<rulec_ir::Instruction>;

impl Skeleton {
    pub fn steps_of(&self, block: &BlockData) -> &[(Step, Source)] {
        &self.steps[block.steps.clone()]
    }
}

#[derive(Default)]
pub struct BlockData {
    /// Opaque values of legal types.
    pub parameters: SmallVec<[Id; 4]>,
    pub steps: Range<usize>,
    pub exit: Exit,
    /// Two edges may have one target, and edges may be critical.
    pub edges: Edges,
    /// Where the exit comes from.
    pub source: Source,
    /// Where its allocas of a fixed size lie.
    pub locals: Vec<Local>,
}

pub type Edges = SmallVec<[Edge; 2]>;

pub struct Edge {
    pub target: Block,
    pub arguments: Arguments,
    /// How likely the edge is, against the block's other edges. 0 if nothing is known.
    pub weight: u32,
    /// A label that the rest of the module knows this edge by, for an indirect jump to a block's address.
    pub label: Option<Box<str>>,
}

/// What an edge passes to the parameters of its target. `None` is an undefined value.
pub type Arguments = SmallVec<[Option<Id>; 3]>;

/// A value of a legal type, in the register that a calling convention gives it.
pub type Bound = (Id, Register);

pub enum Step {
    /// The input computed this operation here. An ordered one must happen here.
    Compute(Id),
    /// Defines the arguments that come in registers. It is the entry's first step.
    Receive(Box<[Bound]>),
    Call(Box<Call>),
    Assembly(Box<Assembly>),
    /// Defines an opaque value: the address at an offset from the first incoming stack argument, or what is stored there.
    Incoming {
        value: Id,
        offset: i32,
        load: bool,
    },
    /// Defines an opaque value: a copy of a register that is never allocated, such as the stack pointer.
    ReadRegister(Bound),
    WriteRegister(Bound),
}

pub struct Call {
    /// The `call` or `call_indirect` operation.
    pub operation: Id,
    pub arguments: Vec<Bound>,
    /// Opaque values.
    pub results: Vec<Bound>,
    pub manner: Manner,
}

/// How control comes back from a call.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub returns_twice: bool,
    /// Whether it may, must or must not become a jump.
    pub tail: Option<rulec_ir::Tail>,
    pub landing: Option<Landing>,
}

/// Where an exception from a call lands.
#[derive(Clone, Copy)]
pub struct Landing {
    pub block: Block,
    pub handler: Handler,
    /// Opaque values: the exception, and the selector.
    pub received: [Bound; 2],
}

/// Inline assembly. The first three fields are those of its [action](rulec_machine::Action::Assembly).
pub struct Assembly {
    pub statement: u32,
    pub bytes: u32,
    pub exclusive: bool,
    /// Values of legal types. Those that it writes are opaque.
    pub registers: Vec<(Id, Access)>,
    /// For the first of those, the registers of its bank that each may be in.
    pub within: Vec<u64>,
    pub clobbers: Vec<Register>,
}

#[derive(Default)]
pub enum Exit {
    Jump,
    /// A `branch` operation to [`Symbols::TAKEN`], which is the first edge. Otherwise control takes the second.
    Branch(Id),
    /// A `jump_indirect` operation, which reaches one of the edges. A jump table lists indexes of edges.
    Indirect {
        operation: Id,
        table: Option<Box<JumpTable>>,
    },
    /// A call with a landing, which is the first edge. It returns along the second.
    Invoke(Box<Call>),
    Return(Vec<Bound>),
    #[default]
    Unreachable,
}
