//! The intrinsics that fill and copy memory, and the lifetime markers.

use super::history::{Region, Write};
use super::{Place, Storage, Version};
use crate::pair::execute::Execution;
use crate::pair::lane::{Lane, Lanes};
use crate::pair::lockstep::Anchor;
use crate::pair::objects::are_apart;
use crate::pair::provenance::{self, is_one_that, same_object};
use crate::pair::rights::Rights;
use crate::pair::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_ir::{self as ir, AttributeList, Function, Module, Tail};
use rustc_hash::FxHashSet;

/// The operands of a function's lifetime markers.
pub fn marked_slots(module: &Module, function: &Function) -> FxHashSet<ir::Value> {
    let is_start = |data: &&ir::InstructionData| {
        module.callee_name(data).and_then(ir::intrinsic_base_name) == Some("lifetime.start")
    };
    let all = function.placed_instructions().map(|(_, instruction)| &function[instruction]);
    all.filter(is_start).filter_map(|data| data.arguments(&module.pools).last().copied()).collect()
}

impl<'t> Execution<'_, 't> {
    /// Says whether the intrinsic is one of these.
    pub fn memory_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Lanes<'t>],
        lists: &[&AttributeList],
        tail: Option<Tail>,
    ) -> Modelled<bool> {
        let (pools, arguments) = (&self.module.pools, arguments.concat());
        let needs = match (name.trim_end_matches(".inline"), &arguments[..]) {
            ("memcpy" | "memmove" | "memset", [.., volatile]) if !volatile.bits().is(0) => {
                return unmodelled("it fills or copies volatile memory");
            }
            ("memcpy" | "memmove", [_, _, _, _]) => vec![Rights::WRITE_ARGUMENT, Rights::READ_ARGUMENT],
            ("memset", [_, _, _, _]) => vec![Rights::WRITE_ARGUMENT],
            ("lifetime.start" | "lifetime.end", [.., pointer]) => {
                self.mark_lifetime(*pointer, name == "lifetime.start");
                return Ok(true);
            }
            _ => return Ok(false),
        };
        for (index, needed) in needs.into_iter().enumerate() {
            let sets = lists.iter().flat_map(|list| [list.function, list.parameter(index)]);
            let is_exclusive = name == "memmove" && sets.clone().any(|set| pools.has_attribute(set, "noalias"));
            if !Rights::of(pools, sets)?.contains(needed) || is_exclusive {
                return unmodelled(format!("the attributes of `llvm.{name}` may forbid what it does"));
            }
            if tail == Some(Tail::Tail) {
                self.forbid(
                    self.is_on_stack(arguments[index].object()) & !arguments[2].bits().is_zero(),
                    "a `tail` call uses a stack slot",
                );
            }
        }
        let length = self.anchored(Anchor::Value, arguments[2]);
        let length = self.defined(vec![length])?[0];
        let (to, width) = (self.end_of_copy(arguments[0], length.bits())?, self.setting.objects.width);
        self.forbid(
            !length.bits().resize(width).resize(length.ty.bits).equals(length.bits()),
            "the length is too large",
        );
        let length = length.bits().resize(width);
        self.provided(!length.is_zero(), |run| run.validate(to, length, 1, Rights::WRITE))?;
        if name.starts_with("memset") {
            let byte = self.cell(arguments[1]);
            let byte = self.summarised(byte, true);
            if !self.undefs_in(&[byte.lane]).is_empty() && !self.draws.contains_key(&byte.lane.bits()) {
                return unmodelled("it fills memory with a value that depends on `undef`");
            }
            self.fill(to, length, self.setting.history.add(Write::Uniform(byte)));
        } else {
            let from = self.end_of_copy(arguments[1], length)?;
            self.copy(to, from, length, name == "memmove")?;
        }
        Ok(true)
    }

    /// A pointer to so many bytes. If there are none, it need not be defined.
    fn end_of_copy(&mut self, pointer: Lane<'t>, length: Term<'t>) -> Modelled<Lane<'t>> {
        let mut pointer = self.anchored(Anchor::Address, pointer);
        self.provided(!length.is_zero(), |run| {
            pointer = run.definite(Anchor::Address, pointer);
            Ok(())
        })?;
        Ok(pointer)
    }

    pub fn is_on_stack(&self, object: Term<'t>) -> Term<'t> {
        is_one_that(object, |it| self.local(it).is_some_and(|local| local.storage != Storage::Heap))
    }

    /// Gives some bytes those of a uniform version.
    pub fn fill(&mut self, to: Lane<'t>, length: Term<'t>, version: Version) {
        let region = Region { when: length.terms().truth(true), object: to.object(), version };
        self.overwrite(to, length, &[region], to.bits());
    }

    fn overwrite(&mut self, to: Lane<'t>, length: Term<'t>, from: &[Region<'t>], origin: Term<'t>) {
        let (history, at) = (&self.setting.history, Place::of(to, 1));
        if !length.is(0) {
            self.update(at.object, |before| {
                history.add(Write::Copy { before, at, length, from: from.to_vec(), origin })
            });
        }
    }

    fn copy(&mut self, to: Lane<'t>, from: Lane<'t>, length: Term<'t>, may_overlap: bool) -> Modelled<()> {
        self.provided(!length.is_zero(), |run| {
            run.validate(from, length, 1, Rights::READ)?;
            run.cut_off(run.is_dormant(from), "it copies from a stack slot outside its lifetime");
            Ok(())
        })?;
        if !may_overlap {
            let [first, second] = [to, from].map(|pointer| [pointer.bits(), pointer.bits() + length]);
            let is_shifted = same_object(to.object(), from.object()) & !to.bits().equals(from.bits());
            self.forbid(is_shifted & !length.is_zero() & !are_apart(first, second), "the two ranges overlap");
        }
        self.overwrite(to, length, &self.regions(from.object()), from.bits());
        let holders = provenance::locals(from.object()).filter_map(|object| self.local(object));
        let held = holders.flat_map(|holder| holder.holds.iter().copied()).collect();
        self.deposit(to.object(), &held);
        Ok(())
    }

    fn mark_lifetime(&mut self, pointer: Lane<'t>, starts: bool) {
        let is_start = self.setting.objects.known_offset(pointer.object(), pointer.bits()) == Some(0);
        let local = provenance::number(pointer.object()).and_then(|object| self.local(object));
        match local.map(|local| (local.object, local.storage)).filter(|_| is_start && pointer.poison.is(0)) {
            Some((object, Storage::Marked)) => {
                let version = self.uninitialised();
                self.state
                    .slots
                    .entry(object)
                    .and_modify(|slot| (slot.version, slot.is_alive) = (version, slot.is_alive.like(0)));
                if starts {
                    self.bring_to_life(object);
                }
            }
            _ => self.cut_off(!pointer.poison, "a lifetime marker is not on a stack slot whose lifetime starts"),
        }
    }
}
