//! The rules of the `peephole` pass: the general ones without the expansions, its own, and the user's.

use crate::built_in::{self, MIDEND, midend_sources, peephole_sources};
use crate::rule_book::{self, RuleBook, excerpt, mistakes, without};
use crate::{Error, TextFile};
use rulec_dsl::{Rule, Source};
use rulec_ir::{Global, Module};
use rulec_passes::Rules;
use rulec_rewrite::trace::Record;
use std::path::Path;

pub struct Peephole {
    pub rules: Rules,
    pub sources: Vec<Source>,
    /// What the rules did to the functions that were watched, in the order of the runs.
    pub records: Vec<(Global, Record)>,
}

pub fn sources(added: &[TextFile]) -> Vec<Source> {
    peephole_sources().chain(added.iter().map(TextFile::source)).collect()
}

/// Whether a user means by a name some rule that only this pass has.
pub fn has_own_rule(name: &str) -> bool {
    let mut names = midend_sources().flat_map(|source| rule_book::names_in(&source.text));
    names.any(|own| Rule { name: format!("{MIDEND}::{own}"), ..Rule::default() }.is_named(name))
}

impl Peephole {
    pub fn load(added: &[TextFile], module: &Module, cache: Option<&Path>) -> Result<Peephole, Error> {
        let sources = sources(added);
        let rules = Rules::load(&sources, module.layout.pointer_bits(0), built_in::libraries(cache));
        let rules = rules.map_err(|found| mistakes(&sources, found))?;
        Ok(Peephole { rules, sources, records: Vec::new() })
    }

    pub fn without(mut self, names: &[String]) -> Peephole {
        self.rules.set = without(self.rules.set, names);
        self
    }

    pub fn book(&self) -> RuleBook<'_> {
        RuleBook { library: &self.rules.set.library, sources: &self.sources }
    }

    /// Tells why the pass does not use some of the rules that it left out, once for each family.
    pub fn refusals(&self, is_wanted: impl Fn(&Rule) -> bool) -> Vec<Error> {
        let mut wanted: Vec<_> = self.rules.left_out.iter().filter(|(rule, _)| is_wanted(rule)).collect();
        wanted.sort_by_key(|(rule, _)| rule.span);
        wanted.dedup_by_key(|(rule, _)| rule.span);
        let refusal = |(rule, reason): &(Rule, String)| {
            let message = format!("`peephole` does not use rule `{}`, since {reason}", rule.own_name());
            Error::at(message, excerpt(&self.sources, rule.span))
        };
        wanted.into_iter().map(refusal).collect()
    }
}
