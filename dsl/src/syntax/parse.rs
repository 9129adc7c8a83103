//! Turns pest's pairs into the syntax tree.

use super::{Call, Clause, Function, Item, Name, Needs, Parameter, RuleKeyword, Shape, Signature, Syntax};
use crate::{Diagnostic, Span};
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

/// The version of the language that `language N` must not exceed.
const LANGUAGE_VERSION: i64 = 1;
/// How deep brackets may nest, and how many operators one expression may chain.
const MAX_NESTING: usize = 100;

/// Infix operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 11] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s", "in"],
    &[".."],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>", ">>u", ">>s"],
    &["+", "-"],
    &["*", "/", "%", "/u", "/s", "%u", "%s"],
    &["@"],
];

/// Parses a file, and adds an error for each item that is malformed.
pub fn parse_file(text: &str, source: u32, errors: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut builder = Builder { source, offset: 0, errors };
    let Some(file) = builder.parse(Rule::file, text) else { return Vec::new() };
    let mut items = Vec::new();
    for pair in file.flat_map(Pair::into_inner) {
        if pair.as_rule() == Rule::skipped {
            let offset = pair.as_span().start();
            Builder { source, offset, errors: builder.errors }.parse(Rule::alone, &text[offset..]);
        } else {
            items.extend(builder.item(pair));
        }
    }
    items
}

/// A file as the grammar sees it, unless its brackets nest too deep.
pub fn pairs(text: &str) -> Option<Pairs<'_, Rule>> {
    Builder { source: 0, offset: 0, errors: &mut Vec::new() }.parse(Rule::file, text)
}

/// Parses the inside of a template's braces. Its parts all get the span of the template.
pub fn parse_placeholder(text: &str, span: Span) -> Option<Syntax> {
    if text.starts_with(char::is_alphabetic) && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Some(Syntax { shape: Shape::Name(text.to_owned()), span });
    }
    let mut errors = Vec::new();
    let mut builder = Builder { source: span.source, offset: span.start as usize, errors: &mut errors };
    let pair = builder.parse(Rule::placeholder, text)?.next()?.into_inner().next()?;
    let syntax = builder.syntax(pair);
    errors.is_empty().then_some(syntax)
}

struct Builder<'a> {
    source: u32,
    offset: usize,
    errors: &'a mut Vec<Diagnostic>,
}

/// The next part, where the grammar guarantees one.
fn next<'t>(parts: &mut Pairs<'t, Rule>) -> Pair<'t, Rule> {
    parts.next().expect("the grammar requires this part")
}

/// The next part, if it is of the given kind.
fn optional<'t>(parts: &mut Pairs<'t, Rule>, rule: Rule) -> Option<Pair<'t, Rule>> {
    parts.peek().filter(|pair| pair.as_rule() == rule).and_then(|_| parts.next())
}

