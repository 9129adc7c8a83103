//! Random expressions of a given type, made from the forms in `random/expressions.txt`.

use super::function::Writer;
use super::types::{Choose, Type};
use crate::tools::repository;
use rulec_dsl::Bits;
use rulec_verify::random::Random;
use std::collections::HashMap;
use std::sync::LazyLock;

/// The most bits of a type that a form may bring in.
const LARGEST: u32 = 1024;

struct Form {
    weight: u32,
    kinds: Vec<String>,
    lines: Vec<String>,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let text = std::fs::read_to_string(repository("tests/random/expressions.txt")).expect("the forms are readable");
    let (mut lines, mut forms) =
        (text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).peekable(), Vec::new());
    while let Some((weight, kinds)) = lines.next().and_then(|heading| heading.split_once(' ')) {
        let body = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
        forms.push(Form {
            weight: weight.parse().expect("a heading starts with a weight"),
            kinds: kinds.split(' ').map(str::to_owned).collect(),
            lines: body.map(|line| line.trim().to_owned()).collect(),
        });
    }
    forms
});

fn is_of_kind(ty: Type, kind: &str) -> bool {
    match kind {
        "integer" => !ty.is_float,
        "number" => !ty.is_float && ty.bits > 1,
        "condition" => ty.bits == 1,
        "halfwords" => !ty.is_float && ty.bits.is_multiple_of(16),
        "float" => ty.is_float,
        "singles" => ty.is_float && ty.bits >= 32,
        "scalar" => ty.lanes.is_none(),
        "vector" => ty.lanes.is_some(),
        _ => kind.split_once('-').map(|(first, rest)| is_of_kind(ty, first) && is_of_kind(ty, rest)).expect("a kind"),
    }
}

/// Replaces each choice in brackets by one of its alternatives.
fn decide(random: &mut Random, text: &str) -> String {
    let shared = random.number() as usize;
    let mut parts = text.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.filter_map(|part| part.split_once(']')).fold(first, |decided, (choice, rest)| {
        let alternatives: Vec<_> = choice.trim_start_matches('=').split('|').collect();
        let position = if choice.starts_with('=') { shared } else { random.number() as usize };
        decided + alternatives[position % alternatives.len()] + rest
    })
}

/// A mask that takes lanes from two vectors: at random, or in one of the patterns that targets have instructions for.
fn mask(random: &mut Random, length: u32, source: u32) -> String {
    let (style, start, stride) = (random.below(7), random.below(2 * source), random.below(5));
    let start = if random.one_in(2) { start % 2 } else { start };
    let lane = |index: u32| {
        let regular = [
            start + index,
            start + index * stride,
            start * length / 2 + index / 2 + index % 2 * source,
            start + index / 2 * 2 + index % 2 * source,
            index ^ ((1 << stride) - 1),
            index + random.below(2) * source,
        ];
        let lane = regular.get(style as usize).copied().unwrap_or_else(|| random.below(2 * source));
        format!("i32 {}", lane % (2 * source))
    };
    format!("<{length} x i32> <{}>", (0..length).map(lane).collect::<Vec<_>>().join(", "))
}

/// Neither zero nor minus one, which can trap.
fn divisor(random: &mut Random, bits: u32) -> String {
    let drawn = random.integer(bits);
    if drawn.is_zero() || drawn.count_ones() == bits { "1".to_owned() } else { drawn.to_string() }
}

