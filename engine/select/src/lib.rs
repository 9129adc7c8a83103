//! From LLVM IR to machine code. A function is [translated](translate) into an e-graph and a skeleton of its control
//! flow, the target's rules cover the graph with tiles, and the tiles are [emitted](emit) as instructions.
//!
//! Each module uses only those in the rows before its own:
//!
//! | Modules | Job |
//! |---|---|
//! | [skeleton], [error], [permutes] | What translation gives, how it fails, and plans for shuffles |
//! | [vocabulary] | Operations, intrinsics and routines, looked up once for a module. It also keeps the signatures that [abi] has planned |
//! | [input] | The function of the IR, and questions about it |
//! | [builder] | The graph, the blocks, the frame and the symbols under construction |
//! | [legalize] | Values and operations of the IR as scalars and vector pieces |
//! | [written], [induction], [indexes], [anchors], [atomic] | Lowerings of several instructions, cheaper addresses, and atomics |
//! | [abi], [control] | Calls, entry and return; branches, switches and phis |
//! | [stack], [assembly], [exception] | Allocas and their protection, inline assembly, and invokes |
//! | [intrinsic] | Calls of intrinsics |
//! | [describe] | How a debugger gets the values of the IR |
//! | [translate], [emit] | The walk over the IR, and the instructions for the chosen tiles |

mod abi;
mod anchors;
mod assembly;
mod atomic;
mod builder;
mod control;
mod describe;
mod emit;
mod error;
mod exception;
mod indexes;
mod induction;
mod input;
mod intrinsic;
mod legalize;
mod permutes;
mod skeleton;
mod stack;
mod translate;
mod vocabulary;
mod written;

pub use emit::Requests;
pub use vocabulary::Vocabulary;

use rulec_ir::{Function, Value};
use rulec_machine::Code;
use rulec_machine::module::Context;
use rulec_target::Error;

/// Gives the function's code in SSA form. If it is to be `described`, it has [terms](Code::terms) for those values.
/// A frame with a stack protector gets so many bytes of [room for spills](Code::wanted_spill_room).
pub fn select<'t>(
    context: &Context<'t>,
    vocabulary: &Vocabulary<'t>,
    function: &Function,
    described: Option<&[Value]>,
    spill_room: u32,
) -> Result<Code, Error> {
    let (graph, skeleton, wanted) = translate::translate(context, vocabulary, function, described, spill_room)?;
    let mut code = emit::emit(context.target, graph, skeleton, wanted.map(|wanted| (vocabulary, wanted)))?;
    code.keeps_order = !context.module.is_optimisable(function);
    code.prefers_size = context.module.prefers_size(function);
    code.pin_calls(context.module, function);
    Ok(code)
}
