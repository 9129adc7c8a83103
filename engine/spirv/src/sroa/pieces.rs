//! The trees of pieces into which a function's variables are split.

use super::access;
use super::remark::Refusal;
use crate::editor::Editor;
use crate::module::{Id, Inst, Instruction, Module};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Piece(u32);
entity_impl!(Piece);

/// A variable, or a member of one at any depth.
pub(super) struct PieceData {
    pub ty: Id,
    /// The piece that it is a member of, and which.
    pub parent: Option<(Piece, u32)>,
    pub fate: Fate,
    /// The variable of a piece that is not split. It gets one only when something needs its address.
    pub variable: Option<Id>,
}

pub(super) enum Fate {
    /// It is no struct or array.
    Scalar,
    Refused(Refusal),
    /// Into these pieces, which are the members that may be used, in order.
    Split(Range<usize>),
}

#[derive(Default)]
pub(super) struct Pieces {
    pub all: PrimaryMap<Piece, PieceData>,
    /// Each struct or array variable of the input, and its piece.
    pub roots: Vec<(Inst, Piece)>,
    /// The leaves that have a variable, in the order in which they got it.
    pub live: Vec<Piece>,
}

/// An instruction, and the piece that it declares, reads, writes or describes.
pub(super) type Site<'a> = (Instruction<'a>, Piece);

impl Pieces {
    pub fn add(&mut self, ty: Id, parent: Option<(Piece, u32)>) -> Piece {
        self.all.push(PieceData { ty, parent, fate: Fate::Scalar, variable: None })
    }

    pub fn ty(&self, piece: Piece) -> Id {
        self.all[piece].ty
    }

    pub fn is_split(&self, piece: Piece) -> bool {
        matches!(self.all[piece].fate, Fate::Split(_))
    }

    pub fn split_variables<'a>(&self, module: &'a Module) -> Vec<Site<'a>> {
        let split = self.roots.iter().filter(|&&(_, root)| self.is_split(root));
        split.map(|&(variable, root)| (module.instruction(variable), root)).collect()
    }

    fn member_range(&self, piece: Piece) -> Range<usize> {
        if let Fate::Split(members) = &self.all[piece].fate { members.clone() } else { 0..0 }
    }

    pub fn members(&self, piece: Piece) -> impl Iterator<Item = Piece> + use<> {
        self.member_range(piece).map(Piece::new)
    }

    /// Which member of its parent a piece is.
    pub fn index(&self, piece: Piece) -> u32 {
        self.all[piece].parent.map_or(0, |(_, index)| index)
    }

    /// `None` if the member is unused, or the piece is not split.
    pub fn member(&self, piece: Piece, index: u32) -> Option<Piece> {
        let range = self.member_range(piece);
        let members = &self.all.values().as_slice()[range.clone()];
        let found = members.binary_search_by_key(&Some(index), |member| member.parent.map(|(_, index)| index));
        Some(Piece::new(range.start + found.ok()?))
    }

    /// The indexes that lead from `ancestor` down to a piece.
    pub fn path(&self, ancestor: Piece, mut piece: Piece) -> Vec<u32> {
        let mut path = Vec::new();
        while let Some((parent, index)) = self.all[piece].parent.filter(|_| piece != ancestor) {
            path.push(index);
            piece = parent;
        }
        path.reverse();
        path
    }

    /// The pieces in or below one that are not split, in order.
    pub fn leaves(&self, piece: Piece) -> Vec<Piece> {
        let (mut leaves, mut pending) = (Vec::new(), vec![piece]);
        while let Some(piece) = pending.pop() {
            if !self.is_split(piece) {
                leaves.push(piece);
            }
            pending.extend(self.member_range(piece).rev().map(Piece::new));
        }
        leaves
    }

    /// Follows the indexes of an access chain or an extract while they meet split pieces, and gives the rest.
    pub fn follow<'a>(&self, module: &Module, mut piece: Piece, path: Instruction<'a>) -> (Piece, &'a [u32]) {
        let mut position = access::FIRST_INDEX;
        while let Ok(index) = access::member(module, path, position, u64::MAX)
            && let Some(member) = self.member(piece, index)
        {
            (piece, position) = (member, position + 1);
        }
        (piece, &path.operands[position..])
    }

    pub fn variable(&mut self, editor: &mut Editor, leaf: Piece) -> Id {
        *self.all[leaf].variable.get_or_insert_with(|| {
            self.live.push(leaf);
            editor.new_id()
        })
    }
}
