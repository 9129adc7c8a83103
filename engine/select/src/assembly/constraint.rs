//! Reads the constraints of inline assembly, and chooses the registers that each operand may have.

use crate::error::{Result, unsupported};
use rulec_dsl::{ClassId, Register, Type};
use rulec_target::{Dialect, Error, Target, Units};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Output,
    Input,
    Clobber,
    Label,
}

/// One entry of the list, such as `=&r`. Of several alternatives, only the first is kept.
pub(super) struct Constraint<'a> {
    pub text: &'a str,
    pub role: Role,
    /// The argument is the address of the operand.
    pub indirect: bool,
    pub early: bool,
    /// The output whose place an input shares.
    pub tie: Option<usize>,
    /// What is between braces.
    pub register: Option<&'a str>,
    /// The condition of a flag output, such as `z` for `={@ccz}`.
    pub condition: Option<&'a str>,
    letters: Vec<&'a str>,
}

impl<'a> Constraint<'a> {
    pub fn parse(text: &'a str) -> Constraint<'a> {
        let codes = text.trim_start_matches(['=', '~', '!', '*', '&', '%']);
        let (marks, codes) = (&text[..text.len() - codes.len()], codes.split('|').next().unwrap_or_default());
        let role = match marks.chars().next() {
            Some('=') => Role::Output,
            Some('~') => Role::Clobber,
            Some('!') => Role::Label,
            _ => Role::Input,
        };
        let register = codes.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(name, _)| name);
        let condition = register.and_then(|name| name.strip_prefix("@cc"));
        let (register, codes) = if condition.is_some() { (None, "r") } else { (register, codes) };
        let (mut letters, mut rest) = (Vec::new(), if register.is_some() { "" } else { codes });
        while let Some(first) = rest.chars().next() {
            // A caret introduces a name of two letters, and `@` and a digit one of that many.
            let (start, end) = match rest.as_bytes() {
                [b'^', ..] => (1, rest.ceil_char_boundary(3)),
                [b'@', count @ b'1'..=b'9', ..] => (2, rest.ceil_char_boundary(2 + usize::from(count - b'0'))),
                _ => (0, first.len_utf8()),
            };
            letters.push(&rest[start..end]);
            rest = &rest[end..];
        }
        let digits = letters.iter().filter(|letter| letter.starts_with(|first: char| first.is_ascii_digit()));
        let tie = digits.copied().collect::<String>().parse().ok();
        let (indirect, early) = (marks.contains('*'), marks.contains('&'));
        Constraint {
            text,
            role,
            indirect,
            early,
            tie: tie.filter(|_| register.is_none()),
            register,
            condition,
            letters,
        }
    }

    fn has(&self, standard: &str, own: &[String]) -> bool {
        self.letters.iter().any(|&letter| standard.contains(letter) || own.iter().any(|each| each == letter))
    }

    pub fn allows_memory(&self, dialect: &Dialect) -> bool {
        self.has("m o V g X", &dialect.memory_letters)
    }

    pub fn allows_register(&self, dialect: &Dialect) -> bool {
        self.register.is_some() || self.register_letters().any(|letter| dialect.register_letters.contains_key(letter))
    }

    /// The front end checks the range of a target's own letter only if there is no other choice.
    pub fn takes_constant(&self, dialect: &Dialect) -> bool {
        let is_bound = !self.allows_register(dialect) && !self.allows_memory(dialect);
        self.has("i n s g X", if is_bound { &dialect.constant_letters } else { &[] })
    }

    fn register_letters(&self) -> impl Iterator<Item = &str> {
        self.letters.iter().map(|&letter| if matches!(letter, "g" | "p" | "X") { "r" } else { letter })
    }
}

/// The registers of one operand.
#[derive(Clone)]
pub(super) struct Seat {
    pub class: ClassId,
    /// The type of each.
    pub carrier: Type,
    /// Those of the operand.
    pub bits: u32,
    pub count: usize,
    /// Empty if the allocator chooses.
    pub fixed: Vec<Register>,
    /// What it chooses from.
    pub within: u64,
}

