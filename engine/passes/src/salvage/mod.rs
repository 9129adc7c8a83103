//! Keeps variables described when the instructions that held their values are deleted: the debug record computes the
//! value from the instruction's operands instead.

mod recipe;

use crate::expression::{ARGUMENT, Expression, is_word, word};
use recipe::{Recipe, Use};
use rulec_ir::{DebugRecord, Function, Instruction, MetadataValue, Module, RecordKind, Value};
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
            let recipe = Recipe::new(self.module, self.function, address.as_instruction()?, 1, Use::Salvaged);
            let recipe = recipe.filter(|recipe| recipe.others.is_empty())?;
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
        let is_bare = |expression: &Expression| match expression.steps[..] {
            [first, _] => is_word(pools, first, ARGUMENT),
            ref steps => steps.is_empty(),
        };
        let has_own_steps = !is_bare(expression);
        for _ in 0..MAX_ROUNDS {
            let Some(position) = values.iter().copied().position(is_gone) else {
                (record.values, record.is_list) = (values, is_list);
                return Some(());
            };
            let used = match is_bare(expression) {
                true => Use::Shown,
                false if has_own_steps => Use::Foreign,
                false => Use::Salvaged,
            };
            let deleted = values[position].as_instruction()?;
            let recipe = Recipe::new(self.module, self.function, deleted, values.len(), used)?;
            let argument = [word(pools, ARGUMENT), MetadataValue::Unsigned(position as u64)];
            expression.is_value |= used == Use::Shown && !recipe.steps.is_empty();
            // Otherwise the steps find the variable in memory, which a list of values cannot express.
            if !recipe.others.is_empty() && !expression.is_value {
                return None;
            }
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
}
