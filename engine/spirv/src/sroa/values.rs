//! Rewrites loads and stores of a whole piece that is split, without building an aggregate only to take it apart.
//!
//! A whole load becomes a *snapshot*: a promise to load any leaf, or to construct any piece from its leaves, at the
//! place of the load. Only what is asked for is emitted. So `b = a` becomes a load and a store for each leaf, and an
//! extract becomes a load that takes over its id. No value is ever renamed.
//!
//! A whole store writes only the *live* leaves: those that something else has needed a variable for. Writing one may
//! load a leaf of another variable, which becomes live in its turn. After `b = a; c = b; use(c.x)`, the leaves `c.x`,
//! `b.x` and `a.x` become live in that order, and no other member is copied.

use super::pieces::{Piece, Site};
use super::{Facts, Output, access};
use crate::editor::Point;
use crate::globals::Global;
use crate::module::{Id, Inst, Instruction, Module, Use};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

/// What a piece held when a load ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Snapshot {
    load: Inst,
    piece: Piece,
}

/// Where the value of a piece comes from, in a store or an initialiser.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Value(Id),
    Null,
    /// It must be extracted from this value, which belongs to this piece further up.
    Within(Id, Piece),
}

impl Source {
    /// The source of one member, given that of `parent`. It looks through whatever lists the members.
    pub fn member(self, module: &Module, parent: Piece, index: u32) -> Source {
        let Source::Value(value) = self else { return self };
        let listed = module.definition(value).and_then(|definition| match definition.op()? {
            Op::ConstantNull => Some(Source::Null),
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => {
                definition.operands[2..].get(index as usize).map(|&member| Source::Value(member))
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                Some(Source::Value(definition.operands[2]))
            }
            _ => None,
        });
        let within = Source::Within(value, parent);
        match listed {
            // Its result may be used only in its own block, and the store may be in another.
            Some(Source::Value(member)) if module.defined_by(member, Op::SampledImage).is_some() => within,
            _ => listed.unwrap_or(within),
        }
    }
}

pub(super) fn rewrite<'a>(facts: &Facts<'a>, output: &mut Output, loads: &[Site<'a>], stores: &[Site<'a>]) {
    let module = facts.module;
    let mut values = Values {
        facts,
        output,
        snapshots: FxHashMap::default(),
        emitted: FxHashMap::default(),
        extracted: FxHashSet::default(),
    };
    let mut replaced = Vec::new();
    for &(load, piece) in loads {
        values.take_apart(load, Snapshot { load: load.inst, piece }, &mut replaced);
    }
    let whole_stores: FxHashSet<Inst> = stores.iter().map(|(store, _)| store.inst).collect();
    let is_stored = |used: Use| whole_stores.contains(&used.user.inst) && used.position == 1;
    for (old, snapshot) in replaced {
        if module.uses(old.result()).all(|used| access::is_extract(used) || is_stored(used) || used.user.is(Op::Name)) {
            values.output.editor.erase(old);
        } else {
            values.emit(snapshot, old.result());
        }
    }
    values.store_live_leaves(stores);

    // An `OpCompositeConstruct` that was only stored has handed over its members, and is dead.
    let mut settled = values.extracted;
    for value in stores.iter().map(|(store, _)| store.operands[1]).filter(|&value| settled.insert(value)) {
        let construct = module.definition(value).filter(|definition| definition.is(Op::CompositeConstruct));
        if let Some(construct) = construct.filter(|_| module.uses(value).all(is_stored)) {
            output.editor.remove(construct.inst);
        }
    }
}

struct Values<'a, 'o> {
    facts: &'a Facts<'a>,
    output: &'a mut Output<'o>,
    /// The loads and extracts whose results are pieces that are split.
    snapshots: FxHashMap<Id, Snapshot>,
    emitted: FxHashMap<Snapshot, Id>,
    /// The values that a new `OpCompositeExtract` reads, and which must therefore stay.
    extracted: FxHashSet<Id>,
}

