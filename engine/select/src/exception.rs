//! Exceptions as the Itanium C++ ABI has them: `invoke`, `landingpad` and `resume`.
//!
//! The unwinder restores the registers that calls keep, puts the exception and a selector into two others, and jumps to
//! the *landing* of the call that threw. So an invoke is a call with two successors, and nothing else needs to know about
//! exceptions. Each invoke has a landing of its own, which passes those two values to the landing pad of the IR as it
//! passes the arguments of phis.
//!
//! ```text
//! %r = invoke @f() to %next unwind %pad            r, selector = invoke f -> landing, returned
//!                                        landing:  jump pad(r, selector)
//!                                       returned:  jump next
//! ```

use crate::abi;
use crate::builder::{Builder, Extension, Scalars};
use crate::control::Successors;
use crate::error::{Result, unsupported};
use crate::legalize::value;
use crate::skeleton::{Exit, Landing};
use rulec_dsl::Type;
use rulec_ir::{self as ir, ConstantKind, Kind, TypeKind};
use rulec_machine::module::scalar;
use rulec_machine::{Clause, Handler};
use rulec_target::Unwinding;
use rustc_hash::FxHashMap;

/// The handler of each landing pad that an invoke has led to.
#[derive(Default)]
pub(crate) struct Pads(FxHashMap<ir::Block, Handler>);

fn unwinding<'t>(builder: &Builder<'_, 't>) -> Result<&'t Unwinding> {
    match &builder.target.unwinding {
        Some(_) if personality(builder).is_some_and(|name| name.ends_with("_sj0")) => {
            unsupported("exception handling through `setjmp`")
        }
        Some(unwinding) => Ok(unwinding),
        None => unsupported("exception handling, on a target without an `[unwinding]` table,"),
    }
}

fn personality<'f>(builder: &Builder<'f, '_>) -> Option<&'f str> {
    let input = builder.input;
    Some(input.context.symbol(input.module.as_global(input.header()?.personality?.into())?))
}

pub(crate) fn selector(builder: &mut Builder, ty: ir::Constant) -> Result<u32> {
    let address = match builder.input.pools[ty].kind {
        ConstantKind::Null | ConstantKind::Zero => None,
        _ => Some(scalar::evaluate(builder.input.context, ty)?.to_string()),
    };
    Ok(builder.symbols.handlers.selector(address))
}

impl Pads {
    /// Makes the call of an invoke, and goes on where it returns. Its landing is still to be [filled](land).
    pub(crate) fn invoke(
        &mut self,
        builder: &mut Builder,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<(Scalars, Landing)> {
        let received = unwinding(builder)?.registers.map(|register| (builder.graph.opaque(builder.address), register));
        let handler = match self.0.get(&data.blocks[1]) {
            Some(&handler) => handler,
            None => handler_of(builder, data.blocks[1])?,
        };
        self.0.insert(data.blocks[1], handler);
        let landing = Landing { block: builder.blocks.create(), handler, received };
        Ok((abi::call(builder, data, call, Some(landing))?, landing))
    }
}

fn handler_of(builder: &mut Builder, pad: ir::Block) -> Result<Handler> {
    let (function, pools) = (builder.input.function, builder.input.pools);
    let data = &function[function[pad].instructions[function.phis(pad).len()]];
    let Kind::LandingPad { cleanup } = data.kind else { return funclets(data.kind) };
    let mut clauses = Vec::new();
    for clause in data.operands.iter().filter_map(|clause| clause.as_constant()) {
        clauses.push(match pools[pools[clause].ty] {
            TypeKind::Array { .. } => {
                let types = (0..).map_while(|index| pools.member(clause, index));
                Clause::Filter(types.map(|ty| selector(builder, ty)).collect::<Result<_>>()?)
            }
            _ => Clause::Catch(selector(builder, clause)?),
        });
    }
    clauses.extend(cleanup.then_some(Clause::Cleanup));
    Ok(builder.symbols.handlers.clauses.push(clauses))
}

pub(crate) fn funclets<T>(kind: Kind) -> Result<T> {
    unsupported(format!("the exception handling of Windows (`{}`)", kind.keyword()))
}

/// Fills the landing of an invoke with the jump to its landing pad.
pub(crate) fn land(builder: &mut Builder, successors: &Successors, landing: Landing, pad: ir::Block) -> Result {
    builder.blocks.begin(landing.block);
    let mut edge = successors.edge(builder, pad)?;
    edge.arguments.extend(landing.received.map(|(value, _)| Some(value)));
    builder.blocks.jump(edge);
    Ok(())
}

/// The exception and the selector, which are the last parameters of the block.
pub(crate) fn landing_pad(builder: &mut Builder, data: &ir::InstructionData) -> Result<Scalars> {
    let (types, received) =
        (builder.input.scalar_types(data.ty)?, [(); 2].map(|()| builder.legal_parameter(builder.address)));
    if types.len() > received.len() {
        return unsupported("a `landingpad` that gives more than an exception and a selector");
    }
    Ok(types.into_iter().zip(received).map(|(ty, value)| builder.resize(value, ty, Extension::Any)).collect())
}

pub(crate) fn resume(builder: &mut Builder, data: &ir::InstructionData) -> Result {
    let (own, name) = (&unwinding(builder)?.resume, personality(builder));
    let routine = name.and_then(|name| own.get(name)).or(builder.vocabulary.routine("resume", []));
    let exception = value::scalars(builder, data.operands[0])?.first().copied();
    let Some((routine, exception)) = routine.zip(exception) else {
        return unsupported("`resume` without an exception");
    };
    builder.call_routine(routine, Type::VOID, &[exception]);
    builder.blocks.end(Exit::Unreachable, Default::default());
    Ok(())
}
