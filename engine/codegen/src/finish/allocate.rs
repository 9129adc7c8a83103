//! Register allocation. This is the only module that knows regalloc2.

use super::Blocks;
use super::registers::Registers;
use crate::code::{Access, Action, Argument, Arguments, Code, Instruction, Virtual};
use crate::lists::Lists;
use crate::{Error, Target};
use cranelift_entity::EntityRef;
use regalloc2::{
    Allocation, Block, Edit, Inst, InstOrEdit, InstRange, MachineEnv, Operand, OperandConstraint, OperandKind,
    OperandPos, Output, PReg, PRegSet, RegAllocError, RegClass, RegallocOptions, VReg,
};
use rulec_dsl::{Register, Template};

const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];
/// A block that runs less often than this, for each run of the function, must not make other blocks pay for registers.
const COLD: f32 = 0.02;

#[derive(Default)]
pub struct Allocator {
    context: regalloc2::Ctx,
}

impl Allocator {
    /// Gives the code over real registers, and the size of its spill area. Machine state keeps its virtual registers.
    pub fn run(&mut self, target: &Target, code: &Code, reserved: Registers) -> Result<(Blocks, u32), Error> {
        let problem = Problem::new(target, code, reserved)?;
        let available = Registers::allocatable(target) - reserved;
        // The first use of any other register costs a save and a restore.
        let free = available - Registers::callee_saved(target) - target.link.into();
        let by_class = |set: Registers| [0, 1, 2].map(|bank| set.in_bank(bank).iter().map(physical).collect());
        let machine = MachineEnv {
            preferred_regs_by_class: by_class(free),
            non_preferred_regs_by_class: by_class(available - free),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        let output = match regalloc2::run_with_ctx(&problem, &machine, &options, &mut self.context) {
            Ok(output) => output,
            Err(error) => {
                self.context = regalloc2::Ctx::default();
                return Err(Error::new(match error {
                    RegAllocError::TooManyLiveRegs => "an instruction needs more registers than the target has".into(),
                    _ => format!("the register allocator refused the function: {error}"),
                }));
            }
        };
        if cfg!(debug_assertions) {
            let mut checker = regalloc2::checker::Checker::new(&problem, &machine);
            checker.prepare(output);
            checker.run().map_err(|errors| Error::new(format!("the register allocation is wrong: {errors:?}")))?;
        }
        Ok((problem.apply(code, output)?, output.num_spillslots as u32 * problem.slot_bytes))
    }
}

fn physical(register: Register) -> PReg {
    PReg::new(register.index.into(), CLASSES[usize::from(register.bank)])
}

fn real(register: PReg) -> Register {
    Register { bank: register.class() as u8, index: register.hw_enc() as u8 }
}

/// A function, as regalloc2 reads it.
struct Problem<'a> {
    target: &'a Target,
    code: &'a Code,
    instructions: Lists<&'a Instruction>,
    operands: Lists<Operand>,
    successors: Lists<Block>,
    predecessors: Lists<Block>,
    parameters: Lists<VReg>,
    arguments: Lists<VReg>,
    slot_bytes: u32,
}

