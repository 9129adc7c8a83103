//! Trees of instructions in SSA form: a user, and the *feeders* whose results only flow towards it.
//!
//! One instruction for a tree pays only if the feeders then die. A feeder with several uses dies if each of them is in a
//! tree, as when two loads take in the sum that is their base. So trees are [chosen](choose) together.

use super::joined;
use crate::analysis::Flow;
use crate::code::{Block, Code};
use crate::instruction::{Action, Argument, Instruction, Virtual};
use cranelift_entity::SecondaryMap;
use rulec_dsl::{AccessKind, Ordering};
use rulec_target::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cmp::Reverse;

/// The most instructions that a load may move past.
const MAX_DISTANCE: u32 = 24;
/// How often the choice is made again without the trees that spare nothing. Two rounds usually settle it.
const MAX_ROUNDS: usize = 8;

/// An instruction's result as an input of another. Instructions are numbered through all blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Feed {
    pub feeder: u32,
    pub user: u32,
    /// Among the user's arguments.
    pub position: u32,
    /// How often the result is read in all.
    pub uses: u32,
}

#[derive(Clone)]
pub struct Tree {
    pub root: u32,
    pub feeds: SmallVec<[Feed; 3]>,
    /// The instructions whose results it reads from outside.
    pub inputs: SmallVec<[u32; 4]>,
}

impl Tree {
    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.feeds.iter().map(|feed| feed.feeder).chain([self.root])
    }

    /// The same, if the numbers of its function start later.
    pub fn shifted(mut self, first: u32) -> Tree {
        for feed in &mut self.feeds {
            (feed.feeder, feed.user) = (feed.feeder + first, feed.user + first);
        }
        self.inputs.iter_mut().for_each(|input| *input += first);
        Tree { root: self.root + first, ..self }
    }
}

/// The positions of some trees that can all be replaced, and whose feeders all die then.
///
/// It takes the largest trees first, as long as no root is a part of another tree. Those with a feeder that something
/// else still needs are struck out, which frees their roots for smaller trees in the next round.
pub fn choose(trees: &[&Tree]) -> Vec<usize> {
    let mut open: Vec<usize> = (0..trees.len()).collect();
    open.sort_by_key(|&index| Reverse((trees[index].feeds.len(), trees[index].root)));
    for _ in 0..MAX_ROUNDS {
        let idle = idle_among(trees, &disjoint(trees, &open));
        if idle.is_empty() {
            break;
        }
        open.retain(|index| !idle.contains(index));
    }
    let mut chosen = disjoint(trees, &open);
    let idle = idle_among(trees, &chosen);
    chosen.retain(|index| !idle.contains(index));
    chosen
}

fn disjoint(trees: &[&Tree], open: &[usize]) -> Vec<usize> {
    let (mut roots, mut feeds, mut chosen) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    let mut taken_uses: FxHashMap<u32, u32> = FxHashMap::default();
    for &index in open {
        let tree = trees[index];
        let is_free = |feed: &Feed| {
            let has_use_left = taken_uses.get(&feed.feeder).is_none_or(|&taken| taken < feed.uses);
            !roots.contains(&feed.feeder) && (has_use_left || feeds.contains(feed))
        };
        if !taken_uses.contains_key(&tree.root) && tree.feeds.iter().all(is_free) && roots.insert(tree.root) {
            for &feed in &tree.feeds {
                *taken_uses.entry(feed.feeder).or_default() += u32::from(feeds.insert(feed));
            }
            chosen.push(index);
        }
    }
    chosen
}

/// The trees that have a feeder which would live on.
fn idle_among(trees: &[&Tree], chosen: &[usize]) -> FxHashSet<usize> {
    let feeds: FxHashSet<&Feed> = chosen.iter().flat_map(|&index| &trees[index].feeds).collect();
    let inputs: FxHashSet<&u32> = chosen.iter().flat_map(|&index| &trees[index].inputs).collect();
    let mut taken_uses: FxHashMap<u32, u32> = FxHashMap::default();
    for feed in feeds {
        *taken_uses.entry(feed.feeder).or_default() += 1;
    }
    let lives = |feed: &Feed| taken_uses[&feed.feeder] < feed.uses || inputs.contains(&feed.feeder);
    chosen.iter().copied().filter(|&index| trees[index].feeds.iter().any(lives)).collect()
}

