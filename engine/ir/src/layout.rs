//! The data layout: the size and alignment of types, from a module's `target datalayout` string.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::{Pools, Type, TypeKind};

/// An alignment: a power of two, up to 2³² bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);

    pub fn from_bytes(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Self(bytes.ilog2() as u8))
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    pub fn log2(self) -> u32 {
        self.0.into()
    }

    /// The next multiple of the alignment, saturating.
    fn round_up(self, offset: u64) -> u64 {
        offset.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }

    /// The smallest alignment that is no less than `bytes`.
    fn natural(bytes: u64) -> Self {
        Self(bytes.min(1 << 32).next_power_of_two().ilog2() as u8)
    }
}

#[derive(Clone, Copy, Debug)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

impl Alignments {
    fn both(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy, Debug)]
struct PointerLayout {
    bits: u32,
    index_bits: u32,
    alignments: Alignments,
}

#[derive(Debug, PartialEq, Eq)]
pub struct StructLayout {
    /// In bytes, with the padding at the end.
    pub size: u64,
    /// The largest alignment of a field.
    pub align: Align,
    pub offsets: Box<[u64]>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a valid part of a data layout")]
pub struct LayoutError(pub String);

/// Sizes saturate, are 0 for unsized and target types, and are the minimum for scalable ones.
///
/// It remembers the layout of structs by their id, so it serves the types of one module.
#[derive(Debug)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    program_address_space: u32,
    pointers: BTreeMap<u32, PointerLayout>,
    ints: BTreeMap<u64, Alignments>,
    floats: BTreeMap<u64, Alignments>,
    vectors: BTreeMap<u64, Alignments>,
    aggregates: Alignments,
    structs: RwLock<FxHashMap<Type, Arc<StructLayout>>>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u64| (bits, Alignments::both(Align::natural(bits / 8)));
        let mut ints = BTreeMap::from([8, 16, 32].map(natural));
        ints.insert(64, Alignments { abi: Align(2), preferred: Align(3) });
        Self {
            text: String::new(),
            big_endian: false,
            program_address_space: 0,
            pointers: [(0, PointerLayout { bits: 64, index_bits: 64, alignments: Alignments::both(Align(3)) })].into(),
            ints,
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aggregates: Alignments { abi: Align::ONE, preferred: Align(3) },
            structs: RwLock::default(),
        }
    }
}

fn parse_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24)
}

fn parse_width(text: &str) -> Option<u32> {
    parse_number(text).filter(|&bits| bits > 0)
}

fn parse_align(bits: &str) -> Option<Align> {
    let bits = parse_number(bits).filter(|bits| bits % 8 == 0)?;
    Align::from_bytes(u64::from(bits / 8).max(1))
}