impl<'a> Problem<'a> {
    fn new(target: &'a Target, code: &'a Code, reserved: Registers) -> Result<Problem<'a>, Error> {
        let (blocks, instructions) = (code.blocks.len(), code.instruction_count());
        let edges = code
            .blocks
            .iter()
            .flat_map(|(from, block)| block.successors.iter().map(move |to| (to.as_u32(), Block::new(from.index()))));
        let edges: Vec<_> = edges.collect();
        let mut problem = Problem {
            target,
            code,
            instructions: Lists::with_capacity(blocks, instructions),
            operands: Lists::with_capacity(instructions, 3 * instructions),
            successors: Lists::with_capacity(blocks, 2 * blocks),
            predecessors: Lists::dealt(blocks, &edges),
            parameters: Lists::with_capacity(blocks, blocks),
            arguments: Lists::with_capacity(blocks, blocks),
            slot_bytes: target.slot_bytes(),
        };
        let usable = Registers::allocatable(target) - reserved;
        for block in code.blocks.values() {
            problem.instructions.push(&block.instructions);
            problem.successors.push(block.successors.iter().map(|to| Block::new(to.index())));
            problem.parameters.push(block.parameters.iter().filter_map(|&value| allocated(code, value)));
            problem.arguments.push(block.arguments.iter().filter_map(|&value| allocated(code, value)));
            for instruction in &block.instructions {
                problem.add_operands(instruction, usable)?;
            }
        }
        Ok(problem)
    }

    fn add_operands(&mut self, instruction: &Instruction, usable: Registers) -> Result<(), Error> {
        let (code, arguments) = (self.code, &instruction.arguments);
        let operand_at = |position: usize| match arguments[position] {
            Argument::Virtual(value, access) => Some((allocated(code, value)?, access)),
            _ => None,
        };
        let accesses = || (0..arguments.len()).filter_map(operand_at).map(|(_, access)| access);
        let template = instruction.template().map(|template| &self.target.rules.library.instructions[template]);
        let fault = |message: &str| Error { rule: template.map(|template| template.span), ..Error::new(message) };
        let temporaries = template.map_or(0..0, |template| template.results..template.outputs.len());
        // regalloc2 keeps the other inputs apart from only the first tied result.
        let several_ties = accesses().filter(|access| matches!(access, Access::WriteOver(_))).nth(1).is_some();
        let exclusive = several_ties
            || template.is_some_and(Template::reads_late) && !instruction.is_call()
            || matches!(instruction.action, Action::Assembly { exclusive: true, .. });
        if !usable.contains(self.target.frame_pointer)
            && Registers::clobbered_by(self.target, instruction).contains(self.target.frame_pointer)
        {
            return Err(fault("the frame pointer is clobbered, but this function must keep it for its frame"));
        }

        for position in 0..arguments.len() {
            let Some((value, access)) = operand_at(position) else { continue };
            self.operands.items.push(match access {
                _ if position == 1 && matches!(instruction.action, Action::Spill(_) | Action::Reload(_)) => {
                    let (kind, when) = match access.is_write() {
                        true => (OperandKind::Def, OperandPos::Late),
                        false => (OperandKind::Use, OperandPos::Early),
                    };
                    Operand::new(value, OperandConstraint::Stack, kind, when)
                }
                Access::Read if exclusive && !accesses().any(|other| other == Access::WriteOver(position as u8)) => {
                    Operand::reg_use_at_end(value)
                }
                Access::Read => Operand::reg_use(value),
                Access::Write if instruction.action == Action::Define => Operand::any_def(value),
                Access::Write if instruction.action == Action::Copy && operand_at(1).is_some() => {
                    Operand::reg_reuse_def(value, 1)
                }
                Access::Write => Operand::reg_def(value),
                Access::WriteEarly => Operand::reg_def_at_start(value),
                Access::WriteTo(register) if temporaries.contains(&position) => {
                    match accesses().any(|other| other == Access::ReadFrom(register)) {
                        true => Operand::reg_fixed_def(value, physical(register)),
                        false => Operand::reg_fixed_def_at_start(value, physical(register)),
                    }
                }
                Access::ReadFrom(register) | Access::WriteTo(register) if !usable.contains(register) => {
                    return Err(fault("a value is fixed to a register that this function must keep for its frame"));
                }
                Access::ReadFrom(register) => Operand::reg_fixed_use(value, physical(register)),
                Access::WriteTo(register) => Operand::reg_fixed_def(value, physical(register)),
                Access::WriteOver(input) if operand_at(input.into()).is_some() => {
                    Operand::reg_reuse_def(value, (0..input.into()).filter_map(operand_at).count())
                }
                Access::WriteOver(_) => return Err(fault("a result is tied to a register that is never allocated")),
            });
        }
        self.operands.push([]);
        Ok(())
    }

    fn apply(&self, code: &Code, output: &Output) -> Result<Blocks, Error> {
        let mut blocks = Blocks::with_capacity(code.blocks.len());
        for (id, block) in code.blocks.iter() {
            let mut instructions = Vec::with_capacity(block.instructions.len() + 2);
            for step in output.block_insts_and_edits(self, Block::new(id.index())) {
                match step {
                    InstOrEdit::Edit(&Edit::Move { from, to }) => instructions.push(self.transfer(from, to)?),
                    InstOrEdit::Inst(index) => {
                        match (self.instructions.items[index.index()].action, output.inst_allocs(index)) {
                            (Action::Spill(_), &[from, to]) | (Action::Reload(_), &[to, from]) => {
                                instructions.push(self.transfer(from, to)?);
                            }
                            (_, allocations) => instructions.extend(self.assign(index, allocations)),
                        }
                    }
                }
            }
            blocks.push(block.with_instructions(instructions));
        }
        Ok(blocks)
    }

    /// The instruction over its real registers, unless that does nothing.
    fn assign(&self, index: Inst, allocations: &[Allocation]) -> Option<Instruction> {
        let original = self.instructions.items[index.index()];
        if original.action == Action::Define {
            return None;
        }
        let mut instruction = Instruction { arguments: Arguments::from_slice(&original.arguments), ..*original };
        let mut registers = allocations.iter().filter_map(|allocation| allocation.as_reg()).map(real);
        for argument in &mut instruction.arguments {
            let Argument::Virtual(value, access) = *argument else { continue };
            *argument = match self.code.banks[value].and_then(|_| registers.next()) {
                Some(register) => Argument::Real(register, access),
                // State loses its name, so that instructions that print alike are equal.
                None => Argument::Virtual(Virtual::new(0), access),
            };
        }
        instruction.as_copy().is_none_or(|(to, from)| to != from).then_some(instruction)
    }

    fn transfer(&self, from: Allocation, to: Allocation) -> Result<Instruction, Error> {
        let offset = |slot: Allocation| slot.index() as u32 * self.slot_bytes;
        Ok(match (from.as_reg().map(real), to.as_reg().map(real)) {
            (Some(from), Some(to)) => Instruction::copy(to, from),
            (Some(from), None) => Instruction::new(Action::Spill(offset(to)), [Argument::Real(from, Access::Read)]),
            (None, Some(to)) => Instruction::new(Action::Reload(offset(from)), [Argument::Real(to, Access::Write)]),
            // regalloc2 routes these through a register itself, and frees one if it must.
            (None, None) => return Err(Error::new("the register allocator asked for a move between two spill slots")),
        })
    }
}

