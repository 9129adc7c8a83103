//! The target's registers, as a debugger knows them.

use rulec_dsl::Register;
use rulec_target::Target;

/// The register's number in DWARF, if the target gives one to it or to a register before it in its bank.
pub fn number(target: &Target, register: Register) -> Option<u32> {
    let before =
        target.assembly.numbered.iter().filter(|(own, _)| own.bank == register.bank && own.index <= register.index);
    let (nearest, number) = before.max_by_key(|(own, _)| own.index)?;
    Some(u32::from(*number) + u32::from(register.index - nearest.index))
}

/// Some bits of a register that has a number.
#[derive(Clone, Copy)]
pub struct Span {
    pub number: u32,
    pub offset: u32,
    pub bits: u32,
}

/// For each register of each bank, the spans that it consists of, from its lowest bits up. With numbers only for the
/// `d` registers, `s1` is the upper half of `d0`, and `q0` is `d0` and then `d1`.
pub struct Registers(Vec<Vec<Vec<Span>>>);

impl Registers {
    pub fn new(target: &Target) -> Registers {
        let file = &target.registers;
        let of_bank = |bank: u8| (0..file.bank(bank).count()).map(move |index| Register { bank, index });
        let banks = 0..file.banks.len() as u8;
        let numbered: Vec<_> =
            banks.clone().flat_map(of_bank).filter_map(|own| Some((own, number(target, own)?))).collect();
        let bits = |register| 8 * file.ty(register).bytes();
        let spans = |register: Register| {
            let within = numbered.iter().filter_map(|&(whole, number)| {
                Some((bits(whole), Span { number, offset: 8 * file.offset_in(register, whole)?, bits: bits(register) }))
            });
            if let Some((_, span)) = within.min_by_key(|&(bits, _)| bits) {
                return vec![span];
            }
            let (mut spans, mut end) = (Vec::new(), 0);
            while let Some(&(part, number)) = numbered.iter().find(|own| file.offset_in(own.0, register) == Some(end)) {
                spans.push(Span { number, offset: 0, bits: bits(part) });
                end += bits(part) / 8;
            }
            spans
        };
        Registers(banks.map(|bank| of_bank(bank).map(spans).collect()).collect())
    }

    pub fn spans(&self, register: Register) -> &[Span] {
        &self.0[usize::from(register.bank)][usize::from(register.index)]
    }
}
