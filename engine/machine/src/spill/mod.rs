//! Decides what lives in memory, so that at no point more values are in registers than fit there.
//!
//! The method follows Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs". A [plan] walks
//! the blocks in order, and when registers run out it evicts the value whose [next use](next_use) is least near. A value
//! that one cheap instruction makes is rematerialised, and any other is stored once and reloaded. The code is then
//! [rewritten](rewrite) so that each reload defines a new value, which splits live ranges and keeps the SSA form.

mod exile;
mod fit;
mod next_use;
mod plan;
mod prune;
mod rewrite;

use crate::analysis::Liveness;
use crate::code::Code;
use crate::constraints::Machine;
use crate::instruction::Virtual;
use crate::operands::Operands;
use crate::pressure::Limits;
use cranelift_entity::SecondaryMap;
use next_use::NextUses;
use plan::Plan;
use rulec_target::{Error, Units};
use std::rc::Rc;

/// What the steps of spilling know about a function, whose blocks must be in reverse postorder.
pub(crate) struct Spiller {
    liveness: Rc<Liveness>,
    operands: Operands,
    next_uses: NextUses,
    is_rematerialisable: SecondaryMap<Virtual, bool>,
}

impl Spiller {
    /// `None` if the values plainly fit, even without some further units that are to stay `spare`.
    pub fn new(
        machine: &impl Machine,
        code: &mut Code,
        reserved: Units,
        spare: Units,
    ) -> Result<Option<Spiller>, Error> {
        let (liveness, exiled) = Liveness::bounded(code);
        code.liveness = exiled.is_empty().then(|| Rc::new(liveness));
        exile::run(machine.registers(), code, &exiled);
        let (liveness, operands) = (code.liveness(), Operands::new(machine, code, reserved)?);
        let file = machine.registers();
        if fit::fits(file, &Limits::new(file, reserved | spare), code, &liveness, &operands) {
            code.operands = Some(operands);
            return Ok(None);
        }
        let mut is_rematerialisable = SecondaryMap::new();
        is_rematerialisable.resize(code.banks.len());
        for (instruction, step) in code.instructions().zip(&operands.steps.items) {
            if let [only] = operands.of(step)
                && only.access.is_write()
            {
                is_rematerialisable[only.value] = machine.is_rematerialisable(code, instruction);
            }
        }
        let next_uses = NextUses::new(code, &liveness, &operands);
        Ok(Some(Spiller { next_uses, liveness, operands, is_rematerialisable }))
    }

    /// `None` if every value can stay in a register.
    pub fn plan(&self, machine: &impl Machine, code: &Code, reserved: Units) -> Option<Plan> {
        plan::make(self, machine.registers(), code, reserved)
    }

    /// Adds spills and reloads whose second argument is a virtual register that stands for a slot.
    pub fn apply(&self, code: &mut Code, plan: &Plan) {
        let originals = code.banks.next_key();
        let aliases = rewrite::run(self, code, plan);
        // Every new value that is not a spill, a reload or a parameter is rematerialised.
        prune::run(code, aliases, |value| value >= originals || self.is_rematerialisable[value]);
        code.liveness = None;
    }
}
