//! Arguments that a convention passes by reference: the caller makes a copy, which the callee may overwrite, and its
//! address travels as any other pointer does.

use super::signature;
use crate::builder::{Builder, Extension, MemoryRef};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::blocks::{self, Calls};
use rulec_dsl::Type;
use rulec_rewrite::Id;

/// What the copy holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reference {
    /// It is extended to whole words.
    Integer(Type, Extension),
    /// What a `byval` pointer points to.
    Memory { size: u32, alignment: u64 },
}

/// Copies an argument into this function's frame, and gives the address of the copy.
pub(super) fn copy_referenced(builder: &mut Builder, reference: Reference, argument: Id) -> Result<Id> {
    let (size, alignment) = match reference {
        Reference::Integer(ty, _) => {
            (signature::whole_words(builder.input, ty).bytes(), builder.target.convention.maximum_alignment.into())
        }
        Reference::Memory { size, alignment } => (size, alignment),
    };
    let copy = builder.temporary(size.into(), alignment)?;
    let address = builder.address_of(copy);
    write_referenced(builder, reference, argument, address).map(|()| address)
}

/// Copies an argument to an address that is fit for it.
pub(super) fn write_referenced(builder: &mut Builder, reference: Reference, argument: Id, address: Id) -> Result {
    match reference {
        Reference::Integer(ty, extension) => {
            let extended = builder.resize(argument, signature::whole_words(builder.input, ty), extension);
            builder.store(extended, words_at(builder.input, address));
            Ok(())
        }
        Reference::Memory { size, alignment } => {
            let [to, from] = [address, argument].map(|start| MemoryRef::new(start, alignment));
            let size = builder.graph.number(builder.address, size.into());
            blocks::copy_memory(builder, to, from, size, Calls::IfLong, false)
        }
    }
}

/// The integer that a caller passed the address of.
pub(super) fn load_referenced(builder: &mut Builder, ty: Type, address: Id) -> Id {
    let extended = builder.load(signature::whole_words(builder.input, ty), words_at(builder.input, address));
    builder.resize(extended, ty, Extension::Any)
}

fn words_at(input: &Input, address: Id) -> MemoryRef {
    MemoryRef::new(address, input.vocabulary.word.bytes().into())
}
