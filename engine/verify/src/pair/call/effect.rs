//! What a call sees, and what it does to the run.

use super::{Call, Outcome, Request};
use crate::pair::execute::Execution;
use crate::pair::foreign::{FIRST_RESULTS, Foreign};
use crate::pair::lane::{Lane, Lanes, Leaf, leaves};
use crate::pair::memory::{Cell, Sighting, State, View, Write, foreign_object};
use crate::pair::provenance::{self, OBJECT_BITS, is_one_that};
use crate::pair::refine::Fault;
use crate::pair::rights::Rights;
use crate::pair::setting::Role;
use crate::pair::table::Table;
use crate::pair::{Modelled, unmodelled};
use crate::solver::Term;
use std::collections::BTreeMap;

/// Time must not wrap around.
const MAX_CALLS: usize = 4000;

/// The positions in a call's permissions for one argument.
const READS: usize = 0;
const WRITES: usize = 1;
const CAPTURES: usize = 2;
const GIVES_BACK: usize = 3;

impl<'t> Execution<'_, 't> {
    pub fn perform(&mut self, request: Request<'t>) -> Modelled<Lanes<'t>> {
        if self.calls.len() >= MAX_CALLS {
            return unmodelled(format!("it makes more than {MAX_CALLS} calls"));
        }
        let (terms, own_rights) = (self.setting.terms, request.rights);
        let permissions: Vec<_> =
            request.arguments.iter().map(|(it, rights)| self.permissions(it.lane, *rights, own_rights)).collect();
        let pointers: Vec<_> =
            request.arguments.iter().map(|(cell, _)| cell.lane).zip(permissions.iter().copied()).collect();
        let rights = self.bound(own_rights);
        let reaches_locals = !self.state.escaped().is_empty()
            || pointers.iter().any(|(it, _)| provenance::locals(it.object()).count() > 0);
        let is_event = rights.intersects(Rights::WRITE_OTHER | Rights::WRITE_HIDDEN)
            || own_rights.contains(Rights::WRITE_OTHER) && reaches_locals
            || permissions.iter().any(|may| !may[WRITES].is(0));

        let unexposed = self.state.clone();
        let [seen, written, returnable] = self.expose(&pointers, own_rights, is_event);
        let handed = |may: fn(&[Term<'t>; 5]) -> Term<'t>| {
            let all = pointers
                .iter()
                .map(|(it, permitted)| [it.object(), may(permitted) & provenance::is_outside(it.object())]);
            all.filter(|[object, when]| !object.is(0) && !when.is(0)).collect::<Vec<_>>()
        };
        let outside = (!rights.intersects(Rights::OTHER)).then(|| handed(|may| may[READS] | may[WRITES]));
        let touches_memory = outside.as_ref().is_none_or(|objects| !objects.is_empty());
        let view = View { state: self.state.clone(), outside, locals: seen };
        if !is_event {
            self.state = unexposed;
        }
        self.check_own_promises(own_rights, rights, touches_memory);

        let (time, no) = (self.state.time, terms.truth(false));
        let mut call = Call {
            instruction: self.instruction,
            when: self.guard(),
            is_event,
            callee: request.callee,
            shape: request.shape,
            arguments: request.arguments.into_iter().map(|(cell, _)| cell).collect(),
            permissions,
            rights: if is_event { rights } else { rights - Rights::FREE },
            rights_to_escaped: own_rights & Rights::OTHER,
            claims: request.claims,
            view,
            outcome: Outcome { result: Vec::new(), halts: no, is_undefined: no },
        };
        let (leaves, returnable) = (leaves(self.module, request.result)?, Vec::from_iter(returnable));
        call.outcome = match is_event {
            true => Outcome {
                result: self.result(0, &[time], &leaves, &returnable),
                halts: time.equals(self.setting.stop),
                is_undefined: no,
            },
            false => self.outcome_of_reader(&call, &leaves, &returnable)?,
        };
        self.forbid_outcomes(&call);
        let unwinding = call.when & call.outcome.halts & self.setting.unwinds;
        if is_event {
            self.apply(&call, &written, &handed(|may| may[WRITES]));
        }
        // A callee that can see all memory has had it compared already.
        if rights.contains(Rights::UNWIND) && !(is_event && call.view.outside.is_none()) {
            self.exit(unwinding);
        }
        if !is_event && rights.intersects(Rights::DIVERGE | Rights::UNWIND) {
            self.state.has_halted = self.state.has_halted | call.outcome.halts;
        }
        let result = call.outcome.result.clone();
        self.calls.push(call);
        result.into_iter().map(|cell| self.blurred(cell.lane, cell.blank)).collect()
    }

    /// What the function's own promises leave of a callee's rights. They say nothing about its local objects.
    fn bound(&mut self, rights: Rights) -> Rights {
        let (terms, of_source) = (self.setting.terms, self.setting.rights[Role::Source as usize]);
        let binding = self.rights & of_source;
        // A callee may free what an earlier one has allocated, and read back what has been written.
        let mut exempt = Rights::FREE;
        exempt.set(Rights::READ_OTHER, binding.contains(Rights::WRITE_OTHER));
        exempt.set(Rights::READ_HIDDEN, binding.contains(Rights::WRITE_HIDDEN));
        let exempt = (exempt - of_source) & rights;
        let reason = "the model does not know what `nofree` or `memory(write)` leaves to a callee";
        self.doubt(terms.truth(exempt.intersects(Rights::READ)), reason, Fault::any);
        self.doubt(terms.truth(exempt.contains(Rights::FREE) && rights.intersects(Rights::WRITE)), reason, |fault| {
            matches!(fault, Fault::Undefined | Fault::Promise | Fault::Freed)
        });
        rights & (binding | exempt | Rights::ARGUMENT | Rights::RETURN | Rights::MISBEHAVE)
    }

    /// Gives up where the model cannot tell what a callee reaches through an argument.
    fn cut_off_unclear_argument(&mut self, pointer: Lane<'t>, of_parameter: Rights, of_call: Rights) {
        let is_used = |kind: &Rights| (of_parameter & of_call).contains(*kind & Rights::ARGUMENT);
        let Some(kind) = [Rights::WRITE, Rights::READ].into_iter().find(is_used) else { return };
        self.cut_off_unclear_access(pointer, kind);
        // A pointer from an integer names no object, which only a callee that reaches all of them can do without.
        if !(of_call & self.rights).contains(kind & Rights::OTHER) {
            self.cut_off(pointer.is_from_integer(), "a callee uses a pointer that was made from an integer");
        }
    }

    fn permissions(&mut self, pointer: Lane<'t>, of_parameter: Rights, of_call: Rights) -> [Term<'t>; 5] {
        let (terms, object) = (self.setting.terms, pointer.object());
        let is_pointer = !provenance::same_object(object, object.like(0)).is(1);
        if is_pointer {
            self.cut_off_unclear_argument(pointer, of_parameter, of_call);
        }
        let has = |right| terms.truth(is_pointer && of_parameter.contains(right));
        let accesses = |kind| {
            has(kind & Rights::ARGUMENT)
                & terms.truth(of_call.contains(kind & Rights::ARGUMENT))
                & self.may_access(pointer, kind)
        };
        let is_constant = is_one_that(object, |known| self.setting.objects.is_constant(known));
        // Without a write, a pointer can only be kept in the result.
        let keeps = has(Rights::CAPTURE) & terms.truth(of_call.intersects(Rights::WRITE));
        let restricted = Rights::CAPTURE | Rights::OBSERVE | Rights::ARGUMENT;
        let is_followed = !self.newly_lacks(pointer, restricted);
        let may = [
            accesses(Rights::READ),
            accesses(Rights::WRITE) & !is_constant,
            keeps & is_followed,
            has(Rights::GIVE_BACK) & is_followed,
            has(Rights::OBSERVE) & !self.newly_lacks(pointer, Rights::OBSERVE),
        ];
        let may_break_promise = has(Rights::CAPTURE) & self.lacks(pointer, Rights::CAPTURE);
        if self.role == Role::Source {
            self.doubt(may_break_promise, "it passes on a pointer that it promises not to capture", Fault::any);
        }
        if !(may[CAPTURES] | may[GIVES_BACK]).is(0) {
            self.leaked.extend(provenance::numbers(pointer.basis()).into_iter().filter(|basis| *basis != 0));
        }
        may
    }

    /// Lets escape what a callee may capture. Gives the local objects that it can see, write and return pointers to.
    fn expose(
        &mut self,
        pointers: &[(Lane<'t>, [Term<'t>; 5])],
        rights: Rights,
        is_event: bool,
    ) -> [BTreeMap<u32, Term<'t>>; 3] {
        let terms = self.setting.terms;
        let mut given = Vec::new();
        for (pointer, may) in pointers {
            for local in provenance::locals(pointer.object()) {
                let is_it = is_one_that(pointer.object(), |it| it == local);
                self.show(local);
                self.escape(local, is_it & may[CAPTURES] & terms.truth(is_event));
                given.push((local, may.map(|may| may & is_it)));
            }
        }
        // A callee that only writes may leave a pointer where it is, which then counts as one of the callee's.
        let used: Vec<_> = given.iter().map(|(local, may)| (*local, may[READS] | may[WRITES])).collect();
        self.escape_contents(&used);
        let gather = |if_escaped: bool, positions: &[usize]| {
            let mut all = BTreeMap::from_iter(self.state.escaped().into_iter().filter(|_| if_escaped));
            for (local, may) in &given {
                let when = terms.any(positions.iter().map(|at| may[*at]).chain(all.get(local).copied()));
                all.extend((!when.is(0)).then_some((*local, when)));
            }
            all
        };
        [
            gather(rights.intersects(Rights::OTHER), &[READS, WRITES]),
            gather(rights.contains(Rights::WRITE_OTHER), &[WRITES]),
            gather(true, &[GIVES_BACK]),
        ]
    }

    /// The model cannot tell by which pointers a callee reaches memory, which some promises of its caller depend on.
    fn check_own_promises(&mut self, own_rights: Rights, rights: Rights, touches_memory: bool) {
        let terms = self.setting.terms;
        let is_unclear =
            self.treats_arguments_apart() && !self.leaked.is_empty() && own_rights.intersects(Rights::OTHER);
        self.cut_off(terms.truth(is_unclear), "a callee may reach an argument, of which `memory` says something else");
        let [source, own] = [Role::Source, self.role].map(|role| &self.setting.parameter_rights[role as usize]);
        let frees = |all: &[Rights]| all.iter().map(|rights| rights.contains(Rights::FREE)).collect::<Vec<_>>();
        let (exclusive, freeing) = (touches_memory && self.has_exclusive_parameter(), rights.contains(Rights::FREE));
        let reason = "the model does not know whether a callee respects `noalias` or `nofree` on a parameter";
        match self.role {
            Role::Source => {
                self.doubt(terms.truth(exclusive || freeing && frees(own).contains(&false)), reason, Fault::any)
            }
            Role::Target => self.cut_off(terms.truth(exclusive || freeing && frees(own) != frees(source)), reason),
        }
    }

    /// The unknown result that one of the tables has for a key.
    fn result(&self, table: u32, key: &[Term<'t>], leaves: &[Leaf], returnable: &[(u32, Term<'t>)]) -> Vec<Cell<'t>> {
        let terms = self.setting.terms;
        let lane = |(index, &(ty, is_pointer)): (usize, &Leaf)| {
            let part = |part, width| self.part(table, key, 2 + 3 * index + part, width);
            let provenance =
                is_pointer.then(|| provenance::of_object(foreign_object(part(2, OBJECT_BITS), returnable)));
            let lane = Lane { provenance, ..Lane::new(ty, part(0, ty.bits)).poisoned_if(part(1, 1)) };
            let key = [&[terms.number(32, index as i64)], key].concat();
            let blank = match self.setting.foreign {
                Foreign::Absent => lane.bits().like(0),
                _ => Table::Undef.nth(FIRST_RESULTS + table, terms, ty.bits, &key),
            };
            self.setting.history.has_met_foreign.set(true);
            Cell { lane, blank, is_integer: terms.truth(!is_pointer) }
        };
        leaves.iter().enumerate().map(lane).collect()
    }

    fn part(&self, table: u32, key: &[Term<'t>], part: usize, width: u32) -> Term<'t> {
        let terms = self.setting.terms;
        Table::Outcome.nth(table, terms, width, &[&[terms.number(32, part as i64)], key].concat())
    }

    fn outcome_of_reader(
        &self,
        call: &Call<'t>,
        leaves: &[Leaf],
        returnable: &[(u32, Term<'t>)],
    ) -> Modelled<Outcome<'t>> {
        let mut candidates = Vec::new();
        let earlier = self.readers.iter().map(|it| (it, false)).chain(self.calls.iter().map(|it| (it, true)));
        for (earlier, is_own) in earlier.filter(|(earlier, _)| !earlier.is_event) {
            let Some(agreement) = self.agreement(earlier, call) else { continue };
            if !is_own && agreement.arguments.iter().chain(&agreement.memory).any(|it| self.unfreezes(it)) {
                return unmodelled("a callee may find `undef` where the source has chosen one value");
            }
            let forward = agreement.holds();
            let is_same = forward & self.agreement(call, earlier).map_or(forward.like(0), |backward| backward.holds());
            // The target may also follow a call whose arguments it refines, if the source makes that call.
            let is_made = if earlier.when == call.when { forward.like(1) } else { earlier.when };
            let applies = if is_own { is_same } else { is_same | forward & is_made };
            if applies.is(1) && (is_own || earlier.when == call.when) {
                return Ok(earlier.outcome.clone());
            }
            candidates.push((applies, &earlier.outcome));
        }
        // The outcome may depend on what is chosen for the arguments.
        let key: Vec<_> = call
            .arguments
            .iter()
            .flat_map(|it| [it.lane.bits(), it.lane.poison])
            .filter(|it| it.has_choice())
            .collect();
        let table = 1 + 2 * self.calls.len() as u32 + self.role as u32;
        let [halts, is_undefined] = [0, 1].map(|part| self.part(table, &key, part, 1));
        let unknown = Outcome { result: self.result(table, &key, leaves, returnable), halts, is_undefined };
        Ok(candidates.into_iter().rfold(unknown, |rest, (applies, it)| Outcome {
            result: it.result.iter().zip(rest.result).map(|(own, other)| own.or_else(applies, other)).collect(),
            halts: applies.select(it.halts, rest.halts),
            is_undefined: applies.select(it.is_undefined, rest.is_undefined),
        }))
    }

    /// Whether two uses of the target's value can differ, while the source could match only one of them.
    fn unfreezes(&self, sighting: &Sighting<'t>) -> bool {
        let [own, other] = sighting.cells.map(|cell| cell.lane);
        let is_final = |choice: Term<'t>| !self.source_undefs.contains(&choice);
        !self.undefs_in(&[other]).is_empty() && own.terms().flat_map(Term::choices).any(is_final)
    }

    fn forbid_outcomes(&mut self, call: &Call<'t>) {
        let (terms, Outcome { halts, is_undefined, .. }) = (self.setting.terms, &call.outcome);
        let (lacks, unwinds) = (|right| terms.truth(!call.rights.contains(right)), self.setting.unwinds);
        if !call.rights.contains(Rights::MISBEHAVE) && !call.is_event {
            return;
        }
        self.forbid(*is_undefined, "the callee may be undefined on these arguments");
        self.blame(*halts & unwinds & lacks(Rights::UNWIND), "the callee unwinds, against `nounwind`");
        self.blame(!*halts & lacks(Rights::RETURN), "the callee returns, against `noreturn`");
        let is_broken =
            halts.select(unwinds.select(lacks(Rights::UNWIND), lacks(Rights::DIVERGE)), lacks(Rights::RETURN));
        self.forbid(is_broken, "the callee does not return, against `willreturn`");
        let reason = "it matters whether a call may unwind although it is `willreturn`";
        self.doubt(lacks(Rights::DIVERGE) & *halts & unwinds, reason, Fault::any);
    }

    /// Lets an event write to some local objects, and to some objects outside unless it may write to all.
    fn apply(&mut self, call: &Call<'t>, locals: &BTreeMap<u32, Term<'t>>, outside: &[[Term<'t>; 2]]) {
        let (empty, history, state) = (self.uninitialised(), &self.setting.history, &mut self.state);
        state.time = state.time + state.time.like(1);
        let after = history.add(Write::Unknown { time: state.time, escaped: state.escaped() });
        let clobber = |before, &[object, when]: &[Term<'t>; 2]| {
            history.merge(when, history.add(Write::Clobber { before, object, after }), before)
        };
        state.outside =
            if call.rights.contains(Rights::WRITE_OTHER) { after } else { outside.iter().fold(state.outside, clobber) };
        for (local, when) in locals {
            state.slots.entry(*local).and_modify(|slot| {
                slot.is_output =
                    slot.is_output | *when & (when.like((slot.version == empty).into()) | !slot.has_escaped);
                slot.version = history.merge(*when, after, slot.version);
            });
        }
        if call.rights.contains(Rights::FREE) {
            state.last_free = state.time;
            self.let_callee_free(locals);
            if !self.rights.contains(Rights::FREE) {
                self.forbid_freed_arguments();
            }
        }
    }

    /// `nofree` protects the objects that are there at the start, such as those of the arguments.
    fn forbid_freed_arguments(&mut self) {
        let setting = self.setting;
        let at_entry = State::at_entry(setting.terms, &setting.history);
        for pointer in setting.arguments.iter().flatten().filter(|lane| lane.provenance.is_some()) {
            self.forbid(
                at_entry.is_alive(pointer.object()) & !self.state.is_alive(pointer.object()),
                "the callee frees an argument, against `nofree`",
            );
        }
    }
}
