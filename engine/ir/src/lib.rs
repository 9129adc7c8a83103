//! LLVM IR for rulec: the data model, with its reader, printer, checker and analyses.
//!
//! A [`Module`] owns three things that can be borrowed apart, so that passes can edit functions in parallel: the
//! [`Pools`] of interned types, constants, names and metadata, the table of [globals](GlobalData), and the
//! [function bodies](Function).
//!
//! ```
//! let module = rulec_ir::read("define i32 @twice(i32 %x) { %y = add nsw i32 %x, %x  ret i32 %y }")?;
//! rulec_ir::check(&module)?;
//! let function = &module.functions[0];
//! let (_, first) = function.placed_instructions().next().unwrap();
//! assert_eq!(module.display_instruction(function, first), "%y = add nsw i32 %x, %x");
//! # Ok::<(), rulec_ir::Error>(())
//! ```

mod address;
mod analysis;
mod attribute;
mod check;
mod constant;
mod debug_info;
mod debug_record;
mod edit;
mod error;
mod function;
mod global;
mod instruction;
mod interner;
mod layout;
mod limits;
mod metadata;
mod module;
mod operator;
mod pools;
mod print;
mod read;
mod types;

pub use address::Offset;
pub use analysis::{Cfg, Dominators, Loop, Loops, Node};
pub use attribute::{Attribute, AttributeList, AttributeSet, AttributeValue};
pub use check::{check, check_function, intrinsic_base_name};
pub use constant::{Constant, ConstantData, ConstantExpression, ConstantKind, InlineAssembly};
pub use debug_record::{DebugRecord, RecordKind};
pub use edit::Replacements;
pub use error::{Error, ErrorKind, Span};
pub use function::{Argument, ArgumentData, Block, BlockData, Function, Instruction, Value};
pub use global::{
    Comdat, ComdatSelection, DllStorage, FunctionHeader, Global, GlobalData, GlobalKind, Linkage, ThreadLocalModel,
    UnnamedAddress, Variable, Visibility,
};
pub use instruction::{Access, Bundle, Call, CallData, Indices, InstructionData, Kind, POISON_LANE, Tail};
pub use layout::{Align, DataLayout, LayoutError, StructLayout};
pub use limits::{MAX_INPUT_BYTES, MAX_INT_WIDTH, MAX_NESTING, MAX_TYPE_BYTES, MAX_VECTOR_LANES};
pub use metadata::{Attachment, Attachments, Field, Metadata, MetadataNode, MetadataValue};
pub use module::{Module, NamedMetadata};
pub use num_bigint::BigUint;
pub use operator::{AtomicOperator, BinaryOperator, CastOperator, Flags, FloatPredicate, IntPredicate, Ordering};
pub use pools::{Identifier, Name, Pools};
pub use print::Excerpts;
pub use read::{bitcode_triple, is_bitcode, read};
pub use types::{FloatKind, FunctionType, Type, TypeKind};
