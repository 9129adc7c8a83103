//! What one side of a rule did, and whether another side's doing refines it.

use super::random::{fraction_bits, low_mask, shifted};
use super::world::Effects;
use crate::{Bits, Datum, Kind, Library, Primitive, Type, Value};

pub(super) struct Outcome {
    pub datum: Datum,
    pub undefined: bool,
    pub effects: Effects,
}

fn is_nan(ty: Type, bits: &Bits) -> bool {
    let Some(fraction) = fraction_bits(ty.bits).filter(|_| ty.kind == Kind::Float) else { return false };
    let infinity = shifted(&low_mask(ty.bits - 1, ty.bits - 1 - fraction), fraction);
    !infinity.binary(Primitive::UnsignedLess, &bits.slice(0, ty.bits - 1)).is_zero()
}

/// Whether a value has all the bits that the allowed ones have in common.
fn agrees(allowed: &[Option<Value>], actual: &Option<Value>) -> bool {
    let Some(Value::Bits(actual)) = actual else { return allowed.contains(actual) };
    let alike = allowed.iter().flatten().filter_map(Value::bits).filter(|bits| bits.width() == actual.width());
    let differences = alike.map(|bits| bits.binary(Primitive::Xor, actual));
    differences.reduce(|all, next| all.binary(Primitive::And, &next)).is_some_and(|always| always.is_zero())
}

impl Outcome {
    /// One lane of the value, unless it is poison.
    fn lane(&self, ty: Type, lane: u32) -> Option<Bits> {
        let poison = self.datum.poison.bits()?;
        poison
            .slice(lane.min(poison.width() - 1), 1)
            .is_zero()
            .then_some(self.datum.value.bits()?.slice(lane * ty.bits, ty.bits))
    }

    /// Whether this outcome leaves anything for another to get wrong, other than undefined behaviour.
    pub fn is_demanding(&self) -> bool {
        let ty = self.datum.ty;
        !self.undefined && (ty.kind == Kind::Void || (0..ty.lanes).any(|lane| self.lane(ty, lane.into()).is_some()))
    }

    /// Whether this is allowed by a source, which was run with several choices for its arbitrary bits.
    pub fn refines(&self, sources: &[Outcome], ty: Type) -> bool {
        sources.iter().any(|source| source.undefined)
            || !self.undefined && self.value_refines(sources, ty) && self.effects_refine(sources)
    }

    fn value_refines(&self, sources: &[Outcome], ty: Type) -> bool {
        let lane_refines = |lane| {
            let Some(allowed) = sources.iter().map(|source| source.lane(ty, lane)).collect::<Option<Vec<_>>>() else {
                return true;
            };
            self.lane(ty, lane).is_some_and(|actual| {
                is_nan(ty, &actual) && allowed.iter().any(|bits| is_nan(ty, bits))
                    || agrees(
                        &allowed.into_iter().map(|bits| Some(bits.into())).collect::<Vec<_>>(),
                        &Some(actual.into()),
                    )
            })
        };
        ty.kind == Kind::Void
            || self.datum.value.width() == Some(ty.total_bits()) && (0..ty.lanes.into()).all(lane_refines)
    }

    fn effects_refine(&self, sources: &[Outcome]) -> bool {
        let (own, first) = (&self.effects, &sources[0].effects);
        let same = |part: &dyn Fn(&Effects) -> Option<Value>| {
            agrees(&sources.iter().map(|source| part(&source.effects)).collect::<Vec<_>>(), &part(own))
        };
        let same_byte =
            |address| same(&|effects| effects.writes.get(address).map(|byte| Bits::new(8, (*byte).into()).into()));
        let same_event = |event: usize| {
            (0..own.events[event].len()).all(|index| same(&|effects| effects.events.get(event)?.get(index).cloned()))
        };
        own.reads.is_subset(&first.reads)
            && own.writes.keys().eq(first.writes.keys())
            && own.writes.keys().all(same_byte)
            && own.events.iter().map(Vec::len).eq(first.events.iter().map(Vec::len))
            && (0..own.events.len()).all(same_event)
    }

    pub fn describe(&self, library: &Library) -> String {
        if self.undefined {
            return "has undefined behaviour".to_owned();
        }
        let Effects { reads, writes, events, .. } = &self.effects;
        let mut parts = Vec::new();
        if self.datum.value != Value::Nothing {
            parts.push(format!("is {}", describe_datum(library, &self.datum)));
        }
        if let Some(first) = reads.first() {
            parts.push(format!("reads {} bytes from {first:#x}", reads.len()));
        }
        if let Some(first) = writes.keys().next() {
            parts.push(format!("writes {:02x?} from {first:#x}", writes.values()));
        }
        for event in events {
            let values: Vec<String> = event.iter().map(|value| describe(library, value)).collect();
            parts.push(format!("does event({})", values.join(", ")));
        }
        if parts.is_empty() { "does nothing".to_owned() } else { parts.join(" and ") }
    }
}

pub(super) fn describe(library: &Library, value: &Value) -> String {
    match value {
        Value::Bits(bits) => format!("{bits:?}"),
        Value::Atom(atom) => library.atoms[*atom].clone(),
        Value::Number(number) => number.to_string(),
        other => format!("{other:?}"),
    }
}

pub(super) fn describe_datum(library: &Library, datum: &Datum) -> String {
    match (datum.poison.is_true(), datum.ty.lanes) {
        (false, _) => describe(library, &datum.value),
        (true, 1) => format!("poison: {}", datum.ty),
        (true, _) => {
            format!("{} with poison in lanes {}", describe(library, &datum.value), describe(library, &datum.poison))
        }
    }
}
