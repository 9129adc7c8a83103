//! Finds the cheapest trees of moves that agree with a goal on its samples.
//!
//! The search is bottom-up, and keeps one way to compute each value in each form. It starts from what selection provides,
//! and each *level* adds one instruction and then the operands that can be made from its result. A move takes one
//! argument from the level before and the others from the start, so the trees are chains. For `icmp(eq, and(x, 12), 0)`
//! on a machine with flags, the start has `x` and `Op2.imm(12)`, and the first level has `TST` of them and then each
//! `Cond` of those flags.

use super::behaviour::Sample;
use super::code::{Code, Given};
use super::moves::{Action, MAX_PORTS, Move, Port};
use crate::tape::mask;
use rulec_dsl::{COST_UNIT, Form, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::ops::Range;

/// How many samples tell values apart.
const KEPT_SAMPLES: usize = 20;
/// The most ways to fill in the immediates of one move.
const MAX_FILLINGS: usize = 6000;
/// Equally cheap solutions may differ in how well they generalise.
const MAX_SOLUTIONS: usize = 6;
/// How deep operands nest, as a register does in a shifted operand in a condition.
const OPERAND_DEPTH: usize = 2;

/// What a search may use, and what it must beat.
pub struct Problem<'a> {
    pub form: Form,
    pub samples: &'a [Sample],
    pub moves: Vec<&'a Move>,
    /// A solution has one of these moves, if there are any.
    pub is_wanted: Option<&'a (dyn Fn(&Move) -> bool + Sync)>,
    pub givens: &'a [Given],
    /// Constants that selection can load, each with its form and its cost.
    pub loaded: Vec<(Form, Type, u128, u32)>,
    /// The numbers that are offered as immediates, from the likeliest.
    pub numbers: &'a [i128],
    pub limit: u32,
    /// How many instructions a solution has.
    pub length: Range<usize>,
    pub budget: u64,
}

pub struct Solution<'a> {
    pub code: Code<'a>,
    pub cost: u32,
    /// What breaks a tie.
    pub burden: u32,
}

enum Origin<'a> {
    Leaf(Code<'a>),
    /// For each port, an immediate or the index of a value.
    Move(&'a Move, Box<[u128]>),
}

struct Known<'a> {
    form: Option<Form>,
    origin: Origin<'a>,
    cost: u32,
    has_wanted: bool,
    values: [u128; KEPT_SAMPLES],
}

struct Search<'a, 'p> {
    problem: &'p Problem<'a>,
    known: Vec<Known<'a>>,
    /// The cost of the cheapest way to each value, by its hash.
    seen: FxHashMap<u64, u32>,
    /// The immediates that each move admits, once they are needed.
    fillings: Vec<Option<Vec<[u128; MAX_PORTS]>>>,
    /// Where the values of the start end.
    start: usize,
    level: usize,
    limit: u32,
    work: u64,
    scratch: Vec<u128>,
    solutions: Vec<Solution<'a>>,
}

/// The cheapest solutions, from the simplest.
pub fn solve<'a>(problem: &Problem<'a>) -> Vec<Solution<'a>> {
    let (known, seen, scratch, solutions) = Default::default();
    let (fillings, limit) = (vec![None; problem.moves.len()], problem.limit);
    let mut search = Search { problem, known, seen, fillings, start: 0, level: 0, limit, work: 0, scratch, solutions };
    search.add_leaves();
    search.start = search.known.len();
    search.add_operands(0);
    search.start = search.known.len();
    let mut fresh = 0..search.start;
    // A longer solution is worth looking for only while there is none.
    while search.level + 1 < problem.length.end && (search.level == 0 || search.solutions.is_empty()) {
        search.level += 1;
        let first = search.known.len();
        search.extend(false, fresh);
        search.add_operands(first);
        fresh = first..search.known.len();
    }
    let is_quiet = |solution: &Solution| !solution.code.moves().iter().any(|own| own.disturbs);
    if search.solutions.iter().any(is_quiet) {
        search.solutions.retain(is_quiet);
    }
    search.solutions.sort_by_key(|solution| solution.burden);
    search.solutions.truncate(MAX_SOLUTIONS);
    search.solutions
}

