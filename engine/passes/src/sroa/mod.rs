//! `sroa`: splits stack slots by the bytes that are accessed, and promotes the pieces to SSA values.
//!
//! Each round surveys the slots and takes one kind of step, since any step can open the way for another: a promoted
//! pointer leads to a slot, and a copy that is cut for one slot gives its partner new accesses.

mod bits;
mod expand;
mod frontier;
mod placement;
mod plan;
mod promote;
mod split;
mod survey;
mod variables;

use crate::editor::Editor;
use crate::{Changed, Context};
use plan::Plan;
use rulec_ir::Function;
use survey::{Slot, Survey};

/// Each link in a chain of copies or of pointers takes a round or two. What is left after these stays in memory.
const MAX_ROUNDS: usize = 96;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> Changed {
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        let survey = Survey::new(function, context);
        let mut editor = Editor::new(context.module, function);
        let is_last = !step(&mut editor, &survey, context) && !context.options.wants_remarks("sroa");
        let stepped = editor.finish();
        if !stepped {
            survey.explain(function, context);
        }
        changed |= stepped;
        if is_last || !stepped {
            break;
        }
    }
    Changed::instructions_if(changed)
}

/// Takes the first kind of step that is possible. Says whether another round could find more to do.
fn step(editor: &mut Editor, survey: &Survey, context: &Context) -> bool {
    let module = editor.module;
    let (whole, others): (Vec<&Slot>, Vec<&Slot>) = survey.open_slots().partition(|slot| slot.is_promotable(module));
    if !whole.is_empty() {
        if !variables::demote_assignments(editor, survey, &whole) {
            promote::run(editor, survey, &whole, context.analyses);
            return !others.is_empty() || whole.iter().any(|slot| slot.holds_address);
        }
        return true;
    }
    if others.iter().any(|slot| slot.has_aggregate_access(survey)) {
        return variables::demote_assignments(editor, survey, &others) || expand::aggregates(editor, survey, &others);
    }
    // The loads and stores of one side of a copy say more about how to cut it than the type of the other side.
    let mut plans: Vec<_> = others.iter().filter_map(|slot| Plan::new(survey, slot)).collect();
    let planned: Vec<_> = plans.iter().map(|plan| plan.slot).collect();
    plans.sort_by_key(|plan| plan.slot.is_only_copied());
    let (accessed, copied) = plans.split_at(plans.partition_point(|plan| !plan.slot.is_only_copied()));
    variables::demote_assignments(editor, survey, &planned)
        || expand::copies(editor, accessed)
        || expand::copies(editor, copied)
        || split::run(editor, survey, &plans)
}
