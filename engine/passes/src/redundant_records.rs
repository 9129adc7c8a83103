//! `redundant-dbg-inst-elim`: deletes the debug records that tell a debugger nothing. Each block is handled alone.

use crate::{Changed, Context};
use rulec_ir::{Block, DebugRecord, Function, Instruction, Metadata, Module, Pools, RecordKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let redundant = find(context.module, function);
    for &(instruction, position) in redundant.iter().rev() {
        function[instruction].records.remove(position);
    }
    Changed::instructions_if(!redundant.is_empty())
}

/// The redundant records in the order of the text, each as the instruction that it precedes and its position there.
pub fn find(module: &Module, function: &Function) -> Vec<(Instruction, usize)> {
    let tracks_assignments = module.int_flag("debug-info-assignment-tracking").is_some_and(|flag| flag != 0);
    let mut classifier = Classifier::new(&module.pools, function);
    let (mut entries, mut redundant) = (Vec::new(), Vec::new());
    for &block in &function.layout {
        for &instruction in &function[block].instructions {
            let records = function[instruction].records.iter().enumerate();
            entries.extend(records.map(|(position, record)| classifier.entry((instruction, position), record)));
        }
        entries.chunk_by_mut(|first, second| first.place.0 == second.place.0).for_each(mark_overwritten);
        if tracks_assignments && block == Block::ENTRY {
            mark_early_kills(&module.pools, &mut entries);
        }
        mark_repeated(&module.pools, &mut entries);
        redundant.extend(entries.drain(..).filter(|entry| entry.redundant).map(|entry| entry.place));
    }
    redundant
}

/// A `DILocalVariable`, and the call at which this copy of it was inlined.
type Variable = (Metadata, Option<Metadata>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A value, or an assignment that no instruction performs.
    Value,
    /// An assignment that is linked to an instruction. It says more than its operands do, so it always stays.
    Linked,
    DeclaredValue,
    /// A declaration or a label.
    Marker,
}

struct Entry<'f> {
    place: (Instruction, usize),
    record: &'f DebugRecord,
    role: Role,
    variable: Variable,
    fragment: Option<(u64, u64)>,
    redundant: bool,
}

struct Classifier<'m> {
    pools: &'m Pools,
    linked: FxHashSet<Metadata>,
    uniqued: FxHashMap<Metadata, Metadata>,
}

impl<'m> Classifier<'m> {
    fn new(pools: &'m Pools, function: &Function) -> Self {
        let attachments = function.placed_instructions().map(|(_, instruction)| function[instruction].attachments);
        let linked = attachments.filter_map(|attachments| pools.attachment(attachments, "DIAssignID")).collect();
        Classifier { pools, linked, uniqued: FxHashMap::default() }
    }

    fn entry<'f>(&mut self, place: (Instruction, usize), record: &'f DebugRecord) -> Entry<'f> {
        let role = match record.kind {
            RecordKind::Assign { id, .. } if self.linked.contains(&id) => Role::Linked,
            RecordKind::Value | RecordKind::Assign { .. } => Role::Value,
            RecordKind::DeclareValue => Role::DeclaredValue,
            RecordKind::Declare | RecordKind::Label => Role::Marker,
        };
        let pools = self.pools;
        let mut uniqued = |node| *self.uniqued.entry(node).or_insert_with(|| pools.uniqued(node));
        let variable = (uniqued(record.variable), pools.node_field(record.location, "inlinedAt").map(uniqued));
        let fragment = pools.expression_fragment(record.expression);
        Entry { place, record, role, variable, fragment, redundant: false }
    }
}

/// Marks the values that a later record replaces before any instruction runs. A declaration or label ends the search.
fn mark_overwritten(run: &mut [Entry]) {
    if run.len() < 2 {
        return;
    }
    let mut described = FxHashSet::default();
    for entry in run.iter_mut().rev() {
        match entry.role {
            Role::Value => entry.redundant = !described.insert((entry.variable, entry.fragment)),
            Role::Linked => _ = described.insert((entry.variable, entry.fragment)),
            Role::DeclaredValue | Role::Marker => described.clear(),
        }
    }
}

/// Marks the assignments that end the life of a variable that has had no value yet.
fn mark_early_kills(pools: &Pools, entries: &mut [Entry]) {
    let mut defined = FxHashSet::default();
    for entry in entries.iter_mut().filter(|entry| !entry.redundant) {
        match entry.role {
            Role::Value if entry.record.is_kill(pools) => {
                entry.redundant = entry.record.kind != RecordKind::Value && !defined.contains(&entry.variable);
            }
            Role::Value | Role::Linked => _ = defined.insert(entry.variable),
            Role::DeclaredValue | Role::Marker => {}
        }
    }
}

/// Marks the values that say what the variable's last record said.
fn mark_repeated(pools: &Pools, entries: &mut [Entry]) {
    let mut latest = FxHashMap::<Variable, &DebugRecord>::default();
    for entry in entries.iter_mut().filter(|entry| !entry.redundant) {
        let record = entry.record;
        match entry.role {
            Role::Value | Role::DeclaredValue => {
                entry.redundant = latest.insert(entry.variable, record).is_some_and(|earlier| {
                    earlier.values == record.values && pools[earlier.expression] == pools[record.expression]
                });
            }
            Role::Linked => _ = latest.remove(&entry.variable),
            Role::Marker => {}
        }
    }
}
