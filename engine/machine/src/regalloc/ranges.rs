//! Live ranges, as pieces that each lie in one block.
//!
//! Instructions are numbered through the function, and each has two points: it reads at the first, and writes at the
//! second. A value that dies at an instruction ends before the second point, so a result may take its register.

use crate::analysis::Liveness;
use crate::code::{Block, Code};
use crate::instruction::{Access, Action, Argument, Virtual};
use crate::lists::Lists;
use crate::operands::Operands;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceId(u32);
entity_impl!(PieceId);

/// The points of one block at which a value is live.
#[derive(Clone, Copy)]
pub struct Piece {
    pub value: Virtual,
    pub block: Block,
    pub start: u32,
    /// The point after its last.
    pub end: u32,
    pub is_live_in: bool,
    pub is_live_out: bool,
    /// The piece of the input that it overwrites, if that ends there.
    pub tied: PackedOption<PieceId>,
}

pub struct Ranges {
    pub pieces: PrimaryMap<PieceId, Piece>,
    /// For each value, in the order of their points.
    of_value: Lists<PieceId>,
    /// For each live value of each block.
    pub entries: Vec<PieceId>,
    /// For each operand, its piece, and whether the value is dead after the instruction.
    pub operands: Vec<(PieceId, bool)>,
}

/// Builds the pieces of one block, from its end backwards.
struct Builder<'a> {
    pieces: &'a mut PrimaryMap<PieceId, Piece>,
    /// For each value, its latest piece, which may be one of an earlier block.
    open: &'a mut [PackedOption<PieceId>],
    block: Block,
    first_piece: PieceId,
    first_point: u32,
}

impl Builder<'_> {
    /// The piece of a value that is live up to some point.
    fn reach(&mut self, value: Virtual, end: u32, is_live_out: bool) -> PieceId {
        if let Some(piece) = self.piece(value) {
            self.pieces[piece].end = self.pieces[piece].end.max(end);
            return piece;
        }
        let (block, start) = (self.block, self.first_point);
        let piece =
            self.pieces.push(Piece { value, block, start, end, is_live_in: true, is_live_out, tied: None.into() });
        self.open[value.index()] = piece.into();
        piece
    }

    fn define(&mut self, value: Virtual, start: u32, end: u32) -> PieceId {
        let piece = self.reach(value, end, false);
        (self.pieces[piece].start, self.pieces[piece].is_live_in) = (start, false);
        piece
    }

    fn piece(&self, value: Virtual) -> Option<PieceId> {
        self.open[value.index()].expand().filter(|&piece| piece >= self.first_piece)
    }
}

impl Ranges {
    pub fn new(code: &Code, liveness: &Liveness, operands: &Operands) -> Ranges {
        let mut pieces = PrimaryMap::with_capacity(liveness.len() + code.banks.len());
        let (mut open, mut entries) = (vec![None.into(); code.banks.len()], Vec::with_capacity(liveness.len()));
        let mut of_operand = vec![(PieceId::new(0), false); operands.all.len()];
        for block in liveness.blocks() {
            let steps = operands.steps.range(block.index());
            let (first_piece, first_point) = (pieces.next_key(), 2 * steps.start as u32);
            let mut builder = Builder { pieces: &mut pieces, open: &mut open, block, first_piece, first_point };
            liveness.at_exit(code, block, |value| _ = builder.reach(value, 2 * steps.end as u32, true));
            for (number, instruction) in steps.zip(&code.blocks[block].instructions).rev() {
                let (step, early) = (&operands.steps.items[number], 2 * number as u32);
                let (own, found) = (operands.of(step), &mut of_operand[step.operands.clone()]);
                for (operand, found) in own.iter().zip(&mut *found) {
                    found.1 = builder.piece(operand.value).is_none();
                }
                for (index, operand) in own.iter().enumerate() {
                    let is_tied = || own.iter().any(|other| other.access == Access::Tied(index as u8));
                    found[index].0 = match operand.access {
                        Access::Read if step.reads_late && !is_tied() => builder.reach(operand.value, early + 2, false),
                        Access::Read | Access::ReadFrom(_) => builder.reach(operand.value, early + 1, false),
                        Access::WriteEarly => builder.define(operand.value, early, early + 2),
                        // Its input lives on, so the result starts as a copy of it.
                        Access::Tied(input) if !found[usize::from(input)].1 => {
                            builder.define(operand.value, early, early + 2)
                        }
                        _ => builder.define(operand.value, early + 1, early + 2),
                    };
                }
                for (operand, &(piece, _)) in own.iter().zip(&*found).filter(|_| !step.is_plain) {
                    if let Access::Tied(input) = operand.access
                        && let (input, true) = found[usize::from(input)]
                    {
                        builder.pieces[piece].tied = input.into();
                    }
                }
                match (instruction.action, instruction.arguments.get(1)) {
                    (Action::Spill(_), Some(&Argument::Virtual(slot, _))) => {
                        _ = builder.define(slot, early + 1, early + 2)
                    }
                    (Action::Reload(_), Some(&Argument::Virtual(slot, _))) => _ = builder.reach(slot, early + 1, false),
                    _ => {}
                }
            }
            entries.extend(liveness.at_entry(block).iter().map(|&value| builder.reach(value, first_point + 1, false)));
        }
        let owners = (0..pieces.len()).map(PieceId::new).map(|id| (pieces[id].value.as_u32(), id));
        Ranges { of_value: Lists::dealt_from(code.banks.len(), owners), pieces, entries, operands: of_operand }
    }

    pub fn of(&self, value: Virtual) -> &[PieceId] {
        self.of_value.get(value.index())
    }

    pub fn in_block(&self, value: Virtual, block: Block) -> Option<PieceId> {
        let pieces = self.of(value);
        pieces.binary_search_by_key(&block, |&piece| self.pieces[piece].block).ok().map(|position| pieces[position])
    }
}
