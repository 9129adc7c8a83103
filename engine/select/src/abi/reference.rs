//! Arguments that a convention passes by reference: the caller makes a copy, which the callee may overwrite, and its
//! address travels as any other pointer does.

use super::bits::Extension;
use super::memory::Place;
use super::{Result, Translator};
use rulec_dsl::Type;
use rulec_rewrite::Id;

/// What the copy holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reference {
    /// It is extended to whole words.
    Integer(Type, Extension),
    /// What a `byval` pointer points to.
    Memory { size: u32, alignment: u64 },
}

impl Translator<'_, '_> {
    /// Copies an argument into this function's frame, and gives the address of the copy.
    pub(super) fn copy_referenced(&mut self, reference: Reference, argument: Id) -> Result<Id> {
        let (size, alignment) = match reference {
            Reference::Integer(ty, _) => {
                (self.whole_words(ty).bytes(), self.target.convention.maximum_alignment.into())
            }
            Reference::Memory { size, alignment } => (size, alignment),
        };
        let copy = self.temporary(size.into(), alignment)?;
        let address = self.address_of(copy);
        self.write_referenced(reference, argument, address).map(|()| address)
    }

    /// Copies an argument to an address that is fit for it.
    pub(super) fn write_referenced(&mut self, reference: Reference, argument: Id, address: Id) -> Result {
        match reference {
            Reference::Integer(ty, extension) => {
                let extended = self.resize(argument, self.whole_words(ty), extension);
                self.store(extended, self.words_at(address));
                Ok(())
            }
            Reference::Memory { size, alignment } => {
                let [to, from] = [address, argument].map(|start| Place::new(start, alignment));
                let size = self.graph.number(self.address, size.into());
                self.copy_memory(to, from, size, self.target.inline_memory_limit, false)
            }
        }
    }

    /// The integer that a caller passed the address of.
    pub(super) fn load_referenced(&mut self, ty: Type, address: Id) -> Id {
        let extended = self.load(self.whole_words(ty), self.words_at(address));
        self.resize(extended, ty, Extension::Any)
    }

    fn words_at(&self, address: Id) -> Place {
        Place::new(address, self.vocabulary.word.bytes().into())
    }
}
