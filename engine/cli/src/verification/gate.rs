//! Proves the rules that took effect in a compilation, before its result is handed out.
//!
//! A rule over any type cannot be proved at every type, and a whole target takes minutes. So the engine logs where the
//! user's rules fire, and each is proved at just those types, with what it needs of its definitions. If the search gives
//! up, it is tried again with each set of constants that occurred. Three things spare a proof, from the cheapest:
//!
//! 1. The same firing has passed before, with the very same rule files. This is one look into a set of hashes.
//! 2. The cache has a verdict for the rule's fingerprint, which survives edits that it does not depend on.
//! 3. A built-in rule has the same fingerprint, as in a copy of a built-in target.

use super::Finding;
use crate::rule_book::{RuleBook, is_built_in};
use crate::{Error, TextFile};
use rayon::prelude::*;
use rulec_dsl::{CacheEntry, Library, Rule, Source, Type, Value};
use rulec_rewrite::{Firing, RuleSet};
use rulec_verify::rules::{Cache, Claim, Fingerprints, Judgement, Occurrence, Prover, Verdict};
use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// The set of passed firings starts afresh beyond this many, so that reading it stays quick.
const MAX_PASSED: usize = 1 << 14;

/// Which rules are proved where they fire, before a result is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Proofs {
    /// None, so a wrong rule gives wrong code. It is for experiments.
    None,
    /// Those that are not built in.
    #[default]
    Added,
    /// Also the built-in ones, at the types that the project's own tests do not prove them at.
    All,
}

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub proofs: Proofs,
    pub cache: Option<&'a Path>,
    /// The module that the origins of firings point into.
    pub input: &'a TextFile,
}

/// The firings of one rule at one choice of types, each with its origin, from the first in the module.
type Group = Vec<(Firing, Option<u32>)>;

/// A claim that a group of firings rests on.
struct Need<'a> {
    group: usize,
    claim: Claim<'a>,
    types: Vec<Type>,
    fingerprint: u128,
}

/// How a need is met.
enum Outcome {
    ForAll,
    /// With the constants of each firing, or by an excuse.
    ForEach,
    /// With the position of the firing to show.
    Failed(Judgement, usize),
}

fn digest(content: impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    content.hash(&mut hasher);
    hasher.digest128()
}

impl Gate<'_> {
    fn covers(&self, source: &Source) -> bool {
        self.proofs == Proofs::All || self.proofs == Proofs::Added && !is_built_in(source)
    }

    /// Makes a rule set log what [`Gate::check`] needs.
    pub fn watch(&self, rules: &mut RuleSet, sources: &[Source]) {
        // To look at every rule would decode them all.
        if sources.iter().any(|source| self.covers(source)) {
            rules.watch(|rule| self.covers(&sources[rule.span.source as usize]));
        }
    }

    /// Fails unless all that has fired since the last check is right. `built_in` loads the rules that are known to be.
    pub fn check(
        &self,
        rules: &RuleSet,
        sources: &[Source],
        built_in: impl FnOnce() -> Result<Vec<Library>, Error>,
    ) -> Result<(), Error> {
        let (book, mut firings) = (RuleBook { library: &rules.library, sources }, rules.take_firings());
        if firings.is_empty() {
            return Ok(());
        }
        let entry =
            self.cache.and_then(|folder| CacheEntry::new(&folder.join("passed"), sources, &book.library.machine));
        let mut passed: HashSet<u128> = entry.as_ref().and_then(CacheEntry::read).unwrap_or_default();
        let key = |firing: &Firing, with_constants: bool| {
            let Rule { name, span, .. } = &book.library.rules[firing.rule];
            digest((self.proofs, name, span, &firing.types, with_constants.then_some(&firing.constants)))
        };
        firings.retain(|(firing, _)| !passed.contains(&key(firing, false)) && !passed.contains(&key(firing, true)));
        if firings.is_empty() {
            return Ok(());
        }
        let groups = grouped(book.library, firings);
        let outcomes = self.judge(book, &groups, built_in)?;
        let mut is_general = vec![true; groups.len()];
        for (need, outcome) in &outcomes {
            is_general[need.group] &= matches!(outcome, Outcome::ForAll);
        }
        self.report(book, &groups, outcomes)?;
        if passed.len() > MAX_PASSED {
            passed.clear();
        }
        for (group, is_general) in groups.iter().zip(is_general) {
            passed.extend(group.iter().map(|(firing, _)| key(firing, !is_general)));
        }
        if let Some(entry) = entry {
            entry.write(&passed);
        }
        Ok(())
    }

    fn judge<'b>(
        &self,
        book: RuleBook<'b>,
        groups: &[Group],
        built_in: impl FnOnce() -> Result<Vec<Library>, Error>,
    ) -> Result<Vec<(Need<'b>, Outcome)>, Error> {
        let (library, prover) = (book.library, Prover::default());
        let (mut fingerprints, mut needs, mut seen) = (Fingerprints::new(library), Vec::new(), HashSet::new());
        for (group, firings) in groups.iter().enumerate() {
            let Firing { rule, types, .. } = &firings[0].0;
            for (claim, types) in Claim::behind(library, &library.rules[*rule], types) {
                // Many rules share a definition, and one failure stops them all.
                let span = claim.span(library);
                let is_new = matches!(claim, Claim::Rule(_)) || seen.insert((span, claim.name(library), types.clone()));
                if is_new && self.covers(&book.sources[span.source as usize]) {
                    needs.push(Need { group, claim, types, fingerprint: fingerprints.of(claim) });
                }
            }
        }
        let judge = Judge { library, prover, cache: self.cache.and_then(|folder| Cache::open(folder, &prover).ok()) };
        let twins = if needs.iter().all(|need| judge.recall(need, &[]).is_some()) {
            HashSet::new()
        } else {
            fingerprints_among(&built_in()?, needs.iter().map(|need| own_name(need.claim, library)).collect())
        };
        let outcomes = needs.into_par_iter().with_max_len(1).map(|need| {
            let is_known = twins.contains(&(need.fingerprint, need.claim.excuse().is_some()))
                && (self.proofs != Proofs::All || need.claim.lists(library, &need.types));
            let outcome = if is_known { Outcome::ForAll } else { judge.outcome(&need, &groups[need.group])? };
            Ok((need, outcome))
        });
        outcomes.collect()
    }

    /// Shows each claim that fails once, where it first fired.
    fn report(&self, book: RuleBook, groups: &[Group], outcomes: Vec<(Need, Outcome)>) -> Result<(), Error> {
        let mut errors = BTreeMap::new();
        for (need, outcome) in outcomes {
            let Outcome::Failed(judgement, position) = outcome else { continue };
            let finding = Finding::new(book, need.claim, judgement);
            let Some(mut error) = finding.error().or_else(|| finding.doubt()) else { continue };
            if let (_, Some(origin)) = groups[need.group][position] {
                error = error.pointing(self.input.line_excerpt(origin).label("it fired here"));
            }
            errors.entry((finding.span, std::cmp::Reverse(error.cause))).or_insert(error);
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::all(errors.into_values())) }
    }
}

