//! Folds instructions into their users while the code is in SSA form, by the window rules that have one instruction
//! inside another.
//!
//! With `LOAD(ADD(a, b), #c) => LOAD_INDEXED(a, b, c)`, the sum below dies, so both loads change. If something else read
//! `p` too, neither would.
//!
//! ```text
//! p = ADD a, b
//! x = LOAD p, 0        x = LOAD_INDEXED a, b, 0
//! y = LOAD p, 4        y = LOAD_INDEXED a, b, 4
//! ```

use super::joined::{self, Joined};
use super::tree::{Dataflow, Feed, Tree, choose};
use crate::code::Code;
use crate::condition::skip;
use crate::instruction::{Access, Action, Argument, Instruction};
use crate::note::{Cause, Note};
use crate::ssa::dead;
use rulec_dsl::{InstructionId, MAX_WINDOW, Rule, RuleId, Term};
use rulec_rewrite::WindowRule;
use rulec_target::{Error, Target};
use smallvec::SmallVec;

struct Match {
    rule: RuleId,
    tree: Tree,
    joined: Joined,
    /// That of one feeder, for a trace.
    partner: Cause,
}

pub fn run(target: &Target, code: &mut Code) -> Result<(), Error> {
    let rules = rules_by_root(target, code);
    if rules.is_empty() || code.keeps_order {
        return Ok(());
    }
    let flow = &code.flow();
    let (dataflow, mut matches) = (Dataflow::new(target, code, flow), Vec::new());
    for (root, instruction) in (0..).zip(&dataflow.instructions) {
        let Action::Plain(id) = instruction.action else { continue };
        let first = rules.partition_point(|&(own, _)| own < id);
        for &(_, rule) in rules[first..].iter().take_while(|(own, _)| *own == id) {
            matches.extend(attempt(target, &dataflow, rule, root)?);
        }
    }
    let chosen = choose(&matches.iter().map(|found| &found.tree).collect::<Vec<_>>());
    let places = dataflow.places;
    for &index in &chosen {
        let Match { rule, tree, joined: (instruction, firing), partner } = &mut matches[index];
        if instruction.cause.join(*rule, *partner) {
            if let Some(firing) = firing.take() {
                target.rules.log([(firing, instruction.note.origin)]);
            }
            let (block, position) = places[tree.root as usize];
            std::mem::swap(&mut code.blocks[block].instructions[position], instruction);
        }
    }
    if !chosen.is_empty() {
        dead::run(code);
    }
    Ok(())
}

/// The rules whose first feeder is in the code, each after its outermost instruction.
fn rules_by_root(target: &Target, code: &Code) -> Vec<(InstructionId, RuleId)> {
    let (library, mut seen, mut rules) = (&target.rules.library, SmallVec::<[_; 16]>::new(), Vec::new());
    for id in code.instructions().filter_map(Instruction::template) {
        let windows = target.rules.windows(id);
        if !windows.is_empty() && !seen.contains(&id) {
            seen.push(id);
            for &WindowRule { rule, .. } in windows.iter().filter(|window| window.folds && !window.has_list) {
                rules.extend(joined::sequence(&library.rules[rule]).last().map(|(_, root)| (root, rule)));
            }
        }
    }
    rules.sort_unstable();
    rules
}

fn attempt(target: &Target, dataflow: &Dataflow, id: RuleId, root: u32) -> Result<Option<Match>, Error> {
    let (library, user) = (&target.rules.library, dataflow.instruction(root));
    let rule = &library.rules[id];
    let mut matcher = Matcher { target, dataflow, rule, feeds: SmallVec::new() };
    let (Some((term, old)), Term::Instruction { instruction: result, .. }) =
        (joined::sequence(rule).last(), &rule.terms[rule.result])
    else {
        return Ok(None);
    };
    // State is known to be dead here only if the user overwrites it anyway.
    let (old, new) = (&library.instructions[old], &library.instructions[*result]);
    let can_replace =
        user.note.window.is_none() && new.clobbered_state.iter().all(|state| old.clobbered_state.contains(state));
    let found = matcher.instruction(term, root).filter(|()| can_replace);
    let Some(tree) = found.and_then(|()| dataflow.tree(root, &matcher.feeds, new.cost)) else { return Ok(None) };
    let members: SmallVec<[_; MAX_WINDOW]> = tree.members().map(|member| dataflow.instruction(member)).collect();
    let Some((mut joined, firing)) = joined::apply(target, id, &members)? else { return Ok(None) };
    let is_tied_to_real = |(_, access)| matches!(access, Access::Tied(input) if matches!(joined.arguments[usize::from(input)], Argument::Real(..)));
    if joined.virtuals().any(is_tied_to_real) {
        return Ok(None);
    }
    (joined.cause, joined.pinned) = (user.cause, user.pinned);
    joined.note = Note { footprint: joined.note.footprint, ..user.note };
    Ok(Some(Match { rule: id, tree, joined: (joined, firing), partner: members[0].cause }))
}

/// Follows the instructions of a pattern from its root. Constants and repeated variables are compared later.
struct Matcher<'a> {
    target: &'a Target,
    dataflow: &'a Dataflow<'a>,
    rule: &'a Rule,
    /// In the order of the rule's terms.
    feeds: SmallVec<[Feed; 3]>,
}

impl Matcher<'_> {
    fn instruction(&mut self, term: usize, number: u32) -> Option<()> {
        let Term::Instruction { instruction, inputs, .. } = &self.rule.terms[term] else { return None };
        if self.dataflow.instruction(number).action != Action::Plain(*instruction) {
            return None;
        }
        self.inputs(inputs, number, self.target.rules.library.instructions[*instruction].outputs.len())
    }

    fn inputs(&mut self, terms: &[usize], user: u32, mut position: usize) -> Option<()> {
        let arguments = &self.dataflow.instruction(user).arguments;
        for &term in terms {
            match &self.rule.terms[term] {
                Term::Instruction { .. } => {
                    let feed = self.dataflow.feed(user, position)?;
                    self.instruction(term, feed.feeder)?;
                    self.feeds.push(feed);
                }
                Term::Variant { variant, .. } if arguments[position] != Argument::Variant(*variant) => return None,
                Term::Variant { inputs, .. } => self.inputs(inputs, user, position + 1)?,
                _ => {}
            }
            position = skip(&self.target.rules.library, arguments, position);
        }
        Some(())
    }
}
