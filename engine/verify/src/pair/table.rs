//! The uninterpreted functions that stand for the world around a pair. Both runs look up the same ones.

use crate::solver::{Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// Of an object: its first address, and the one after its last.
    Start,
    End,
    /// Of an object: the time from which it may have been freed.
    Death,
    IsWritable,
    IsOnHeap,
    /// Of an address and a length: whether one object holds those bytes, for a pointer that was made from an integer.
    IsAllocated,
    /// Of a local object.
    Placement,
    /// Of a time, an object and an address: the byte that the caller or a callee left there.
    Byte,
    ByteIsPoison,
    ByteObject,
    /// Of such a byte, a callee's result or a summary: the bits that are [`undef`](super::foreign).
    Undef,
    /// Of an address that was stored as an integer: the object that it has when it is loaded as a pointer.
    Punned,
    /// Of a value that does not fill its bytes: the other bits that a store writes.
    Padding,
    /// Of bytes that no such store wrote: what a load of that value gives.
    Garbage,
    /// Of the number of an allocation.
    Fails,
    /// Of a call and a part of its outcome.
    Outcome,
}

/// The bits of a table's number that say which kind it is.
const KIND_BITS: u32 = 8;

impl Table {
    pub fn at<'t>(self, terms: &'t Terms, width: u32, key: &[Term<'t>]) -> Term<'t> {
        self.nth(0, terms, width, key)
    }

    /// The same for one of many unrelated tables of a kind.
    pub fn nth<'t>(self, index: u32, terms: &'t Terms, width: u32, key: &[Term<'t>]) -> Term<'t> {
        terms.lookup(index << KIND_BITS | self as u32, width, key)
    }

    /// Whether a term comes from the table that [`Table::at`] uses.
    pub fn first_gives(self, term: Term) -> bool {
        term.table() == Some(self as u32)
    }

    pub fn gives(self, term: Term) -> bool {
        term.table().is_some_and(|table| table % (1 << KIND_BITS) == self as u32)
    }
}
