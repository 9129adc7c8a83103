//! Seeded values that favour the edges where rules go wrong, and the constants that guards ask for.

use rulec_dsl::{Bits, Kind, Primitive, Type};

/// The SplitMix64 generator, which gives the same numbers on every machine.
#[derive(Clone)]
pub struct Random(pub u64);

impl Random {
    pub fn number(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.number() % u64::from(limit.max(1))) as u32
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len() as u32) as usize)
    }

    /// Bits that may stand for an integer or a float, and may be derived from one of the hints.
    pub fn bits(&mut self, width: u32, hints: &[Bits]) -> Bits {
        let kind = if self.one_in(3) { Kind::Float } else { Kind::Int };
        self.lane(Type::scalar(kind, width), hints)
    }

    pub fn uniform(&mut self, width: u32) -> Bits {
        if width <= 64 {
            return Bits::new(width, self.number());
        }
        let bytes: Vec<u8> = (0..width.div_ceil(64)).flat_map(|_| self.number().to_le_bytes()).collect();
        Bits::from_bytes(width, &bytes)
    }

    /// A value of a type, which may be derived from one of the hints.
    pub fn value(&mut self, ty: Type, hints: &[Bits]) -> Bits {
        let first = self.lane(ty, hints);
        (1..ty.lanes).fold(first, |lower, _| self.lane(ty, hints).concat(&lower))
    }

    fn lane(&mut self, ty: Type, hints: &[Bits]) -> Bits {
        match (self.pick(hints), ty.fraction_bits()) {
            (Some(hint), _) if self.below(5) < 2 => self.derive(hint, ty.bits, hints),
            (_, Some(fraction)) if ty.kind == Kind::Float && !self.one_in(8) => self.float(ty.bits, fraction),
            _ => self.integer(ty.bits),
        }
    }

    pub fn integer(&mut self, width: u32) -> Bits {
        let number = |number: i64| Bits::from_signed(width, number);
        let (position, length) = (self.below(width), 1 + self.below(width));
        let nudge = number(i64::from(self.below(3)) - 1);
        let value = match self.below(16) {
            0 => return nudge,
            1 => return shifted(&number(1), width - 1).binary(Primitive::Add, &nudge),
            2 => return number(1 << self.below(5)),
            3 => return number(position.into()),
            4 => return number((width >> self.below(2)).into()).binary(Primitive::Add, &nudge),
            5 | 6 => shifted(&number(1), position).binary(Primitive::Add, &nudge),
            7 => low_mask(width, length),
            8 => shifted(&low_mask(width, length), position),
            9 => shifted(&number(self.below(256).into()), position),
            10 => self.uniform(length).slice(0, width),
            11 => number(self.below(40).into()),
            12 if width > 1 => self.integer(width - width / 2).concat(&self.integer(width / 2)),
            13 => shifted(&self.uniform(width), self.below(5)),
            _ => self.uniform(width),
        };
        match self.below(8) {
            0 => complement(&value),
            1 => number(0).binary(Primitive::Subtract, &value),
            _ => value,
        }
    }

    /// Zeros, subnormals, infinities and NaNs, the ends of the integer ranges and of the narrower formats, and ties.
    fn float(&mut self, width: u32, fraction: u32) -> Bits {
        let exponent_bits = width - 1 - fraction;
        let bias = (1 << (exponent_bits - 1)) - 1;
        let exponent = match self.below(8) {
            0 => self.below(2).into(),
            1 => 2 * bias + i64::from(self.below(2)),
            2 | 3 => bias + (4 << self.below(6)) - i64::from(self.below(3)),
            4 => bias - i64::from(self.below(28)),
            5 => bias + i64::from(self.below(130)),
            _ => bias + i64::from(self.below(8)) - 3,
        };
        let digits = match self.below(4) {
            0 => Bits::new(fraction, 0),
            1 => shifted(&self.uniform(fraction), fraction - self.below(fraction.min(12))),
            _ => self.integer(fraction),
        };
        self.uniform(1).concat(&Bits::from_signed(exponent_bits, exponent.clamp(0, 2 * bias + 1))).concat(&digits)
    }

    /// The hint itself, or what a guard is likely to compare it with.
    fn derive(&mut self, hint: &Bits, width: u32, hints: &[Bits]) -> Bits {
        let value = if hint.width() < width && self.one_in(2) { hint.sign_extend(width) } else { hint.slice(0, width) };
        let other = self.pick(hints).unwrap_or(hint).slice(0, width);
        let ones = Bits::from_signed(width, -1);
        let derived = match self.below(12) {
            0 => value.binary(Primitive::Add, &ones),
            1 => value.binary(Primitive::Subtract, &ones),
            2 => Bits::new(width, 0).binary(Primitive::Subtract, &value),
            3 => Primitive::TrailingZeros.apply(&[&value]).unwrap_or(value),
            4 => value.binary(Primitive::ShiftLeft, &other),
            5 => ones.binary(Primitive::ShiftLeft, &value),
            6 => value.binary(Primitive::Multiply, &self.integer(width)),
            7 => value.binary(Primitive::Xor, &self.integer(width)),
            _ => value,
        };
        if self.one_in(4) { complement(&derived) } else { derived }
    }
}

fn shifted(bits: &Bits, amount: u32) -> Bits {
    bits.binary(Primitive::ShiftLeft, &Bits::new(bits.width(), amount.into()))
}

fn complement(bits: &Bits) -> Bits {
    bits.binary(Primitive::Xor, &Bits::from_signed(bits.width(), -1))
}

fn low_mask(width: u32, length: u32) -> Bits {
    complement(&shifted(&Bits::from_signed(width, -1), length))
}
