//! Fills the operands into the text of inline assembly, as far as they are known before registers are allocated.

use super::constraint::Constraint;
use crate::error::{Result, unsupported};
use rulec_dsl::ClassId;
use rulec_machine::Fragment;
use rulec_target::{AlternateSyntax, Error, Modifier, Target};
use std::ops::Range;

/// What the text can say of an operand.
#[derive(Clone)]
pub(super) enum Printed {
    /// Positions among the instruction's arguments. For memory, the register holds its address.
    Registers {
        positions: Range<usize>,
        class: ClassId,
        is_memory: bool,
        /// Those of the operand.
        bits: u32,
    },
    Number(i64),
    /// A constant address.
    Symbol(String),
    /// A label, or a register that is never allocated.
    Name(String),
}

pub(super) struct Text<'a> {
    pub target: &'a Target,
    pub operands: &'a [Printed],
    /// Digits that no other statement of the module has.
    pub unique: &'a str,
    /// The syntax of the text that is being added, if it is not the usual one.
    pub alternate: Option<&'a AlternateSyntax>,
    pub fragments: Vec<Fragment>,
}

impl Text<'_> {
    pub fn literal(&mut self, text: &str) {
        self.fragments.push(Fragment::Text(text.to_owned()));
    }

    /// Adds text in LLVM's notation: `$0`, `${0:modifier}`, `$$`, and `$(first$|second$)` for dialects.
    pub fn add(&mut self, mut rest: &str) -> Result {
        while let Some((before, after)) = rest.split_once('$') {
            self.literal(before);
            let digits = after.len() - after.trim_start_matches(|letter: char| letter.is_ascii_digit()).len();
            rest = match after.as_bytes().first() {
                Some(b'$') => {
                    self.literal("$");
                    &after[1..]
                }
                Some(b'(') if self.alternate.is_some() => {
                    let (choices, _) = after.split_once("$)").unwrap_or((after, ""));
                    &after[choices.find("$|").map_or(choices.len(), |bar| bar + 2)..]
                }
                Some(b'(' | b')') => &after[1..],
                Some(b'|') => after.split_once("$)").map_or("", |(_, rest)| rest),
                Some(b'{') if let Some((inside, rest)) = after[1..].split_once('}') => {
                    let (number, modifier) = inside.split_once(':').unwrap_or((inside, ""));
                    self.reference(number, modifier)?;
                    rest
                }
                _ => {
                    self.reference(&after[..digits], "")?;
                    &after[digits..]
                }
            };
        }
        self.literal(rest);
        Ok(())
    }

    /// Adds a statement in another syntax, between the lines that switch to it and back.
    pub fn add_alternate(&mut self, source: &str) -> Result {
        let Some(syntax) = &self.target.dialect.alternate else {
            return unsupported("`inteldialect`, on a target without `alternate` in `[inline-assembly]`,");
        };
        self.literal(&format!("{}\n\t", syntax.enter));
        self.alternate = Some(syntax);
        self.add(source)?;
        self.alternate = None;
        self.literal(&format!("\n\t{}", syntax.leave));
        Ok(())
    }

    /// Adds the instructions that turn the conditions of flag outputs into numbers.
    pub fn set_flag_outputs(&mut self, constraints: &[Constraint]) -> Result {
        for (number, constraint) in constraints.iter().enumerate() {
            let Some(condition) = constraint.condition else { continue };
            let Some(format) = &self.target.dialect.condition else {
                return unsupported("a flag output, on a target without `condition` in `[inline-assembly]`,");
            };
            if !condition.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                return unsupported(format!("the constraint `{}`", constraint.text));
            }
            self.literal("\n\t");
            self.add(&format.replace("{code}", condition).replace("${0:", &format!("${{{number}:")))?;
        }
        Ok(())
    }

    fn reference(&mut self, number: &str, name: &str) -> Result {
        let (dialect, operands) = (&self.target.dialect, self.operands);
        match (number, name) {
            ("", "uid") => self.literal(self.unique),
            ("", "comment") => self.literal(&dialect.comment),
            ("", "private") => self.literal(".L"),
            _ => {
                let operand = number.parse().ok().and_then(|number: usize| operands.get(number));
                let operand = operand.ok_or_else(|| Error::new(format!("the assembly has no operand `${number}`")))?;
                if dialect.modifiers.get(name).and_then(|modifier| self.operand(operand, modifier)).is_none() {
                    return unsupported(format!("the modifier `{name}` on operand {number} of the assembly"));
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, operand: &Printed, modifier: &Modifier) -> Option<()> {
        let dialect = &self.target.dialect;
        let usual = [&dialect.constant, &dialect.symbol, &dialect.memory];
        let [constant, symbol, memory] = self.alternate.map_or(usual, |own| [&own.constant, &own.symbol, &own.memory]);
        let (format, fragment) = match operand {
            Printed::Symbol(spelling) if modifier.constant.is_none() => {
                (symbol.as_str(), Fragment::Text(spelling.clone()))
            }
            Printed::Symbol(spelling) | Printed::Name(spelling) => ("{}", Fragment::Text(spelling.clone())),
            &Printed::Number(number) => {
                let number = if modifier.negate { number.wrapping_neg() } else { number };
                let number = if modifier.invert { !number } else { number } & modifier.mask.unwrap_or(-1);
                let own = modifier.zero.as_ref().filter(|_| number == 0).or(modifier.constant.as_ref());
                (own.unwrap_or(constant).as_str(), Fragment::Text(number.to_string()))
            }
            &Printed::Registers { ref positions, class, is_memory, bits } => {
                let views = &self.target.machine().classes[class].views;
                let find = |view: &String| views.iter().position(|(name, _)| name == view);
                let view = match &modifier.view {
                    _ if is_memory => None,
                    Some(view) => Some(find(view)?),
                    None if modifier.register.is_some() => None,
                    None => dialect.views.range(bits..).next().and_then(|(_, view)| find(view)),
                };
                let format = match is_memory {
                    true => modifier.memory.as_deref().unwrap_or(memory),
                    false => modifier.register.as_deref().unwrap_or("{}"),
                };
                let mut named =
                    positions.clone().skip(modifier.part).map(|position| Fragment::Register { position, class, view });
                if !is_memory && format.matches("{}").count() > 1 {
                    return (named.len() == format.matches("{}").count()).then(|| self.format(format, named));
                }
                (format, named.next()?)
            }
        };
        self.format(format, [fragment]);
        Some(())
    }

    /// Adds a format of the target, with a fragment for each `{}`.
    pub fn format(&mut self, format: &str, fragments: impl IntoIterator<Item = Fragment>) {
        let mut fragments = fragments.into_iter();
        for (index, part) in format.split("{}").enumerate() {
            self.fragments.extend(fragments.by_ref().take(index.min(1)));
            self.literal(part);
        }
    }
}
