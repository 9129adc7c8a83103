//! Runs the grammar on text, and puts its failures into words.

use crate::limits::{MAX_BRACKETS, MAX_DEPTH};
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pairs;
use std::ops::Range;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

/// A place in the text, and what is wrong there.
pub type Mistake = (Range<usize>, String);

/// A file as the grammar sees it. Malformed items are `skipped`, so only too much nesting is a mistake.
pub fn pairs(text: &str) -> Result<Pairs<'_, Rule>, Mistake> {
    match too_deep_bracket(text) {
        Some(position) => Err((position..position + 1, format!("brackets nest more than {MAX_BRACKETS} deep"))),
        None => recognise(Rule::file, text),
    }
}

pub fn recognise(rule: Rule, text: &str) -> Result<Pairs<'_, Rule>, Mistake> {
    Grammar::parse(rule, text).map_err(|error| explain(error, text))
}

/// The first bracket outside strings and comments that passes the limit.
fn too_deep_bracket(text: &str) -> Option<usize> {
    let (mut depth, mut bytes) = (0usize, text.bytes().enumerate());
    while let Some((position, byte)) = bytes.next() {
        match byte {
            b'(' | b'[' | b'{' if depth == MAX_BRACKETS => return Some(position),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => _ = bytes.find(|(_, byte)| matches!(byte, b'"' | b'\n')),
            b'/' if text[position..].starts_with("//") => _ = bytes.find(|(_, byte)| *byte == b'\n'),
            _ => {}
        }
    }
    None
}

fn explain(error: Error<Rule>, text: &str) -> Mistake {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let word = text[start..].split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or("");
    let place = start..text.ceil_char_boundary(start + word.len().max(1));
    // pest has an error of its own only for a stack that is nearly full.
    let ErrorVariant::ParsingError { positives, .. } = error.variant else {
        return (place, format!("this expression is more than {MAX_DEPTH} levels deep"));
    };
    if text[..start].ends_with('-') && text[start..].starts_with('>') {
        return (start - 1..start + 1, "unexpected `->`; a rule's arrow is `=>`".to_owned());
    }
    if text[start..].starts_with("# ") {
        return (place, "unexpected `#`; a comment starts with `//`".to_owned());
    }
    let mut expected = Vec::new();
    for description in positives.into_iter().filter_map(describe) {
        if !expected.contains(&description) {
            expected.push(description);
        }
    }
    let mut message = match &text[place.clone()] {
        "" => "unexpected end of file".to_owned(),
        found => format!("unexpected `{found}`"),
    };
    if !expected.is_empty() {
        message += &format!("; expected {}", expected.join(" or "));
    }
    (place, message)
}

/// How an error names what could have come next.
fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::names | Rule::signature | Rule::generic | Rule::binding | Rule::flag | Rule::arm => "a name",
        Rule::expression | Rule::annotated | Rule::reference | Rule::list => "an expression",
        Rule::switch => "a feature or an assumption",
        Rule::infix => "an operator",
        Rule::relation => "`=>` or `=`",
        Rule::colon => "`:`, as in `rule NAME: PATTERN => RESULT`",
        Rule::parameters => "`(`",
        Rule::parameter => "a parameter",
        Rule::decimal => "a number",
        Rule::text => "a string",
        Rule::aspect => "a clause such as `means`",
        Rule::keyword | Rule::rewrite | Rule::alone => "a rule or definition",
        _ => return None,
    })
}
