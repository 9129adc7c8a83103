//! Reads an instruction of LLVM IR as an operation of the rules.
//!
//! A reading says all that the instruction does about poison, so that a rule which is proved for the one is right for the
//! other. What attributes promise is one more flag, which no rule can name. An instruction that cannot be read so
//! exactly is not read at all, and rules see its result as a variable.

use super::leaves::{first_leaf, token_type};
use super::{Dictionary, Spelling};
use crate::RuleSet;
use crate::node::PROMISES;
use rulec_dsl::{AccessKind, Bits, Opcode, Type, Value};
use rulec_ir::{self as ir, CastOperator, ConstantKind, Flags, InstructionData, Kind, TypeKind};
use smallvec::{SmallVec, smallvec};

#[derive(Clone)]
pub enum Operand {
    /// A number, a vector of numbers, or a pointer.
    Value(ir::Value),
    /// A value that rules can only move.
    Token(ir::Value, Type),
    Constant(Type, Value),
    /// The offset that the index of a `getelementptr` adds.
    Scaled {
        index: ir::Value,
        scale: u64,
        flags: Flags,
    },
    Poison(Type),
}

pub struct Reading {
    pub opcode: Opcode,
    pub flags: u16,
    pub ty: Type,
    pub access: AccessKind,
    pub operands: Operands,
}

type Operands = SmallVec<[Operand; 4]>;
type Read<T = Reading> = Result<T, &'static str>;

const UNKNOWN: &str = "rules have no operation for it";
const UNKNOWN_TYPE: &str = "rules have no type for it or for an operand";
const BYTE_ORDER: &str = "rules take memory and vectors to be little-endian";

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub rules: &'a RuleSet,
    pub module: &'a ir::Module,
    pub function: &'a ir::Function,
}

