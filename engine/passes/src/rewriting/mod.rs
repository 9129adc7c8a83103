//! Lets rules rewrite the instructions of a function, in a walk down its dominator tree.
//!
//! Each instruction is [read](terms) into an e-graph, where rules may replace it at once. The class that results is then
//! [spelt](spell): it is a constant, or a value that is available here, or else the instruction becomes the class's
//! operation, after new ones for its operands. `peephole`, `saturate` and the code generator's first step share this.

mod conditions;
mod spell;
mod terms;
mod uses;

pub(crate) use terms::Terms;

use crate::editor::Editor;
use crate::effects::Callees;
use rulec_ir::{Attachments, Block, Instruction, InstructionData, Kind, Value};
use rulec_rewrite::{Builder, Id, Node, Operand, Reading};
use spell::Speller;

/// What became of an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    /// The graph cannot tell whether another instruction is the same.
    Unknown,
    /// It stays, perhaps as another operation.
    Kept,
    Replaced(Value),
}

/// May give a better class for that of an instruction, which is right only in that instruction's place.
pub(crate) type Improve<'i, 'r> = &'i mut dyn FnMut(&mut Terms<'r>, Id) -> Option<Id>;

impl<'r> Terms<'r> {
    /// Adds an instruction whose operands are up to date, and writes back what the rules make of it.
    pub fn rewrite(&mut self, editor: &mut Editor, root: Instruction, improve: Improve<'_, 'r>) -> Outcome {
        (self.rule, self.has_added_access) = (None, false);
        self.graph.set_origin(editor.function[root].span.start);
        self.graph.least_layer = self.claims[root];
        let Ok(reading) = self.reader(editor).read(&editor.function[root]) else {
            if !self.callees.is_removable(&editor.module.pools, &editor.function[root]) {
                self.graph.barrier();
            }
            self.introduce(editor, root);
            return Outcome::Unknown;
        };
        let Some(written) = self.node(editor, &reading) else {
            self.graph.barrier();
            return Outcome::Unknown;
        };
        let written = self.with_promises(written, &editor.function[root]);
        self.placed.clear();
        let first = self.graph.class_count();
        let mut class = self.add(written);
        // An ordered operation that is older than the root happened elsewhere.
        if !self.graph.is_ordered(class) || usize::from(class) >= first {
            class = improve(self, class).unwrap_or(class);
        }
        let found = *self.graph.node(class);
        let is_same = self.is_same_operation(&written, &found) && !self.is_untidy(editor, &reading, &written, &found);
        let is_as_written = is_same && self.available(class).is_none();
        if !is_as_written {
            match Speller::new(self, editor, root, first).finish(class) {
                Some(Ok(data)) => overwrite(editor, root, data, written.has_promises() && !found.has_promises()),
                Some(Err(value)) => return Outcome::Replaced(value),
                None => {
                    self.rule = None;
                    return Outcome::Unknown;
                }
            }
        }
        self.define(root, class);
        if !self.graph.is_ordered(class) {
            return Outcome::Kept;
        }
        self.describe(editor, class, root.into());
        Outcome::Unknown
    }

    /// Whether two nodes differ at most in the order that the graph gave to commutative operands.
    fn is_same_operation(&self, written: &Node, found: &Node) -> bool {
        let commutes = self.graph.rules.library.operations[written.opcode].commutative;
        let is_exchanged = commutes
            && matches!((written.operands(), found.operands()), ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b, rest) == (d, c, others));
        (written.opcode, written.flags, written.ty) == (found.opcode, found.flags, found.ty)
            && (written.operands() == found.operands() || is_exchanged)
    }

    /// Whether the graph moved a constant to the right, or gave an undefined one a value that users may rely on.
    fn is_untidy(&self, editor: &Editor, reading: &Reading, written: &Node, found: &Node) -> bool {
        let is_settled = |(operand, class): (&Operand, &Id)| {
            matches!(operand, Operand::Value(value) if editor.module.pools.is_undefined(*value))
                && self.graph.value(*class).is_some()
        };
        written.operands() != found.operands() && self.graph.value(written.operands()[0]).is_some()
            || reading.ty != rulec_dsl::Type::VOID && reading.operands.iter().zip(written.operands()).any(is_settled)
    }

    /// Rewrites every instruction. `improve` is told the instruction too, and `after` what became of it.
    pub fn walk(
        &mut self,
        editor: &mut Editor,
        mut improve: impl FnMut(&mut Terms<'r>, Instruction, Id) -> Option<Id>,
        mut after: impl FnMut(&mut Terms<'r>, Instruction, Outcome),
    ) {
        for &block in self.dominators.preorder() {
            self.walk_block(editor, block, &mut improve, &mut after);
        }
    }

    /// The same for one block, after those of its dominators that are walked at all.
    pub fn walk_block(
        &mut self,
        editor: &mut Editor,
        block: Block,
        mut improve: impl FnMut(&mut Terms<'r>, Instruction, Id) -> Option<Id>,
        mut after: impl FnMut(&mut Terms<'r>, Instruction, Outcome),
    ) {
        self.enter(block);
        for position in 0..editor.function[block].instructions.len() {
            let root = editor.function[block].instructions[position];
            let before = self.resolve_operands(editor, root);
            let outcome = self.rewrite(editor, root, &mut |terms, class| improve(terms, root, class));
            self.recount(editor, root, &before);
            if let Outcome::Replaced(value) = outcome {
                self.replace(editor, root, value);
            }
            after(self, root, outcome);
        }
    }
}

/// Metadata describes the old operation, unless only its operands changed and it loses no promise.
fn overwrite(editor: &mut Editor, root: Instruction, new: InstructionData, loses_promises: bool) {
    let (InstructionData { kind, flags, operands, .. }, data) = (new, editor.edit(root));
    let is_same = data.kind == kind
        && !loses_promises
        && !matches!(kind, Kind::Load(_) | Kind::Store(_) | Kind::Call(_) | Kind::Select);
    data.attachments = if is_same { data.attachments } else { Attachments::EMPTY };
    (data.kind, data.flags, data.operands) = (kind, flags, operands);
}

/// What a walk needs besides its function.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub module: &'a rulec_ir::Module,
    pub rules: &'a rulec_rewrite::RuleSet,
    pub callees: &'a Callees,
    pub dominators: &'a rulec_ir::Dominators<Block>,
}
