//! Joins instructions that read one register, while the code is in SSA form.
//!
//! The joined instruction takes the place of one member, and the others move there. None moves across an access that it
//! conflicts with. A rule is proved with its members in the order written, so two that conflict must come in that order.

use super::joined;
use crate::analysis::Flow;
use crate::code::{Block, Code, Window};
use crate::constraints::Machine;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::lists::Lists;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{MAX_WINDOW, Register, Role, RuleId, Template, Term};
use rulec_target::{Error, Target};
use smallvec::{SmallVec, smallvec};

/// The most instructions that one may move past.
const MAX_DISTANCE: usize = 24;
/// A register with more readers than this brings none of them together.
pub(super) const MAX_READERS: usize = 16;
/// How far away the neighbours of an access are looked for, if its address has no register with few readers.
const NEARBY: usize = 8;

/// The position of an instruction. Parameters come before position 0, and block arguments after the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub block: Block,
    pub position: usize,
}

/// The places of a window's members, in the order of its rule.
type Places = SmallVec<[Place; MAX_WINDOW]>;

/// The instruction that replaces the members, the place for it, and theirs.
type Joined = (Instruction, Place, Places);

pub(super) struct Joiner<'a> {
    target: &'a Target,
    flow: &'a Flow,
    /// `None` for a parameter of the block.
    definitions: SecondaryMap<Virtual, (u32, Option<u32>)>,
    /// For each value. Those of an instruction that has moved keep its old place too.
    pub reads: Lists<Place>,
}

