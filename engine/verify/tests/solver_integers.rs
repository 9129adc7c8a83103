//! Holds the reasoning about whole numbers to the evaluator: it must never refute a formula that has a solution.
//! It is called on its own, since the solver would find most solutions first. `PROPTEST_CASES` asks for more seeds.

use rulec_dsl::{Bits, Primitive};
use rulec_verify::random::Random;
use rulec_verify::solver::{Model, Term, Terms, is_refuted_over_integers};

fn is_refuted(formula: Term) -> bool {
    is_refuted_over_integers(formula, 10_000, &mut 0)
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().expect("a number of cases"))
}

/// Tries every value of every variable.
fn has_solution(formula: Term) -> bool {
    let variables = formula.variables();
    (0..1i64 << variables.iter().map(|variable| variable.width()).sum::<u32>()).any(|mut digits| {
        let mut model = Model::default();
        for variable in &variables {
            model.set(*variable, Bits::from_signed(variable.width(), digits));
            digits >>= variable.width();
        }
        model.holds(formula)
    })
}

fn signed_quotient<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.binary(Primitive::SignedDivide, b)
}

fn signed_remainder<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.binary(Primitive::SignedRemainder, b)
}

fn product<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.resize(2 * a.width()) * b.resize(2 * a.width())
}

fn signed_product<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.resize_signed(2 * a.width()) * b.resize_signed(2 * a.width())
}

fn upper_half(whole: Term<'_>) -> Term<'_> {
    whole.slice(whole.width() / 2, whole.width() / 2)
}

fn count(end: Primitive, value: Term<'_>) -> Term<'_> {
    value.terms().apply(end, &[value])
}

/// Makes terms of one width, each from earlier ones, so that they have much in common.
struct Generator<'t> {
    random: Random,
    made: Vec<Term<'t>>,
}

impl<'t> Generator<'t> {
    fn new(terms: &'t Terms, seed: u64, width: u32) -> Generator<'t> {
        let mut generator = Generator { random: Random(seed), made: Vec::new() };
        for _ in 0..2 + generator.random.below(2) {
            generator.made.push(terms.variable(width));
        }
        for _ in 0..1 + generator.random.below(5) {
            let term = generator.term();
            generator.made.push(term);
        }
        generator
    }

    fn earlier(&mut self) -> Term<'t> {
        *self.random.pick(&self.made).expect("a variable")
    }

    fn operand(&mut self) -> Term<'t> {
        let term = self.earlier();
        if self.random.one_in(4) { term.terms().constant(self.random.integer(term.width())) } else { term }
    }

    fn term(&mut self) -> Term<'t> {
        let (a, b) = (self.earlier(), self.operand());
        let (width, ones) = (a.width(), a.like(-1));
        let (leading, trailing) = (count(Primitive::LeadingZeros, b), count(Primitive::TrailingZeros, b));
        let amounts = [b, b % a.like(width.into()), leading, trailing, a.like((width - 1).into()) - leading];
        let amount = *self.random.pick(&amounts).expect("an amount");
        let masks = [b, !b, ones << amount, ones >> amount, !(ones << amount), (a.like(1) << amount) + ones];
        let mask = *self.random.pick(&masks).expect("a mask");
        match self.random.below(24) {
            0 | 1 => a + b,
            2 => a - b,
            3..6 => a * b,
            6 | 7 => a / b,
            8 => a % b,
            9 => signed_quotient(a, b),
            10 => signed_remainder(a, b),
            11 => upper_half(product(a, b)),
            12 => upper_half(signed_product(a, b)),
            13 => a << amount,
            14 => a >> amount,
            15 => a.binary(Primitive::SignedShiftRight, amount),
            16 | 17 => a & mask,
            18 => a | mask,
            19 => a ^ mask,
            20 => amount + count(Primitive::LeadingZeros, a),
            21 => a.slice(0, 1 + self.random.below(width)).resize_signed(width),
            22 => self.comparison().resize(width),
            _ => self.comparison().select(a, b),
        }
    }

    fn comparison(&mut self) -> Term<'t> {
        let (a, b) = (self.earlier(), self.operand());
        match self.random.below(7) {
            0 | 1 => a.equals(b),
            2 | 3 => a.below(b),
            4 => a.less(b),
            5 => (a & b).is_zero(),
            _ => upper_half(product(a, b)).is_zero(),
        }
    }

    fn condition(&mut self) -> Term<'t> {
        let first = self.comparison();
        let condition = match self.random.below(8) {
            0 => first | self.comparison(),
            1 => first ^ self.comparison(),
            _ => first,
        };
        if self.random.one_in(2) { !condition } else { condition }
    }
}

