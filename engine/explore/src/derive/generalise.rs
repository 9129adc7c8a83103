//! Turns a solution for example constants into rules for as many constants as possible.
//!
//! Each number in the solution may be any formula that gives it for the examples. For each choice of formulas, the code
//! is run on some hundred *cases*, which are other values of the pattern's constants. The guard is then a conjunction of
//! conditions that holds for the examples, fails for every case that went wrong, and keeps the most that went right.
//! This is data-driven precondition inference, as in Alive-Infer.
//!
//! Take `and(x, 0xffffff) => SRLI(SLLI(x, 40), 40)`. Both numbers may be `clz(c)`. That is wrong for `c = 5` and
//! `c = 0xff00`, and of the conditions that 0xffffff meets, `is_low_mask(c)` excludes just such cases.

use super::behaviour::{Behaviour, Sample};
use super::code::Code;
use super::formula::{Condition, Examples, Formula};
use super::search::Solution;
use crate::tape::{bits, mask, word};
use rulec_dsl::Type;
use rulec_verify::random::Random;
use rustc_hash::FxHashSet;

/// How many cases are drawn, and how many samples for each. A sample of vectors has many lanes, so fewer do.
const CASES: (usize, usize) = (768, 14);
const VECTOR_CASES: (usize, usize) = (256, 3);
const MAX_CHOICES: usize = 64;
/// How many rules are offered to the prover, before the one with the examples themselves.
const MAX_DRAFTS: usize = 5;
/// How many values are drawn in search of one that meets a condition.
const ATTEMPTS: usize = 40;

/// A rule that the cases do not refute.
pub struct Draft<'a> {
    pub code: Code<'a>,
    /// For each constant of the code.
    pub formulas: Vec<Formula>,
    pub guard: Vec<Condition>,
}

impl Draft<'_> {
    /// Whether some constant of its result follows from one that may have several values.
    pub fn computes(&self) -> bool {
        let is_open = |constant: usize| self.guard.iter().all(|condition| condition.pins() != Some(constant));
        self.formulas.iter().flat_map(Formula::reads).any(is_open)
    }
}

/// A set of cases.
#[derive(Clone)]
struct Set(Vec<u64>);

impl Set {
    fn of(members: impl Iterator<Item = bool>) -> Set {
        let members: Vec<bool> = members.collect();
        Set(members.chunks(64).map(|chunk| chunk.iter().fold(0, |all, is_in| all << 1 | u64::from(*is_in))).collect())
    }

