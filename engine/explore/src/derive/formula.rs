//! The expressions over a pattern's constants that a derived rule may compute with and test.
//!
//! Each is a text with `A` and `B` for constants, and a quick function of the same value that picks candidates. Only the
//! text reaches the rule and its proof.

use crate::tape::{mask, signed};

/// Takes two constants and their width.
type Function = fn(u128, u128, u32) -> u128;
type Test = fn(u128, u128, u32) -> bool;

fn ctz(a: u128, width: u32) -> u128 {
    a.trailing_zeros().min(width).into()
}

fn clz(a: u128, width: u32) -> u128 {
    ((a & mask(width)).leading_zeros() - (128 - width)).into()
}

fn popcount(a: u128, width: u32) -> u128 {
    (a & mask(width)).count_ones().into()
}

fn shl(a: u128, n: u128, width: u32) -> u128 {
    a.unbounded_shl(n.min(128) as u32) & mask(width)
}

fn shr(a: u128, n: u128, width: u32) -> u128 {
    (a & mask(width)).unbounded_shr(n.min(128) as u32)
}

fn is_low_mask(a: u128, width: u32) -> bool {
    a & mask(width) != 0 && a & a.wrapping_add(1) & mask(width) == 0
}

fn is_run(a: u128, width: u32) -> bool {
    is_low_mask(shr(a, ctz(a, width), width), width)
}

/// From the likeliest.
const FUNCTIONS: &[(&str, Function)] = &[
    ("A", |a, _, _| a),
    ("-A", |a, _, _| a.wrapping_neg()),
    ("~A", |a, _, _| !a),
    ("ctz(A)", |a, _, w| ctz(a, w)),
    ("clz(A)", |a, _, w| clz(a, w)),
    ("popcount(A)", |a, _, w| popcount(a, w)),
    ("width(A) - A", |a, _, w| u128::from(w).wrapping_sub(a)),
    ("A + 1", |a, _, _| a.wrapping_add(1)),
    ("A - 1", |a, _, _| a.wrapping_sub(1)),
    ("1 - A", |a, _, _| 1u128.wrapping_sub(a)),
    ("A & width(A) - 1", |a, _, w| a & u128::from(w - 1)),
    ("-A & width(A) - 1", |a, _, w| a.wrapping_neg() & u128::from(w - 1)),
    ("A - B", |a, b, _| a.wrapping_sub(b)),
    ("A + B", |a, b, _| a.wrapping_add(b)),
    ("clz(A) - B", |a, b, w| clz(a, w).wrapping_sub(b)),
    ("clz(A) + B", |a, b, w| clz(a, w).wrapping_add(b)),
    ("popcount(A >>u B)", |a, b, w| popcount(shr(a, b, w), w)),
    ("A >>u B", shr),
    ("A << B", shl),
    ("ctz(~A)", |a, _, w| ctz(!a, w)),
    ("popcount(~A)", |a, _, w| popcount(!a, w)),
    ("ctz(A - 1)", |a, _, w| ctz(a.wrapping_sub(1), w)),
    ("1 << A", |a, _, w| shl(1, a, w)),
    ("-1 << A", |a, _, w| shl(u128::MAX, a, w)),
    ("-1 >>u A", |a, _, w| shr(u128::MAX, a, w)),
    ("A & 0xffff", |a, _, _| a & 0xffff),
    ("A >>u 16", |a, _, _| a >> 16),
    ("A & ~0xffff", |a, _, _| a & !0xffff),
    ("A & 0xfff", |a, _, _| a & 0xfff),
    ("A & ~0xfff", |a, _, _| a & !0xfff),
    ("(A & 0xfff ^ 0x800) - 0x800", |a, _, _| (a & 0xfff ^ 0x800).wrapping_sub(0x800)),
    ("A + 0x800 & ~0xfff", |a, _, _| a.wrapping_add(0x800) & !0xfff),
];

