//! Puts into words the inputs on which a rule is wrong, and what each of its parts then comes to.

use super::obligation::{Behaviour, Goal, Obligation, Sides, Subject};
use super::pattern::lanes;
use super::scene::{Cell, Input};
use crate::solver::{Model, Terms};
use rulec_dsl::{Bits, Clause, Datum, Expression, FloatOperation, Kind, Library, Primitive, Role, Rule, Span};
use rulec_dsl::{Term, Test, Type, Value};

/// Inputs on which the evaluator has run both sides of a rule, and found a difference.
#[derive(Clone, Debug, Default)]
pub struct Counterexample {
    /// The types that it is wrong for.
    pub types: String,
    /// Each input's name and value.
    pub inputs: Vec<(String, String)>,
    /// What each part of the rule is or does.
    pub values: Vec<(Span, String)>,
    /// How the sides differ.
    pub difference: String,
}

impl Counterexample {
    /// The inputs, as in `x = 1, y = poison`.
    pub fn assignments(&self) -> String {
        self.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }
}

/// One lane, as users of its type write it. The bits follow unless they are plain.
fn describe_bits(kind: Kind, bits: &Bits) -> String {
    let hexadecimal = format!("{bits:#x}");
    let double = Primitive::Float(FloatOperation::Convert(64)).apply(&[bits]).and_then(|double| double.to_u64());
    match double.map(f64::from_bits).filter(|_| kind == Kind::Float) {
        Some(number) if bits.width() <= 32 => format!("{:?} ({hexadecimal})", number as f32),
        Some(number) => format!("{number:?} ({hexadecimal})"),
        None if bits.width() == 1 || bits.to_i64().is_some_and(|small| (0..10).contains(&small)) => bits.to_string(),
        None => format!("{bits} ({hexadecimal})"),
    }
}

/// Whether a constant of the result is written out, or is one of the inputs.
fn is_evident(rule: &Rule, local: usize) -> bool {
    rule.clauses.iter().any(|clause| match clause {
        Clause::Bind(bound, value) | Clause::BindTyped(bound, value, _) => {
            *bound == local && matches!(value, Expression::Literal(_) | Expression::Matched(_))
        }
        Clause::Require(_) => false,
    })
}

/// Reads the values of one obligation from a solution.
pub(super) struct Narrator<'a, 't> {
    pub subject: Subject<'a>,
    pub terms: &'t Terms,
    pub model: &'a Model<'t>,
}

