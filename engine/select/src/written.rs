//! What rules learn from the IR as it is written, although legalisation has taken its operations apart: lowerings that
//! cover several of them, and what attributes, metadata and phis say about a value.

use crate::builder::{Builder, Scalars};
use crate::error::Result;
use crate::legalize::{pieces, value};
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Ordering, Type};
use rulec_ir as ir;
use rulec_rewrite::{Builder as _, Id, Node, Operand};
use smallvec::SmallVec;

/// How many operations below the root of a pattern one that was rewritten is still looked for.
const MAX_DEPTH: u8 = 3;

/// Which instructions are no longer in the graph as they are written.
pub(crate) struct Rewritten {
    /// `MAX_DEPTH` for an instruction in which a rule has replaced something, and one less for each user above it.
    nearness: SecondaryMap<ir::Instruction, u8>,
}

impl Rewritten {
    pub fn new(function: &ir::Function) -> Rewritten {
        let mut nearness = SecondaryMap::new();
        nearness.resize(function.instructions.len());
        Rewritten { nearness }
    }

    fn of_operands(&self, data: &ir::InstructionData) -> u8 {
        let instructions = data.operands.iter().filter_map(|operand| operand.as_instruction());
        instructions.map(|operand| self.nearness[operand]).max().unwrap_or(0)
    }

    /// An instruction has been translated.
    pub fn note(&mut self, instruction: ir::Instruction, data: &ir::InstructionData, rule_applied: bool) {
        self.nearness[instruction] = match data.kind {
            ir::Kind::Phi | ir::Kind::Load(_) | ir::Kind::GetElementPtr { .. } => 0,
            _ if rule_applied => MAX_DEPTH,
            _ => self.of_operands(data).saturating_sub(1),
        };
    }
}

/// The verbatim copy of each inner instruction, and whether the root is its only user.
type Copies = SmallVec<[(ir::Instruction, Id, bool); 4]>;

impl Builder<'_, '_> {
    /// Tells the rules what the IR says about a value, if it has a class that is all its own.
    pub(crate) fn describe(&mut self, value: ir::Value, scalars: &[Id]) {
        if let (&[class], reader, values) = (scalars, self.input.reader(), &self.values)
            && self.graph.value(class).is_none()
            && reader.ty(self.input.type_of(value)) == Some(self.graph.ty(class))
        {
            self.graph.describe_value(class, reader, value, &|input| values.sole_scalar(input));
        }
    }

    /// The class of an instruction that one lowering computes together with operands that have been rewritten, if that
    /// costs less than the usual way. Those operands are then dead, unless they have other users.
    pub(crate) fn lower_as_written(&mut self, rewritten: &Rewritten, data: &ir::InstructionData) -> Result<Option<Id>> {
        if rewritten.of_operands(data) == 0 {
            return Ok(None);
        }
        let (reader, operations) = (self.input.reader(), &self.target.rules.library.operations);
        let ordering = |data: &ir::InstructionData| match data.kind {
            ir::Kind::GetElementPtr { .. } => None,
            _ => Some(operations[reader.opcode(data)?].ordering).filter(|own| *own <= Ordering::Trapping),
        };
        let is_worthwhile = |cover: &[ir::Instruction]| {
            cover.iter().any(|inner| rewritten.nearness[*inner] == MAX_DEPTH)
                && cover.iter().all(|inner| ordering(&self.input.function[*inner]).is_some())
        };
        let Some(cover) = ordering(data).and_then(|_| reader.lowering_cover(data, is_worthwhile)) else {
            return Ok(None);
        };
        let mut copies = Copies::new();
        let Some(root) = self.verbatim(data, true, &cover, &mut copies)? else { return Ok(None) };
        let inner: SmallVec<[_; 4]> = copies.iter().map(|(_, class, dies)| (*class, *dies)).collect();
        let traps = cover.iter().any(|inner| ordering(&self.input.function[*inner]) == Some(Ordering::Trapping));
        let least = if traps && self.graph.is_kept_in_place(root.ty) { Ordering::Trapping } else { Ordering::Pure };
        Ok(self.graph.pays_verbatim(root, &inner).then(|| self.add_sealed(root, least)))
    }

    /// The node of an instruction, over copies of those that a lowering covers.
    fn verbatim(
        &mut self,
        data: &ir::InstructionData,
        dies: bool,
        cover: &[ir::Instruction],
        copies: &mut Copies,
    ) -> Result<Option<Node>> {
        let is_held = |ty: Type| ty.lanes == 1 || self.vocabulary.is_legal(ty);
        let Some(reading) = self.input.reader().read(data).ok().filter(|reading| is_held(reading.ty)) else {
            return Ok(None);
        };
        let mut operands = Scalars::new();
        for operand in reading.operands {
            operands.push(match operand {
                Operand::Constant(ty, value) => self.graph.constant(ty, value),
                Operand::Value(ir::Value::Instruction(inner))
                    if let Some(known) = copies.iter().find(|own| own.0 == inner) =>
                {
                    known.1
                }
                Operand::Value(ir::Value::Instruction(inner)) if cover.contains(&inner) => {
                    let dies = dies && self.input.uses[inner] == 1;
                    let Some(node) = self.verbatim(&self.input.function[inner], dies, cover, copies)? else {
                        return Ok(None);
                    };
                    copies.push((inner, self.graph.add_verbatim(node), dies));
                    copies[copies.len() - 1].1
                }
                Operand::Value(value) => match self.input.reader().ty(self.input.type_of(value)) {
                    Some(ty) if ty.lanes == 1 => value::scalar(self, value)?,
                    Some(ty) if self.vocabulary.is_legal(ty) => pieces::pieces_as(self, value, ty)?.pieces[0],
                    _ => return Ok(None),
                },
                _ => return Ok(None),
            });
        }
        Ok(Some(Node::new(reading.opcode, reading.ty, &operands).with_flags(reading.flags)))
    }
}
