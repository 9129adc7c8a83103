//! What branches and `assume` tell: the edges that are never taken, and the conditions that hold in a block.

use crate::editor::Editor;
use crate::simplifycfg::decided_target;
use cranelift_entity::SecondaryMap;
use rulec_ir::{BinaryOperator, Block, Cfg, Dominators, Instruction, IntPredicate, Kind, MetadataValue, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How deep a condition is taken apart.
const MAX_DEPTH: u32 = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Exits {
    #[default]
    NotVisited,
    /// The block never runs.
    None,
    Only(Block),
    All,
}

pub(super) struct Paths<'a> {
    cfg: &'a Cfg<Block>,
    dominators: &'a Dominators<Block>,
    exits: SecondaryMap<Block, Exits>,
    /// The value of a condition in the blocks that one block dominates.
    truths: SecondaryMap<Instruction, Option<(Block, bool)>>,
    comparisons: FxHashMap<(IntPredicate, Value, Value), (Block, bool)>,
    pub has_dead_edges: bool,
    /// The comparisons whose truth has become known, until the rules are told.
    pub learnt: Vec<(Instruction, bool)>,
}

impl<'a> Paths<'a> {
    pub fn new(cfg: &'a Cfg<Block>, dominators: &'a Dominators<Block>) -> Paths<'a> {
        let (exits, truths, comparisons) = Default::default();
        Paths { cfg, dominators, exits, truths, comparisons, has_dead_edges: false, learnt: Vec::new() }
    }

    pub fn is_visited(&self, block: Block) -> bool {
        self.exits[block] != Exits::NotVisited
    }

    /// Whether an edge may be taken, as far as is known.
    pub fn is_live(&self, from: Block, to: Block) -> bool {
        match self.exits[from] {
            Exits::NotVisited => self.cfg.is_reachable(from),
            Exits::None => false,
            Exits::Only(target) => target == to,
            Exits::All => true,
        }
    }

    /// The sources of the live edges into a block, or `None` if the block never runs.
    pub fn enter(&mut self, editor: &Editor, block: Block) -> Option<SmallVec<[Block; 4]>> {
        let sources = self.cfg.predecessors(block).iter().copied();
        let sources: SmallVec<[Block; 4]> = sources.filter(|&from| self.is_live(from, block)).collect();
        if block != Block::ENTRY && sources.iter().all(|&from| self.dominators.dominates(block, from)) {
            self.exits[block] = Exits::None;
            return None;
        }
        if let [from] = sources[..]
            && self.is_visited(from)
            && let Some(branch) = editor.function.terminator(from).map(|branch| &editor.function[branch])
            && branch.kind == Kind::CondBr
        {
            self.learn(editor, branch.operands[0], (block, branch.blocks[0] == block), 0);
        }
        Some(sources)
    }

    /// The `switch` whose cases are the only ways into a block.
    pub fn sole_switch(&self, editor: &Editor, block: Block, sources: &[Block]) -> Option<Instruction> {
        let from =
            *sources.first().filter(|first| self.is_visited(**first) && sources.iter().all(|own| own == *first))?;
        let switch = editor.function.terminator(from)?;
        (editor.function[switch].kind == Kind::Switch && editor.function[switch].blocks[0] != block).then_some(switch)
    }

    pub fn leave(&mut self, editor: &Editor, block: Block) {
        let target = editor.function.terminator(block).and_then(|branch| decided_target(editor, branch));
        self.exits[block] = target.map_or(Exits::All, Exits::Only);
        self.has_dead_edges |= target.is_some();
    }

    /// The condition of an `assume` holds from here on.
    pub fn assume(&mut self, editor: &Editor, condition: Value, block: Block) {
        self.learn(editor, condition, (block, true), 0);
    }

    fn learn(&mut self, editor: &Editor, condition: Value, (block, truth): (Block, bool), depth: u32) {
        let Some(instruction) = editor.resolve(condition).as_instruction().filter(|_| depth <= MAX_DEPTH) else {
            return;
        };
        self.truths[instruction] = Some((block, truth));
        let data = &editor.function[instruction];
        let is = |position: usize, truth: bool| {
            data.operands[position].as_constant().and_then(|it| editor.module.pools.as_u64(it)) == Some(truth.into())
        };
        let parts: &[usize] = match data.kind {
            Kind::ICmp(predicate) => {
                self.comparisons.insert((predicate.inverse(), data.operands[0], data.operands[1]), (block, !truth));
                self.learnt.push((instruction, truth));
                &[]
            }
            Kind::Binary(BinaryOperator::And) if truth => &[0, 1],
            Kind::Binary(BinaryOperator::Or) if !truth => &[0, 1],
            Kind::Select if truth && is(2, false) => &[0, 1],
            Kind::Select if !truth && is(1, true) => &[0, 2],
            _ => &[],
        };
        parts.iter().for_each(|&part| self.learn(editor, data.operands[part], (block, truth), depth + 1));
    }

    fn holding(&self, editor: &Editor, known: Option<(Block, bool)>, block: Block) -> Option<Value> {
        let (_, truth) = known.filter(|&(scope, _)| self.dominators.dominates(scope, block))?;
        Some(editor.module.pools.int(Type::I1, u8::from(truth)).into())
    }

    /// The constant that an operand is in a block.
    #[inline]
    pub fn truth(&self, editor: &Editor, value: Value, block: Block) -> Option<Value> {
        self.holding(editor, self.truths[value.as_instruction()?], block)
    }

    /// The constant that a comparison is in a block, because of a branch on its opposite.
    pub fn comparison(&self, editor: &Editor, instruction: Instruction, block: Block) -> Option<Value> {
        let data = &editor.function[instruction];
        let Kind::ICmp(predicate) = data.kind else { return None };
        self.holding(editor, self.comparisons.get(&(predicate, data.operands[0], data.operands[1])).copied(), block)
    }
}

/// Exchanges the targets of a branch on a negated condition.
pub(super) fn remove_negation(editor: &mut Editor, branch: Instruction) {
    let pools = &editor.module.pools;
    let Some(negation) = editor.definition(editor.function[branch].operands[0]) else { return };
    if negation.kind != Kind::Binary(BinaryOperator::Xor) || negation.operands[1] != pools.int(Type::I1, 1).into() {
        return;
    }
    let condition = negation.operands[0];
    let data = editor.edit(branch);
    data.operands[0] = condition;
    data.blocks.swap(0, 1);
    if let Some(profile) = pools.attachment(data.attachments, "prof") {
        let mut values: Vec<MetadataValue> = pools[profile].values().collect();
        if let [.., first @ MetadataValue::Constant(_), second @ MetadataValue::Constant(_)] = &mut values[..] {
            std::mem::swap(first, second);
        }
        data.attachments = pools.with_attachment(data.attachments, "prof", Some(pools.tuple(values)));
    }
}
