//! Chooses types and constants that pass a rule's guards. It climbs: a choice that passes more of them is varied next.

use crate::random::Random;
use rulec_dsl::{Bits, Clause, Declared, EvaluationError, Evaluator, Expression, Kind, Library, Origin, Primitive};
use rulec_dsl::{PropertyId, Rule, RuleId, Test, Type, Value, World};
use rulec_rewrite::{Dictionary, RuleSet};

const INTEGER_WIDTHS: [u32; 12] = [1, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256];

/// A type for each node of a pattern, and a value for each of its constants.
#[derive(Clone)]
pub struct Choice {
    pub types: Vec<Type>,
    pub values: Vec<Option<Value>>,
}

pub struct Drawer<'r> {
    library: &'r Library,
    rule: &'r Rule,
    /// The rule with only its first clause, its first two, and so on.
    prefixes: Vec<Rule>,
    legal: Vec<Type>,
    /// A node that must have a given type.
    pinned: Option<(usize, Type)>,
    /// The latest of the choices that passed the most clauses, and how many that is.
    best: Option<(Choice, usize)>,
    evaluator: Evaluator,
}

impl<'r> Drawer<'r> {
    pub fn new(rules: &'r RuleSet, rule: RuleId, pinned: Option<(usize, Type)>) -> Self {
        let (library, rule) = (&rules.library, &rules.library.rules[rule]);
        let prefix = |last: usize| Rule { clauses: rule.clauses[..=last].to_vec(), ..rule.clone() };
        let prefixes = (0..rule.clauses.len()).map(prefix).collect();
        let legal = library.machine.legal_types().map(|(ty, _)| ty).collect();
        Drawer { library, rule, prefixes, legal, pinned, best: None, evaluator: Evaluator::default() }
    }

    /// Makes one try. Guards on known bits and uses are left to the graph.
    pub fn draw(&mut self, random: &mut Random) -> Option<Choice> {
        let mut choice = match &self.best {
            Some((best, _)) if !random.one_in(3) => best.clone(),
            _ => Choice { types: self.types(random)?, values: vec![None; self.rule.pattern.len()] },
        };
        for node in 0..choice.values.len() {
            if choice.values[node].is_none() || random.one_in(2) {
                choice.values[node] = self.constant(node, &choice, random);
            }
        }
        let passed = (0..self.prefixes.len()).take_while(|clause| self.passes(*clause, &mut choice)).count();
        if self.best.as_ref().is_none_or(|(_, most)| passed >= *most) {
            self.best = Some((choice.clone(), passed));
        }
        (passed == self.prefixes.len()).then_some(choice)
    }

    fn types(&mut self, random: &mut Random) -> Option<Vec<Type>> {
        let pattern = &self.rule.pattern;
        let fixed =
            pattern.iter().filter_map(|node| if let Origin::Fixed(ty) = node.ty.element { Some(ty) } else { None });
        let mut chosen: Vec<Type> = fixed.filter(|ty| ty.bits > 1).collect();
        let mut types = vec![Type::VOID; pattern.len()];
        for (index, node) in pattern.iter().enumerate() {
            if [node.ty.element, node.ty.lanes].contains(&Origin::Node(index)) {
                types[index] = match self.pinned {
                    Some((pinned, ty)) if pattern[pinned].ty == node.ty => ty,
                    _ => self.ty(node.kind, &chosen, random),
                };
                chosen.push(types[index]);
            }
        }
        // A node may take its type from one that takes it from another, in any order.
        for (index, node) in pattern.iter().enumerate().chain(pattern.iter().enumerate()) {
            types[index] = node.ty.resolve(|other| types[other], &[]);
        }
        let fits = pattern.iter().zip(&types).all(|(node, ty)| {
            let is_accepted = match &node.test {
                Test::Operation { opcode, operands, .. } => {
                    let operands = operands.iter().map(|operand| types[*operand]);
                    self.evaluator.accepts(self.library, *opcode, *ty, operands).unwrap_or(false)
                }
                _ => true,
            };
            is_accepted && node.kind.is_none_or(|kind| kind == ty.kind)
        });
        (fits && self.pinned.is_none_or(|(node, ty)| types[node] == ty)).then_some(types)
    }

