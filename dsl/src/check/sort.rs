//! What is known of an expression's value before it runs. Widths that depend on a type variable are checked by the
//! evaluator.

use crate::{Atom, Declared, EnumId, Form, Library, Slot, Type};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sort {
    Any,
    Number,
    Bits(Option<u32>),
    Member(Atom),
    Enum(Option<EnumId>),
    Type(Option<Type>),
    Tuple(Vec<Sort>),
    Nothing,
}

impl Sort {
    pub const CONDITION: Sort = Sort::Bits(Some(1));

    pub fn of_type(ty: Type) -> Sort {
        Sort::Bits(Some(ty.total_bits()))
    }

    pub fn of_declared(declared: Declared) -> Sort {
        match declared {
            Declared::Fixed(Type::VOID) => Sort::Any,
            Declared::Fixed(Type::MASK) => Sort::Bits(None),
            Declared::Fixed(ty) => Sort::of_type(ty),
            Declared::Generic(_) => Sort::Bits(None),
            Declared::Enum(id) => Sort::Enum(Some(id)),
        }
    }

    pub fn of_slot(slot: Slot, library: &Library) -> Sort {
        match slot {
            Slot::Held(Form::Effect) => Sort::Nothing,
            Slot::Held(Form::Register(class)) => Sort::Bits(Some(library.machine.classes[class].bits)),
            Slot::Held(Form::Operand(class)) => Sort::of_type(library.operand_classes[class].ty),
            Slot::Constant(ty) => Sort::of_type(ty),
            Slot::Enum(id) => Sort::Enum(Some(id)),
        }
    }

    /// How many values it is made of.
    pub fn size(&self) -> usize {
        if let Sort::Tuple(parts) = self { 1 + parts.iter().map(Sort::size).sum::<usize>() } else { 1 }
    }

    /// The sort of a value that may be of either sort, if the two agree.
    pub fn join(&self, other: &Sort, library: &Library) -> Option<Sort> {
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Sort::Any, known) | (known, Sort::Any) => match known {
                Sort::Bits(_) => known.clone(),
                _ => Sort::Any,
            },
            (Sort::Number, bits @ Sort::Bits(_)) | (bits @ Sort::Bits(_), Sort::Number) => bits.clone(),
            (Sort::Bits(None), bits @ Sort::Bits(_)) | (bits @ Sort::Bits(_), Sort::Bits(None)) => bits.clone(),
            (Sort::Member(atom), Sort::Enum(Some(id))) | (Sort::Enum(Some(id)), Sort::Member(atom)) => {
                return library.enums[*id].contains(atom).then_some(Sort::Enum(Some(*id)));
            }
            (Sort::Member(_) | Sort::Enum(_), Sort::Member(_) | Sort::Enum(_)) => Sort::Enum(None),
            (Sort::Type(_), Sort::Type(_)) => Sort::Type(None),
            (Sort::Tuple(left), Sort::Tuple(right)) if left.len() == right.len() => {
                Sort::Tuple(left.iter().zip(right).map(|(a, b)| a.join(b, library)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn display<'a>(&'a self, library: &'a Library) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| match self {
            Sort::Any => out.write_str("any value"),
            Sort::Number => out.write_str("a number"),
            Sort::Bits(Some(1)) => out.write_str("a condition"),
            Sort::Bits(Some(width)) => write!(out, "{width} bits"),
            Sort::Bits(None) => out.write_str("bits"),
            Sort::Member(atom) => write!(out, "`{}`", library.atoms[*atom]),
            Sort::Enum(Some(id)) => {
                let members: Vec<&str> = library.enums[*id].iter().map(|atom| library.atoms[*atom].as_str()).collect();
                write!(out, "one of {}", members.join(", "))
            }
            Sort::Enum(None) => out.write_str("a member of an enum"),
            Sort::Type(_) => out.write_str("a type"),
            Sort::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(|part| part.display(library).to_string()).collect();
                write!(out, "({})", parts.join(", "))
            }
            Sort::Nothing => out.write_str("an effect"),
        })
    }
}
