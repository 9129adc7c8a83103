//! Decides how far each variable is split, and which members are used.
//!
//! Access chains, and the extracts from a whole load, are *paths* down the type. Planning a piece sorts the paths that
//! reach it by their next index, and plans each member with its share, so each index is looked at once. A path that
//! ends at a piece hands on to its users. With `s.a[1]`, `s.a[i]` and `s.b[0]`, the variable `s` sends two paths to `a`
//! and one to `b`. `a` stays whole because of `i`, and `b` is split, keeping only its member 0.

use super::access::{self, Access, FIRST_INDEX, MAX_INDEXES};
use super::budget::{Budget, IDS_OF_RECORD};
use super::pieces::{Fate, Piece, Pieces};
use super::remark::{Reason, Refusal};
use super::types::{self, Members};
use super::{Facts, variables};
use crate::decorations::Decoration;
use crate::layout::Function;
use crate::module::{Id, Instruction, MAX_OPERANDS};
use cranelift_entity::EntityRef;
use spirv::Decoration::{AliasedPointer, Alignment, AlignmentId, Invariant, MaxByteOffset, Restrict, RestrictPointer};
use spirv::Op;

/// Any other decoration keeps a variable whole.
const HARMLESS: &[spirv::Decoration] =
    &[Invariant, Restrict, Alignment, AlignmentId, MaxByteOffset, AliasedPointer, RestrictPointer];

/// What one `OpCompositeConstruct` can take, after its type and result.
const MAX_CONSTITUENTS: u64 = MAX_OPERANDS as u64 - 2;

/// A variable, chain or extract, and the position of the first index that has not been followed.
#[derive(Clone, Copy)]
struct Path<'a> {
    instruction: Instruction<'a>,
    next: usize,
}

/// What is done to a piece as a whole, by accesses to it or to a piece that holds it.
#[derive(Clone, Copy, Default)]
struct Whole {
    depth: usize,
    /// The instructions that each member will need, at most.
    instructions: u64,
    /// Its value is used other than by extracts.
    is_read: bool,
    is_described: bool,
}

impl Whole {
    fn uses_every_member(self) -> bool {
        self.is_read || self.is_described
    }
}

pub(super) fn function(facts: &Facts, function: &Function, limit: u64, budget: &mut Budget) -> Pieces {
    budget.enter(function);
    let mut planner = Planner { facts, limit, budget, pieces: Pieces::default() };
    for &variable in &function.variables {
        planner.variable(facts.module.instruction(variable));
    }
    planner.pieces
}

struct Planner<'a> {
    facts: &'a Facts<'a>,
    limit: u64,
    budget: &'a mut Budget,
    pieces: Pieces,
}

impl<'a> Planner<'a> {
    fn variable(&mut self, variable: Instruction<'a>) {
        let Facts { module, decorations, types, .. } = self.facts;
        let Some(&[_, _, ty]) = module.defined_by(variable.operands[0], Op::TypePointer) else { return };
        if types.get(ty).members.is_none() {
            return;
        }
        let root = self.pieces.add(ty, None);
        self.pieces.roots.push((variable.inst, root));
        if let Err(refusal) = self.check_variable(variable) {
            self.pieces.all[root].fate = Fate::Refused(refusal);
            return;
        }
        // One instruction declares a piece, and another may compute its initialiser.
        let whole = Whole { instructions: 1 + u64::from(variable.operands.len() > 3), ..Whole::default() };
        let start = Path { instruction: variable, next: variable.operands.len() };
        self.piece(root, decorations.of(variable.result()), &[start], whole);
    }

    /// The conditions that hold for every piece of a variable once they hold for the variable.
    fn check_variable(&self, variable: Instruction) -> Result<(), Refusal> {
        if let Some(reason) = types::harmful(self.facts.decorations.of(variable.operands[0]).iter()) {
            return Err(reason.into());
        }
        if variable.operands.get(3).is_some_and(|&value| !variables::is_constant(self.facts.module, value)) {
            return Err(Reason::Initialiser.into());
        }
        access::check_all(self.facts, variable.result())
    }

