//! What becomes of the debug records of a block that some paths no longer pass through.

use super::flow::Flow;
use crate::expression::Expression;
use rulec_ir::{Block, DebugRecord, RecordKind};
use rustc_hash::FxHashMap;

impl Flow<'_> {
    /// Makes sure that no variable shows a stale value in `target`, whose edge from `block` others are about to take
    /// over. With `is_left`, all edges are leaving the block.
    pub fn pass_records_on(&mut self, block: Block, target: Block, is_left: bool) {
        let (pools, function) = (&self.editor.module.pools, &*self.editor.function);
        let records = function[block].instructions.iter().flat_map(|&instruction| &function[instruction].records);
        let mut records: Vec<_> = records.cloned().collect();
        if records.is_empty() {
            return;
        }
        let Some(&first) = function[target].instructions.get(function.first_insertion_point(target)) else { return };
        let part = |record: &DebugRecord| {
            (
                record.variable,
                pools.node_field(record.location, "inlinedAt"),
                pools.expression_fragment(record.expression),
            )
        };
        records.retain(|record| {
            !function[first].records.iter().any(|own| own.variable == record.variable && part(own) == part(record))
        });
        let is_only_way = self.predecessors[target].iter().all(|&from| from == block || self.goes_back(from, target));
        let mut passed = Vec::new();
        for mut record in records {
            let is_assignment = matches!(record.kind, RecordKind::Value | RecordKind::Assign { .. });
            if is_assignment && !(is_left && (is_only_way || self.is_only_assignment(&record))) {
                record.values.truncate(1);
                record.values.iter_mut().for_each(|value| *value = pools.poison(self.editor.type_of(*value)).into());
                let fragment = Expression::read(pools, record.expression).fragment;
                (record.expression, record.is_list) =
                    (Expression { fragment, ..Expression::default() }.write(pools), false);
            }
            if is_assignment || is_left && (is_only_way || record.kind != RecordKind::Label) {
                passed.push(record);
            }
        }
        self.editor.edit(first).prepend_records(&mut passed.into());
    }

    /// Whether a variable has no value on the paths that do not pass a record, so that any value is right for them.
    fn is_only_assignment(&mut self, record: &DebugRecord) -> bool {
        let function = &*self.editor.function;
        let counts = self.record_counts.get_or_insert_with(|| {
            let mut counts = FxHashMap::default();
            let records = function.instructions.values().flat_map(|data| &data.records);
            records.for_each(|record| *counts.entry(record.variable).or_default() += 1);
            counts
        });
        counts.get(&record.variable) == Some(&1)
    }
}
