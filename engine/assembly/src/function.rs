//! Prints blocks and jump tables, filling in the syntax of each instruction.

use crate::dwarf::Marker;
use crate::unwind::Unwinder;
use cranelift_entity::EntityRef;
use rulec_dsl::{ClassId, Evaluator, Form, Library, Piece, Slot, Template, Value};
use rulec_machine::{
    Action, Argument, Block, Blocks, Cause, Code, Fragment, Instruction, Placed, Statement, Symbols, condition,
};
use rulec_rewrite::Constant;
use rulec_target::{Assembly, Error, Target};
use rustc_hash::FxHashSet;
use std::fmt::Write;
use std::ops::Range;

/// An instruction of the final code.
pub struct Printed {
    pub statement: Statement,
    /// Where its lines are in the text.
    pub text: Range<usize>,
    pub cause: Cause,
    /// How often it runs for each run of the function, as an estimate.
    pub frequency: f32,
    /// It may run more or less often than the instruction before it.
    pub starts_run: bool,
}

/// Those who follow the instructions as they are printed.
#[derive(Default)]
pub struct Companions<'a> {
    pub marker: Option<Marker<'a>>,
    pub unwinder: Option<Unwinder<'a>>,
    pub listing: Option<&'a mut Vec<Printed>>,
    /// The line that must stand wherever control arrives indirectly.
    pub landing_mark: Option<&'a str>,
}

/// Gives the body of a function and its tables. The labels of its blocks start with `label_prefix`.
pub fn function(
    target: &Target,
    code: &Code,
    label_prefix: &str,
    evaluator: &mut Evaluator,
    Companions { mut marker, mut unwinder, listing, landing_mark }: Companions,
) -> Result<String, Error> {
    let (Code { symbols, blocks, placed, .. }, library) = (code, &target.rules.library);
    let (named, mut out) = (named_blocks(blocks, placed), String::with_capacity(24 * code.instruction_count()));
    if let Some(marker) = &mut marker {
        marker.open(&mut out);
    }
    if let Some(unwinder) = &mut unwinder {
        unwinder.open(label_prefix, &mut out);
    }
    let mut printer = Printer {
        target,
        library,
        marker,
        unwinder,
        listing,
        landing_mark,
        symbols,
        label_prefix,
        evaluator,
        out,
        taken: Block::new(0),
    };
    let landings = if landing_mark.is_some() { landings(blocks, placed) } else { FxHashSet::default() };
    printer.mark_landing();
    for Placed { block: id, jump, is_aligned } in placed {
        let block = &blocks[*id];
        if *is_aligned {
            align_loop(&target.assembly, &mut printer.out);
        }
        if named[id.index()] {
            printer.label(*id);
            printer.out.push_str(":\n");
        }
        block.labels.iter().for_each(|label| printer.out.extend([label, ":\n"]));
        if let Some(marker) = &mut printer.marker {
            marker.start_block(&block.instructions, id.index() == 0);
        }
        printer.expect_stage(&block.instructions);
        if landings.contains(id) {
            printer.mark_landing();
        }
        printer.instructions(&block.instructions, block.successors.first().copied().unwrap_or(*id), block.frequency)?;
        if let Some((instructions, to)) = jump {
            printer.expect_stage(&blocks[*to].instructions);
            let side = block.successors.iter().position(|successor| successor == to);
            printer.instructions(
                instructions,
                *to,
                block.frequency * side.map_or(1.0, |side| block.probability(side)),
            )?;
        }
    }
    printer.tables(blocks);
    if let Some(marker) = printer.marker {
        marker.close(&mut printer.out);
    }
    if let Some(unwinder) = printer.unwinder {
        unwinder.close(&mut printer.out);
    }
    Ok(printer.out)
}

/// A limit that limits nothing is left out, since some assemblers refuse a large one.
fn align_loop(&Assembly { loop_alignment: bytes, loop_padding, .. }: &Assembly, out: &mut String) {
    match loop_padding.filter(|padding| padding.get() < bytes - 1) {
        Some(padding) => directive!(out, ".balign {bytes},,{padding}"),
        None => directive!(out, ".balign {bytes}"),
    }
}

/// For each block, whether a branch, jump or table names it.
fn named_blocks(blocks: &Blocks, placed: &[Placed]) -> Vec<bool> {
    let mut named = vec![false; blocks.len()];
    for Placed { block, jump, .. } in placed {
        let block = &blocks[*block];
        let branches = match block.exit() {
            Action::Branch(_) | Action::Call { .. } => &block.successors[..1],
            _ if block.table.is_some() => &block.successors[..],
            _ => &[],
        };
        branches.iter().chain(jump.iter().map(|(_, to)| to)).for_each(|to| named[to.index()] = true);
    }
    named
}