impl Builder<'_> {
    fn range(&self, start: usize, end: usize) -> Span {
        Span { source: self.source, start: (self.offset + start) as u32, end: (self.offset + end) as u32 }
    }

    fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = pair.as_span().start();
        let text = pair.as_str();
        // A pair that ends in an absent optional part includes the space and comments after it.
        let last = text
            .lines()
            .rev()
            .map(|line| line.split("//").next().unwrap_or(line).trim_end())
            .find(|line| !line.is_empty());
        self.range(start, start + last.map_or(0, |line| line.as_ptr() as usize - text.as_ptr() as usize + line.len()))
    }

    fn parse<'t>(&mut self, rule: Rule, text: &'t str) -> Option<Pairs<'t, Rule>> {
        let mut depth = 0usize;
        for (position, byte) in text.bytes().enumerate() {
            depth = (depth + usize::from(b"([{".contains(&byte))).saturating_sub(usize::from(b")]}".contains(&byte)));
            if depth > MAX_NESTING {
                let message = format!("brackets nest more than {MAX_NESTING} deep");
                self.errors.push(self.range(position, position + 1).error(message));
                return None;
            }
        }
        Grammar::parse(rule, text).map_err(|error| self.report(error, text)).ok()
    }

    fn report(&mut self, error: Error<Rule>, text: &str) {
        let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
        let mut expected = Vec::new();
        if let ErrorVariant::ParsingError { positives, .. } = &error.variant {
            for description in positives.iter().filter_map(|rule| describe(*rule)) {
                if !expected.contains(&description) {
                    expected.push(description);
                }
            }
        }
        let word = text[start..].split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or("");
        let length = word.len().max(text[start..].chars().next().map_or(0, char::len_utf8));
        let mut message = match length {
            0 => "unexpected end of file".to_owned(),
            _ => format!("unexpected `{}`", &text[start..start + length]),
        };
        if !expected.is_empty() {
            message += &format!("; expected {}", expected.join(" or "));
        }
        self.errors.push(self.range(start, start + length).error(message));
    }

    fn name(&self, pair: Pair<Rule>) -> Name {
        let span = pair.as_span();
        Name { text: pair.as_str().to_owned(), span: self.range(span.start(), span.end()) }
    }

    fn names(&self, pair: Pair<Rule>) -> Vec<Name> {
        pair.into_inner().map(|name| self.name(name)).collect()
    }

    fn list(&mut self, pair: Pair<Rule>) -> Vec<Syntax> {
        pair.into_inner().map(|part| self.syntax(part)).collect()
    }

    fn item(&mut self, pair: Pair<Rule>) -> Option<Item> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let parts = &mut pair.into_inner();
        Some(match rule {
            Rule::members => Item::Enum(self.name(next(parts)), self.names(next(parts))),
            Rule::family => {
                let (variables, rows) = (self.names(next(parts)), self.list(next(parts)));
                Item::Family(variables, rows, parts.filter_map(|item| self.item(item)).collect())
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
                if !matches!(self.syntax(next(parts)).shape, Shape::Number(1..=LANGUAGE_VERSION)) {
                    self.errors.push(span.error(format!("this rulec reads rule language {LANGUAGE_VERSION}")));
                }
                return None;
            }
            _ => return None,
        })
    }

    fn rule(&mut self, parts: &mut Pairs<Rule>, span: Span) -> super::Rule {
        let overriding = optional(parts, Rule::overriding).is_some();
        let keyword = match next(parts).as_str() {
            "rule" => RuleKeyword::Rule,
            "expand" => RuleKeyword::Expand,
            _ => RuleKeyword::Fact,
        };
        let (name, pattern) = (self.name(next(parts)), self.syntax(next(parts)));
        let (equality, result) = (next(parts).as_str() == "=", self.syntax(next(parts)));
        let (needs, clauses): (Vec<_>, Vec<_>) = parts.partition(|clause| clause.as_rule() == Rule::needs);
        let needs = needs.into_iter().map(|clause| self.needs(&mut clause.into_inner())).collect();
        let clauses = clauses.into_iter().map(|clause| {
            let parts = &mut clause.into_inner();
            let first = next(parts);
            ((first.as_rule() == Rule::name).then(|| self.name(first)), self.syntax(next(parts)))
        });
        super::Rule { keyword, overriding, name, pattern, equality, result, clauses: clauses.collect(), needs, span }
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
        let (span, named) = (self.span(&pair), pair.as_str().split("//").next().is_some_and(|text| text.contains(':')));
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
            Rule::temporary => Clause::Temporary(self.parameter(next(parts))),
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
                _ => Clause::Ordered,
            },
        }
    }

    fn several<const N: usize>(&mut self, parts: &mut Pairs<Rule>) -> Box<[Syntax; N]> {
        Box::new(std::array::from_fn(|_| self.syntax(next(parts))))
    }

    fn syntax(&mut self, pair: Pair<Rule>) -> Syntax {
        let (rule, text) = (pair.as_rule(), pair.as_str());
        let parts = &mut pair.clone().into_inner();
        let shape = match rule {
            Rule::expression => return self.expression(parts),
            Rule::annotated | Rule::reference if parts.len() == 1 => return self.syntax(next(parts)),
            Rule::annotated => Shape::Annotated(self.several(parts)),
            Rule::name => Shape::Name(text.to_owned()),
            Rule::text => Shape::Text(text.trim_matches('"').to_owned()),
            Rule::number => Shape::Number(self.number(text, self.span(&pair))),
            Rule::vector => Shape::Vector(self.several(parts)),
            Rule::reference => Shape::Call(Box::new(self.call(parts))),
            Rule::group => match <[Syntax; 1]>::try_from(self.list(next(parts))) {
                Ok([only]) => only.shape,
                Err(several) => Shape::Tuple(several),
            },
            Rule::choice => {
                next(parts);
                Shape::Choice(self.several(parts))
            }
            Rule::cases => {
                next(parts);
                let subject = self.syntax(next(parts));
                let arms = parts.map(|arm| {
                    let parts = &mut arm.into_inner();
                    let labels = std::iter::from_fn(|| optional(parts, Rule::name)).map(|name| self.name(name));
                    (labels.collect(), self.syntax(next(parts)))
                });
                Shape::Cases(Box::new(subject), arms.collect())
            }
            _ => Shape::Block(parts.map(|step| self.step(step)).collect()),
        };
        Syntax { shape, span: self.span(&pair) }
    }

    fn step(&mut self, pair: Pair<Rule>) -> (Option<Syntax>, Syntax) {
        if pair.as_rule() != Rule::let_step {
            return (None, self.syntax(pair));
        }
        let parts = &mut pair.into_inner();
        next(parts);
        (Some(self.syntax(next(parts))), self.syntax(next(parts)))
    }

    fn call(&mut self, parts: &mut Pairs<Rule>) -> Call {
        let name = self.name(next(parts));
        let suffix =
            optional(parts, Rule::name).or_else(|| optional(parts, Rule::vector)).map(|part| self.syntax(part));
        let flags = optional(parts, Rule::flags).into_iter().flat_map(Pair::into_inner).map(|flag| {
            let parts = &mut flag.into_inner();
            (self.name(next(parts)), parts.nth(1).map(|condition| self.syntax(condition)))
        });
        let flags = flags.collect();
        Call { name, suffix, flags, arguments: parts.next().map(|list| self.list(list)).unwrap_or_default() }
    }

    fn number(&mut self, text: &str, span: Span) -> i64 {
        let digits = text.replace('_', "");
        let parsed = match digits.split_at_checked(2) {
            Some(("0x", rest)) => i64::from_str_radix(rest, 16),
            Some(("0b", rest)) => i64::from_str_radix(rest, 2),
            _ => digits.parse(),
        };
        parsed.unwrap_or_else(|_| {
            self.errors.push(span.error(format!("`{text}` is not a number below 2^63")));
            0
        })
    }

    fn expression(&mut self, parts: &mut Pairs<Rule>) -> Syntax {
        if parts.len() > 2 * MAX_NESTING {
            let span = self.span(&next(parts));
            self.errors.push(span.error(format!("an expression chains more than {MAX_NESTING} operators")));
            return Syntax { shape: Shape::Number(0), span };
        }
        self.climb(parts, 0)
    }

    /// Reads operands joined by operators of at least the given level, which associate to the left.
    fn climb(&mut self, parts: &mut Pairs<Rule>, least: usize) -> Syntax {
        let mut left = self.unary(parts);
        while let Some(operator) = parts.peek() {
            let mut known =
                (least..LEVELS.len()).flat_map(|level| LEVELS[level].iter().map(move |text| (level, *text)));
            let Some((level, text)) = known.find(|(_, text)| *text == operator.as_str()) else { break };
            next(parts);
            let right = self.climb(parts, level + 1);
            left = Syntax { span: left.span.to(right.span), shape: Shape::Infix(text, Box::new([left, right])) };
        }
        left
    }

    fn unary(&mut self, parts: &mut Pairs<Rule>) -> Syntax {
        let first = next(parts);
        if first.as_rule() != Rule::prefix {
            return self.syntax(first);
        }
        let operand = self.unary(parts);
        let span = self.span(&first).to(operand.span);
        let shape = match (first.as_str().as_bytes()[0], &operand.shape) {
            (b'-', Shape::Number(number)) => Shape::Number(-number),
            (operator, _) => Shape::Prefix(operator.into(), Box::new(operand)),
        };
        Syntax { shape, span }
    }
}

/// How an error names what could have come next.
fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::names | Rule::signature | Rule::generic | Rule::binding | Rule::flag | Rule::arm => "a name",
        Rule::expression | Rule::annotated | Rule::reference | Rule::list => "an expression",
        Rule::switch => "a feature or an assumption",
        Rule::infix => "an operator",
        Rule::relation => "`=>` or `=`",
        Rule::parameters => "`(`",
        Rule::parameter => "a parameter",
        Rule::decimal => "a number",
        Rule::aspect => "a clause such as `means`",
        Rule::keyword | Rule::rewrite | Rule::alone => "a rule or definition",
        _ => return None,
    })
}
