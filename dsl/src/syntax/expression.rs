//! Builds the tree of an expression from pest's pairs.

use super::grammar::Rule;
use super::parse::{Builder, next, optional};
use super::{Call, Shape, Syntax};
use crate::Span;
use crate::limits::{MAX_DEPTH, too_deep};
use pest::iterators::{Pair, Pairs};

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

impl Builder<'_> {
    pub fn list(&mut self, pair: Pair<Rule>) -> Vec<Syntax> {
        pair.into_inner().map(|part| self.syntax(part)).collect()
    }

    fn several<const N: usize>(&mut self, parts: &mut Pairs<Rule>) -> Box<[Syntax; N]> {
        Box::new(std::array::from_fn(|_| self.syntax(next(parts))))
    }

    pub fn syntax(&mut self, pair: Pair<Rule>) -> Syntax {
        let (rule, text) = (pair.as_rule(), pair.as_str());
        let parts = &mut pair.clone().into_inner();
        let shape = match rule {
            Rule::expression => return self.expression(parts),
            Rule::annotated | Rule::reference if parts.len() == 1 => return self.syntax(next(parts)),
            Rule::annotated => Shape::Annotated(self.several(parts)),
            Rule::name => Shape::Name(text.to_owned()),
            Rule::text => Shape::Text(text.trim_matches('"').to_owned()),
            Rule::number => self.number(text, self.span(&pair)),
            Rule::real => Shape::Numeral(text.to_owned()),
            Rule::mask => self.mask(parts),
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
        let (mut flags, mut copied) = (Vec::new(), Vec::new());
        for flag in optional(parts, Rule::flags).into_iter().flat_map(Pair::into_inner) {
            let parts = &mut flag.into_inner();
            match optional(parts, Rule::spread) {
                Some(_) => copied.push(self.name(next(parts))),
                None => flags.push((self.name(next(parts)), parts.nth(1).map(|condition| self.syntax(condition)))),
            }
        }
        Call { name, suffix, flags, copied, arguments: parts.next().map(|list| self.list(list)).unwrap_or_default() }
    }

    fn mask(&mut self, parts: &mut Pairs<Rule>) -> Shape {
        let first = self.syntax(next(parts));
        let Some(each) = optional(parts, Rule::each_lane) else {
            return Shape::Mask(std::iter::once(first).chain(parts.map(|lane| self.syntax(lane))).collect());
        };
        let parts = &mut each.into_inner();
        Shape::MaskFormula(self.name(next(parts)), first.into(), parts.next().map(|range| self.syntax(range).into()))
    }

    fn number(&mut self, text: &str, span: Span) -> Shape {
        let Some(number) = crate::value::parse_integer(text) else {
            self.errors.push(span.error(format!("`{text}` is not a number")));
            return Shape::Number(0);
        };
        i64::try_from(number).map_or_else(|_| Shape::Numeral(text.to_owned()), Shape::Number)
    }

    fn expression(&mut self, parts: &mut Pairs<Rule>) -> Syntax {
        // Each operator may add a level, and all but prefixes come with an operand.
        let levels = parts.len().div_ceil(2);
        if self.depth + levels > MAX_DEPTH {
            let span = self.span(&next(parts));
            self.errors.push(too_deep(span));
            return Syntax { shape: Shape::Number(0), span };
        }
        self.depth += levels;
        let syntax = self.climb(parts, 0);
        self.depth -= levels;
        syntax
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
            (b'-', Shape::Numeral(text)) => {
                Shape::Numeral(text.strip_prefix('-').map_or_else(|| format!("-{text}"), str::to_owned))
            }
            (operator, _) => Shape::Prefix(operator.into(), Box::new(operand)),
        };
        Syntax { shape, span }
    }
}
