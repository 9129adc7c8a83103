//! Checks the instructions that handle exceptions against each other.

use super::{Checked, Checker, require};
use crate::{ErrorKind, Function, InstructionData, Kind, Type, TypeKind};

impl Checker<'_> {
    pub fn landing_pad(self, cleanup: bool, clauses: &[Type], result: Type) -> Checked {
        require(cleanup || !clauses.is_empty(), ErrorKind::Structure, "a landing pad needs a clause or `cleanup`")?;
        let mut catches = clauses.iter().filter(|&&ty| !matches!(self.pools[ty], TypeKind::Array { .. }));
        catches.try_for_each(|&ty| self.pointer(ty, "what is caught"))?;
        if result == Type::TOKEN { Ok(()) } else { self.sized(result, "the result") }
    }

    /// Takes any instruction whose operands are checked. `exception` is the type that the function's exceptions have
    /// had so far.
    #[inline]
    pub fn exception_handling(
        self,
        function: &Function,
        data: &InstructionData,
        exception: &mut Option<Type>,
    ) -> Checked {
        let pad = || data.operands[0].as_instruction().map(|pad| function[pad].kind);
        let is_pad = |fits| require(fits, ErrorKind::Type, "the token must come from another kind of exception pad");
        let mut agrees = |ty| self.same(ty, *exception.get_or_insert(ty), "an exception in this function");
        match data.kind {
            Kind::LandingPad { .. } => agrees(data.ty),
            Kind::Resume => agrees(function.value_type(self.pools, data.operands[0])),
            Kind::CatchPad => is_pad(matches!(pad(), Some(Kind::CatchSwitch { .. }))),
            Kind::CatchRet => is_pad(pad() == Some(Kind::CatchPad)),
            Kind::CleanupRet => is_pad(pad() == Some(Kind::CleanupPad)),
            Kind::CleanupPad | Kind::CatchSwitch { .. } => Ok(()),
            _ => return Ok(()),
        }?;
        let header = self.module.globals[function.global].as_function();
        let has_personality = header.is_some_and(|header| header.personality.is_some());
        require(has_personality, ErrorKind::Structure, "a function that handles exceptions needs a `personality`")
    }
}