const TESTS: &[(&str, Test)] = &[
    ("A <u width(A)", |a, _, w| a < w.into()),
    ("is_low_mask(A)", |a, _, w| is_low_mask(a, w)),
    ("is_low_mask(~A)", |a, _, w| is_low_mask(!a, w)),
    ("is_pow2(A)", |a, _, _| a.is_power_of_two()),
    ("is_run(A)", |a, _, w| is_run(a, w)),
    ("is_run(~A)", |a, _, w| is_run(!a, w)),
    ("is_pow2(A - 1)", |a, _, w| (a.wrapping_sub(1) & mask(w)).is_power_of_two()),
    ("A != 0", |a, _, _| a != 0),
    ("A != -1", |a, _, w| a != mask(w)),
    ("A << 1 != 0", |a, _, w| shl(a, 1, w) != 0),
    ("~A << 1 != 0", |a, _, w| shl(!a, 1, w) != 0),
    ("A - 1 << 1 != 0", |a, _, w| shl(a.wrapping_sub(1), 1, w) != 0),
    ("A >=s 0", |a, _, w| signed(a, w) >= 0),
    ("A <s 0", |a, _, w| signed(a, w) < 0),
    ("A >>u 31 == 0", |a, _, _| a >> 31 == 0),
    ("A >>u 32 == 0", |a, _, _| a >> 32 == 0),
    ("A <u B", |a, b, _| a < b),
    ("A <=u B", |a, b, _| a <= b),
    ("B <=u clz(A)", |a, b, w| b <= clz(a, w)),
    ("B <=u ctz(A)", |a, b, w| b <= ctz(a, w)),
    ("is_low_mask(A >>u B)", |a, b, w| is_low_mask(shr(a, b, w), w)),
    ("~A << B == 0", |a, b, w| shl(!a, b, w) == 0),
    ("A & B == 0", |a, b, _| a & b == 0),
];

/// The width and the value of each constant of a pattern.
pub type Examples = [(u32, u128)];

/// The constants that a text can take as `A` and `B`.
fn operands(text: &str, examples: &Examples) -> Vec<(usize, usize)> {
    let pairs = (0..examples.len()).flat_map(|a| (0..examples.len()).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| if text.contains('B') { a != b && examples[a].0 == examples[b].0 } else { a == b }).collect()
}

fn fill(text: &str, (a, b): (usize, usize), names: &[String]) -> String {
    text.replace('A', &names[a]).replace('B', &names[b])
}

pub fn spell_number(width: u32, value: u128) -> String {
    match signed(value, width) {
        _ if width < 8 => value.to_string(),
        small @ -4096..=254 => small.to_string(),
        negative @ -0x1_0000_0000..0 if width > 32 => format!("-{:#x}", -negative),
        _ => format!("{value:#x}"),
    }
}

/// A way to compute a constant of a rule's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Formula {
    /// `None` for the number itself.
    function: Option<usize>,
    operands: (usize, usize),
    /// The width that it is computed at, the width that it is then given, and whether that extends its sign.
    widths: (u32, u32),
    is_signed: bool,
    /// Its value for the examples.
    example: u128,
}

impl Formula {
    fn all(examples: &Examples, width: u32) -> Vec<Formula> {
        let values: Vec<u128> = examples.iter().map(|(_, value)| *value).collect();
        let mut all = Vec::new();
        for (index, (text, _)) in FUNCTIONS.iter().enumerate() {
            for operands in operands(text, examples) {
                let widths = (examples[operands.0].0, width);
                for is_signed in [false, true].into_iter().take(1 + usize::from(widths.0 < width)) {
                    let formula = Formula { function: Some(index), operands, widths, is_signed, example: 0 };
                    all.push(Formula { example: formula.value(&values), ..formula });
                }
            }
        }
        all
    }

    /// A number itself, and the formulas that give it for the examples.
    pub fn giving(examples: &Examples, (width, example): (u32, u128)) -> Vec<Formula> {
        let number = Formula { function: None, operands: (0, 0), widths: (width, width), is_signed: false, example };
        [number]
            .into_iter()
            .chain(Formula::all(examples, width).into_iter().filter(|own| own.example == example))
            .collect()
    }

    /// The numbers that formulas give for the examples, from the likeliest.
    pub fn numbers(examples: &Examples) -> Vec<i128> {
        Formula::all(examples, 128).iter().map(|formula| formula.example as i128).collect()
    }

