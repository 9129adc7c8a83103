//! Holds the simplifier, the algebra and the circuits to the evaluator. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask
//! for more seeds, or other ones.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rulec_dsl::{Bits, FloatOperation as Float, Primitive, Rounding, Type};
use rulec_verify::random::Random;
use rulec_verify::solver::{Answer, External, Model, Solver, Term, Terms, circuit_value};

const ARITHMETIC: [Primitive; 3] = [Primitive::Add, Primitive::Subtract, Primitive::Multiply];
const BINARY: [Primitive; 13] = {
    use Primitive::*;
    [
        UnsignedDivide,
        SignedDivide,
        UnsignedRemainder,
        SignedRemainder,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRight,
        SignedShiftRight,
        Equal,
        UnsignedLess,
        SignedLess,
    ]
};
const COUNTS: [Primitive; 3] = [Primitive::CountOnes, Primitive::LeadingZeros, Primitive::TrailingZeros];
const FORMATS: [u32; 7] = [16, 16, 16, 32, 32, 64, 128];

/// A term, and what the evaluator makes of the expression that it was built from.
type Both<'t> = (Term<'t>, Bits);

struct Generator<'t> {
    terms: &'t Terms,
    random: Random,
    model: Model<'t>,
    made: Vec<Both<'t>>,
    widest: u32,
}

impl<'t> Generator<'t> {
    fn new(terms: &'t Terms, seed: u64, widest: u32) -> Generator<'t> {
        Generator { terms, random: Random(seed), model: Model::default(), made: Vec::new(), widest }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.random.pick(choices).expect("a choice")
    }

    fn variable(&mut self, value: Bits) -> Both<'t> {
        let variable = self.terms.variable(value.width());
        self.model.set(variable, value.clone());
        self.made.push((variable, value.clone()));
        (variable, value)
    }

    fn apply(&mut self, primitive: Primitive, operands: &[Both<'t>]) -> Both<'t> {
        let (terms, values): (Vec<Term>, Vec<&Bits>) = operands.iter().map(|(term, value)| (*term, value)).unzip();
        let both = (self.terms.apply(primitive, &terms), primitive.apply(&values).expect("a known format"));
        self.made.push(both.clone());
        both
    }

    fn fitted(&mut self, both: Both<'t>, width: u32) -> Both<'t> {
        let primitive = match both.1.width().checked_sub(width) {
            Some(spare) => Primitive::Slice { low: self.random.below(2) * self.random.below(spare + 1), width },
            None => self.pick(&[Primitive::ZeroExtend(width), Primitive::SignExtend(width)]),
        };
        self.apply(primitive, &[both])
    }

    fn integer(&mut self, width: u32, depth: u32) -> Both<'t> {
        let (other, fresh) = (1 + self.random.below(self.widest), self.random.integer(width));
        let (primitive, widths) = match (depth, self.random.below(12)) {
            (0, 0..4) => return (self.terms.constant(fresh.clone()), fresh),
            (0, 4..9) | (_, 0) if !self.made.is_empty() => {
                let earlier = self.made[self.random.below(self.made.len() as u32) as usize].clone();
                return self.fitted(earlier, width);
            }
            (0, _) => return self.variable(fresh),
            (_, 1) => (Primitive::Select, vec![1, width, width]),
            (_, 2) => (Primitive::Concat, vec![other, 1 + self.random.below(width)]),
            (_, 3) => (self.pick(&COUNTS), vec![width]),
            (_, 4) => (self.pick(&BINARY), vec![other; 2]),
            (_, 5) => (self.pick(&ARITHMETIC), vec![other; 2]),
            (_, 6..9) => (self.pick(&ARITHMETIC), vec![width; 2]),
            _ => (self.pick(&BINARY), vec![width; 2]),
        };
        let depths = [depth - 1, self.random.below(depth), self.random.below(depth)];
        let operands: Vec<Both> =
            widths.into_iter().zip(depths).map(|(width, depth)| self.integer(width, depth)).collect();
        let result = self.apply(primitive, &operands);
        self.fitted(result, width)
    }

    fn float(&mut self) -> Both<'t> {
        let (format, other, signed) = (self.pick(&FORMATS), self.pick(&FORMATS), self.random.one_in(2));
        let width = self.pick(&[1, 2, 8, 16, 31, 32, 64, 65, 128, 200]);
        let roundings =
            [Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestEven, Rounding::NearestAway];
        let (operation, operands) = match self.random.below(10) {
            0 => (Float::Round(self.pick(&roundings)), vec![Type::float(format)]),
            1 => (self.pick(&[Float::SquareRoot, Float::Convert(other)]), vec![Type::float(format)]),
            2 => (Float::ToInteger { width, signed }, vec![Type::float(format)]),
            3 => (Float::FromInteger { width: format, signed }, vec![Type::int(width)]),
            4 => (Float::MultiplyAdd, vec![Type::float(format); 3]),
            5 => (self.pick(&[Float::Less, Float::Equal, Float::Remainder]), vec![Type::float(format.min(32)); 2]),
            _ => (
                self.pick(&[Float::Add, Float::Subtract, Float::Multiply, Float::Divide]),
                vec![Type::float(format); 2],
            ),
        };
        let mut values = Vec::new();
        for ty in operands {
            values.push(self.random.value(ty, &values));
        }
        let operands: Vec<Both> = values.into_iter().map(|value| self.variable(value)).collect();
        self.apply(Primitive::Float(operation), &operands)
    }
}

fn configuration(cases: u32) -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(configuration(1000))]

    #[test]
    fn integer_terms_and_circuits_agree_with_the_evaluator(seed: u64, widest in prop::sample::select(&[4u32, 16, 70])) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, widest);
        let (term, value) = generator.integer(1 + (seed >> 8) as u32 % widest, 4);
        prop_assert_eq!(&generator.model.value(term), &value, "simplified: {:?}", generator.made);
        prop_assert_eq!(circuit_value(term, &generator.model), Some(value), "as gates: {:?}", generator.made);
    }

    #[test]
    fn a_formula_with_a_solution_is_never_impossible(seed: u64) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 6);
        generator.integer(1 + (seed >> 8) as u32 % 6, 4);
        let formula = terms.all(generator.made.iter().filter(|(term, _)| !term.is_variable()).rev().step_by(3).map(|(term, value)| {
            term.equals(terms.constant(value.clone()))
        }));
        let answer = Solver::default().solve(formula).expect("no other solver runs");
        prop_assert!(matches!(&answer, Answer::Satisfied(model) if model.holds(formula)), "{:?}", generator.made);
    }
}

