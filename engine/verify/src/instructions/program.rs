//! Writes the assembly of the test program: a probe for each statement, and the code that enters and leaves probes.
//!
//! Entering loads every register from a record, and leaving stores them all, so a stray write cannot hide. That code
//! is lowered by the target's own rules for loads, stores and jumps.

use super::layout::{Layout, MEMORY_BYTES};
use rulec_codegen::{Error, Request, Speller, Target};
use rulec_dsl::Register;

/// Symbols for data, with their distances from the start of the memory. They lie on both sides of a multiple of 2048,
/// where relocations that split an address carry.
pub const DATA_SYMBOLS: [(&str, u64); 2] = [("rulec_low", 32), ("rulec_high", 64)];
pub const THREAD_SYMBOL: &str = "rulec_thread_local";
/// Stands for the label after a probe, until the probe has its number.
pub const LANDING_SYMBOL: &str = ".Lrulec_landing";

/// So many probes share the code that leaves, which keeps it within reach of a short jump.
const PROBES_PER_EXIT: usize = 128;
/// Room for three words that keeps any register aligned.
const SPARE_BYTES: usize = 32;

/// The addresses of a probe in the linked program.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub entry: u64,
    pub size: u64,
    pub landing: u64,
}

impl Addresses {
    /// The words that the table has for each probe.
    pub const WORDS: usize = 4;

    pub fn from_table([entry, start, end, landing]: [u64; Self::WORDS]) -> Addresses {
        Addresses { entry, size: end - start, landing }
    }
}

pub struct Program {
    pub text: String,
    /// The line, from 1, on which each probe's statement starts.
    pub first_lines: Vec<usize>,
}

/// The frame holds three words, and then the caller's registers as a record does.
struct Writer<'t> {
    target: &'t Target,
    layout: &'t Layout,
    speller: Speller<'t>,
    /// Holds the address of the record.
    base: Register,
}

/// Each statement comes with how many return addresses it pushes.
pub fn write(target: &Target, layout: &Layout, base: Register, statements: &[(&str, i32)]) -> Result<Program, Error> {
    let mut writer = Writer { target, layout, speller: Speller::new(target), base };
    let header = target.header(&Default::default(), &Default::default());
    let mut text: String = header.plain.iter().map(|line| format!("\t{line}\n")).collect();
    let (alignment, prefix) = (target.assembly.function_alignment, &target.assembly.type_prefix);
    text += &format!("\t.text\n\t.balign {alignment}\n\t.globl rulec_enter\n\t.type rulec_enter, {prefix}function\n");
    text += &format!("rulec_enter:\n{}", writer.enter()?);
    let stack = target.stack_pointer;
    let (fall, land) = (writer.leave(false)?, writer.leave(true)?);
    let restore_link = writer.speller.load(layout.carrier, stack, writer.spare(2))?;
    let (mut first_lines, mut lines, mut counted) = (Vec::new(), 1, 0);
    for (group, statements) in statements.chunks(PROBES_PER_EXIT).enumerate() {
        let (fell, landed) = (format!(".Lfell{group}_"), format!(".Llanded{group}_"));
        let (to_fell, to_landed) = (writer.speller.jump(&fell)?, writer.speller.jump(&landed)?);
        for &(statement, pushes) in statements {
            let (number, pushed) = (first_lines.len(), pushes * target.pushed_by_call() as i32);
            let (mut before, mut after) = (String::new(), String::new());
            if pushed < 0 {
                before = writer.speller.add(stack, pushed)? + &writer.speller.store(layout.carrier, stack, 0)?;
            } else if pushed > 0 {
                after = writer.speller.add(stack, pushed)?;
            }
            text += &format!(".Lentry{number}:\n{restore_link}{before}.Lstart{number}:\n");
            lines += text[counted..].matches('\n').count();
            counted = text.len();
            first_lines.push(lines);
            text += &statement.replace(LANDING_SYMBOL, &format!(".Llanding{number}"));
            text += &format!(".Lend{number}:\n{to_fell}.Llanding{number}:\n{after}{to_landed}");
        }
        text += &format!("{fell}0:\n{fall}{landed}0:\n{land}");
    }
    text += &data(target, statements.len());
    Ok(Program { text, first_lines })
}

