//! Changes the width or the kind of one scalar.

use super::Builder;
use rulec_dsl::{Bits, Type};
use rulec_ir::Flags;
use rulec_rewrite::Id;
use std::cmp::Ordering;

/// What fills the bits above a narrow integer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Extension {
    #[default]
    Any,
    Zero,
    Sign,
}

impl Builder<'_, '_> {
    /// The same bits as a type of the same width.
    pub(crate) fn reinterpret(&mut self, value: Id, ty: Type) -> Id {
        if self.graph.ty(value) == ty { value } else { self.build(self.operations.bitcast, ty, &[value]) }
    }

    pub(crate) fn as_integer(&mut self, value: Id) -> Id {
        self.reinterpret(value, Type::int(self.graph.ty(value).bits))
    }

    /// Extends or truncates the bits of a scalar to fill a type.
    pub(crate) fn resize(&mut self, value: Id, ty: Type, extension: Extension) -> Id {
        let opcode = match (self.graph.ty(value).bits.cmp(&ty.bits), extension) {
            (Ordering::Equal, _) => return self.reinterpret(value, ty),
            (Ordering::Greater, _) => self.operations.trunc,
            (Ordering::Less, Extension::Any) => self.operations.anyext,
            (Ordering::Less, Extension::Zero) => self.operations.zext,
            (Ordering::Less, Extension::Sign) => self.operations.sext,
        };
        let integer = self.as_integer(value);
        let resized = self.build(opcode, Type::int(ty.bits), &[integer]);
        self.reinterpret(resized, ty)
    }

    /// Undoes an extension, and records what it promised about the upper bits.
    pub(crate) fn narrow(&mut self, value: Id, ty: Type, extension: Extension) -> Id {
        if self.graph.ty(value).bits == ty.bits {
            return self.reinterpret(value, ty);
        }
        let flags = match extension {
            Extension::Any => Flags::empty(),
            Extension::Zero => Flags::NUW,
            Extension::Sign => Flags::NSW,
        };
        let integer = self.as_integer(value);
        if self.graph.node(integer).is_leaf() {
            let spare = self.graph.ty(integer).bits - ty.bits;
            let top = |count: u32| Bits::from_signed(count, -1).concat(&Bits::new(ty.bits + spare - count, 0));
            match extension {
                Extension::Any => {}
                Extension::Zero => {
                    ["zeros", "signs"].iter().for_each(|name| self.graph.assume(integer, name, top(spare)))
                }
                Extension::Sign if ty.bits > 1 => self.graph.assume(integer, "signs", top(spare + 1)),
                Extension::Sign => {}
            }
        }
        let narrowed = self.build_flagged(self.operations.trunc, flags, Type::int(ty.bits), &[integer]);
        self.reinterpret(narrowed, ty)
    }
}