impl Writer<'_> {
    /// What a letter of a form stands for, if the result allows any such type.
    fn related(&mut self, letter: char, ty: Type) -> Option<Type> {
        let is_float = letter == 'F' || ty.is_float && matches!(letter, 'N' | 'W');
        let mut scalars: Vec<_> = (0..4).map(|_| self.random.choose(&self.types).lane()).collect();
        scalars.extend((0..8).map(|_| Type::random_scalar(&mut self.random, is_float)));
        let mut alike = scalars.iter().filter(|it| it.is_float == is_float).map(|&it| Type { lanes: ty.lanes, ..it });
        let total = ty.bits * ty.length();
        let related = match letter {
            'T' => return Some(ty),
            'B' => ty.with_integers(1),
            // llc cannot convert between floats and wider integers.
            'F' if ty.bits > 128 => return None,
            'I' if ty.is_float => alike.find(|other| other.bits <= 128)?,
            'I' | 'F' => alike.next()?,
            'N' => alike.find(|other| other.bits < ty.bits)?,
            'W' => alike.find(|other| other.bits > ty.bits)?,
            'D' => ty.with_integers(2 * ty.bits),
            'S' => ty.with_integers(ty.bits),
            'C' => {
                let bits = self.random.choose(&[1, 8, 8, 16, 32, 64, total, total]);
                let lanes = Some(total / bits).filter(|&lanes| lanes > 1);
                (total.is_multiple_of(bits) && total / bits <= 32).then_some(Type { is_float: false, bits, lanes })?
            }
            'E' => ty.lane(),
            'V' => {
                let known = self.types.iter().find(|other| other.lanes.is_some() && other.lane() == ty.lane()).copied();
                let is_wanted = self.types.iter().any(|other| other.lanes.is_some());
                known.filter(|_| self.random.one_in(2)).or(is_wanted.then(|| ty.random_vector(&mut self.random)))?
            }
            'K' => Type::CONDITION,
            'X' => Type::integer(self.random.choose(&[8, 32, 64])),
            _ => panic!("no type is called {letter}"),
        };
        (related.bits * related.length() <= LARGEST && related.bits <= 256).then_some(related)
    }

    fn word(&mut self, ty: Type, word: &str, result: Type, depth: u32) -> String {
        if let Ok(number) = word.parse() {
            return ty.number(number);
        }
        let (random, bits) = (&mut self.random, ty.bits);
        match word.trim_end_matches(char::is_numeric) {
            "" => ty.to_string(),
            "any" => ty.any(random),
            "amount" => ty.constant(random, |random| Bits::new(bits, random.below(bits).into()).to_string()),
            "divisor" => ty.constant(random, |random| divisor(random, bits)),
            "bits" => ty.number(bits.into()),
            "half" => ty.number((bits / 2).into()),
            "min" => ty.splat(Bits::new(1, 1).concat(&Bits::new(bits, 0)).slice(1, bits)),
            "max" => ty.splat(Bits::from_signed(bits, -1).slice(1, bits)),
            "lanes" => ty.length().to_string(),
            "lane" => random.below(ty.length()).to_string(),
            "mask" => mask(random, result.length(), ty.length()),
            _ => self.expression(ty, depth - 1),
        }
    }

    /// Writes a form out, unless it needs a type that does not exist.
    fn apply(&mut self, form: &Form, ty: Type, depth: u32) -> Option<String> {
        let text = decide(&mut self.random, &form.lines.join("\n")).replace('%', &format!("{}.", self.name()));
        let (mut parts, mut types, mut words) = (text.split('$'), HashMap::new(), HashMap::new());
        let mut written = parts.next()?.to_owned();
        for letter in parts.clone().filter_map(|part| part.chars().next()) {
            let related = types.get(&letter).copied().or_else(|| self.related(letter, ty))?;
            types.insert(letter, related);
        }
        for part in parts {
            let end = part.find(|it: char| !it.is_alphanumeric() && !".-".contains(it)).unwrap_or(part.len());
            let (own, word) = (types[&part.chars().next()?], part[1..end].trim_start_matches('.'));
            written += words.entry(&part[..end]).or_insert_with(|| self.word(own, word, ty, depth));
            written += &part[end..];
        }
        let (earlier, last) = written.rsplit_once('\n').unwrap_or(("", &written));
        earlier.lines().for_each(|line| self.line(line));
        Some(self.define(last))
    }

    /// A value of a type. What it draws leaves later choices as they are, so a program keeps its shape as it shrinks.
    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        let own = Random(self.random.number());
        let later = std::mem::replace(&mut self.random, own);
        let value = if depth == 0 || self.random.one_in(4) { self.leaf(ty) } else { self.compound(ty, depth) };
        self.random = later;
        value
    }

    fn compound(&mut self, ty: Type, depth: u32) -> String {
        let suited = FORMS.iter().filter(|form| form.kinds.iter().any(|kind| is_of_kind(ty, kind)));
        let weighted: Vec<_> = suited.flat_map(|form| std::iter::repeat_n(form, form.weight as usize)).collect();
        loop {
            let form = self.random.choose(&weighted);
            if let Some(value) = self.apply(form, ty, depth) {
                return value;
            }
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let known: Vec<_> = self.scope.values.iter().rev().filter(|value| value.0 == ty).collect();
        let reach = self.random.choose(&[2, 6, 64]).min(known.len() as u32);
        match (self.random.below(12), known.get(self.random.below(reach) as usize)) {
            (0, _) => ty.any(&mut self.random),
            (1..8, Some(value)) => value.1.clone(),
            _ => self.load(ty),
        }
    }
}
