//! Tries spilling and allocation on a made-up machine and function, for the property test and the fuzzer.

mod function;
mod machine;

use crate::spill::Spiller;
use crate::{check, regalloc};
use machine::MadeUp;

/// The source of all decisions. When its bytes run out, each is the first alternative, which ends the function.
struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    fn one_in(&mut self, chance: usize) -> bool {
        self.below(chance) == chance - 1
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> Option<T> {
        among.get(self.below(among.len().max(1))).copied()
    }
}

/// Every instruction that the bytes describe can be given registers, so any failure is a fault of the allocator.
pub fn run(bytes: &[u8]) -> Result<(), String> {
    let mut choices = Choices(bytes.iter());
    let mut machine = MadeUp::new(&mut choices);
    let mut code = function::generate(&mut machine, &mut choices);
    check::form(&code)?;
    code.open_ledger();
    // Without spilling, the walk has to find room by itself.
    if !bytes.len().is_multiple_of(4) {
        let spiller = Spiller::new(&machine, &mut code, machine.reserved, rulec_target::Units::NONE);
        if let Some(spiller) = spiller.map_err(|error| error.message)?
            && let Some(plan) = spiller.plan(&machine, &code, machine.reserved)
        {
            spiller.apply(&mut code, &plan);
        }
        check::form(&code)?;
    }
    regalloc::run(&machine, &mut code, machine.reserved).map_err(|error| error.message)?;
    check::form(&code)?;
    let mut used = code.instructions().flat_map(|instruction| instruction.reals());
    if used.any(|(register, _)| machine.file.units(register).meets(machine.reserved)) {
        return Err("a reserved register is used".to_owned());
    }
    check::values(&machine, &code)
}
