//! What scalar replacement needs to know of each type, found in one walk since members are declared first.

use super::budget::MAX_VARIABLES;
use super::remark::Reason;
use crate::decorations::{Decoration, Decorations};
use crate::module::{Id, Instruction, Module};
use rustc_hash::FxHashMap;
use spirv::Decoration::*;
use spirv::{Op, StorageClass};

/// They give only layout, precision, aliasing or a name for reflection. Any other, such as `Block`, keeps a type whole.
const HARMLESS: &[spirv::Decoration] = &[
    RowMajor,
    ColMajor,
    ArrayStride,
    MatrixStride,
    CPacked,
    Offset,
    Alignment,
    AlignmentId,
    MaxByteOffset,
    Invariant,
    Restrict,
    RelaxedPrecision,
    AliasedPointer,
    RestrictPointer,
    OffsetIdEXT,
    ArrayStrideIdEXT,
    UserSemantic,
    UserTypeGOOGLE,
];

#[derive(Clone, Copy)]
pub(super) enum Members<'a> {
    Struct(&'a [Id]),
    Array { element: Id, length: u64 },
}

impl Members<'_> {
    pub fn count(self) -> u64 {
        match self {
            Members::Struct(members) => members.len() as u64,
            Members::Array { length, .. } => length,
        }
    }

    pub fn ty(self, index: u32) -> Id {
        match self {
            Members::Struct(members) => members[index as usize],
            Members::Array { element, .. } => element,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Type<'a> {
    /// For a struct or an array: its members, or why it is never split.
    pub members: Option<Result<Members<'a>, Reason>>,
    /// The variables that it takes if it is split all the way.
    pub leaves: u64,
    /// The bytes to which each part of a variable of this type is surely aligned: the size of its smallest scalar.
    pub alignment: u32,
    /// It is a `PhysicalStorageBuffer` pointer, or an array of them.
    pub is_buffer_pointer: bool,
}

const OPAQUE: Type = Type { members: None, leaves: 1, alignment: 1, is_buffer_pointer: false };

pub(super) struct Types<'a>(FxHashMap<Id, Type<'a>>);

impl<'a> Types<'a> {
    pub fn new(module: &'a Module, decorations: &Decorations) -> Types<'a> {
        let mut types = Types(FxHashMap::default());
        for instruction in module.globals() {
            let ty = match (instruction.op(), instruction.operands) {
                (Some(Op::TypeInt | Op::TypeFloat), &[_, width, ..]) => {
                    Type { alignment: if width.is_power_of_two() { width.div_ceil(8) } else { 1 }, ..OPAQUE }
                }
                (Some(Op::TypeVector | Op::TypeMatrix), &[_, part, _]) => {
                    Type { alignment: types.get(part).alignment, ..OPAQUE }
                }
                (Some(Op::TypePointer | Op::TypeForwardPointer), &[_, storage, ..]) => {
                    let is_buffer_pointer = storage == StorageClass::PhysicalStorageBuffer as u32;
                    Type { alignment: 4, is_buffer_pointer, ..OPAQUE }
                }
                (Some(Op::TypeRuntimeArray), _) => Type { members: Some(Err(Reason::OpenLength)), ..OPAQUE },
                (Some(Op::TypeArray), &[_, element, length]) => types.array(module, element, length),
                (Some(Op::TypeStruct), _) => types.structure(module, instruction, decorations),
                _ => continue,
            };
            let id = instruction.operands[0];
            let refusal =
                ty.members.and_then(Result::ok).and_then(|members| obstacle(module, decorations, id, members));
            types.0.insert(id, refusal.map_or(ty, |reason| Type { members: Some(Err(reason)), leaves: 1, ..ty }));
        }
        types
    }

    pub fn get(&self, id: Id) -> Type<'a> {
        self.0.get(&id).copied().unwrap_or(OPAQUE)
    }

    fn array(&self, module: &Module, element: Id, length: Id) -> Type<'a> {
        let inner = self.get(element);
        match module.integer(length) {
            Some((length, _)) => {
                let members = Some(Ok(Members::Array { element, length }));
                Type { members, leaves: inner.leaves.saturating_mul(length), ..inner }
            }
            None => Type { members: Some(Err(Reason::OpenLength)), leaves: 1, ..inner },
        }
    }

    fn structure(&self, module: &Module, instruction: Instruction<'a>, decorations: &Decorations) -> Type<'a> {
        if module.after(instruction.inst).next().is_some_and(|next| next.is(Op::TypeStructContinuedINTEL)) {
            return Type { members: Some(Err(Reason::TooLarge)), ..OPAQUE };
        }
        let (id, members) = (instruction.operands[0], &instruction.operands[1..]);
        let inner = || members.iter().map(|&member| self.get(member));
        // A huge member will stay whole, and must not keep the others with it.
        let leaves = inner().map(|member| if member.leaves > MAX_VARIABLES { 1 } else { member.leaves }).sum();
        let is_packed = decorations.of(id).iter().any(|decoration| decoration.kind == Some(CPacked));
        let alignment = inner().map(|member| member.alignment).min().filter(|_| !is_packed).unwrap_or(1);
        Type { members: Some(Ok(Members::Struct(members))), leaves, alignment, is_buffer_pointer: false }
    }
}

/// Why no variable of a struct or array type can be split.
fn obstacle(module: &Module, decorations: &Decorations, id: Id, members: Members) -> Option<Reason> {
    if members.count() == 0 {
        return Some(Reason::Empty);
    }
    // An unknown instruction that refers forwards to a type may decorate it.
    let definition = module.definition(id)?;
    let mut early = module.uses(id).map(|used| used.user).take_while(|user| user.inst < definition.inst);
    if let Some(unknown) = early.find(|user| user.op().is_none()) {
        return Some(Reason::Unknown(unknown.opcode));
    }
    let decorated_members = if let Members::Struct(members) = members { members.len() as u32 } else { 0 };
    let of_members = (0..decorated_members).flat_map(|member| decorations.of_member(id, member));
    harmful(decorations.of(id).iter().chain(of_members))
}

/// The first of a type's decorations that keeps it whole.
pub(super) fn harmful<'a>(mut all: impl Iterator<Item = &'a Decoration<'a>>) -> Option<Reason> {
    all.find(|decoration| !decoration.is_among(HARMLESS)).map(|decoration| Reason::TypeDecoration(decoration.words[0]))
}
