//! What the two runs of a pair share: the unknown arguments and memory, and what is known of both functions.

use super::call::{self, Precedent};
use super::flow::Flow;
use super::foreign::{Foreign, Pool};
use super::lane::{Lane, Lanes, Leaf, leaves};
use super::memory::History;
use super::objects::{Objects, TIME_BITS};
use super::provenance::{self, BASIS_BITS, OBJECT_BITS};
use super::rights::Rights;
use super::{Modelled, Obstacle, Options, Pair, known, unmodelled};
use crate::solver::{Term, Terms};
use rulec_dsl::Library;
use rulec_ir::{Function, Module};
use rulec_rewrite::Dictionary;
use std::cell::RefCell;

/// A function, and the module that it is in.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    Target,
}

/// What the two functions of a pair have in common. An array has an entry for each role.
pub struct Setting<'a, 't> {
    pub options: Options,
    pub foreign: Foreign,
    pub pool: RefCell<Pool<'t>>,
    pub library: &'a Library,
    pub dictionary: Dictionary,
    pub terms: &'t Terms,
    pub objects: &'a Objects<'a, 't>,
    pub history: History<'a, 't>,
    pub arguments: Vec<Lanes<'t>>,
    pub flows: [Flow; 2],
    pub rights: [Rights; 2],
    pub parameter_rights: [Vec<Rights>; 2],
    pub precedents: Vec<Precedent>,
    /// The time of the first event that does not return, and whether a call that does not return unwinds.
    pub stop: Term<'t>,
    pub unwinds: Term<'t>,
}

impl<'a, 't> Setting<'a, 't> {
    pub fn new(
        objects: &'a Objects<'a, 't>,
        library: &'a Library,
        options: Options,
        foreign: Foreign,
    ) -> Modelled<Self> {
        let (terms, sides @ [source, target]) = (objects.terms, objects.sides);
        if source.module.layout.text() != target.module.layout.text() {
            return unmodelled("the two modules have different data layouts");
        }
        if signature(source) != signature(target) {
            let span = Some((target.module.globals[target.function.global].span, true));
            return Err(Obstacle { reason: "they have different types".to_owned(), span });
        }
        known::headers(sides)?;
        let [own, other] = sides.map(|Side { module, function }| {
            let list = known::attributes_of(module, function);
            let parameters =
                (0..function.arguments.len()).map(|index| Rights::of(&module.pools, [list.parameter(index)]));
            Modelled::Ok((Rights::of(&module.pools, [list.function])?, parameters.collect::<Modelled<Vec<_>>>()?))
        });
        let (own, other) = (own?, other?);
        Ok(Setting {
            options,
            foreign,
            pool: RefCell::default(),
            library,
            dictionary: Dictionary::new(library),
            terms,
            objects,
            history: History::new(objects, foreign != Foreign::Absent),
            arguments: arguments(source, terms)?,
            flows: [Flow::new(source.function, Role::Source)?, Flow::new(target.function, Role::Target)?],
            rights: [own.0, other.0],
            parameter_rights: [own.1, other.1],
            precedents: call::precedents(source),
            stop: terms.variable(TIME_BITS),
            unwinds: terms.variable(1),
        })
    }

    /// Whether the target is what a pass made of the source. It then knows no more of a callee than its attributes.
    pub fn is_in_place(&self) -> bool {
        let [source, target] = self.objects.sides;
        Pair { source, target }.is_in_place()
    }
}

/// A function's type in a form that two modules can compare, whose structs may have the same name and other fields.
fn signature(Side { module, function }: Side) -> impl PartialEq {
    let (pools, ty) = (&module.pools, module.globals[function.global].value_type);
    let parts = pools.signature(ty).parameters.iter().copied().chain([pools.signature(ty).result]);
    (pools.display_type(ty), parts.map(|part| leaves(module, part).ok()).collect::<Vec<_>>())
}

/// A pointer may belong to any object outside, or to none.
fn arguments<'t>(Side { module, function }: Side, terms: &'t Terms) -> Modelled<Vec<Lanes<'t>>> {
    if function.arguments.len() >= 1 << BASIS_BITS {
        return unmodelled("it has too many parameters");
    }
    let unknown = |basis: i64, (ty, is_pointer): Leaf| {
        let object = || provenance::outside(terms.variable(OBJECT_BITS - 1));
        let provenance = is_pointer.then(|| terms.number(BASIS_BITS, basis).concat(object()));
        Lane { provenance, ..Lane::new(ty, terms.variable(ty.bits)).poisoned_if(terms.variable(1)) }
    };
    let lanes = |(basis, ty)| Ok(leaves(module, ty)?.into_iter().map(|leaf| unknown(basis, leaf)).collect());
    (1..).zip(function.arguments.values().map(|argument| argument.ty)).map(lanes).collect()
}