impl Reader<'_> {
    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.function.value_type(&self.module.pools, value)
    }

    /// The type of a number, a vector of numbers or a pointer.
    pub fn ty(&self, ty: ir::Type) -> Option<Type> {
        let address = self.rules.library.machine.address();
        if ty == ir::Type::POINTER { Some(address) } else { Dictionary::ty(&self.module.pools, ty) }
    }

    fn number_type(&self, ty: ir::Type) -> Read<Type> {
        Dictionary::ty(&self.module.pools, ty).ok_or(UNKNOWN_TYPE)
    }

    fn literal(&self, value: ir::Value) -> Option<u64> {
        self.module.pools.as_u64(value.as_constant()?)
    }

    fn is_poison(&self, value: ir::Value) -> bool {
        value.as_constant().is_some_and(|constant| matches!(self.module.pools[constant].kind, ConstantKind::Poison))
    }

    fn token(&self, value: ir::Value) -> Operand {
        match token_type(&self.module.pools, self.type_of(value)) {
            ty if ty.lanes > 1 && self.is_poison(value) => Operand::Poison(ty),
            ty => Operand::Token(value, ty),
        }
    }

    /// The operation that an instruction has if it can be read. This is much quicker than reading it.
    pub fn opcode(&self, data: &InstructionData) -> Option<Opcode> {
        let (dictionary, named) = (&self.rules.dictionary, &self.rules.dictionary.named);
        let has_variable_index = || data.operands.last().and_then(|index| self.lane_index(*index)).is_none();
        match data.kind {
            Kind::Call(_) => {
                let opcode = dictionary.general_intrinsic(ir::intrinsic_base_name(self.module.callee_name(data)?)?)?;
                matches!(dictionary.spelling(opcode), Some(Spelling::Intrinsic(..))).then_some(opcode)
            }
            Kind::Load(access) => {
                if access.ordering.is_some() {
                    named.atomic_load
                } else {
                    named.load
                }
            }
            Kind::Store(access) => {
                if access.ordering.is_some() {
                    named.atomic_store
                } else {
                    named.store
                }
            }
            Kind::AtomicRmw { operator, .. } => dictionary.modification(operator),
            Kind::GetElementPtr { .. } => named.ptradd,
            Kind::Cast(CastOperator::BitCast) if data.ty == ir::Type::POINTER => named.ptradd,
            Kind::ShuffleVector(_) => named.shuffle,
            Kind::ExtractElement if has_variable_index() => named.extractelement,
            Kind::InsertElement if has_variable_index() => named.insertelement,
            Kind::ExtractValue(_) => self.overflow_part(data).map(|(opcode, _)| opcode).or(named.extractvalue),
            Kind::InsertValue(_) => named.insertvalue,
            Kind::Phi | Kind::Br | Kind::CondBr | Kind::Alloca { .. } => None,
            kind => dictionary.opcode(kind),
        }
    }

    /// The operation of an instruction, or why rules do not see one.
    pub fn read(&self, data: &InstructionData) -> Read {
        let (pools, dictionary) = (&self.module.pools, &self.rules.dictionary);
        let opcode = self.opcode(data).ok_or(UNKNOWN)?;
        let flags = dictionary.flags(opcode, data.flags);
        if !data.flags.is_empty() && dictionary.ir_flags(opcode, flags) != data.flags {
            return Err("it has a flag that its operation lacks");
        }
        let reading = |ty, operands| Reading { opcode, flags, ty, access: AccessKind::Plain, operands };
        let is_vector = |ty| matches!(pools[ty], TypeKind::Vector { .. });
        let operands = &data.operands[..];
        let reading = match data.kind {
            Kind::Load(access) | Kind::Store(access) | Kind::AtomicRmw { access, .. } => {
                self.access(opcode, data, access)?
            }
            _ if Some(opcode) == dictionary.named.ptradd => self.address(data.kind, data.flags, data.ty, operands)?,
            Kind::Call(call) if !pools[call].bundles.is_empty() => return Err("it has an operand bundle"),
            Kind::Call(call)
                if pools[call].tail == Some(ir::Tail::MustTail)
                    || pools.has_attribute(pools[call].attributes.function, "strictfp") =>
            {
                return Err("it is `musttail` or `strictfp`");
            }
            Kind::Call(_) => {
                let (operands, rest) = operands[1..]
                    .split_at_checked(self.rules.library.operations[opcode].operands.len())
                    .ok_or(UNKNOWN)?;
                let may_poison = rest.iter().any(|flag| self.literal(*flag) != Some(0));
                Reading {
                    flags: dictionary.call_flags(opcode, data.flags, may_poison),
                    ..reading(self.number_type(data.ty)?, values(operands))
                }
            }
            Kind::ICmp(_) | Kind::FCmp(_) => {
                let predicate = Operand::Constant(Type::ATOM, dictionary.predicate(data.kind).ok_or(UNKNOWN)?);
                reading(self.number_type(data.ty)?, [predicate].into_iter().chain(values(operands)).collect())
            }
            Kind::Select if !is_vector(self.type_of(operands[0])) && self.ty(data.ty).is_none_or(|ty| ty.lanes > 1) => {
                let ty = token_type(pools, data.ty).element();
                reading(
                    ty,
                    smallvec![
                        Operand::Value(operands[0]),
                        Operand::Token(operands[1], ty),
                        Operand::Token(operands[2], ty)
                    ],
                )
            }
            Kind::ExtractValue(_) if let Some((_, call)) = self.overflow_part(data) => {
                reading(self.number_type(data.ty)?, values(&call.operands[1..]))
            }
            Kind::ExtractValue(path) | Kind::InsertValue(path) => {
                let first =
                    first_leaf(pools, self.type_of(operands[0]), &pools[path]).ok_or("its aggregate is too large")?;
                let tokens = operands.iter().map(|operand| self.token(*operand));
                reading(token_type(pools, data.ty), tokens.chain([word(first)]).collect())
            }
            Kind::ShuffleVector(mask) => reading(self.number_type(data.ty)?, self.shuffle(operands, &pools[mask])?),
            Kind::ExtractElement | Kind::InsertElement => {
                let (mut all, last) = (values(operands), operands.len() - 1);
                if let Some(index) = self.lane_index(operands[last]) {
                    all[last] = word(index);
                }
                if self.is_poison(operands[0]) {
                    all[0] = Operand::Poison(self.number_type(self.type_of(operands[0]))?);
                }
                self.number_type(self.type_of(operands[0])).ok().filter(|ty| ty.lanes > 1).ok_or(UNKNOWN_TYPE)?;
                reading(self.number_type(data.ty)?, all)
            }
            Kind::Cast(CastOperator::BitCast)
                if self.module.layout.is_big_endian()
                    && (is_vector(data.ty) || is_vector(self.type_of(operands[0]))) =>
            {
                return Err(BYTE_ORDER);
            }
            Kind::Cast(CastOperator::IntToPtr) | Kind::Select => {
                reading(self.ty(data.ty).ok_or(UNKNOWN_TYPE)?, values(operands))
            }
            _ => reading(self.number_type(data.ty)?, values(operands)),
        };
        let is_typed = |operand: &Operand| match operand {
            Operand::Value(value) | Operand::Scaled { index: value, .. } => self.ty(self.type_of(*value)).is_some(),
            _ => true,
        };
        let flags = reading.flags | if self.has_promises(data) { PROMISES } else { 0 };
        if reading.operands.iter().all(is_typed) { Ok(Reading { flags, ..reading }) } else { Err(UNKNOWN_TYPE) }
    }

    /// Whether attributes or metadata may make an operation poison or inexact. Those of a load are left out, since memory
    /// may hold poison anyway.
    fn has_promises(&self, data: &InstructionData) -> bool {
        let pools = &self.module.pools;
        let is_attached =
            |name| data.attachments != ir::Attachments::EMPTY && pools.attachment(data.attachments, name).is_some();
        let Kind::Call(call) = data.kind else { return is_attached("fpmath") };
        let attributes = &pools[call].attributes;
        let restricts =
            |set: &ir::AttributeSet| ["range", "nofpclass"].iter().any(|name| pools.has_attribute(*set, name));
        is_attached("fpmath")
            || is_attached("range")
            || attributes.parameters.iter().chain([&attributes.result]).any(restricts)
    }

    /// A constant `getelementptr`.
    pub fn read_constant(&self, constant: ir::Constant) -> Option<Reading> {
        let data = &self.module.pools[constant];
        let ConstantKind::Expression(expression) = &data.kind else { return None };
        let operands: SmallVec<[ir::Value; 4]> = expression.operands.iter().map(|&each| each.into()).collect();
        matches!(expression.kind, Kind::GetElementPtr { .. })
            .then(|| self.address(expression.kind, expression.flags, data.ty, &operands).ok())?
    }

    fn lane_index(&self, index: ir::Value) -> Option<u64> {
        self.literal(index).filter(|index| *index <= u16::MAX.into())
    }

    /// The operation for one result of an intrinsic such as `llvm.uadd.with.overflow`, and its call. The two results
    /// would not show what the call promises.
    fn overflow_part(&self, data: &InstructionData) -> Option<(Opcode, &InstructionData)> {
        let (Kind::ExtractValue(path), dictionary) = (data.kind, &self.rules.dictionary) else { return None };
        let call = &self.function[data.operands[0].as_instruction()?];
        let name = ir::intrinsic_base_name(self.module.callee_name(call)?)?;
        let test = dictionary
            .general_intrinsic(name)
            .filter(|_| name.ends_with(".with.overflow") && call.operands.len() == 3 && !self.has_promises(call))?;
        let opcode = if self.module.pools[path] == [1] {
            test
        } else {
            dictionary.opcode(Kind::Binary(name.get(1..4)?.parse().ok()?))?
        };
        Some((opcode, call))
    }

    fn access(&self, opcode: Opcode, data: &InstructionData, access: ir::Access) -> Read {
        let (pools, layout) = (&self.module.pools, &self.module.layout);
        let is_store = matches!(data.kind, Kind::Store(_));
        let moved = if is_store { self.type_of(data.operands[0]) } else { data.ty };
        let ty = self.number_type(moved)?;
        if layout.is_big_endian() {
            return Err(BYTE_ORDER);
        }
        let mut operands = values(&data.operands);
        let kind = if access.ordering.is_some() {
            let is_natural = access.align.is_none_or(|align| align.bytes() >= ty.bytes().into());
            let is_defined = ty.lanes == 1
                && (ty.kind == rulec_dsl::Kind::Int
                    || !matches!(data.kind, Kind::Load(_) | Kind::Store(_))
                        && self.rules.library.operations[opcode].generics == [Some(ty.kind)]);
            (is_natural && is_defined)
                .then_some(AccessKind::Atomic)
                .ok_or("it is atomic, and not an aligned integer")?
        } else {
            operands.push(word(access.align.unwrap_or_else(|| layout.abi_align(pools, moved)).bytes().min(1 << 30)));
            if access.volatile { AccessKind::Volatile } else { AccessKind::Plain }
        };
        if !ty.bits.is_multiple_of(8) {
            return Err("its type does not fill whole bytes");
        }
        Ok(Reading { opcode, flags: 0, ty: if is_store { Type::VOID } else { ty }, access: kind, operands })
    }

    /// A `getelementptr` whose flags say just what those of one step would.
    fn address(&self, kind: Kind, flags: Flags, ty: ir::Type, operands: &[ir::Value]) -> Read {
        const INEXACT: &str = "it takes several steps, which is not the same as one";
        let (dictionary, address) = (&self.rules.dictionary, self.rules.library.machine.address());
        if ty != ir::Type::POINTER || self.module.layout.index_bits(0) != address.bits {
            return Err(UNKNOWN_TYPE);
        }
        let indices = operands[1..].iter().copied();
        let offset = match kind {
            Kind::GetElementPtr { source } => self.module.element_offset(source, indices.clone()).ok_or(INEXACT)?,
            _ => ir::Offset::default(),
        };
        let steps = indices.clone().filter(|index| self.literal(*index) != Some(0));
        let is_negative = |index: ir::Value| {
            index.as_constant().and_then(|own| self.module.pools.as_i64(own)).is_some_and(|own| own < 0)
        };
        let is_small = offset.constant.unsigned_abs() >> address.bits.clamp(2, 64).saturating_sub(2) == 0;
        let offset = match offset.scaled[..] {
            [] if is_small
                && (!indices.clone().any(is_negative) || steps.count() == 1 && !flags.contains(Flags::NUW)) =>
            {
                Operand::Constant(address, Bits::from_signed(address.bits, offset.constant).into())
            }
            [(index, scale)] if indices.filter(|index| self.literal(*index) != Some(0)).count() == 1 => {
                Operand::Scaled { index, scale, flags }
            }
            _ => return Err(INEXACT),
        };
        let opcode = dictionary.named.ptradd.ok_or(UNKNOWN)?;
        let (flags, operands) = (dictionary.flags(opcode, flags), smallvec![Operand::Value(operands[0]), offset]);
        Ok(Reading { opcode, flags, ty: address, access: AccessKind::Plain, operands })
    }

    /// An operand that gives the result nothing but poison is replaced by the other.
    fn shuffle(&self, operands: &[ir::Value], mask: &[u32]) -> Read<Operands> {
        let lanes = u32::from(self.number_type(self.type_of(operands[0]))?.lanes);
        let source =
            |&index: &u32| (index < 2 * lanes && !self.is_poison(operands[(index / lanes) as usize])).then_some(index);
        let sources: Vec<Option<u32>> = mask.iter().map(source).collect();
        let is_idle = |side: usize| {
            operands[side].as_constant().is_some()
                && sources.iter().flatten().all(|index| (index / lanes) as usize != side)
        };
        let [first, second] = if is_idle(1) {
            [0, 0]
        } else if is_idle(0) {
            [1, 1]
        } else {
            [0, 1]
        };
        let (ty, mask) = Dictionary::mask(sources);
        if lanes < 2 || ty.lanes < 2 {
            return Err(UNKNOWN_TYPE);
        }
        Ok(smallvec![Operand::Value(operands[first]), Operand::Value(operands[second]), Operand::Constant(ty, mask)])
    }
}

fn values(operands: &[ir::Value]) -> Operands {
    operands.iter().map(|operand| Operand::Value(*operand)).collect()
}

fn word(number: u64) -> Operand {
    Operand::Constant(Type::int(32), Bits::new(32, number).into())
}