proptest! {
    #![proptest_config(configuration(250))]

    #[test]
    fn float_circuits_agree_with_the_evaluator(seed: u64) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 0);
        let (term, value) = generator.float();
        prop_assert_eq!(circuit_value(term, &generator.model), Some(value), "{:?}", generator.made);
    }

    /// The gates of such an operation are built from the narrow operands.
    #[test]
    fn widened_operands_agree_with_the_evaluator(seed: u64) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 0);
        let (wide, mut values) = (generator.pick(&[32, 64, 128]), Vec::new());
        let operands = [(); 2].map(|()| {
            let narrow = generator.pick(&[16, 16, 16, 32, wide / 2]);
            values.retain(|value: &Bits| value.width() == narrow);
            values.push(generator.random.value(Type::float(narrow), &values));
            let operand = generator.variable(values[values.len() - 1].clone());
            let (widened, _) = generator.apply(Primitive::Float(Float::Convert(wide)), &[operand]);
            let other = generator.random.value(Type::float(wide), &[]);
            let (other, _) = generator.variable(other);
            let any_nan = (widened.is_nan() & other.is_nan()).select(other, widened);
            (any_nan, generator.model.value(any_nan))
        });
        let operation = generator.pick(&[Float::Add, Float::Subtract, Float::Multiply]);
        let (term, value) = generator.apply(Primitive::Float(operation), &operands);
        prop_assert_eq!(circuit_value(term, &generator.model), Some(value), "{:?}", generator.made);
    }

    /// Wide products and a low limit leave the work to the split into cases.
    #[test]
    fn no_case_with_a_solution_is_lost(seed: u64) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 32);
        let [a, b, c] = [(); 3].map(|()| generator.integer(32, 2));
        let product = generator.apply(Primitive::Multiply, &[a, b]);
        let count = generator.pick(&COUNTS);
        let amount = generator.apply(count, &[c]);
        let (term, value) = generator.apply(Primitive::ShiftLeft, &[product, amount]);
        let formula = term.equals(terms.constant(value));
        match Solver::new(300, None).solve(formula).expect("no other solver runs") {
            Answer::Satisfied(model) => prop_assert!(model.holds(formula)),
            answer => prop_assert!(matches!(answer, Answer::Unknown), "{:?}", generator.made),
        }
    }
}

fn is_impossible(formula: Term) -> bool {
    matches!(Solver::default().solve(formula).expect("no other solver runs"), Answer::Impossible)
}

#[test]
fn wide_arithmetic_is_decided_by_algebra() {
    let terms = Terms::default();
    let (a, b, c) = (terms.variable(64), terms.variable(64), terms.variable(64));
    let (low, high) = (a.slice(0, 32).resize(64) * b.slice(0, 32).resize(64), a.slice(32, 32) * b.slice(0, 32));
    let crossed = low.slice(32, 32) + high + a.slice(0, 32) * b.slice(32, 32);
    assert!(is_impossible(!(a * b).equals(crossed.concat(low.slice(0, 32)))));
    assert!(is_impossible(!(a * b * c).equals(a * (c * b))));
    assert!(is_impossible(!(a % b).equals(a - a / b * b)));
    assert!(!is_impossible(!(a * b).equals(high.concat(low.slice(0, 32)))));
}

#[test]
fn a_choice_is_instantiated_with_a_term() {
    let terms = Terms::default();
    let (x, y, choice) = (terms.variable(32), terms.variable(32), terms.variable(32));
    let solve = |formula| Solver::default().solve_for_all(formula, &[choice]).expect("no other solver runs");
    assert!(matches!(solve(!(choice + x).equals(y * y)), Answer::Impossible));
    assert!(matches!(solve(!(choice & x).equals(y)), Answer::Satisfied(_)));
}

#[test]
fn other_solvers_agree_on_random_formulas() {
    for (seed, external) in (0..40).zip([External::Cvc5, External::Z3].into_iter().cycle()) {
        let terms = Terms::default();
        let mut generator = Generator::new(&terms, seed, 8);
        let formula = generator.integer(5, 4).0.equals(generator.integer(5, 3).0);
        let answer = external.solve(formula).unwrap_or_else(|error| panic!("{error}"));
        assert!(!matches!(answer, Answer::Unknown), "seed {seed}");
        assert_eq!(matches!(answer, Answer::Impossible), is_impossible(formula), "seed {seed}");
    }
}
