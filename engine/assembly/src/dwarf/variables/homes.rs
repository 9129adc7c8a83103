//! The variables that live in memory, although some of their stores may be gone: LLVM's *assignment tracking*.
//!
//! A `#dbg_assign` names a value, the address where the variable has its *home*, and the store that puts the value
//! there. If that store comes before the record, the variable is in its home. If it was deleted or has moved down, the
//! home is out of date, and the variable has the record's value until the home is written again.
//!
//! A home is cut into *cells* at the ends of the records that have no store, so each cell is up to date as a whole.

use super::assignments::{Mention, UNSIZED};
use super::order::Order;
use rulec_ir::{Function, Instruction, InstructionData, Kind, Metadata, MetadataValue, Module, RecordKind, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Past these counts, a home is one cell, an alloca is the home of no more, and an id's stores are not looked at.
const MAX_CUTS: usize = 16;
const MAX_CELLS: usize = 64;
const MAX_STORES: usize = 16;
/// The most `getelementptr`s that are looked through for an alloca.
const MAX_STEPS: usize = 8;
/// No frame is larger, so offsets in bits cannot overflow.
const LARGEST: i64 = 1 << 40;

/// Where a record says that its variable is.
#[derive(Clone, Copy)]
pub struct Home {
    alloca: Instruction,
    /// Where in the alloca the first byte of the whole variable would be.
    origin: i64,
    is_stored: bool,
}

/// Some bits of a variable, which lie at an offset in an alloca.
pub struct Cell {
    pub variable: u32,
    pub bits: Range<u64>,
    pub alloca: Instruction,
    pub offset: i64,
}

pub struct Write {
    alloca: Instruction,
    /// `None` if it is not known which.
    bits: Option<Range<i64>>,
    /// It is known to concern only this one.
    variable: Option<u32>,
}

pub struct Homes {
    pub of_mentions: Vec<Option<Home>>,
    cells: BTreeMap<Instruction, Vec<Cell>>,
}

impl Home {
    /// The write that a record follows, if it does.
    pub fn write(self, mention: &Mention) -> Option<Write> {
        let [start, end] = [mention.bits.start, mention.bits.end].map(|bit| 8 * self.origin + bit.cast_signed());
        self.is_stored.then_some(Write {
            alloca: self.alloca,
            bits: Some(start..end),
            variable: Some(mention.variable),
        })
    }
}

impl Homes {
    pub fn new(module: &Module, function: &Function, order: &Order, mentions: &[Mention]) -> Homes {
        let mut stores = FxHashMap::<Metadata, SmallVec<[Instruction; 1]>>::default();
        if mentions.iter().any(|mention| matches!(mention.record.kind, RecordKind::Assign { .. })) {
            for &instruction in &order.instructions {
                if let Some(id) = module.pools.attachment(function[instruction].attachments, "DIAssignID") {
                    stores.entry(id).or_default().push(instruction);
                }
            }
        }
        let home = |mention: &Mention| {
            let RecordKind::Assign { id, address, address_expression } = mention.record.kind else { return None };
            let (alloca, offset) = base(module, function, address?)?;
            let offset = offset?.checked_add(displacement(module, address_expression)?)?;
            let mut stores = stores.get(&id).into_iter().flatten().take(MAX_STORES);
            let is_stored = stores.any(|&store| order.precedes(store, mention.before));
            let is_plain = mention.bits.start.is_multiple_of(8) && mention.bits.end != UNSIZED;
            (is_plain && offset.unsigned_abs().max(mention.bits.end) < LARGEST as u64).then(|| Home {
                alloca,
                origin: offset - (mention.bits.start / 8).cast_signed(),
                is_stored,
            })
        };
        let of_mentions: Vec<_> = mentions.iter().map(home).collect();
        Homes { cells: cells(mentions, &of_mentions), of_mentions }
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.values().flatten()
    }

    /// Whether an instruction runs other code, which may have the address of a home.
    pub fn may_change_any(&self, module: &Module, data: &InstructionData) -> bool {
        !self.cells.is_empty() && data.kind.as_call().is_some() && intrinsic(module, data).is_none()
    }

    /// What an instruction writes of the allocas that it names. One that a call is given is up to date afterwards,
    /// since the callee may read it.
    pub fn writes(&self, module: &Module, function: &Function, instruction: Instruction) -> SmallVec<[Write; 1]> {
        let data = &function[instruction];
        let write = |address: Value, bytes: Option<u64>| {
            let (alloca, offset) = base(module, function, address)?;
            let bytes = bytes.and_then(|bytes| i64::try_from(bytes).ok()).filter(|&bytes| bytes < LARGEST);
            let start = offset.filter(|offset| (0..LARGEST).contains(offset));
            Some(Write { alloca, bits: start.zip(bytes).map(|(at, bytes)| 8 * at..8 * (at + bytes)), variable: None })
        };
        let is_fill = |name: &[u8]| [&b"memset"[..], b"memcpy", b"memmove"].iter().any(|own| name.starts_with(own));
        match (data.kind, &data.operands[..]) {
            _ if self.cells.is_empty() => SmallVec::new(),
            (Kind::Store(_), &[value, address]) => {
                let ty = function.value_type(&module.pools, value);
                let bytes = module.pools.has_known_size(ty).then(|| module.layout.store_size(&module.pools, ty));
                write(address, bytes).into_iter().collect()
            }
            (Kind::Call(_), &[_, address, _, length, ..]) if intrinsic(module, data).is_some_and(is_fill) => {
                write(address, length.as_constant().and_then(|own| module.pools.as_u64(own))).into_iter().collect()
            }
            (Kind::Call(_), operands) if intrinsic(module, data).is_none() => {
                let allocas = operands.iter().filter_map(|&operand| base(module, function, operand));
                allocas.map(|(alloca, _)| Write { alloca, bits: Some(i64::MIN..i64::MAX), variable: None }).collect()
            }
            (Kind::AtomicRmw { .. } | Kind::CmpXchg { .. }, &[address, ..]) => {
                write(address, None).into_iter().collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// The cells that a write may reach, each with whether it surely fills that.
    pub fn touched<'a>(&'a self, write: &'a Write) -> impl Iterator<Item = (&'a Cell, bool)> {
        let cells = self.cells.get(&write.alloca).into_iter().flatten();
        cells.filter(|cell| write.variable.is_none_or(|own| own == cell.variable)).filter_map(|cell| {
            let Some(bits) = &write.bits else { return Some((cell, false)) };
            let (start, end) = (8 * cell.offset, 8 * cell.offset + (cell.bits.end - cell.bits.start).cast_signed());
            (bits.start < end && start < bits.end).then_some((cell, bits.start <= start && end <= bits.end))
        })
    }
}

fn cells(mentions: &[Mention], homes: &[Option<Home>]) -> BTreeMap<Instruction, Vec<Cell>> {
    let (mut extents, mut cuts) = (BTreeMap::new(), FxHashMap::<u32, Vec<u64>>::default());
    for (&Mention { variable, ref bits, .. }, home) in mentions.iter().zip(homes) {
        if let Some(home) = home {
            let extent = extents.entry((variable, home.alloca, home.origin)).or_insert(bits.clone());
            *extent = extent.start.min(bits.start)..extent.end.max(bits.end);
        }
        let cuts = cuts.entry(variable).or_default();
        for cut in [bits.start, bits.end] {
            if home.is_none_or(|home| !home.is_stored) && cut % 8 == 0 && cuts.len() <= MAX_CUTS && !cuts.contains(&cut)
            {
                cuts.push(cut);
            }
        }
    }
    let mut cells = BTreeMap::<Instruction, Vec<Cell>>::new();
    for ((variable, alloca, origin), extent) in extents {
        let inner = cuts[&variable].iter().filter(|&&cut| extent.start < cut && cut < extent.end);
        let inner = inner.filter(|_| cuts[&variable].len() <= MAX_CUTS);
        let mut ends: Vec<u64> = inner.copied().chain([extent.start, extent.end]).collect();
        ends.sort_unstable();
        let cell = |ends: &[u64]| Cell {
            variable,
            bits: ends[0]..ends[1],
            alloca,
            offset: origin + (ends[0] / 8).cast_signed(),
        };
        let own = cells.entry(alloca).or_default();
        own.extend(ends.windows(2).map(cell).take(MAX_CELLS - own.len()));
    }
    cells
}

/// The name of the intrinsic that an instruction calls, without its prefix.
fn intrinsic<'m>(module: &'m Module, data: &InstructionData) -> Option<&'m [u8]> {
    module.callee_name(data)?.strip_prefix(b"llvm.")
}

/// The alloca that an address points into, and the offset if that is constant.
pub fn base(module: &Module, function: &Function, mut address: Value) -> Option<(Instruction, Option<i64>)> {
    let mut offset = Some(0i64);
    for _ in 0..MAX_STEPS {
        let instruction = address.as_instruction()?;
        let data = &function[instruction];
        match data.kind {
            Kind::Alloca { .. } => return Some((instruction, offset)),
            Kind::GetElementPtr { source } => {
                let step = module.element_offset(source, data.operands[1..].iter().copied());
                let step = step.filter(|step| step.scaled.is_empty());
                offset = offset.zip(step).and_then(|(sum, step)| sum.checked_add(step.constant));
                address = data.operands[0];
            }
            _ => return None,
        }
    }
    None
}

/// What an expression adds to an address, if that is all that it does.
fn displacement(module: &Module, expression: Metadata) -> Option<i64> {
    let pools = &module.pools;
    pools[expression].fields.chunks(2).try_fold(0i64, |sum, step| match (step[0].value, step.get(1)?.value) {
        (MetadataValue::Word(word), MetadataValue::Unsigned(bytes)) if pools[word] == *b"DW_OP_plus_uconst" => {
            sum.checked_add_unsigned(bytes)
        }
        _ => None,
    })
}
