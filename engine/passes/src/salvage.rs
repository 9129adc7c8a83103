//! Keeps variables described when the instructions that held their values are deleted: the debug record computes the
//! value from the instruction's operands instead.

use crate::expression::{ARGUMENT, Expression, is_word, word};
use rulec_ir::{BinaryOperator, CastOperator, DebugRecord, Function, Instruction, InstructionData, IntPredicate, Kind};
use rulec_ir::{MetadataValue, Module, RecordKind, TypeKind, Value};
use smallvec::SmallVec;

/// Past these sizes an expression costs a debugger more than it tells.
const MAX_VALUES: usize = 16;
const MAX_STEPS: usize = 128;
/// How many deleted instructions one record may look through.
const MAX_ROUNDS: usize = 64;

/// Rewrites every record that names a deleted instruction. Where that fails, the variable is marked as unavailable.
pub(crate) fn salvage_records(module: &Module, function: &mut Function, is_deleted: impl Fn(Instruction) -> bool) {
    let is_gone = |value: Value| value.as_instruction().is_some_and(&is_deleted);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in 0..function[block].instructions.len() {
            let instruction = function[block].instructions[index];
            if function[instruction].records.iter().any(|record| record.operands().any(is_gone)) {
                let mut records = std::mem::take(&mut function[instruction].records);
                let salvager = Salvager { module, function };
                records.iter_mut().for_each(|record| salvager.record(record, &is_gone));
                function[instruction].records = records;
            }
        }
    }
}

/// How to compute a value from `base`, and from `others` that the steps name by their positions in the record.
struct Recipe {
    base: Value,
    steps: SmallVec<[MetadataValue; 8]>,
    others: SmallVec<[Value; 2]>,
    first_other: usize,
}

