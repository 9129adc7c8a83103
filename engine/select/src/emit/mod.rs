//! Selects instructions for a skeleton, and places them where the input computed their values.

mod flow;
mod instruction;
mod request;
mod tile;

pub use request::Requests;

use crate::describe::{self, Wanted};
use crate::skeleton::{Assembly, Block, BlockData, Bound, Call, Exit, Manner, Skeleton, Source, Step};
use crate::vocabulary::Vocabulary;
use rulec_dsl::{InstructionId, Register};
use rulec_ir::Cfg;
use rulec_machine::analysis::Flow;
use rulec_machine::{Access, Action, Argument, Arguments, Code, Instruction, MachineBlock, Virtual};
use rulec_rewrite::{Graph, Id, Selection, Usage};
use rulec_target::{Error, Target};
use tile::Emitter;

/// A function whose graph is covered with tiles.
pub struct Covered<'t> {
    graph: Graph<'t>,
    skeleton: Skeleton,
    flow: Flow,
    selection: Selection,
}

pub fn cover(mut graph: Graph, mut skeleton: Skeleton) -> Result<Covered, Error> {
    flow::split_edges(&mut skeleton);
    let successors = |block| skeleton.blocks[Block::from_u32(block)].edges.iter().map(|edge| edge.target.as_u32());
    let flow = Flow::new(Cfg::from_successors(skeleton.blocks.len(), successors));
    let usage = usage(&graph, &skeleton, &flow);
    let selection = Selection::new(&mut graph, &usage)?;
    Ok(Covered { graph, skeleton, flow, selection })
}

pub fn emit(target: &Target, covered: Covered, described: Option<(&Vocabulary, Wanted)>) -> Result<Code, Error> {
    let Covered { graph, mut skeleton, flow, selection } = covered;
    let mut blocks = flow::blocks(&flow, &mut skeleton);
    let mut emitter = Emitter::new(target, &graph, &selection, Some(&flow.dominators));
    emitter.special = (!target.general_stack_pointer).then_some(target.stack_pointer);
    emitter.built = described.is_some().then(Vec::new);
    // What machine state holds at the end of each block, as a range of these.
    let (mut states, mut exits) = (Vec::new(), vec![0..0; blocks.len()]);
    for &index in flow.dominators.preorder() {
        let block = Block::from_u32(index);
        let state = match flow.cfg.predecessors(index) {
            [only] => &states[exits[*only as usize].clone()],
            _ => &[],
        };
        emitter.start_block(index, state);
        emitter.block(&skeleton, &skeleton.blocks[block], &mut blocks[block])?;
        if blocks[block].successors.iter().any(|to| flow.cfg.predecessors(to.as_u32()).len() == 1) {
            exits[index as usize] = states.len()..states.len() + emitter.state.len();
            states.extend_from_slice(&emitter.state);
        }
    }
    let described = described.map(|(vocabulary, wanted)| {
        let registers = emitter.registers();
        (wanted.terms(target, vocabulary, &graph, &skeleton, &registers), registers)
    });
    let banks = emitter.banks;
    let mut code = Code::new(blocks, banks, skeleton.frame, skeleton.symbols, flow);
    code.compares_labels = skeleton.compares_labels;
    code.locals = skeleton.blocks.values().flat_map(|block| &block.locals).copied().collect();
    if let Some((mut terms, registers)) = described {
        describe::note_arguments(&mut terms, &code, &registers);
        code.terms = Some(Box::new(terms));
    }
    Ok(code)
}

