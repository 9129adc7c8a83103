//! The instructions that compute a value. Those that only move lanes about are handled here, and the others by the
//! definitions of their operations.

use super::execute::Execution;
use super::lane::{Lane, Lanes, broadcast, position};
use super::{Modelled, provenance, unmodelled};
use crate::solver::Term;
use rulec_ir::{self as ir, CastOperator, Flags, FloatPredicate, Kind, POISON_LANE};

impl<'t> Execution<'_, 't> {
    pub fn compute(&mut self, kind: Kind, flags: Flags, ty: ir::Type, values: &[ir::Value]) -> Modelled<Lanes<'t>> {
        if kind.is_terminator() || matches!(kind, Kind::Alloca { .. }) || kind.is_exception_pad() {
            return unmodelled(format!("it uses `{}`", kind.keyword()));
        }
        let (module, zeros) = (self.module, self.zeros(ty)?);
        let mut operands = values.iter().map(|value| self.operand(*value)).collect::<Modelled<Vec<_>>>()?;
        let start =
            |indices| position(module, self.function.value_type(&module.pools, values[0]), &module.pools[indices]);
        Ok(match kind {
            Kind::ExtractValue(indices) => operands[0][start(indices)?..][..zeros.len()].to_vec(),
            Kind::InsertValue(indices) => {
                let (member, mut whole) = (operands.swap_remove(1), operands.swap_remove(0));
                whole[start(indices)?..][..member.len()].copy_from_slice(&member);
                whole
            }
            Kind::ExtractElement => vec![extract(&operands[0], operands[1][0])],
            Kind::InsertElement => insert(&operands[0], operands[1][0], operands[2][0]),
            Kind::ShuffleVector(mask) => self.shuffle(&operands.concat(), &module.pools[mask])?,
            Kind::Cast(CastOperator::BitCast) if zeros[0].provenance.is_some() => operands.swap_remove(0),
            Kind::Cast(CastOperator::BitCast) => reinterpret(&operands[0], &zeros, module.layout.is_big_endian()),
            Kind::Freeze => {
                self.settle(&operands[0]);
                self.lanewise(&zeros, &operands, |run, zero, lanes| {
                    let earlier = run.world.choices.len();
                    let lane = run.scalar(kind, flags, zero, lanes)?;
                    run.frozen.extend(run.world.choices[earlier..].iter().map(|choice| (*choice, lanes[0].bits())));
                    Ok(lane)
                })?
            }
            _ => self.lanewise(&zeros, &operands, |run, zero, lanes| run.scalar(kind, flags, zero, lanes))?,
        })
    }

    /// Each copy of a lane is a use of its own, so the lanes of a splat of `undef` can differ.
    fn shuffle(&mut self, lanes: &[Lane<'t>], mask: &[u32]) -> Modelled<Lanes<'t>> {
        let mut result = Vec::new();
        for (position, &index) in mask.iter().enumerate() {
            result.push(match index {
                POISON_LANE => Lane::zero(self.setting.terms, (lanes[0].ty, lanes[0].provenance.is_some())).poisoned(),
                _ if mask[..position].contains(&index) => self.choose_again(&[lanes[index as usize]])?[0],
                _ => lanes[index as usize],
            });
        }
        Ok(result)
    }

    /// Computes each lane of a result from a zero of its type, and the same lane of each operand.
    pub fn lanewise(
        &mut self,
        zeros: &[Lane<'t>],
        operands: &[Lanes<'t>],
        mut compute: impl FnMut(&mut Self, Lane<'t>, &[Lane<'t>]) -> Modelled<Lane<'t>>,
    ) -> Modelled<Lanes<'t>> {
        let column = |index| operands.iter().map(|lanes| broadcast(lanes, index)).collect::<Lanes>();
        zeros
            .iter()
            .enumerate()
            .map(|(index, zero)| self.with_own_choices(|run| compute(run, *zero, &column(index))))
            .collect()
    }

    fn scalar(&mut self, kind: Kind, flags: Flags, zero: Lane<'t>, lanes: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        let (dictionary, first) = (&self.setting.dictionary, lanes[0]);
        let resized = || Lane::new(zero.ty, first.bits().resize(zero.ty.bits)).poisoned_if(first.poison);
        if let (Kind::ICmp(_), Some(_), &[_, second]) = (kind, first.provenance, lanes)
            && first.provenance != second.provenance
        {
            for &pointer in lanes {
                self.observe_address(pointer);
                if first.object() != second.object() && !lanes.iter().any(|lane| lane.bits().is(0)) {
                    self.doubt_placement(pointer);
                }
            }
        }
        match (kind, dictionary.opcode(kind)) {
            (Kind::GetElementPtr { source }, _) => self.element_address(source, flags, lanes),
            (Kind::Cast(cast @ (CastOperator::PtrToInt | CastOperator::PtrToAddr)), _) => {
                self.observe_address(first);
                self.doubt_placement(first);
                let exposes = self.setting.terms.truth(cast == CastOperator::PtrToInt);
                self.release(first, exposes);
                self.leak_basis(first, exposes);
                Ok(resized())
            }
            (Kind::Cast(CastOperator::IntToPtr), _) => {
                Ok(Lane { provenance: Some(provenance::any_object(self.setting.terms)), ..resized() })
            }
            (Kind::FCmp(predicate @ (FloatPredicate::False | FloatPredicate::True)), _) => {
                let truth = Lane::integer(self.setting.terms.truth(predicate == FloatPredicate::True));
                self.fast_math(truth.poisoned_if(first.poison | lanes[1].poison), lanes, flags)
            }
            (_, Some(opcode)) => {
                let lane = self.operate(opcode, dictionary.predicate(kind), flags, zero.ty, lanes)?;
                let provenance = match (kind, zero.provenance, lanes) {
                    (Kind::Select, _, [condition, then, otherwise]) => {
                        then.or_else(condition.bits(), *otherwise).provenance
                    }
                    (_, Some(none), _) => first.provenance.map(|own| first.poison.select(none, own)),
                    _ => None,
                };
                Ok(Lane { provenance, ..lane })
            }
            _ => unmodelled(format!("it uses `{}`", kind.keyword())),
        }
    }
}

/// Whether an index of any width is a number.
fn is_at(index: Lane<'_>, number: usize) -> Term<'_> {
    let wide = index.bits().resize(index.ty.bits.max(16));
    wide.equals(wide.like(number as i64))
}

fn extract<'t>(lanes: &[Lane<'t>], index: Lane<'t>) -> Lane<'t> {
    let chosen =
        lanes.iter().enumerate().fold(lanes[0].poisoned(), |rest, (at, lane)| lane.or_else(is_at(index, at), rest));
    chosen.poisoned_if(index.poison)
}

fn insert<'t>(lanes: &[Lane<'t>], element: Lane<'t>, index: Lane<'t>) -> Lanes<'t> {
    let is_lost = index.poison | !index.poison.terms().any((0..lanes.len()).map(|at| is_at(index, at)));
    lanes.iter().enumerate().map(|(at, lane)| element.or_else(is_at(index, at), *lane).poisoned_if(is_lost)).collect()
}

/// A lane of the result is poison if any of its bits comes from a lane that is.
pub fn reinterpret<'t>(from: &[Lane<'t>], zeros: &[Lane<'t>], is_big_endian: bool) -> Lanes<'t> {
    let low_first = |mut lanes: Lanes<'t>| {
        if is_big_endian {
            lanes.reverse();
        }
        lanes
    };
    let (from, old, new) = (low_first(from.to_vec()), from[0].ty.bits as usize, zeros[0].ty.bits as usize);
    let lane = |(index, zero): (usize, &Lane<'t>)| {
        let sources = &from[index * new / old..((index + 1) * new).div_ceil(old)];
        let bits = sources[1..].iter().fold(sources[0].bits(), |low, lane| lane.bits().concat(low));
        let poison = bits.terms().any(sources.iter().map(|lane| lane.poison));
        Lane::new(zero.ty, bits.slice((index * new % old) as u32, new as u32)).poisoned_if(poison)
    };
    low_first(zeros.iter().enumerate().map(lane).collect())
}
