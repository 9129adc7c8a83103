//! Terminators: branches with their weights, short circuits and computed gotos.

use super::blocks::edge_to;
use super::intrinsic::Intrinsic;
use super::{Result, Translator};
use crate::skeleton::{Block, Edge, Exit, JumpTable};
use rulec_dsl::Type;
use rulec_ir::{self as ir, BinaryOperator, ConstantKind, IntPredicate, Kind};
use rulec_rewrite::{Builder, Id, Node};
use smallvec::SmallVec;

/// The most operators of one condition that become branches.
const LARGEST_SHORT_CIRCUIT: usize = 16;
/// How much likelier the outcome is that `llvm.expect` names.
pub(super) const EXPECTED_WEIGHT: u64 = 2000;

/// The logical operators of a block's condition that become branches, and are never computed as values.
pub(super) type ShortCircuits = SmallVec<[ir::Instruction; 4]>;

/// Blocks on edges that still have to compute the arguments for a block of the IR.
pub(super) type Detours = SmallVec<[(Block, ir::Block); 2]>;

enum Logic {
    And,
    Or,
}

pub(super) fn weighted(edge: &Edge, weight: u64) -> Edge {
    let weight = weight.try_into().unwrap_or(u32::MAX);
    Edge { target: edge.target, arguments: edge.arguments.clone(), weight, label: None }
}

impl Translator<'_, '_> {
    /// An edge whose arguments are computed in the current block.
    pub(super) fn edge(&mut self, from: ir::Block, to: ir::Block) -> Result<Edge> {
        let mut edge = edge_to(self.blocks.start_of(to));
        self.pass_steppers(from, to, &mut edge)?;
        for &phi in self.function.phis(to) {
            self.pass_to_phi(phi, from, &mut edge.arguments)?;
        }
        Ok(edge)
    }

    /// One of several edges. If it passes an address that must be built, it does so in a block of its own.
    pub(super) fn conditional_edge(&mut self, from: ir::Block, to: ir::Block, detours: &mut Detours) -> Result<Edge> {
        let is_built = |value| match value {
            ir::Value::Instruction(instruction) => self.values.is_local(instruction),
            ir::Value::Argument(_) => false,
            ir::Value::Constant(constant) => matches!(
                self.pools[constant].kind,
                ConstantKind::Global(_) | ConstantKind::Expression(_) | ConstantKind::BlockAddress { .. }
            ),
        };
        if !self.function.phis(to).iter().filter_map(|&phi| self.incoming(phi, from)).any(is_built) {
            return self.edge(from, to);
        }
        let detour = self.blocks.create();
        detours.push((detour, to));
        Ok(edge_to(detour))
    }

    pub(super) fn fill_detours(&mut self, from: ir::Block, detours: Detours) -> Result {
        for (detour, to) in detours {
            self.blocks.begin(detour);
            let edge = self.edge(from, to)?;
            self.blocks.jump(edge);
        }
        Ok(())
    }

    fn logic(&self, instruction: ir::Instruction) -> Option<(Logic, ir::Value, ir::Value)> {
        let data = &self.function[instruction];
        match (data.kind, &*data.operands) {
            (Kind::Binary(BinaryOperator::And), &[first, second]) => Some((Logic::And, first, second)),
            (Kind::Binary(BinaryOperator::Or), &[first, second]) => Some((Logic::Or, first, second)),
            (Kind::Select, &[first, second, other]) if self.literal(other) == Some(0) => {
                Some((Logic::And, first, second))
            }
            (Kind::Select, &[first, other, second]) if self.literal(other) == Some(1) => {
                Some((Logic::Or, first, second))
            }
            _ => None,
        }
    }

    pub(super) fn short_circuits(&self, block: ir::Block) -> ShortCircuits {
        let mut found = ShortCircuits::new();
        let terminator = self.function.terminator(block).map(|last| &self.function[last]);
        let Some(branch) = terminator.filter(|last| last.kind == Kind::CondBr) else { return found };
        let mut conditions = SmallVec::<[ir::Value; 4]>::from_slice(&branch.operands);
        while let Some(condition) = conditions.pop().filter(|_| found.len() < LARGEST_SHORT_CIRCUIT) {
            if let Some(operator) = condition.as_instruction().filter(|&operator| self.uses[operator] == 1)
                && let Some((_, first, second)) = self.logic(operator)
                && self.function[block].instructions.iter().rev().any(|&placed| placed == operator)
            {
                found.push(operator);
                conditions.extend([second, first]);
            }
        }
        found
    }

    /// The weight of each successor, none of them zero, if the input gives them.
    pub(super) fn profile(&self, terminator: &ir::InstructionData) -> Option<Vec<u64>> {
        let mut weights = self.pools.branch_weights(terminator.attachments)?;
        // The room that this leaves lets weights be added up.
        let divisor = (weights.iter().max()? >> 20) + 1;
        weights.iter_mut().for_each(|weight| *weight = (*weight / divisor).max(1));
        (weights.len() == terminator.blocks.len()).then_some(weights)
    }

