//! Local objects: their birth and death, their escape, and which of the source's each of the target's stands for.
//!
//! The source may put its objects anywhere, so it puts each where its *twin* in the target is. Twins share a number and
//! an address. They are first guessed, by size and name. The guess is right if both runs *show* their twins in the same
//! order, by passing, storing or returning a pointer, and otherwise the target is run again with that order.

use super::Slot;
use super::history::{Region, Version};
use crate::pair::execute::Execution;
use crate::pair::lane::Lane;
use crate::pair::objects::are_apart;
use crate::pair::provenance::{self, FIRST_LOCAL, is_one_that, numbered};
use crate::pair::refine::Fault;
use crate::pair::rights::Rights;
use crate::pair::setting::Role;
use crate::pair::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_ir as ir;
use std::collections::{BTreeMap, BTreeSet};

/// Of one run. The target's own numbers follow those of the source.
const MAX_LOCALS: u32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Stack,
    /// On the stack, and dead outside its lifetime markers.
    Marked,
    Heap,
    /// The copy of the `byval` argument at this position.
    Argument(usize),
}

#[derive(Clone)]
pub struct Local<'t> {
    pub object: u32,
    pub storage: Storage,
    pub size: Term<'t>,
    pub align: u64,
    /// What made it, and the name of that.
    pub value: ir::Value,
    pub name: Option<String>,
    /// The local objects and the bases that pointers which were stored in it may have.
    pub holds: BTreeSet<u32>,
}

/// What the target knows of the source's local objects.
#[derive(Clone, Default)]
pub struct Twins<'t> {
    pub candidates: Vec<Local<'t>>,
    /// The twins that are settled, by the position of the target's object among its own.
    pub settled: BTreeMap<usize, u32>,
}

impl<'t> Local<'t> {
    /// Whether the source can put this wherever the target may put the other.
    fn can_follow(&self, other: &Local<'t>) -> bool {
        let lives_alike =
            self.storage == other.storage || (self.storage, other.storage) == (Storage::Marked, Storage::Stack);
        lives_alike && self.size == other.size && self.align <= other.align
    }
}