impl<'a> Values<'a, '_> {
    /// Removes a load or an extract whose result is a snapshot, lists it in `replaced`, and rewrites extracts from it.
    fn take_apart(
        &mut self,
        whole: Instruction<'a>,
        snapshot: Snapshot,
        replaced: &mut Vec<(Instruction<'a>, Snapshot)>,
    ) {
        let module = self.facts.module;
        self.output.editor.remove(whole.inst);
        if !self.output.pieces.is_split(snapshot.piece) {
            return self.emit(snapshot, whole.result());
        }
        self.snapshots.insert(whole.result(), snapshot);
        replaced.push((whole, snapshot));
        for Use { user: extract, .. } in module.uses(whole.result()).filter(|&used| access::is_extract(used)) {
            let (piece, indexes) = self.output.pieces.follow(module, snapshot.piece, extract);
            if indexes.is_empty() {
                self.take_apart(extract, Snapshot { piece, ..snapshot }, replaced);
            } else {
                let leaf = self.value(Snapshot { piece, ..snapshot });
                self.output.editor.replace(extract, &[&extract.operands[..2], &[leaf], indexes]);
            }
        }
    }

    fn value(&mut self, snapshot: Snapshot) -> Id {
        if let Some(&id) = self.emitted.get(&snapshot) {
            return id;
        }
        let id = self.output.editor.new_id();
        self.emit(snapshot, id);
        self.emitted.insert(snapshot, id);
        id
    }

    /// Defines `id` as a snapshot. If an id of the input is taken over, it is not shared, as it may be decorated.
    fn emit(&mut self, snapshot: Snapshot, id: Id) {
        let Snapshot { load, piece } = snapshot;
        let ty = self.output.pieces.ty(piece);
        if self.output.pieces.is_split(piece) {
            let members = self.output.pieces.members(piece);
            let constituents: Vec<Id> = members.map(|piece| self.value(Snapshot { load, piece })).collect();
            self.output.editor.insert(Point::at(load), Op::CompositeConstruct, &[&[ty, id], &constituents]);
        } else {
            let Output { editor, pieces, .. } = self.output;
            let memory = &self.facts.module.instruction(load).operands[3..];
            let memory = access::realigned(memory, self.facts.types.get(ty).alignment);
            let variable = pieces.variable(editor, piece);
            editor.insert(Point::at(load), Op::Load, &[&[ty, id, variable], &memory]);
        }
    }

    fn store_live_leaves(&mut self, stores: &[Site]) {
        let mut stores_to: FxHashMap<Piece, Vec<Instruction>> = FxHashMap::default();
        for &(store, piece) in stores {
            self.output.editor.remove(store.inst);
            stores_to.entry(piece).or_default().push(store);
        }
        // The order does not matter, but that of the members reads best.
        self.output.pieces.live.sort();
        let mut done = 0;
        while let Some(&leaf) = self.output.pieces.live.get(done) {
            let mut piece = leaf;
            while let Some((parent, _)) = self.output.pieces.all[piece].parent {
                for &store in stores_to.get(&parent).into_iter().flatten() {
                    self.store(store, parent, leaf);
                }
                piece = parent;
            }
            done += 1;
        }
    }

    /// Emits the share of one leaf in a store to `whole`.
    fn store(&mut self, store: Instruction, whole: Piece, leaf: Piece) {
        let source = self.source(store.operands[1], whole, leaf);
        let Output { editor, globals, pieces } = self.output;
        let (ty, point) = (pieces.ty(leaf), Point::at(store.inst));
        let value = match source {
            Source::Value(value) => value,
            Source::Null => globals.get(editor, Global::Null(ty)),
            Source::Within(aggregate, ancestor) => {
                let id = editor.new_id();
                editor.insert(point, Op::CompositeExtract, &[&[ty, id, aggregate], &pieces.path(ancestor, leaf)]);
                self.extracted.insert(aggregate);
                id
            }
        };
        let memory = access::realigned(&store.operands[2..], self.facts.types.get(ty).alignment);
        let variable = pieces.variable(editor, leaf);
        editor.insert(point, Op::Store, &[&[variable, value], &memory]);
    }

    /// Where the part for a leaf comes from, in a value for `whole`. If that is a snapshot, the two have one type, but
    /// either may be split further than the other.
    fn source(&mut self, value: Id, whole: Piece, leaf: Piece) -> Source {
        let (mut source, mut piece, mut snapshot) = (Source::Value(value), whole, None);
        for index in self.output.pieces.path(whole, leaf) {
            if let (Source::Value(value), None) = (source, snapshot) {
                snapshot = self.snapshots.get(&value).copied();
            }
            let member =
                snapshot.and_then(|it| Some(Snapshot { piece: self.output.pieces.member(it.piece, index)?, ..it }));
            if member.is_none() {
                let aggregate = snapshot.map_or(source, |snapshot| Source::Value(self.value(snapshot)));
                source = aggregate.member(self.facts.module, piece, index);
            }
            snapshot = member;
            piece = self.output.pieces.member(piece, index).expect("the path leads through members");
        }
        snapshot.map_or(source, |snapshot| Source::Value(self.value(snapshot)))
    }
}
