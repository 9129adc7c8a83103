//! The calling convention: calls, the function's own entry and return, variadic arguments and tail calls.
//!
//! Both sides of a call follow one [plan](signature), which cuts each argument into pieces and gives each piece a
//! register or a stack slot. On arm32, `f(i32 a, i64 b, i32 c)` has `a` in `r0`, the halves of `b` in `r2` and `r3`,
//! and `c` on the stack. A caller *sends* its scalars to those locations, and a callee *receives* them from there.

mod call;
mod entry;
mod reference;
mod routine;
mod signature;
mod tail;
mod variadic;

pub(crate) use call::{Signatures, call, call_signature, make_call, realigns_stack, stack_bytes};
pub(crate) use entry::{Interface, incoming_address};
pub(crate) use routine::call_routine;
pub(crate) use signature::passing_of;
pub(crate) use variadic::{copy_variadic_list, next_variadic_argument};
