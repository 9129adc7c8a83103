//! Moves the constant parts of indexes into the offsets of accesses.
//!
//! `p[i]`, `p[i + 2]` and `p[i + 4]` are written as three sums and three addresses. As `(p + 8i)`, `(p + 8i) + 16` and
//! `(p + 8i) + 32` they share one address, which the graph finds again, and the rest fits in each access.
//!
//! An index is followed down through sums and products with constants, and through extensions. Arithmetic that is
//! narrower than an address is followed only if its flags say that it does not wrap.
//!
//! That can also lose: a sum that is needed anyway costs nothing, and a target may add an index within the access. So
//! an address is rewritten if its arithmetic dies with it, or else if it has enough *neighbours*: accesses in the
//! same block whose addresses differ from it by constants.

use crate::builder::{Builder, Extension};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::value;
use rulec_ir::{BinaryOperator, Block, CastOperator, Flags, Instruction, Kind, Value};
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most instructions that are looked through for one index.
const MAX_STEPS: usize = 6;

/// In bytes. Few accesses can encode a larger offset, and building it would cost what is saved.
const MAX_OFFSET: u64 = 4095;

/// An index, extended to the width of an address, times a factor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    index: Value,
    is_signed: bool,
    factor: i64,
}

type Terms = SmallVec<[Term; 1]>;

/// `base + terms + offset`.
#[derive(Clone)]
struct IndexedAddress {
    base: Value,
    terms: Terms,
    offset: i64,
}

/// The `getelementptr`s that are computed in another way than they are written.
#[derive(Default)]
pub(crate) struct Displaced(FxHashMap<Instruction, IndexedAddress>);

/// A load or store, the `getelementptr` of its address, and the offset that this has once its indexes are followed.
#[derive(Clone, Copy)]
struct Neighbour {
    access: Instruction,
    pointer: Instruction,
    offset: i64,
}

pub(crate) fn find_displacements(input: &Input) -> Displaced {
    let (function, mut displaced) = (input.function, Displaced::default());
    let mut homes = cranelift_entity::SecondaryMap::<Instruction, Option<Block>>::new();
    homes.resize(function.instructions.len());
    function.placed_instructions().for_each(|(block, instruction)| homes[instruction] = Some(block));
    let mut families = Vec::<(Value, Terms, Neighbour)>::new();
    for &block in &function.layout {
        let mut has_constants = false;
        for &access in &function[block].instructions {
            let Some(pointer) = input.indexed_address(&function[access]) else { continue };
            let Some((IndexedAddress { base, terms, offset }, has_moved)) = follow_indexes(input, pointer, &|_| true)
            else {
                continue;
            };
            families.push((base, terms, Neighbour { access, pointer, offset }));
            has_constants |= has_moved;
            // Arithmetic in another block may run less often, as before a loop.
            let dies = |inner| input.uses[inner] == 1 && homes[inner] == Some(block);
            if has_moved && let Some((address, true)) = follow_indexes(input, pointer, &dies) {
                displaced.0.entry(pointer).or_insert(address);
            }
        }
        if has_constants {
            share_addresses(input, &families, &mut displaced);
        }
        families.clear();
    }
    displaced
}

/// Gives neighbours one address. Two do as well without it where an access can add the index by itself.
fn share_addresses(input: &Input, accesses: &[(Value, Terms, Neighbour)], displaced: &mut Displaced) {
    let mut families = FxHashMap::<_, SmallVec<[Neighbour; 4]>>::default();
    accesses.iter().for_each(|(base, terms, member)| families.entry((*base, terms)).or_default().push(*member));
    for ((base, terms), members) in families {
        let mut offsets: SmallVec<[i64; 4]> = members.iter().map(|member| member.offset).collect();
        offsets.sort_unstable();
        offsets.dedup();
        if offsets.len() > 2 || offsets.len() == 2 && !adds_index(input, members[0].access, terms) {
            for Neighbour { pointer, offset, .. } in members {
                displaced.0.insert(pointer, IndexedAddress { base, terms: terms.clone(), offset });
            }
        }
    }
}

