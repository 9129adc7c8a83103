//! The syntax tree of a rule file. Patterns, results and computations share one kind of expression, and the checker
//! tells them apart by where they stand.

mod expression;
mod family;
mod grammar;
mod migrate;
mod parse;

pub use family::{Budget, Substitution, expand_families};
pub use grammar::{Rule as Production, pairs};
pub use parse::{parse_file, parse_placeholder, without_comment};

use crate::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Syntax {
    pub shape: Shape,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Number(i64),
    /// A float, or an integer that is too large for a number, as it is written.
    Numeral(String),
    /// `[0, 2, 4, 6]`
    Mask(Vec<Syntax>),
    /// `[source for name in range]`. The range may be absent.
    MaskFormula(Name, Box<Syntax>, Option<Box<Syntax>>),
    Name(String),
    Text(String),
    /// `<lanes x element>`
    Vector(Box<[Syntax; 2]>),
    Call(Box<Call>),
    Prefix(char, Box<Syntax>),
    Infix(&'static str, Box<[Syntax; 2]>),
    /// `value: type`
    Annotated(Box<[Syntax; 2]>),
    /// `if … then … else …`
    Choice(Box<[Syntax; 3]>),
    Cases(Box<Syntax>, Vec<(Vec<Name>, Syntax)>),
    /// Steps, each with the target of its `let`. The last has none, and gives the value.
    Block(Vec<(Option<Syntax>, Syntax)>),
    Tuple(Vec<Syntax>),
}

/// `name.suffix[flags](arguments)`, where at least one of the three is present.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub suffix: Option<Syntax>,
    pub flags: Vec<(Name, Option<Syntax>)>,
    /// The names after `..` among the flags.
    pub copied: Vec<Name>,
    pub arguments: Vec<Syntax>,
}

impl Call {
    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty() || !self.copied.is_empty()
    }
}

impl Syntax {
    /// Without any `#` before it.
    pub fn unmarked(&self) -> &Syntax {
        if let Shape::Prefix('#', inner) = &self.shape { inner.unmarked() } else { self }
    }

    pub fn is_float(&self) -> bool {
        matches!(&self.shape, Shape::Numeral(text) if crate::value::is_float_numeral(text))
    }

    pub fn name(&self) -> Option<&str> {
        match &self.shape {
            Shape::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    Enum(Name, Vec<Name>),
    Family(Family),
    Function(Function),
    Pattern(Function),
    Rule(Rule),
    Operation(Signature),
    Instruction(Signature),
    Representation(Signature),
    Property(Signature),
    Operand(Name, Syntax, Vec<Signature>),
    Assumption(Signature),
    Needs(Needs),
}

/// `for variables in [rows] { body }`
#[derive(Clone, Debug)]
pub struct Family {
    pub variables: Vec<Name>,
    pub rows: Vec<Syntax>,
    pub body: Vec<Item>,
    /// The length of the body's text.
    pub body_bytes: usize,
}

/// `requires …` or `assumes …`. The name of a feature that must be absent starts with `!`.
#[derive(Clone, Debug)]
pub struct Needs {
    /// Written with `assumes`: the IR itself allows the assumptions, so the user need not.
    pub licensed: bool,
    pub names: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Syntax>,
    pub body: Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKeyword {
    Rule,
    Expand,
    Fact,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub keyword: RuleKeyword,
    pub overriding: bool,
    pub early: bool,
    pub name: Name,
    pub pattern: Syntax,
    /// Written with `=` rather than `=>`.
    pub equality: bool,
    pub result: Syntax,
    /// Each `where name = value`, and without a name each `if guard`, in order.
    pub clauses: Vec<(Option<Name>, Syntax)>,
    pub needs: Vec<Needs>,
    /// The reason after `unproved`.
    pub excuse: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Name,
    pub generics: Vec<(Name, Option<Name>)>,
    pub flags: Vec<Name>,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    pub clauses: Vec<(Span, Clause)>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<Name>,
    pub ty: Syntax,
    pub constant: bool,
    pub early: bool,
    pub tolerant: bool,
    /// What follows `@`: a register, or an operand whose register it shares.
    pub place: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Clause {
    Line(String),
    Means(Syntax),
    Poison(Syntax),
    Undefined(Syntax),
    Guard(Syntax),
    /// The number as written, which a family may substitute.
    Cost(Name),
    Size(Name),
    Lanewise,
    Commutative,
    Ordered,
    Atomicity(crate::Atomicity),
    Transfers,
    FastMath,
    /// `combine function from start`
    Combine(Name, Syntax),
    Clobbers(Vec<Name>),
    List(crate::Order, Vec<Name>),
    Temporary(Parameter),
    Inverse(Name, Syntax),
    Needs(Needs),
}