fn usage(graph: &Graph, skeleton: &Skeleton, flow: &Flow) -> Usage {
    let mut usage = Usage::default();
    for &index in flow.cfg.reverse_postorder() {
        let block = &skeleton.blocks[Block::from_u32(index)];
        usage.start_block(flow.loops.node_depth(index));
        for (step, _) in skeleton.steps_of(block) {
            match step {
                Step::Compute(id) => {
                    usage.define(graph, *id);
                    continue;
                }
                Step::Call(call) => use_in_call(&mut usage, graph, call),
                Step::Assembly(assembly) => {
                    let inputs = assembly.registers.iter().filter(|(_, access)| !access.is_write());
                    inputs.for_each(|(id, _)| usage.require(*id));
                }
                Step::WriteRegister((id, _)) => usage.require(*id),
                Step::Receive(_) | Step::Incoming { .. } | Step::ReadRegister(_) => {}
            }
            usage.barrier();
        }
        match &block.exit {
            Exit::Branch(operation) | Exit::Indirect { operation, .. } => usage.define(graph, *operation),
            Exit::Invoke(call) => {
                use_in_call(&mut usage, graph, call);
                usage.barrier();
            }
            Exit::Return(values) => values.iter().for_each(|(id, _)| usage.require(*id)),
            Exit::Jump | Exit::Unreachable => {}
        }
        block.edges.iter().flat_map(|edge| &edge.arguments).flatten().for_each(|id| usage.require(*id));
    }
    usage
}

fn use_in_call(usage: &mut Usage, graph: &Graph, call: &Call) {
    usage.define(graph, call.operation);
    call.arguments.iter().for_each(|(id, _)| usage.require(*id));
}

