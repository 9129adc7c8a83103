//! How programs write things: the shapes that optimisers leave, which a meaning need not have.

use super::pattern::Pattern;
use crate::tape::mask;
use rulec_dsl::{Kind, Library, Rounding, Type};

const IDIOMS: &str = include_str!("idioms.txt");
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"];

/// The patterns of `idioms.txt` at the machine's types, each with the name of its section.
pub fn listed(library: &Library) -> Vec<(&'static str, String)> {
    let legal = |wanted: fn(Type) -> bool| {
        library.machine.legal_types().filter(|(ty, _)| wanted(*ty)).map(|(ty, _)| ty.to_string()).collect::<Vec<_>>()
    };
    let words = |words: &[&str]| words.iter().map(|word| word.to_string()).collect::<Vec<_>>();
    let variables = [
        ("$T", legal(|ty| ty.kind == Kind::Int && ty.lanes == 1)),
        ("$F", legal(|ty| ty.kind == Kind::Float && ty.lanes == 1)),
        ("$V", legal(|ty| ty.kind == Kind::Int && ty.lanes > 1)),
        ("$N", words(&["i8", "i16", "i32"])),
        ("$P", words(&INTEGER_PREDICATES)),
        ("$Q", words(&FLOAT_PREDICATES)),
    ];
    let (mut section, mut all) = ("", Vec::new());
    for line in IDIOMS.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if let Some(name) = line.strip_suffix(':') {
            section = name;
            continue;
        }
        let mut texts = alternatives(line);
        for (name, values) in variables.iter().filter(|(name, _)| line.contains(name)) {
            texts = values.iter().flat_map(|value| texts.iter().map(move |text| text.replace(name, value))).collect();
        }
        all.extend(texts.into_iter().map(|text| (section, text)));
    }
    all
}

/// Each way to take one word from every `{a b}`.
fn alternatives(line: &str) -> Vec<String> {
    let Some((before, (words, after))) =
        line.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![line.to_owned()];
    };
    words.split(' ').flat_map(|word| alternatives(&format!("{before}{word}{after}"))).collect()
}

pub fn rounding_name(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Down => "floor",
        Rounding::Up => "ceil",
        Rounding::TowardZero => "ftrunc",
        Rounding::NearestEven => "roundeven",
        Rounding::NearestAway => "round",
    }
}

/// The root of a pattern in LLVM's canonical form, given that its operands are.
pub fn as_front_ends_write(library: &Library, pattern: Pattern) -> Option<Pattern> {
    let (ty, name) = (pattern.ty(), library.operations[pattern.opcode()?].name.as_str());
    let apply = |name: &str, operands: Vec<Pattern>| Pattern::named(library, name, ty, operands);
    let constant = |value: u128| Pattern::constant(ty, value);
    // The first operand of an operation whose second is a constant, and that constant.
    let by_constant = |part: &Pattern, name: &str| {
        let [value, amount] = part.as_named(library, name)? else { return None };
        Some((value.clone(), amount.value()?))
    };
    let amount = pattern.operands().get(1).and_then(Pattern::value).filter(|amount| *amount < ty.bits.into());
    match (name, pattern.operands()) {
        ("add" | "sub" | "or" | "xor" | "shl" | "lshr" | "ashr", [value, Pattern::Literal(_, 0)]) => {
            Some(value.clone())
        }
        ("sub", [value, Pattern::Example(_, taken)]) => {
            apply("add", vec![value.clone(), constant(taken.wrapping_neg())])
        }
        (_, [first, second]) if first.value().is_some() && library.operations[pattern.opcode()?].commutative => {
            apply(name, vec![second.clone(), first.clone()])
        }
        ("lshr", [shifted, _])
            if let Some(((value, up), down)) = by_constant(shifted, "shl").zip(amount)
                && up < down =>
        {
            apply("and", vec![apply("lshr", vec![value, constant(down - up)])?, constant(mask(ty.bits) >> down)])
        }

        ("or", [first, second]) => {
            let parts = |left, right| by_constant(left, "shl").zip(by_constant(right, "lshr"));
            match parts(first, second).or_else(|| parts(second, first)) {
                Some(((high, up), (low, down))) if up.checked_add(down) == Some(ty.bits.into()) => {
                    apply("fshl", vec![high, low, constant(up)])
                }
                _ => Some(pattern),
            }
        }
        ("select", [condition, then, otherwise])
            if let Some([Pattern::Member(less), a, b]) = condition.as_named(library, "icmp") =>
        {
            let sign = library.atoms[*less].strip_suffix("lt");
            match sign.zip([(a, b), (b, a)].iter().position(|order| *order == (then, otherwise))) {
                Some((sign, order)) => apply(&format!("{sign}{}", ["min", "max"][order]), vec![a.clone(), b.clone()]),
                None => Some(pattern),
            }
        }
        _ => Some(pattern),
    }
}

/// An optimiser masks after it shifts, but the scaling of an index comes later than that.
fn masked_last(library: &Library, pattern: &Pattern) -> Option<Pattern> {
    let Pattern::Apply { opcode, flags, ty, ref operands } = *pattern else { return Some(pattern.clone()) };
    if let Some([masked, by @ Pattern::Example(_, up)]) = pattern.as_named(library, "shl")
        && let Some([value, Pattern::Example(_, kept)]) = masked.as_named(library, "and")
    {
        let shifted = Pattern::named(library, "shl", ty, vec![value.clone(), by.clone()])?;
        return Pattern::named(
            library,
            "and",
            ty,
            vec![shifted, Pattern::constant(ty, kept.unbounded_shl(*up as u32))],
        );
    }
    let operands = operands.iter().map(|operand| masked_last(library, operand)).collect::<Option<_>>()?;
    Some(Pattern::Apply { opcode, flags, ty, operands })
}

/// Other ways in which programs write a pattern.
pub fn variations(library: &Library, pattern: &Pattern) -> Vec<Pattern> {
    let masked = masked_last(library, pattern).filter(|masked| masked != pattern);
    masked.into_iter().chain(other_roots(library, pattern)).collect()
}

fn other_roots(library: &Library, pattern: &Pattern) -> Vec<Pattern> {
    let Pattern::Apply { opcode, ty, ref operands, .. } = *pattern else { return Vec::new() };
    let renamed = |name: &str, flag: &str| {
        let opcode = library.opcode(name)?;
        Some(Pattern::Apply { opcode, flags: library.operations[opcode].flag(flag), ty, operands: operands.clone() })
    };
    match (library.operations[opcode].name.as_str(), &operands[..]) {
        ("add", [_, Pattern::Example(..)]) => Vec::from_iter(renamed("or", "disjoint")),
        ("add", parts) if parts.iter().any(|part| part.as_named(library, "shl").is_some()) => {
            Vec::from_iter(renamed("or", "disjoint"))
        }
        ("fma", _) => Vec::from_iter(renamed("fmuladd", "")),
        ("fshl", [high, low, Pattern::Example(_, up)]) => {
            let down = Pattern::constant(ty, u128::from(ty.bits).wrapping_sub(*up));
            Vec::from_iter(Pattern::named(library, "fshr", ty, vec![high.clone(), low.clone(), down]))
        }
        _ => Vec::new(),
    }
}
