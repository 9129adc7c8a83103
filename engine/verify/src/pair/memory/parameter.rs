//! What a function's own attributes promise about memory: `memory`, and on a parameter `readonly`, `captures`,
//! `noalias`, `byval` and the like. A pointer's basis says which parameter's promises apply to it.

use super::{Place, Storage};
use crate::pair::Modelled;
use crate::pair::execute::Execution;
use crate::pair::lane::{Lane, Lanes, Leaf};
use crate::pair::objects::are_apart;
use crate::pair::provenance::{self, ANY, BASIS_BITS, by_leaf, is_one_that, same_object};
use crate::pair::refine::Fault;
use crate::pair::rights::Rights;
use crate::pair::setting::Role;
use crate::solver::Term;
use rulec_ir::AttributeSet;

/// A read or a write by the function itself.
#[derive(Clone)]
pub struct Access<'t> {
    pub when: Term<'t>,
    pub pointer: Lane<'t>,
    pub length: Term<'t>,
    pub writes: bool,
    /// The scalars that a load or a store moves.
    pub parts: Vec<(Place<'t>, Leaf)>,
    /// Their widths, and whether one of them does not fill its bytes.
    pub widths: Vec<u32>,
    pub is_padded: bool,
}

impl<'t> Access<'t> {
    pub fn overlaps(&self, other: &Access<'t>) -> Term<'t> {
        let range = |access: &Access<'t>| [access.pointer.bits(), access.pointer.bits() + access.length];
        same_object(self.pointer.object(), other.pointer.object()) & !are_apart(range(self), range(other))
    }

    pub fn is_like(&self, other: &Access<'t>) -> Term<'t> {
        self.pointer.bits().equals(other.pointer.bits()) & self.when.like((self.widths == other.widths).into())
    }
}

impl<'t> Execution<'_, 't> {
    /// The value of a parameter, before its promises about that value are applied.
    pub fn received(&mut self, index: usize, lanes: Lanes<'t>, set: AttributeSet) -> Modelled<Lanes<'t>> {
        let (pools, layout, objects) = (&self.module.pools, &self.module.layout, self.setting.objects);
        let always = self.setting.terms.truth(true);
        if self.role == Role::Source
            && ["sret", "dead_on_return", "dead_on_unwind"].iter().any(|it| pools.has_attribute(set, it))
        {
            self.doubt(always, "the model does not use all that `sret` and `dead_on_…` promise", Fault::any);
        }
        if let Some(bytes) =
            pools.int_attribute(set, "dereferenceable").filter(|_| pools.has_attribute(set, "writable"))
        {
            self.forbid(
                always.like((bytes > 0).into()) & !objects.is_writable(lanes[0].object()),
                "`writable` does not hold",
            );
        }
        let Some(ty) = pools.type_attribute(set, "byval") else { return Ok(lanes) };
        let align = pools.int_attribute(set, "align").unwrap_or_else(|| layout.abi_align(pools, ty).bytes());
        let (size, contents) = (objects.word(layout.size(pools, ty)), self.setting.history.at_entry());
        let copy = self.allocate(Storage::Argument(index), size, align, contents)?;
        let basis = self.setting.terms.number(BASIS_BITS, index as i64 + 1);
        Ok(vec![Lane { provenance: Some(basis.concat(copy.object())), ..copy }])
    }

    /// Those of the parameter with a basis, in one of the functions.
    fn parameter_rights(&self, role: Role, basis: u32) -> Rights {
        let rights = &self.setting.parameter_rights[role as usize];
        (basis as usize).checked_sub(1).and_then(|index| rights.get(index)).copied().unwrap_or(Rights::all())
    }

    /// Those that the target's parameter gives up, and the source's does not.
    pub fn renounced(&self, basis: u32) -> Rights {
        self.parameter_rights(Role::Source, basis) - self.parameter_rights(self.role, basis)
    }

    /// Whether a pointer is derived from a parameter that lacks one of some rights.
    pub fn lacks(&self, pointer: Lane<'t>, rights: Rights) -> Term<'t> {
        is_one_that(pointer.basis(), |basis| !self.parameter_rights(self.role, basis).contains(rights))
    }

    /// The same, if the source's parameter has it.
    pub fn newly_lacks(&self, pointer: Lane<'t>, rights: Rights) -> Term<'t> {
        is_one_that(pointer.basis(), |basis| self.renounced(basis).intersects(rights))
    }

    /// Whether the function may `Rights::READ` or `Rights::WRITE` through a pointer.
    pub fn may_access(&self, pointer: Lane<'t>, kind: Rights) -> Term<'t> {
        let (terms, object) = (self.setting.terms, pointer.object());
        let by_function = by_leaf(pointer.basis(), |basis| match basis.is(0) {
            true if self.rights.contains(kind & Rights::OTHER) => terms.truth(true),
            true => terms.truth(kind == Rights::READ) & !self.setting.objects.is_writable(object),
            false => terms.truth(self.rights.contains(kind & Rights::ARGUMENT)),
        });
        let is_own = is_one_that(object, provenance::is_local) & pointer.basis().is_zero();
        (by_function | is_own) & !self.lacks(pointer, kind & Rights::ARGUMENT)
    }

    /// Whether `memory` says one thing of the arguments and another of the rest.
    pub fn treats_arguments_apart(&self) -> bool {
        let has = |right| self.rights.contains(right);
        [Rights::READ, Rights::WRITE].iter().any(|kind| has(*kind & Rights::ARGUMENT) != has(*kind & Rights::OTHER))
    }

    /// Whether a pointer may be into an object that a callee has allocated.
    pub fn may_be_new(&self, pointer: Lane<'t>) -> Term<'t> {
        let is_known = is_one_that(pointer.object(), |_| true);
        pointer.basis().is_zero() & !is_known & !self.state.time.is_zero()
    }

    /// Gives up where the model cannot tell whether the function's promises allow an access. To forbid it in the source
    /// would prove any target.
    pub fn cut_off_unclear_access(&mut self, pointer: Lane<'t>, kind: Rights) {
        let terms = self.setting.terms;
        let matters = |basis: &&u32| self.treats_arguments_apart() || self.is_exclusive(**basis);
        let leaked = self.leaked.iter().filter(matters).flat_map(|basis| &self.setting.arguments[*basis as usize - 1]);
        let objects: Vec<_> = leaked.map(|argument| argument.object()).collect();
        let is_derived = by_leaf(pointer.object(), |leaf| match provenance::number(leaf) {
            Some(known) => terms.truth(known == ANY && !objects.is_empty()),
            None => terms.any(objects.iter().map(|object| same_object(leaf, *object))),
        });
        let reason = "a pointer that it has given away may come back, and `noalias` or `memory` would apply to it";
        self.cut_off(is_derived & pointer.basis().is_zero(), reason);

        let is_denied = !self.may_access(pointer, kind);
        if is_denied.is(0) {
            return;
        }
        if self.rights.contains(Rights::WRITE_HIDDEN) {
            self.cut_off(
                is_denied & self.may_be_new(pointer),
                "`inaccessiblemem` may cover what a callee has allocated",
            );
        }
        // What may only be written can still be read back.
        self.cut_off(is_denied & self.may_access(pointer, Rights::WRITE), "it reads what it promises only to write");
    }

    /// The parameter that a pointer is derived from leaks, if a condition holds.
    pub fn leak_basis(&mut self, pointer: Lane<'t>, when: Term<'t>) {
        for basis in provenance::numbers(pointer.basis()) {
            self.leak(basis, when & is_one_that(pointer.basis(), |it| it == basis));
        }
    }

    /// A pointer with a basis is put where others can find it. The model cannot follow what they do with it.
    pub fn leak(&mut self, basis: u32, when: Term<'t>) {
        if basis == 0 || when.is(0) {
            return;
        }
        self.leaked.insert(basis);
        let may_be_captured = self.parameter_rights(self.role, basis).contains(Rights::CAPTURE | Rights::OBSERVE);
        if !may_be_captured || !self.renounced(basis).is_empty() {
            self.cut_off(when, "it gives away a pointer whose parameter makes promises about its use");
        }
    }

    /// The function computes with the address of a pointer.
    pub fn observe_address(&mut self, pointer: Lane<'t>) {
        self.observed.extend(provenance::locals(pointer.object()));
        let reason = "it uses the address of a pointer that it promises not to capture";
        match self.role {
            Role::Source => self.doubt(self.lacks(pointer, Rights::OBSERVE), reason, Fault::any),
            Role::Target => self.cut_off(self.newly_lacks(pointer, Rights::OBSERVE), reason),
        }
    }

    /// Whether the parameter with a basis is `noalias`.
    fn is_exclusive(&self, basis: u32) -> bool {
        basis > 0 && self.module.pools.has_attribute(self.attributes.parameter(basis as usize - 1), "noalias")
    }

    pub fn has_exclusive_parameter(&self) -> bool {
        (1..=self.function.arguments.len() as u32).any(|basis| self.is_exclusive(basis))
    }

    /// A byte that is written, and accessed through a `noalias` parameter, must not be accessed in any other way.
    pub fn record(&mut self, access: Access<'t>) {
        if self.has_exclusive_parameter() {
            let is_exclusive = |it: &Access<'t>| is_one_that(it.pointer.basis(), |basis| self.is_exclusive(basis));
            let clashes = self.accesses.iter().filter(|earlier| earlier.writes || access.writes).map(|earlier| {
                let (own, other) = (access.pointer, earlier.pointer);
                let are_rivals = !own.basis().equals(other.basis()) & (is_exclusive(&access) | is_exclusive(earlier));
                earlier.when & are_rivals & access.overlaps(earlier)
            });
            clashes.collect::<Vec<_>>().into_iter().for_each(|clash| self.forbid(clash, "the access breaks `noalias`"));
        }
        self.accesses.push(access);
    }
}