    /// The value that `llvm.expect` predicts for an integer, or for a test of its equality with a constant.
    pub(super) fn expected(&self, value: ir::Value) -> Option<u64> {
        let predicted = |value: ir::Value| {
            let call = &self.function[value.as_instruction()?];
            let Intrinsic::Expect = self.called_intrinsic(call)? else { return None };
            let chance = call.operands.get(3).and_then(|chance| match self.pools[chance.as_constant()?].kind {
                ConstantKind::Float(bits) => Some(f64::from_bits(bits as u64)),
                _ => None,
            });
            self.literal(*call.operands.get(2)?).filter(|_| chance.is_none_or(|chance| chance > 0.5))
        };
        let data = &self.function[value.as_instruction()?];
        match data.kind {
            Kind::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) => {
                let equal = predicted(data.operands[0])? == self.literal(data.operands[1])?;
                Some((equal == (predicate == IntPredicate::Eq)).into())
            }
            _ => predicted(value),
        }
    }

    pub(super) fn conditional_branch(
        &mut self,
        block: ir::Block,
        data: &ir::InstructionData,
        branching: &ShortCircuits,
    ) -> Result {
        let (condition, mut detours) = (data.operands[0], Detours::new());
        let weights = match (self.profile(data), self.expected(condition)) {
            (Some(weights), _) => [weights[0], weights[1]],
            (None, Some(0)) => [1, EXPECTED_WEIGHT],
            (None, Some(_)) => [EXPECTED_WEIGHT, 1],
            (None, None) => [0, 0],
        };
        let if_true = self.conditional_edge(block, data.blocks[0], &mut detours)?;
        let if_false = self.conditional_edge(block, data.blocks[1], &mut detours)?;
        self.branch_on(condition, [&if_true, &if_false], weights, branching)?;
        self.fill_detours(block, detours)
    }

    fn branch_on(
        &mut self,
        condition: ir::Value,
        [if_true, if_false]: [&Edge; 2],
        [yes, no]: [u64; 2],
        branching: &ShortCircuits,
    ) -> Result {
        let operator = condition.as_instruction().filter(|operator| branching.contains(operator));
        let Some((logic, first, second)) = operator.and_then(|operator| self.logic(operator)) else {
            let condition = self.scalar(condition)?;
            self.branch(condition, weighted(if_true, yes), weighted(if_false, no));
            return Ok(());
        };
        // Each operand is taken to decide half of the cases that one can decide alone.
        let undecided = edge_to(self.blocks.create());
        let (edges, first_weights, second_weights) = match logic {
            Logic::And => ([&undecided, if_false], [yes + no.div_ceil(2), no.div_ceil(2)], [yes, no.div_ceil(2)]),
            Logic::Or => ([if_true, &undecided], [yes.div_ceil(2), no + yes.div_ceil(2)], [yes.div_ceil(2), no]),
        };
        self.branch_on(first, edges, first_weights, branching)?;
        self.blocks.begin(undecided.target);
        self.branch_on(second, [if_true, if_false], second_weights, branching)
    }

    /// The address of a block belongs to the edge from the first jump that lists it, because the edges of later jumps
    /// need moves of their own. Those find the block by comparing addresses.
    pub(super) fn computed_goto(&mut self, block: ir::Block, data: &ir::InstructionData) -> Result {
        let address = self.scalar(data.operands[0])?;
        let mut targets: Vec<_> = data.blocks.iter().copied().filter(|&to| self.function[to].address_taken).collect();
        targets.sort_unstable();
        targets.dedup();
        let (mut detours, mut edges) = (Detours::new(), Vec::new());
        for to in targets {
            let edge = self.conditional_edge(block, to, &mut detours)?;
            if std::mem::replace(&mut self.blocks.labelled[to], true) {
                let (candidate, next) = (self.block_address(self.function.global, to), self.blocks.create());
                let found = self.compare(IntPredicate::Eq, address, candidate);
                self.branch(found, edge, edge_to(next));
                self.blocks.begin(next);
            } else {
                edges.push(Edge { label: Some(self.context.block_label(self.function.global, to)), ..edge });
            }
        }
        if !edges.is_empty() {
            self.jump_indirectly(address, None, edges);
        }
        self.fill_detours(block, detours)
    }

    pub(super) fn jump_indirectly(&mut self, address: Id, table: Option<JumpTable>, edges: Vec<Edge>) {
        let operation = self.add_unplaced(Node::new(self.operations.jump_indirect, Type::VOID, &[address]));
        self.blocks.end(Exit::Indirect { operation, table }, edges);
    }
}
