//! The walk over a function of the IR. It visits the blocks in reverse postorder, and hands each instruction to the
//! module whose job it is.

use crate::abi::{self, Interface};
use crate::anchors::Anchors;
use crate::builder::{Builder, Hooks, Scalars};
use crate::control::{self, ShortCircuits, Successors};
use crate::describe::Wanted;
use crate::error::{Result, unsupported};
use crate::exception::{self, Pads};
use crate::indexes::{self, Displaced};
use crate::induction::Induction;
use crate::input::Input;
use crate::legalize::pieces::{self, Runs, Strides};
use crate::legalize::{division, library, memory, operation};
use crate::skeleton::Skeleton;
use crate::vocabulary::Vocabulary;
use crate::written::Rewritten;
use crate::{Order, assembly, atomic, intrinsic, stack};
use rulec_ir::{self as ir, Kind};
use rulec_machine::module::Context;
use rulec_rewrite::{Graph, Id, Node, SharedMemo};
use smallvec::smallvec;

const HOOKS: Hooks = Hooks { fallback, last_resort, call_routine: abi::call_routine };

pub fn translate<'t>(
    context: &Context<'t>,
    vocabulary: &Vocabulary<'t>,
    &Order { function, ref described, provisions }: &Order,
    memo: &SharedMemo,
) -> Result<(Graph<'t>, Skeleton, Option<Wanted>)> {
    let (input, cfg) = (Input::new(context, vocabulary, function), function.cfg());
    let mut outgoing = 0;
    loop {
        let mut builder = Builder::new(&input, &cfg, HOOKS, memo.clone());
        let walked = Translator::new(&input, &cfg).run(&mut builder, outgoing, provisions.spill_room);
        walked.map_err(|error| error.at(context.module.globals[function.global].span.start))?;
        // Library calls appear only as the graph is built, so they can outgrow an area that has locals above it.
        match builder.frame.outgrown() {
            Some(needed) => outgoing = needed,
            None => {
                let wanted = described.as_ref().map(|values| Wanted::new(&builder, values));
                let (graph, skeleton) = builder.finish();
                return Ok((graph, skeleton, wanted));
            }
        }
    }
}

/// What the modules remember from one instruction to the next.
struct Translator {
    interface: Interface,
    induction: Induction,
    displaced: Displaced,
    anchors: Anchors,
    strides: Strides,
    runs: Runs,
    rewritten: Rewritten,
    pads: Pads,
}

impl Translator {
    fn new(input: &Input, cfg: &ir::Cfg<ir::Block>) -> Self {
        Translator {
            interface: Interface::default(),
            induction: Induction::new(input, cfg),
            displaced: Displaced::default(),
            anchors: Anchors::new(input, cfg),
            strides: Strides::default(),
            runs: Runs::default(),
            rewritten: Rewritten::new(input.function),
            pads: Pads::default(),
        }
    }