/// Machine state is not allocated.
fn allocated(code: &Code, value: Virtual) -> Option<VReg> {
    Some(VReg::new(value.index(), CLASSES[usize::from(code.banks[value]?)]))
}

impl regalloc2::Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.instructions.items.len()
    }

    fn num_blocks(&self) -> usize {
        self.code.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let range = self.instructions.range(block.index());
        InstRange::new(Inst::new(range.start), Inst::new(range.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        self.successors.get(block.index())
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        self.parameters.get(block.index())
    }

    fn is_ret(&self, index: Inst) -> bool {
        matches!(self.instructions.items[index.index()].action, Action::Return | Action::Unreachable)
    }

    fn is_branch(&self, index: Inst) -> bool {
        matches!(self.instructions.items[index.index()].action, Action::Jump | Action::Branch(_) | Action::Indirect(_))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        self.arguments.get(block.index())
    }

    fn inst_operands(&self, index: Inst) -> &[Operand] {
        self.operands.get(index.index())
    }

    fn inst_clobbers(&self, index: Inst) -> PRegSet {
        let instruction = self.instructions.items[index.index()];
        let clobbered = Registers::clobbered_by(self.target, instruction);
        if clobbered.is_empty() {
            return PRegSet::empty();
        }
        let results = instruction.virtuals().filter_map(|(_, access)| match access {
            Access::WriteTo(register) => Some(register),
            _ => None,
        });
        (clobbered - results.collect()).iter().map(physical).collect()
    }

    fn num_vregs(&self) -> usize {
        self.code.banks.len()
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        self.target.banks.get(class as usize).map_or(1, |bank| (bank.ty.bytes() / self.slot_bytes) as usize)
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.code.blocks[EntityRef::new(block.index())].frequency < COLD
    }
}
