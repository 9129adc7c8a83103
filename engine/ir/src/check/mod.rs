//! The IR checker. What it accepts is well-typed and in SSA form, so that no later stage needs to doubt either.

mod attributes;
mod calls;
mod constants;
mod exceptions;
mod flow;
mod globals;
mod instructions;
mod intrinsics;
mod operations;

pub use intrinsics::intrinsic_base_name;

use rayon::prelude::*;

use crate::{Error, ErrorKind, Function, MAX_TYPE_BYTES, Module, Pools, Span, Type, TypeKind};

/// Checks a module on rayon's current pool. The error does not depend on the number of threads.
///
/// As in LLVM, a definition need not dominate a use in an unreachable block or in a debug record, and a function
/// that is not an intrinsic may be called with a type other than its own. The fields of metadata are not checked.
pub fn check(module: &Module) -> Result<(), Error> {
    globals::check_globals(module)?;
    module.functions.par_iter().find_map_first(|function| check_function(module, function).err()).map_or(Ok(()), Err)
}

/// Checks one body, which need not be in [`Module::functions`] at the time.
pub fn check_function(module: &Module, function: &Function) -> Result<(), Error> {
    let checker = Checker { module, pools: &module.pools };
    checker.body(function).map_err(|mut error| {
        if error.span == Span::default() {
            error.span = module.globals[function.global].span;
        }
        error.message = format!("in `{}`: {}", module.display_global(function.global), error.message);
        *error
    })
}

/// Errors start without a span, and get one from the instruction or global that they surface in.
type Checked<T = ()> = Result<T, Box<Error>>;

#[cold]
fn fail(kind: ErrorKind, message: impl Into<String>) -> Checked {
    Err(Box::new(Error::new(kind, Span::default(), message)))
}

#[inline]
fn require(condition: bool, kind: ErrorKind, message: &str) -> Checked {
    if condition { Ok(()) } else { fail(kind, message) }
}

#[inline]
fn at(span: Span, checked: Checked) -> Checked {
    checked.map_err(|error| Box::new(Error { span, ..*error }))
}

#[derive(Clone, Copy)]
struct Checker<'a> {
    module: &'a Module,
    pools: &'a Pools,
}

impl Checker<'_> {
    /// Requires that `ty`, the type of `what`, `fits` the description `wanted`.
    #[inline]
    fn expect(self, fits: bool, ty: Type, what: &str, wanted: &str) -> Checked {
        if fits { Ok(()) } else { self.mismatch(ty, what, wanted) }
    }

    #[cold]
    fn mismatch(self, ty: Type, what: &str, wanted: &str) -> Checked {
        fail(ErrorKind::Type, format!("{what} must be {wanted}, not `{}`", self.pools.display_type(ty)))
    }

    #[inline]
    fn same(self, ty: Type, wanted: Type, what: &str) -> Checked {
        if ty == wanted { Ok(()) } else { self.mismatch(ty, what, &format!("`{}`", self.pools.display_type(wanted))) }
    }

    fn pointer(self, ty: Type, what: &str) -> Checked {
        self.expect(ty == Type::POINTER || self.pools.address_space(ty).is_some(), ty, what, "a pointer")
    }

    fn scalar_int(self, ty: Type, what: &str) -> Checked {
        self.expect(self.pools.int_width(ty).is_some(), ty, what, "an integer")
    }

    /// Requires a type that can be laid out in memory.
    fn sized(self, ty: Type, what: &str) -> Checked {
        self.expect(self.pools.is_sized(ty), ty, what, "a type with a size")?;
        // A size in bits that has saturated gives one byte more than the limit.
        if self.pools.is_aggregate(ty) && self.module.layout.store_size(self.pools, ty) > MAX_TYPE_BYTES {
            return fail(ErrorKind::Limit, format!("{what} is larger than {MAX_TYPE_BYTES} bytes"));
        }
        Ok(())
    }

    fn is_int(self, ty: Type) -> bool {
        matches!(self.pools[self.pools.scalar_type(ty)], TypeKind::Int(_))
    }

    fn is_float(self, ty: Type) -> bool {
        matches!(self.pools[self.pools.scalar_type(ty)], TypeKind::Float(_))
    }

    /// Whether a type is floating point, or an aggregate of one such type.
    fn is_all_floats(self, ty: Type) -> bool {
        match &self.pools[ty] {
            TypeKind::Array { element, .. } => self.is_all_floats(*element),
            TypeKind::Struct { fields, .. } => {
                fields.first().is_some_and(|&first| fields.iter().all(|&own| own == first) && self.is_all_floats(first))
            }
            _ => self.is_float(ty),
        }
    }

    /// Requires a type that a variable or an ordinary function can have.
    fn ordinary(self, ty: Type, what: &str) -> Checked {
        let fits = !matches!(self.pools[ty], TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Tile);
        self.expect(fits, ty, what, "an ordinary type")
    }

    /// The address space of a pointer or a vector of pointers.
    fn address_space(self, ty: Type) -> Option<u32> {
        self.pools.address_space(self.pools.scalar_type(ty))
    }

    /// The number of lanes and whether it is scalable, or `None` for a scalar.
    fn shape(self, ty: Type) -> Option<(u32, bool)> {
        if let TypeKind::Vector { lanes, scalable, .. } = self.pools[ty] { Some((lanes, scalable)) } else { None }
    }
}