/// The instructions of a function by their numbers, and how values flow between them.
pub(super) struct Dataflow<'a> {
    target: &'a Target,
    code: &'a Code,
    flow: &'a Flow,
    pub instructions: Vec<&'a Instruction>,
    /// For each instruction.
    pub places: Vec<(Block, usize)>,
    definers: SecondaryMap<Virtual, Option<u32>>,
    uses: SecondaryMap<Virtual, u32>,
}

impl<'a> Dataflow<'a> {
    pub fn new(target: &'a Target, code: &'a Code, flow: &'a Flow) -> Self {
        let (mut definers, mut uses) = (SecondaryMap::new(), SecondaryMap::new());
        let (mut instructions, mut places) = (Vec::new(), Vec::new());
        for (block, data) in &code.blocks {
            for (position, instruction) in data.instructions.iter().enumerate() {
                for (value, access) in instruction.virtuals() {
                    match access.is_write() {
                        true => definers[value] = Some(instructions.len() as u32),
                        false => uses[value] += 1,
                    }
                }
                instructions.push(instruction);
                places.push((block, position));
            }
            data.arguments.iter().for_each(|&value| uses[value] += 1);
        }
        Dataflow { target, code, flow, instructions, places, definers, uses }
    }

    pub fn instruction(&self, number: u32) -> &'a Instruction {
        self.instructions[number as usize]
    }

    fn block(&self, number: u32) -> Block {
        self.places[number as usize].0
    }

    /// What gives an argument of an instruction, if that does nothing else and could do it later.
    pub fn feed(&self, user: u32, position: usize) -> Option<Feed> {
        let &Argument::Virtual(value, access) = self.instruction(user).arguments.get(position)? else { return None };
        let feeder = self.definers[value].filter(|_| !access.is_write())?;
        let own = self.instruction(feeder);
        let Action::Plain(id) = own.action else { return None };
        let template = &self.target.rules.library.instructions[id];
        let moves = |register| self.code.frame.dynamic && register == self.target.stack_pointer;
        let can_wait = template.outputs.len() == 1
            && template.ordering < Ordering::Writing
            && !(own.keep || own.predicated || own.note.window.is_some())
            && own.access == AccessKind::Plain
            && own.reads().all(|read| self.code.banks[read].is_some())
            && !own.reals().any(|(register, _)| moves(register));
        can_wait.then_some(Feed { feeder, user, position: position as u32, uses: self.uses[value] })
    }

    /// The tree of some feeds, if all of it can run at its root. `cost` is that of one instruction that does so.
    ///
    /// A feeder that is shared, or lies in another block, would be computed again at the root. So it must be pure, the
    /// root must not get dearer by it, and it must not drag registers into a loop. Any other just moves down.
    pub fn tree(&self, root: u32, feeds: &[Feed], cost: u32) -> Option<Tree> {
        let library = &self.target.rules.library;
        let template = |number| self.instruction(number).template().map(|id| &library.instructions[id]);
        let loop_of = |number| self.flow.loops.loop_of(self.block(number).as_u32());
        for feed in feeds {
            let (feeder, is_pure) = (self.instruction(feed.feeder), template(feed.feeder)?.ordering == Ordering::Pure);
            let mut path = std::iter::successors(Some(feed), |own| feeds.iter().find(|next| next.feeder == own.user));
            let is_possible = if path.any(|own| own.uses > 1 || self.block(own.feeder) != self.block(root)) {
                let stays_in_loop = loop_of(feed.feeder) == loop_of(root) || feeder.reads().next().is_none();
                is_pure && cost <= template(root)?.cost && stays_in_loop
            } else {
                let conflicts = |other| joined::conflict(library, feeder, self.instruction(other));
                is_pure || root - feed.feeder <= MAX_DISTANCE && !(feed.feeder + 1..root).any(conflicts)
            };
            if !is_possible {
                return None;
            }
        }
        let mut tree = Tree { root, feeds: feeds.into(), inputs: SmallVec::new() };
        for member in feeds.iter().map(|feed| feed.feeder).chain([root]) {
            for (position, argument) in (0..).zip(&self.instruction(member).arguments) {
                if let Argument::Virtual(value, access) = *argument
                    && !access.is_write()
                    && !feeds.iter().any(|feed| (feed.user, feed.position) == (member, position))
                {
                    tree.inputs.extend(self.definers[value]);
                }
            }
        }
        Some(tree)
    }
}
