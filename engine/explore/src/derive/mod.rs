//! Derives the lowering rules that a target lacks from the meanings of its instructions.
//!
//! A *goal* is a pattern with example constants, and the form that its value is wanted in. Goals come from three places:
//! each operation at each legal type, a list of idioms, and the meanings of the instructions and operands, lifted to IR.
//! For each goal:
//!
//! 1. The present rules give its price (`price`).
//! 2. A search on samples finds the instructions that compute it for less (`search`).
//! 3. Their numbers become formulas of the pattern's constants, under an inferred guard (`generalise`).
//! 4. The most general rule that the prover accepts is taken (`proof`).
//! 5. It stays only if selection then uses it, and pays less than before.
//!
//! Goals are taken in rounds, from the smallest, and the target is loaded again after each. So a rule for
//! `add(x, shl(y, #c))` is written only if those for `add` and for a shifted operand do not already give as much.

mod behaviour;
mod code;
mod family;
mod formula;
mod generalise;
mod goal;
mod idiom;
mod learn;
mod lift;
mod moves;
mod pattern;
mod price;
mod proof;
mod propose;
mod search;
mod spelling;

pub use learn::Learnt;

use family::{Entry, Topic};
use goal::Goal;
use moves::Move;
use pattern::Pattern;
use price::Pricer;
use proof::Batch;
use propose::{Effort, Proposer};
use rayon::prelude::*;
use rulec_codegen::Target;
use rulec_dsl::{Form, Kind, Library, Source, Term, Type};
use rustc_hash::FxHashSet;

/// The work of the search for one goal. It takes about a twentieth of a second.
pub const DEFAULT_BUDGET: u64 = 12_000_000;
/// The first line of a derived file.
pub const HEADER: &str = "// Derived from the meanings of the instructions by `rulec target derive`, and proved.\n";

pub struct Deriver<'a, E> {
    /// The target as it is, and the files that it was loaded from. Derived rules join the namespace of the last.
    pub target: &'a Target,
    pub sources: &'a [Source],
    /// Loads the same target from other files.
    pub load: &'a (dyn Fn(Vec<Source>) -> Result<Target, E> + Sync),
    /// Only rules that use an instruction or an operand from this source on are wanted.
    pub first_source: usize,
    /// Sequences of instructions are searched for too, and not only uses of single ones.
    pub is_thorough: bool,
    pub budget: u64,
}

pub struct Derivation {
    /// A rule file.
    pub text: String,
    /// How many rules it has, with each row of a family counted.
    pub rules: usize,
}

/// The rules so far, and the target with them and the probes.
struct Progress<'a, E> {
    deriver: &'a Deriver<'a, E>,
    moves: &'a [Move],
    entries: Vec<Entry>,
    /// The goals that wait until all that they compete with is known.
    short_cuts: Vec<Goal<'a>>,
    target: Target,
}

/// The name that a rule has until the file is written.
fn interim_name(index: usize) -> String {
    format!("derived_rule_{index}")
}