impl<'a> Search<'a, '_> {
    fn sample(&self, index: usize) -> &'a Sample {
        &self.problem.samples[index % self.problem.samples.len()]
    }

    fn add_leaves(&mut self) {
        for given in self.problem.givens {
            let values = std::array::from_fn(|at| given.behaviour.value(self.sample(at), &[], &mut Vec::new()));
            self.add_leaf(given.form, Code::Given(given), given.cost, values);
        }
        for &(form, ty, value, cost) in &self.problem.loaded {
            self.add_leaf(Some(form), Code::Loaded(ty, value), cost, [value; KEPT_SAMPLES]);
        }
    }

    fn add_leaf(&mut self, form: Option<Form>, code: Code<'a>, cost: u32, values: [u128; KEPT_SAMPLES]) {
        if form == Some(self.problem.form) && self.problem.is_wanted.is_none() && matches!(code, Code::Given(_)) {
            self.offer(code.clone(), cost);
        }
        // Inputs stay apart even if the samples do not tell them apart.
        self.is_new(form, &values, cost);
        self.known.push(Known { form, origin: Origin::Leaf(code), cost, has_wanted: false, values });
    }

    fn is_new(&mut self, form: Option<Form>, values: &[u128], cost: u32) -> bool {
        let cheapest = self.seen.entry(FxBuildHasher.hash_one((form, values))).or_insert(u32::MAX);
        let is_cheaper = cost < *cheapest;
        *cheapest = cost.min(*cheapest);
        is_cheaper
    }

    fn add_operands(&mut self, mut first: usize) {
        for _ in 0..OPERAND_DEPTH {
            let end = self.known.len();
            self.extend(true, first..end);
            first = end;
            if self.level == 0 {
                self.start = self.known.len();
            }
        }
    }

    /// Whether a value that is not the goal can still become part of a solution.
    fn is_worth_keeping(&self, form: Form, cost: u32) -> bool {
        let has_levels = self.level + 1 < self.problem.length.end;
        let may_become_operand = matches!(self.problem.form, Form::Operand(_)) && form != self.problem.form;
        let next = if self.level == 0 { 0 } else { COST_UNIT };
        form != Form::Effect && (has_levels && cost + next < self.limit || may_become_operand && cost < self.limit)
    }

    /// Tries the instructions or the operands, each with one argument among the `fresh` values.
    fn extend(&mut self, operands: bool, fresh: Range<usize>) {
        let pools = |range: Range<usize>| {
            let mut pools: FxHashMap<Option<Form>, Vec<usize>> = FxHashMap::default();
            range.for_each(|index| pools.entry(self.known[index].form).or_default().push(index));
            pools
        };
        let (old, new) = (pools(0..self.start), pools(fresh.clone()));
        let problem = self.problem;
        for (index, &own) in problem.moves.iter().enumerate().filter(|(_, own)| own.is_operand() == operands) {
            if own.cost >= self.limit || own.output != problem.form && !self.is_worth_keeping(own.output, own.cost) {
                continue;
            }
            let keys = own.ports.iter().enumerate().filter_map(|(position, port)| match *port {
                Port::Held(form) => Some((position, Some(form))),
                Port::Symbol => Some((position, None)),
                _ => None,
            });
            let keys: Vec<_> = keys.collect();
            // The first time, all arguments are fresh.
            let choices = if fresh.start == 0 { usize::MAX - 1..usize::MAX } else { 0..keys.len() };
            for chosen in choices {
                let pool = |(at, (port, key)): (usize, &(usize, Option<Form>))| {
                    Some((*port, &if at == chosen { &new } else { &old }.get(key)?[..]))
                };
                let Some(pools) = keys.iter().enumerate().map(pool).collect::<Option<Vec<_>>>() else { continue };
                let fillings = self.fillings[index].take().unwrap_or_else(|| self.fill(own));
                let is_wanted = problem.is_wanted.is_none_or(|is_wanted| is_wanted(own));
                self.choose(own, &pools, &fillings, [0; MAX_PORTS], (own.cost, is_wanted));
                self.fillings[index] = Some(fillings);
            }
        }
    }

    /// The lists of immediates that a move admits.
    fn fill(&mut self, own: &Move) -> Vec<[u128; MAX_PORTS]> {
        let ports = own.ports.iter().enumerate();
        let open: Vec<_> = ports
            .filter_map(|(at, port)| if let Port::Immediate(bits) = port { Some((at, *bits)) } else { None })
            .collect();
        let each =
            (1..=self.problem.numbers.len()).take_while(|count| count.pow(open.len() as u32) <= MAX_FILLINGS).count();
        let mut all = vec![[0; MAX_PORTS]];
        for (port, bits) in open {
            let mut numbers: Vec<u128> = Vec::new();
            for number in self.problem.numbers[..each].iter().map(|number| *number as u128 & mask(bits)) {
                numbers.extend((!numbers.contains(&number)).then_some(number));
            }
            let with = |mut filling: [u128; MAX_PORTS], number| {
                filling[port] = number;
                filling
            };
            all = all.iter().flat_map(|filling| numbers.iter().map(move |number| with(*filling, *number))).collect();
        }
        self.work += 8 * all.len() as u64;
        all.retain(|filling| own.admits(filling, &mut self.scratch));
        all
    }

    /// Takes an argument from each pool in turn.
    fn choose(
        &mut self,
        own: &'a Move,
        pools: &[(usize, &[usize])],
        fillings: &[[u128; MAX_PORTS]],
        mut arguments: [u128; MAX_PORTS],
        (cost, has_wanted): (u32, bool),
    ) {
        self.work += 1;
        let Some(((port, pool), rest)) = pools.split_first() else {
            let is_kept = self.is_worth_keeping(own.output, cost);
            let is_tried = own.output == self.problem.form && has_wanted;
            for filling in fillings.iter().filter(|_| is_kept || is_tried) {
                let arguments = std::array::from_fn(|at| arguments[at] | filling[at]);
                self.consider(own, &arguments, (cost, has_wanted), is_kept);
            }
            return;
        };
        for &index in *pool {
            let (cost, has_wanted) = (cost + self.known[index].cost, has_wanted || self.known[index].has_wanted);
            if self.work > self.problem.budget {
                return;
            }
            if cost < self.limit {
                arguments[*port] = index as u128;
                self.choose(own, rest, fillings, arguments, (cost, has_wanted));
            }
        }
    }

    fn run(&mut self, own: &Move, arguments: &[u128; MAX_PORTS], sample: usize) -> Option<u128> {
        let mut values = *arguments;
        for (value, port) in values.iter_mut().zip(&own.ports) {
            if matches!(port, Port::Held(_) | Port::Symbol) {
                *value = self.known[*value as usize].values[sample];
            }
        }
        self.work += own.work();
        own.run(&values, self.sample(sample).noise, &mut self.scratch)
    }

    fn consider(
        &mut self,
        own: &'a Move,
        arguments: &[u128; MAX_PORTS],
        (cost, has_wanted): (u32, bool),
        is_kept: bool,
    ) {
        let (mut values, mut agrees) = ([0; KEPT_SAMPLES], own.output == self.problem.form && has_wanted);
        for (sample, value) in values.iter_mut().enumerate() {
            let Some(result) = self.run(own, arguments, sample) else { return };
            agrees &= self.sample(sample).accepts(result);
            *value = result;
            if !agrees && !is_kept {
                return;
            }
        }
        let origin = || Origin::Move(own, arguments[..own.ports.len()].into());
        if agrees {
            self.offer(self.code(&origin()), cost);
        }
        if is_kept && self.is_new(Some(own.output), &values, cost) {
            self.known.push(Known { form: Some(own.output), origin: origin(), cost, has_wanted, values });
        }
    }

    fn code(&self, origin: &Origin<'a>) -> Code<'a> {
        let (own, arguments) = match origin {
            Origin::Leaf(code) => return code.clone(),
            Origin::Move(own, arguments) => (own, arguments),
        };
        let argument = |(port, &argument): (&Port, &u128)| match *port {
            Port::Held(_) | Port::Symbol => self.code(&self.known[argument as usize].origin),
            Port::Immediate(bits) => Code::Immediate(bits, argument),
            Port::Member(atom) => Code::Member(atom),
        };
        Code::Apply(own, own.ports.iter().zip(arguments).map(argument).collect())
    }

    /// Keeps code that agrees with all samples and costs no more than the best so far.
    fn offer(&mut self, code: Code<'a>, cost: u32) {
        if cost >= self.limit || self.level < self.problem.length.start {
            return;
        }
        let constants: Vec<u128> = code.constants().iter().map(|(_, value)| *value).collect();
        self.work += 64;
        if code.agrees(&constants, self.problem.samples, &mut self.scratch) != Some(true) {
            return;
        }
        self.work += 16 * self.problem.samples.len() as u64;
        // An operand that is left to selection is better than one variant of it.
        let weight = |own: &&Move| if own.action == Action::Inverse { 1 } else { 2 + 2 * own.burden };
        let weights = code.moves().iter().map(weight).sum::<u32>() + constants.len() as u32;
        // Inputs in their order keep a constant where an instruction takes one.
        let burden = 2 * weights + u32::from(!code.inputs().is_sorted());
        self.solutions.retain(|solution| solution.cost == cost);
        self.solutions.push(Solution { code, cost, burden });
        self.limit = cost + 1;
    }
}