impl Seat {
    /// The one of some classes that suits a type best.
    fn among(target: &Target, classes: &[ClassId], ty: Type) -> Option<Seat> {
        let offered = target.machine().legal_types().filter(|(_, class)| classes.contains(class));
        let count = |carrier: Type| ty.total_bits().div_ceil(carrier.total_bits()).max(1) as usize;
        let usable = offered.filter(|(carrier, _)| *carrier == ty || carrier.lanes == 1);
        let (carrier, class) = usable.min_by_key(|&(carrier, _)| (carrier != ty, count(carrier), carrier.bits))?;
        Some(Seat { class, carrier, bits: ty.total_bits(), count: count(carrier), fixed: Vec::new(), within: u64::MAX })
    }

    pub fn for_address(target: &Target) -> Result<Seat> {
        Seat::choose(target, &Constraint::parse("r"), target.machine().address(), &[])
    }

    /// The seat for a value of a type. A group of registers avoids those that are `taken`.
    pub fn choose(target: &Target, constraint: &Constraint, ty: Type, taken: &[Register]) -> Result<Seat> {
        if let Some(name) = constraint.register {
            return Seat::named(target, name, ty);
        }
        let letters = constraint.register_letters().filter_map(|letter| target.dialect.register_letters.get(letter));
        let seats = letters.filter_map(|letter| Some((Seat::among(target, &letter.classes, ty)?, letter)));
        let refusal = || unsupported(format!("the constraint `{}` on an operand of type {ty}", constraint.text));
        let Some((seat, letter)) = seats.min_by_key(|(seat, _)| (seat.carrier != ty, seat.count)) else {
            return refusal();
        };
        let (file, bank) = (&target.registers, target.machine().classes[seat.class].bank);
        let mut groups =
            letter.groups.iter().filter(|group| group.len() == seat.count && Some(group[0].bank) == bank).peekable();
        if groups.peek().is_none() {
            let limit: Units = letter.within.iter().map(|&register| file.units(register)).collect();
            let outside = if limit.is_empty() { Units::NONE } else { file.allocatable - limit };
            let within =
                bank.map_or(u64::MAX, |bank| file.avoiding(bank, u64::MAX >> (64 - file.bank(bank).count()), outside));
            return if seat.count == 1 { Ok(Seat { within, ..seat }) } else { refusal() };
        }
        match groups.find(|group| group.iter().all(|&own| taken.iter().all(|&other| !file.overlap(own, other)))) {
            Some(group) => Ok(Seat { fixed: group.clone(), ..seat }),
            None => Err(Error::new(format!("no registers are left for the constraint `{}`", constraint.text))),
        }
    }

    /// A value that is too wide for the named register continues in the next ones.
    fn named(target: &Target, name: &str, ty: Type) -> Result<Seat> {
        let machine = target.machine();
        let is_part = machine.classes.values().flat_map(|class| &class.views).any(|(_, names)| has(names, name))
            && !machine.classes.values().any(|class| has(&class.names, name));
        let seat = match named_registers(target, name)?[..] {
            [first] if !is_part => {
                let classes = machine.classes.iter().filter(|(_, class)| class.bank == Some(first.bank));
                let classes: Vec<_> = classes.map(|(id, _)| id).collect();
                Seat::among(target, &classes, ty).and_then(|seat| {
                    let fixed: Vec<_> = (first.index..target.registers.bank(first.bank).count())
                        .map(|index| Register { index, ..first })
                        .take(seat.count)
                        .collect();
                    let is_usable = |register: &Register| seat.count == 1 || target.is_allocatable(*register);
                    (fixed.len() == seat.count && fixed.iter().all(is_usable)).then_some(Seat { fixed, ..seat })
                })
            }
            _ => None,
        };
        seat.map_or_else(|| unsupported(format!("an operand of type {ty} in the register `{name}`")), Ok)
    }
}

fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known == name)
}

pub(super) fn named_registers(target: &Target, name: &str) -> Result<Vec<Register>> {
    let found = target.dialect.registers(target.machine(), &name.to_ascii_lowercase());
    found.ok_or_else(|| Error::new(format!("`{}` has no register `{name}`", target.name)))
}
