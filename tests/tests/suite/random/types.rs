//! The types of random programs, and constants of them.

use rulec_dsl::Bits;
use rulec_verify::random::Random;
use std::fmt;

const USUAL_WIDTHS: [u32; 7] = [8, 16, 32, 32, 32, 64, 64];
const ODD_WIDTHS: [u32; 20] = [1, 1, 2, 3, 4, 7, 9, 12, 17, 24, 31, 33, 40, 48, 63, 65, 96, 128, 128, 200];
const FLOAT_WIDTHS: [u32; 9] = [16, 32, 32, 32, 32, 64, 64, 64, 64];
const ODD_LENGTHS: [u32; 12] = [1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 12, 16];
/// The most bits of a vector.
const LONGEST: u32 = 512;

pub trait Choose {
    fn choose<T: Clone>(&mut self, choices: &[T]) -> T;
}

impl Choose for Random {
    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        self.pick(choices).expect("there is a choice").clone()
    }
}

/// A number, or a vector of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub is_float: bool,
    pub bits: u32,
    pub lanes: Option<u32>,
}

impl Type {
    pub const CONDITION: Type = Type::integer(1);
    pub const INDEX: Type = Type::integer(32);

    pub const fn integer(bits: u32) -> Type {
        Type { is_float: false, bits, lanes: None }
    }

    pub fn random_scalar(random: &mut Random, is_float: bool) -> Type {
        let widths: &[u32] = match is_float {
            true => &FLOAT_WIDTHS,
            false if random.one_in(4) => &ODD_WIDTHS,
            false => &USUAL_WIDTHS,
        };
        Type { is_float, bits: random.choose(widths), lanes: None }
    }

    pub fn random(random: &mut Random) -> Type {
        let is_float = random.one_in(4);
        let scalar = Type::random_scalar(random, is_float);
        if random.one_in(3) { scalar.random_vector(random) } else { scalar }
    }

    /// Most fill a register of some usual size.
    pub fn random_vector(self, random: &mut Random) -> Type {
        let filling = random.choose(&[64, 128, 128, 128, 256]) / self.bits;
        let lanes = if random.one_in(3) || filling > 32 { random.choose(&ODD_LENGTHS) } else { filling };
        Type { lanes: Some(lanes.min(LONGEST / self.bits).max(1)), ..self }
    }

    pub fn length(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn with_integers(self, bits: u32) -> Type {
        Type { is_float: false, bits, ..self }
    }

    /// The type that holds it in memory with no padding.
    pub fn stored(self) -> Type {
        Type { bits: self.bits.next_multiple_of(8), ..self }
    }

    pub fn bytes(self) -> u32 {
        self.stored().bits / 8 * self.length()
    }

    pub fn lane(self) -> Type {
        Type { lanes: None, ..self }
    }

    /// A constant with the same text in each lane.
    pub fn splat(self, lane: impl fmt::Display) -> String {
        if self.lanes.is_some() { format!("splat ({} {lane})", self.lane()) } else { lane.to_string() }
    }

    pub fn number(self, number: i64) -> String {
        if self.is_float { self.splat(format!("{number}.0")) } else { self.splat(Bits::from_signed(self.bits, number)) }
    }

    /// A constant whose lanes are all alike, or each drawn anew.
    pub fn constant(self, random: &mut Random, mut lane: impl FnMut(&mut Random) -> String) -> String {
        let Some(lanes) = self.lanes.filter(|_| random.one_in(2)) else { return self.splat(lane(random)) };
        let lanes: Vec<_> = (0..lanes).map(|_| format!("{} {}", self.lane(), lane(random))).collect();
        format!("<{}>", lanes.join(", "))
    }

    pub fn any(self, random: &mut Random) -> String {
        self.constant(random, |random| match (self.is_float, self.bits) {
            (false, bits) => random.integer(bits).to_string(),
            (true, _) if random.below(3) > 0 => format!("{:?}", (f64::from(random.below(65)) - 32.0) / 4.0),
            (true, 16) => format!("0xH{:04X}", random.below(0x7c01) | random.below(2) << 15),
            (true, bits) => {
                let drawn = random.value(rulec_dsl::Type::float(bits), &[]).to_u64().unwrap_or(0);
                let value = if bits == 32 { f32::from_bits(drawn as u32).into() } else { f64::from_bits(drawn) };
                format!("0x{:016X}", if value.is_nan() { f64::NAN } else { value }.to_bits())
            }
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (Some(lanes), ..) => write!(out, "<{lanes} x {}>", self.lane()),
            (_, false, bits) => write!(out, "i{bits}"),
            (_, _, 16) => out.write_str("half"),
            (_, _, 32) => out.write_str("float"),
            _ => out.write_str("double"),
        }
    }
}

/// What a phi, an argument or a variable can hold.
#[derive(Clone)]
pub enum Shape {
    Plain(Type),
    Array(u32, Box<Shape>),
    Struct(Vec<Shape>),
}

impl Shape {
    pub fn random(random: &mut Random, types: &[Type], depth: u32) -> Shape {
        let count = 1 + random.below(4);
        match random.below(12) {
            0 if depth > 0 => Shape::Array(count, Shape::random(random, types, depth - 1).into()),
            1 if depth > 0 => Shape::Struct((0..count).map(|_| Shape::random(random, types, depth - 1)).collect()),
            _ => Shape::Plain(random.choose(types)),
        }
    }

    pub fn members(&self) -> Vec<Shape> {
        match self {
            Shape::Plain(_) => Vec::new(),
            Shape::Array(count, element) => vec![(**element).clone(); *count as usize],
            Shape::Struct(members) => members.clone(),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shape::Plain(ty) => ty.fmt(out),
            Shape::Array(count, element) => write!(out, "[{count} x {element}]"),
            Shape::Struct(members) => {
                write!(out, "{{{}}}", members.iter().map(Shape::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