struct Salvager<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Salvager<'_> {
    fn record(&self, record: &mut DebugRecord, is_gone: &impl Fn(Value) -> bool) {
        let pools = &self.module.pools;
        let poison = |value: Value| Value::from(pools.poison(self.function.value_type(pools, value)));
        if let RecordKind::Assign { address: Some(address), address_expression, .. } = &mut record.kind
            && is_gone(*address)
        {
            let mut expression = Expression::read(pools, *address_expression);
            match self.address(*address, &mut expression, is_gone) {
                Some(base) => (*address, *address_expression) = (base, expression.write(pools)),
                None => *address = poison(*address),
            }
        }
        if !record.values.iter().copied().any(is_gone) {
            return;
        }
        let mut expression = Expression::read(pools, record.expression);
        let salvaged = match (record.kind, &record.values[..]) {
            (RecordKind::Declare, &[address]) => self.address(address, &mut expression, is_gone).map(|base| {
                record.values[0] = base;
            }),
            _ => self.values(record, &mut expression, is_gone),
        };
        match salvaged {
            Some(()) => record.expression = expression.write(pools),
            None => record.values.iter_mut().for_each(|value| *value = poison(*value)),
        }
    }

    fn address(
        &self,
        mut address: Value,
        expression: &mut Expression,
        is_gone: &impl Fn(Value) -> bool,
    ) -> Option<Value> {
        for _ in 0..MAX_ROUNDS {
            if !is_gone(address) {
                return Some(address);
            }
            let recipe = self.recipe(&self.function[address.as_instruction()?], 1).filter(|it| it.others.is_empty())?;
            expression.steps.insert_from_slice(0, &recipe.steps);
            address = recipe.base;
        }
        None
    }

    fn values(
        &self,
        record: &mut DebugRecord,
        expression: &mut Expression,
        is_gone: &impl Fn(Value) -> bool,
    ) -> Option<()> {
        let pools = &self.module.pools;
        let (mut values, mut is_list) = (record.values.clone(), record.is_list);
        // Steps that come before the others would change what an entry value refers to.
        if expression.steps.first().is_some_and(|&first| is_word(pools, first, "DW_OP_LLVM_entry_value")) {
            return None;
        }
        for _ in 0..MAX_ROUNDS {
            let Some(position) = values.iter().copied().position(is_gone) else {
                (record.values, record.is_list) = (values, is_list);
                return Some(());
            };
            let recipe = self.recipe(&self.function[values[position].as_instruction()?], values.len())?;
            let argument = [word(pools, ARGUMENT), MetadataValue::Unsigned(position as u64)];
            let is_plain = expression.steps.is_empty() || expression.steps[..] == argument;
            expression.is_value |= is_plain && !recipe.steps.is_empty() || !recipe.others.is_empty();
            if !recipe.others.is_empty() && !expression.steps.contains(&argument[0]) {
                expression.steps.insert_from_slice(0, &argument);
            }
            is_list |= !recipe.others.is_empty();
            if expression.steps.contains(&argument[0]) {
                let ends = (2..=expression.steps.len()).rev().filter(|&end| expression.steps[end - 2..end] == argument);
                for end in ends.collect::<SmallVec<[usize; 2]>>() {
                    expression.steps.insert_from_slice(end, &recipe.steps);
                }
            } else {
                expression.steps.insert_from_slice(0, &recipe.steps);
            }
            values[position] = recipe.base;
            values.extend(recipe.others);
            let is_assignment = matches!(record.kind, RecordKind::Assign { .. });
            if values.len() > MAX_VALUES || expression.steps.len() > MAX_STEPS || is_list && is_assignment {
                return None;
            }
        }
        None
    }

    /// The width of a scalar integer or pointer that fits on the debugger's stack.
    fn width(&self, value: Value) -> Option<u64> {
        let (pools, layout) = (&self.module.pools, &self.module.layout);
        match pools[self.function.value_type(pools, value)] {
            TypeKind::Int(bits) => Some(bits.into()),
            TypeKind::Pointer { address_space } => Some(layout.pointer_bits(address_space).into()),
            _ => None,
        }
    }

    fn recipe(&self, data: &InstructionData, first_other: usize) -> Option<Recipe> {
        let pools = &self.module.pools;
        let base = *data.operands.first()?;
        let mut recipe = Recipe { base, steps: SmallVec::new(), others: SmallVec::new(), first_other };
        match data.kind {
            Kind::Freeze | Kind::Cast(CastOperator::BitCast) => {}
            Kind::Cast(cast) => {
                use CastOperator::{IntToPtr, PtrToInt, SExt, Trunc, ZExt};
                let from = self.width(base).filter(|_| matches!(cast, Trunc | ZExt | SExt | PtrToInt | IntToPtr))?;
                self.convert(&mut recipe, from, self.module.layout.size_in_bits(pools, data.ty), cast == SExt);
            }
            Kind::GetElementPtr { source } if matches!(pools[data.ty], TypeKind::Pointer { .. }) => {
                let offset = self.module.element_offset(source, data.operands[1..].iter().copied())?;
                for (index, size) in offset.scaled {
                    self.push(&mut recipe, index, true)?;
                    let (from, to) = (self.width(index)?, self.width(base)?);
                    self.convert(&mut recipe, from, to, true);
                    recipe.steps.extend([word(pools, "DW_OP_constu"), MetadataValue::Unsigned(size)]);
                    recipe.steps.extend([word(pools, "DW_OP_mul"), word(pools, "DW_OP_plus")]);
                }
                recipe.steps.extend(Expression::offset_steps(pools, offset.constant));
            }
            Kind::Binary(operator) => self.binary(&mut recipe, operator, data.operands[1])?,
            Kind::ICmp(predicate) => {
                let (operation, signed) = comparison(predicate);
                self.push(&mut recipe, data.operands[1], signed)?;
                recipe.steps.push(word(pools, operation));
            }
            _ => return None,
        }
        Some(recipe)
    }

    fn binary(&self, recipe: &mut Recipe, operator: BinaryOperator, right: Value) -> Option<()> {
        let pools = &self.module.pools;
        let number = right.as_constant().and_then(|constant| pools.as_i64(constant));
        let operation = match (operator, number) {
            (BinaryOperator::Add, Some(number)) => {
                recipe.steps = Expression::offset_steps(pools, number);
                return Some(());
            }
            (BinaryOperator::Add, _) => "DW_OP_plus",
            (BinaryOperator::Sub, _) => "DW_OP_minus",
            (BinaryOperator::Mul, _) => "DW_OP_mul",
            (BinaryOperator::SDiv, _) => "DW_OP_div",
            (BinaryOperator::URem, _) => "DW_OP_mod",
            (BinaryOperator::And, _) => "DW_OP_and",
            (BinaryOperator::Or, _) => "DW_OP_or",
            (BinaryOperator::Xor, _) => "DW_OP_xor",
            (BinaryOperator::Shl, _) => "DW_OP_shl",
            (BinaryOperator::LShr, _) => "DW_OP_shr",
            (BinaryOperator::AShr, _) => "DW_OP_shra",
            _ => return None,
        };
        self.push(recipe, right, operator == BinaryOperator::SDiv)?;
        recipe.steps.push(word(pools, operation));
        Some(())
    }

    /// Adds the steps that put a value on the stack.
    fn push(&self, recipe: &mut Recipe, value: Value, signed: bool) -> Option<()> {
        let pools = &self.module.pools;
        self.width(value).filter(|&bits| bits <= 64)?;
        let (operation, number) = match value.as_constant().filter(|&constant| pools.as_int(constant).is_some()) {
            Some(constant) if signed => ("DW_OP_consts", pools.as_i64(constant)? as u64),
            Some(constant) => ("DW_OP_constu", pools.as_u64(constant)?),
            None => {
                recipe.others.push(value);
                (ARGUMENT, (recipe.first_other + recipe.others.len() - 1) as u64)
            }
        };
        recipe.steps.extend([word(pools, operation), MetadataValue::Unsigned(number)]);
        Some(())
    }

    fn convert(&self, recipe: &mut Recipe, from: u64, to: u64, signed: bool) {
        let pools = &self.module.pools;
        let encoding = if signed { "DW_ATE_signed" } else { "DW_ATE_unsigned" };
        for bits in [from, to].into_iter().filter(|_| from != to) {
            recipe.steps.extend([
                word(pools, "DW_OP_LLVM_convert"),
                MetadataValue::Unsigned(bits),
                word(pools, encoding),
            ]);
        }
    }
}

/// The operation of a comparison, and whether its constant is signed.
fn comparison(predicate: IntPredicate) -> (&'static str, bool) {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let operation = match predicate {
        Eq => "DW_OP_eq",
        Ne => "DW_OP_ne",
        Ugt | Sgt => "DW_OP_gt",
        Uge | Sge => "DW_OP_ge",
        Ult | Slt => "DW_OP_lt",
        Ule | Sle => "DW_OP_le",
    };
    (operation, matches!(predicate, Sgt | Sge | Slt | Sle))
}
