//! Applies window rules, each of which joins a few instructions that read one register into a single instruction.
//!
//! The joined instruction takes the place of one member, and the others move there. None moves across an access that it
//! conflicts with. A rule is proved with its members in the order written, so two that conflict must come in that order.

use super::joined;
use crate::code::{Access, Action, Argument, Code, Instruction, Virtual};
use crate::emit::Flow;
use crate::lists::Lists;
use crate::skeleton::Block;
use crate::{Error, Target};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{MAX_WINDOW, Ordering, Role, RuleId, Template, Term};
use smallvec::{SmallVec, smallvec};

/// The most instructions that one may move past.
const MAX_DISTANCE: usize = 24;
/// A register with more readers than this brings none of them together.
const MAX_READERS: usize = 16;

/// The position of an instruction. Parameters come before position 0, and block arguments after the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    block: Block,
    position: usize,
}

/// The places of a window's members, in the order of its rule.
type Places = SmallVec<[Place; MAX_WINDOW]>;

/// The instruction that replaces the members, the place for it, and theirs.
type Joined = (Instruction, Place, Places);

struct Joiner<'a> {
    target: &'a Target,
    flow: &'a Flow,
    /// `None` for a parameter of the block.
    definitions: SecondaryMap<Virtual, (u32, Option<u32>)>,
    /// For each value. Those of an instruction that has moved keep its old place too.
    reads: Lists<Place>,
}

pub fn run(target: &Target, code: &mut Code, flow: &Flow) -> Result<(), Error> {
    let mut joiner = Joiner::new(target, code, flow);
    let mut changed = false;
    for block in code.blocks.keys() {
        for position in 0..code.blocks[block].instructions.len() {
            changed |= joiner.join(code, Place { block, position })?;
        }
    }
    if changed {
        code.blocks.values_mut().for_each(|block| block.instructions.retain(|instruction| !is_gap(instruction)));
    }
    Ok(())
}

/// What an instruction leaves behind, so that the others keep their places.
fn is_gap(instruction: &Instruction) -> bool {
    instruction.action == Action::Define && instruction.arguments.is_empty() && !instruction.keep
}

fn at(code: &Code, place: Place) -> Option<&Instruction> {
    code.blocks[place.block].instructions.get(place.position)
}

impl<'a> Joiner<'a> {
    fn new(target: &'a Target, code: &Code, flow: &'a Flow) -> Self {
        let mut definitions = SecondaryMap::new();
        definitions.resize(code.banks.len());
        let mut reads = Vec::with_capacity(2 * code.instruction_count());
        for (block, data) in &code.blocks {
            data.parameters.iter().for_each(|&parameter| definitions[parameter] = (block.as_u32(), None));
            for (position, instruction) in data.instructions.iter().enumerate() {
                for (value, access) in instruction.virtuals() {
                    match access.is_write() {
                        true => definitions[value] = (block.as_u32(), Some(position as u32)),
                        false => reads.push((value.as_u32(), Place { block, position })),
                    }
                }
            }
            let end = Place { block, position: data.instructions.len() };
            reads.extend(data.arguments.iter().map(|value| (value.as_u32(), end)));
        }
        Joiner { target, flow, definitions, reads: Lists::dealt(code.banks.len(), &reads) }
    }

