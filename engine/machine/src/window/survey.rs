//! Lists the groups of instructions that a window rule could join, if there were one. It asks what the passes ask.

use super::early::{Joiner, MAX_READERS, Place};
use super::tree::{Dataflow, Feed, Tree};
use crate::code::{Blocks, Code, Frame};
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use cranelift_entity::{EntityRef, PrimaryMap};
use rulec_dsl::{AccessKind, Constraint, Template};
use rulec_target::Target;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// A copy of a function in SSA form.
#[derive(Default)]
pub struct Ssa {
    blocks: Blocks,
    banks: PrimaryMap<Virtual, Option<u8>>,
    frame: Frame,
}

/// Instructions are numbered as in [`Ssa::instructions`].
pub enum Group {
    /// For a rule with one instruction inside another.
    Nested(Tree),
    /// For a rule with a tuple: two that read one register, in the order of the rule. In the tree, the one that would
    /// move counts as the feeder of the one that would stay.
    Pair([u32; 2], Tree),
}

impl Ssa {
    pub fn of(code: &Code) -> Ssa {
        Ssa { blocks: code.blocks.clone(), banks: code.banks.clone(), frame: code.frame }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    /// All groups of up to `length` instructions.
    pub fn groups(&self, target: &Target, length: usize) -> Vec<Group> {
        let Ssa { blocks, banks, frame } = self;
        let mut code = Code { blocks: blocks.clone(), banks: banks.clone(), frame: *frame, ..Code::default() };
        let flow = &code.flow();
        let dataflow = Dataflow::new(target, &code, flow);
        let mut surveyor = Surveyor { target, code: &code, dataflow, length, groups: Vec::new() };
        for root in 0..code.instruction_count() as u32 {
            if surveyor.member(root).is_some() {
                surveyor.grow(root, &[], &surveyor.feeds_of(root));
            }
        }
        surveyor.pairs(&Joiner::new(target, &code, flow));
        surveyor.groups
    }
}

struct Surveyor<'a> {
    target: &'a Target,
    code: &'a Code,
    dataflow: Dataflow<'a>,
    length: usize,
    groups: Vec<Group>,
}

impl<'a> Surveyor<'a> {
    /// The definition of an instruction, if it is one line whose registers are all free, and does nothing special.
    fn member(&self, number: u32) -> Option<&'a Template> {
        let own = self.dataflow.instruction(number);
        let Action::Plain(id) = own.action else { return None };
        let template = &self.target.rules.library.instructions[id];
        let is_free = |argument: &Argument| match *argument {
            Argument::Virtual(_, access) => !matches!(access, Access::ReadFrom(_) | Access::WriteTo(_)),
            Argument::Real(_, access) => access == Access::Read,
            _ => true,
        };
        let is_plain = template.results == template.outputs.len()
            && template.outputs.iter().all(|output| !matches!(output.constraint, Constraint::Fixed(_)))
            && (template.clobbers.is_empty() && template.lists.is_empty() && !template.is_sequence)
            && (!own.predicated && own.access == AccessKind::Plain && own.note.window.is_none())
            && own.arguments.iter().all(is_free);
        is_plain.then_some(template)
    }

    fn feeds_of(&self, user: u32) -> SmallVec<[Feed; 8]> {
        let positions = 0..self.dataflow.instruction(user).arguments.len();
        let feeds = positions.filter_map(|position| self.dataflow.feed(user, position));
        feeds.filter(|feed| self.member(feed.feeder).is_some()).collect()
    }

    /// Adds each tree that has some feeds and more from a frontier. A feed that is passed over stays out, so no tree is
    /// found twice.
    fn grow(&mut self, root: u32, feeds: &[Feed], frontier: &[Feed]) {
        for (index, next) in frontier.iter().enumerate() {
            if feeds.len() + 2 > self.length || feeds.iter().any(|feed| feed.feeder == next.feeder) {
                continue;
            }
            let feeds: SmallVec<[Feed; 3]> = feeds.iter().chain([next]).copied().collect();
            let members = feeds.iter().map(|feed| feed.feeder).chain([root]);
            let cost = members.filter_map(|member| Some(self.member(member)?.cost)).max().unwrap_or(0);
            if let Some(tree) = self.dataflow.tree(root, &feeds, cost) {
                self.groups.push(Group::Nested(tree));
                let mut rest = self.feeds_of(next.feeder);
                rest.extend_from_slice(&frontier[index + 1..]);
                self.grow(root, &feeds, &rest);
            }
        }
    }

    fn pairs(&mut self, joiner: &Joiner) {
        let mut seen = FxHashSet::default();
        for value in self.code.banks.keys() {
            let readers = joiner.reads.get(value.index());
            for (index, &first) in readers.iter().enumerate().filter(|_| readers.len() <= MAX_READERS) {
                for &second in &readers[index + 1..] {
                    if first != second && seen.insert([first, second]) {
                        self.groups.extend(self.pair(joiner, [first, second]));
                    }
                }
            }
        }
    }

    fn pair(&self, joiner: &Joiner, places: [Place; 2]) -> Option<Group> {
        let numbered = |place: Place| {
            let number = self.dataflow.places.binary_search(&(place.block, place.position)).ok()? as u32;
            Some((self.member(number)?.ordering, self.dataflow.instruction(number).template(), number, place))
        };
        // An access comes first, so that it is the one to stay if it can.
        let mut members = [numbered(places[0])?, numbered(places[1])?];
        members.sort_by_key(|&(ordering, id, ..)| (std::cmp::Reverse(ordering), id));
        let (numbers, places) = (members.map(|member| member.2), members.map(|member| member.3));
        if !joiner.are_independent(self.code, places) {
            return None;
        }
        let stays =
            (0..2).find(|&stays| joiner.can_move(self.code, None, &places, places[1 - stays], places[stays]))?;
        let feed = Feed { feeder: numbers[1 - stays], user: numbers[stays], position: 0, uses: 1 };
        Some(Group::Pair(numbers, Tree { root: feed.user, feeds: smallvec![feed], inputs: SmallVec::new() }))
    }
}