/// The memory, and a table of its address and those of each probe.
fn data(target: &Target, probes: usize) -> String {
    let word = target.machine().address().bytes();
    let mut text = String::from("\t.bss\n\t.balign 4096\n\t.zero 2048 - 64\n\t.globl rulec_memory\nrulec_memory:\n");
    let mut position = 0;
    for (name, offset) in DATA_SYMBOLS {
        text += &format!("\t.zero {}\n\t.globl {name}\n{name}:\n", offset - position);
        position = offset;
    }
    text += &format!("\t.zero {MEMORY_BYTES}\n\t.data\n\t.balign {word}\n\t.globl rulec_table, rulec_table_end\n");
    text += &format!("rulec_table:\n\t.{word}byte rulec_memory\n");
    for n in 0..probes {
        text += &format!("\t.{word}byte .Lentry{n}, .Lstart{n}, .Lend{n}, .Llanding{n}\n");
    }
    text + &format!("rulec_table_end:\n\t.section .note.GNU-stack, \"\", {}progbits\n", target.assembly.type_prefix)
}

impl Writer<'_> {
    /// The offset of a word of the frame: the record's address, the base register's value, the carrier's value.
    fn spare(&self, index: usize) -> i32 {
        (index * self.layout.entry.len()) as i32
    }

    fn frame_bytes(&self) -> i32 {
        let (bytes, pushed) = ((SPARE_BYTES + self.layout.memory.start) as u32, self.target.pushed_by_call());
        ((bytes + pushed).next_multiple_of(self.target.stack_alignment) - pushed) as i32
    }

    /// The registers that pass a test, each with its offset.
    fn slots(&self, test: impl Fn(Register) -> bool) -> Vec<(Register, i32)> {
        let chosen = self.layout.registers.iter().filter(|(register, _)| test(*register));
        chosen.map(|(register, slot)| (*register, slot.start as i32)).collect()
    }

    fn callers_registers(&self) -> Vec<(Register, i32)> {
        let file = &self.target.registers;
        let slots =
            self.slots(|register| file.units(register).meets(file.callee_saved) || register == self.layout.carrier);
        slots.into_iter().map(|(register, offset)| (register, offset + SPARE_BYTES as i32)).collect()
    }

    /// Moves each piece of state between the machine and the record, through the carrier.
    fn state(&mut self, reading: bool) -> Result<String, Error> {
        let (link, mut text) = (self.layout.carrier, String::new());
        let machine = self.target.machine();
        let spelling =
            machine.home(machine.address()).map_or("", |class| &machine.classes[class].names[usize::from(link.index)]);
        for (class, slot) in &self.layout.state {
            let access = &self.target.toolchain.state[&machine.classes[*class].name];
            let lines = if reading { &access.read } else { &access.write };
            let lines: String = lines.iter().map(|line| format!("\t{line}\n")).collect();
            let lines = lines.replace("{r}", spelling);
            text += &match reading {
                true => lines + &self.speller.store(link, self.base, slot.start as i32)?,
                false => self.speller.load(link, self.base, slot.start as i32)? + &lines,
            };
        }
        Ok(text)
    }

    fn enter(&mut self) -> Result<String, Error> {
        let (stack, link, base) = (self.target.stack_pointer, self.layout.carrier, self.base);
        let mut text = self.speller.add(stack, -self.frame_bytes())?;
        for (register, offset) in self.callers_registers().into_iter().chain([(base, self.spare(0))]) {
            text += &self.speller.store(register, stack, offset)?;
        }
        text += &self.state(false)?;
        for (_, offset) in self.slots(|register| register == link) {
            text += &self.speller.load(link, base, offset)?;
            text += &self.speller.store(link, stack, self.spare(2))?;
        }
        let others = self.slots(|register| register != link && register != base).into_iter().rev();
        let entry = (link, self.layout.entry.start as i32);
        for (register, offset) in others.chain([entry]).chain(self.slots(|register| register == base)) {
            text += &self.speller.load(register, base, offset)?;
        }
        let jump = if self.target.link.is_some() { Request::Return } else { Request::JumpIndirect { base: link } };
        Ok(text + &self.speller.request(jump, "")?)
    }

    fn leave(&mut self, landed: bool) -> Result<String, Error> {
        let (stack, link, base) = (self.target.stack_pointer, self.layout.carrier, self.base);
        let mut text = self.speller.store(base, stack, self.spare(1))?;
        text += &self.speller.load(base, stack, self.spare(0))?;
        let mark = landed.then_some((base, self.layout.landed.start as i32));
        for (register, offset) in self.slots(|register| register != base).into_iter().chain(mark) {
            text += &self.speller.store(register, base, offset)?;
        }
        for (_, offset) in self.slots(|register| register == base) {
            text += &self.speller.load(link, stack, self.spare(1))?;
            text += &self.speller.store(link, base, offset)?;
        }
        text += &self.state(true)?;
        for (register, offset) in self.callers_registers() {
            text += &self.speller.load(register, stack, offset)?;
        }
        Ok(text + &self.speller.add(stack, self.frame_bytes())? + &self.speller.request(Request::Return, "")?)
    }
}
