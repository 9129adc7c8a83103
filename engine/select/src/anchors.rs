//! Gives the far fields of a structure a base of their own.
//!
//! An access can add only a short offset to its register. Each field beyond that would take its own constant and sum, and
//! often its own register. Fields that lie near each other are therefore reached from one *anchor*:
//!
//! ```text
//! a = p + 64036      b = p + 64040      c = p + 64052
//! a = p + 64036      b = a + 4          c = a + 16
//! ```
//!
//! An anchor is computed at the first field that needs it, and serves the blocks that this dominates. It is sealed, or
//! rules would fold the two sums into one again.

use crate::builder::Builder;
use crate::error::Result;
use crate::input::Input;
use crate::legalize::value;
use rulec_dsl::{Ordering, Type};
use rulec_ir::{Block, Cfg, Dominators, Instruction, Kind, Value};
use rulec_rewrite::{Builder as _, Id, Node};
use rustc_hash::FxHashMap;

/// Nearly every access reaches a smaller offset, so the rules are not asked about one.
const NEAR: i64 = 256;

/// An access through a `getelementptr` that adds a constant.
struct Field {
    pointer: Instruction,
    offset: i64,
    ty: Type,
    alignment: i64,
}

pub(crate) struct Anchors {
    /// For a `getelementptr`, the offset of its anchor and its own.
    offsets: FxHashMap<Instruction, (i64, i64)>,
    /// Where each anchor was last computed, by its base and offset.
    computed: FxHashMap<(Value, i64), (Block, Id)>,
    dominators: Option<Dominators<Block>>,
}

impl Anchors {
    pub(crate) fn new(input: &Input, cfg: &Cfg<Block>) -> Anchors {
        let mut structures = FxHashMap::<Value, Vec<Field>>::default();
        for field in input.function.placed_instructions().filter_map(|(_, access)| Field::of(input, access)) {
            if !field.is_reached(input, 0) {
                structures.entry(input.function[field.pointer].operands[0]).or_default().push(field);
            }
        }
        let mut offsets = FxHashMap::default();
        for fields in structures.values_mut() {
            fields.sort_by_key(|field| field.offset);
            let mut rest = &fields[..];
            while let Some(&Field { offset: anchor, .. }) = rest.first() {
                let near;
                (near, rest) = rest.split_at(rest.iter().take_while(|field| field.is_reached(input, anchor)).count());
                if near.iter().any(|field| field.pointer != near[0].pointer) {
                    offsets.extend(near.iter().map(|field| (field.pointer, (anchor, field.offset))));
                }
            }
        }
        let dominators = (!offsets.is_empty()).then(|| Dominators::new(cfg));
        Anchors { offsets, computed: FxHashMap::default(), dominators }
    }

    /// The value of a `getelementptr` in a block, if it has an anchor.
    pub(crate) fn address(&mut self, builder: &mut Builder, block: Block, pointer: Instruction) -> Result<Option<Id>> {
        let Some(dominators) = &self.dominators else { return Ok(None) };
        let Some(&(start, offset)) = self.offsets.get(&pointer) else { return Ok(None) };
        let base = builder.input.function[pointer].operands[0];
        let anchor = match self.computed.get(&(base, start)) {
            Some(&(home, anchor)) if dominators.dominates(home, block) => anchor,
            _ => {
                let operands = [value::scalar(builder, base)?, builder.graph.number(builder.address, start)];
                let sum = Node::new(builder.operations.add, builder.address, &operands);
                let anchor = builder.add_sealed(sum, Ordering::Pure);
                self.computed.insert((base, start), (block, anchor));
                anchor
            }
        };
        Ok(Some(builder.offset(anchor, offset - start)))
    }
}

impl Field {
    /// `None` also for a near field, and for one of a global or a local, whose address takes any offset.
    fn of(input: &Input, access: Instruction) -> Option<Field> {
        let data = &input.function[access];
        let (Kind::Load(how) | Kind::Store(how)) = data.kind else { return None };
        let pointer = input.indexed_address(data)?;
        let (Kind::GetElementPtr { source }, operands) =
            (input.function[pointer].kind, &input.function[pointer].operands)
        else {
            return None;
        };
        let is_in_register = match operands[0] {
            Value::Instruction(base) => !matches!(input.function[base].kind, Kind::Alloca { .. }),
            Value::Argument(_) => true,
            Value::Constant(_) => false,
        };
        let indexes = operands[1..].iter().copied();
        (is_in_register && indexes.clone().all(|index| index.as_constant().is_some())).then_some(())?;
        let written = input.module.element_offset(source, indexes)?;
        (written.scaled.is_empty() && (NEAR..1 << 31).contains(&written.constant)).then_some(())?;
        let ty = input.accessed_type(data)?;
        let size = u64::from(ty.bytes().next_power_of_two());
        let alignment = how.align.map_or(size, |align| align.bytes().min(size)).cast_signed();
        Some(Field { pointer, offset: written.constant, ty, alignment })
    }

    /// Whether the access can add its distance from an anchor. The rules are asked about the largest distance of as many
    /// bits, so that few questions serve all fields.
    fn is_reached(&self, input: &Input, anchor: i64) -> bool {
        let (distance, size) = (self.offset - anchor, i64::from(self.ty.bytes().next_power_of_two()));
        let step = if distance % size == 0 { size } else { 1 };
        distance == 0 || input.target.rules.has_offset_load(self.ty, self.alignment, (2 << distance.ilog2()) - step)
    }
}