    /// A legal type, a few legal vectors as one, or any scalar. Those that are like a type of another node are the most likely.
    fn ty(&self, kind: Option<Kind>, chosen: &[Type], random: &mut Random) -> Type {
        if self.legal.iter().all(|ty| ty.lanes == 1) && random.one_in(4) {
            let element = if kind == Some(Kind::Float) { Type::float(32) } else { Type::int(8 << random.below(3)) };
            let like = random.pick(chosen).copied().filter(|other| other.lanes > 1 && random.one_in(2));
            return like.unwrap_or(Type { lanes: 2 << random.below(2), ..element });
        }
        let vectors: Vec<&Type> = self.legal.iter().filter(|ty| ty.lanes > 1).collect();
        if let Some(&&vector) = random.pick(&vectors).filter(|_| random.one_in(6)) {
            return Type { lanes: vector.lanes * (2 + random.below(3) as u16), ..vector };
        }
        let other = random.pick(chosen).copied().filter(|_| random.one_in(2));
        let is_like = |ty: &Type| other.is_none_or(|other| ty.lanes == other.lanes || ty.bits == other.bits);
        let legal = self.legal.iter().filter(|ty| kind.is_none_or(|kind| kind == ty.kind)).copied();
        let legal: Vec<Type> = legal.filter(is_like).collect();
        random.pick(&legal).copied().filter(|_| random.one_in(2)).unwrap_or_else(|| {
            let kind = kind.unwrap_or(if random.one_in(3) { Kind::Float } else { Kind::Int });
            let floats = Type::floats().map(|float| float.bits);
            let widths = if kind == Kind::Float { &floats[..] } else { &INTEGER_WIDTHS[..] };
            let related = other.map(|other| other.bits << random.below(3) >> 1).filter(|bits| widths.contains(bits));
            Type::scalar(kind, related.unwrap_or(widths[random.below(widths.len() as u32) as usize]))
        })
    }

    fn constant(&self, node: usize, choice: &Choice, random: &mut Random) -> Option<Value> {
        let (pattern, ty) = (&self.rule.pattern, choice.types[node]);
        Some(match (&pattern[node].test, ty.kind) {
            (Test::Literal(Value::Number(number)), _) => Bits::from_signed(ty.bits, *number).into(),
            (Test::Literal(value), _) => value.clone(),
            (Test::Constant, Kind::Symbol) => Value::Unknown { id: 1, width: ty.bits },
            (Test::Constant, Kind::Mask) => {
                let Test::Operation { operands, .. } = &pattern[pattern[node].parent?].test else { return None };
                mask(ty.lanes.into(), choice.types[operands[0]].lanes.into(), random)
            }
            (Test::Constant, Kind::Atom) => {
                let Declared::Enum(members) = self.rule.declaration(self.library, node)?.ty else { return None };
                Value::Atom(*random.pick(&self.library.enums[members])?)
            }
            (Test::Constant, _) => {
                let hints: Vec<Bits> = choice.values.iter().flatten().filter_map(Value::bits).cloned().collect();
                random.value(ty.element(), &hints).into()
            }
            _ => return None,
        })
    }

    /// A clause that compares a constant of the pattern with something is made to pass, by setting that constant.
    fn passes(&mut self, clause: usize, choice: &mut Choice) -> bool {
        if let Clause::Require(Expression::Binary(operator, sides)) = &self.rule.clauses[clause]
            && let [Expression::Matched(node), wanted] | [wanted, Expression::Matched(node)] = &**sides
            && operator.primitive == Primitive::Equal
            && !operator.negated
        {
            let rule = &mut self.prefixes[clause];
            let bind = Clause::BindTyped(rule.locals, wanted.clone(), rule.pattern[*node].ty);
            (rule.clauses[clause], rule.locals) = (bind, rule.locals + 1);
            let locals = self.evaluator.admit(self.library, rule, &mut Chosen { choice, asked: false });
            (rule.clauses[clause], rule.locals) = (self.rule.clauses[clause].clone(), rule.locals - 1);
            if let Ok(Some(locals)) = locals {
                choice.values[*node] = locals.last().cloned();
            }
        }
        let mut world = Chosen { choice, asked: false };
        matches!(self.evaluator.admit(self.library, &self.prefixes[clause], &mut world), Ok(Some(_))) || world.asked
    }
}

/// A mask of a regular shape, for vectors of so many lanes. Poison lanes match anything, so some masks are mostly that.
fn mask(length: u32, lanes: u32, random: &mut Random) -> Value {
    let (shape, start, is_sparse) = (random.below(7), random.below(lanes), random.one_in(3));
    let source = |lane: u32| {
        let index = match shape {
            0..=2 => start + shape * lane,
            3 => lane ^ start,
            4 => lane / 2 + lane % 2 * lanes + start % 2 * lanes / 2,
            5 => lane - lane % 2 + lane % 2 * lanes + start % 2,
            _ => random.below(2 * lanes),
        };
        (index < 2 * lanes && (!is_sparse || random.below(length) < 2)).then_some(index)
    };
    Dictionary::mask((0..length).map(source)).1
}

struct Chosen<'c> {
    choice: &'c Choice,
    /// A guard asked about more than the constants and types.
    asked: bool,
}

impl World for Chosen<'_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        self.choice.values[node].clone().ok_or_else(|| EvaluationError::new("this is not a constant"))
    }

    fn type_of(&self, node: usize) -> Type {
        self.choice.types[node]
    }

    fn known(&mut self, _: &mut Evaluator, _: PropertyId, _: usize) -> Result<Value, EvaluationError> {
        self.asked = true;
        Ok(Value::Nothing)
    }

    fn is_defined(&mut self, _: &mut Evaluator, _: usize) -> Result<Value, EvaluationError> {
        self.asked = true;
        Ok(Value::bool(true))
    }

    fn single_use(&mut self, _: usize) -> bool {
        self.asked = true;
        true
    }
}