    fn piece(&mut self, piece: Piece, decorations: &[Decoration], paths: &[Path<'a>], whole: Whole) {
        if let Some(members) = self.facts.types.get(self.pieces.ty(piece)).members {
            let split = members.map_err(Refusal::from).and_then(|it| self.split(piece, it, decorations, paths, whole));
            self.pieces.all[piece].fate = split.unwrap_or_else(Fate::Refused);
        }
    }

    fn split(
        &mut self,
        piece: Piece,
        members: Members,
        decorations: &[Decoration],
        paths: &[Path<'a>],
        whole: Whole,
    ) -> Result<Fate, Refusal> {
        let (ty, count) = (self.pieces.ty(piece), members.count());
        if let Some(other) = decorations.iter().find(|decoration| !decoration.is_among(HARMLESS)) {
            return Err(Reason::Decoration(other.words[0]).into());
        }
        if self.limit != 0 && count > self.limit {
            return Err(Reason::Limit.into());
        }
        let mut survey = Survey { facts: self.facts, count, whole, records: 0, onward: Vec::new() };
        paths.iter().try_for_each(|&path| survey.path(path))?;
        let Survey { whole, records, mut onward, .. } = survey;
        onward.sort_by_key(|&(index, _)| index);
        let (mut indexes, onward): (Vec<u32>, Vec<Path>) = onward.into_iter().unzip();
        let ends = indexes.clone();
        indexes.dedup();
        self.pay(ty, count, indexes.len() as u64, records, whole)?;
        if whole.uses_every_member() {
            indexes = (0..count as u32).collect();
        }

        let first = self.pieces.all.len();
        for &index in &indexes {
            self.pieces.add(members.ty(index), Some((piece, index)));
        }
        let mut start = 0;
        for (offset, &index) in indexes.iter().enumerate() {
            let end = start + ends[start..].partition_point(|&next| next == index);
            let own: Vec<_> = variables::member_decorations(self.facts, ty, index).collect();
            self.piece(
                Piece::new(first + offset),
                &own,
                &onward[start..end],
                Whole { depth: whole.depth + 1, ..whole },
            );
            start = end;
        }
        Ok(Fate::Split(first..first + indexes.len()))
    }

    /// Takes from the budget what one level of splitting needs, where paths name `named` out of `count` members.
    fn pay(&mut self, ty: Id, count: u64, named: u64, records: u64, whole: Whole) -> Result<(), Reason> {
        if whole.depth >= MAX_INDEXES {
            return Err(Reason::TooDeep);
        }
        if whole.is_read && count > MAX_CONSTITUENTS {
            return Err(Reason::TooLarge);
        }
        self.budget.check(count, 0)?;
        if whole.uses_every_member() {
            // Looking down to the leaves keeps `float[1000][1000][1000]` from being split until the budget runs out.
            self.budget.check(self.facts.types.get(ty).leaves, whole.instructions)?;
        }
        if whole.is_described {
            self.budget.spend_on_indexes(count)?;
            self.budget.spend(records * IDS_OF_RECORD)?;
        }
        self.budget.spend_on_pieces(if whole.uses_every_member() { count } else { named }, whole.instructions)
    }
}

/// Sorts the uses of one piece into those of the whole, and paths into its members.
struct Survey<'a> {
    facts: &'a Facts<'a>,
    count: u64,
    whole: Whole,
    /// The debug instructions that describe this very piece.
    records: u64,
    onward: Vec<(u32, Path<'a>)>,
}

impl<'a> Survey<'a> {
    fn path(&mut self, Path { instruction, next }: Path<'a>) -> Result<(), Refusal> {
        if next < instruction.operands.len() {
            self.step(instruction, next)
        } else if instruction.is(Op::CompositeExtract) {
            self.value(instruction.result())
        } else {
            self.pointer(instruction.result())
        }
    }

    fn step(&mut self, instruction: Instruction<'a>, position: usize) -> Result<(), Refusal> {
        let index = access::member(self.facts.module, instruction, position, self.count);
        self.onward.push((index.map_err(|reason| reason.at(instruction))?, Path { instruction, next: position + 1 }));
        Ok(())
    }

    fn pointer(&mut self, pointer: Id) -> Result<(), Refusal> {
        for used in self.facts.module.uses(pointer) {
            match Access::of(self.facts.module, used).map_err(|reason| reason.at(used.user))? {
                Access::Chain => self.step(used.user, FIRST_INDEX)?,
                Access::Load => self.value(used.user.result())?,
                Access::Store => self.whole.instructions += 1,
                Access::Record => {
                    self.whole.is_described = true;
                    self.whole.instructions += 1;
                    self.records += 1;
                }
                Access::TexelPointer => return Err(Reason::Escapes(used.user.opcode).at(used.user)),
                Access::Annotation => {}
            }
        }
        Ok(())
    }

    fn value(&mut self, value: Id) -> Result<(), Refusal> {
        self.whole.instructions += 1;
        for used in self.facts.module.uses(value) {
            if access::is_extract(used) {
                self.step(used.user, FIRST_INDEX)?;
            } else if !used.user.is(Op::Name) {
                self.whole.is_read = true;
            }
        }
        Ok(())
    }
}
