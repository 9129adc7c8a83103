//! Finds the types and constants that new code needs, and declares those that the module lacks.

use crate::decorations::Decorations;
use crate::editor::{Editor, Point};
use crate::module::{Id, Module};
use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

const FUNCTION: u32 = StorageClass::Function as u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Global {
    /// The type of a function's variable that holds this type.
    Pointer(Id),
    Null(Id),
    /// The type of 32-bit unsigned integers.
    UnsignedType,
    Unsigned(u32),
}

pub(crate) struct Globals {
    known: FxHashMap<Global, Id>,
    /// After every other declaration, so that a new one may refer to any of them.
    pub end: Point,
}

impl Globals {
    pub fn new(module: &Module, decorations: &Decorations) -> Globals {
        let mut known = FxHashMap::default();
        for instruction in module.globals() {
            let (global, id) = match (instruction.op(), instruction.operands) {
                (Some(Op::TypePointer), &[id, FUNCTION, pointee]) if decorations.of(id).is_empty() => {
                    (Global::Pointer(pointee), id)
                }
                (Some(Op::ConstantNull), &[ty, id]) => (Global::Null(ty), id),
                (Some(Op::TypeInt), &[id, 32, 0]) => (Global::UnsignedType, id),
                (Some(Op::Constant), &[ty, id, value]) if known.get(&Global::UnsignedType) == Some(&ty) => {
                    (Global::Unsigned(value), id)
                }
                _ => continue,
            };
            known.entry(global).or_insert(id);
        }
        Globals { known, end: Point::after_first(module.layout.global_count) }
    }

    pub fn get(&mut self, editor: &mut Editor, global: Global) -> Id {
        if let Some(&id) = self.known.get(&global) {
            return id;
        }
        let id = editor.new_id();
        match global {
            Global::Pointer(pointee) => editor.insert(self.end, Op::TypePointer, &[&[id, FUNCTION, pointee]]),
            Global::Null(ty) => editor.insert(self.end, Op::ConstantNull, &[&[ty, id]]),
            Global::UnsignedType => editor.insert(self.end, Op::TypeInt, &[&[id, 32, 0]]),
            Global::Unsigned(value) => {
                let ty = self.get(editor, Global::UnsignedType);
                editor.insert(self.end, Op::Constant, &[&[ty, id, value]]);
            }
        }
        self.known.insert(global, id);
        id
    }
}
