//! Counts what each rule does over any number of modules.

use crate::Error;
use crate::rule_book::RuleBook;
use crate::session::{Optimised, Session};
use rulec_dsl::RuleId;
use rulec_rewrite::trace::{Limit, Record, Tally};
use serde::Serialize;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Statistics {
    /// Every rule that could have fired, by its full name.
    rules: BTreeMap<String, Row>,
    limits: BTreeMap<&'static str, u64>,
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    place: String,
    matches: u64,
    wins: u64,
    seconds: f64,
}

/// All that is kept of a record.
struct Counts {
    tallies: Vec<(RuleId, Tally)>,
    limits: BTreeMap<Limit, u64>,
}

impl Counts {
    fn of(record: &Record) -> Counts {
        Counts { tallies: record.tallies.clone().into_iter().collect(), limits: record.limits.clone() }
    }
}

impl Statistics {
    /// Compiles a module, and adds its counts.
    pub fn compile(&mut self, session: &Session) -> Result<String, Error> {
        let (assembly, counts) = session.trace(|_, record| Counts::of(record))?;
        self.add_passes(session.optimised());
        // A rule may be on only for some functions.
        session.loaded.books().skip(1).for_each(|book| self.add(book, []));
        self.add(session.loaded.book(), counts);
        Ok(assembly)
    }

    /// Adds the counts of the passes, and prints their module.
    pub fn optimise(&mut self, optimised: Optimised) -> Result<String, Error> {
        self.add_passes(optimised);
        optimised.text()
    }

    fn add_passes(&mut self, optimised: Optimised) {
        if let Some((setting, records)) = optimised.traces() {
            self.add(setting.book, records.iter().map(|(_, record)| Counts::of(record)));
        }
    }

    fn add(&mut self, book: RuleBook, counts: impl IntoIterator<Item = Counts>) {
        let library = book.library;
        for (id, rule) in library.rules.iter().filter(|(_, rule)| library.meets(rule.requires)) {
            let row = || Row { name: rule.name.clone(), place: book.place(id), ..Row::default() };
            self.rules.entry(rule.name.clone()).or_insert_with(row);
        }
        for Counts { tallies, limits } in counts {
            for (rule, tally) in tallies {
                let row = self.rules.entry(library.rules[rule].name.clone()).or_default();
                row.matches += tally.matches;
                row.wins += tally.wins;
                row.seconds += tally.time.as_secs_f64();
            }
            limits.into_iter().for_each(|(limit, hits)| *self.limits.entry(limit.description()).or_default() += hits);
        }
    }

    /// The most wins first.
    fn rows(&self) -> Vec<&Row> {
        let mut rows: Vec<_> = self.rules.values().collect();
        rows.sort_by_key(|row| Reverse((row.wins, row.matches)));
        rows
    }

    pub fn json(&self) -> String {
        let never: Vec<_> = self.rules.values().filter(|row| row.wins == 0).map(|row| &row.name).collect();
        format!("{:#}\n", json!({ "rules": self.rows(), "never_fired": never, "limits": self.limits }))
    }

    pub fn table(&self) -> String {
        let (fired, never): (Vec<_>, Vec<_>) = self.rows().into_iter().partition(|row| row.wins > 0);
        let width = self.rules.keys().map(|name| name.chars().count()).max().unwrap_or(0);
        let section = |title: String, rows: Vec<&Row>| {
            let row = |Row { name, place, matches, wins, seconds }: &Row| {
                format!("{name:width$} {matches:>9} {wins:>9} {:>9.3}  {place}\n", seconds * 1e3)
            };
            format!("{title:width$}   matches      wins        ms\n{}\n", rows.into_iter().map(row).collect::<String>())
        };
        let limits: String = self.limits.iter().map(|(limit, hits)| format!("{limit:width$} {hits:>9}\n")).collect();
        section(format!("Rules that fired: {}", fired.len()), fired)
            + &section(format!("Rules that never fired: {}", never.len()), never)
            + &format!("Limits that were hit: {}\n{limits}", self.limits.len())
    }
}
