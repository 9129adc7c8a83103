//! The classes that stand for each value of the IR that has been translated.

use super::Scalars;
use super::frame::FrameObject;
use crate::skeleton::Block;
use cranelift_entity::SecondaryMap;
use rulec_ir as ir;
use rulec_rewrite::Id;
use rulec_rewrite::trace::Label;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Scalars {
        start: u32,
        end: u32,
    },
    /// A vector in vector registers.
    Pieces {
        start: u32,
        end: u32,
    },
    /// Its address is built again for each use, so that it holds no register in between.
    Local(FrameObject),
}

#[derive(Default)]
pub(crate) struct Values {
    scalars: Vec<Id>,
    instructions: SecondaryMap<ir::Instruction, Option<Definition>>,
    arguments: SecondaryMap<ir::Argument, Option<Definition>>,
    /// The address of each global, and the block that last built it.
    pub addresses: FxHashMap<ir::Global, (Block, Id)>,
}

impl Values {
    pub fn new(function: &ir::Function) -> Values {
        let mut values = Values { scalars: Vec::with_capacity(function.instructions.len()), ..Values::default() };
        values.instructions.resize(function.instructions.len());
        values
    }

    fn keep(&mut self, scalars: &[Id]) -> Option<Definition> {
        let start = self.scalars.len() as u32;
        scalars.iter().for_each(|&scalar| self.scalars.push(scalar));
        Some(Definition::Scalars { start, end: self.scalars.len() as u32 })
    }

    pub fn define(&mut self, instruction: ir::Instruction, scalars: &[Id]) {
        self.instructions[instruction] = self.keep(scalars);
    }

    pub fn define_pieces(&mut self, value: ir::Value, pieces: &[Id]) {
        let start = self.scalars.len() as u32;
        self.scalars.extend_from_slice(pieces);
        let definition = Some(Definition::Pieces { start, end: self.scalars.len() as u32 });
        match value {
            ir::Value::Instruction(instruction) => self.instructions[instruction] = definition,
            ir::Value::Argument(argument) => self.arguments[argument] = definition,
            ir::Value::Constant(_) => {}
        }
    }

    pub fn definition(&self, value: ir::Value) -> Option<Definition> {
        match value {
            ir::Value::Instruction(instruction) => self.instructions[instruction],
            ir::Value::Argument(argument) => self.arguments[argument],
            ir::Value::Constant(_) => None,
        }
    }

    /// The classes that a definition lists.
    pub fn classes(&self, start: u32, end: u32) -> Scalars {
        match self.scalars[start as usize..end as usize] {
            [only] => Scalars::from_buf_and_len([only; 4], 1),
            ref several => Scalars::from_slice(several),
        }
    }

    /// The pieces of a value that was computed as such.
    pub fn pieces(&self, value: ir::Value) -> Option<Scalars> {
        let Definition::Pieces { start, end } = self.definition(value)? else { return None };
        Some(self.classes(start, end))
    }

    /// The class of a value that is one scalar, and has been translated.
    pub fn sole_scalar(&self, value: ir::Value) -> Option<Id> {
        let Definition::Scalars { start, end } = self.definition(value)? else { return None };
        (end == start + 1).then(|| self.scalars[start as usize])
    }

    pub fn define_argument(&mut self, argument: ir::Argument, scalars: &[Id]) {
        self.arguments[argument] = self.keep(scalars);
    }

    pub fn define_local(&mut self, alloca: ir::Instruction, local: FrameObject) {
        self.instructions[alloca] = Some(Definition::Local(local));
    }

    /// The values that are one class each, for a trace.
    pub fn labels(&self, function: &ir::Function) -> Vec<(Id, Label)> {
        let arguments =
            self.arguments.iter().map(|(argument, definition)| (definition, Label::Argument(argument.as_u32())));
        let results =
            function.instructions.iter().map(|(id, data)| (&self.instructions[id], Label::Origin(data.span.start)));
        let whole = |(definition, label): (&Option<Definition>, Label)| match (*definition)? {
            Definition::Scalars { start, end } | Definition::Pieces { start, end } if end == start + 1 => {
                Some((self.scalars[start as usize], label))
            }
            _ => None,
        };
        arguments.chain(results).filter_map(whole).collect()
    }

    pub fn is_local(&self, instruction: ir::Instruction) -> bool {
        matches!(self.instructions[instruction], Some(Definition::Local(_)))
    }
}