impl<E> Deriver<'_, E> {
    fn library(&self) -> &Library {
        &self.target.rules.library
    }

    fn load_with(&self, entries: &[Entry]) -> Result<Target, E> {
        let rule =
            |(index, entry): (usize, &Entry)| format!("rule {}: {}\n", interim_name(index), entry.words.joined());
        let source = |path: &str, namespace: &str, text: String| Source {
            path: path.to_owned(),
            namespace: namespace.to_owned(),
            text: text.into(),
        };
        let namespace = self.sources.last().map_or("", |source| &source.namespace);
        let derived = source("<derived>", namespace, entries.iter().enumerate().map(rule).collect());
        (self.load)([self.sources, &[derived, source("<probes>", "<probes>", price::probes(self.library()))]].concat())
    }

    /// The patterns of some texts, or `None` for one that is no pattern with all its types and constants stated.
    fn patterns(&self, texts: impl Iterator<Item = impl AsRef<str>>) -> Vec<Option<Pattern>> {
        let bodies: Vec<String> =
            texts.map(|text| format!("whole_pattern @ {} => whole_pattern", text.as_ref())).collect();
        let batch = Batch::load(self.sources, self.target.machine(), &bodies);
        (0..bodies.len()).map(|line| Pattern::of_rule(batch.as_ref()?.rule(line)?)).collect()
    }

    fn moves(&self) -> Vec<Move> {
        moves::of_machine(self.library())
    }

    fn is_wanted(&self, own: &Move) -> bool {
        own.template(self.library()).is_some_and(|template| template.span.source as usize >= self.first_source)
    }

    /// Runs on rayon's current pool.
    pub fn derive(&self) -> Result<Derivation, E> {
        let (library, moves) = (self.library(), self.moves());
        let listed = idiom::listed(library);
        let idioms = self.patterns(listed.iter().map(|(_, text)| text));
        let section = |name: &str| {
            let patterns = listed.iter().zip(&idioms).filter(|((own, _), _)| *own == name);
            patterns
                .filter_map(|(_, pattern)| pattern.clone())
                .flat_map(|own| goal::in_own_forms(library, own))
                .collect::<Vec<_>>()
        };
        let meanings = |of_operands: bool| {
            goal::meanings(library, moves.iter().filter(|own| own.is_operand() == of_operands && self.is_wanted(own)))
        };
        let is_integer = |ty: Type| ty.kind == Kind::Int && ty.lanes == 1 && ty != Type::BOOL;
        // These are for IR as it is written, and selection never sees them.
        let is_early = |name: &str| {
            ["ptradd", "extractelement", "insertelement", "given", "ptrtoint", "inttoptr", "anyext", "ucmp", "scmp"]
                .contains(&name)
                || name.starts_with("after_")
                || name.ends_with("_flushing")
        };
        let operations = [goal::operations(library, |operation| !is_early(&operation.name)), section("casts")].concat();

        let mut progress = Progress {
            deriver: self,
            moves: &moves,
            entries: Vec::new(),
            short_cuts: Vec::new(),
            target: self.load_with(&[])?,
        };
        progress.round(goal::plain_operands(library), 0)?;
        progress.constants(goal::constants(library, is_integer), 1)?;
        // An operation that has an expansion gets a rule only if that costs less, so it waits for those that have none.
        let (primitive, expanded) = progress.primitives(&operations);
        let (with_conditions, plain): (Vec<_>, Vec<_>) =
            primitive.into_iter().partition(|goal| goal.pattern.inputs().contains(&Type::BOOL));
        progress.round(plain, 1)?;
        progress.round(with_conditions, 1)?;
        progress.constants(goal::constants(library, |ty| !is_integer(ty)), 1)?;
        progress.round(expanded, 1)?;
        let (operands, mut instructions) = (meanings(true), meanings(false));
        // Where an instruction that has a use already makes a choice, that is its answer to a special input, such as a NaN.
        let unused = unused_instructions(&progress.target.rules.library, 0);
        let chooses = |goal: &Goal| {
            goal.pattern.nodes().iter().any(|node| node.as_named(library, "select").is_some())
                && !goal.pattern.inputs().contains(&Type::BOOL)
        };
        instructions.retain(|goal| {
            !chooses(goal) || goal.origin.as_ref().is_some_and(|(own, _)| unused.contains(&own.name.as_str()))
        });
        progress.round(progress.spellings(&operands, true), 1)?;
        progress.round(section("constants"), 1)?;
        if self.is_thorough {
            progress.constants(goal::constants(library, |ty| ty.lanes == 1), 2)?;
            progress.round([operations, section("constants")].concat(), 2)?;
        }
        let (small, large): (Vec<_>, Vec<_>) = instructions.iter().cloned().partition(|goal| goal.pattern.size() <= 2);
        let length = 1 + usize::from(self.is_thorough);
        progress.round([section("pairs"), progress.spellings(&small, true)].concat(), length)?;
        progress.round([section("triples"), progress.spellings(&large, true)].concat(), length)?;
        progress.round(progress.spellings(&[operands, instructions].concat(), false), 1)?;
        let short_cuts = std::mem::take(&mut progress.short_cuts);
        progress.attempt(short_cuts, 1)?;

        let namespace = self.sources.last().map_or(0, |last| last.namespace.len() + "::".len());
        let own = library.rules.values().filter(|rule| {
            self.sources[rule.span.source as usize].namespace == self.sources[self.sources.len() - 1].namespace
        });
        let taken = own.map(|rule| rule.name[namespace..].split('[').take(1).collect()).collect();
        Ok(Derivation {
            text: format!("{HEADER}{}", family::write(&progress.entries, taken)),
            rules: progress.entries.len(),
        })
    }
}