/// In an order that does not depend on the threads.
fn grouped(library: &Library, mut firings: Group) -> Vec<Group> {
    firings.sort_by_cached_key(|(firing, origin)| {
        let Rule { span, name, .. } = &library.rules[firing.rule];
        (*span, name, firing.rule, firing.types.clone(), origin.is_none(), *origin, digest(&firing.constants))
    });
    let groups = firings.chunk_by(|(first, _), (second, _)| (first.rule, &first.types) == (second.rule, &second.types));
    groups.map(<[_]>::to_vec).collect()
}

fn own_name(claim: Claim, library: &Library) -> String {
    if let Claim::Rule(rule) = claim { rule.own_name().to_owned() } else { claim.name(library) }
}

/// The fingerprints of the claims that have some names, each with whether it says `unproved`.
fn fingerprints_among(libraries: &[Library], names: HashSet<String>) -> HashSet<(u128, bool)> {
    let of_library = |library| {
        let mut fingerprints = Fingerprints::new(library);
        let claims = Claim::all(library).filter(|claim| names.contains(&own_name(*claim, library)));
        claims.map(|claim| (fingerprints.of(claim), claim.excuse().is_some())).collect::<Vec<_>>()
    };
    libraries.par_iter().flat_map_iter(of_library).collect()
}

/// The prover, behind the cache of verdicts.
struct Judge<'a> {
    library: &'a Library,
    prover: Prover,
    cache: Option<Cache>,
}

impl Judge<'_> {
    /// The number of an enum's member changes with the rule files, so its name stands for it.
    fn key(&self, need: &Need, constants: &[(usize, Value)]) -> u128 {
        let lasting = constants.iter().map(|(node, value)| match value {
            Value::Atom(atom) => (node, Err(&self.library.atoms[*atom])),
            _ => (node, Ok(value)),
        });
        digest((need.fingerprint, &need.types, lasting.collect::<Vec<_>>()))
    }

    fn recall(&self, need: &Need, constants: &[(usize, Value)]) -> Option<&Judgement> {
        self.cache.as_ref()?.get(self.key(need, constants))
    }

    fn judgement(&self, need: &Need, constants: &[(usize, Value)]) -> Result<Judgement, Error> {
        if let Some(known) = self.recall(need, constants) {
            return Ok(known.clone());
        }
        let judgement = self.prover.judge_at(self.library, need.claim, Occurrence { types: &need.types, constants });
        let judgement = judgement.map_err(|error| Error::new(error.to_string()))?;
        if let Some(cache) = &self.cache {
            cache.put(self.key(need, constants), &judgement);
        }
        Ok(judgement)
    }

    fn outcome(&self, need: &Need, group: &Group) -> Result<Outcome, Error> {
        let open = self.judgement(need, &[])?;
        match (&open.verdict, need.claim) {
            (Verdict::Proved | Verdict::Trusted(_), _) => return Ok(Outcome::ForAll),
            (Verdict::Undecided(_), Claim::Rule(_)) => {}
            _ => return Ok(Outcome::Failed(open, 0)),
        }
        let failure = |(position, (firing, _)): (usize, &(Firing, _))| {
            let closed =
                if firing.constants.is_empty() { Ok(open.clone()) } else { self.judgement(need, &firing.constants) };
            match closed {
                Ok(Judgement { verdict: Verdict::Proved | Verdict::Trusted(_), .. }) => None,
                Ok(Judgement { verdict: Verdict::Undecided(_), .. }) if need.claim.excuse().is_some() => None,
                failed => Some(failed.map(|judgement| Outcome::Failed(judgement, position))),
            }
        };
        group.par_iter().enumerate().with_max_len(1).find_map_first(failure).unwrap_or(Ok(Outcome::ForEach))
    }
}
