//! Translates a function of the IR into an e-graph of scalar operations and a skeleton of its control flow.
//!
//! Pointers become integers, and an aggregate becomes a list of scalars, as does a vector that is not in
//! [pieces]. A scalar of an illegal type stays
//! whole in the graph, and is taken apart only where it crosses an edge or a call.

#[path = "assembly/mod.rs"]
mod assembly;
#[path = "atomic.rs"]
mod atomic;
#[path = "legalize/bits.rs"]
mod bits;
#[path = "builder/blocks.rs"]
mod blocks;
#[path = "control/branch.rs"]
mod branch;
#[path = "abi/call.rs"]
mod call;
#[path = "abi/entry.rs"]
mod entry;
#[path = "builder/frame.rs"]
mod frame;
#[path = "indexes.rs"]
mod indexes;
#[path = "induction/mod.rs"]
mod induction;
#[path = "legalize/operation.rs"]
mod instruction;
#[path = "intrinsic/mod.rs"]
mod intrinsic;
#[path = "legalize/library.rs"]
mod library;
#[path = "stack/lifetimes.rs"]
mod lifetimes;
#[path = "legalize/memory.rs"]
mod memory;
#[path = "control/phi.rs"]
mod phi;
#[path = "legalize/pieces/mod.rs"]
mod pieces;
#[path = "abi/reference.rs"]
mod reference;
#[path = "abi/signature.rs"]
mod signature;
#[path = "control/switch.rs"]
mod switch;
#[path = "abi/tail.rs"]
mod tail;
#[path = "legalize/thread_local.rs"]
mod thread_local;
#[path = "input/types.rs"]
mod types;
#[path = "legalize/value.rs"]
mod value;
#[path = "abi/variadic.rs"]
mod variadic;
#[path = "legalize/vector.rs"]
mod vector;
#[path = "vocabulary/mod.rs"]
mod vocabulary;
#[path = "written.rs"]
mod written;

pub use vocabulary::Vocabulary;

use crate::skeleton::{Skeleton, Step};
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Opcode, RuleId, Type};
use rulec_ir::{self as ir, IntPredicate};
use rulec_machine::Symbols;
use rulec_machine::module::Context;
use rulec_rewrite::{Builder, Graph, Id, Node, Subnormals};
use rulec_target::Error;
use rulec_target::Target;
use smallvec::SmallVec;
use std::fmt::Display;

type Result<T = ()> = std::result::Result<T, Error>;

/// The scalars of one value of the IR, in the order of their addresses.
type Scalars = SmallVec<[Id; 4]>;

pub fn translate<'t>(
    context: &Context<'t>,
    vocabulary: &Vocabulary<'t>,
    function: &ir::Function,
) -> Result<(Graph<'t>, Skeleton)> {
    let mut outgoing = 0;
    loop {
        let mut translator = Translator::new(context, vocabulary, function);
        translator.run(outgoing).map_err(|error| error.at(context.module.globals[function.global].span.start))?;
        // Library calls appear only as the graph is built, so they can outgrow an area that has locals above it.
        match translator.frame.outgrown() {
            Some(needed) => outgoing = needed,
            None => return Ok(translator.finish()),
        }
    }
}

fn unsupported<T>(what: impl Display) -> Result<T> {
    Err(Error::new(format!("{what} is not supported")))
}

struct Translator<'f, 't> {
    context: &'f Context<'t>,
    vocabulary: &'f Vocabulary<'t>,
    operations: &'f vocabulary::Operations,
    module: &'t ir::Module,
    pools: &'t ir::Pools,
    layout: &'f ir::DataLayout,
    target: &'t Target,
    function: &'f ir::Function,
    /// The integer type that pointers become.
    address: Type,
    graph: Graph<'t>,
    symbols: Symbols,
    blocks: blocks::Blocks,
    frame: frame::FrameBuilder,
    values: value::Values,
    interface: entry::Interface,
    induction: induction::Induction,
    displaced: indexes::Displaced,
    wide_phis: phi::WidePhis,
    float_vectors: pieces::FloatVectors,
    strides: pieces::Strides,
    runs: pieces::Runs,
    rewritten: written::Rewritten,
    uses: SecondaryMap<ir::Instruction, u32>,
}