    fn template(&self, instruction: &Instruction) -> Option<&'a Template> {
        let Action::Plain(id) = instruction.action else { return None };
        Some(&self.target.rules.library.instructions[id])
    }

    fn join(&mut self, code: &mut Code, here: Place) -> Result<bool, Error> {
        let Some((joined, to, places)) = self.find(code, here)? else { return Ok(false) };
        for value in joined.reads() {
            self.reads
                .get_mut(value.index())
                .iter_mut()
                .filter(|place| places.contains(place))
                .for_each(|place| *place = to);
        }
        joined.writes().for_each(|value| self.definitions[value] = (to.block.as_u32(), Some(to.position as u32)));
        for from in places {
            code.blocks[from.block].instructions[from.position] = Instruction::new(Action::Define, []);
        }
        code.blocks[to.block].instructions[to.position] = joined;
        Ok(true)
    }

    /// A window whose first member is here.
    fn find(&self, code: &Code, here: Place) -> Result<Option<Joined>, Error> {
        let first = &code.blocks[here.block].instructions[here.position];
        let Action::Plain(id) = first.action else { return Ok(None) };
        let windows = self.target.rules.windows(id);
        if windows.is_empty() {
            return Ok(None);
        }
        for readers in first.reads().map(|value| self.reads.get(value.index())).filter(|all| all.len() <= MAX_READERS) {
            for &there in readers.iter().filter(|&&there| there != here) {
                let Some(second) = at(code, there) else { continue };
                for &(_, rule) in windows.iter().filter(|(partner, _)| second.action == Action::Plain(*partner)) {
                    if let Some(found) = self.complete(code, rule, smallvec![here, there], readers)? {
                        return Ok(Some(found));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Looks for the remaining members of a rule among the readers of a register.
    fn complete(&self, code: &Code, id: RuleId, places: Places, readers: &[Place]) -> Result<Option<Joined>, Error> {
        let rule = &self.target.rules.library.rules[id];
        let Role::Window(terms) = rule.role else { return Ok(None) };
        let Some(&Term::Instruction { instruction, .. }) = terms.get(places.len()).map(|term| &rule.terms[*term])
        else {
            return self.attempt(code, id, places);
        };
        let fits = |place: &&Place| at(code, **place).is_some_and(|next| next.action == Action::Plain(instruction));
        for &next in readers.iter().filter(fits).filter(|place| !places.contains(place)) {
            if let Some(found) = self.complete(code, id, places.iter().copied().chain([next]).collect(), readers)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn attempt(&self, code: &Code, rule: RuleId, places: Places) -> Result<Option<Joined>, Error> {
        let members: SmallVec<[&Instruction; MAX_WINDOW]> =
            places.iter().filter_map(|place| at(code, *place)).collect();
        let Some((joined, firing)) = joined::apply(self.target, rule, &members)? else { return Ok(None) };
        let (first, mut pairs) =
            (members[0], (0..members.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later])));
        let is_as_proved = |pair: [usize; 2]| {
            let ([one, other], [earlier, later]) =
                (pair.map(|member| members[member]), pair.map(|member| places[member]));
            let is_in_order = earlier.block == later.block && earlier.position < later.position;
            !feeds(one, other)
                && !feeds(other, one)
                && !self.share_state(code, one, other)
                && (is_in_order || !self.conflict(one, other))
        };
        if !pairs.all(is_as_proved) {
            return Ok(None);
        }
        let works = |to: &Place| {
            places.iter().all(|from| from == to || self.can_move(code, rule, &places, *from, *to))
                && self.ends_inputs(&joined, *to, &places)
        };
        let Some(to) = places.iter().copied().find(works).filter(|_| first.cause.join(rule, members[1].cause)) else {
            return Ok(None);
        };
        if let Some(firing) = firing {
            self.target.rules.log([(firing, first.note.origin)]);
        }
        Ok(Some((joined, to, places)))
    }

    /// Whether the inputs that an instruction overwrites have no other use there or later, which would need a copy.
    fn ends_inputs(&self, joined: &Instruction, to: Place, members: &[Place]) -> bool {
        let is_earlier = |&read: &Place| match read.block == to.block {
            true => read.position <= to.position,
            false => self.flow.dominators.dominates(read.block.as_u32(), to.block.as_u32()),
        };
        let loop_of = |block| self.flow.loops.loop_of(block);
        joined.virtuals().all(|(_, access)| match access {
            Access::WriteOver(input) => match joined.arguments[usize::from(input)] {
                Argument::Virtual(value, _) => {
                    joined.reads().filter(|&read| read == value).count() == 1
                        && loop_of(self.definitions[value].0) == loop_of(to.block.as_u32())
                        && self.reads.get(value.index()).iter().all(|read| members.contains(read) || is_earlier(read))
                }
                _ => false,
            },
            _ => true,
        })
    }

    fn can_move(&self, code: &Code, rule: RuleId, members: &[Place], from: Place, to: Place) -> bool {
        let Some(moving) = at(code, from) else { return false };
        let dominators = &self.flow.dominators;
        let is_ready = |value: Virtual| match self.definitions[value] {
            (block, position) if block == to.block.as_u32() => position < Some(to.position as u32),
            (block, _) => dominators.dominates(block, to.block.as_u32()),
        };
        if !moving.reads().all(is_ready) {
            return false;
        }
        if from.block != to.block {
            let [old, new] = [from, to].map(|place| code.blocks[place.block].frequency);
            return code.floats(self.target, moving)
                && dominators.dominates(to.block.as_u32(), from.block.as_u32())
                && old * 4.0 > new;
        }
        let (low, high) = (from.position.min(to.position), from.position.max(to.position));
        if high - low > MAX_DISTANCE {
            return false;
        }
        let between =
            (low + 1..high).map(|position| Place { position, ..from }).filter(|place| !members.contains(place));
        let blocks = |other: &&Instruction| {
            !is_gap(other)
                && (feeds(moving, other) || self.conflict(moving, other) || self.share_state(code, moving, other))
        };
        let obstacle = between.filter_map(|place| at(code, place)).find(blocks);
        obstacle.inspect(|obstacle| moving.cause.separate(rule, obstacle.note.origin)).is_none()
    }

    /// Whether two instructions may touch the same memory, and one of them writes.
    fn conflict(&self, first: &Instruction, second: &Instruction) -> bool {
        let (Some(one), Some(other)) = (self.template(first), self.template(second)) else { return true };
        let effects = [(one, first), (other, second)].map(|(template, instruction)| match instruction.keep {
            true => Ordering::Writing,
            false => template.ordering,
        });
        effects.contains(&Ordering::Writing) && !effects.contains(&Ordering::Pure)
    }

    fn share_state(&self, code: &Code, first: &Instruction, second: &Instruction) -> bool {
        [first, second].iter().all(|own| self.template(own).is_none_or(|template| code.touches_state(template, own)))
    }
}

/// Whether one instruction gives a value that another reads.
fn feeds(first: &Instruction, second: &Instruction) -> bool {
    second.reads().any(|value| first.writes().any(|own| own == value))
}