impl<'t> Execution<'_, 't> {
    pub fn local(&self, object: u32) -> Option<&Local<'t>> {
        self.locals.iter().find(|local| local.object == object)
    }

    /// Makes an object with some contents, and gives its address.
    pub fn allocate(&mut self, storage: Storage, size: Term<'t>, align: u64, version: Version) -> Modelled<Lane<'t>> {
        let (objects, terms, position) = (self.setting.objects, self.setting.terms, self.locals.len());
        if position as u32 >= MAX_LOCALS {
            return unmodelled(format!("it makes more than {MAX_LOCALS} objects"));
        }
        let (value, name) = match (storage, self.instruction) {
            (Storage::Argument(index), _) => {
                let (argument, data) = self.function.arguments.iter().nth(index).expect("a parameter");
                (ir::Value::Argument(argument), data.name)
            }
            (_, instruction) => {
                let instruction = instruction.expect("only an instruction allocates");
                (instruction.into(), self.function[instruction].name)
            }
        };
        let object = FIRST_LOCAL + MAX_LOCALS * self.role as u32 + position as u32;
        let name = name.map(|name| self.module.pools.text(name).into_owned());
        let mut local = Local { object, storage, size, align, value, name, holds: BTreeSet::new() };
        match self.twin(&local) {
            Some(twin) => local.object = twin,
            None => objects.place(object, size, align),
        }
        let [start, end] = objects.bounds(numbered(terms, local.object));
        let is_aligned = (start & objects.word(align - 1)).is_zero();
        let is_sound = !start.is_zero() & !end.below(start) & is_aligned;
        self.facts.push((local.object, (!size.sign()).implies(is_sound)));
        let (object, no) = (local.object, terms.truth(false));
        self.locals.push(local);
        self.state.slots.insert(object, Slot { version, is_alive: no, has_escaped: no, is_output: no });
        if storage != Storage::Marked {
            self.bring_to_life(object);
        }
        Ok(objects.start_of(object))
    }

    fn twin(&self, own: &Local<'t>) -> Option<u32> {
        let Twins { candidates, settled } = &self.twins;
        let is_free = |object| self.local(object).is_none() && !settled.values().any(|taken| *taken == object);
        let is_in_place = self.setting.is_in_place();
        let fitting = candidates.iter().filter(|it| it.can_follow(own) && is_free(it.object));
        let guess = fitting.filter(|it| !is_in_place || it.value == own.value).min_by_key(|it| it.name != own.name);
        settled.get(&self.locals.len()).copied().or(guess.map(|twin| twin.object))
    }

    /// The twins that the order of showing asks for, unless the target has them already.
    pub fn better_twins(&self, target: &Execution<'_, 't>) -> Option<Twins<'t>> {
        let (mut settled, mut is_better) = (BTreeMap::new(), false);
        for ((own, _), (other, _)) in self.shown.iter().zip(&target.shown).filter(|_| !self.setting.is_in_place()) {
            let position = target.locals.iter().position(|local| local.object == *other)?;
            if self.local(*own)?.can_follow(&target.locals[position]) {
                settled.insert(position, *own);
                is_better |= own != other;
            }
        }
        is_better.then(|| Twins { candidates: self.locals.clone(), settled })
    }

    /// Whether a difference could be due to the choice of twins.
    pub fn has_doubtful_twins(&self, target: &Execution<'_, 't>) -> bool {
        let objects = |run: &Execution| run.shown.iter().map(|(object, _)| *object).collect::<BTreeSet<_>>();
        let depends_on_path = self.shown.iter().any(|(_, when)| *when != self.shown[0].1);
        let has_stranger = !objects(self).is_empty() && !objects(target).is_subset(&objects(self));
        has_stranger || depends_on_path && !self.setting.is_in_place()
    }

    /// Whether two objects are alive together, but their twins are not and have addresses that can be seen. The target
    /// may then put both in one place, where the source cannot follow.
    pub fn cannot_follow_placement(&self, target: &Execution<'_, 't>) -> Term<'t> {
        let terms = self.setting.terms;
        let seen: BTreeSet<_> = target.shown.iter().map(|(object, _)| object).chain(&target.observed).collect();
        let mut together = BTreeMap::new();
        for (side, run) in [&self.neighbours, &target.neighbours].into_iter().enumerate() {
            for ([first, second], when) in run.iter().filter(|(both, _)| both.iter().all(|it| seen.contains(it))) {
                let either = together.entry((first.min(second), first.max(second))).or_insert([terms.truth(false); 2]);
                either[side] = either[side] | terms.all(*when);
            }
        }
        terms.any(together.into_values().filter(|[own, other]| own != other).map(|[own, other]| own & !other))
    }

    /// From here on it overlaps no other local object that is alive.
    pub fn bring_to_life(&mut self, object: u32) {
        for (other, slot) in self.state.slots.iter().filter(|(other, slot)| **other != object && !slot.is_alive.is(0)) {
            self.neighbours.push(([object, *other], [self.reached, slot.is_alive]));
        }
        self.state.slots.entry(object).and_modify(|slot| slot.is_alive = slot.is_alive.like(1));
    }

    /// What holds of where some of its local objects are, among each other and among some objects outside.
    pub fn placement_facts(&self, is_wanted: impl Fn(u32) -> bool, outside: &[Term<'t>]) -> Vec<Term<'t>> {
        let (objects, terms) = (self.setting.objects, self.setting.terms);
        let bounds = |object: u32| objects.bounds(numbered(terms, object));
        let mut facts: Vec<_> = self.facts.iter().filter(|(object, _)| is_wanted(*object)).map(|(_, it)| *it).collect();
        for ([first, second], when) in self.neighbours.iter().filter(|(both, _)| both.iter().all(|it| is_wanted(*it))) {
            facts.push(terms.all(*when).implies(are_apart(bounds(*first), bounds(*second))));
        }
        for local in self.locals.iter().filter(|local| is_wanted(local.object) && local.size.known().is_some()) {
            // The heap may reuse the place of anything but a global.
            let lasting = outside.iter().filter(|other| local.storage != Storage::Heap || other.known().is_some());
            facts.extend(lasting.map(|other| are_apart(bounds(local.object), objects.bounds(*other))));
        }
        facts
    }

    /// The histories that a pointer may lead to. The first applies where no other does.
    pub fn regions(&self, object: Term<'t>) -> Vec<Region<'t>> {
        let (terms, history) = (self.setting.terms, &self.setting.history);
        let is_constant = provenance::number(object).is_some_and(|known| self.setting.objects.is_constant(known));
        let version = if is_constant { history.at_entry() } else { self.state.outside };
        let mut regions = vec![Region { when: provenance::is_outside(object), object, version }];
        regions.extend(provenance::locals(object).filter_map(|local| {
            let (when, version) = (is_one_that(object, |it| it == local), self.state.slots.get(&local)?.version);
            Some(Region { when, object: numbered(terms, local), version })
        }));
        if regions.len() > 1 && regions[0].when.is(0) {
            regions.remove(0);
        }
        regions
    }

    /// Adds a write to each history that a pointer may lead to.
    pub fn update(&mut self, object: Term<'t>, write: impl Fn(Version) -> Version) {
        if !provenance::is_outside(object).is(0) {
            self.state.outside = write(self.state.outside);
        }
        for local in provenance::locals(object) {
            self.state.slots.entry(local).and_modify(|slot| slot.version = write(slot.version));
        }
    }

    pub fn show(&mut self, object: u32) {
        if self.shown.iter().all(|(shown, _)| *shown != object) {
            self.shown.push((object, self.reached));
        }
    }

    pub fn escape(&mut self, object: u32, when: Term<'t>) {
        if !when.is(0) {
            self.show(object);
            self.state.slots.entry(object).and_modify(|slot| slot.has_escaped = slot.has_escaped | when);
        }
    }

    /// Lets the object of a pointer escape, if it is local.
    pub fn release(&mut self, pointer: Lane<'t>, when: Term<'t>) {
        for local in provenance::locals(pointer.object()) {
            self.escape(local, when & is_one_that(pointer.object(), |it| it == local));
        }
    }

    /// Notes that pointers with some local objects and bases are written into an object.
    pub fn deposit(&mut self, object: Term<'t>, held: &BTreeSet<u32>) {
        let holders: Vec<_> = provenance::locals(object).collect();
        for holder in self.locals.iter_mut().filter(|local| holders.contains(&local.object)) {
            holder.holds.extend(held);
        }
        // A load as an integer would give the address.
        let is_hidden = held.iter().any(|basis| self.renounced(*basis).contains(Rights::OBSERVE));
        self.cut_off(object.terms().truth(is_hidden), "it stores a pointer that it promises not to capture");
        self.give_away(held, provenance::is_outside(object));
    }

    fn give_away(&mut self, held: &BTreeSet<u32>, when: Term<'t>) {
        for &number in held {
            if provenance::is_local(number) { self.escape(number, when) } else { self.leak(number, when) }
        }
    }

    /// Lets all escape that can be found from the objects that have escaped, and from some that are `read`.
    pub fn escape_contents(&mut self, read: &[(u32, Term<'t>)]) {
        for (object, when) in [read, &self.state.escaped()].concat() {
            let (mut held, mut pending) = (BTreeSet::new(), vec![object]);
            while let Some(holder) = pending.pop() {
                pending.extend(self.local(holder).iter().flat_map(|it| &it.holds).filter(|it| held.insert(**it)));
            }
            self.give_away(&held, when);
        }
    }

    /// The same at a return, when the stack is gone.
    pub fn escape_contents_of_heap(&mut self) {
        if self.locals.iter().any(|local| local.storage == Storage::Heap) {
            self.escape_contents(&[]);
        }
    }

    /// The source may choose the addresses of its local objects, and the model tries only those of their twins.
    pub fn doubt_placement(&mut self, pointer: Lane<'t>) {
        if self.role == Role::Source {
            let is_local = is_one_that(pointer.object(), provenance::is_local);
            self.doubt(is_local, "the source may depend on where a local object is", Fault::any);
        }
    }
}
