//! What attributes leave a function free to do, as a whole or with one pointer parameter.

use super::{Modelled, unmodelled};
use rulec_ir::{AttributeSet, AttributeValue, Pools};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Rights: u16 {
        /// Through pointers that are derived from arguments.
        const READ_ARGUMENT = 1 << 0;
        const WRITE_ARGUMENT = 1 << 1;
        /// Through any other pointers.
        const READ_OTHER = 1 << 2;
        const WRITE_OTHER = 1 << 3;
        /// Of state that the module cannot reach, such as that of a file.
        const READ_HIDDEN = 1 << 4;
        const WRITE_HIDDEN = 1 << 5;
        const FREE = 1 << 6;
        /// To run for ever, or to end the program.
        const DIVERGE = 1 << 7;
        const UNWIND = 1 << 8;
        const RETURN = 1 << 9;
        /// To have undefined behaviour, which a `speculatable` function has not.
        const MISBEHAVE = 1 << 10;
        /// To keep a pointer that can be used later.
        const CAPTURE = 1 << 11;
        /// To give such a pointer as the result.
        const GIVE_BACK = 1 << 12;
        /// To depend on the address.
        const OBSERVE = 1 << 13;
    }
}

impl Rights {
    pub const ARGUMENT: Rights = Rights::READ_ARGUMENT.union(Rights::WRITE_ARGUMENT);
    pub const OTHER: Rights = Rights::READ_OTHER.union(Rights::WRITE_OTHER);
    pub const HIDDEN: Rights = Rights::READ_HIDDEN.union(Rights::WRITE_HIDDEN);
    pub const READ: Rights = Rights::READ_ARGUMENT.union(Rights::READ_OTHER).union(Rights::READ_HIDDEN);
    pub const WRITE: Rights = Rights::WRITE_ARGUMENT.union(Rights::WRITE_OTHER).union(Rights::WRITE_HIDDEN);
    pub const MEMORY: Rights = Rights::READ.union(Rights::WRITE);
    pub const ESCAPE: Rights = Rights::CAPTURE.union(Rights::GIVE_BACK).union(Rights::OBSERVE);

    /// Those that all of some sets of attributes leave.
    pub fn of(pools: &Pools, sets: impl IntoIterator<Item = AttributeSet>) -> Modelled<Rights> {
        let mut rights = Rights::all();
        for attribute in sets.into_iter().flat_map(|set| &pools[set]) {
            rights -= match (&*pools.text(attribute.name), attribute.value) {
                (_, AttributeValue::String(_)) => continue,
                (name @ ("memory" | "captures"), AttributeValue::Arguments(text)) => {
                    let text = pools.text(text);
                    match if name == "memory" { denied_memory(&text) } else { denied_captures(&text) } {
                        Some(denied) => denied,
                        None => return unmodelled(format!("the model does not know `{name}({text})`")),
                    }
                }
                ("readnone", _) => Rights::MEMORY,
                ("readonly", _) => Rights::WRITE,
                ("writeonly", _) => Rights::READ,
                ("argmemonly", _) => Rights::OTHER | Rights::HIDDEN,
                ("inaccessiblememonly", _) => Rights::OTHER | Rights::ARGUMENT,
                ("inaccessiblemem_or_argmemonly", _) => Rights::OTHER,
                ("nocapture", _) => Rights::ESCAPE,
                ("nofree", _) => Rights::FREE,
                ("willreturn", _) => Rights::DIVERGE,
                ("nounwind", _) => Rights::UNWIND,
                ("noreturn", _) => Rights::RETURN,
                ("speculatable", _) => Rights::MISBEHAVE,
                _ => continue,
            };
        }
        Ok(rights)
    }
}

/// For text such as `read, argmem: readwrite`. An access without a location is that of all the others.
fn denied_memory(text: &str) -> Option<Rights> {
    let mut denied = Rights::MEMORY;
    for part in text.split(',') {
        let (location, access) = part.split_once(':').unwrap_or(("", part));
        let location = match location.trim() {
            "" => Rights::MEMORY,
            "argmem" => Rights::ARGUMENT,
            "inaccessiblemem" => Rights::HIDDEN,
            _ => return None,
        };
        let access = match access.trim() {
            "none" => Rights::empty(),
            "read" => Rights::READ,
            "write" => Rights::WRITE,
            "readwrite" => Rights::MEMORY,
            _ => return None,
        };
        denied = (denied - location) | (location - access);
    }
    Some(denied)
}

/// For text such as `address, ret: address, provenance`. What may be captured anywhere may be in the result too.
fn denied_captures(text: &str) -> Option<Rights> {
    let (anywhere, in_result) = text.split_once("ret:").unwrap_or((text, ""));
    let mut denied = Rights::ESCAPE;
    for (parts, provenance) in [(anywhere, Rights::CAPTURE | Rights::GIVE_BACK), (in_result, Rights::GIVE_BACK)] {
        for part in parts.split(',').map(str::trim) {
            denied -= match part {
                "" | "none" => Rights::empty(),
                "address" if provenance.contains(Rights::CAPTURE) => Rights::OBSERVE,
                "address" if in_result.contains("provenance") => Rights::empty(),
                "provenance" if parts.contains("address") || anywhere.contains("address") => provenance,
                _ => return None,
            };
        }
    }
    Some(denied)
}
