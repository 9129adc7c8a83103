//! Recognises debug instructions, and finds the scope and the source line that hold at any instruction.
//!
//! A *mark* (`DebugScope`, `DebugLine` or `OpLine`) holds until the next of its kind, its opposite (`DebugNoScope`…),
//! or the end of its block.

use crate::editor::{Editor, Point};
use crate::module::{self, Id, Inst, Instruction, Module};
use rspirv::grammar::reflect::is_block_terminator;
pub(crate) use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;
use spirv::Op;

/// The operands of `OpExtInst` before those of the extended instruction: type, result, set and number.
pub(crate) const EXTENDED: usize = 4;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

impl Module {
    /// Which instruction of either debug set this is.
    pub(crate) fn debug_op(&self, instruction: Instruction) -> Option<DebugOp> {
        if !instruction.is(Op::ExtInst) {
            return None;
        }
        self.sets.get(&instruction.operands[2])?.debug.and(DebugOp::from_u32(instruction.operands[3]))
    }

    /// The own operands of the debug instruction that defines an id, if it is of this kind.
    pub(crate) fn debug_operands(&self, id: Id, op: DebugOp) -> Option<&[u32]> {
        let definition = self.definition(id).filter(|&definition| self.debug_op(definition) == Some(op))?;
        Some(&definition.operands[EXTENDED..])
    }
}

const SCOPE: usize = 0;
const DEBUG_LINE: usize = 1;
const LINE: usize = 2;
pub(crate) const MARK_KINDS: usize = 3;

/// The mark of each kind that holds, if any does.
pub(crate) type State = [Option<Inst>; MARK_KINDS];

pub(crate) struct Marks<'a> {
    module: &'a Module,
    /// Each instruction that changes the state, and the state after it.
    changes: Vec<(Inst, State)>,
}

impl<'a> Marks<'a> {
    pub fn new(module: &'a Module) -> Marks<'a> {
        let (mut changes, mut state) = (Vec::new(), State::default());
        for instruction in module.instructions() {
            match as_mark(module, instruction) {
                Some((kind, mark)) => state[kind] = mark,
                None if instruction.op().is_some_and(|op| is_block_terminator(op) || op == Op::FunctionEnd) => {
                    state = State::default()
                }
                None => continue,
            }
            changes.push((instruction.inst, state));
        }
        Marks { module, changes }
    }

    pub fn at(&self, inst: Inst) -> State {
        let earlier = &self.changes[..self.changes.partition_point(|&(change, _)| change < inst)];
        earlier.last().map(|&(_, state)| state).unwrap_or_default()
    }

    /// Adds the marks that lead from one state to another.
    pub fn switch(&self, editor: &mut Editor, point: Point, from: State, to: State) {
        let instruction = |mark: Option<Inst>| mark.map(|mark| self.module.instruction(mark));
        for kind in 0..MARK_KINDS {
            match (instruction(from[kind]), instruction(to[kind])) {
                (old, new) if old.map(meaning) == new.map(meaning) => {}
                (_, Some(new)) if kind == LINE => editor.insert(point, Op::Line, &[new.operands]),
                (_, None) if kind == LINE => editor.insert(point, Op::NoLine, &[]),
                (_, Some(new)) => {
                    let id = editor.new_id();
                    editor.insert(point, Op::ExtInst, &[&[new.operands[0], id], meaning(new)]);
                }
                (Some(old), None) => {
                    let opposite = if kind == SCOPE { DebugOp::DebugNoScope } else { DebugOp::DebugNoLine };
                    let id = editor.new_id();
                    editor.insert(point, Op::ExtInst, &[&[old.operands[0], id, old.operands[2], opposite as u32]]);
                }
                (None, None) => {}
            }
        }
    }

    /// Ends a run of new instructions after `inst`, so that the old ones behind it keep their scope and line.
    pub fn restore(&self, editor: &mut Editor, inst: Inst, from: State) {
        let mut to = self.at(inst);
        for (set_next, _) in self.module.after(inst).map_while(|next| as_mark(self.module, next)) {
            to[set_next] = from[set_next];
        }
        self.switch(editor, Point::after(inst), from, to);
    }

    pub fn position(&self, inst: Inst) -> Option<Position> {
        let (module, state) = (self.module, self.at(inst));
        let number = |id| module.integer(id).map(|(bits, _)| bits);
        let (file, line, column) = match *module.instruction(state[DEBUG_LINE].or(state[LINE])?).operands {
            [file, line, column] => (file, line.into(), column.into()),
            [_, _, _, _, source, line, _, column, ..] => {
                (*module.debug_operands(source, DebugOp::DebugSource)?.first()?, number(line)?, number(column)?)
            }
            _ => return None,
        };
        Some(Position { file: module::string(&module.defined_by(file, Op::String)?[1..]), line, column })
    }
}

/// The kind of mark that an instruction sets, and what holds after it.
fn as_mark(module: &Module, instruction: Instruction) -> Option<(usize, Option<Inst>)> {
    let itself = Some(instruction.inst);
    match module.debug_op(instruction) {
        Some(DebugOp::DebugScope) => Some((SCOPE, itself)),
        Some(DebugOp::DebugNoScope) => Some((SCOPE, None)),
        Some(DebugOp::DebugLine) => Some((DEBUG_LINE, itself)),
        Some(DebugOp::DebugNoLine) => Some((DEBUG_LINE, None)),
        _ if instruction.is(Op::Line) => Some((LINE, itself)),
        _ => instruction.is(Op::NoLine).then_some((LINE, None)),
    }
}

/// The operands of a mark, less its type and result.
fn meaning<'a>(mark: Instruction<'a>) -> &'a [u32] {
    if mark.is(Op::Line) { mark.operands } else { &mark.operands[2..] }
}