impl<'t> Builder<'t> for Translator<'_, 't> {
    fn graph(&mut self) -> &mut Graph<'t> {
        &mut self.graph
    }

    fn place(&mut self, id: Id) {
        self.step(Step::Compute(id));
    }

    fn fallback(&mut self, node: &Node) -> Option<Id> {
        self.call_for_operation(node).or_else(|| self.call_for_soft_float(node)).or_else(|| self.divide_in_loop(node))
    }

    fn last_resort(&mut self, node: &Node) -> Option<Id> {
        self.search_for_shuffle(node).or_else(|| self.scalarise(node)).or_else(|| self.call_fallback(node))
    }

    fn applies(&mut self, _: RuleId) {
        self.rewritten.is_current = true;
    }
}

impl<'f, 't> Translator<'f, 't> {
    fn new(context: &'f Context<'t>, vocabulary: &'f Vocabulary<'t>, function: &'f ir::Function) -> Self {
        let (module, target) = (context.module, context.target);
        let mut uses = SecondaryMap::with_capacity(function.instructions.len());
        let operands = function.placed_instructions().flat_map(|(_, placed)| &function[placed].operands);
        operands.filter_map(|operand| operand.as_instruction()).for_each(|used| uses[used] += 1);
        let (cfg, mut graph) = (function.cfg(), Graph::new(&target.rules));
        graph.reserve(2 * function.instructions.len());
        graph.subnormals = Subnormals::of(module, function);
        Translator {
            context,
            vocabulary,
            operations: &vocabulary.operations,
            module,
            pools: &module.pools,
            layout: context.layout,
            target,
            function,
            address: target.machine().address(),
            graph,
            symbols: Symbols::default(),
            blocks: blocks::Blocks::new(&cfg),
            induction: induction::Induction::new(module, function, &cfg, &uses),
            displaced: indexes::Displaced::default(),
            frame: frame::FrameBuilder::default(),
            values: value::Values::default(),
            interface: entry::Interface::default(),
            float_vectors: pieces::FloatVectors::default(),
            strides: pieces::Strides::default(),
            runs: pieces::Runs::default(),
            wide_phis: phi::WidePhis::new(function),
            rewritten: written::Rewritten::default(),
            uses,
        }
    }

    fn run(&mut self, outgoing: u32) -> Result {
        self.lay_out_frame(outgoing)?;
        self.displaced = self.find_displacements();
        while let Some(block) = self.begin_next_source_block() {
            if block == ir::Block::ENTRY {
                self.receive_arguments()?;
            }
            self.begin_steppers(block);
            let branching = self.short_circuits(block);
            for &instruction in &self.function[block].instructions {
                if !branching.contains(&instruction) {
                    let offset = self.function[instruction].span.start;
                    self.graph.set_origin(offset);
                    self.instruction(block, instruction, &branching).map_err(|error| error.at(offset))?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> (Graph<'t>, Skeleton) {
        self.label_remaining_blocks();
        self.graph.note_labels(|| self.values.labels(self.function));
        let frame = self.frame.finish(self.target.stack_alignment);
        (self.graph, Skeleton { blocks: self.blocks.finish(), frame, symbols: self.symbols })
    }

    fn build(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::new(opcode, ty, operands))
    }

    fn build_flagged(&mut self, opcode: Opcode, flags: ir::Flags, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::new(opcode, ty, operands).with_flags(self.vocabulary.flags(opcode, flags)))
    }

    /// An operation whose result has the type of its operands.
    fn binary(&mut self, opcode: Opcode, left: Id, right: Id) -> Id {
        self.build(opcode, self.graph.ty(left), &[left, right])
    }

    fn with_number(&mut self, opcode: Opcode, left: Id, right: i64) -> Id {
        let right = self.graph.number(self.graph.ty(left), right);
        self.binary(opcode, left, right)
    }

    fn offset(&mut self, base: Id, offset: i64) -> Id {
        if offset == 0 { base } else { self.with_number(self.operations.add, base, offset) }
    }

    fn compare(&mut self, predicate: IntPredicate, left: Id, right: Id) -> Id {
        let predicate = self.graph.constant(Type::ATOM, self.vocabulary.predicate(predicate));
        self.build(self.operations.icmp, Type::BOOL, &[predicate, left, right])
    }

    fn compare_with_number(&mut self, predicate: IntPredicate, left: Id, right: i64) -> Id {
        let right = self.graph.number(self.graph.ty(left), right);
        self.compare(predicate, left, right)
    }

    fn select(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        self.build(self.operations.select, self.graph.ty(if_true), &[condition, if_true, if_false])
    }

    /// The unsigned value of a class that is a constant.
    fn known(&self, id: Id) -> Option<u64> {
        self.graph.value(id)?.bits()?.to_u64()
    }
}