    fn run(&mut self, builder: &mut Builder, outgoing: u32, spill_room: u32) -> Result {
        let input = builder.input;
        stack::lay_out_frame(builder, outgoing, spill_room)?;
        self.displaced = indexes::find_displacements(input);
        while let Some(block) = builder.begin_next_source_block() {
            if block == ir::Block::ENTRY {
                self.interface.receive_arguments(builder)?;
                stack::set_canary(builder)?;
            }
            self.induction.begin_header(builder, block);
            let branching = control::short_circuits(input, block);
            for &instruction in &input.function[block].instructions {
                if !branching.contains(&instruction) {
                    let offset = input.function[instruction].span.start;
                    builder.graph.set_origin(offset);
                    self.instruction(builder, block, instruction, &branching).map_err(|error| error.at(offset))?;
                }
            }
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        builder: &mut Builder,
        block: ir::Block,
        instruction: ir::Instruction,
        branching: &ShortCircuits,
    ) -> Result {
        let input = builder.input;
        let data = &input.function[instruction];
        (builder.blocks.source, builder.rule_applied) = (Some(instruction), false);
        self.strides.pass(data.kind);
        if let Kind::Load(access) = data.kind
            && let Some(lanes) = self.strides.load_interleaved(builder, instruction, access)?
        {
            builder.values.define(instruction, &lanes);
            return Ok(());
        }
        let whole = match data.kind {
            Kind::GetElementPtr { .. } | Kind::ICmp(_)
                if let Some(reduced) = self.induction.replacement(builder, &self.runs, instruction)? =>
            {
                Some(reduced)
            }
            Kind::GetElementPtr { .. } if let Some(near) = self.anchors.address(builder, block, instruction)? => {
                Some(near)
            }
            Kind::GetElementPtr { .. } => self.displaced.displaced_address(builder, instruction)?,
            _ => builder.lower_as_written(&self.rewritten, data)?,
        };
        let pieces = match whole {
            Some(whole) => (builder.graph.ty(whole).lanes > 1).then(|| smallvec![whole]),
            None => pieces::vector_instruction(builder, &mut self.runs, data)?.map(|vector| vector.pieces),
        };
        if let Some(pieces) = pieces {
            pieces.iter().for_each(|&piece| builder.graph.note_uses(piece, input.uses[instruction]));
            builder.values.define_pieces(ir::Value::Instruction(instruction), &pieces);
            self.rewritten.note(instruction, data, builder.rule_applied);
            return Ok(());
        }
        let mut landing = None;
        let scalars = match data.kind {
            _ if let Some(whole) = whole => smallvec![whole],
            _ if let Some(scalars) = pieces::vector_consumer(builder, &mut self.runs, data)? => scalars,
            Kind::Phi => control::phi_parameters(builder, instruction)?,
            Kind::Alloca { .. } if builder.values.is_local(instruction) || input.uses[instruction] == 0 => {
                return Ok(());
            }
            Kind::Alloca { .. } => stack::allocate_dynamically(builder, data)?,
            Kind::Load(access) if access.ordering.is_some() => atomic::atomic_load(builder, data, access)?,
            Kind::Store(access) if access.ordering.is_some() => return atomic::atomic_store(builder, data, access),
            Kind::Load(access) => memory::load_instruction(builder, data, access)?,
            Kind::Store(access) => return memory::store_instruction(builder, data, access),
            Kind::Fence { ordering, scope } => {
                atomic::fence_instruction(builder, ordering, scope);
                return Ok(());
            }
            Kind::CmpXchg { access, failure, .. } => atomic::compare_and_exchange(builder, data, access, failure)?,
            Kind::AtomicRmw { operator, access } => atomic::read_modify_write(builder, data, operator, access)?,
            Kind::Call(call) if let Some(result) = intrinsic::builtin_call(builder, data, &input.pools[call])? => {
                smallvec![result]
            }
            Kind::Call(call)
                if self.interface.tail_call(
                    builder,
                    block,
                    instruction,
                    &input.pools[call],
                    stack::check_canary,
                )? =>
            {
                return Ok(());
            }
            Kind::Invoke(_) if input.called_assembly(data).is_some() => {
                return unsupported("inline assembly that may unwind");
            }
            Kind::Invoke(call) if input.called_intrinsic(data).is_none() => {
                stack::check_canary_before(builder, data)?;
                let (results, own) = self.pads.invoke(builder, data, &input.pools[call])?;
                landing = Some(own);
                results
            }
            Kind::Call(call) | Kind::Invoke(call) => self.call(builder, data, &input.pools[call])?,
            Kind::LandingPad { .. } => exception::landing_pad(builder, data)?,
            Kind::VaArg => abi::next_variadic_argument(builder, data)?,
            kind if kind.is_terminator() || kind.is_exception_pad() => {
                return self.terminator(builder, block, instruction, branching);
            }
            kind => operation::translate(builder, kind, data.flags, data.ty, &data.operands)?,
        };
        scalars.iter().for_each(|&scalar| builder.graph.note_uses(scalar, input.uses[instruction]));
        if matches!(data.kind, Kind::Phi | Kind::Load(_))
            || data.kind.as_call().is_some() && input.called_intrinsic(data).is_none()
        {
            builder.describe(ir::Value::Instruction(instruction), &scalars);
        }
        self.rewritten.note(instruction, data, builder.rule_applied);
        builder.values.define(instruction, &scalars);
        pieces::assemble(builder, ir::Value::Instruction(instruction), &scalars);
        if let Kind::Invoke(_) = data.kind {
            self.terminator(builder, block, instruction, branching)?;
        }
        if let Some(landing) = landing {
            exception::land(builder, &Successors::new(block, &self.induction, &self.runs), landing, data.blocks[1])?;
        }
        Ok(())
    }

    fn call(&self, builder: &mut Builder, data: &ir::InstructionData, call: &ir::CallData) -> Result<Scalars> {
        if let Some(intrinsic) = builder.input.called_intrinsic(data) {
            intrinsic::translate(builder, &self.interface, intrinsic, data, call)
        } else if let Some(assembly) = builder.input.called_assembly(data) {
            assembly::inline_assembly(builder, assembly, data, call)
        } else {
            stack::check_canary_before(builder, data)?;
            abi::call(builder, data, call, None)
        }
    }

    /// Ends a block. Of an invoke, only the edge along which it returns is left.
    fn terminator(
        &self,
        builder: &mut Builder,
        block: ir::Block,
        instruction: ir::Instruction,
        branching: &ShortCircuits,
    ) -> Result {
        let data = &builder.input.function[instruction];
        let successors = &mut Successors::new(block, &self.induction, &self.runs);
        match data.kind {
            Kind::Ret => {
                stack::check_canary(builder)?;
                self.interface.return_value(builder, data.operands.first().copied())?
            }
            Kind::Resume => exception::resume(builder, data)?,
            Kind::Br | Kind::Invoke(_) => {
                let edge = successors.edge(builder, data.blocks[0])?;
                builder.blocks.jump(edge);
            }
            Kind::CondBr => control::conditional_branch(builder, successors, data, branching)?,
            Kind::Switch => control::lower_switch(builder, successors, data)?,
            Kind::IndirectBr => control::computed_goto(builder, successors, data)?,
            Kind::Unreachable => {}
            Kind::CallBr(call) => {
                assembly::jumping_assembly(builder, successors, instruction, &builder.input.pools[call])?
            }
            kind => return exception::funclets(kind),
        }
        successors.fill_detours(builder)
    }
}

fn fallback(builder: &mut Builder, node: &Node) -> Option<Id> {
    library::call_for_operation(builder, node)
        .or_else(|| library::call_for_soft_float(builder, node))
        .or_else(|| division::divide_in_loop(builder, node))
}

fn last_resort(builder: &mut Builder, node: &Node) -> Option<Id> {
    pieces::search_for_shuffle(builder, node)
        .or_else(|| pieces::scalarise(builder, node))
        .or_else(|| library::call_fallback(builder, node))
}
