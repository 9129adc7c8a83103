//! Leads edges past a block that computes nothing, when it is known where the block would send them.

use super::flow::Flow;
use rulec_ir::{Block, ConstantKind, Instruction, Kind, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) type Values = SmallVec<[Value; 8]>;

/// The most entries that the phis after a block may gain when it is bypassed. Each gains one for every edge, which for
/// hundreds of both is too much to pay for one jump.
const MAX_NEW_ENTRIES: usize = 1 << 16;

/// The block that is bypassed, with what each of its edges would otherwise search for.
struct Junction {
    block: Block,
    /// Its instructions, sorted.
    body: SmallVec<[Instruction; 8]>,
    /// The target for each constant, if it ends in a switch.
    cases: FxHashMap<Value, Block>,
}

impl Junction {
    fn defines(&self, instruction: Instruction) -> bool {
        self.body.binary_search(&instruction).is_ok()
    }
}

impl Flow<'_> {
    /// The block may hold phis, and a comparison that its branch tests.
    pub fn bypass(&mut self, block: Block) -> bool {
        let function = &*self.editor.function;
        let phis = function.phis(block).len();
        if phis > 0 {
            self.fold_phis(block);
        }
        let changed = self.editor.function.phis(block).len() < phis;
        let Some(junction) = self.junction(block) else { return changed };
        let mut sources = SmallVec::<[Block; 4]>::from_slice(&self.predecessors[block]);
        sources.sort_unstable();
        sources.dedup();
        let routes: Vec<_> = sources.iter().filter_map(|&from| Some((from, self.route(from, &junction)?))).collect();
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

    /// A block as a junction, if it only chooses a target, and only it and the phis of its targets use its values.
    fn junction(&self, block: Block) -> Option<Junction> {
        let (function, branch, body) = (&*self.editor.function, self.branch(block), self.body(block));
        let rest = &body[function.phis(block).len()..];
        let decides = || {
            let tests =
                |&test: &Instruction| matches!(function[test].kind, Kind::ICmp(_)) && branch.operands[0] == test.into();
            let is_loop = self.predecessors[block].iter().any(|&from| self.goes_back(from, block));
            rest.len() < body.len() && rest.len() <= 1 && rest.iter().all(tests) && !is_loop
        };
        let new_entries = || self.predecessors[block].len() * function.phis(branch.blocks[0]).len();
        let has_shape = match branch.kind {
            Kind::Br => rest.is_empty() && new_entries() <= MAX_NEW_ENTRIES,
            Kind::CondBr | Kind::Switch => decides(),
            _ => false,
        };
        if !has_shape || block == Block::ENTRY || function[block].address_taken || branch.blocks.contains(&block) {
            return None;
        }
        let mut junction = Junction { block, body: body.into(), cases: FxHashMap::default() };
        junction.body.sort_unstable();
        if !body.is_empty() {
            let passed_on = branch.blocks.iter().flat_map(|&target| {
                function.phis(target).iter().filter_map(move |&phi| self.incoming(phi, block, target))
            });
            let tested = rest.iter().flat_map(|&test| &function[test].operands).chain(&branch.operands).copied();
            let used = passed_on.chain(tested).filter_map(|value| self.editor.resolve(value).as_instruction());
            let harmless_uses = used.filter(|&used| junction.defines(used)).count() as u32;
            if harmless_uses != body.iter().map(|&own| self.uses[own]).sum::<u32>() {
                return None;
            }
        }
        if branch.kind == Kind::Switch {
            junction.cases.extend(branch.incoming().skip(1));
        }
        Some(junction)
    }

    /// What a value is in a junction that is entered from a block.
    fn translate(&self, value: Value, from: Block, junction: &Junction) -> Option<Value> {
        let (pools, value) = (&self.editor.module.pools, self.editor.resolve(value));
        let Some(own) = value.as_instruction().filter(|&own| junction.defines(own)) else { return Some(value) };
        let data = &self.editor.function[own];
        let Kind::ICmp(predicate) = data.kind else { return self.incoming(own, from, junction.block) };
        let constant = |position: usize| {
            let operand = self.editor.resolve(data.operands[position]);
            (operand != value).then(|| self.translate(operand, from, junction))??.as_constant()
        };
        Some(pools.int(Type::I1, u8::from(pools.compare(predicate, constant(0)?, constant(1)?)?)).into())
    }

    /// Where a junction sends the edges from a block, and the values that the phis there get.
    fn route(&self, from: Block, junction: &Junction) -> Option<(Block, Values)> {
        let (function, branch) = (&*self.editor.function, self.branch(junction.block));
        if !matches!(self.branch(from).kind, Kind::Br | Kind::CondBr | Kind::Switch | Kind::Invoke(_)) {
            return None;
        }
        let target = if branch.kind == Kind::Br {
            branch.blocks[0]
        } else {
            let tested = self.translate(branch.operands[0], from, junction)?;
            let ConstantKind::Int(number) = &self.editor.module.pools[tested.as_constant()?].kind else { return None };
            match branch.kind {
                Kind::CondBr => branch.blocks[usize::from(!number.bit(0))],
                _ => junction.cases.get(&tested).copied().unwrap_or(branch.blocks[0]),
            }
        };
        let value = |&phi: &Instruction| self.translate(self.incoming(phi, junction.block, target)?, from, junction);
        let values: Values = function.phis(target).iter().map(value).collect::<Option<_>>()?;
        self.agrees(from, target, &values).then_some((target, values))
    }

    /// Whether any edges that already go from one block to another give its phis these values.
    pub fn agrees(&self, from: Block, to: Block, values: &[Value]) -> bool {
        let mut pairs = self.editor.function.phis(to).iter().zip(values);
        !self.predecessors.has_edge(from, to) || pairs.all(|(&phi, &value)| self.incoming(phi, from, to) == Some(value))
    }

    fn redirect(&mut self, from: Block, old: Block, new: Block, values: &[Value]) {
        self.move_edges(from, old, new, values);
        if self.branch(old).kind == Kind::Br {
            self.inherit_loop(from, self.branch(old).attachments);
        }
    }
}