/// The blocks that a table, an address or an exception leads to.
fn landings(blocks: &Blocks, placed: &[Placed]) -> FxHashSet<Block> {
    let reached = |&Placed { block: id, .. }: &Placed| {
        let successors = match blocks[id].exit() {
            Action::Indirect(_) => &blocks[id].successors[..],
            Action::Call { .. } => &blocks[id].successors[..1],
            _ => &[],
        };
        successors.iter().copied().chain((!blocks[id].labels.is_empty()).then_some(id))
    };
    placed.iter().flat_map(reached).collect()
}

struct Printer<'a, 'm> {
    marker: Option<Marker<'m>>,
    unwinder: Option<Unwinder<'m>>,
    listing: Option<&'a mut Vec<Printed>>,
    landing_mark: Option<&'a str>,
    target: &'a Target,
    library: &'a Library,
    symbols: &'a Symbols,
    label_prefix: &'a str,
    evaluator: &'a mut Evaluator,
    out: String,
    /// What [`Symbols::TAKEN`] stands for.
    taken: Block,
}

impl Printer<'_, '_> {
    fn expect_stage(&mut self, instructions: &[Instruction]) {
        if let Some(unwinder) = &mut self.unwinder {
            unwinder.expect_stage(instructions);
        }
    }

    fn mark_landing(&mut self) {
        if let Some(line) = self.landing_mark {
            self.out.extend(["\t", line, "\n"]);
        }
    }

    fn label(&mut self, block: Block) {
        self.out.push_str(self.label_prefix);
        self.number(block.as_u32().into());
    }

    fn number(&mut self, number: i64) {
        self.out.push_str(itoa::Buffer::new().format(number));
    }

    fn tables(&mut self, blocks: &Blocks) {
        // The copies of a block share its table.
        let mut printed = FxHashSet::default();
        for block in blocks.values() {
            let Some(table) = block.table.as_ref().filter(|table| printed.insert(&table.label)) else { continue };
            // With `?` it joins the function's group, if there is one, so the linker keeps or drops both.
            // In a section with other constants, it would keep an unused function alive.
            let bytes = table.bytes;
            let own = if self.target.own_sections.functions { table.label.as_str() } else { "" };
            let _ = writeln!(self.out, "\t.pushsection .rodata{own},\"a?\"\n\t.balign {bytes}\n{}:", table.label);
            for &entry in &table.entries {
                let _ = write!(self.out, "\t.{bytes}byte ");
                self.label(block.successors[entry as usize]);
                if table.relative {
                    self.out.extend([" - ", &table.label]);
                }
                self.out.push('\n');
            }
            self.out.push_str("\t.popsection\n");
        }
    }

    fn instructions(&mut self, instructions: &[Instruction], taken: Block, frequency: f32) -> Result<(), Error> {
        self.taken = taken;
        let mut starts_run = true;
        for instruction in instructions {
            if let Some(unwinder) = &mut self.unwinder {
                unwinder.before(instruction, taken, &mut self.out);
            }
            if let Some(marker) = &mut self.marker {
                marker.mark(instruction, &mut self.out);
            }
            if let Action::Assembly { statement, .. } = instruction.action {
                self.assembly(&self.symbols.statements[statement as usize], &instruction.arguments)?;
            }
            let Some(template) = instruction.template().map(|id| &self.library.instructions[id]) else { continue };
            let start = self.out.len();
            self.out.push('\t');
            self.template(template, &instruction.arguments, instruction.predicated)?;
            if self.out.len() == start + 1 {
                self.out.truncate(start)
            } else {
                self.out.push('\n')
            }
            if let Some(listing) = &mut self.listing
                && let Some(statement) = Statement::of(self.target, instruction)
            {
                listing.push(Printed {
                    statement,
                    text: start..self.out.len(),
                    cause: instruction.cause,
                    frequency,
                    starts_run,
                });
                let may_leave = instruction.predicated && template.ordering == rulec_dsl::Ordering::Writing;
                starts_run = may_leave || instruction.is_call() || starts_run && self.out.len() == start;
            }
            if let Some(unwinder) = &mut self.unwinder {
                unwinder.after(instruction, &mut self.out);
            }
            if instruction.returns_twice() {
                self.mark_landing();
            }
        }
        Ok(())
    }

