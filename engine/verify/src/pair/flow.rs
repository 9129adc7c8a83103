//! Control flow. All paths are run at once: a block is entered with the merged states of the edges that lead to it.
//!
//! A loop is unrolled by running its blocks again for as long as an edge leads back to its header. When that has
//! happened as often as the bound allows, the paths that would go round once more are cut off.

use super::execute::{Execution, Limit};
use super::lane::{Lanes, either};
use super::lockstep::Anchor;
use super::memory::State;
use super::setting::Role;
use super::{Modelled, Obstacle};
use crate::solver::Term;
use rulec_dsl::Primitive;
use rulec_ir::{self as ir, Block, Dominators, Function, InstructionData, Kind, Loop, Loops};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The shape of a function.
pub struct Flow {
    order: Vec<Block>,
    loops: Loops<Block>,
    /// The values that are used outside the innermost loop that defines them.
    outliving: FxHashSet<ir::Instruction>,
}

/// A way into a block that has not been run yet.
pub struct Edge<'t> {
    taken: Term<'t>,
    phis: Vec<Lanes<'t>>,
    latest: BTreeMap<ir::Instruction, Lanes<'t>>,
    state: State<'t>,
    /// The terminator that it starts at.
    span: Option<(ir::Span, bool)>,
}

impl Flow {
    pub fn new(function: &Function, role: Role) -> Modelled<Flow> {
        let cfg = function.cfg();
        let (order, dominators) = (cfg.reverse_postorder().to_vec(), Dominators::new(&cfg));
        let (loops, mut seen) = (Loops::new(&cfg, &dominators), FxHashSet::default());
        for &block in &order {
            seen.insert(block);
            if cfg.successors(block).iter().any(|next| seen.contains(next) && !dominators.dominates(*next, block)) {
                let span = function.terminator(block).map(|last| (function[last].span, role == Role::Target));
                return Err(Obstacle { reason: "it has a loop with several entries".to_owned(), span });
            }
        }
        let mut homes = cranelift_entity::SecondaryMap::<ir::Instruction, Option<Loop>>::new();
        function.placed_instructions().for_each(|(block, instruction)| homes[instruction] = loops.loop_of(block));
        let mut outliving = FxHashSet::default();
        for (block, user) in function.placed_instructions() {
            for (index, used) in function[user].operands.iter().enumerate() {
                let place = if function[user].is_phi() { function[user].blocks[index] } else { block };
                let outlives = |used: &ir::Instruction| homes[*used].is_some_and(|home| !loops.contains(home, place));
                outliving.extend(used.as_instruction().filter(outlives));
            }
        }
        Ok(Flow { order, loops, outliving })
    }
}

/// If two conditions are `common & c` and `common & !c`, gives `common` and `c`.
fn branches<'t>(first: Term<'t>, second: Term<'t>) -> Option<[Term<'t>; 2]> {
    let readings = |whole: Term<'t>| {
        let parts = whole.as_binary(Primitive::And).into_iter().flat_map(|(a, b)| [[a, b], [b, a]]);
        parts.chain([[whole.like(1), whole]])
    };
    readings(first).find(|[common, own]| readings(second).any(|[also, other]| also == *common && other == !*own))
}

