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
mod round;
mod search;
mod sketch;
mod spelling;

pub use learn::Learnt;

use family::Entry;
use goal::Goal;
use moves::Move;
use pattern::Pattern;
use proof::Batch;
use round::{Progress, interim_name};
use rulec_codegen::Target;
use rulec_dsl::{Kind, Library, Source, Term, Type};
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

impl<E> Deriver<'_, E> {
    fn library(&self) -> &Library {
        &self.target.rules.library
    }

    /// The target with some derived rules, and with the probes that price a form.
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

    fn is_wanted(&self, own: &Move) -> bool {
        own.template(self.library()).is_some_and(|template| template.span.source as usize >= self.first_source)
    }

    /// The goals of each section of the idioms.
    fn idioms<const COUNT: usize>(&self, sections: [&str; COUNT]) -> [Vec<Goal<'static>>; COUNT] {
        let listed = idiom::listed(self.library());
        let patterns = self.patterns(listed.iter().map(|(_, text)| text));
        sections.map(|name| {
            let own = listed.iter().zip(&patterns).filter(|((section, _), _)| *section == name);
            own.filter_map(|(_, pattern)| pattern.clone())
                .flat_map(|own| goal::in_own_forms(self.library(), own))
                .collect()
        })
    }

    /// Runs on rayon's current pool.
    pub fn derive(&self) -> Result<Derivation, E> {
        let (library, moves) = (self.library(), moves::of_machine(self.library()));
        let [casts, with_constants, pairs, triples] = self.idioms(["casts", "constants", "pairs", "triples"]);
        let (operations, length) = ([goal::operations(library), casts].concat(), 1 + usize::from(self.is_thorough));
        let is_integer = |ty: Type| ty.kind == Kind::Int && ty.lanes == 1 && ty != Type::BOOL;
        let mut progress = Progress::new(self, &moves)?;

        // Single operations. One that has an expansion gets a rule only if that costs less, so it waits for the others.
        progress.round(goal::plain_operands(library), 0)?;
        progress.constants(goal::constants(library, is_integer), 1)?;
        let (primitive, expanded) = progress.primitives(&operations);
        let (with_conditions, plain) =
            primitive.into_iter().partition(|goal| goal.pattern.inputs().contains(&Type::BOOL));
        progress.round(plain, 1)?;
        progress.round(with_conditions, 1)?;
        progress.constants(goal::constants(library, |ty| !is_integer(ty)), 1)?;
        progress.round(expanded, 1)?;

        // What operands absorb, and operations on constants.
        let wanted = moves.iter().filter(|own| self.is_wanted(own));
        let operands = goal::meanings(library, wanted.clone().filter(|own| own.is_operand()), &[]);
        progress.round(progress.spellings(&operands, true), 1)?;
        progress.round(with_constants.clone(), 1)?;
        if self.is_thorough {
            progress.constants(goal::constants(library, |ty| ty.lanes == 1), length)?;
            progress.round([operations, with_constants].concat(), length)?;
        }

        // Trees of operations, first as they are written and then as the other rules leave them.
        let idle = unused_instructions(progress.library(), 0);
        let instructions = goal::meanings(library, wanted.filter(|own| !own.is_operand()), &idle);
        let (small, large): (Vec<_>, Vec<_>) = instructions.iter().cloned().partition(|goal| goal.pattern.size() <= 2);
        progress.round([pairs, progress.spellings(&small, true)].concat(), length)?;
        progress.round([triples, progress.spellings(&large, true)].concat(), length)?;
        progress.round(progress.spellings(&[&operands[..], &instructions].concat(), false), 1)?;
        let composed = goal::compositions(&instructions, &operands, &unused_instructions(progress.library(), 0));
        progress.round(progress.spellings(&composed, true), 1)?;
        progress.round(progress.spellings(&composed, false), 1)?;

        let sketched = sketch::proved(progress.library(), self.sources, self.target.machine(), self.first_source);
        let entries: Vec<_> = progress.finish()?.into_iter().chain(sketched).collect();
        Ok(Derivation {
            text: format!("{HEADER}{}", family::write(&entries, self.taken_names())),
            rules: entries.len(),
        })
    }

    /// The names of the rules and families in the namespace that derived rules join.
    fn taken_names(&self) -> FxHashSet<String> {
        let namespace = self.sources.last().map(|last| &last.namespace);
        let own = self
            .library()
            .rules
            .values()
            .filter(|rule| Some(&self.sources[rule.span.source as usize].namespace) == namespace);
        own.map(|rule| rule.own_name().split('[').take(1).collect()).collect()
    }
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
