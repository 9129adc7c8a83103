//! The verdict on one claim, with all that a report says about it.

use crate::Error;
use crate::error::{Cause, Excerpt};
use crate::rule_book::RuleBook;
use crate::text_file::line_number;
use rulec_dsl::{Source, Span};
use rulec_verify::rules::{Claim, Judgement, Verdict};

pub struct Finding {
    pub name: String,
    /// What it is about, if that is a property and not a rule.
    property: Option<String>,
    pub source: Source,
    pub span: Span,
    pub judgement: Judgement,
    /// It leaves a type free, and the judgement covers only the types that it lists.
    pub is_generic: bool,
    /// The reason after `unproved`.
    pub excuse: Option<String>,
    /// The name and the description of each assumption that it makes.
    pub assumptions: Vec<(String, String)>,
}

impl Finding {
    pub fn new(RuleBook { library, sources }: RuleBook, claim: Claim, judgement: Judgement) -> Finding {
        let requires = if let Claim::Rule(rule) = claim { rule.requires } else { Default::default() };
        let assumptions = library.assumed(requires).map(|each| (each.name.clone(), each.about.clone())).collect();
        let (span, excuse) = (claim.span(library), claim.excuse().map(str::to_owned));
        let source = sources[span.source as usize].clone();
        let property = if let Claim::Property(id) = claim { Some(library.properties[id].name.clone()) } else { None };
        let (name, is_generic) = (claim.name(library), claim.is_generic(library));
        Finding { name, property, source, span, judgement, is_generic, excuse, assumptions }
    }

    pub fn line(&self) -> usize {
        line_number(&self.source.text, self.span.start)
    }

    /// The parts of the rule that a counterexample gives values for. Those of a named pattern may be in another file.
    pub fn values(&self) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
        let values =
            if let Verdict::Refuted(example) = &self.judgement.verdict { example.values.as_slice() } else { &[] };
        let own = values.iter().filter(|(span, _)| span.source == self.span.source);
        own.map(|(span, value)| (span.start as usize..span.end as usize, value.as_str()))
    }

    fn report(&self, predicate: &str) -> Error {
        let Source { path, text, .. } = &self.source;
        let name = self.name.strip_prefix(&format!("{path}::")).unwrap_or(&self.name);
        let whole = || Excerpt::new(path, text, self.span.start as usize..self.span.end as usize);
        let subject =
            self.property.as_ref().map_or_else(|| format!("rule `{name}`"), |own| format!("property `{own}`"));
        Error::at(
            format!("{subject} {predicate}"),
            [Excerpt::labelled(path, text, self.values()).unwrap_or_else(whole)],
        )
    }

    /// The error to show, if the rule is wrong.
    pub fn error(&self) -> Option<Error> {
        let error = self.report(&self.judgement.verdict.complaint()?).because(Cause::Refuted);
        Some(match &self.judgement.verdict {
            Verdict::Refuted(example) if example.inputs.is_empty() => error.note(&example.difference),
            Verdict::Refuted(example) => {
                error.note(format!("with {}", example.assignments())).note(&example.difference)
            }
            _ => error,
        })
    }

    /// The error to show, if the rule has neither a proof nor an excuse.
    pub fn doubt(&self) -> Option<Error> {
        let (Verdict::Undecided(reason), None) = (&self.judgement.verdict, &self.excuse) else { return None };
        let help = "narrow its guards or types, or end it with `unproved \"reason\"` to use it without a proof";
        Some(self.report("is undecided").note(reason).help(help).because(Cause::Undecided))
    }
}