#[test]
fn only_what_has_no_solution_is_refuted() {
    let (mut impossible, mut refuted) = (0, 0);
    for seed in seeds(1500) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 2 + seed as u32 % 3);
        // The formula before the last condition that makes it impossible has few solutions, which are easily lost.
        let mut formula = terms.truth(true);
        for _ in 0..6 {
            formula = formula & generator.condition();
            if has_solution(formula) {
                assert!(!is_refuted(formula), "seed {seed}: {formula:?}");
            } else {
                impossible += u32::from(!formula.is(0));
                refuted += u32::from(!formula.is(0) && is_refuted(formula));
                break;
            }
        }
    }
    assert!(10 * refuted > 7 * impossible, "only {refuted} of {impossible} are refuted");
}

#[test]
fn a_solution_on_the_edge_of_wide_conditions_is_kept() {
    for seed in seeds(1500) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, [6, 8, 13, 32, 64][seed as usize % 5]);
        let (mut model, mut hints) = (Model::default(), Vec::new());
        for variable in generator.made.iter().filter(|term| term.is_variable()) {
            hints.push(generator.random.bits(variable.width(), &hints));
            model.set(*variable, hints[hints.len() - 1].clone());
        }
        let conditions = (0..3 + seed % 5).map(|_| {
            let (term, condition) = (generator.earlier(), generator.condition());
            let value = terms.constant(model.value(term));
            let edges = [term.equals(value), !term.below(value), !value.below(term), !term.less(value)];
            let held = if model.holds(condition) { condition } else { !condition };
            edges.get(generator.random.below(7) as usize).copied().unwrap_or(held)
        });
        let formula = terms.all(conditions);
        assert!(model.holds(formula) && !is_refuted(formula), "seed {seed}: {model:?}");
    }
}

/// Damages one place of a law, by its number. Each place is a value that may be off by one, or a condition that may be lost.
struct Damage {
    place: Option<u32>,
    step: i64,
    places: u32,
}

impl Damage {
    fn is_here(&mut self) -> bool {
        self.places += 1;
        self.place == Some(self.places - 1)
    }

    fn value<'t>(&mut self, value: Term<'t>) -> Term<'t> {
        if self.is_here() { value + value.like(self.step) } else { value }
    }

    fn guard<'t>(&mut self, guard: Term<'t>) -> Term<'t> {
        if self.is_here() { guard.like(1) } else { guard }
    }

    /// A signed operation, or its unsigned twin.
    fn signed<'t>(&mut self, signed: Term<'t>, unsigned: Term<'t>) -> Term<'t> {
        if self.is_here() { unsigned } else { signed }
    }

    fn fits<'t>(&mut self, a: Term<'t>, b: Term<'t>) -> Term<'t> {
        self.guard(upper_half(product(a, b)).is_zero())
    }

    fn fits_signed<'t>(&mut self, a: Term<'t>, b: Term<'t>) -> Term<'t> {
        self.guard(signed_product(a, b).equals((a * b).resize_signed(2 * a.width())))
    }

    /// That `m` times `d` exceeds two to the power `width + shift` by 1 to two to the power `shift + spare`.
    fn is_reciprocal<'t>(&mut self, m: Term<'t>, d: Term<'t>, shift: Term<'t>, spare: i64) -> Term<'t> {
        let roomy = |value: Term<'t>| value.resize(2 * d.width() + 2);
        let power = |more: i64| roomy(d).like(1) << (roomy(shift) + roomy(d).like(more));
        let excess = roomy(m) * roomy(d) - power(d.width().into());
        self.value(excess - excess.like(1)).below(self.value(power(spare)))
    }
}

/// The guard and the claim, in three variables.
type Law = for<'t> fn([Term<'t>; 3], &mut Damage) -> (Term<'t>, Term<'t>);

