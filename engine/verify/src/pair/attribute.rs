//! What attributes and metadata promise about a value. A broken promise gives poison, or undefined behaviour.

use super::execute::Execution;
use super::lane::{Lane, Lanes, View};
use super::operation::{INFINITE, NAN};
use super::{Modelled, unmodelled};
use crate::solver::Term;
use num_bigint::BigInt;
use rulec_dsl::Bits;
use rulec_ir::{Attachments, AttributeSet, AttributeValue, Pools};

/// The words of `nofpclass`, with their masks for `is_fpclass`.
const FLOAT_CLASSES: [(&str, u32); 16] = [
    ("snan", 1),
    ("qnan", 1 << 1),
    ("ninf", 1 << 2),
    ("nnorm", 1 << 3),
    ("nsub", 1 << 4),
    ("nzero", 1 << 5),
    ("pzero", 1 << 6),
    ("psub", 1 << 7),
    ("pnorm", 1 << 8),
    ("pinf", 1 << 9),
    ("nan", NAN),
    ("inf", INFINITE),
    ("norm", 1 << 3 | 1 << 8),
    ("sub", 1 << 4 | 1 << 7),
    ("zero", 1 << 5 | 1 << 6),
    ("all", (1 << 10) - 1),
];

/// Whether a value with these attributes must be neither poison nor `undef`.
pub fn requires_defined(pools: &Pools, set: AttributeSet) -> bool {
    ["noundef", "dereferenceable", "dereferenceable_or_null", "byval"].iter().any(|name| pools.has_attribute(set, name))
}

fn float_classes(text: &str) -> Option<u32> {
    let mask = |word: &str| FLOAT_CLASSES.iter().find(|(name, _)| *name == word).map(|(_, mask)| *mask);
    text.split(' ').try_fold(0, |all, word| Some(all | mask(word).or_else(|| word.parse().ok())?))
}

/// The bounds in text such as `i8 -1, 10`.
fn range(text: &str, width: u32) -> Option<[Bits; 2]> {
    let bound = |text: &str| {
        let number = text.trim().parse::<BigInt>().ok()? + (BigInt::from(1) << width);
        Some(Bits::from_bytes(width, &number.to_bytes_le().1))
    };
    let (low, high) = text.strip_prefix(&format!("i{width} "))?.split_once(',')?;
    Some([bound(low)?, bound(high)?])
}

fn is_within<'t>(value: Term<'t>, [low, high]: [Term<'t>; 2]) -> Term<'t> {
    (value - low).below(high - low)
}

impl<'t> Execution<'_, 't> {
    /// A parameter, an argument or a result, once its attributes have been applied.
    pub fn attributed(
        &mut self,
        mut lanes: Lanes<'t>,
        sets: impl IntoIterator<Item = AttributeSet>,
    ) -> Modelled<Lanes<'t>> {
        let (pools, mut must_be_defined, mut promises) = (&self.module.pools, false, Vec::new());
        for set in sets {
            for attribute in &pools[set] {
                for lane in &mut lanes {
                    let name = pools.text(attribute.name);
                    let is_broken = !self.is_kept(&name, attribute.value, *lane)?;
                    let is_to_blame = if name == "noundef" { lane.poison } else { is_broken & !lane.poison };
                    promises.push((name, is_to_blame));
                    *lane = lane.poisoned_if(is_broken);
                }
            }
            must_be_defined |= requires_defined(pools, set);
        }
        if !must_be_defined {
            return Ok(lanes);
        }
        for (name, is_broken) in promises.into_iter().filter(|(_, is_broken)| !is_broken.is(0)) {
            self.blame(is_broken, format!("`{name}` does not hold"));
        }
        self.defined(lanes)
    }

    /// Whether a lane keeps the promise of an attribute. The others that `known.rs` admits make none about the value.
    pub fn is_kept(&mut self, name: &str, value: AttributeValue, lane: Lane<'t>) -> Modelled<Term<'t>> {
        let (pools, terms, bits) = (&self.module.pools, self.setting.terms, lane.bits());
        let is_alive = || self.state.is_alive(lane.object());
        let covers = |bytes: u64| self.setting.objects.covers(lane, bits.like(bytes as i64)) & is_alive();
        Ok(match (name, value) {
            ("nonnull", AttributeValue::None) if self.is_inside_known_object(lane) => terms.truth(true),
            ("nonnull", AttributeValue::None) => !bits.is_zero(),
            ("align", AttributeValue::Int(bytes)) => (bits & bits.like(bytes as i64 - 1)).is_zero(),
            ("dereferenceable", AttributeValue::Int(bytes)) => covers(bytes),
            ("dereferenceable_or_null", AttributeValue::Int(bytes)) => covers(bytes) | bits.is_zero(),
            ("range", AttributeValue::Arguments(text)) if let Some(bounds) = range(&pools.text(text), lane.ty.bits) => {
                is_within(bits, bounds.map(|bound| terms.constant(bound)))
            }
            ("nofpclass", AttributeValue::Arguments(text)) if let Some(mask) = float_classes(&pools.text(text)) => {
                let tells_nans_apart = !matches!(mask & NAN, 0 | NAN);
                !self.is_class(lane, if tells_nans_apart { View::Exact } else { View::AnyNan }, mask)?
            }
            ("range" | "nofpclass", AttributeValue::Arguments(text)) => {
                return unmodelled(format!("`{name}({})` does not suit its value", pools.text(text)));
            }
            _ => terms.truth(true),
        })
    }

    fn is_inside_known_object(&self, pointer: Lane<'t>) -> bool {
        self.setting.objects.covers(pointer, pointer.bits().like(1)).is(1)
    }

    /// The result of a call or a load, once the promises in its metadata have been applied.
    pub fn annotated(&mut self, mut lanes: Lanes<'t>, attachments: Attachments) -> Modelled<Lanes<'t>> {
        let (pools, terms) = (&self.module.pools, self.setting.terms);
        if let Some(ranges) = pools.value_ranges(attachments) {
            let mut bounds = Vec::new();
            for (low, high) in ranges {
                bounds.extend(
                    [self.operand(low.into())?, self.operand(high.into())?].concat().iter().map(|end| end.bits()),
                );
            }
            for lane in &mut lanes {
                if bounds.iter().any(|bound| bound.width() != lane.ty.bits) {
                    return unmodelled("`!range` does not suit its value");
                }
                let admitted = terms.any(bounds.as_chunks().0.iter().map(|bounds| is_within(lane.bits(), *bounds)));
                *lane = lane.poisoned_if(!admitted);
            }
        }
        for name in ["nonnull", "align", "dereferenceable", "dereferenceable_or_null"] {
            let Some(node) = pools.attachment(attachments, name) else { continue };
            let value = match pools[node].values().next().map(|it| pools.as_u64(it.as_constant()?)) {
                None if name == "nonnull" => AttributeValue::None,
                Some(Some(bytes)) if name != "align" || bytes.is_power_of_two() => AttributeValue::Int(bytes),
                _ => return unmodelled(format!("`!{name}` is malformed")),
            };
            for lane in &mut lanes {
                *lane = lane.poisoned_if(!self.is_kept(name, value, *lane)?);
            }
        }
        let implies_defined = ["noundef", "dereferenceable", "dereferenceable_or_null"];
        if implies_defined.iter().any(|name| pools.attachment(attachments, name).is_some()) {
            return self.defined(lanes);
        }
        Ok(lanes)
    }
}
