//! Licences to be inexact: `reassoc`, `arcp`, `contract`, `afn` and `!fpmath`.
//!
//! The LangRef does not say which values they allow, so a verdict must hold whatever they allow. A refutation must
//! stand when each licensed instruction of the source may give anything. A proof must stand when each of the target
//! gives anything, and the source can follow only at a *twin*: an instruction with the same operation and operands, and
//! at least the same licence.
//!
//! So `fadd fast %x, %y` may become `fadd reassoc %y, %x`. But if the source lacks the flag there and has it elsewhere,
//! nothing follows the target's sum, and the pair is undecided.

use super::execute::Execution;
use super::lane::{Lane, Lanes, View, broadcast};
use super::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_dsl::Opcode;
use rulec_ir::{self as ir, Flags, Function, InstructionData, Kind, Pools};
use rulec_rewrite::Dictionary;

/// The flags that allow a formula to be rewritten as if floats were real numbers.
const REWRITING: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

#[derive(Clone, Copy, Default, PartialEq)]
struct Licence {
    flags: Flags,
    /// The error that `!fpmath` allows, in units in the last place.
    ulps: f32,
}

impl Licence {
    fn of(pools: &Pools, data: &InstructionData) -> Licence {
        Licence { flags: data.flags & REWRITING, ulps: allowed_error(pools, data).unwrap_or(0.0) }
    }

    fn covers(self, other: Licence) -> bool {
        self.flags.contains(other.flags) && self.ulps >= other.ulps
    }
}

/// The number in `!fpmath`, if there is one and it is a positive `float`.
pub fn allowed_error(pools: &Pools, data: &InstructionData) -> Option<f32> {
    let [field] = &*pools[pools.attachment(data.attachments, "fpmath")?].fields else { return None };
    let constant = field.value.as_constant().filter(|constant| pools[*constant].ty == ir::Type::FLOAT)?;
    Some(f32::from_bits(Dictionary::bits(pools, constant)?.to_u64()? as u32)).filter(|ulps| *ulps > 0.0)
}

pub fn has_licence(pools: &Pools, function: &Function) -> bool {
    super::known::instructions(function).any(|data| Licence::of(pools, data) != Licence::default())
}

/// What the licensed instructions of a run give.
pub enum Liberty<'t> {
    Exact,
    /// Anything. The list grows as the run goes.
    Free(Vec<Deviation<'t>>),
    /// What their twins in another run gave.
    Following(Vec<Deviation<'t>>),
}

impl<'t> Liberty<'t> {
    /// The liberty of a run that follows this one.
    pub fn followed(&self) -> Liberty<'t> {
        match self {
            Liberty::Exact => Liberty::Exact,
            Liberty::Free(taken) | Liberty::Following(taken) => Liberty::Following(taken.clone()),
        }
    }
}

/// The value that one lane of a licensed instruction took.
#[derive(Clone)]
pub struct Deviation<'t> {
    operation: Operation,
    licence: Licence,
    operands: Vec<Term<'t>>,
    value: Term<'t>,
    is_followed: bool,
}

#[derive(Clone, PartialEq)]
enum Operation {
    /// With the instruction's kind, which holds the predicate of a comparison.
    Lanewise(Opcode, Option<Kind>),
    /// One lane of the result of the callee with this name. A call through a pointer has that among its operands instead.
    Across(Vec<u8>, usize),
    Phi,
}