    fn and(&self, other: &Set) -> Set {
        Set(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// Rules for the solutions, from the most general. The last keeps the examples as they are.
pub fn drafts<'a>(
    behaviour: &Behaviour,
    examples: &Examples,
    has_vectors: bool,
    solutions: &[Solution<'a>],
) -> Vec<Draft<'a>> {
    let conditions = Condition::all(examples);
    let literal = |solution: &Solution<'a>| Draft {
        code: solution.code.clone(),
        formulas: solution.code.constants().into_iter().flat_map(|own| Formula::giving(&[], own)).collect(),
        guard: conditions.iter().copied().filter(|condition| condition.pins().is_some()).collect(),
    };
    if examples.is_empty() {
        return solutions.iter().map(literal).collect();
    }
    let cases = cases(behaviour, examples, &conditions, if has_vectors { VECTOR_CASES } else { CASES });
    let meeting = |condition: &Condition| Set::of(cases.iter().map(|(constants, _)| condition.holds(constants)));
    let (meeting, scratch): (Vec<Set>, _) = (conditions.iter().map(meeting).collect(), &mut Vec::new());
    let mut ranked = Vec::new();
    for Solution { code, .. } in solutions {
        for formulas in choices(code, examples) {
            let verdict = |(constants, samples): &(Vec<u128>, Vec<Sample>)| {
                let numbers: Vec<u128> = formulas.iter().map(|formula| formula.value(constants)).collect();
                code.agrees(&numbers, samples, scratch)
            };
            let verdicts: Vec<_> = cases.iter().map(verdict).collect();
            let [right, wrong] = [true, false].map(|truth| Set::of(verdicts.iter().map(|own| *own == Some(truth))));
            // A rule that only the examples pass is no more general than they are.
            for (kept, chosen) in guards(&meeting, &right, &wrong).into_iter().filter(|(kept, _)| *kept > 1) {
                let guard = chosen.iter().map(|index| conditions[*index]).collect();
                ranked.push((kept, Draft { code: code.clone(), formulas: formulas.clone(), guard }));
            }
        }
    }
    // A further condition must win more than a few cases.
    ranked.sort_by_key(|(kept, draft)| std::cmp::Reverse(*kept as usize * 30usize.saturating_sub(draft.guard.len())));
    let general = ranked.into_iter().take(MAX_DRAFTS).map(|(_, draft)| draft);
    general.chain(solutions.first().map(literal)).collect()
}

/// The lists of formulas for the constants of some code.
fn choices(code: &Code, examples: &Examples) -> Vec<Vec<Formula>> {
    let mut lists = vec![Vec::new()];
    for (constant, is_loaded) in code.constants().into_iter().zip(code.loaded()) {
        // What a loaded zero gains, no other value would.
        let formulas = Formula::giving(if is_loaded && constant.1 == 0 { &[] } else { examples }, constant);
        let longer = lists.iter().flat_map(|list| formulas.iter().map(move |own| [&list[..], &[*own]].concat()));
        lists = longer.take(MAX_CHOICES).collect();
    }
    lists
}

/// The best two guards that no wrong case meets, each with the number of right cases that do.
fn guards(meeting: &[Set], right: &Set, wrong: &Set) -> Vec<(u32, Vec<usize>)> {
    let within =
        |cases: &Set, guard: &[usize]| guard.iter().fold(cases.clone(), |left, own| left.and(&meeting[*own])).len();
    let useful: Vec<usize> = (0..meeting.len()).filter(|own| within(wrong, &[*own]) < wrong.len()).collect();
    let pairs = useful.iter().flat_map(|&a| useful.iter().filter(move |&&b| a < b).map(move |&b| vec![a, b]));
    let mut all: Vec<_> = [Vec::new()].into_iter().chain(useful.iter().map(|&own| vec![own])).chain(pairs).collect();

    // A longer guard is built greedily, from the conditions that lose the fewest right cases for each wrong one.
    let mut greedy = Vec::new();
    loop {
        let (good, bad) = (within(right, &greedy), within(wrong, &greedy));
        let loss = |&own: &usize| {
            let longer = [&greedy[..], &[own]].concat();
            let gain = Some(bad - within(wrong, &longer)).filter(|gain| *gain > 0)?;
            Some((((good - within(right, &longer)) << 16 | 1 << 8) / gain, own))
        };
        let Some((_, best)) = useful.iter().filter_map(loss).min() else { break };
        greedy.push(best);
    }
    for index in (0..greedy.len()).rev() {
        let shorter = [&greedy[..index], &greedy[index + 1..]].concat();
        if within(wrong, &shorter) == 0 {
            greedy = shorter;
        }
    }
    greedy.sort_unstable();
    all.extend((greedy.len() > 2).then_some(greedy));

    all.retain(|guard| within(wrong, guard) == 0);
    let mut counted: Vec<_> = all.into_iter().map(|guard| (within(right, &guard), guard)).collect();
    counted.sort_by_key(|(kept, guard)| (std::cmp::Reverse(*kept), guard.len()));
    counted.dedup_by_key(|(kept, _)| *kept);
    counted.truncate(2);
    counted
}

/// Values of the constants for which the pattern is defined, each with samples. Random values seldom are a mask or each
/// other's complement, so many are made to meet conditions that the examples meet.
fn cases(
    behaviour: &Behaviour,
    examples: &Examples,
    conditions: &[Condition],
    (count, samples): (usize, usize),
) -> Vec<(Vec<u128>, Vec<Sample>)> {
    let (random, mut seen, mut cases) = (&mut Random(1), FxHashSet::default(), Vec::new());
    let hints: Vec<_> = examples.iter().map(|&(width, value)| bits(width, value)).collect();
    let draw = |index: usize, random: &mut Random| {
        let (width, example) = examples[index];
        match random.below(8) {
            0 => example,
            1 if example.is_power_of_two() => 1 << random.below(5.min(width)),
            1..5 if example <= width.into() => u128::from(random.below(width + 1)) & mask(width),
            _ => word(&random.value(Type::int(width), &hints)),
        }
    };
    let mut constants: Vec<u128> = examples.iter().map(|(_, value)| *value).collect();
    for _ in 0..2 * count {
        if cases.len() < count && seen.insert(constants.clone()) {
            let samples = behaviour.samples(&constants, samples, 8 * samples, random);
            cases.extend((!samples.is_empty()).then_some((constants, samples)));
        }
        constants = (0..examples.len()).map(|index| draw(index, random)).collect();
        if random.one_in(4) {
            let changed = random.below(examples.len() as u32) as usize;
            (0..examples.len())
                .filter(|index| *index != changed)
                .for_each(|index| constants[index] = examples[index].1);
            continue;
        }
        let rarity = 1 + random.below(4);
        for condition in conditions.iter().filter(|condition| condition.pins().is_none()) {
            match *condition {
                _ if !random.one_in(rarity) => {}
                Condition::Equals(index, formula) => constants[index] = formula.value(&constants),
                _ => {
                    let index = condition.reads()[0];
                    for _ in 0..ATTEMPTS {
                        if condition.holds(&constants) {
                            break;
                        }
                        constants[index] = draw(index, random);
                    }
                }
            }
        }
    }
    cases
}
