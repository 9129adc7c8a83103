//! `peephole`: value numbering, the forwarding of loads and stores, and the rewrites of the rule files.
//!
//! A first sweep merges what is computed or loaded twice, so that the rules of the second know how many users each value
//! really has.

mod blame;
mod memory;
mod merge;
mod numbering;
mod paths;
mod rules;
mod sweep;
mod symbolic;

pub use rules::Rules;

use crate::editor::Editor;
use crate::rewriting::{Surroundings, Terms};
use crate::{Changed, Context, dce, simplifycfg};
use numbering::Numbering;
use paths::Paths;
use rulec_ir::Function;
use rulec_rewrite::Policy;
use sweep::Sweep;

pub(crate) const NAME: &str = "peephole";

pub(crate) fn run(function: &mut Function, context: &mut Context) -> Changed {
    context.watched(function, simplify)
}

fn simplify(function: &mut Function, context: &mut Context) -> Changed {
    let Some(rules) = context.rules else { return Changed::Nothing };
    let (module, callees) = (context.module, context.callees);
    let (cfg, dominators) = (context.analyses.cfg(function), context.analyses.dominators(function));
    let mut rewrites = (context.options.blame_rules || context.options.wants_remarks(NAME)).then(Vec::new);
    let (mut numbering, mut terms) = (Numbering::default(), None);
    let (mut changed, mut has_dead_edges) = (false, false);
    let surroundings = Surroundings { module, rules: &rules.set, callees, dominators };
    for uses_rules in [false, true] {
        terms = uses_rules.then(|| Terms::new(surroundings, Policy::InstructionCount, function));
        let (editor, paths) = (Editor::new(module, function), Paths::new(cfg, dominators));
        let (numbering, terms, rewrites) = (&mut numbering, terms.as_mut(), rewrites.as_mut());
        let mut sweep = Sweep { editor, callees, dominators, paths, numbering, terms, rewrites };
        sweep.run();
        has_dead_edges |= sweep.paths.has_dead_edges;
        changed |= sweep.editor.finish();
    }
    context.failure = terms.and_then(|terms| terms.finish(function).err());
    // The sweeps ignored these edges, so the function is in SSA form again only once they are gone.
    if has_dead_edges {
        simplifycfg::remove_dead_edges(function, context);
    }
    let changed = dce::run(function, context).max(Changed::instructions_if(changed));
    if let Some(rewrites) = rewrites {
        blame::report(function, rules, &rewrites, context);
    }
    if has_dead_edges { Changed::ControlFlow } else { changed }
}
