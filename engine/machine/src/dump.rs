//! Prints machine code of any phase for people. Instructions and operands have the names that the rule files give them.
//!
//! ```text
//! b1(v4): ; runs 16.00 times
//!     v5 = LDR Address.offset(v4, 8)
//!     v6@r0 = call BL f, v5@r0
//!     jump -> b2(v6)
//! ```

use crate::code::{Block, Code, Phase};
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::symbol::Symbols;
use rulec_dsl::{Register, Value};
use rulec_target::Target;
use std::fmt::Write;

struct Printer<'a> {
    target: &'a Target,
    code: &'a Code,
}

pub fn text(target: &Target, code: &Code) -> String {
    let (printer, mut out) = (Printer { target, code }, String::new());
    if code.phase < Phase::Placed {
        code.blocks.keys().for_each(|block| printer.block(block, &mut out));
    }
    for placed in &code.placed {
        if placed.is_aligned {
            out.push_str("aligned ");
        }
        printer.block(placed.block, &mut out);
        if let Some((instructions, to)) = &placed.jump {
            instructions.iter().for_each(|jump| _ = writeln!(out, "    {} -> {to}", printer.instruction(jump)));
        }
    }
    out
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    fn block(&self, id: Block, out: &mut String) {
        let block = &self.code.blocks[id];
        let Some(last) = block.instructions.last() else { return };
        let values = |values: &[Virtual]| match values {
            [] => String::new(),
            _ => format!("({})", joined(values.iter().map(|value| self.value(*value)))),
        };
        _ = writeln!(out, "{id}{}: ; runs {:.2} times", values(&block.parameters), block.frequency);
        block.body().iter().for_each(|instruction| _ = writeln!(out, "    {}", self.instruction(instruction)));
        let successors = joined(block.successors.iter().map(Block::to_string));
        let arrow = if successors.is_empty() { "" } else { " -> " };
        if last.action != Action::Jump || self.code.phase < Phase::Placed {
            _ = writeln!(out, "    {}{arrow}{successors}{}", self.instruction(last), values(&block.arguments));
        }
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let name = |id| &self.target.rules.library.instructions[id].name;
        let action = match instruction.action {
            Action::Plain(id) | Action::Branch(id) | Action::Indirect(id) => name(id).clone(),
            Action::Call { instruction, handler, .. } if handler.is_some() => format!("invoke {}", name(instruction)),
            Action::Call { instruction, .. } => format!("call {}", name(instruction)),
            Action::Assembly { .. } => "assembly".to_owned(),
            Action::Define => "define".to_owned(),
            Action::Copy => "copy".to_owned(),
            Action::Incoming { offset, load: None } => format!("incoming address {offset}"),
            Action::Incoming { offset, .. } => format!("incoming {offset}"),
            Action::Spill(offset) if instruction.arguments.len() == 1 => format!("spill to {offset}"),
            Action::Reload(offset) if instruction.arguments.len() == 1 => format!("reload from {offset}"),
            Action::Spill(_) => "spill".to_owned(),
            Action::Reload(_) => "reload".to_owned(),
            Action::Jump => "jump".to_owned(),
            Action::Return => "return".to_owned(),
            Action::Unreachable => "unreachable".to_owned(),
        };
        let (mut results, mut inputs, mut position) = (Vec::new(), Vec::new(), 0);
        while let Some(argument) = instruction.arguments.get(position) {
            let is_result =
                matches!(argument, Argument::Virtual(_, access) | Argument::Real(_, access) if access.is_write());
            if is_result { &mut results } else { &mut inputs }
                .push(self.argument(&instruction.arguments, &mut position));
        }
        let (equals, mark) =
            (if results.is_empty() { "" } else { " = " }, if instruction.predicated { "?" } else { "" });
        format!("{}{equals}{action}{mark} {}", joined(results), joined(inputs)).trim_end().to_owned()
    }

    /// Moves the position past the argument.
    fn argument(&self, arguments: &[Argument], position: &mut usize) -> String {
        let library = &self.target.rules.library;
        *position += 1;
        match arguments[*position - 1] {
            Argument::Real(register, _) => self.register(register),
            Argument::Virtual(..) if self.code.phase > Phase::Ssa => "state".to_owned(),
            Argument::Virtual(value, access) => match access {
                Access::Read | Access::Write => self.value(value),
                Access::WriteEarly => format!("early {value}"),
                Access::ReadFrom(register) | Access::WriteTo(register) => {
                    format!("{value}@{}", self.register(register))
                }
                Access::Tied(input) => format!("{value}@{}", self.argument(arguments, &mut input.into())),
            },
            Argument::Constant(constant) => match self.target.rules.constant_table.value(constant) {
                Value::Number(number) => number.to_string(),
                Value::Bits(bits) => bits.to_i64().map_or_else(|| format!("{bits:?}"), |number| number.to_string()),
                Value::Unknown { id: Symbols::TAKEN, .. } => "taken".to_owned(),
                Value::Unknown { id, .. } => self.code.symbols.spelling(id).to_owned(),
                Value::Atom(atom) => library.atoms[atom].clone(),
                other => format!("{other:?}"),
            },
            Argument::Excluded { position, first, set } => {
                format!("{position} outside {:#x}", u64::from(u32::from_le_bytes(set)) << first)
            }
            Argument::Variant(variant) => {
                let variant = &library.variants[variant];
                let (class, own) = (&library.operand_classes[variant.class].name, &variant.template.name);
                let inputs = joined(variant.template.inputs.iter().map(|_| self.argument(arguments, position)));
                if class == own { format!("{class}({inputs})") } else { format!("{class}.{own}({inputs})") }
            }
        }
    }

    fn value(&self, value: Virtual) -> String {
        if self.code.is_slot[value] { format!("[{value}]") } else { value.to_string() }
    }

    fn register(&self, register: Register) -> String {
        self.target.machine().register_name(register).to_owned()
    }
}
