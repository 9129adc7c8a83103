//! GCC-style inline assembly. A statement becomes one instruction, whose arguments are its register operands.

mod constraint;
mod operand;
mod registers;
mod stacked;
mod text;

pub(crate) use registers::register_intrinsic;

use crate::builder::{Builder, Scalars, edge_to};
use crate::control::Successors;
use crate::error::{Result, unsupported};
use crate::skeleton::{Assembly, Step};
use constraint::{Constraint, Role, named_registers};
use operand::Operands;
use rulec_ir::{self as ir, IntPredicate};
use rulec_machine::{Access, Fragment};
use rulec_rewrite::Id;
use text::{Printed, Text};

/// The most constraints of one statement, without its clobbers. GCC allows 30.
const MAX_OPERANDS: usize = 64;

/// How many machine instructions a line is taken to be at most, when distances are estimated.
const LINE_LENGTH: u32 = 2;

/// Gives the results. If the statement has labels, a further one tells which it jumped to, counting from 1.
pub(crate) fn inline_assembly(
    builder: &mut Builder,
    assembly: &ir::InlineAssembly,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Scalars> {
    let (pools, target) = (builder.input.pools, builder.target);
    let Ok(source) = str::from_utf8(&pools[assembly.text]) else {
        return unsupported("inline assembly that is not UTF-8");
    };
    let list = pools.text(assembly.constraints);
    let all = list.split(',').filter(|each| !each.is_empty()).map(Constraint::parse);
    let (clobbers, constraints): (Vec<_>, Vec<_>) = all.partition(|each| each.role == Role::Clobber);
    if constraints.len() > MAX_OPERANDS {
        return unsupported(format!("inline assembly with more than {MAX_OPERANDS} operands"));
    }
    let mut clobbered = Vec::new();
    for name in clobbers.iter().filter_map(|clobber| clobber.register) {
        clobbered
            .extend(named_registers(target, name)?.into_iter().filter(|each| builder.target.is_allocatable(*each)));
    }
    let unique = format!("{}{:06}", builder.input.function.global.as_u32() + 1, builder.symbols.statements.len());
    let mut operands = operand::assembly_operands(builder, &constraints, &clobbered, data, call)?;
    let labels = constraints.iter().filter(|each| each.role == Role::Label).count();
    let pads: Vec<_> = (0..=labels).map(|number| format!(".Lgoto{unique}_{number}")).collect();
    operands.printed.extend(pads[1..].iter().cloned().map(Printed::Name));

    let printed = std::mem::take(&mut operands.printed);
    let mut text = Text { target, operands: &printed, unique: &unique, alternate: None, fragments: Vec::new() };
    if assembly.alternate_dialect { text.add_alternate(source) } else { text.add(source) }?;
    let taken = (labels > 0).then(|| landing_pads(builder, &pads, &mut operands, &mut text)).transpose()?;
    text.set_flag_outputs(&constraints)?;
    for fragment in &text.fragments {
        if let &Fragment::Register { position, class, view: Some(view) } = fragment {
            let names = (0..).zip(&target.machine().classes[class].views[view].1);
            operands.within[position] &= names.fold(0, |set, (index, name)| set | u64::from(!name.is_empty()) << index);
        }
    }
    let flags = constraints.iter().filter(|each| each.condition.is_some()).count();
    let lines = source.matches(['\n', ';']).count() + 1 + 2 * (labels + flags);
    let code_bytes = (lines as u32).saturating_mul(LINE_LENGTH * target.machine().instruction_bytes);
    operands.stacked.push(builder, &clobbers)?;
    builder.frame.is_exposed |= assembly.align_stack;
    let is_early = |each: &Constraint| each.early;
    builder.step(Step::Assembly(Box::new(Assembly {
        statement: builder.symbols.statements.len() as u32,
        bytes: code_bytes.saturating_add(reserved_bytes(source)),
        exclusive: !clobbered.is_empty() || operands.has_fixed_or_tied_output() && constraints.iter().any(is_early),
        registers: std::mem::take(&mut operands.registers),
        within: std::mem::take(&mut operands.within),
        clobbers: clobbered,
    })));
    builder.symbols.statements.push(text.fragments);
    Ok(operand::assembly_results(builder, operands)?.into_iter().chain(taken).collect())
}

/// The room that the directives of a text set aside, where they state it as a plain number.
fn reserved_bytes(source: &str) -> u32 {
    let reserved = |statement: &str| {
        let mut words = statement.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        words.find(|word| matches!(*word, ".space" | ".skip" | ".zero"))?;
        let size = words.next()?;
        size.strip_prefix("0x").map_or_else(|| size.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
    };
    source.split(['\n', ';']).filter_map(reserved).fold(0, u32::saturating_add)
}

/// Ends the text with a place for each label, which records its number. So control leaves the statement one way.
fn landing_pads(builder: &mut Builder, pads: &[String], operands: &mut Operands, text: &mut Text) -> Result<Id> {
    let (dialect, machine) = (&builder.target.dialect, builder.target.machine());
    let (Some(jump), Some(set), Some(class)) = (&dialect.jump, &dialect.set, machine.home(builder.address)) else {
        return unsupported("`asm goto`, on a target without `jump` and `set` in `[inline-assembly]`,");
    };
    let (taken, position) = (builder.graph.opaque(builder.address), operands.registers.len());
    operands.registers.push((taken, Access::WriteEarly));
    for (number, pad) in pads.iter().enumerate() {
        if number > 0 {
            text.literal("\n\t");
            text.format(jump, [Fragment::Text(pads[0].clone())]);
            text.literal(&format!("\n{pad}:"));
        }
        text.literal("\n\t");
        text.format(
            &set.replace("{value}", &number.to_string()),
            [Fragment::Register { position, class, view: None }, Fragment::Text(number.to_string())],
        );
    }
    text.literal(&format!("\n{}:", pads[0]));
    Ok(taken)
}

/// `asm goto`.
pub(crate) fn jumping_assembly(
    builder: &mut Builder,
    successors: &mut Successors,
    instruction: ir::Instruction,
    call: &ir::CallData,
) -> Result {
    let input = builder.input;
    let data = &input.function[instruction];
    let Some(assembly) = input.called_assembly(data) else { return unsupported("`callbr` of a function") };
    let mut results = inline_assembly(builder, assembly, data, call)?;
    let taken = results.drain(input.scalar_types(data.ty)?.len()..).next();
    builder.values.define(instruction, &results);

    for (number, &to) in (1..).zip(&data.blocks[1..]) {
        let Some(taken) = taken else { return unsupported("`callbr` without a `!i` for each label") };
        let (edge, next) = (successors.conditional_edge(builder, to)?, builder.blocks.create());
        let found = builder.compare_with_number(IntPredicate::Eq, taken, number);
        builder.branch(found, edge, edge_to(next));
        builder.blocks.begin(next);
    }
    let edge = successors.edge(builder, data.blocks[0])?;
    builder.blocks.jump(edge);
    Ok(())
}
