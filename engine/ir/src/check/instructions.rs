//! Checks each instruction on its own: its operands, result, blocks and debug records.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::operations::Operation;
use super::{Checked, Checker, fail, require};
use crate::{
    Access, AtomicOperator, Attachments, DebugRecord, ErrorKind, Function, InstructionData, Kind, Metadata, Ordering,
    RecordKind, Type, TypeKind, Value,
};

fn has_its_blocks(data: &InstructionData) -> bool {
    let count = data.blocks.len();
    match data.kind {
        Kind::Phi | Kind::Switch => count == data.operands.len(),
        Kind::Br | Kind::CatchRet => count == 1,
        Kind::CondBr | Kind::Invoke(_) => count == 2,
        Kind::CallBr(_) => count >= 1,
        Kind::CatchSwitch { unwinds_to_caller } => count > usize::from(!unwinds_to_caller),
        Kind::CleanupRet => count <= 1,
        Kind::IndirectBr => true,
        _ => count == 0,
    }
}

impl Checker<'_> {
    pub fn instruction(self, function: &Function, data: &InstructionData) -> Checked {
        require(has_its_blocks(data), ErrorKind::Structure, "the instruction has the wrong number of blocks")?;
        let types: SmallVec<[Type; 8]> =
            data.operands.iter().map(|&own| function.value_type(self.pools, own)).collect();
        let operation =
            Operation { kind: data.kind, flags: data.flags, result: data.ty, operands: &data.operands, types: &types };
        if !data.flags.is_empty() {
            self.flags(operation)?;
        }
        let not_called = data.operands.iter().skip(usize::from(data.kind.as_call().is_some()));
        not_called.filter_map(|operand| operand.as_constant()).try_for_each(|constant| self.constant(constant))?;
        if let Some(location) = data.location {
            self.node_kind(location, "DILocation")?;
        }
        data.records.iter().try_for_each(|record| self.record(record))?;
        self.signature(function, data, operation)?;
        if data.attachments == Attachments::EMPTY { Ok(()) } else { self.attachments(data) }
    }

    fn signature(self, function: &Function, data: &InstructionData, operation: Operation) -> Checked {
        let (result, own_type) = (data.ty, || self.pools.signature(self.module.globals[function.global].value_type));
        let computed = match (data.kind, operation.types) {
            (Kind::Call(call) | Kind::Invoke(call) | Kind::CallBr(call), [_, ..]) => {
                self.call(data, &self.pools[call], operation.types)?;
                return self.tail_call(data, &self.pools[call], own_type());
            }
            (Kind::Phi, incoming) => {
                self.sized(result, "the type of a phi")?;
                return incoming.iter().try_for_each(|&ty| self.same(ty, result, "an incoming value"));
            }
            (Kind::Alloca { allocated, swift_error, .. }, &[count]) => {
                self.expect(
                    !swift_error || self.address_space(allocated).is_some(),
                    allocated,
                    "a `swifterror`",
                    "a pointer",
                )?;
                self.sized(allocated, "the allocated type")?;
                self.scalar_int(count, "the number of elements")?;
                return self.pointer(result, "the result");
            }
            (Kind::Load(access), &[address]) => {
                return self.access(access, address, result, &[Ordering::Release, Ordering::AcqRel]);
            }
            (Kind::Store(access), &[value, address]) => {
                self.access(access, address, value, &[Ordering::Acquire, Ordering::AcqRel]).map(|()| Type::VOID)?
            }
            (Kind::Fence { ordering, .. }, []) => {
                ordering_is_allowed(Some(ordering), &[Ordering::Unordered, Ordering::Monotonic]).map(|()| Type::VOID)?
            }
            (Kind::CmpXchg { access, failure, .. }, &[address, expected, replacement]) if access.ordering.is_some() => {
                self.access(access, address, expected, &[Ordering::Unordered])?;
                ordering_is_allowed(Some(failure), &[Ordering::Unordered, Ordering::Release, Ordering::AcqRel])?;
                let fits = matches!(self.pools[expected], TypeKind::Int(_) | TypeKind::Pointer { .. });
                self.expect(fits, expected, "the compared value", "an integer or a pointer")?;
                self.same(replacement, expected, "the replacement")?;
                self.pools.struct_type(&[expected, Type::I1])
            }
            (Kind::AtomicRmw { operator, access }, &[address, value]) if access.ordering.is_some() => {
                self.access(access, address, value, &[Ordering::Unordered])?;
                self.atomic_operand(operator, value).map(|()| value)?
            }
            (Kind::VaArg, &[list]) => return self.pointer(list, "the list").and(self.sized(result, "the result")),
            (Kind::LandingPad { cleanup }, clauses) => return self.landing_pad(cleanup, clauses, result),
            (Kind::CatchPad | Kind::CleanupPad, [Type::TOKEN, ..]) | (Kind::CatchSwitch { .. }, [Type::TOKEN]) => {
                Type::TOKEN
            }
            (Kind::Ret, [] | [_]) => {
                let returned = operation.types.first().copied().unwrap_or(Type::VOID);
                self.same(returned, own_type().result, "the returned value").map(|()| Type::VOID)?
            }
            (Kind::CondBr, &[condition]) => self.same(condition, Type::I1, "the condition").map(|()| Type::VOID)?,
            (Kind::Switch, &[value, ..]) => self.switch(value, &data.operands[1..]).map(|()| Type::VOID)?,
            (Kind::IndirectBr, &[address]) => self.pointer(address, "the address").map(|()| Type::VOID)?,
            (Kind::Br | Kind::Unreachable, [])
            | (Kind::Resume, [_])
            | (Kind::CatchRet | Kind::CleanupRet, [Type::TOKEN]) => Type::VOID,
            _ => return self.operation(operation),
        };
        self.same(result, computed, "the result")
    }

    fn access(self, access: Access, address: Type, value: Type, forbidden: &[Ordering]) -> Checked {
        self.pointer(address, "the address")?;
        self.sized(value, "the accessed type")?;
        if access.ordering.is_none() {
            return Ok(());
        }
        ordering_is_allowed(access.ordering, forbidden)?;
        let bits = self.module.layout.size_in_bits(self.pools, value);
        let is_plain = self.is_int(value) || self.is_float(value) || self.address_space(value).is_some();
        let fits = is_plain && bits >= 8 && bits.is_power_of_two();
        self.expect(fits, value, "an atomic value", "a number or pointer whose size in bytes is a power of two")
    }

    fn atomic_operand(self, operator: AtomicOperator, value: Type) -> Checked {
        use AtomicOperator::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
        match operator {
            Xchg => self.expect(self.shape(value).is_none(), value, "the operand", "a scalar"),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                self.expect(self.is_float(value), value, "the operand", "floating point")
            }
            _ => self.scalar_int(value, "the operand"),
        }
    }

    fn switch(self, ty: Type, cases: &[Value]) -> Checked {
        self.scalar_int(ty, "the value of a switch")?;
        let mut seen = FxHashSet::default();
        for case in cases {
            let Some(case) = case.as_constant().filter(|&case| self.pools.as_int(case).is_some()) else {
                return fail(ErrorKind::Type, "a case must be an integer literal");
            };
            self.same(self.pools[case].ty, ty, "a case")?;
            if !seen.insert(case) {
                let message = format!("the case `{}` appears twice", self.module.display_constant(case));
                return fail(ErrorKind::Structure, message);
            }
        }
        Ok(())
    }

    fn node_kind(self, node: Metadata, kind: &str) -> Checked {
        if self.pools.is_node_kind(node, kind) {
            return Ok(());
        }
        fail(ErrorKind::Type, format!("the debug information here has another node where a `!{kind}` belongs"))
    }

    fn record(self, record: &DebugRecord) -> Checked {
        self.node_kind(record.variable, if record.kind == RecordKind::Label { "DILabel" } else { "DILocalVariable" })?;
        self.node_kind(record.expression, "DIExpression")?;
        self.node_kind(record.location, "DILocation")?;
        if let RecordKind::Assign { id, address_expression, .. } = record.kind {
            self.node_kind(id, "DIAssignID")?;
            self.node_kind(address_expression, "DIExpression")?;
        }
        record.operands().filter_map(Value::as_constant).try_for_each(|constant| self.constant(constant))
    }
}

fn ordering_is_allowed(ordering: Option<Ordering>, forbidden: &[Ordering]) -> Checked {
    match ordering.filter(|ordering| forbidden.contains(ordering)) {
        Some(ordering) => {
            fail(ErrorKind::Type, format!("the ordering `{}` is not allowed here", <&str>::from(ordering)))
        }
        None => Ok(()),
    }
}