impl<'t> Execution<'_, 't> {
    pub fn walk(&mut self, flow: &Flow) -> Modelled<()> {
        self.leave(Block::ENTRY, Block::ENTRY, self.setting.terms.truth(true))?;
        self.walk_within(flow, None)
    }

    /// Runs each block of a loop once, and each loop in it to its end.
    fn walk_within(&mut self, flow: &Flow, within: Option<Loop>) -> Modelled<()> {
        for &block in &flow.order {
            match flow.loops.loop_of(block) {
                own if own == within => self.block(flow, block)?,
                Some(inner) if flow.loops.header(inner) == block && flow.loops.parent(inner) == within => {
                    self.repeat(flow, inner)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn repeat(&mut self, flow: &Flow, repeated: Loop) -> Modelled<()> {
        let header = flow.loops.header(repeated);
        for _ in 0..=self.unroll {
            if !self.edges.contains_key(&header) {
                break;
            }
            self.walk_within(flow, Some(repeated))?;
        }
        for edge in self.edges.remove(&header).unwrap_or_default() {
            let obstacle = Obstacle { reason: "a loop may repeat more often".to_owned(), span: edge.span };
            self.limits.push(Limit { when: edge.taken & self.is_running(&edge.state), obstacle, is_loop: true });
        }
        Ok(())
    }

    fn block(&mut self, flow: &Flow, block: Block) -> Modelled<()> {
        let Some(edge) = self.edges.remove(&block).and_then(|edges| self.joined(edges)) else { return Ok(()) };
        (self.reached, self.state) = (edge.taken, edge.state);
        self.anchor_state();
        self.latest = edge.latest;
        for (instruction, lanes) in self.latest.clone() {
            self.define(instruction.into(), lanes);
        }
        let mut phis = edge.phis.into_iter();
        for &instruction in &self.function[block].instructions {
            let lanes = self.execute(block, instruction, phis.next())?;
            if flow.outliving.contains(&instruction) {
                self.latest.insert(instruction, lanes.clone());
            }
            self.define(instruction.into(), lanes);
        }
        Ok(())
    }

    /// The two sides of a branch are joined first, and by its condition alone, as a `select` would.
    fn joined(&self, mut edges: Vec<Edge<'t>>) -> Option<Edge<'t>> {
        edges.sort_by_key(|edge| edge.taken);
        while edges.len() > 1 {
            let mut pairs = (1..edges.len()).rev().flat_map(|late| (0..late).rev().map(move |early| (early, late)));
            let sides =
                pairs.find_map(|(early, late)| Some((early, late, branches(edges[early].taken, edges[late].taken)?)));
            let (early, late) = (edges.len() - 2, edges.len() - 1);
            let others = || (early, late, [edges[early].taken | edges[late].taken, edges[early].taken]);
            let (early, late, [taken, condition]) = sides.unwrap_or_else(others);
            let (mut second, first) = (edges.remove(late), edges.remove(early));
            let phis = first.phis.iter().zip(&second.phis).map(|(own, other)| either(condition, own, other)).collect();
            for (instruction, own) in first.latest {
                let other = second.latest.entry(instruction).or_insert_with(|| own.clone());
                *other = either(condition, &own, other);
            }
            let state = first.state.or_else(condition, second.state, &self.setting.history);
            edges.insert(early, Edge { taken, phis, latest: second.latest, state, span: None });
        }
        edges.pop()
    }

    pub fn leave(&mut self, from: Block, to: Block, condition: Term<'t>) -> Modelled<()> {
        let (taken, function) = (self.reached & condition, self.function);
        if taken.is(0) {
            return Ok(());
        }
        let incoming = function.phis(to).iter().filter_map(|phi| function[*phi].incoming().find(|(_, it)| *it == from));
        let phis = incoming.map(|(value, _)| self.operand(value)).collect::<Modelled<_>>()?;
        let edge = Edge { taken, phis, latest: self.latest.clone(), state: self.state.clone(), span: self.span() };
        self.edges.entry(to).or_default().push(edge);
        Ok(())
    }

    pub fn branch(&mut self, block: Block, data: &InstructionData) -> Modelled<()> {
        let subject = self.operand(data.operands[0])?[0];
        let subject = self.anchored(Anchor::Condition, subject);
        let subject = self.definite(Anchor::Condition, subject);
        self.require_defined(&[subject])?;
        let subject = subject.bits();
        if data.kind == Kind::CondBr {
            self.leave(block, data.blocks[0], subject)?;
            return self.leave(block, data.blocks[1], !subject);
        }
        let (mut unmatched, mut targets) = (subject.terms().truth(true), Vec::<(Block, Term)>::new());
        for (case, to) in data.incoming().skip(1) {
            let matches = self.operand(case)?[0].bits().equals(subject);
            self.conditions.push(matches);
            unmatched = unmatched & !matches;
            match targets.iter_mut().find(|(earlier, _)| *earlier == to) {
                Some((_, earlier)) => *earlier = *earlier | matches,
                None => targets.push((to, matches)),
            }
        }
        targets.into_iter().chain([(data.blocks[0], unmatched)]).try_for_each(|(to, when)| self.leave(block, to, when))
    }
}
