//! Joins neighbouring instructions once they have real registers: those that fit a list, and those that fold into their
//! users, as a reload does into an instruction that can read memory. It also substitutes cheaper instructions, such as one
//! that clobbers the flags where nothing needs them.

use super::joined;
use crate::analysis::{RealLiveness, StateLiveness};
use crate::code::Code;
use crate::constraints::Machine;
use crate::edits::Edits;
use crate::instruction::{Action, Instruction};
use crate::ledger;
use rulec_dsl::{MAX_WINDOW, Ordering, RuleId};
use rulec_rewrite::WindowRule;
use rulec_target::{Error, Target, Units};
use smallvec::SmallVec;
use std::mem::discriminant;

type Members<'a> = SmallVec<[&'a Instruction; MAX_WINDOW]>;

/// What is live after a number of instructions. Each is worked out only if it is asked for.
struct Afterwards<'a> {
    units: &'a mut dyn FnMut(usize) -> Units,
    state: &'a mut dyn FnMut(usize) -> bool,
}

pub fn run(target: &Target, code: &mut Code) -> Result<(), Error> {
    let (mut liveness, mut state, keeps_order) = (None, None, code.keeps_order);
    let mut edits = Edits::default();
    for id in code.blocks.keys().filter(|_| !keeps_order) {
        let mut next = 0;
        while let rest @ [_, ..] = code.blocks[id].body().get(next..).unwrap_or_default() {
            let mut live_after = |count: usize| {
                let liveness = liveness.get_or_insert_with(|| RealLiveness::new(target, &code.blocks));
                live_before(target, &code.blocks[id].instructions[next + count..], liveness.at_exit(&code.blocks[id]))
            };
            let mut is_state_live = |count: usize| {
                state.get_or_insert_with(|| StateLiveness::new(target, code)).before(target, code, id, next + count)
            };
            let after = &mut Afterwards { units: &mut live_after, state: &mut is_state_live };
            let found = match find(target, rest, after)? {
                None => substitute(target, &rest[0], after)?.map(|other| (other, 1)),
                found => found,
            };
            let Some((mut joined, count)) = found else {
                next += 1;
                continue;
            };
            ledger::stands_for(&mut code.ledger, &mut joined, &rest[..count]);
            edits.added.push(joined);
            edits.replace(next..next + count);
            next += count;
        }
        edits.apply(&mut code.blocks[id].instructions);
    }
    Ok(())
}

/// How far ahead it is looked whether a register is dead.
const LOOKAHEAD: usize = 64;

fn live_before(target: &Target, rest: &[Instruction], at_exit: Units) -> Units {
    let beyond = if rest.len() > LOOKAHEAD { target.registers.allocatable } else { at_exit };
    rest.iter().take(LOOKAHEAD).rev().fold(beyond, |live, instruction| RealLiveness::before(target, instruction, live))
}

fn substitute(target: &Target, old: &Instruction, after: &mut Afterwards) -> Result<Option<Instruction>, Error> {
    let (Action::Plain(instruction), library) = (old.action, &target.rules.library) else { return Ok(None) };
    for &(id, _) in target.rules.substitutions(instruction).iter().filter(|(_, pays)| *pays) {
        if joined::may_fit(library, &library.rules[id], old)
            && let Some(new) = attempt(target, id, std::slice::from_ref(old), &[old], after)?
        {
            return Ok(Some(new));
        }
    }
    Ok(None)
}

/// An instruction that can replace the first few of some, and how many.
fn find(target: &Target, rest: &[Instruction], after: &mut Afterwards) -> Result<Option<(Instruction, usize)>, Error> {
    let library = &target.rules.library;
    // Two accesses that are apart may come in either order.
    for is_swapped in [false, true].into_iter().filter(|_| rest.len() > 1) {
        let Action::Plain(first) = rest[usize::from(is_swapped)].action else { continue };
        let Action::Plain(second) = rest[usize::from(!is_swapped)].action else { continue };
        let windows = target.rules.windows(first);
        let start = windows.partition_point(|window| window.second < second);
        // Two like accesses, such as spills or the saves of a prologue, may be one although no list asks for it.
        let is_pair = || first == second && library.instructions[first].ordering >= Ordering::Reading;
        for window in windows[start..].iter().take_while(|window| window.second == second) {
            let &WindowRule { rule: id, folds, has_list, .. } = window;
            if !(folds || (has_list || is_pair()) && joined::may_touch(&rest[0], &rest[1])) || folds && is_swapped {
                continue;
            }
            let (rule, is_pair) = (&library.rules[id], is_pair());
            let Some(run) = rest.get(..joined::sequence(rule).count()) else { continue };
            let mut members: Members = run.iter().collect();
            members.swap(0, is_swapped.into());
            let is_suitable = folds
                || members.windows(2).all(|pair| joined::may_touch(pair[0], pair[1]))
                    && !(is_swapped && joined::conflict(library, &run[0], &run[1]));
            let is_member = |((term, _), member): (_, &&Instruction)| {
                // The frame is described again after a pair, with both of its steps done.
                let is_in_step = member.note.stage == run[0].note.stage
                    || is_pair
                        && member.note.stage.map(|own| discriminant(&own))
                            == run[0].note.stage.map(|own| discriminant(&own));
                joined::resembles(library, rule, term, member) && is_in_step
            };
            if is_suitable
                && joined::sequence(rule).zip(&members).all(is_member)
                && let Some(joined) = attempt(target, id, run, &members, after)?
            {
                return Ok(Some((joined, run.len())));
            }
        }
    }
    Ok(None)
}

/// `run` has the members in the order of the code.
fn attempt(
    target: &Target,
    id: RuleId,
    run: &[Instruction],
    members: &[&Instruction],
    after: &mut Afterwards,
) -> Result<Option<Instruction>, Error> {
    let (file, folds) = (&target.registers, target.rules.library.rules[id].folds());
    // Each instruction that is folded feeds exactly one input, and the members of a list feed none.
    let (mut written, mut sets_state, mut fed) = (Units::NONE, false, 0);
    for member in run {
        if sets_state && member.reads().next().is_some() {
            return Ok(None);
        }
        fed += member
            .reals()
            .filter(|&(register, access)| !access.is_write() && file.units(register).meets(written))
            .count();
        let own = member.units_written(target);
        if own.meets(written - member.units_read(file)) && !std::ptr::eq(member, &run[run.len() - 1]) {
            return Ok(None);
        }
        (written, sets_state) = (written | own, sets_state || member.writes().next().is_some());
    }
    if fed != if folds { run.len() - 1 } else { 0 } {
        return Ok(None);
    }
    let Some((joined, firing)) = joined::apply(target, id, members)? else { return Ok(None) };
    let lost = written - joined.units_written(target);
    let loses_state = run.iter().filter(|member| member.writes().next().is_some()).count() > joined.writes().count();
    let fits = target.constraints(&joined).violation(file, &joined).is_none()
        && !loses_state
        && file.allocatable.covers(lost)
        && (lost.is_empty() || !lost.meets((after.units)(run.len())))
        && !(joined.clobbers_state(target) && (after.state)(run.len()))
        && members[0].cause.join(id, members[1.min(run.len() - 1)].cause);
    if let Some(firing) = firing.filter(|_| fits) {
        target.rules.log([(firing, members[0].note.origin)]);
    }
    Ok(fits.then_some(joined))
}
