//! What memory is known to hold, so that loads and stores which change nothing can go.

use super::numbering::{promises_more, weaken};
use crate::address::Address;
use crate::aggregate::load_constant;
use crate::editor::Editor;
use crate::effects::{Behaviour, Intrinsic, Memory};
use rulec_ir::{Instruction, Kind, Type, Value};

/// The most places that are remembered. The oldest is forgotten first.
const MAX_CELLS: usize = 32;

/// Some bytes of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    address: Address,
    size: u32,
    /// The stack slot or global variable that it is sure to lie in.
    object: Option<Value>,
}

#[derive(Clone, Copy)]
struct Cell {
    place: Place,
    ty: Type,
    value: Value,
    /// The load or store that the value is known from.
    source: Instruction,
    /// Whether that is a store which nothing can have seen yet.
    is_unseen: bool,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    cells: Vec<Cell>,
}

impl Place {
    /// Without a type, the access may be of any size.
    fn new(editor: &Editor, pointer: Value, ty: Option<Type>) -> Place {
        let (module, address) = (editor.module, Address::of(editor, pointer));
        let origin = address.origin(editor);
        let is_slot = editor.definition(origin).is_some_and(|data| matches!(data.kind, Kind::Alloca { .. }));
        // A declaration may name an alias of another variable.
        let is_variable = |global| module.globals[global].as_variable().is_some_and(|it| it.initializer.is_some());
        let object = (is_slot || module.as_global(origin).is_some_and(is_variable)).then_some(origin);
        let size =
            ty.filter(|&ty| module.pools.has_known_size(ty)).map(|ty| module.layout.store_size(&module.pools, ty));
        Place { address, size: size.and_then(|size| size.try_into().ok()).unwrap_or(u32::MAX), object }
    }

    fn may_overlap(&self, other: &Place) -> bool {
        let ends_before = |first: &Place, second: &Place| {
            first.size != u32::MAX && first.address.offset + i64::from(first.size) <= second.address.offset
        };
        match (self.object, other.object) {
            _ if self.address.base == other.address.base => !ends_before(self, other) && !ends_before(other, self),
            (Some(own), Some(other)) => own == other,
            // What the caller passed was there before any slot of this call.
            (Some(Value::Instruction(_)), None) => !matches!(other.address.base, Value::Argument(_)),
            (None, Some(Value::Instruction(_))) => !matches!(self.address.base, Value::Argument(_)),
            _ => true,
        }
    }
}

impl Cell {
    fn is_loaded(&self) -> bool {
        self.value == self.source.into()
    }
}

impl Contents {
    /// Keeps what another way into a block knows too.
    pub fn meet(&mut self, other: &Contents) {
        let same = |a: &Cell, b: &Cell| a.place == b.place && a.value == b.value && a.is_loaded() == b.is_loaded();
        self.cells.retain(|own| other.cells.iter().any(|cell| same(own, cell)));
    }

    /// Says that any store so far may be seen.
    pub fn expose(&mut self) {
        self.cells.iter_mut().for_each(|cell| cell.is_unseen = false);
    }

    pub fn forget(&mut self) {
        self.cells.clear();
    }

    fn remember(&mut self, cell: Cell) {
        if self.cells.len() == MAX_CELLS {
            self.cells.remove(0);
        }
        self.cells.push(cell);
    }

    fn find(&self, place: &Place, ty: Type) -> Option<Cell> {
        self.cells.iter().rev().find(|cell| cell.place.address == place.address && cell.ty == ty).copied()
    }

    /// The value of an ordinary load, if it is known. Once rules have seen an earlier load, it must keep what it promises.
    pub fn load(&mut self, editor: &mut Editor, load: Instruction, has_rules: bool) -> Option<Value> {
        let ty = editor.function[load].ty;
        let place = Place::new(editor, editor.function[load].operands[0], Some(ty));
        let may_serve = |cell: &Cell| !(has_rules && cell.is_loaded() && promises_more(editor, cell.source, load));
        if let Some(cell) = self.find(&place, ty).filter(may_serve) {
            if cell.is_loaded() {
                weaken(editor, cell.source, load);
            }
            return Some(cell.value);
        }
        if let Some(global) = editor.module.as_global(place.address.base)
            && let Ok(offset) = place.address.offset.try_into()
            && let Some(constant) = load_constant(editor.module, global, offset, ty)
        {
            return Some(constant.into());
        }
        self.cells.iter_mut().for_each(|cell| cell.is_unseen = cell.is_unseen && !cell.place.may_overlap(&place));
        self.remember(Cell { place, ty, value: load.into(), source: load, is_unseen: false });
        None
    }

    /// Deletes an ordinary store if it changes nothing, or else an earlier one that it hides.
    pub fn store(&mut self, editor: &mut Editor, store: Instruction) {
        let (value, pointer) = (editor.function[store].operands[0], editor.function[store].operands[1]);
        let ty = editor.type_of(value);
        let place = Place::new(editor, pointer, Some(ty));
        match self.find(&place, ty) {
            Some(cell) if cell.value == value => return editor.delete(store),
            Some(cell) if cell.is_unseen => editor.delete(cell.source),
            _ => {}
        }
        self.cells.retain(|cell| !cell.place.may_overlap(&place));
        self.remember(Cell { place, ty, value, source: store, is_unseen: true });
    }

    pub fn call(&mut self, editor: &Editor, call: Instruction, behaviour: Behaviour) {
        let operands = &editor.function[call].operands;
        let is_volatile = || operands[4].as_constant().and_then(|flag| editor.module.pools.as_u64(flag)) != Some(0);
        let written = match behaviour.intrinsic {
            Some(Intrinsic::Assume) => return,
            Some(Intrinsic::Lifetime) => operands.last(),
            Some(Intrinsic::Copy | Intrinsic::Fill) if !is_volatile() => operands.get(1),
            _ if behaviour.memory == Memory::Writes => return self.forget(),
            _ if behaviour.memory == Memory::None && behaviour.is_removable() => return,
            _ => None,
        };
        self.expose();
        if let Some(place) = written.map(|&pointer| Place::new(editor, pointer, None)) {
            self.cells.retain(|cell| !cell.place.may_overlap(&place));
        }
    }
}
