//! The decorations of each id and of each struct member, whether they are given directly or through a group.

use crate::module::{Id, Module};
use rustc_hash::FxHashMap;
use spirv::Op;

#[derive(Clone, Copy)]
pub(crate) struct Decoration<'a> {
    /// `None` if the grammar does not know it.
    pub kind: Option<spirv::Decoration>,
    /// The instruction that would put it on a variable.
    pub op: Op,
    /// The kind, and its parameters.
    pub words: &'a [u32],
}

/// An id, or one member of it.
type Target = (Id, Option<u32>);

pub(crate) struct Decorations<'a>(FxHashMap<Target, Vec<Decoration<'a>>>);

impl<'a> Decorations<'a> {
    pub fn new(module: &'a Module) -> Decorations<'a> {
        let mut all = Decorations(FxHashMap::default());
        let mut grouped: Vec<(Id, Target)> = Vec::new();
        for instruction in module.instructions().take(module.layout.preamble_count) {
            let (Some(op), &[first, ref rest @ ..]) = (instruction.op(), instruction.operands) else { continue };
            let (member, op, words) = match op {
                Op::Decorate | Op::DecorateId | Op::DecorateString => (None, op, rest),
                Op::MemberDecorate => (Some(rest[0]), Op::Decorate, &rest[1..]),
                Op::MemberDecorateIdEXT => (Some(rest[0]), Op::DecorateId, &rest[1..]),
                Op::MemberDecorateString => (Some(rest[0]), Op::DecorateString, &rest[1..]),
                Op::GroupDecorate => {
                    grouped.extend(rest.iter().map(|&id| (first, (id, None))));
                    continue;
                }
                Op::GroupMemberDecorate => {
                    grouped.extend(rest.chunks(2).map(|pair| (first, (pair[0], Some(pair[1])))));
                    continue;
                }
                _ => continue,
            };
            all.add((first, member), Decoration { kind: spirv::Decoration::from_u32(words[0]), op, words });
        }
        for (group, target) in grouped {
            for decoration in all.of(group).to_vec() {
                all.add(target, decoration);
            }
        }
        all
    }

    /// One of each kind is enough, and keeps every list short.
    fn add(&mut self, target: Target, decoration: Decoration<'a>) {
        let list = self.0.entry(target).or_default();
        if list.iter().all(|known| known.kind != decoration.kind) {
            list.push(decoration);
        }
    }

    pub fn of(&self, id: Id) -> &[Decoration<'a>] {
        self.0.get(&(id, None)).map_or(&[], Vec::as_slice)
    }

    pub fn of_member(&self, ty: Id, member: u32) -> &[Decoration<'a>] {
        self.0.get(&(ty, Some(member))).map_or(&[], Vec::as_slice)
    }
}

impl Decoration<'_> {
    pub fn is_among(&self, kinds: &[spirv::Decoration]) -> bool {
        self.kind.is_some_and(|kind| kinds.contains(&kind))
    }
}