fn parse_alignments<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<Alignments> {
    let abi = parse_align(fields.next()?)?;
    let preferred = fields.next().map_or(Some(abi), parse_align)?;
    (preferred >= abi).then_some(Alignments { abi, preferred })
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self, LayoutError> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for part in text.split_terminator('-') {
            layout.apply(part).ok_or_else(|| LayoutError(part.to_owned()))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        let mut fields = rest.split(':');
        let first = fields.next()?;
        match letter {
            "e" | "E" if rest.is_empty() => self.big_endian = letter == "E",
            "S" => _ = parse_align(first)?,
            "P" => self.program_address_space = parse_number(first)?,
            "A" | "G" => _ = parse_number(first)?,
            "a" => self.aggregates = parse_alignments(&mut fields)?,
            "i" | "f" | "v" => {
                let table = match letter {
                    "i" => &mut self.ints,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.insert(parse_width(first)?.into(), parse_alignments(&mut fields)?);
            }
            "p" => {
                // Letters before the address space say how optimisers may treat the pointers.
                let digits = first.trim_start_matches(['u', 'e']);
                let address_space = if digits.is_empty() { 0 } else { parse_number(digits)? };
                let bits = parse_width(fields.next()?).filter(|&bits| bits <= crate::MAX_INT_WIDTH)?;
                let alignments = parse_alignments(&mut fields)?;
                let index_bits = fields.next().map_or(Some(bits), parse_width).filter(|&index| index <= bits)?;
                self.pointers.insert(address_space, PointerLayout { bits, index_bits, alignments });
            }
            // Mangling, native widths and the alignment of function pointers do not bear on the layout of types.
            "m" | "n" | "F" | "s" => {}
            _ => return None,
        }
        Some(())
    }

    /// The string that it was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    pub fn program_address_space(&self) -> u32 {
        self.program_address_space
    }

    fn pointer(&self, address_space: u32) -> &PointerLayout {
        self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width of the arithmetic in `getelementptr`.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// The bits that hold a value: 1 for `i1`, and 4 for `<4 x i1>`.
    pub fn size_in_bits(&self, pools: &Pools, ty: Type) -> u64 {
        match pools[ty] {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Float(kind) => kind.bits().into(),
            TypeKind::Pointer { address_space } => self.pointer_bits(address_space).into(),
            TypeKind::Vector { element, lanes, .. } => self.size_in_bits(pools, element) * u64::from(lanes),
            TypeKind::Array { element, length } => self.size(pools, element).saturating_mul(length).saturating_mul(8),
            TypeKind::Struct { .. } => self.struct_layout(pools, ty).size.saturating_mul(8),
            TypeKind::Tile => 8192,
            _ => 0,
        }
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, pools: &Pools, ty: Type) -> u64 {
        self.size_in_bits(pools, ty).div_ceil(8)
    }

    /// The bytes from one element of an array to the next: what `sizeof` gives.
    pub fn size(&self, pools: &Pools, ty: Type) -> u64 {
        let stored = self.store_size(pools, ty);
        // The elements of an array are padded already.
        if matches!(pools[ty], TypeKind::Array { .. }) { stored } else { self.abi_align(pools, ty).round_up(stored) }
    }

    pub fn abi_align(&self, pools: &Pools, ty: Type) -> Align {
        self.alignments(pools, ty).abi
    }

    pub fn preferred_align(&self, pools: &Pools, ty: Type) -> Align {
        self.alignments(pools, ty).preferred
    }

    fn alignments(&self, pools: &Pools, ty: Type) -> Alignments {
        let exact_or_natural = |table: &BTreeMap<u64, Alignments>| {
            let bits = self.size_in_bits(pools, ty);
            table.get(&bits).copied().unwrap_or_else(|| Alignments::both(Align::natural(bits.div_ceil(8))))
        };
        match pools[ty] {
            TypeKind::Int(bits) => {
                let entry = self.ints.range(u64::from(bits)..).next().or(self.ints.last_key_value());
                entry.map_or(Alignments::both(Align::ONE), |(_, alignments)| *alignments)
            }
            TypeKind::Float(_) => exact_or_natural(&self.floats),
            TypeKind::Vector { .. } => exact_or_natural(&self.vectors),
            TypeKind::Pointer { address_space } => self.pointer(address_space).alignments,
            TypeKind::Array { element, .. } => self.alignments(pools, element),
            TypeKind::Struct { packed, .. } => {
                let align = self.struct_layout(pools, ty).align;
                let abi = if packed { Align::ONE } else { align.max(self.aggregates.abi) };
                Alignments { abi, preferred: align.max(self.aggregates.preferred) }
            }
            TypeKind::Tile => Alignments::both(Align(6)),
            _ => Alignments::both(Align::ONE),
        }
    }

    /// # Panics
    /// If `ty` is not a struct.
    pub fn struct_layout(&self, pools: &Pools, ty: Type) -> Arc<StructLayout> {
        if let Some(known) = self.structs.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return known.clone();
        }
        let TypeKind::Struct { fields, packed, .. } = &pools[ty] else { panic!("{:?} is not a struct", pools[ty]) };
        let (mut end, mut align) = (0, Align::ONE);
        let place = |&field: &Type| {
            let field_align = if *packed { Align::ONE } else { self.abi_align(pools, field) };
            let offset = field_align.round_up(end);
            align = align.max(field_align);
            end = offset.saturating_add(self.size(pools, field));
            offset
        };
        let offsets = fields.iter().map(place).collect();
        let layout = Arc::new(StructLayout { size: align.round_up(end), align, offsets });
        self.structs.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
        layout
    }

    /// The offset in bytes of a struct's field.
    pub fn field_offset(&self, pools: &Pools, ty: Type, field: usize) -> u64 {
        self.struct_layout(pools, ty).offsets[field]
    }
}