pub fn run(target: &Target, code: &mut Code) -> Result<(), Error> {
    let starts_window =
        |each: &Instruction| matches!(each.action, Action::Plain(id) if !target.rules.windows(id).is_empty());
    if code.keeps_order || !code.instructions().any(starts_window) {
        return Ok(());
    }
    let flow = &code.flow();
    let mut joiner = Joiner::new(target, code, flow);
    let mut changed = false;
    for block in code.blocks.keys() {
        for position in 0..code.blocks[block].instructions.len() {
            if starts_window(&code.blocks[block].instructions[position]) {
                changed |= joiner.join(code, Place { block, position })?;
            }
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
    pub fn new(target: &'a Target, code: &Code, flow: &'a Flow) -> Self {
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
        let Some((mut joined, to, places)) = self.find(code, here)? else { return Ok(false) };
        if self.template(&joined).is_some_and(|template| !template.lists.is_empty()) {
            let members: Vec<_> = places.iter().filter_map(|place| at(code, *place)).cloned().collect();
            // The members may yet run one after another, so all but the last must leave the inputs alone.
            for argument in &mut joined.arguments {
                if let Argument::Virtual(value, access @ Access::Write) = argument
                    && members[..members.len() - 1].iter().any(|member| member.writes().any(|own| own == *value))
                {
                    *access = Access::WriteEarly;
                }
            }
            joined.note.window = code.windows.push(Window { members, arguments: joined.arguments.clone() }).into();
        }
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
        if windows.is_empty() || first.note.window.is_some() {
            return Ok(None);
        }
        let (mut groups, mut is_crowded) = (SmallVec::<[&[Place]; 3]>::new(), first.reals().next().is_some());
        for readers in first.reads().map(|value| self.reads.get(value.index())) {
            if readers.len() <= MAX_READERS { groups.push(readers) } else { is_crowded = true }
        }
        let base = |place: Place| Some(at(code, place)?.note.footprint?.base);
        let nearby =
            (here.position.saturating_sub(NEARBY)..here.position + NEARBY).map(|position| Place { position, ..here });
        let nearby: SmallVec<[Place; 8]> = match base(here).filter(|_| is_crowded) {
            Some(own) => nearby.filter(|&place| base(place) == Some(own)).collect(),
            None => SmallVec::new(),
        };
        for readers in groups.iter().copied().chain([&nearby[..]]).filter(|readers| readers.len() > 1) {
            // The instructions of the other readers, each with whether its access may adjoin the first one's.
            let mut partners = SmallVec::<[_; MAX_READERS]>::new();
            for other in readers.iter().filter(|&&place| place != here).filter_map(|&place| at(code, place)) {
                if let Action::Plain(id) = other.action {
                    partners.push((id, joined::may_touch(first, other)));
                }
            }
            for window in windows.iter().filter(|window| !window.folds) {
                if partners.iter().any(|&(id, touches)| id == window.second && (touches || !window.has_list))
                    && let Some(found) = self.complete(code, window.rule, smallvec![here], readers)?
                {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// Looks for the remaining members of a rule among the readers of a register.
    fn complete(&self, code: &Code, id: RuleId, places: Places, readers: &[Place]) -> Result<Option<Joined>, Error> {
        let rule = &self.target.rules.library.rules[id];
        let Role::Window(terms) = rule.role else { return Ok(None) };
        let Some(&term) = terms.get(places.len()) else { return self.attempt(code, id, places) };
        let (library, last) = (&self.target.rules.library, places.last().and_then(|&last| at(code, last)));
        if places.len() == 1 && !last.is_some_and(|first| joined::resembles(library, rule, terms[0], first)) {
            return Ok(None);
        }
        let previous = last.filter(|_| rule.has_list(library));
        let follows =
            |next: &Instruction| next.note.window.is_none() && previous.is_none_or(|own| joined::may_touch(own, next));
        let Term::Instruction { instruction, .. } = rule.terms[term] else { return Ok(None) };
        let fits = |place: &&Place| {
            let next = at(code, **place).filter(|next| matches!(next.action, Action::Plain(id) if id == instruction));
            next.is_some_and(|next| follows(next) && joined::resembles(library, rule, term, next))
        };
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
        if !pairs.all(|pair| self.are_independent(code, pair.map(|member| places[member]))) {
            return Ok(None);
        }
        let works = |to: &Place| {
            places.iter().all(|from| from == to || self.can_move(code, Some(rule), &places, *from, *to))
                && self.ends_inputs(&joined, *to, &places)
                && (!joined.clobbers_state(self.target)
                    || at(code, *to).is_some_and(|own| own.clobbers_state(self.target)))
        };
        if self.target.rules.library.rules[rule].has_list(&self.target.rules.library) {
            let is_free = |own: &&Instruction| {
                let constraints = self.target.constraints(own);
                constraints.subsets.is_empty()
                    && constraints.lists.is_empty()
                    && !own.clobbers_state(self.target)
                    && own.virtuals().all(|(value, access)| {
                        matches!(access, Access::Read | Access::Write)
                            && joined.virtuals().any(|(other, _)| other == value)
                    })
                    && own.reals().all(|(register, _)| !self.is_listed(&joined, register))
            };
            let to = places.iter().copied().find(works).filter(|_| !code.keeps_order && members.iter().all(is_free));
            return Ok(to.map(|to| (joined, to, places)));
        }
        let Some(to) = places.iter().copied().find(works).filter(|_| first.cause.join(rule, members[1].cause)) else {
            return Ok(None);
        };
        if let Some(firing) = firing {
            self.target.rules.log([(firing, first.note.origin)]);
        }
        Ok(Some((joined, to, places)))
    }

    /// Whether two members, in the order of their rule, do together what the rule is proved for.
    pub fn are_independent(&self, code: &Code, [earlier, later]: [Place; 2]) -> bool {
        let (Some(one), Some(other)) = (at(code, earlier), at(code, later)) else { return false };
        let is_in_order = earlier.block == later.block && earlier.position < later.position;
        let both_name_state = code.names_state(one) && code.names_state(other);
        let are_linked = feeds(one, other) || feeds(other, one) || both_name_state;
        !are_linked && (is_in_order || !self.conflict(one, other))
    }

    /// Whether a register that is never allocated would be in a list, where nothing could move it into order.
    fn is_listed(&self, joined: &Instruction, register: Register) -> bool {
        let lists = self.target.constraints(joined).lists;
        let mut members = lists.iter().flat_map(|list| &list.members);
        members.any(|&position| matches!(joined.arguments[position], Argument::Real(own, _) if own == register))
    }

    /// Whether the inputs that an instruction overwrites have no other use there or later, which would need a copy.
    fn ends_inputs(&self, joined: &Instruction, to: Place, members: &[Place]) -> bool {
        let is_earlier = |&read: &Place| match read.block == to.block {
            true => read.position <= to.position,
            false => self.flow.dominators.dominates(read.block.as_u32(), to.block.as_u32()),
        };
        let loop_of = |block| self.flow.loops.loop_of(block);
        joined.virtuals().all(|(_, access)| match access {
            Access::Tied(input) => match joined.arguments[usize::from(input)] {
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

    /// A trace is told what keeps the members of a `rule` apart.
    pub fn can_move(&self, code: &Code, rule: Option<RuleId>, members: &[Place], from: Place, to: Place) -> bool {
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
        if let (Some(rule), Some(obstacle)) = (rule, obstacle) {
            moving.cause.separate(rule, obstacle.note.origin);
        }
        obstacle.is_none()
    }

    fn conflict(&self, first: &Instruction, second: &Instruction) -> bool {
        joined::conflict(&self.target.rules.library, first, second)
    }

    fn share_state(&self, code: &Code, first: &Instruction, second: &Instruction) -> bool {
        [first, second].iter().all(|own| self.template(own).is_none_or(|template| code.touches_state(template, own)))
    }
}

/// Whether one instruction gives a value that another reads.
fn feeds(first: &Instruction, second: &Instruction) -> bool {
    second.reads().any(|value| first.writes().any(|own| own == value))
}
