//! The scalars that stand for each value of the IR.

use super::frame::Local;
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::Block;
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Bits, Opcode, Type, Value};
use rulec_ir::{self as ir, ConstantKind};
use rulec_rewrite::Id;
use rulec_rewrite::trace::Label;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy)]
enum Definition {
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
    Local(Local),
}

#[derive(Default)]
pub(super) struct Values {
    scalars: Vec<Id>,
    instructions: SecondaryMap<ir::Instruction, Option<Definition>>,
    arguments: SecondaryMap<ir::Argument, Option<Definition>>,
    /// The address of each global, and the block that last built it.
    addresses: FxHashMap<ir::Global, (Block, Id)>,
}

impl Values {
    fn keep(&mut self, scalars: &[Id]) -> Option<Definition> {
        let start = self.scalars.len() as u32;
        self.scalars.extend_from_slice(scalars);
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

    fn definition(&self, value: ir::Value) -> Option<Definition> {
        match value {
            ir::Value::Instruction(instruction) => self.instructions[instruction],
            ir::Value::Argument(argument) => self.arguments[argument],
            ir::Value::Constant(_) => None,
        }
    }

    /// The pieces of a value that was computed as such.
    pub fn pieces(&self, value: ir::Value) -> Option<Scalars> {
        let Definition::Pieces { start, end } = self.definition(value)? else { return None };
        Some(Scalars::from_slice(&self.scalars[start as usize..end as usize]))
    }

    /// The class of a value that is one scalar, and has been translated.
    pub fn sole_scalar(&self, value: ir::Value) -> Option<Id> {
        let Definition::Scalars { start, end } = self.definition(value)? else { return None };
        (end == start + 1).then(|| self.scalars[start as usize])
    }

    pub fn define_argument(&mut self, argument: ir::Argument, scalars: &[Id]) {
        self.arguments[argument] = self.keep(scalars);
    }

    pub fn define_local(&mut self, alloca: ir::Instruction, local: Local) {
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

impl Translator<'_, '_> {
    pub(super) fn type_of(&self, value: ir::Value) -> ir::Type {
        self.function.value_type(self.pools, value)
    }

    pub(super) fn value(&mut self, value: ir::Value) -> Result<Scalars> {
        let definition = match value {
            ir::Value::Instruction(instruction) => self.values.instructions[instruction],
            ir::Value::Argument(argument) => self.values.arguments[argument],
            ir::Value::Constant(constant) => return self.constant(constant),
        };
        match definition {
            Some(Definition::Scalars { start, end }) => {
                Ok(Scalars::from_slice(&self.values.scalars[start as usize..end as usize]))
            }
            Some(Definition::Pieces { .. }) => {
                let element = self.lane_type(self.type_of(value))?;
                Ok(self.vector(value)?.map(|vector| self.lanes_of(&vector, element)).unwrap_or_default())
            }
            Some(Definition::Local(local)) => Ok(smallvec![self.local_address(local)]),
            None => unsupported("a use that comes before its definition"),
        }
    }

    pub(super) fn scalar(&mut self, value: ir::Value) -> Result<Id> {
        match *self.value(value)? {
            [scalar] => Ok(scalar),
            _ => unsupported(format!("an operand of type `{}` here", self.pools.display_type(self.type_of(value)))),
        }
    }

    pub(super) fn is_undefined(&self, value: ir::Value) -> bool {
        let kind = value.as_constant().map(|constant| &self.pools[constant].kind);
        matches!(kind, Some(ConstantKind::Undef | ConstantKind::Poison))
    }

    pub(super) fn zero(&mut self, ty: Type) -> Id {
        self.graph.constant(ty, Bits::new(ty.bits, 0).into())
    }

    pub(super) fn zeros(&mut self, ty: ir::Type) -> Result<Scalars> {
        Ok(self.scalar_types(ty)?.into_iter().map(|ty| self.zero(ty)).collect())
    }

    /// The value that all defined lanes of a vector have. The others take it too, since rules know a constant vector
    /// only as one lane that fills it, and some instructions have no other form.
    fn common_lane(&self, vector: ir::Constant) -> Option<ir::Constant> {
        let data = &self.pools[vector];
        let (ConstantKind::Aggregate(lanes), false) = (&data.kind, self.pools.is_aggregate(data.ty)) else {
            return None;
        };
        let mut defined = lanes.iter().copied().filter(|&lane| !self.is_undefined(lane.into()));
        defined.next().filter(|&first| defined.all(|other| other == first))
    }

    fn constant(&mut self, constant: ir::Constant) -> Result<Scalars> {
        let pools = self.pools;
        let data = &pools[constant];
        let scalar = match &data.kind {
            ConstantKind::Int(number) => {
                let ty = self.lane_type(data.ty)?;
                let bits = match pools.as_u64(constant) {
                    Some(small) => Bits::new(ty.bits, small),
                    None => Bits::from_bytes(ty.bits, &number.to_bytes_le()),
                };
                self.graph.constant(ty, bits.into())
            }
            ConstantKind::Float(bits) => {
                let ty = self.lane_type(data.ty)?;
                self.graph.constant(ty, Bits::from_bytes(ty.bits, &bits.to_le_bytes()).into())
            }
            ConstantKind::Null | ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                return self.zeros(data.ty);
            }
            ConstantKind::Bytes(_) | ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                self.scalar_types(data.ty)?;
                let (mut scalars, common) = (Scalars::new(), self.common_lane(constant));
                for member in (0..).map_while(|index| pools.member(constant, index)) {
                    scalars.extend(self.constant(common.unwrap_or(member))?);
                }
                return Ok(scalars);
            }
            &(ConstantKind::Global(global)
            | ConstantKind::DsoLocalEquivalent(global)
            | ConstantKind::NoCfi(global)) => self.global_address(global),
            &ConstantKind::BlockAddress { function, block } => self.block_address(function, block),
            ConstantKind::Expression(expression) => {
                let operands: SmallVec<[ir::Value; 4]> = expression.operands.iter().map(|&each| each.into()).collect();
                return self.operation(expression.kind, expression.flags, data.ty, &operands);
            }
            ConstantKind::SignedPointer(_) => return unsupported("`ptrauth`"),
            ConstantKind::NoToken => return unsupported("a token"),
            ConstantKind::Intrinsic(_) | ConstantKind::InlineAssembly(_) | ConstantKind::Metadata(_) => {
                return unsupported("taking the value of an intrinsic, of inline assembly or of metadata");
            }
        };
        Ok(smallvec![scalar])
    }

    pub(super) fn symbol(&mut self, spelling: &str) -> Id {
        let value: Value = self.symbols.intern(spelling, self.address.bits);
        self.graph.constant(self.target.machine().symbol(), value)
    }

    pub(super) fn apply_to_symbol(&mut self, opcode: Opcode, spelling: &str) -> Id {
        let symbol = self.symbol(spelling);
        self.build(opcode, self.address, &[symbol])
    }

    /// The address of a symbol that is in the same image as the code.
    pub(super) fn label_address(&mut self, spelling: &str) -> Id {
        let relative = self.context.position_independent;
        self.apply_to_symbol(if relative { self.operations.symbol_relative } else { self.operations.symbol }, spelling)
    }

    pub(super) fn block_address(&mut self, function: ir::Global, block: ir::Block) -> Id {
        self.label_address(&self.context.block_label(function, block))
    }

    fn global_address(&mut self, global: ir::Global) -> Id {
        if let Some(&(_, address)) = self.values.addresses.get(&global).filter(|(at, _)| *at == self.blocks.current()) {
            return address;
        }
        let (context, operations) = (self.context, self.operations);
        let (data, spelling) = (&self.module.globals[global], context.spelling(global));
        let address = if let Some(model) = data.thread_local {
            self.thread_local_address(global, model)
        } else if !context.is_local(global) {
            self.apply_to_symbol(operations.symbol_got, spelling)
        } else {
            self.label_address(spelling)
        };
        self.values.addresses.insert(global, (self.blocks.current(), address));
        address
    }
}
