//! Phis: the parameters that stand for them, and what each edge passes to those.

use crate::builder::{Builder, Extension, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::{bits, pieces, value};
use rulec_ir as ir;
use rulec_rewrite::Id;

/// A narrow phi is passed with zeros above it where those are likely to be there already.
fn phi_extension(input: &Input, phi: ir::Instruction) -> Extension {
    match input.pools.int_width(input.function[phi].ty) {
        Some(1) => Extension::Zero,
        Some(bits) if input.stays_signed(bits) => Extension::Sign,
        Some(bits) if input.target.convention.zero_extended.contains(&rulec_dsl::Type::int(bits)) => Extension::Zero,
        Some(bits) if bits < input.vocabulary.word.bits && input.only_hands_on(phi) => Extension::Zero,
        _ => Extension::Any,
    }
}

pub(crate) fn phi_parameters(builder: &mut Builder, phi: ir::Instruction) -> Result<Scalars> {
    let input = builder.input;
    let extension = phi_extension(input, phi);
    Ok(input
        .scalar_types(input.function[phi].ty)?
        .into_iter()
        .map(|ty| bits::block_parameter(builder, ty, extension))
        .collect())
}

/// Adds what a phi takes from a block to the arguments of an edge. `None` is a value that does not matter.
pub(super) fn pass_to_phi(
    builder: &mut Builder,
    phi: ir::Instruction,
    from: ir::Block,
    arguments: &mut impl Extend<Option<Id>>,
) -> Result {
    let input = builder.input;
    let Some(value) = input.incoming(phi, from) else { return unsupported("a phi that misses an edge") };
    if let Some((_, piece)) = input.shape(input.function[phi].ty) {
        arguments.extend(pieces::pieces_as(builder, value, piece)?.pieces.into_iter().map(Some));
        return Ok(());
    }
    let extension = phi_extension(input, phi);
    let undefined = extension == Extension::Any && input.is_undefined(value);
    for scalar in value::scalars(builder, value)? {
        arguments.extend(bits::split(builder, scalar, extension).into_iter().map(|part| (!undefined).then_some(part)));
    }
    Ok(())
}
