//! Builds the items of a file from pest's pairs.

use super::grammar::{Mistake, Rule, pairs, recognise};
use super::{Clause, Family, Function, Item, Name, Needs, Parameter, RuleKeyword, Shape, Signature, Syntax};
use crate::limits::{MAX_ERRORS, MAX_ITEM_BYTES};
use crate::{Atomicity, Diagnostic, Span};
use pest::iterators::{Pair, Pairs};

/// The version of the language that `language N` must not exceed.
const LANGUAGE_VERSION: i64 = 2;

/// Parses a file, and adds an error for each item that is malformed.
pub fn parse_file(text: &str, source: u32, errors: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut builder = Builder { source, offset: 0, depth: 0, version: 1, errors };
    let file = pairs(text).map_err(|mistake| builder.report(0, mistake));
    let mut items = Vec::new();
    for pair in file.into_iter().flatten().flat_map(Pair::into_inner) {
        let start = pair.as_span().start();
        if pair.as_rule() != Rule::skipped {
            items.extend(builder.item(pair));
        } else if builder.errors.len() < MAX_ERRORS
            && let Err(mistake) = recognise(Rule::alone, &text[start..])
        {
            builder.report(start, mistake);
        }
    }
    super::migrate::to_latest(&mut items, builder.version);
    items
}

/// Parses the inside of a template's braces. `span` includes the braces.
pub fn parse_placeholder(text: &str, span: Span) -> Option<Syntax> {
    if text.starts_with(char::is_alphabetic) && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Some(Syntax { shape: Shape::Name(text.to_owned()), span });
    }
    let mut errors = Vec::new();
    let mut builder = Builder {
        source: span.source,
        offset: span.start as usize + 1,
        depth: 0,
        version: LANGUAGE_VERSION,
        errors: &mut errors,
    };
    let pair = recognise(Rule::placeholder, text).ok()?.next()?.into_inner().next()?;
    let syntax = builder.syntax(pair);
    errors.is_empty().then_some(syntax)
}

pub(super) struct Builder<'a> {
    source: u32,
    /// Where the parsed text starts in its file.
    offset: usize,
    /// The levels of expression around the current pair.
    pub depth: usize,
    /// The version of the language that the file states.
    version: i64,
    pub errors: &'a mut Vec<Diagnostic>,
}

/// The next part, where the grammar guarantees one.
pub(super) fn next<'t>(parts: &mut Pairs<'t, Rule>) -> Pair<'t, Rule> {
    parts.next().expect("the grammar requires this part")
}

/// The next part, if it is of the given kind.
pub(super) fn optional<'t>(parts: &mut Pairs<'t, Rule>, rule: Rule) -> Option<Pair<'t, Rule>> {
    parts.peek().filter(|pair| pair.as_rule() == rule).and_then(|_| parts.next())
}

/// A line up to its comment. A `//` in a string starts none.
pub fn without_comment(line: &str) -> &str {
    let mut is_in_string = false;
    let comment = line.as_bytes().windows(2).position(|pair| {
        is_in_string ^= pair[0] == b'"';
        !is_in_string && pair == b"//"
    });
    line[..comment.unwrap_or(line.len())].trim_end()
}

