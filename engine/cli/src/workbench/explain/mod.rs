//! Tells why a function's instructions are what they are.

mod html;
mod picture;
mod reasons;
mod terms;
mod why_not;

use super::{line_from, line_number};
use crate::Error;
use crate::compiler::Session;
use reasons::{History, Reason};
use rulec_codegen::provenance::{Line, Listing};
use rulec_dsl::{RuleId, text};
use rulec_ir::Function;
use rulec_rewrite::trace::Watch;
use std::collections::BTreeSet;
use std::sync::mpsc;

/// The column that the comments of annotated assembly start in, after the tab.
const COMMENT_COLUMN: usize = 32;

/// One function, compiled with a trace.
pub struct Explanation<'a> {
    session: &'a Session<'a>,
    function: &'a Function,
    listing: &'a Listing,
    /// For each record of the listing.
    histories: Vec<History<'a>>,
}

/// The lines of assembly that one tile gave in a row, or a line that none did.
struct Step<'a> {
    lines: &'a [Line],
    reasons: Vec<Reason>,
    /// The instructions of the input that it computes.
    origins: BTreeSet<u32>,
}

/// Compiles a module, with the names of rules in comments.
pub fn annotate(session: &Session) -> Result<String, Error> {
    session.compile(Some(&|function, compile| {
        let listing = compile(Watch::default())?;
        Ok(Explanation::new(session, function, &listing).annotated())
    }))
}

/// Compiles one function of a module, which needs no name if it is the only one, and tells about it.
pub fn explain(
    session: &Session,
    name: Option<&str>,
    questioned: &[RuleId],
    tell: impl Fn(&Explanation) -> String + Sync,
) -> Result<String, Error> {
    let (chosen, (sender, receiver)) = (choose(session, name)?, mpsc::channel());
    session.compile(Some(&|function, compile| {
        if function.global == chosen.global {
            let listing = compile(Watch { questioned: questioned.to_vec(), ..Watch::default() })?;
            let _ = sender.send(tell(&Explanation::new(session, function, &listing)));
        }
        Ok(String::new())
    }))?;
    receiver.try_recv().map_err(|_| Error::new("the function is `available_externally`, so it is not compiled"))
}

fn choose<'a>(session: &'a Session, name: Option<&str>) -> Result<&'a Function, Error> {
    let bare = |name: &str| name.trim_start_matches('@').trim_matches('"').to_owned();
    let functions = &session.module.functions;
    let names: Vec<_> =
        functions.iter().map(|function| bare(&session.module.display_global(function.global))).collect();
    let Some(name) = name.map(bare) else {
        let error =
            || Error::new(format!("the module defines {} functions", names.len())).help("choose one with `--function`");
        return functions.iter().next().filter(|_| names.len() == 1).ok_or_else(error);
    };
    functions.iter().zip(&names).find(|(_, own)| **own == name).map(|(function, _)| function).ok_or_else(|| {
        let near = text::nearest(&name, names.iter().map(String::as_str)).map(|near| format!("did you mean `{near}`?"));
        near.into_iter().fold(Error::new(format!("the module defines no function `{name}`")), Error::help)
    })
}

impl<'a> Explanation<'a> {
    fn new(session: &'a Session<'a>, function: &'a Function, listing: &'a Listing) -> Self {
        let histories = listing.records.iter().map(|record| History::new(session, function, record)).collect();
        let mut explanation = Explanation { session, function, listing, histories };
        for (record, tile) in listing.lines.iter().filter_map(|line| line.cause) {
            explanation.histories[record].printed.insert(tile);
        }
        explanation
    }

    fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        let runs = self.listing.lines.chunk_by(|left, right| left.cause.is_some() && left.cause == right.cause);
        runs.map(|lines| {
            let (reasons, origins) =
                lines[0].cause.map(|(record, tile)| self.histories[record].reasons(tile)).unwrap_or_default();
            Step { lines, reasons, origins }
        })
    }

    fn annotated(&self) -> String {
        let mut text = String::new();
        for step in self.steps() {
            let mut seen = BTreeSet::new();
            let rules = step.reasons.iter().filter(|reason| seen.insert(reason.rule));
            let names: Vec<_> =
                rules.map(|reason| self.session.loaded.library().rules[reason.rule].own_name()).collect();
            // GNU as takes this kind of comment for every machine.
            let comment = format!("/* {} */", names.join(", ").replace("*/", "* /"));
            for line in step.lines {
                text += &if names.is_empty() {
                    format!("{}\n", line.text)
                } else {
                    format!("{:COMMENT_COLUMN$} {comment}\n", line.text)
                };
            }
        }
        text
    }

    /// Each instruction with the rules that gave it, and then the rewrites that left none.
    pub fn text(&self) -> String {
        let mut shown = BTreeSet::new();
        let mut text = String::new();
        for step in self.steps().filter(|step| !step.reasons.is_empty() || !step.lines[0].text.starts_with("\t.")) {
            shown.extend(step.reasons.iter().filter_map(|reason| reason.rewrite));
            text += &self.describe(&step);
        }
        let others = self.histories[0].other_rewrites(&shown);
        if !others.is_empty() {
            text += "\nOther rewrites\n";
            text.extend(others.iter().map(|reason| self.reason(reason)));
        }
        text
    }

    fn describe(&self, step: &Step) -> String {
        let input = self.session.input;
        let lines = step.lines.iter().map(|line| format!("{}\n", line.text.trim()));
        let origins = step.origins.iter().map(|origin| {
            format!(
                "    from {}  ({}:{})\n",
                line_from(&input.text, *origin),
                input.name,
                line_number(&input.text, *origin)
            )
        });
        lines.chain(origins).chain(step.reasons.iter().map(|reason| self.reason(reason))).collect()
    }

    fn reason(&self, reason: &Reason) -> String {
        let indent = "  ".repeat(2 + reason.depth);
        let rival = |(rule, cost): &(RuleId, f64)| format!("{indent}  not {}: cost {cost:.2}\n", self.cite(*rule));
        format!("{indent}{}: {}\n", self.cite(reason.rule), reason.effect)
            + &reason.rivals.iter().map(rival).collect::<String>()
    }

    fn cite(&self, rule: RuleId) -> String {
        let rule = &self.session.loaded.library().rules[rule];
        format!("{} ({})", rule.own_name(), self.session.loaded.place(rule.span))
    }
}
