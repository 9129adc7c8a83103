//! Describes a split variable to the debugger piece by piece.
//!
//! A `DebugValue` is repeated in place for each leaf, with the leaf's indexes appended. A `DebugDeclare` becomes such
//! values too, with `Deref` at the front of its expression:
//!
//! ```text
//! DebugDeclare %local %s %empty     DebugValue %local %a  %deref %0
//!                                   DebugValue %local %b1 %deref %1 %1
//! ```
//!
//! A declaration holds throughout its function, and a value only from its place on. So these go right after the
//! variables, unless only debug instructions lie between, and take the scope and the line of the declaration with them.

use super::access::DESCRIBED;
use super::pieces::Site;
use super::{Facts, Output};
use crate::debug_info::{DebugOp, EXTENDED};
use crate::editor::Point;
use crate::globals::Global;
use crate::grammar::DebugSet;
use crate::layout::Function;
use crate::module::{Id, Instruction};
use rustc_hash::FxHashMap;
use spirv::Op;

/// The number of `Deref` among the debug operations, in both sets.
const DEREF: u32 = 0;

/// The operations and expressions that have been added to the module.
#[derive(Default)]
pub(super) struct Dereferences {
    /// By instruction set.
    operations: FxHashMap<Id, Id>,
    /// By the expression that they extend.
    expressions: FxHashMap<Id, Id>,
}

pub(super) fn rewrite(
    facts: &Facts,
    output: &mut Output,
    dereferences: &mut Dereferences,
    function: &Function,
    mut records: Vec<Site>,
) {
    let Some(&last_variable) = function.variables.last() else { return };
    let is_debug = |next: &Instruction| facts.module.debug_op(*next).is_some() || next.is(Op::Line);
    let prologue_end = facts.module.after(last_variable).take_while(is_debug).last();
    let prologue = last_variable..=prologue_end.map_or(last_variable, |last| last.inst);
    let mut state = None;
    records.sort_by_key(|(record, _)| record.inst);
    for (record, piece) in records {
        let (mut point, mut expression) = (Point::at(record.inst), record.operands[DESCRIBED + 1]);
        if facts.module.debug_op(record) == Some(DebugOp::DebugDeclare) {
            expression = dereferences.expression(facts, output, record);
            // An index that the function computes is not known that early.
            let can_move = record.operands[DESCRIBED + 2..].iter().all(|&index| facts.module.is_global(index));
            if can_move && !prologue.contains(&record.inst) {
                let marks = &facts.marks;
                let (from, to) = (state.unwrap_or_else(|| marks.at(last_variable)), marks.at(record.inst));
                (point, state) = (Point::after(last_variable), Some(to));
                marks.switch(&mut output.editor, point, from, to);
            }
        }
        describe(output, point, (record, piece), expression);
    }
    if let Some(state) = state {
        facts.marks.restore(&mut output.editor, last_variable, state);
    }
}

fn describe(output: &mut Output, point: Point, (record, piece): Site, expression: Id) {
    let Output { editor, globals, pieces } = output;
    let (void, set, local) = (record.operands[0], record.operands[2], record.operands[EXTENDED]);
    editor.erase(record);
    for leaf in pieces.leaves(piece) {
        let path = pieces.path(piece, leaf).into_iter();
        let indexes: Vec<Id> = path.map(|index| globals.get(editor, Global::Unsigned(index))).collect();
        let variable = pieces.variable(editor, leaf);
        let operands = [void, editor.new_id(), set, DebugOp::DebugValue as u32, local, variable, expression];
        editor.insert(point, Op::ExtInst, &[&operands, &record.operands[DESCRIBED + 2..], &indexes]);
    }
}

impl Dereferences {
    /// The expression of a declaration, with `Deref` in front.
    fn expression(&mut self, facts: &Facts, output: &mut Output, declaration: Instruction) -> Id {
        let Output { editor, globals, .. } = output;
        let (void, set, old) = (declaration.operands[0], declaration.operands[2], declaration.operands[DESCRIBED + 1]);
        let deref = *self.operations.entry(set).or_insert_with(|| {
            let is_literal = facts.module.sets[&set].debug == Some(DebugSet::OpenCl);
            let operation = if is_literal { DEREF } else { globals.get(editor, Global::Unsigned(DEREF)) };
            let id = editor.new_id();
            editor.insert(globals.end, Op::ExtInst, &[&[void, id, set, DebugOp::DebugOperation as u32, operation]]);
            id
        });
        *self.expressions.entry(old).or_insert_with(|| {
            let rest = facts.module.debug_operands(old, DebugOp::DebugExpression).unwrap_or_default();
            let id = editor.new_id();
            editor.insert(globals.end, Op::ExtInst, &[&[void, id, set, DebugOp::DebugExpression as u32, deref], rest]);
            id
        })
    }
}
