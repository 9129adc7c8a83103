//! Intrinsics on vectors that the rules define as operations, as a target does for its own.
//!
//! An operation has one result and few operands, so several vectors travel as one *group*: their concatenation, filled
//! up with undefined members to a power of two.

use super::super::intrinsic::Intrinsic;
use super::super::{Result, Scalars, Translator};
use super::{Vector, doubled};
use rulec_dsl::{Declared, Evaluator, Opcode, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::Id;
use smallvec::smallvec;

impl Translator<'_, '_> {
    pub(super) fn lanewise_intrinsic(
        &mut self,
        data: &ir::InstructionData,
        lanes: u32,
        piece: Type,
    ) -> Result<Option<Vector>> {
        let Some(Intrinsic::Lanewise(opcode)) = self.called_intrinsic(data) else { return Ok(None) };
        let arity = self.target.rules.library.operations[opcode].operands.len();
        let Some(arguments) = data.arguments(self.pools).get(..arity) else { return Ok(None) };
        if arguments.iter().all(|&argument| self.type_of(argument) == data.ty) {
            return self.arithmetic(opcode, data.flags, piece, arguments);
        }
        // Where the types differ, each must fill one register.
        let Some(ty) = self.member_type(data.ty).filter(|ty| self.is_piece(*ty)) else { return Ok(None) };
        let Some(operands) = self.members_of(arguments)? else { return Ok(None) };
        let is_whole = self.accepts(opcode, ty, &operands) && self.can_compute(opcode, ty, &operands);
        Ok(is_whole.then(|| Vector { lanes, pieces: smallvec![self.build(opcode, ty, &operands)] }))
    }

    /// An intrinsic whose operation is not lanewise. Gives the lanes of its result, or of each member of that.
    pub(super) fn whole_intrinsic(&mut self, name: &str, data: &ir::InstructionData) -> Result<Option<Scalars>> {
        let (library, arguments) = (&self.target.rules.library, data.arguments(self.pools));
        let results: Vec<ir::Type> = match &self.pools[data.ty] {
            TypeKind::Void => Vec::new(),
            TypeKind::Struct { fields, .. } => fields.to_vec(),
            _ => vec![data.ty],
        };
        let mut types = results.iter().copied().chain(arguments.iter().map(|argument| self.type_of(*argument)));
        let on_vectors = name.contains('.') && types.any(|ty| matches!(self.pools[ty], TypeKind::Vector { .. }));
        let Some(opcode) = on_vectors.then(|| library.opcode(&name.replace('.', "_"))).flatten() else {
            return Ok(None);
        };
        let ty = match results.first().map(|first| self.member_type(*first)) {
            None => Type::VOID,
            Some(Some(member)) if results.len() <= 4 && results.iter().all(|other| *other == results[0]) => {
                Type { lanes: member.lanes * results.len().next_power_of_two() as u16, ..member }
            }
            _ => return Ok(None),
        };
        let operands = self.members_of(arguments)?.and_then(|members| self.grouped(opcode, members));
        let Some(operands) = operands.filter(|operands| self.accepts(opcode, ty, operands)) else { return Ok(None) };
        let group = self.build(opcode, ty, &operands);
        let members = self.split_group(group, results.len());
        let lanes = |member: Id| match self.graph.ty(member) {
            Type { lanes: 1, .. } => smallvec![member],
            ty => self.lanes_of(&Vector { lanes: ty.lanes.into(), pieces: smallvec![member] }, ty.element()),
        };
        Ok(Some(members.into_iter().flat_map(lanes).collect()))
    }

    /// The type of a scalar, of a vector of one lane, or of a vector that is one piece.
    fn member_type(&self, ty: ir::Type) -> Option<Type> {
        let lanes = self.pools.member_count(ty).unwrap_or(1).try_into().ok()?;
        Some(Type { lanes, ..self.lane_type(ty).ok()? }).filter(|ty| ty.lanes == 1 || self.is_piece(*ty))
    }

    fn members_of(&mut self, arguments: &[ir::Value]) -> Result<Option<Scalars>> {
        let mut members = Scalars::new();
        for &argument in arguments {
            members.push(match self.member_type(self.type_of(argument)) {
                Some(Type { lanes: 1, .. }) => self.scalar(argument)?,
                Some(ty) if !self.is_mask(self.type_of(argument)) => self.pieces_as(argument, ty)?.pieces[0],
                _ => return Ok(None),
            });
        }
        Ok(Some(members))
    }

    /// Joins the surplus arguments into the first operand whose type is not declared as that of its argument.
    fn grouped(&mut self, opcode: Opcode, mut members: Scalars) -> Option<Scalars> {
        let operands = &self.target.rules.library.operations[opcode].operands;
        let surplus = members.len().checked_sub(operands.len()).filter(|surplus| *surplus < 4)?;
        if surplus > 0 {
            let differs = |index: &usize| operands[*index].ty != Declared::Fixed(self.graph.ty(members[*index]));
            let start = (0..operands.len()).find(differs)?;
            let group: Scalars = members.drain(start..=start + surplus).collect();
            if group.iter().any(|member| self.graph.ty(*member) != self.graph.ty(group[0])) {
                return None;
            }
            members.insert(start, self.join_group(&group)?);
        }
        Some(members)
    }

    pub(super) fn join_group(&mut self, members: &[Id]) -> Option<Id> {
        let mut members = Scalars::from_slice(members);
        while members.len() > 1 {
            let ty = self.graph.ty(members[0]);
            let join = |pair: &[Id]| match ty.lanes {
                1 => self.is_piece(doubled(ty)).then(|| self.piece_from(doubled(ty), pair)),
                _ => Some(self.concat(pair[0], pair.get(1).copied())),
            };
            members = members.chunks(2).map(join).collect::<Option<_>>()?;
        }
        members.pop()
    }

    pub(super) fn split_group(&mut self, group: Id, count: usize) -> Scalars {
        let mut members: Scalars = smallvec![group];
        while members.len() < count {
            let is_pair = self.graph.ty(members[0]).lanes == 2;
            let split = |part| {
                [false, true]
                    .map(|upper| if is_pair { self.get_lane(part, upper.into()) } else { self.half(part, upper) })
            };
            members = members.into_iter().flat_map(split).collect();
        }
        members.truncate(count);
        members
    }

    /// Whether the operation exists at these types. The IR's checker does not know a target's intrinsics.
    fn accepts(&self, opcode: Opcode, result: Type, operands: &[Id]) -> bool {
        let library = &self.target.rules.library;
        let operation = &library.operations[opcode];
        let types = || operands.iter().map(|operand| self.graph.ty(*operand));
        let declared = operation.operands.iter().map(|operand| (operand.ty, operand.constant));
        let mut bound = vec![None; operation.generics.len()];
        let fits = |((declared, constant), ty): ((Declared, bool), Type)| {
            let lanes_agree = !operation.lanewise || constant || ty.lanes == result.lanes;
            let ty = if operation.lanewise { ty.element() } else { ty };
            lanes_agree
                && match declared {
                    Declared::Fixed(fixed) => fixed == ty,
                    Declared::Generic(index) => {
                        *bound[index].get_or_insert(ty) == ty
                            && operation.generics[index].is_none_or(|kind| kind == ty.kind)
                    }
                    Declared::Enum(_) => false,
                }
        };
        let mut constants = operation.operands.iter().zip(operands).filter(|(operand, _)| operand.constant);
        declared.chain([(operation.result, false)]).zip(types().chain([result])).all(fits)
            && constants.all(|(_, operand)| self.graph.value(*operand).is_some())
            && Evaluator::default().accepts(library, opcode, result, types()).unwrap_or(false)
    }
}
