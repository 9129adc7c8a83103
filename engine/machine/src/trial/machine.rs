//! A random register file, with banks that stand alone, nest, or fill only a part of each other.

use super::Choices;
use crate::code::Code;
use crate::constraints::{Constraints, Machine};
use crate::instruction::{Action, Instruction};
use rulec_dsl::{Register, Type};
use rulec_target::{BankShape, RegisterFile, Units};

pub struct MadeUp {
    pub file: RegisterFile,
    pub reserved: Units,
    /// By the number of an instruction's statement.
    pub constraints: Vec<Constraints>,
}

impl MadeUp {
    pub fn new(choices: &mut Choices) -> MadeUp {
        let mut shapes: Vec<BankShape> = Vec::new();
        for _ in 0..=choices.below(4) {
            let (bits, count) = (32 << choices.below(2), 8 + choices.below(5));
            match choices.below(3) {
                0 => add_bank(&mut shapes, choices, bits, count, (0, 0)),
                1 => {
                    add_bank(&mut shapes, choices, 32, 32, (0, 0));
                    add_bank(&mut shapes, choices, 64, 16 + 2 * (count % 2), (16, 2));
                    add_bank(&mut shapes, choices, 128, count + 1, (8, 2));
                }
                _ => {
                    add_bank(&mut shapes, choices, bits, count, (0, 0));
                    add_bank(&mut shapes, choices, 128, count, (count, 1));
                }
            }
        }
        let file = RegisterFile::new(&shapes).expect("a few small banks have few units");
        let last = Register { bank: 0, index: file.bank(0).count() - 1 };
        MadeUp {
            reserved: if choices.one_in(2) { file.units(last) } else { Units::NONE },
            file,
            constraints: Vec::new(),
        }
    }

    pub fn usable(&self, bank: u8) -> u64 {
        self.file.avoiding(bank, self.file.bank(bank).allocatable, self.reserved)
    }
}

/// The first registers of the bank, so many, are each made of some of those of the bank before it.
fn add_bank(shapes: &mut Vec<BankShape>, choices: &mut Choices, bits: u32, count: usize, (made, each): (usize, usize)) {
    let bank = (shapes.len() as u8).wrapping_sub(1);
    let part = |index: usize| Register { bank, index: index as u8 };
    let parts =
        (0..count).map(|own| (own * each..(own + 1) * each).filter(|_| own < made).map(part).collect()).collect();
    // The registers that a call keeps lie just below the last one.
    let saved = if each == 0 { choices.below(count / 2) } else { 0 };
    let callee_saved = ((1 << saved) - 1) << (count - 1 - saved);
    shapes.push(BankShape {
        ty: Type::int(bits),
        parts,
        reserved: 0,
        on_request: 0,
        callee_saved,
        push_contiguous: false,
    });
}

impl Machine for MadeUp {
    fn registers(&self) -> &RegisterFile {
        &self.file
    }

    fn costly(&self) -> Units {
        self.file.callee_saved
    }

    fn constraints(&self, instruction: &Instruction) -> Constraints {
        match instruction.action {
            Action::Assembly { statement, .. } => self.constraints[statement as usize].clone(),
            _ => Constraints::default(),
        }
    }

    fn is_rematerialisable(&self, _: &Code, instruction: &Instruction) -> bool {
        !instruction.keep && instruction.reads().next().is_none()
    }
}
