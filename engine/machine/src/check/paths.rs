//! Checks that the final code runs the same instructions on every path as the code did before it was laid out.
//!
//! The two are walked in step, as in a bisimulation, and jumps count for nothing. At a branch on machine state the walk
//! forks, and each side assumes the condition or its inverse until the state changes. An assumption settles the branches
//! and the predicated instructions that test the same condition, wherever layout has put them.

use crate::code::{Block, Blocks, Code, Placed};
use crate::condition;
use crate::instruction::{Action, Argument, Instruction};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::Evaluator;
use rulec_target::Target;
use rustc_hash::FxHashSet;

/// The most conditions that are assumed at once.
const MAX_ASSUMED: usize = 4;

/// The final code is a list of these, and control falls from each to the next.
#[derive(Clone, Copy)]
enum Item<'a> {
    /// With the successors of its block.
    Instruction(&'a Instruction, &'a [Block]),
    Jump(Block),
}

/// Each is a condition that holds, and its inverse.
type Assumptions = Vec<[Vec<Argument>; 2]>;

struct Walk<'a> {
    target: &'a Target,
    items: Vec<Item<'a>>,
    starts: SecondaryMap<Block, usize>,
    /// A block of the earlier code, and the position in the final code that should behave like it.
    pending: Vec<(Block, usize, Assumptions)>,
}

/// Says where the two first differ.
pub fn paths(target: &Target, before: &Blocks, after: &Code) -> Result<(), String> {
    let pending = vec![(Block::new(0), 0, Vec::new())];
    let mut walk = Walk { target, items: Vec::new(), starts: SecondaryMap::with_default(usize::MAX), pending };
    for Placed { block, jump, .. } in &after.placed {
        walk.starts[*block] = walk.items.len();
        let block = &after.blocks[*block];
        let instructions = block.instructions.iter().filter(|each| each.action != Action::Jump);
        walk.items.extend(instructions.map(|each| Item::Instruction(each, &block.successors)));
        walk.items.extend(jump.as_ref().map(|(_, to)| Item::Jump(*to)));
    }
    let mut seen = FxHashSet::default();
    while let Some(pair) = walk.pending.pop() {
        if seen.insert(pair.clone()) {
            let block = pair.0;
            walk.block(before, pair).ok_or_else(|| format!("a path differs from what {block} did before layout"))?;
        }
    }
    Ok(())
}

fn verdict(assumptions: &Assumptions, condition: &[Argument]) -> Option<bool> {
    assumptions.iter().find_map(|pair| pair.iter().position(|own| own == condition)).map(|side| side == 0)
}

impl<'a> Walk<'a> {
    fn block(
        &mut self,
        before: &Blocks,
        (id, mut position, mut assumptions): (Block, usize, Assumptions),
    ) -> Option<()> {
        let block = &before[id];
        for instruction in block.body() {
            position = self.skip(position, &assumptions, Some(instruction));
            let &Item::Instruction(found, _) = self.items.get(position)? else { return None };
            let unconditional =
                self.without_predicate(found).filter(|(_, own)| verdict(&assumptions, own) == Some(true));
            (found == instruction || unconditional?.0 == *instruction).then_some(())?;
            position += 1;
            let sets_state = instruction.writes().next().is_some()
                || instruction
                    .template()
                    .is_none_or(|id| !self.target.rules.library.instructions[id].clobbered_state.is_empty());
            if sets_state || instruction.is_call() {
                assumptions.clear();
            }
        }
        let last = block.instructions.last()?;
        match last.action {
            Action::Jump => self.pending.push((block.successors[0], position, assumptions)),
            Action::Branch(_) | Action::Indirect(_) | Action::Call { .. } => {
                self.fork(last, &block.successors, position, assumptions)?
            }
            _ => {}
        }
        Some(())
    }

    fn fork(&mut self, branch: &Instruction, sides: &[Block], position: usize, assumptions: Assumptions) -> Option<()> {
        let (position, range) =
            (self.skip(position, &assumptions, None), condition::of_branch(&self.target.rules.library, branch));
        let mut inverted = branch.clone();
        if let Some(range) = range {
            condition::invert(self.target, &mut Evaluator::default(), &mut inverted.arguments[range.clone()]).ok()?;
            let pair = [branch, &inverted].map(|own| own.arguments[range.clone()].to_vec());
            if let Some(holds) = verdict(&assumptions, &pair[0]) {
                self.pending.push((sides[usize::from(!holds)], position, assumptions));
                return Some(());
            }
            if branch.reals().next().is_none() && branch.writes().next().is_none() {
                let kept = &assumptions[assumptions.len().saturating_sub(MAX_ASSUMED - 1)..];
                for (side, &to) in sides.iter().enumerate() {
                    let assumed = [pair[side].clone(), pair[1 - side].clone()];
                    self.pending.push((to, position, kept.iter().cloned().chain([assumed]).collect()));
                }
                return Some(());
            }
        }
        let &Item::Instruction(found, successors) = self.items.get(position)? else { return None };
        let positions = match branch.action {
            Action::Indirect(_) if found == branch => successors.iter().map(|&to| self.starts[to]).collect(),
            Action::Branch(_) | Action::Call { .. } if found == branch => {
                vec![self.starts[successors[0]], position + 1]
            }
            Action::Branch(_) if *found == inverted => vec![position + 1, self.starts[successors[0]]],
            _ => return None,
        };
        self.pending.extend(sides.iter().zip(&positions).map(|(&to, &position)| (to, position, Vec::new())));
        (positions.len() == sides.len()).then_some(())
    }

    /// Goes on to the next item that does something, or that is the `expected` instruction.
    fn skip(&self, mut position: usize, assumptions: &Assumptions, expected: Option<&Instruction>) -> usize {
        // The bound ends a loop that does nothing.
        for _ in 0..self.items.len() {
            let (instruction, successors) = match self.items.get(position) {
                Some(&Item::Jump(to)) => {
                    position = self.starts[to];
                    continue;
                }
                Some(&Item::Instruction(instruction, successors)) if Some(instruction) != expected => {
                    (instruction, successors)
                }
                _ => break,
            };
            let tested = condition::of_branch(&self.target.rules.library, instruction);
            let is_false = |(_, own): (_, &[Argument])| verdict(assumptions, own) == Some(false);
            position = match tested.and_then(|range| verdict(assumptions, &instruction.arguments[range])) {
                Some(true) => self.starts[successors[0]],
                Some(false) => position + 1,
                None if self.without_predicate(instruction).is_some_and(is_false) => position + 1,
                None => break,
            };
        }
        position
    }

    /// An instruction that layout has predicated, as it was before, and its condition.
    fn without_predicate(&self, instruction: &'a Instruction) -> Option<(Instruction, &'a [Argument])> {
        let library = &self.target.rules.library;
        let template = &library.instructions[instruction.template().filter(|_| instruction.predicated)?];
        let start =
            *condition::input_positions(library, template, &instruction.arguments, template.outputs.len()).last()?;
        let end = condition::skip(library, &instruction.arguments, start);
        let mut plain = Instruction { predicated: false, ..instruction.clone() };
        plain.arguments.drain(start..end);
        // One that was selected with a condition has a further argument, for what its result is otherwise.
        (end == instruction.arguments.len()).then_some((plain, &instruction.arguments[start..end]))
    }
}
