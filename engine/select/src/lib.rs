//! From LLVM IR to machine code. A function is [translated](translate) into an e-graph and a skeleton of its control flow,
//! the target's rules cover the graph with tiles, and the tiles are [emitted](emit) as instructions.

mod emit;
mod skeleton;
mod translate;

pub use emit::Requests;
pub use translate::Vocabulary;

use rulec_ir::Function;
use rulec_machine::Code;
use rulec_machine::module::Context;
use rulec_target::Error;

/// Gives the function's code in SSA form.
pub fn select<'t>(context: &Context<'t>, vocabulary: &Vocabulary<'t>, function: &Function) -> Result<Code, Error> {
    let (graph, skeleton) = translate::translate(context, vocabulary, function)?;
    let mut code = emit::emit(context.target, graph, skeleton)?;
    code.keeps_order = !context.module.is_optimisable(function);
    code.pin_calls(context.module, function);
    Ok(code)
}
