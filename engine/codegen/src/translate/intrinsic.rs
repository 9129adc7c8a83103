//! Recognises intrinsics by name, and translates calls of them.

use super::bits::Extension;
use super::instruction::lane;
use super::memory::Place;
use super::vocabulary::Operations;
use super::{Result, Scalars, Translator, unsupported};
use rulec_dsl::{Declared, Library, Opcode, Type};
use rulec_ir::{self as ir, ConstantKind, Flags, TypeKind};
use rulec_rewrite::Dictionary;
use smallvec::smallvec;

/// The longest block that `memcpy.inline` and `memset.inline` handle without a call, in bytes.
const FORCED_INLINE_LIMIT: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Intrinsic<'t> {
    /// It has no effect, and its result is zero if it has one.
    Ignored,
    /// It gives its first argument.
    Identity,
    Expect,
    /// A check that is always allowed.
    True,
    ObjectSize,
    /// An operation on each lane. Further arguments only say what is poison.
    Lanewise(Opcode),
    /// The operations for the value and for the flag.
    WithOverflow(Opcode, Opcode),
    Reduce(Opcode),
    Reverse,
    /// The position of the first lane that is not zero.
    FirstLane,
    /// An operation without operands or a result.
    Effect(Opcode),
    Prefetch,
    PointerMask,
    LoadRelative,
    Copy {
        overlapping: bool,
        inline: bool,
    },
    Fill {
        inline: bool,
    },
    VariadicStart,
    VariadicCopy,
    StackSave,
    StackRestore,
    ReturnAddress,
    FrameAddress,
    ThreadPointer,
    /// One that concerns registers as such.
    Registers(&'t str),
    FromHalf,
    ToHalf,
    SineAndCosine,
    /// A library routine that returns the first of two results, and stores the second through a pointer.
    TwoResults(&'t str),
    /// A library routine, if the target has one of this name.
    Routine(&'t str),
}

impl<'t> Intrinsic<'t> {
    /// `None` if the name is not that of an intrinsic.
    pub fn named(name: &'t [u8], library: &Library, operations: &Operations) -> Option<Self> {
        let name = ir::intrinsic_base_name(name)?;
        Some(match name {
            "assume"
            | "donothing"
            | "sideeffect"
            | "fake.use"
            | "pseudoprobe"
            | "lifetime.start"
            | "lifetime.end"
            | "invariant.start"
            | "invariant.end"
            | "var.annotation"
            | "codeview.annotation"
            | "va_end"
            | "experimental.noalias.scope.decl"
            | "is.constant"
            | "readcyclecounter"
            | "readsteadycounter"
            | "get.dynamic.area.offset" => Self::Ignored,
            _ if name.starts_with("dbg.") => Self::Ignored,
            "annotation"
            | "ptr.annotation"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy"
            | "arithmetic.fence"
            | "threadlocal.address"
            | "canonicalize" => Self::Identity,
            "expect" | "expect.with.probability" => Self::Expect,
            "allow.runtime.check" | "allow.ubsan.check" => Self::True,
            "objectsize" => Self::ObjectSize,
            "trap" | "ubsantrap" => Self::Effect(operations.trap),
            "debugtrap" => Self::Effect(operations.debugtrap),
            "prefetch" => Self::Prefetch,
            "ptrmask" => Self::PointerMask,
            "load.relative" => Self::LoadRelative,
            "memcpy" | "memcpy.inline" => Self::Copy { overlapping: false, inline: name.ends_with("inline") },
            "memmove" => Self::Copy { overlapping: true, inline: false },
            "memset" | "memset.inline" => Self::Fill { inline: name.ends_with("inline") },
            "va_start" => Self::VariadicStart,
            "va_copy" => Self::VariadicCopy,
            "stacksave" => Self::StackSave,
            "stackrestore" => Self::StackRestore,
            "returnaddress" => Self::ReturnAddress,
            "frameaddress" | "eh.dwarf.cfa" => Self::FrameAddress,
            "read_register"
            | "read_volatile_register"
            | "write_register"
            | "eh.unwind.init"
            | "eh.sjlj.setjmp"
            | "eh.sjlj.longjmp" => Self::Registers(name),
            "thread.pointer" => Self::ThreadPointer,
            "convert.from.fp16" => Self::FromHalf,
            "convert.to.fp16" => Self::ToHalf,
            "vector.reverse" | "experimental.vector.reverse" => Self::Reverse,
            "experimental.cttz.elts" => Self::FirstLane,
            "sincos" => Self::SineAndCosine,
            "frexp" | "modf" => Self::TwoResults(name),
            _ => Self::defined_by_rules(name, library).unwrap_or(Self::Routine(name)),
        })
    }

    fn defined_by_rules(name: &str, library: &Library) -> Option<Self> {
        if let Some(operator) = name.strip_suffix(".with.overflow") {
            let flag = library.opcode(&format!("{operator}_overflow"))?;
            return Some(Self::WithOverflow(library.opcode(operator.get(1..)?)?, flag));
        }
        let (name, is_reduction) = name.strip_prefix("vector.reduce.").map_or((name, false), |name| (name, true));
        Dictionary::intrinsic(library, name).map(if is_reduction { Self::Reduce } else { Self::Lanewise })
    }
}

impl<'t> Translator<'_, 't> {
    pub(super) fn called_intrinsic(&self, data: &ir::InstructionData) -> Option<Intrinsic<'t>> {
        match self.pools[data.callee()?.as_constant()?].kind {
            ConstantKind::Global(global) => self.vocabulary.intrinsics[global],
            ConstantKind::Intrinsic(name) => {
                Intrinsic::named(&self.pools[name], &self.target.rules.library, self.operations)
            }
            _ => None,
        }
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic<'t>,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<Scalars> {
        let (operations, pools, ty) = (self.operations, self.pools, data.ty);
        let literal = |value: ir::Value| value.as_constant().and_then(|constant| pools.as_u64(constant));
        let arguments = data.arguments(pools);
        let arity = |opcode: Opcode| self.target.rules.library.operations[opcode].operands.len();
        let is_lanewise = self.is_lanewise(data);
        let scalar = match (intrinsic, arguments) {
            (Intrinsic::Ignored, _) => return self.zeros(ty),
            (Intrinsic::Identity | Intrinsic::Expect, &[first, ..]) if self.type_of(first) == ty => {
                return self.value(first);
            }
            (Intrinsic::True, _) if ty == ir::Type::I1 => self.graph.number(Type::BOOL, 1),
            (Intrinsic::ObjectSize, &[_, wants_minimum, ..]) => {
                self.graph.number(self.lane_type(ty)?, if literal(wants_minimum) == Some(0) { -1 } else { 0 })
            }
            (Intrinsic::Lanewise(opcode), _) if is_lanewise && arguments.len() >= arity(opcode) => {
                return self.lanewise(opcode, Flags::empty(), ty, None, &arguments[..arity(opcode)]);
            }
            (Intrinsic::WithOverflow(value, flag), &[first, _]) => {
                let ty = self.type_of(first);
                let mut scalars = self.lanewise(value, Flags::empty(), ty, None, arguments)?;
                let flags = pools.with_scalar_type(ty, ir::Type::I1);
                scalars.extend(self.lanewise(flag, Flags::empty(), flags, None, arguments)?);
                return Ok(scalars);
            }
            (Intrinsic::Reduce(opcode), [_, ..]) if arity(opcode) == 2 => return self.reduce(opcode, arguments),
            (Intrinsic::Reverse, &[vector]) if self.type_of(vector) == ty => {
                return Ok(self.value(vector)?.into_iter().rev().collect());
            }
            (Intrinsic::FirstLane, &[vector, _]) => self.first_lane(self.lane_type(ty)?, vector)?,
            (Intrinsic::PointerMask, &[first, mask]) if is_lanewise && self.type_of(first) == ty => {
                let (pointers, masks) = (self.value(first)?.into_iter().enumerate(), self.value(mask)?);
                let apply = |(index, pointer)| {
                    let mask = self.resize(lane(&masks, index), self.graph.ty(pointer), Extension::Zero);
                    self.binary(operations.and, pointer, mask)
                };
                return Ok(pointers.map(apply).collect());
            }
            (Intrinsic::LoadRelative, &[table, offset]) => {
                let (table, offset) = (self.scalar(table)?, self.scalar(offset)?);
                let offset = self.resize(offset, self.address, Extension::Sign);
                let entry = self.binary(operations.add, table, offset);
                let distance = self.load(Type::int(32), Place::new(entry, 4));
                let distance = self.resize(distance, self.address, Extension::Sign);
                self.binary(operations.add, table, distance)
            }
            (Intrinsic::Registers(name), _) => return self.register_intrinsic(name, data, call),
            (Intrinsic::StackSave, []) => self.stack_pointer(),
            (Intrinsic::ReturnAddress, &[depth]) => {
                self.interface.return_address.filter(|_| literal(depth) == Some(0)).unwrap_or(self.zero(self.address))
            }
            (Intrinsic::FrameAddress, &[depth]) if ty == ir::Type::POINTER => match literal(depth) {
                Some(0) => self.incoming_address(0),
                _ => self.zero(self.address),
            },
            (Intrinsic::ThreadPointer, []) => self.build(operations.thread_pointer, self.address, &[]),
            (Intrinsic::FromHalf, &[bits]) if is_plain_float(ty) && self.type_of(bits) == ir::Type::I16 => {
                let bits = self.scalar(bits)?;
                let half = self.reinterpret(bits, Type::float(16));
                self.build(operations.fpext, self.lane_type(ty)?, &[half])
            }
            (Intrinsic::ToHalf, &[value]) if ty == ir::Type::I16 && is_plain_float(self.type_of(value)) => {
                let value = self.scalar(value)?;
                let half = self.build(operations.fptrunc, Type::float(16), &[value]);
                self.as_integer(half)
            }
            (Intrinsic::SineAndCosine | Intrinsic::TwoResults(_), &[value]) => {
                return self.two_results(intrinsic, data, value);
            }
            (Intrinsic::Routine(name), _) if let Some(opcode) = self.scalar_operation(name, data) => {
                let operands = arguments.iter().map(|&argument| self.scalar(argument)).collect::<Result<Scalars>>()?;
                let types = self.scalar_types(ty)?;
                let result = self.build(opcode, types.first().copied().unwrap_or(Type::VOID), &operands);
                return Ok(types.iter().map(|_| result).collect());
            }
            (Intrinsic::Routine(name), _) if is_lanewise => return self.routine_for_lanes(name, ty, arguments),
            _ if ty == ir::Type::VOID => return self.effect(intrinsic, data, call).map(|()| Scalars::new()),
            _ => return self.unsupported_intrinsic(data),
        };
        Ok(smallvec![scalar])
    }

    pub(super) fn unsupported_intrinsic<T>(&self, data: &ir::InstructionData) -> Result<T> {
        let name = String::from_utf8_lossy(self.module.callee_name(data).unwrap_or_default());
        unsupported(format!("the intrinsic `{name}`"))
    }

    /// The operation that has an intrinsic's name and exactly the scalar types of a call.
    fn scalar_operation(&self, name: &str, data: &ir::InstructionData) -> Option<Opcode> {
        let (library, arguments) = (&self.target.rules.library, data.arguments(self.pools));
        let opcode = library.opcode(&name.replace('.', "_"))?;
        let operation = &library.operations[opcode];
        let is = |declared: Declared, ty| match self.scalar_types(ty).as_deref() {
            Ok([]) => declared == Declared::Fixed(Type::VOID),
            Ok(&[own]) => declared == Declared::Fixed(own),
            _ => false,
        };
        let fits = |(operand, &argument): (&rulec_dsl::Operand, &ir::Value)| {
            is(operand.ty, self.type_of(argument)) && (!operand.constant || argument.as_constant().is_some())
        };
        let same_operands =
            operation.operands.len() == arguments.len() && operation.operands.iter().zip(arguments).all(fits);
        (same_operands && is(operation.result, data.ty)).then_some(opcode)
    }

    /// Whether the result is made of numbers, and each argument is a number or has as many lanes.
    fn is_lanewise(&self, data: &ir::InstructionData) -> bool {
        let pools = self.pools;
        let fits = |ty| {
            matches!(pools[pools.scalar_type(ty)], TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. })
                && pools.member_count(ty).is_none_or(|lanes| Some(lanes) == pools.member_count(data.ty))
        };
        fits(data.ty) && data.arguments(pools).iter().all(|&argument| fits(self.type_of(argument)))
    }

    fn routine_for_lanes(&mut self, name: &'t str, ty: ir::Type, arguments: &[ir::Value]) -> Result<Scalars> {
        let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        let types = self.scalar_types(ty)?.into_iter().enumerate();
        let operands = |index| values.iter().map(|value| lane(value, index)).collect::<Scalars>();
        types.map(|(index, ty)| self.call_for_intrinsic(name, ty, &operands(index), &[])).collect()
    }

    fn two_results(
        &mut self,
        intrinsic: Intrinsic<'t>,
        data: &ir::InstructionData,
        value: ir::Value,
    ) -> Result<Scalars> {
        let (lanes, types) = (self.value(value)?, self.scalar_types(data.ty)?);
        if types.len() != 2 * lanes.len() {
            return self.unsupported_intrinsic(data);
        }
        let (mut firsts, mut seconds) = (Scalars::new(), Scalars::new());
        for (index, &operand) in lanes.iter().enumerate() {
            let (first, second) = (types[index], types[lanes.len() + index]);
            if let Intrinsic::TwoResults(name) = intrinsic {
                // An exponent is stored as an `int`.
                let stored = if second == first { second } else { Type::int(32) };
                let place = self.temporary(stored.bytes().into(), stored.bytes().next_power_of_two().into())?;
                let address = self.address_of(place);
                firsts.push(self.call_for_intrinsic(name, first, &[operand], &[address])?);
                let loaded = self.load(stored, place);
                seconds.push(self.resize(loaded, second, Extension::Sign));
            } else {
                firsts.push(self.call_for_intrinsic("sin", first, &[operand], &[])?);
                seconds.push(self.call_for_intrinsic("cos", second, &[operand], &[])?);
            }
        }
        firsts.extend(seconds);
        Ok(firsts)
    }

    /// The block that a pointer argument of a memory intrinsic addresses. The last argument says if it is volatile.
    fn block_place(&mut self, data: &ir::InstructionData, call: &ir::CallData, index: usize) -> Result<Place> {
        let arguments = data.arguments(self.pools);
        let alignment = self.passing([call.attributes.parameter(index); 2])?.alignment.unwrap_or(1);
        let mut place = Place::new(self.scalar(arguments[index])?, alignment);
        let volatile = self.scalar(arguments[arguments.len() - 1])?;
        place.volatile = self.known(volatile) != Some(0);
        Ok(place)
    }

    fn effect(&mut self, intrinsic: Intrinsic<'t>, data: &ir::InstructionData, call: &ir::CallData) -> Result {
        let limit = |inline| if inline { FORCED_INLINE_LIMIT } else { self.target.inline_memory_limit };
        match (intrinsic, data.arguments(self.pools)) {
            (Intrinsic::Effect(opcode), _) => {
                self.build(opcode, Type::VOID, &[]);
            }
            (Intrinsic::Prefetch, &[address, ..]) => {
                let address = self.scalar(address)?;
                self.build(self.operations.prefetch, Type::VOID, &[address]);
            }
            (Intrinsic::Copy { overlapping, inline }, &[_, _, size, _]) => {
                let limit = limit(inline);
                let (to, from) = (self.block_place(data, call, 0)?, self.block_place(data, call, 1)?);
                let size = self.scalar(size)?;
                self.copy_memory(to, from, size, limit, overlapping)?;
            }
            (Intrinsic::Fill { inline }, &[_, byte, size, _]) => {
                let limit = limit(inline);
                let (to, byte, size) = (self.block_place(data, call, 0)?, self.scalar(byte)?, self.scalar(size)?);
                self.fill_memory(to, byte, size, limit)?;
            }
            (Intrinsic::VariadicStart, &[list]) => self.start_variadic_list(list)?,
            (Intrinsic::VariadicCopy, &[to, from]) => self.copy_variadic_list(to, from)?,
            (Intrinsic::StackRestore, &[saved]) => {
                let saved = self.scalar(saved)?;
                self.set_stack_pointer(saved);
            }
            (Intrinsic::Routine(name), arguments) if self.vocabulary.routine(name, []).is_some() => {
                let arguments = arguments.iter().map(|&argument| self.scalar(argument)).collect::<Result<Scalars>>()?;
                self.call_procedure(name, &arguments)?;
            }
            _ => return self.unsupported_intrinsic(data),
        }
        Ok(())
    }
}

fn is_plain_float(ty: ir::Type) -> bool {
    ty == ir::Type::FLOAT || ty == ir::Type::DOUBLE
}
