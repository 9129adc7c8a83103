//! Finds lowering rules by searching the meanings of a target's instructions, without looking at its rules.

mod bank;
mod constants;
mod current;
mod goal;
mod harvest;
mod moves;
mod search;
mod shuffle;

pub use harvest::Harvest;
pub use shuffle::Shuffle;

use goal::Goal;
use rulec_codegen::Target;
use rulec_dsl::{COST_UNIT, Diagnostic, Library, Rule, Source, Test};
use rulec_verify::rules::{Claim, Prover, Verdict};
use search::Search;

/// The work of a search, unless another amount is asked for. It takes a few seconds.
pub const DEFAULT_BUDGET: u64 = 300_000_000;
/// How many samples tell values apart. Those that only move bits differ in nearly any.
const SAMPLES: usize = 48;
const SAMPLES_FOR_WIRING: usize = 2;
/// The name of the root in the rule that a pattern is checked as.
const ROOT: &str = "whole_pattern";

/// What to find a rule for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The left side of a rule, and perhaps its `if` clauses.
    Pattern(&'a str),
    Shuffle(&'a Shuffle),
}

pub struct Synthesizer<'a> {
    pub target: &'a Target,
    /// The files that the target was loaded from.
    pub sources: &'a [Source],
    pub budget: u64,
    /// Only a sequence that costs less than the current rules do is of interest. Otherwise it may cost as much.
    pub must_improve: bool,
}

pub struct Synthesis {
    /// A proved rule, and its cost.
    pub rule: Option<(Written, u32)>,
    /// What the target's rules pay for the pattern, if that can be said.
    pub current_cost: Option<u32>,
    /// No cheaper sequence of up to so many instructions was missed, given the constants that were tried.
    pub complete_to: usize,
}

/// The parts of a rule.
pub struct Written {
    /// An operation that the rule needs, or nothing.
    pub definition: String,
    pub name: String,
    /// What follows the name and its colon.
    pub body: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SynthesisError {
    /// The mistakes lie in this source, which has the pattern on its second line.
    #[error("the pattern has errors")]
    Pattern(Source, Vec<Diagnostic>),
    #[error("no search can be made for this pattern: {0}")]
    Unsuitable(String),
}

/// Without its comments, which would otherwise take in the rest of the rule.
fn on_one_line(text: &str) -> String {
    text.lines().map(rulec_dsl::without_comment).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// A pattern, and the clauses after it.
fn split(text: &str) -> (&str, &str) {
    let is_outside = |start: &usize| text[..*start].matches('(').count() == text[..*start].matches(')').count();
    let starts = [" if ", " where "].into_iter().flat_map(|word| text.match_indices(word).map(|(start, _)| start));
    let (pattern, clauses) = text.split_at(starts.filter(is_outside).min().unwrap_or(text.len()));
    (pattern.trim(), clauses.trim_end())
}

impl Synthesizer<'_> {
    pub fn synthesize(&self, subject: Subject) -> Result<Synthesis, SynthesisError> {
        let definition = |cost| match subject {
            Subject::Pattern(_) => String::new(),
            Subject::Shuffle(shuffle) => shuffle.definition(self.target.machine(), cost),
        };
        let text = match subject {
            Subject::Pattern(text) => on_one_line(text),
            Subject::Shuffle(shuffle) => shuffle.pattern(),
        };
        let ((pattern, clauses), prelude) = (split(&text), definition(COST_UNIT));
        let library = self.load(format!("rule wanted: {ROOT} @\n{pattern}\n=> {ROOT}\n{clauses}\n{prelude}"))?;
        let unsuitable = |reason: &str| SynthesisError::Unsuitable(reason.to_owned());
        let rule = self.own_rule(&library).ok_or_else(|| unsuitable("it is not the left side of a rule"))?;
        let Test::Operation { opcode, .. } = rule.pattern[0].test else {
            return Err(unsuitable("it has no operation"));
        };
        let goal = Goal::new(&library, rule).map_err(SynthesisError::Unsuitable)?;
        let current_cost = current::cost(&self.target.rules, rule, &goal);
        let limit =
            if self.must_improve { current_cost.unwrap_or(0) } else { current_cost.map_or(u32::MAX, |cost| cost + 1) };

        let (mut moves, is_wiring) = (moves::moves(&library, &goal, limit), matches!(subject, Subject::Shuffle(_)));
        moves.retain(|each| !is_wiring || each.results.iter().all(|(_, tape)| tape.is_wiring()));
        let body = |result: &str| format!("{pattern} => {result}{clauses}");
        let mut prove = |result: &str| self.proves(format!("{prelude}rule found: {}\n", body(result)));
        let samples = if is_wiring { SAMPLES_FOR_WIRING } else { SAMPLES };
        let (found, complete_to) = Search::new(&goal, &moves, samples, &mut prove).run(limit, self.budget);
        let rule = found.map(|found| {
            let name = format!("{}_by_{}", library.operations[opcode].name, found.instructions.join("_"));
            (Written { definition: definition(found.cost), name, body: body(&found.text) }, found.cost)
        });
        Ok(Synthesis { rule, current_cost, complete_to })
    }

    /// The target's definitions, with one more file.
    fn load(&self, text: String) -> Result<Library, SynthesisError> {
        let own = Source { path: "<pattern>".to_owned(), namespace: "synthesis".to_owned(), text: text.into() };
        let sources = [self.sources, std::slice::from_ref(&own)].concat();
        rulec_dsl::load(&sources, self.target.machine().clone())
            .map_err(|mistakes| SynthesisError::Pattern(own, mistakes))
    }

    fn own_rule<'l>(&self, library: &'l Library) -> Option<&'l Rule> {
        library.rules.values().find(|rule| rule.span.source as usize == self.sources.len())
    }

    fn proves(&self, text: String) -> bool {
        let Ok(library) = self.load(text) else { return false };
        let judgement = self.own_rule(&library).map(|rule| Prover::default().judge(&library, Claim::Rule(rule)));
        matches!(judgement, Some(Ok(judgement)) if matches!(judgement.verdict, Verdict::Proved))
    }
}
