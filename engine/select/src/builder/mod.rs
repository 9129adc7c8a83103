//! What a function is translated into, and the elementary ways to add to it: the e-graph, the blocks, the frame and
//! the symbols.
//!
//! The graph expands an operation by the target's rules as it is added. So any type may be built here, and what no rule
//! takes is handed to the [hooks](Hooks).

mod blocks;
mod cast;
mod descent;
mod frame;
mod memory;
mod symbols;
mod values;

pub(crate) use blocks::{RARE_AGAINST, edge_to};
pub(crate) use cast::Extension;
pub(crate) use descent::descend_to;
pub(crate) use frame::{FrameObject, LARGEST_FRAME};
pub(crate) use memory::MemoryRef;
pub(crate) use values::Definition;

use crate::input::Input;
use crate::skeleton::{Skeleton, Step};
use crate::vocabulary::{Operations, Vocabulary};
use blocks::Blocks;
use frame::FrameBuilder;
use rulec_dsl::{Bits, Opcode, RuleId, Type};
use rulec_ir::{self as ir, IntPredicate};
use rulec_machine::Symbols;
use rulec_rewrite::{Builder as _, Graph, Id, Node, SharedMemo, Subnormals};
use rulec_target::{Routine, Target};
use smallvec::SmallVec;
use values::Values;

/// The scalars of one value of the IR, in the order of their addresses.
pub(crate) type Scalars = SmallVec<[Id; 4]>;

/// An operation that makes a call, and the symbol that it takes.
pub(crate) type Callee<'a> = (Opcode, &'a str);

/// The only calls that go upward. Any operation may turn out to need a library routine or a search over permutes, and
/// both of those build operations in turn.
#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    /// See [`rulec_rewrite::Builder::fallback`].
    pub fallback: fn(&mut Builder, &Node) -> Option<Id>,
    /// See [`rulec_rewrite::Builder::last_resort`].
    pub last_resort: fn(&mut Builder, &Node) -> Option<Id>,
    /// See [`Builder::call_routine`].
    pub call_routine: fn(&mut Builder, Callee, Type, Scalars) -> Option<Id>,
}

/// One attempt to translate a function.
pub(crate) struct Builder<'f, 't> {
    pub input: &'f Input<'f, 't>,
    /// These four are the input's, kept at hand because nearly every operation is built from them.
    pub vocabulary: &'f Vocabulary<'t>,
    pub operations: &'f Operations,
    pub target: &'t Target,
    pub address: Type,
    pub graph: Graph<'t>,
    pub symbols: Symbols,
    pub blocks: Blocks,
    pub frame: FrameBuilder,
    pub values: Values,
    /// A rule has replaced something since this was last cleared.
    pub rule_applied: bool,
    hooks: Hooks,
}

impl<'t> rulec_rewrite::Builder<'t> for Builder<'_, 't> {
    fn graph(&mut self) -> &mut Graph<'t> {
        &mut self.graph
    }

    fn place(&mut self, id: Id) {
        self.step(Step::Compute(id));
    }

    fn fallback(&mut self, node: &Node) -> Option<Id> {
        (self.hooks.fallback)(self, node)
    }

    fn last_resort(&mut self, node: &Node) -> Option<Id> {
        (self.hooks.last_resort)(self, node)
    }

    fn applies(&mut self, _: RuleId) {
        self.rule_applied = true;
    }
}

impl<'f, 't> Builder<'f, 't> {
    pub fn new(input: &'f Input<'f, 't>, cfg: &ir::Cfg<ir::Block>, hooks: Hooks, memo: SharedMemo) -> Self {
        let mut graph = Graph::with_memo(&input.target.rules, memo);
        graph.reserve(3 * input.function.instructions.len());
        graph.prefers_size = input.prefers_size;
        graph.subnormals = Subnormals::of(input.module, input.function);
        Builder {
            input,
            vocabulary: input.vocabulary,
            operations: input.operations,
            target: input.target,
            address: input.address,
            graph,
            symbols: Symbols::default(),
            blocks: Blocks::new(input.function, cfg),
            frame: FrameBuilder::default(),
            values: Values::new(input.function),
            rule_applied: false,
            hooks,
        }
    }

    pub fn finish(mut self) -> (Graph<'t>, Skeleton) {
        self.label_remaining_blocks();
        self.graph.note_labels(|| self.values.labels(self.input.function));
        // The assembly of a naked function is its prologue, so nothing may be built for it to look at.
        self.frame.is_exposed &= !self.input.has_attribute("naked");
        let frame = self.frame.finish(self.target.stack_alignment);
        let compares_labels = self.blocks.compares_labels;
        let (blocks, steps) = self.blocks.finish();
        (self.graph, Skeleton { blocks, steps, frame, symbols: self.symbols, compares_labels })
    }

    pub(crate) fn build(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::new(opcode, ty, operands))
    }

    pub(crate) fn build_flagged(&mut self, opcode: Opcode, flags: ir::Flags, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::new(opcode, ty, operands).with_flags(self.vocabulary.flags(opcode, flags)))
    }

    /// An operation whose result has the type of its operands.
    pub(crate) fn binary(&mut self, opcode: Opcode, left: Id, right: Id) -> Id {
        self.build(opcode, self.graph.ty(left), &[left, right])
    }

    pub(crate) fn with_number(&mut self, opcode: Opcode, left: Id, right: i64) -> Id {
        let right = self.graph.number(self.graph.ty(left), right);
        self.binary(opcode, left, right)
    }

    pub(crate) fn offset(&mut self, base: Id, offset: i64) -> Id {
        if offset == 0 { base } else { self.with_number(self.operations.add, base, offset) }
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, left: Id, right: Id) -> Id {
        let predicate = self.graph.constant(Type::ATOM, self.vocabulary.predicate(predicate));
        self.build(self.operations.icmp, Type::BOOL, &[predicate, left, right])
    }

    pub(crate) fn compare_with_number(&mut self, predicate: IntPredicate, left: Id, right: i64) -> Id {
        let right = self.graph.number(self.graph.ty(left), right);
        self.compare(predicate, left, right)
    }

    pub(crate) fn select(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        self.build(self.operations.select, self.graph.ty(if_true), &[condition, if_true, if_false])
    }

    /// The unsigned value of a class that is a constant.
    pub(crate) fn known(&self, id: Id) -> Option<u64> {
        self.graph.value(id)?.bits()?.to_u64()
    }

    /// Calls a library routine, and gives its result unless it has none, or one that registers cannot hold.
    pub(crate) fn call_routine(&mut self, routine: &Routine, ty: Type, operands: &[Id]) -> Option<Id> {
        let mut arguments = Scalars::from_slice(operands);
        arguments.extend(routine.extra_arguments().iter().map(|&extra| self.graph.number(self.vocabulary.word, extra)));
        self.call_by((self.operations.call, routine.name()), ty, arguments)
    }

    pub(crate) fn call_by(&mut self, callee: Callee, ty: Type, arguments: Scalars) -> Option<Id> {
        (self.hooks.call_routine)(self, callee, ty, arguments)
    }

    /// Whether the rules have a way to compute an operation, short of taking its lanes apart.
    pub(crate) fn can_compute(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> bool {
        self.graph.can_compute(Node::new(opcode, ty, operands))
    }

    pub(crate) fn undefined(&mut self, ty: Type) -> Id {
        self.build(self.operations.undefined, ty, &[])
    }

    pub(crate) fn zero(&mut self, ty: Type) -> Id {
        self.graph.constant(ty, Bits::new(ty.bits, 0).into())
    }
}