impl<'t> Execution<'_, 't> {
    /// The result of an instruction, once it has used its licence.
    pub fn licensed(&mut self, data: &InstructionData, mut lanes: Lanes<'t>) -> Modelled<Lanes<'t>> {
        let (module, library) = (self.module, self.setting.library);
        let (licence, callee) = (Licence::of(&module.pools, data), module.callee_name(data));
        let intrinsic = callee.and_then(ir::intrinsic_base_name);
        if matches!(self.liberty, Liberty::Following(_)) && intrinsic == Some("arithmetic.fence") {
            return unmodelled("the target may use a licence across `llvm.arithmetic.fence`");
        }
        if matches!(self.liberty, Liberty::Exact) || licence == Licence::default() {
            return Ok(lanes);
        }
        let operands = if data.is_phi() {
            vec![lanes.clone()]
        } else {
            let values = if callee.is_some() { data.arguments(&module.pools) } else { &data.operands };
            values.iter().map(|value| self.operand(*value)).collect::<Modelled<_>>()?
        };
        if !self.undefs_in(&operands.concat()).is_empty() {
            return unmodelled("an instruction with a licence to be inexact uses `undef`");
        }
        let opcode = match intrinsic {
            Some(name) => Dictionary::intrinsic(library, name),
            None => self.setting.dictionary.opcode(data.kind),
        };
        for (index, lane) in lanes.iter_mut().enumerate() {
            let column = || operands.iter().map(|lanes| broadcast(lanes, index)).collect();
            let (operation, inputs): (_, Lanes) = match (opcode, callee) {
                (Some(opcode), _) => (Operation::Lanewise(opcode, callee.is_none().then_some(data.kind)), column()),
                (None, Some(name)) => (Operation::Across(name.to_vec(), index), operands.concat()),
                (None, None) if data.callee().is_some() => (Operation::Across(Vec::new(), index), operands.concat()),
                (None, None) if data.is_phi() => (Operation::Phi, column()),
                // `fcmp true` and `fcmp false`, which compute nothing.
                (None, None) => continue,
            };
            let operands = inputs.iter().map(|input| input.views[View::AnyZero as usize]).collect();
            let exact = Deviation { operation, licence, operands, value: lane.bits(), is_followed: false };
            if let Some(value) = self.deviate(exact) {
                *lane = self.fast_math(Lane { views: [value; 3], ..*lane }, &[], data.flags)?;
            }
        }
        Ok(lanes)
    }

    /// What a lane gives in place of its exact value, if anything.
    fn deviate(&mut self, own: Deviation<'t>) -> Option<Term<'t>> {
        let others = match &mut self.liberty {
            Liberty::Exact => return None,
            Liberty::Following(others) => others,
            Liberty::Free(all) => {
                let value = self.world.choose(own.value.width());
                all.push(Deviation { value, ..own });
                return Some(value);
            }
        };
        let operations = &self.setting.library.operations;
        let commutes = matches!(own.operation, Operation::Lanewise(opcode, _) if operations[opcode].commutative);
        let twins = others.iter_mut().map(|other| (own.is_twin_of(other, commutes), other));
        let mut twins: Vec<_> = twins.filter(|(is_twin, _)| !is_twin.is(0)).collect();
        // Where an instruction is repeated, each copy follows another.
        twins.sort_by_key(|(is_twin, other)| (!is_twin.is(1), other.is_followed));
        twins.first_mut()?.1.is_followed = true;
        Some(twins.iter().rfold(own.value, |rest, (is_twin, other)| is_twin.select(other.value, rest)))
    }
}

impl<'t> Deviation<'t> {
    fn is_twin_of(&self, other: &Deviation<'t>, commutes: bool) -> Term<'t> {
        let terms = self.value.terms();
        let widths = |each: &Deviation| each.operands.iter().chain([&each.value]).map(|term| term.width()).collect();
        let (own_widths, other_widths): (Vec<u32>, Vec<u32>) = (widths(self), widths(other));
        if self.operation != other.operation || own_widths != other_widths || !self.licence.covers(other.licence) {
            return terms.truth(false);
        }
        let equal = |operands: &[Term<'t>]| terms.all(operands.iter().zip(&other.operands).map(|(a, b)| a.equals(*b)));
        let mut swapped = self.operands.clone();
        if commutes {
            swapped.swap(0, 1);
        }
        equal(&self.operands) | equal(&swapped)
    }
}
