//! Changes to the instructions of a block, gathered on one walk and then made together.
//!
//! Each insertion or removal by itself would move all that follows it. Most blocks need no more room, and keep their memory.

use crate::instruction::Instruction;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Edits {
    /// The new instructions, in order.
    pub added: Vec<Instruction>,
    /// The positions of some old instructions, and how many new ones take their place.
    places: Vec<(Range<usize>, usize)>,
    /// How many new instructions have a place, and how many old ones they replace.
    placed: usize,
    removed: usize,
    /// Somewhere, more have been added than removed.
    needs_room: bool,
}

impl Edits {
    /// Those that were added since the last edit.
    pub fn latest(&mut self) -> &mut [Instruction] {
        &mut self.added[self.placed..]
    }

    /// Puts the [latest](Edits::latest) instructions in the place of some old ones, which lie after those of earlier edits.
    #[inline]
    pub fn replace(&mut self, old: Range<usize>) {
        if self.added.len() > self.placed || !old.is_empty() {
            self.removed += old.len();
            self.places.push((old, self.added.len() - self.placed));
            self.placed = self.added.len();
            self.needs_room |= self.placed > self.removed;
        }
    }

    /// Puts them before an old instruction.
    #[inline]
    pub fn insert(&mut self, position: usize) {
        self.replace(position..position);
    }

    /// Makes the edits, and forgets them.
    #[inline]
    pub fn apply(&mut self, instructions: &mut Vec<Instruction>) {
        if self.places.is_empty() {
            return;
        }
        if self.needs_room {
            self.rebuild(instructions)
        } else {
            self.overwrite(instructions)
        }
        (self.placed, self.removed, self.needs_room) = (0, 0, false);
    }

    /// Puts the latest instructions before the one that ends a block, and makes the edits.
    #[inline]
    pub fn apply_before_exit(&mut self, instructions: &mut Vec<Instruction>) {
        self.insert(instructions.len() - 1);
        self.apply(instructions);
    }

    fn rebuild(&mut self, instructions: &mut Vec<Instruction>) {
        let room = Vec::with_capacity(instructions.len() + self.placed - self.removed);
        let (mut old, mut done) = (std::mem::replace(instructions, room).into_iter(), 0);
        let mut added = self.added.drain(..);
        for (range, count) in self.places.drain(..) {
            instructions.extend(old.by_ref().take(range.start - done));
            instructions.extend(added.by_ref().take(count));
            old.by_ref().take(range.len()).for_each(drop);
            done = range.end;
        }
        instructions.extend(old);
    }

    fn overwrite(&mut self, instructions: &mut Vec<Instruction>) {
        let (mut added, end) = (self.added.drain(..), instructions.len());
        let (mut read, mut written) = (0, 0);
        for (range, count) in self.places.drain(..).chain([(end..end, 0)]) {
            let (kept, gap) = (read..range.start, read - written);
            (read, written) = (range.end, written + kept.len());
            if gap > 0 {
                kept.for_each(|position| instructions.swap(position - gap, position));
            }
            for instruction in added.by_ref().take(count) {
                instructions[written] = instruction;
                written += 1;
            }
        }
        instructions.truncate(written);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instruction::Action;

    /// Each of three instructions is kept or not, with up to two new ones before it.
    #[test]
    fn edits_give_what_single_changes_would() {
        let numbered = |number| Instruction::new(Action::Spill(number), []);
        let mut edits = Edits::default();
        for case in 0..6u32.pow(3) {
            let (mut instructions, mut expected) = (Vec::from_iter((0..3).map(numbered)), Vec::new());
            for position in 0..3 {
                let choice = case / 6u32.pow(position) % 6;
                let (added, is_removed) = ((0..choice / 2).map(|new| numbered(10 * (new + 1) + position)), choice % 2);
                edits.added.extend(added.clone());
                edits.replace(position as usize..(position + is_removed) as usize);
                expected.extend(added.chain((is_removed == 0).then(|| numbered(position))));
            }
            edits.apply(&mut instructions);
            assert_eq!(instructions, expected, "case {case}");
        }
    }
}