impl Builder<'_> {
    fn range(&self, start: usize, end: usize) -> Span {
        Span { source: self.source, start: (self.offset + start) as u32, end: (self.offset + end) as u32 }
    }

    pub fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = pair.as_span().start();
        let text = pair.as_str();
        // A pair that ends in an absent optional part includes the space and comments after it.
        let last = text.lines().rev().map(without_comment).find(|line| !line.is_empty());
        self.range(start, start + last.map_or(0, |line| line.as_ptr() as usize - text.as_ptr() as usize + line.len()))
    }

    /// Records a mistake in the text that follows `start`.
    fn report(&mut self, start: usize, (place, message): Mistake) {
        self.errors.push(self.range(start + place.start, start + place.end).error(message));
    }

    pub fn name(&self, pair: Pair<Rule>) -> Name {
        let span = pair.as_span();
        Name { text: pair.as_str().to_owned(), span: self.range(span.start(), span.end()) }
    }

    fn names(&self, pair: Pair<Rule>) -> Vec<Name> {
        pair.into_inner().map(|name| self.name(name)).collect()
    }

    fn item(&mut self, pair: Pair<Rule>) -> Option<Item> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let parts = &mut pair.into_inner();
        if rule != Rule::family && span.bytes() > MAX_ITEM_BYTES {
            let message = format!("a rule or definition has at most {MAX_ITEM_BYTES} bytes");
            self.errors.push(Span { end: span.start, ..span }.error(message));
            return None;
        }
        Some(match rule {
            Rule::members => Item::Enum(self.name(next(parts)), self.names(next(parts))),
            Rule::family => {
                let (variables, rows) = (self.names(next(parts)), self.list(next(parts)));
                let body_bytes = parts.clone().map(|item| self.span(&item).bytes()).sum();
                Item::Family(Family {
                    variables,
                    rows,
                    body: parts.filter_map(|item| self.item(item)).collect(),
                    body_bytes,
                })
            }
            Rule::function => {
                let wrap = if next(parts).as_str() == "fn" { Item::Function } else { Item::Pattern };
                let (name, parameters) = (self.name(next(parts)), self.list(next(parts)));
                wrap(Function { name, parameters, body: self.syntax(next(parts)) })
            }
            Rule::rewrite => Item::Rule(self.rule(parts, span)),
            Rule::definition => {
                let wrap = match next(parts).as_str() {
                    "inst" => Item::Instruction,
                    "op" => Item::Operation,
                    "repr" => Item::Representation,
                    "assumption" => Item::Assumption,
                    _ => Item::Property,
                };
                wrap(self.signature(next(parts)))
            }
            Rule::operand => {
                let (name, ty) = (self.name(next(parts)), self.syntax(next(parts)));
                Item::Operand(name, ty, parts.map(|variant| self.signature(variant)).collect())
            }
            Rule::needs => Item::Needs(self.needs(parts)),
            Rule::language => {
                match self.syntax(next(parts)).shape {
                    Shape::Number(version @ 1..=LANGUAGE_VERSION) => self.version = version,
                    _ => {
                        self.errors.push(span.error(format!("this rulec reads rule languages 1 to {LANGUAGE_VERSION}")))
                    }
                }
                return None;
            }
            _ => return None,
        })
    }

    fn rule(&mut self, parts: &mut Pairs<Rule>, span: Span) -> super::Rule {
        let overriding = optional(parts, Rule::overriding).is_some();
        let early = optional(parts, Rule::early).is_some();
        let keyword = match next(parts).as_str() {
            "rule" => RuleKeyword::Rule,
            "expand" => RuleKeyword::Expand,
            _ => RuleKeyword::Fact,
        };
        let (name, pattern) = (self.name(next(parts)), self.syntax(next(parts)));
        let (equality, result) = (next(parts).as_str() == "=", self.syntax(next(parts)));
        let (mut clauses, mut needs, mut excuse) = (Vec::new(), Vec::new(), None);
        for clause in parts {
            let (kind, place) = (clause.as_rule(), self.span(&clause));
            let parts = &mut clause.into_inner();
            match kind {
                Rule::needs => needs.push(self.needs(parts)),
                Rule::excuse => {
                    let reason = next(parts).as_str().trim_matches('"').trim();
                    if reason.is_empty() || excuse.replace(reason.to_owned()).is_some() {
                        self.errors.push(place.error("`unproved` is given once, and says why there is no proof"));
                    }
                }
                _ => {
                    let first = next(parts);
                    clauses.push(((first.as_rule() == Rule::name).then(|| self.name(first)), self.syntax(next(parts))));
                }
            }
        }
        super::Rule { keyword, overriding, early, name, pattern, equality, result, clauses, needs, excuse, span }
    }

    fn needs(&self, parts: &mut Pairs<Rule>) -> Needs {
        let word = self.name(next(parts));
        Needs { licensed: word.text == "assumes", names: parts.map(|name| self.name(name)).collect(), span: word.span }
    }

    fn signature(&mut self, pair: Pair<Rule>) -> Signature {
        let parts = &mut pair.into_inner();
        let name = self.name(next(parts));
        let generics = optional(parts, Rule::generics).into_iter().flat_map(Pair::into_inner).map(|generic| {
            let parts = &mut generic.into_inner();
            (self.name(next(parts)), parts.next().map(|bound| self.name(bound)))
        });
        let generics = generics.collect();
        let flags = optional(parts, Rule::flag_names).map(|flags| self.names(next(&mut flags.into_inner())));
        let parameters = next(parts).into_inner().map(|part| self.parameter(part)).collect();
        let results = optional(parts, Rule::results).into_iter().flat_map(Pair::into_inner);
        let results = results.map(|part| self.parameter(part)).collect();
        let clauses = parts.map(|clause| (self.span(&clause), self.clause(clause))).collect();
        Signature { name, generics, flags: flags.unwrap_or_default(), parameters, results, clauses }
    }

    fn parameter(&mut self, pair: Pair<Rule>) -> Parameter {
        let span = self.span(&pair);
        let named = pair.as_str().lines().any(|line| without_comment(line).contains(':'));
        let parts = &mut pair.into_inner();
        let (constant, early) = (optional(parts, Rule::hash).is_some(), optional(parts, Rule::early).is_some());
        let name = named.then(|| self.name(next(parts)));
        let (ty, tolerant) = (self.syntax(next(parts)), optional(parts, Rule::tolerant).is_some());
        Parameter { name, ty, constant, early, tolerant, place: parts.next().map(|place| self.name(place)), span }
    }

    fn clause(&mut self, pair: Pair<Rule>) -> Clause {
        let (rule, text) = (pair.as_rule(), pair.as_str());
        let parts = &mut pair.into_inner();
        match rule {
            Rule::text => Clause::Line(text.trim_matches('"').to_owned()),
            Rule::clobbers => Clause::Clobbers(self.names(next(parts))),
            Rule::needs => Clause::Needs(self.needs(parts)),
            Rule::listing => match next(parts).as_str() {
                "consecutive" => Clause::List(crate::Order::Consecutive, self.names(next(parts))),
                _ => Clause::List(crate::Order::Ascending, self.names(next(parts))),
            },
            Rule::temporary => Clause::Temporary(self.parameter(next(parts))),
            Rule::combining => Clause::Combine(self.name(next(parts)), self.syntax(next(parts))),
            Rule::inverse => {
                let parts = &mut next(parts).into_inner();
                Clause::Inverse(self.name(next(parts)), self.syntax(next(parts)))
            }
            _ => match parts.next().map_or(text, |word| word.as_str()) {
                "means" => Clause::Means(self.syntax(next(parts))),
                "poison" => Clause::Poison(self.syntax(next(parts))),
                "ub" => Clause::Undefined(self.syntax(next(parts))),
                "if" => Clause::Guard(self.syntax(next(parts))),
                "cost" => Clause::Cost(self.name(next(parts))),
                "size" => Clause::Size(self.name(next(parts))),
                "lanewise" => Clause::Lanewise,
                "commutative" => Clause::Commutative,
                "indivisible" => Clause::Atomicity(Atomicity::Indivisible),
                "transfers" => Clause::Transfers,
                "fastmath" => Clause::FastMath,
                _ => Clause::Ordered,
            },
        }
    }
}