impl Emitter<'_> {
    fn block(&mut self, skeleton: &Skeleton, data: &BlockData, block: &mut MachineBlock) -> Result<(), Error> {
        block.parameters = data.parameters.iter().map(|id| self.opaque(*id)).collect();
        for (step, source) in skeleton.steps_of(data) {
            let first = self.instructions.len();
            self.step(step)?;
            self.attribute(first, *source);
        }
        let first = self.instructions.len();
        match &data.exit {
            Exit::Jump => {
                let edge = &data.edges[0];
                for (argument, parameter) in edge.arguments.iter().zip(&skeleton.blocks[edge.target].parameters) {
                    block.arguments.push(match argument {
                        Some(id) => self.value(*id)?,
                        None => self.undefined(*parameter),
                    });
                }
                self.push(Action::Jump, []);
            }
            Exit::Branch(operation) => self.transfer(*operation, Action::Branch)?,
            Exit::Indirect { operation, .. } => self.transfer(*operation, Action::Indirect)?,
            Exit::Invoke(call) => self.call(call)?,
            Exit::Return(values) => {
                let values = self.read_from(values)?;
                self.push(Action::Return, values);
            }
            Exit::Unreachable => self.push(Action::Unreachable, []),
        }
        self.attribute(first, data.source);
        block.instructions = self.instructions.drain(..).collect();
        Ok(())
    }

    /// Notes where the instructions from `first` on come from.
    fn attribute(&mut self, first: usize, source: Source) {
        self.instructions[first..].iter_mut().for_each(|instruction| instruction.note.source = source);
    }

    fn step(&mut self, step: &Step) -> Result<(), Error> {
        match step {
            Step::Compute(id) => self.compute(*id)?,
            Step::Receive(values) => {
                let values = self.write_to(values);
                self.push(Action::Define, values);
            }
            Step::Call(call) => self.call(call)?,
            Step::Assembly(assembly) => self.assembly(assembly)?,
            &Step::Incoming { value, offset, load } => {
                let (action, result) =
                    (Action::Incoming { offset, load: load.then(|| self.graph.ty(value)) }, self.opaque(value));
                self.instructions.push(Instruction::new(action, [Argument::Virtual(result, Access::Write)]));
            }
            &Step::ReadRegister((value, register)) => {
                let arguments =
                    [Argument::Virtual(self.opaque(value), Access::Write), Argument::Real(register, Access::Read)];
                self.push(Action::Copy, arguments);
            }
            &Step::WriteRegister((value, register)) => {
                let arguments =
                    [Argument::Real(register, Access::Write), Argument::Virtual(self.value(value)?, Access::Read)];
                self.push(Action::Copy, arguments);
            }
        }
        Ok(())
    }

    /// Adds an instruction that stays.
    fn push(&mut self, action: Action, arguments: impl IntoIterator<Item = Argument>) {
        self.instructions.push(Instruction { keep: true, ..Instruction::new(action, arguments) });
    }

    fn undefined(&mut self, parameter: Id) -> Virtual {
        let parameter = self.opaque(parameter);
        let register = self.banks.push(self.banks[parameter]);
        self.instructions.push(Instruction::new(Action::Define, [Argument::Virtual(register, Access::Write)]));
        register
    }

    /// The part of a register that a value starts, if the value lives in a narrower bank.
    fn holder(&self, value: Id, register: Register) -> Register {
        let machine = &self.library.machine;
        let bank = machine.home(self.graph.ty(value)).and_then(|class| machine.classes[class].bank);
        bank.and_then(|bank| self.target.registers.aligned(register, bank)).unwrap_or(register)
    }

    fn read_from(&mut self, values: &[Bound]) -> Result<Arguments, Error> {
        values
            .iter()
            .map(|(id, register)| {
                Ok(Argument::Virtual(self.value(*id)?, Access::ReadFrom(self.holder(*id, *register))))
            })
            .collect()
    }

    fn write_to(&mut self, values: &[Bound]) -> Arguments {
        values
            .iter()
            .map(|(id, register)| Argument::Virtual(self.opaque(*id), Access::WriteTo(self.holder(*id, *register))))
            .collect()
    }

    fn call(&mut self, call: &Call) -> Result<(), Error> {
        let mut values = self.read_from(&call.arguments)?;
        let Manner { returns_twice, tail, landing } = call.manner;
        let handler = landing.map(|landing| landing.handler).into();
        self.transfer(call.operation, |instruction| Action::Call { instruction, returns_twice, tail, handler })?;
        values.extend(self.write_to(&call.results));
        // One virtual register is a result on the edge that returns, and the exception on the other.
        for (id, register) in landing.iter().flat_map(|landing| landing.received) {
            let is_there =
                |own: &&Argument| matches!(own, Argument::Virtual(_, Access::WriteTo(to)) if *to == register);
            match values.iter().find(is_there) {
                Some(&Argument::Virtual(shared, _)) => self.bind(id, Argument::Virtual(shared, Access::Read)),
                _ => values.extend(self.write_to(&[(id, register)])),
            }
        }
        if let Some(last) = self.instructions.last_mut() {
            last.arguments.extend_from_slice(&values);
        }
        self.state.clear();
        self.forget_constants();
        Ok(())
    }

    fn assembly(&mut self, assembly: &Assembly) -> Result<(), Error> {
        let mut arguments = Vec::new();
        for &(id, access) in &assembly.registers {
            arguments
                .push(Argument::Virtual(if access.is_write() { self.opaque(id) } else { self.value(id)? }, access));
        }
        let operands = arguments.len() as u16;
        arguments.extend(assembly.clobbers.iter().map(|&register| Argument::Real(register, Access::WriteEarly)));
        for (position, (&within, &(id, access))) in (0..=u8::MAX).zip(assembly.within.iter().zip(&assembly.registers)) {
            let machine = &self.library.machine;
            let count = machine.home(self.graph.ty(id)).map_or(64, |class| machine.classes[class].names.len());
            let is_fixed = matches!(access, Access::ReadFrom(_) | Access::WriteTo(_));
            let excluded = if is_fixed { 0 } else { !within & u64::MAX >> (64 - count) };
            let halves =
                [0, 32].map(|first| (first, (excluded >> first) as u32)).into_iter().filter(|(_, set)| *set != 0);
            arguments.extend(halves.map(|(first, set)| Argument::Excluded { position, first, set: set.to_le_bytes() }));
        }
        let &Assembly { statement, bytes, exclusive, .. } = assembly;
        self.push(Action::Assembly { statement, bytes, exclusive, operands }, arguments);
        self.state.clear();
        Ok(())
    }

    /// Emits an operation that passes control, which the last of its instructions does.
    fn transfer(&mut self, operation: Id, action: impl FnOnce(InstructionId) -> Action) -> Result<(), Error> {
        let first = self.instructions.len();
        self.compute(operation)?;
        match self.instructions[first..].last_mut() {
            Some(last) if let Action::Plain(instruction) = last.action => last.action = action(instruction),
            _ => return Err(Error::new(format!("`{}` lowers to no instruction", self.graph.describe(operation, 1)))),
        }
        Ok(())
    }
}
