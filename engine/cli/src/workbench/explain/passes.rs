//! Tells what the rules of the passes did to a function.

use super::reasons::History;
use super::{bare, choose, quote, why_not};
use crate::session::Optimised;
use crate::{Compiler, Error, TextFile};
use rulec_rewrite::trace::Watch;

/// Runs the compiler's passes. With a rule's name, it tells why that did not fire.
pub fn explain(compiler: Compiler, input: &TextFile, name: Option<&str>, rule: Option<&str>) -> Result<String, Error> {
    let (chosen, questioned) = (name.map(bare), rule.map(str::to_owned));
    let compiler = compiler.watch_passes(move |setting, function| {
        let is_chosen =
            chosen.as_ref().is_none_or(|name| *name == bare(&setting.module.display_global(function.global)));
        let questioned = questioned.iter().flat_map(|rule| setting.book.named(rule)).flatten();
        is_chosen.then(|| Watch { questioned: questioned.collect(), ..Watch::default() })
    });
    compiler.optimised(input, |optimised| tell(optimised, name, rule))
}

fn tell(optimised: Optimised, name: Option<&str>, rule: Option<&str>) -> Result<String, Error> {
    let function = choose(optimised.module, name)?;
    let no_rules = || Error::new("none of these passes applies rules").help("`peephole` and `saturate` do");
    let (peephole, (setting, records)) = optimised.peephole.zip(optimised.traces()).ok_or_else(no_rules)?;
    let runs: Vec<_> = records.iter().map(|(_, record)| History::new(setting, function, record)).collect();
    if !optimised.module.is_optimisable(function) {
        return Err(Error::new("the function is `optnone` or `naked`, so no pass changes it"));
    }
    let Some(rule) = rule else {
        let rewrites: String = runs.iter().map(rewrites).collect();
        let rewrites = if rewrites.is_empty() { "No rule rewrote an instruction.\n" } else { &rewrites };
        return Ok(format!("{rewrites}\n{}\n", optimised.module.display_function(function).trim()));
    };
    match (setting.book.named(rule), peephole.refusals(|own| own.is_named(rule))) {
        (Ok(rules), _) => Ok(why_not::answer(setting.book, &runs, records.iter().map(|(_, record)| record), &rules)),
        (Err(error), refusals) if refusals.is_empty() => Err(error),
        (Err(_), refusals) => Ok(format!("{}\n", Error::all(refusals).informative())),
    }
}

/// Each instruction that rules rewrote, and those rules in the order that they matched.
pub(super) fn rewrites(history: &History) -> String {
    let rewrites = history.record.rewrites.iter().enumerate().filter(|(_, rewrite)| rewrite.taken);
    let mut taken: Vec<_> = rewrites.map(|(position, rewrite)| (rewrite.from, position)).collect();
    // The steps of a saturation are in the order of its chain already.
    if history.record.saturations.is_empty() {
        taken.sort();
    }
    let (mut text, mut shown) = (String::new(), None);
    for (term, position) in taken {
        let origin = history.record.class(term).origin;
        if std::mem::replace(&mut shown, origin) != origin {
            text.extend(origin.map(|origin| quote(history.setting.input, origin) + "\n"));
        }
        text += &history.rewrite(position).text(history.setting.book);
    }
    text
}
