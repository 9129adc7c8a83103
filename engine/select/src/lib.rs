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
use rulec_machine::module::Context;
use rulec_machine::{Code, Provisions};
use rulec_target::Error;

/// A function to select instructions for.
pub struct Order<'f> {
    pub function: &'f Function,
    /// The values that its code is to have [terms](Code::terms) for.
    pub described: Option<Vec<Value>>,
    pub provisions: Provisions,
}

/// Gives the code of each function in SSA form. They take each step together, while its tables are in the processor's cache.
pub fn select<'t>(context: &Context<'t>, vocabulary: &Vocabulary<'t>, orders: &[Order]) -> Vec<Result<Code, Error>> {
    let memo = context.target.rules.lend_memo();
    let translated: Vec<_> =
        orders.iter().map(|order| translate::translate(context, vocabulary, order, &memo)).collect();
    let cover = |(graph, skeleton, wanted)| Ok((emit::cover(graph, skeleton)?, wanted));
    let covered: Vec<_> = translated.into_iter().map(|translated| translated.and_then(cover)).collect();
    let emit = |(covered, wanted): (_, Option<_>), &Order { function, provisions, .. }: &Order| {
        let mut code = emit::emit(context.target, covered, wanted.map(|wanted| (vocabulary, wanted)))?;
        code.provisions = provisions;
        code.keeps_order = !context.module.is_optimisable(function);
        code.prefers_size = context.module.prefers_size(function);
        code.pin_calls(context.module, function);
        Ok(code)
    };
    covered.into_iter().zip(orders).map(|(covered, order)| emit(covered?, order)).collect()
}
