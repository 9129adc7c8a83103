//! Writes a shuffle as an operation of its own, which the code generator finds by its meaning.

use rulec_dsl::{COST_UNIT, Machine, Type};

/// Lanes taken from two vectors of one type. The second one's are numbered after the first one's.
pub struct Shuffle {
    ty: Type,
    /// `None` for a lane that does not matter.
    mask: Vec<Option<u32>>,
}

impl Shuffle {
    pub fn new(ty: Type, mask: Vec<Option<u32>>) -> Result<Shuffle, String> {
        let last = 2 * u32::from(ty.lanes) - 1;
        match () {
            () if ty.lanes < 2 || !ty.bits.is_multiple_of(8) => {
                Err(format!("{ty} is not a vector with lanes of whole bytes"))
            }
            () if mask.iter().flatten().any(|&index| index > last) => {
                Err(format!("the last lane of two of {ty} is {last}"))
            }
            () if !(2..=1024).contains(&mask.len()) => Err("a mask has from 2 to 1024 lanes".to_owned()),
            () if mask.iter().all(Option::is_none) => Err("every lane of the mask is poison".to_owned()),
            () => Ok(Shuffle { ty, mask }),
        }
    }

    pub(super) fn name(&self) -> String {
        let lanes = self.mask.iter().map(|lane| lane.map_or("_x".to_owned(), |index| format!("_{index}")));
        format!("shuffle{}{}", self.ty.bits, lanes.collect::<String>())
    }

    fn operands(&self) -> impl Iterator<Item = &'static str> {
        let is_used = |side: &u32| self.mask.iter().flatten().any(|index| index / u32::from(self.ty.lanes) == *side);
        (0..2).filter(is_used).map(|side| ["a", "b"][side as usize])
    }

    pub(super) fn pattern(&self) -> String {
        format!("{}({})", self.name(), self.operands().collect::<Vec<_>>().join(", "))
    }

    /// Permutes work on vectors of bytes, where the machine has those.
    pub(super) fn definition(&self, machine: &Machine, cost: u32) -> String {
        let as_bytes = |ty: Type| Type { lanes: ty.bytes().min(1024) as u16, ..Type::int(8) };
        let (mut from, mut to) = (self.ty, Type { lanes: self.mask.len() as u16, ..self.ty });
        if machine.home(as_bytes(from)).is_some() {
            (from, to) = (as_bytes(from), as_bytes(to));
        }
        let joined = |operand: &dyn Fn(&str) -> String, width: u32, unused: i32| {
            let lanes = self.mask.iter().rev().map(|lane| match lane.map(|index| (index, u32::from(self.ty.lanes))) {
                Some((index, lanes)) => format!(
                    "slice({}, {}, {width})",
                    operand(["a", "b"][(index / lanes) as usize]),
                    index % lanes * width
                ),
                None => format!("({unused}: i{width})"),
            });
            format!("concat({})", lanes.collect::<Vec<_>>().join(", "))
        };
        let parameters: Vec<_> = self.operands().map(|name| format!("{name}: {from}?")).collect();
        format!(
            "op {}({}) -> {to} cost {}\n  means {}\n  poison {}\n",
            self.name(),
            parameters.join(", "),
            f64::from(cost) / f64::from(COST_UNIT),
            joined(&str::to_owned, self.ty.bits, 0),
            joined(&|name| format!("poison_lanes({name})"), self.ty.bits / from.bits, -1),
        )
    }
}