/// Whether the target has an addressing mode for the terms, at the type of an access.
fn adds_index(input: &Input, access: Instruction, terms: &[Term]) -> bool {
    let (Some(ty), [term]) = (input.accessed_type(&input.function[access]), terms) else { return false };
    input.target.rules.has_indexed_load(ty, term.factor, 0)
}

/// A `getelementptr` with a variable index, followed through the instructions that pass a test, and whether that
/// has moved a constant.
fn follow_indexes(
    input: &Input,
    pointer: Instruction,
    may_pass: &dyn Fn(Instruction) -> bool,
) -> Option<(IndexedAddress, bool)> {
    let data = &input.function[pointer];
    let Kind::GetElementPtr { source } = data.kind else { return None };
    data.operands[1..].iter().find(|index| index.as_constant().is_none())?;
    let written = input.module.element_offset(source, data.operands[1..].iter().copied())?;
    let (mut terms, mut offset, mut has_moved) = (Terms::new(), written.constant, false);
    for &(index, size) in &written.scaled {
        let mut term = Term { index, is_signed: true, factor: size.cast_signed() };
        for _ in 0..MAX_STEPS {
            let inner = term.index.as_instruction().filter(|&inner| may_pass(inner));
            let Some((below, constant)) = inner.and_then(|inner| look_through(input, term, inner)) else { break };
            if offset.wrapping_add(constant).unsigned_abs() > MAX_OFFSET && constant != 0 {
                break;
            }
            (term, offset) = (below, offset.wrapping_add(constant));
            has_moved |= constant != 0;
        }
        terms.push(term);
    }
    (!terms.is_empty()).then_some((IndexedAddress { base: data.operands[0], terms, offset }, has_moved))
}

/// A term as one of its instruction's first operand, and the bytes that are then to be added.
fn look_through(input: &Input, term: Term, instruction: Instruction) -> Option<(Term, i64)> {
    let data = &input.function[instruction];
    let is_wide = input.pools.int_width(data.ty)? >= input.address.bits;
    let below = Term { index: *data.operands.first()?, ..term };
    let operator = match data.kind {
        Kind::Cast(CastOperator::SExt) if is_wide || term.is_signed => {
            return Some((Term { is_signed: true, ..below }, 0));
        }
        Kind::Cast(CastOperator::ZExt) => {
            return Some((Term { is_signed: data.flags.contains(Flags::NNEG), ..below }, 0));
        }
        Kind::Binary(operator) => operator,
        _ => return None,
    };
    let constant = data.operands[1].as_constant()?;
    let number = match is_wide || term.is_signed {
        true => input.pools.as_i64(constant)?,
        false => input.pools.as_u64(constant)?.cast_signed(),
    };
    let is_exact = is_wide || data.flags.contains(if term.is_signed { Flags::NSW } else { Flags::NUW });
    let product = term.factor.wrapping_mul(number);
    match operator {
        BinaryOperator::Or if data.flags.contains(Flags::DISJOINT) => Some((below, product)),
        BinaryOperator::Add if is_exact => Some((below, product)),
        BinaryOperator::Sub if is_exact => Some((below, product.wrapping_neg())),
        BinaryOperator::Mul if is_exact => Some((Term { factor: product, ..below }, 0)),
        BinaryOperator::Shl if is_exact => {
            Some((Term { factor: term.factor.checked_shl(number.try_into().ok()?)?, ..below }, 0))
        }
        _ => None,
    }
}

impl Displaced {
    /// The value of a `getelementptr` whose indexes have given up their constants.
    pub(crate) fn displaced_address(&mut self, builder: &mut Builder, pointer: Instruction) -> Result<Option<Id>> {
        let Some(IndexedAddress { base, terms, offset }) = self.0.remove(&pointer) else { return Ok(None) };
        let mut address = value::scalar(builder, base)?;
        for Term { index, is_signed, factor } in terms {
            let index = value::scalar(builder, index)?;
            let index =
                builder.resize(index, builder.address, if is_signed { Extension::Sign } else { Extension::Zero });
            let step = builder.with_number(builder.operations.mul, index, factor);
            address = builder.binary(builder.operations.add, address, step);
        }
        Ok(Some(builder.offset(address, offset)))
    }
}
