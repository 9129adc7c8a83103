//! Leads edges past a block that computes nothing, when it is known where the block would send them.

use super::flow::Flow;
use super::fold::target_for;
use rulec_ir::{Block, Instruction, Kind, Type, Value};
use smallvec::SmallVec;

pub(super) type Values = SmallVec<[Value; 8]>;

impl Flow<'_> {
    /// The block may hold phis, and a comparison that its branch tests.
    pub fn bypass(&mut self, block: Block) -> bool {
        let function = &*self.editor.function;
        let phis = function.phis(block).len();
        if phis > 0 {
            self.fold_phis(block);
        }
        let changed = self.editor.function.phis(block).len() < phis;
        if !self.is_transparent(block) {
            return changed;
        }
        let mut sources = self.predecessors[block].clone();
        sources.sort_unstable();
        sources.dedup();
        let routes: Vec<_> = sources.iter().filter_map(|&from| Some((from, self.route(from, block)?))).collect();
        // If a block that only merges values stayed for some edges, its phis would be there twice.
        let merges = self.branch(block).kind == Kind::Br && !self.body(block).is_empty();
        if routes.is_empty() || merges && routes.len() < sources.len() {
            return changed;
        }
        let mut targets: SmallVec<[Block; 2]> = routes.iter().map(|(_, (target, _))| *target).collect();
        targets.sort_unstable();
        targets.dedup();
        let is_left = routes.len() == sources.len();
        for target in targets {
            self.pass_records_on(block, target, is_left);
        }
        routes.iter().for_each(|(from, (target, values))| self.redirect(*from, block, *target, values));
        if is_left {
            self.clear(block);
        }
        true
    }

    /// Whether a block only chooses a target, and only it and the phis of its targets use its values.
    fn is_transparent(&self, block: Block) -> bool {
        let (function, branch, body) = (&*self.editor.function, self.branch(block), self.body(block));
        let rest = &body[function.phis(block).len()..];
        let decides = || {
            let tests =
                |&test: &Instruction| matches!(function[test].kind, Kind::ICmp(_)) && branch.operands[0] == test.into();
            let is_loop = self.predecessors[block].iter().any(|&from| self.goes_back(from, block));
            rest.len() < body.len() && rest.len() <= 1 && rest.iter().all(tests) && !is_loop
        };
        let has_shape = match branch.kind {
            Kind::Br => rest.is_empty(),
            Kind::CondBr | Kind::Switch => decides(),
            _ => false,
        };
        if !has_shape || block == Block::ENTRY || function[block].address_taken || branch.blocks.contains(&block) {
            return false;
        }
        if body.is_empty() {
            return true;
        }
        let mut targets = branch.blocks.clone();
        targets.sort_unstable();
        targets.dedup();
        let edges = targets.iter().flat_map(|&target| function.phis(target)).flat_map(|&phi| function[phi].incoming());
        let own = rest.iter().flat_map(|&test| &function[test].operands).chain(&branch.operands).copied();
        let operands = edges.filter(|&(_, from)| from == block).map(|(value, _)| value).chain(own);
        let is_own = |value: &Value| self.editor.resolve(*value).as_instruction().is_some_and(|it| body.contains(&it));
        operands.filter(is_own).count() as u32 == body.iter().map(|&own| self.uses[own]).sum::<u32>()
    }

    /// What a value of a block is when the block is entered from another.
    fn translate(&self, value: Value, from: Block, block: Block) -> Option<Value> {
        let (pools, value) = (&self.editor.module.pools, self.editor.resolve(value));
        let Some(own) = value.as_instruction().filter(|own| self.body(block).contains(own)) else { return Some(value) };
        let data = &self.editor.function[own];
        let Kind::ICmp(predicate) = data.kind else { return self.incoming(own, from) };
        let constant = |position: usize| {
            let operand = self.editor.resolve(data.operands[position]);
            (operand != value).then(|| self.translate(operand, from, block))??.as_constant()
        };
        Some(pools.int(Type::I1, u8::from(pools.compare(predicate, constant(0)?, constant(1)?)?)).into())
    }

    /// Where a block sends the edges from another, and the values that the phis there get.
    fn route(&self, from: Block, block: Block) -> Option<(Block, Values)> {
        let (function, branch) = (&*self.editor.function, self.branch(block));
        if !matches!(self.branch(from).kind, Kind::Br | Kind::CondBr | Kind::Switch | Kind::Invoke(_)) {
            return None;
        }
        let target = match branch.kind {
            Kind::Br => branch.blocks[0],
            _ => target_for(&self.editor, branch, self.translate(branch.operands[0], from, block)?)?,
        };
        let value = |&phi: &Instruction| self.translate(self.incoming(phi, block)?, from, block);
        let values: Values = function.phis(target).iter().map(value).collect::<Option<_>>()?;
        self.agrees(from, target, &values).then_some((target, values))
    }

    /// Whether any edges that already go from one block to another give its phis these values.
    pub fn agrees(&self, from: Block, to: Block, values: &[Value]) -> bool {
        let mut pairs = self.editor.function.phis(to).iter().zip(values);
        !self.branch(from).blocks.contains(&to) || pairs.all(|(&phi, &value)| self.incoming(phi, from) == Some(value))
    }

    fn redirect(&mut self, from: Block, old: Block, new: Block, values: &[Value]) {
        let branch = self.terminator(from);
        for position in 0..self.editor.function[branch].blocks.len() {
            if self.editor.function[branch].blocks[position] == old {
                self.editor.edit(branch).blocks[position] = new;
                self.add_edge(from, new, values);
                self.remove_edge(from, old);
            }
        }
        if self.branch(old).kind == Kind::Br {
            self.inherit_loop(from, self.branch(old).attachments);
        }
    }
}
