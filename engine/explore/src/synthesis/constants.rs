//! The constants that a search offers to instructions: a few common ones, and what those of the pattern suggest.

use super::goal::Goal;
use rulec_dsl::{Bits, Primitive};
use rulec_verify::solver::{Term, Terms};

/// A constant this narrow is tried at every value.
const NARROW_BITS: u32 = 4;
/// A constant with no more runs of equal bits than this suggests a shift to the start of each.
const FEW_RUNS: usize = 8;

/// A value, and how a rule writes it.
pub type Constant<'t> = (Term<'t>, String);

/// `named` are the pattern's own constants, as variables.
pub fn candidates<'t>(terms: &'t Terms, goal: &Goal, named: &[Constant<'t>], width: u32) -> Vec<Constant<'t>> {
    let numbers = if width <= NARROW_BITS { (0..1 << width).collect() } else { numbers(goal) };
    let literals = numbers.into_iter().map(|number| (terms.number(width, number), spell(width, number)));
    let derived = named.iter().flat_map(derived).map(|(term, text)| match term.width() == width {
        true => (term, text),
        false => {
            (term.resize(width), format!("{}({text}, {width})", if term.width() < width { "zext" } else { "trunc" }))
        }
    });
    let mut all: Vec<Constant> = Vec::new();
    for constant in derived.chain(literals) {
        if all.iter().all(|(known, _)| *known != constant.0) {
            all.push(constant);
        }
    }
    all
}

fn spell(width: u32, number: i64) -> String {
    let bits = Bits::from_signed(width, number);
    match (bits.to_i64(), bits.to_u64()) {
        (_, Some(small)) if width <= NARROW_BITS => small.to_string(),
        (Some(small @ -4096..=4096), _) => small.to_string(),
        (_, Some(large)) if i64::try_from(large).is_ok() => format!("{large:#x}"),
        _ => number.to_string(),
    }
}

fn numbers(goal: &Goal) -> Vec<i64> {
    let mut all = vec![0, 1, -1, 2, 3];
    all.extend(goal.types.iter().filter(|ty| ty.bits > 1).flat_map(|ty| [ty.bits.into(), i64::from(ty.bits) - 1]));
    let width = i64::from(goal.types[0].bits);
    let mut amounts: Vec<i64> = Vec::new();
    for literal in goal.literals.iter().flatten() {
        let Some(c) = literal.to_i64() else { continue };
        let changes = (1..literal.width().min(64)).filter(|bit| (c >> bit ^ c >> (bit - 1)) & 1 == 1);
        let changes: Vec<i64> = changes.map(i64::from).collect();
        all.extend([
            c,
            c.wrapping_neg(),
            !c,
            c.wrapping_sub(1),
            c.wrapping_add(1),
            c.unbounded_shr(c.trailing_zeros()),
        ]);
        if (1..width).contains(&c) {
            amounts.push(c);
            all.extend([1 << c.min(62), (1 << c.min(62)) - 1]);
        } else {
            all.extend([c & 0xffff, c >> 16 & 0xffff, c << 52 >> 52, c.wrapping_sub(c << 52 >> 52)]);
        }
        if changes.len() <= FEW_RUNS {
            all.extend(
                changes.windows(2).map(|run| run[1] - run[0]).chain(changes.iter().flat_map(|&at| [at, width - at])),
            );
        }
    }
    all.extend(
        amounts.iter().flat_map(|a| amounts.iter().flat_map(move |b| [(a - b).abs(), a + b]).chain([width - a])),
    );
    all
}

fn derived<'t>((c, name): &Constant<'t>) -> Vec<Constant<'t>> {
    let (c, width) = (*c, c.width());
    let count = |primitive| c.terms().apply(primitive, &[c]);
    vec![
        (c, name.clone()),
        (-c, format!("-{name}")),
        (!c, format!("~{name}")),
        (c - c.like(1), format!("{name} - 1")),
        (c + c.like(1), format!("{name} + 1")),
        (c.like(width.into()) - c, format!("{width} - {name}")),
        (count(Primitive::TrailingZeros), format!("ctz({name})")),
        (count(Primitive::LeadingZeros), format!("clz({name})")),
        (count(Primitive::CountOnes), format!("popcount({name})")),
        (c.terms().apply(Primitive::TrailingZeros, &[c - c.like(1)]), format!("ctz({name} - 1)")),
        (c.terms().apply(Primitive::TrailingZeros, &[c + c.like(1)]), format!("ctz({name} + 1)")),
    ]
}