    fn assembly(&mut self, fragments: &[Fragment], arguments: &[Argument]) -> Result<(), Error> {
        let start = self.out.len();
        self.out.push('\t');
        for fragment in fragments {
            match *fragment {
                Fragment::Text(ref text) => self.out.push_str(text),
                Fragment::Register { position, class, view } => {
                    _ = self.argument(arguments, position, Some(class), view)?
                }
            }
        }
        if self.out.len() == start + 1 {
            self.out.truncate(start)
        } else {
            self.out.push('\n')
        }
        Ok(())
    }

    /// The arguments start with the template's outputs, and may go on past its inputs.
    fn template(&mut self, template: &Template, arguments: &[Argument], predicated: bool) -> Result<(), Error> {
        let (library, first_input) = (self.library, template.outputs.len());
        let position = |input: usize| (0..input).fold(first_input, |at, _| condition::skip(library, arguments, at));
        for piece in &template.syntax {
            let printed = match piece {
                Piece::Text(text) => {
                    self.out.push_str(text);
                    true
                }
                &Piece::Output { index, view } => {
                    self.argument(arguments, index, Some(template.outputs[index].class), view)?
                }
                &Piece::Input { index, view } => {
                    let class = match template.inputs[index].slot {
                        Slot::Held(Form::Register(class)) => Some(class),
                        _ => None,
                    };
                    self.argument(arguments, position(index), class, view)?
                }
                Piece::Predicate => {
                    !predicated || self.argument(arguments, position(template.inputs.len()), None, None)?
                }
                Piece::Computed(body) => {
                    let value =
                        condition::evaluate(self.target, self.evaluator, (template, body), arguments, first_input)?;
                    self.constant(&value)
                }
                Piece::Registers(body, class) => {
                    let mask =
                        condition::evaluate(self.target, self.evaluator, (template, body), arguments, first_input)?;
                    self.register_list(&mask, *class)
                }
            };
            if !printed {
                let message = format!("the syntax of `{}` names something that has no spelling", template.name);
                return Err(Error { rule: Some(template.span), ..Error::new(message) });
            }
        }
        Ok(())
    }

    /// Tells whether the argument has a spelling, as the other printers of values do.
    #[inline(always)]
    fn argument(
        &mut self,
        arguments: &[Argument],
        position: usize,
        class: Option<ClassId>,
        view: Option<usize>,
    ) -> Result<bool, Error> {
        let library = self.library;
        Ok(match (arguments.get(position), class) {
            (Some(Argument::Real(register, _)), Some(class)) => {
                let class = &library.machine.classes[class];
                let names = view.map_or(&class.names, |view| &class.views[view].1);
                names.get(usize::from(register.index)).map(|name| self.out.push_str(name)).is_some()
            }
            (Some(&Argument::Constant(Constant::Bits { width: 2.., value })), _) => {
                self.number(value.into());
                true
            }
            (Some(&Argument::Constant(constant)), _) => {
                self.constant(&self.target.rules.constant_table.value(constant))
            }
            (Some(&Argument::Variant(variant)), _) => {
                self.template(&library.variants[variant].template, &arguments[position + 1..], false)?;
                true
            }
            _ => false,
        })
    }

    fn constant(&mut self, value: &Value) -> bool {
        match value {
            Value::Number(number) => self.number(*number),
            Value::Bits(bits) if bits.width() == 1 => self.number((!bits.is_zero()).into()),
            Value::Bits(bits) => return bits.to_i64().map(|number| self.number(number)).is_some(),
            Value::Unknown { id: Symbols::TAKEN, .. } => self.label(self.taken),
            Value::Unknown { id, .. } => self.out.push_str(self.symbols.spelling(*id)),
            Value::Atom(atom) => self.out.push_str(&self.library.atoms[*atom]),
            Value::Type(ty) => self.out.push_str(&ty.to_string()),
            Value::Numeral(_) | Value::Tuple(_) | Value::Nothing => return false,
        }
        true
    }

    fn register_list(&mut self, mask: &Value, class: ClassId) -> bool {
        let mask = match mask {
            Value::Number(number) => Some(*number as u64),
            _ => mask.bits().and_then(|bits| bits.to_u64()),
        };
        let Some(mask) = mask else { return false };
        let names = self.library.machine.classes[class].names.iter().enumerate();
        for (position, (_, name)) in names.filter(|(index, _)| mask >> index & 1 != 0).enumerate() {
            self.out.extend([if position == 0 { "" } else { ", " }, name]);
        }
        true
    }
}