    pub fn value(&self, constants: &[u128]) -> u128 {
        let (Some(function), (a, b), (from, to)) = (self.function, self.operands, self.widths) else {
            return self.example;
        };
        let value = FUNCTIONS[function].1(constants[a], constants[b], from) & mask(from);
        (if self.is_signed { signed(value, from) as u128 } else { value }) & mask(to)
    }

    /// The constants that it reads.
    pub fn reads(&self) -> Vec<usize> {
        self.function.map_or(Vec::new(), |_| vec![self.operands.0, self.operands.1])
    }

    /// The same as a plain number.
    pub fn fixed(self) -> Formula {
        Formula { function: None, ..self }
    }

    pub fn spell(&self, names: &[String]) -> String {
        let (from, to) = self.widths;
        let Some(function) = self.function else { return spell_number(to, self.example) };
        let text = fill(FUNCTIONS[function].0, self.operands, names);
        match from.cmp(&to) {
            std::cmp::Ordering::Equal => text,
            std::cmp::Ordering::Greater => format!("trunc({text}, {to})"),
            std::cmp::Ordering::Less => format!("{}ext({text}, {to})", if self.is_signed { 's' } else { 'z' }),
        }
    }
}

/// One part of a guard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Test(usize, (usize, usize), u32),
    /// A constant is a formula of the others, or a number.
    Equals(usize, Formula),
    /// A constant is at least its example, as an alignment must be.
    AtLeast(usize, u32, u128),
    /// A constant has the bits of its example, as the mask of a shift's amount must.
    Covers(usize, u32, u128),
}

impl Condition {
    /// All that hold for the examples, from the simplest.
    pub fn all(examples: &Examples) -> Vec<Condition> {
        let values: Vec<u128> = examples.iter().map(|(_, value)| *value).collect();
        let tests = TESTS.iter().enumerate().flat_map(|(index, (text, _))| {
            operands(text, examples).into_iter().map(move |pair| Condition::Test(index, pair, examples[pair.0].0))
        });
        let mut all: Vec<_> = tests.filter(|test| test.holds(&values)).collect();
        for (index, &(width, value)) in examples.iter().enumerate() {
            let formulas = Formula::giving(examples, (width, value)).into_iter();
            all.extend(formulas.filter(|own| !own.reads().contains(&index)).map(|own| Condition::Equals(index, own)));
            all.extend(value.is_power_of_two().then_some(Condition::AtLeast(index, width, value)));
            all.extend(is_low_mask(value, width).then_some(Condition::Covers(index, width, value)));
        }
        all
    }

    pub fn holds(&self, constants: &[u128]) -> bool {
        match *self {
            Condition::Test(index, (a, b), width) => TESTS[index].1(constants[a], constants[b], width),
            Condition::Equals(a, formula) => constants[a] == formula.value(constants),
            Condition::AtLeast(a, _, least) => constants[a] >= least,
            Condition::Covers(a, _, bits) => constants[a] & bits == bits,
        }
    }

    /// The constant that it leaves only one value.
    pub fn pins(&self) -> Option<usize> {
        if let Condition::Equals(a, Formula { function: None, .. }) = *self { Some(a) } else { None }
    }

    pub fn reads(&self) -> Vec<usize> {
        match *self {
            Condition::Test(_, (a, b), _) => vec![a, b],
            Condition::Equals(a, formula) => [vec![a], formula.reads()].concat(),
            Condition::AtLeast(a, ..) | Condition::Covers(a, ..) => vec![a],
        }
    }

    pub fn spell(&self, names: &[String]) -> String {
        match *self {
            Condition::Test(index, pair, _) => fill(TESTS[index].0, pair, names),
            Condition::Equals(a, formula) => format!("{} == {}", names[a], formula.spell(names)),
            Condition::AtLeast(a, width, least) => format!("{} >=u {}", names[a], spell_number(width, least)),
            Condition::Covers(a, width, bits) => format!("{} & {1} == {1}", names[a], spell_number(width, bits)),
        }
    }
}