const LAWS: [(&str, Law); 14] = [
    ("a quotient below a bound", |[x, a, b], at| {
        (!a.is_zero() & at.fits(a, b), (x / a).below(at.value(b)).equals(x.below(at.value(a * b))))
    }),
    ("a signed quotient below a bound", |[x, a, b], at| {
        let guard = at.guard(a.like(0).less(a)) & at.value(b.like(0)).less(b) & at.fits_signed(a, b);
        (guard, at.signed(signed_quotient(x, a), x / a).less(b).equals(x.less(at.value(a * b))))
    }),
    ("two quotients", |[x, a, b], at| {
        (!a.is_zero() & !b.is_zero() & at.fits(a, b), (x / a / b).equals(at.value(x) / at.value(a * b)))
    }),
    ("two remainders", |[x, a, b], at| {
        (!a.is_zero() & !b.is_zero() & at.value(a % b).is_zero(), (x % a % b).equals(at.value(x) % b))
    }),
    ("a remainder", |[x, y, _], at| (!y.is_zero(), (x - at.value(x / y) * y).equals(at.value(x) % y))),
    ("a signed remainder", |[x, y, _], at| {
        (!y.is_zero(), (x - at.value(signed_quotient(x, y)) * y).equals(at.signed(signed_remainder(x, y), x % y)))
    }),
    ("a factor", |[x, y, _], at| (!y.is_zero() & at.fits(x, y), (at.value(x * y) / y).equals(x))),
    ("a signed factor", |[x, y, _], at| {
        (!y.is_zero() & at.fits_signed(x, y), at.signed(signed_quotient(x * y, y), x * y / y).equals(at.value(x)))
    }),
    ("a product that wraps", |[x, y, _], at| {
        (!x.is_zero(), at.value(x.like(-1) / x).below(y).equals(!upper_half(product(x, at.value(y))).is_zero()))
    }),
    ("a multiple of three", |[x, ..], at| {
        let third = x.like(-1) / x.like(3);
        let inverse = third + third + x.like(1);
        (x.terms().truth(true), at.value(x % x.like(3)).is_zero().equals(!at.value(third).below(x * at.value(inverse))))
    }),
    ("an exact quotient", |[x, d, m], at| {
        let odd = d >> count(Primitive::TrailingZeros, d);
        let guard = !d.is_zero() & at.guard((x % d).is_zero()) & (odd * m).equals(at.value(x.like(1)));
        (guard, (x / d).equals((x >> at.value(count(Primitive::TrailingZeros, d))) * m))
    }),
    ("a reciprocal", |[x, d, m], at| {
        let shift = d.like((d.width() - 1).into()) - count(Primitive::LeadingZeros, d);
        let guard = !d.is_zero() & at.is_reciprocal(m, d, shift, 0);
        (guard, (x / d).equals(upper_half(product(x, at.value(m))) >> at.value(shift)))
    }),
    ("a signed reciprocal", |[x, d, m], at| {
        let guard = d.like(0).less(d) & at.guard(m.like(0).less(m)) & at.is_reciprocal(m, d, d.like(0), 1);
        let rounded_down = upper_half(at.signed(signed_product(x, m), product(x, m)));
        (guard, signed_quotient(x, d).equals(rounded_down + at.value(x.sign().resize(x.width()))))
    }),
    ("leading zeros of factors", |[a, b, _], at| {
        let zeros = count(Primitive::LeadingZeros, a) + count(Primitive::LeadingZeros, b);
        (!zeros.below(at.value(a.like(a.width().into()))), upper_half(product(at.value(a), b)).is_zero())
    }),
];

/// A formula that holds where a law fails.
fn exception<'t>(terms: &'t Terms, law: Law, width: u32, damage: &mut Damage) -> Term<'t> {
    let (guard, claim) = law([(); 3].map(|()| terms.variable(width)), damage);
    guard & !claim
}

#[test]
fn laws_of_division_are_proved() {
    for (name, law) in LAWS {
        let (terms, mut whole) = (Terms::default(), Damage { place: None, step: 0, places: 0 });
        assert!(!has_solution(exception(&terms, law, 4, &mut whole)), "{name}");
        for width in [32, 64] {
            assert!(is_refuted(exception(&terms, law, width, &mut whole)), "{name}, at {width} bits");
        }
    }
}

#[test]
fn damaged_laws_are_not_proved() {
    for (name, law) in LAWS {
        let (terms, mut whole) = (Terms::default(), Damage { place: None, step: 0, places: 0 });
        exception(&terms, law, 4, &mut whole);
        let mut wrong = 0;
        for (place, step) in (0..whole.places).flat_map(|place| [(place, -1), (place, 1)]) {
            let damaged = |width| exception(&terms, law, width, &mut Damage { place: Some(place), step, places: 0 });
            if has_solution(damaged(4)) {
                wrong += 1;
                for width in [4, 6, 32] {
                    assert!(!is_refuted(damaged(width)), "{name}, with {step} at place {place}, at {width} bits");
                }
            }
        }
        assert!(wrong >= 2, "{name} is seldom wrong when damaged");
    }
}

#[test]
fn a_deep_formula_keeps_to_its_limit() {
    let terms = Terms::default();
    let (x, y) = (terms.variable(1024), terms.variable(1024));
    let deep = (0..120).fold(x, |sum, _| (sum * y + x) / y);
    let mut work = 0;
    assert!(!is_refuted_over_integers(!y.is_zero() & x.below(deep), 1000, &mut work));
    assert!(work < 2000, "{work}");
}