impl<'a, E> Progress<'a, E> {
    /// Lifted goals as selection would see them: with `keeps_root`, as they are and with their operands rewritten.
    fn spellings(&self, goals: &[Goal<'a>], keeps_root: bool) -> Vec<Goal<'a>> {
        let pricer = Pricer::new(&self.target.rules);
        let spelt = |goal: &Goal<'a>| {
            let patterns =
                pricer.canonical(&goal.pattern, keeps_root).into_iter().chain(keeps_root.then(|| goal.pattern.clone()));
            patterns.map(|pattern| Goal { pattern, ..goal.clone() }).collect::<Vec<_>>()
        };
        goals.par_iter().flat_map_iter(spelt).collect()
    }

    /// The goals that no rule rewrites or expands, and the others.
    fn primitives(&self, goals: &[Goal<'a>]) -> (Vec<Goal<'a>>, Vec<Goal<'a>>) {
        let pricer = Pricer::new(&self.target.rules);
        let is_primitive = |goal: &Goal| {
            goal.pattern.size() == 1
                && pricer
                    .canonical(&goal.pattern, false)
                    .is_some_and(|own| own.size() == 1 && own.opcode() == goal.pattern.opcode())
        };
        goals.par_iter().cloned().partition(is_primitive)
    }

    /// An operand takes a constant as it is, or else from the register that it is loaded into.
    fn constants(&mut self, goals: Vec<Goal<'a>>, length: usize) -> Result<(), E> {
        let is_operand = |goal: &Goal| matches!(goal.form, Form::Operand(_)) && goal.pattern.ty() != Type::BOOL;
        let (operands, registers) = goals.into_iter().partition(is_operand);
        self.round(registers, length)?;
        self.round(operands, 0)
    }

    fn round(&mut self, goals: Vec<Goal<'a>>, length: usize) -> Result<(), E> {
        let is_short_cut =
            |goal: &Goal| first_form(self.deriver.library(), goal).is_some_and(|first| first != goal.form);
        let (later, now): (Vec<_>, Vec<_>) = goals.into_iter().partition(is_short_cut);
        self.short_cuts.extend(later);
        self.attempt(now, length)
    }

    /// Adds the rules that some goals gain from, with up to `length` instructions each.
    fn attempt(&mut self, mut goals: Vec<Goal>, length: usize) -> Result<(), E> {
        let (deriver, mut seen) = (self.deriver, FxHashSet::default());
        goals.retain(|goal| {
            seen.insert((
                goal.pattern.clone(),
                goal.form,
                goal.origin.as_ref().map(|(own, _)| std::ptr::from_ref(*own)),
            ))
        });
        let pricer = Pricer::new(&self.target.rules);
        let (proposer, first_source, library) =
            (Proposer { pricer: &pricer, moves: self.moves }, deriver.first_source, deriver.library());
        let is_wanted = |own: &Move| own.template(library).is_some_and(|own| own.span.source as usize >= first_source);
        let is_wanted: Option<&(dyn Fn(&Move) -> bool + Sync)> =
            if first_source == 0 { None } else { Some(&is_wanted) };
        let budget = deriver.budget;
        let propose = |goal: &Goal| {
            let price = pricer.price(&goal.pattern, goal.form).map(|price| price.cost);
            let limit = match first_form(library, goal).filter(|first| *first != goal.form) {
                Some(first) => {
                    // A rule in this form alone would keep the operation from its expansion, which the first form needs.
                    pricer.canonical(&goal.pattern, false).filter(|own| own.opcode() == goal.pattern.opcode())?;
                    Some(pricer.price(&goal.pattern, first)?.cost.min(price.unwrap_or(u32::MAX)))
                }
                None => price,
            };
            // Only comparisons of vectors are worth a sequence. Other operations have expansions for that.
            let is_short = goal.origin.is_some()
                || goal.pattern.has_vectors() && !matches!(goal.pattern.operands().first(), Some(Pattern::Member(_)));
            let effort = Effort {
                length: if is_short { length.min(1) } else { length },
                budget,
                is_wanted,
                keeps_literals: false,
            };
            Some((price, proposer.propose(goal, limit, effort).filter(|proposal| !proposal.rules.is_empty())?))
        };
        let proposed: Vec<_> = goals.par_iter().filter_map(|goal| Some((goal, propose(goal)?))).collect();
        if proposed.is_empty() {
            return Ok(());
        }
        let proposals: Vec<_> = proposed.iter().map(|(_, (_, proposal))| proposal).collect();
        let (first, mut served) = (self.entries.len(), Vec::new());
        for ((goal, (price, _)), words) in
            proposed.iter().zip(proof::first_proved(deriver.sources, deriver.target.machine(), &proposals))
        {
            let Some(words) = words else { continue };
            let index = self.entries.iter().position(|entry| entry.words == *words).unwrap_or(self.entries.len());
            self.entries.extend((index == self.entries.len()).then(|| entry(library, goal, words.clone())));
            served.push((*goal, *price, index));
        }
        self.keep_useful(first, &served)
    }

    /// Drops the rules from `first` on that selection does not use for any goal that they were made for, or uses in vain.
    /// Such a pattern is simplified before it can match, or another new rule serves it as well.
    fn keep_useful(&mut self, first: usize, served: &[(&Goal, Option<u32>, usize)]) -> Result<(), E> {
        self.target = self.deriver.load_with(&self.entries)?;
        let (pricer, mut useful) = (Pricer::new(&self.target.rules), FxHashSet::default());
        for &(goal, before, own) in served {
            match pricer.price(&goal.pattern, goal.form) {
                Some(now) if before.is_none_or(|before| now.cost < before) => {
                    useful.extend(
                        now.rules.iter().map(|rule| self.target.rules.library.rules[*rule].own_name().to_owned()),
                    );
                }
                // Something else that the goal needs is still missing.
                None if before.is_none() && goal.pattern.size() == 1 && goal.origin.is_none() => {
                    _ = useful.insert(interim_name(own))
                }
                _ => {}
            }
        }
        let (count, mut indexes) = (self.entries.len(), 0..);
        self.entries
            .retain(|_| indexes.next().is_some_and(|index| index < first || useful.contains(&interim_name(index))));
        if self.entries.len() < count {
            self.target = self.deriver.load_with(&self.entries)?;
        }
        Ok(())
    }
}

/// The form in which a condition can serve every use. Any further one is a short cut, which must beat that.
fn first_form(library: &Library, goal: &Goal) -> Option<Form> {
    let conditions = price::forms(library).into_iter().filter(|form| price::holds(library, *form, Type::BOOL));
    conditions.take(1).find(|_| goal.pattern.ty() == Type::BOOL)
}

fn entry(library: &Library, goal: &Goal, words: spelling::Words) -> Entry {
    let (pattern, nodes) = (&goal.pattern, goal.pattern.nodes());
    let is_operand = matches!(goal.form, Form::Operand(_)) && pattern.ty() != Type::BOOL;
    let uses_memory =
        nodes.iter().filter_map(|node| node.opcode()).any(|opcode| library.operations[opcode].uses_memory);
    let topic = match () {
        _ if is_operand => Topic::Operands,
        _ if pattern.size() == 0 => Topic::Constants,
        _ if uses_memory && pattern.ty() == Type::VOID && pattern.examples().is_empty() => Topic::Control,
        _ if uses_memory => Topic::Memory,
        _ if pattern.has_vectors() => Topic::Vectors,
        _ if nodes.iter().any(|node| node.ty() == Type::BOOL) => Topic::Conditions,
        _ if pattern.has_floats() => Topic::Floats,
        _ => Topic::Integers,
    };
    Entry { words, topic, operand: is_operand.then(|| library.form_name(goal.form).to_owned()) }
}

/// The enabled instructions from a source on that no rule has in its result.
pub fn unused_instructions(library: &Library, first_source: usize) -> Vec<&str> {
    let terms = library.rules.values().flat_map(|rule| rule.terms.iter());
    let used: FxHashSet<_> = terms
        .filter_map(|term| if let Term::Instruction { instruction, .. } = term { Some(*instruction) } else { None })
        .collect();
    let own = library
        .instructions
        .iter()
        .filter(|(_, own)| own.span.source as usize >= first_source && library.meets(own.requires));
    own.filter(|(id, _)| !used.contains(id)).map(|(_, own)| own.name.as_str()).collect()
}