impl<'t> Narrator<'_, 't> {
    pub fn counterexample(&self, obligation: &Obligation<'t>, sides: &Sides<'t>, goal: &Goal<'t>) -> Counterexample {
        let Subject { rule, instance, .. } = self.subject;
        let (pattern, result) = (self.behaviour(&sides.pattern), self.behaviour(&sides.result));
        let difference = match rule.role {
            Role::Fact(_) => format!("the pattern {pattern}, but the mask {result}"),
            _ if goal.backward => format!("the pattern {pattern}, but the result {result}, so only `=>` holds"),
            _ => format!("the pattern {pattern}, but the result {result}"),
        };
        let nodes = rule.pattern.iter().zip(&sides.nodes);
        let inner = nodes.skip(1).filter(|(node, _)| matches!(node.test, Test::Operation { .. }));
        let matched = match rule.role {
            Role::Window(members) => {
                Span { end: rule.term_spans[members.end() - 1].end, ..rule.term_spans[members[0]] }
            }
            _ => rule.pattern[0].span,
        };
        let mut values = vec![(matched, pattern), (rule.term_spans[rule.result], result)];
        values.dedup_by_key(|(span, _)| *span);
        values.extend(inner.map(|(node, datum)| (node.span, format!("is {}", self.datum(datum)))));
        for ((term, span), computed) in rule.terms.iter().zip(&rule.term_spans).zip(&sides.terms).rev() {
            let value = match term {
                Term::Instruction { .. } if computed.parts.len() > 1 => format!("({})", self.list(&computed.parts)),
                Term::Matched(_) | Term::Held { .. } | Term::Part { .. } => continue,
                Term::Constant { local, .. } | Term::Immediate { local, .. } if is_evident(rule, *local) => continue,
                _ if computed.datum.value == Value::Nothing => continue,
                _ => self.datum(&computed.datum),
            };
            if values.iter().all(|(labelled, _)| labelled != span) {
                values.push((*span, format!("is {value}")));
            }
        }
        Counterexample { types: instance.describe(rule), inputs: self.inputs(obligation, sides), values, difference }
    }

    fn inputs(&self, obligation: &Obligation<'t>, sides: &Sides<'t>) -> Vec<(String, String)> {
        let Subject { library, rule, .. } = self.subject;
        let name = |node: usize| match (&rule.pattern[node].name, &rule.pattern[node].test) {
            (Some(name), _) => name.clone(),
            (None, Test::Operation { opcode, .. }) => library.operations[*opcode].name.clone(),
            _ => "_".to_owned(),
        };
        let leaves = (0..rule.pattern.len()).filter(|node| match rule.pattern[*node].test {
            Test::Any => true,
            Test::Constant => rule.pattern[*node].name.is_some(),
            _ => false,
        });
        let others = obligation.inputs.iter().filter_map(|(input, _, term)| match (*input, self.model.value(*term)) {
            (Input::Mask(node, property), mask) => Some((
                format!("{}({})", library.properties[property].name, name(node)),
                describe_bits(Kind::Int, &mask),
            )),
            (Input::Alignment(member), exponent) => {
                Some((format!("the alignment of instruction {}", member + 1), (1u64 << exponent.to_u64()?).to_string()))
            }
            (Input::PoisonByte(_), set) if !set.is_zero() => {
                Some(("a byte that is read".to_owned(), "poison".to_owned()))
            }
            (Input::Flag(node, flag), set) if let Test::Operation { opcode, .. } = rule.pattern[node].test => (!set
                .is_zero())
            .then(|| (format!("{}[{}]", name(node), library.operations[opcode].flags[flag]), "true".to_owned())),
            _ => None,
        });
        leaves.map(|node| (name(node), self.datum(&sides.nodes[node]))).chain(others).collect()
    }

    fn datum(&self, datum: &Datum) -> String {
        match lanes(self.terms, datum, datum.ty) {
            Ok(lanes) if !lanes.is_empty() => self.lanes(datum.ty, &lanes),
            _ => self.value(&datum.value),
        }
    }

    fn lanes(&self, ty: Type, lanes: &[Cell<'t>]) -> String {
        let lane = |(bits, poison): &Cell<'t>| match self.model.holds(*poison) {
            true => "poison".to_owned(),
            false if ty.lanes > 1 && ty.kind != Kind::Float => self.model.value(*bits).to_string(),
            false => describe_bits(ty.kind, &self.model.value(*bits)),
        };
        let all = lanes.iter().map(lane).collect::<Vec<_>>().join(", ");
        match ty.kind {
            Kind::Mask => format!("[{all}]"),
            _ if lanes.len() > 1 => format!("<{all}>"),
            _ => all,
        }
    }

    fn value(&self, value: &Value) -> String {
        describe_value(self.subject.library, self.terms, self.model, value)
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn behaviour(&self, Behaviour { lanes, effects }: &Behaviour<'t>) -> String {
        if self.model.holds(effects.undefined) {
            return "has undefined behaviour".to_owned();
        }
        let number = |term| self.model.value(term).to_u64().unwrap_or(0);
        let access = |verb: &str, cells: &[Cell<'t>]| {
            let bytes: Vec<String> = cells.iter().map(|(_, byte)| format!("{:02x}", number(*byte))).collect();
            Some(format!("{verb} [{}] at {:#x}", bytes.join(" "), number(cells.first()?.0)))
        };
        let value = (!lanes.is_empty()).then(|| format!("is {}", self.lanes(self.subject.instance.types[0], lanes)));
        let accesses =
            [value, access("reads", &effects.reads), access("writes", &effects.writes)].into_iter().flatten();
        let parts: Vec<String> =
            accesses.chain(effects.events.iter().map(|event| format!("does event({})", self.list(event)))).collect();
        if parts.is_empty() { "does nothing".to_owned() } else { parts.join(" and ") }
    }
}

pub(super) fn describe_value<'t>(library: &Library, terms: &'t Terms, model: &Model<'t>, value: &Value) -> String {
    match (value, terms.term(value)) {
        (_, Ok(term)) => describe_bits(Kind::Int, &model.value(term)),
        (Value::Atom(atom), _) => library.atoms[*atom].clone(),
        (Value::Number(number), _) => number.to_string(),
        (Value::Type(ty), _) => ty.to_string(),
        _ => "nothing".to_owned(),
    }
}
