//! What a search must find: the values of a rule's pattern on edge and random inputs.

use crate::tape::{WORD_BITS, mask, word};
use rulec_dsl::{
    Bits, ClassId, Clause, Datum, EvaluationError, Evaluator, Expression, Kind, Library, Ordering, Origin, Rule, Test,
    Type, Value, World,
};
use rulec_verify::random::Random;

const SAMPLES: usize = 1024;
const FEWEST_SAMPLES: usize = 16;
const ATTEMPTS: usize = 100_000;

pub struct Input {
    pub name: String,
    pub ty: Type,
    /// `None` for a constant.
    pub class: Option<ClassId>,
    node: usize,
}

#[derive(Clone)]
pub struct Sample {
    /// The value of each node of the pattern.
    nodes: Vec<u128>,
    /// The bits of the result that are neither poison nor arbitrary.
    pub care: u128,
    /// What an instruction's arbitrary bits are taken to be.
    pub noise: u128,
}

pub struct Goal {
    pub inputs: Vec<Input>,
    pub class: ClassId,
    /// The first is the least likely to be matched by chance.
    pub samples: Vec<Sample>,
    /// The operations below the root.
    pub inner: Vec<usize>,
    /// For each node, the bits of a lane if the pattern fixes them.
    pub literals: Vec<Option<Bits>>,
    pub types: Vec<Type>,
    /// Whether the pattern can have undefined behaviour, as only then may the instructions.
    pub ordering: Ordering,
}

impl Sample {
    pub fn wanted(&self) -> u128 {
        self.nodes[0]
    }

    pub fn node(&self, node: usize) -> u128 {
        self.nodes[node]
    }

    pub fn input(&self, input: &Input) -> u128 {
        self.nodes[input.node] & if input.class.is_none() { mask(input.ty.bits) } else { u128::MAX }
    }
}

/// One run of the pattern.
struct Run<'a> {
    types: &'a [Type],
    nodes: Vec<Datum>,
    arbitrary: i64,
}

impl World for Run<'_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        let Datum { ty, value, .. } = &self.nodes[node];
        Ok(value.bits().map_or_else(|| value.clone(), |bits| bits.slice(0, ty.bits).into()))
    }

    fn type_of(&self, node: usize) -> Type {
        self.types[node]
    }

    fn arbitrary(&mut self, width: u32) -> Result<Value, EvaluationError> {
        Ok(Bits::from_signed(width, self.arbitrary).into())
    }
}

fn splat(ty: Type, lane: Bits) -> Bits {
    (1..ty.lanes).fold(lane.clone(), |low, _| lane.concat(&low))
}

fn types(library: &Library, rule: &Rule) -> Result<Vec<Type>, String> {
    let mut types = Vec::new();
    for (index, node) in rule.pattern.iter().enumerate() {
        if [node.ty.element, node.ty.lanes].iter().any(|origin| !matches!(origin, Origin::Fixed(_))) {
            return Err("a type is left open; state it, as in `add.i32(a, b)` or `zext.i32(a: i8)`".to_owned());
        }
        let ty = node.ty.resolve(|_| Type::VOID, &[]);
        match node.test {
            Test::Operation { opcode, .. } if library.operations[opcode].ordering > Ordering::Trapping => {
                return Err(format!("`{}` is not a function of its operands", library.operations[opcode].name));
            }
            Test::Any | Test::Constant if matches!(ty.kind, Kind::Atom | Kind::Symbol) => {
                return Err("a predicate or a symbol is left open".to_owned());
            }
            _ if ty.kind == Kind::Mask => return Err("a shuffle is given with `--shuffle` and `--type`".to_owned()),
            Test::Any if node.name.is_none() => return Err("an input is `_`; give it a name".to_owned()),
            _ if ty.total_bits() > WORD_BITS => return Err(format!("{ty} is wider than {WORD_BITS} bits")),
            Test::Any if library.machine.home(ty).is_none() => return Err(format!("no register holds {ty}")),
            _ if index == 0 && library.machine.home(ty).is_none() => return Err(format!("no register holds {ty}")),
            _ => types.push(ty),
        }
    }
    Ok(types)
}

/// A world in which only the types of a pattern are known.
struct Types<'a>(&'a [Type]);

impl World for Types<'_> {
    fn type_of(&self, node: usize) -> Type {
        self.0[node]
    }
}

/// The bits of a lane of a node, if the pattern fixes them. The checker has turned a float, a large integer or a `#(…)`
/// into a guard at the place of the node, which compares the two.
fn literal(library: &Library, rule: &Rule, types: &[Type], node: usize) -> Option<Bits> {
    let pattern = &rule.pattern[node];
    match pattern.test {
        Test::Literal(Value::Number(number)) => return Some(Bits::from_signed(types[node].bits, number)),
        Test::Constant => {}
        _ => return None,
    }
    let (position, _) = rule.guards.iter().find(|(_, span)| *span == pattern.span)?;
    let Clause::Require(Expression::Binary(_, sides)) = &rule.clauses[*position] else { return None };
    let binding = vec![Clause::BindTyped(rule.locals, sides[1].clone(), pattern.ty)];
    let alone = Rule { clauses: binding, locals: rule.locals + 1, ..Rule::default() };
    let locals = Evaluator::default().admit(library, &alone, &mut Types(types)).ok()??;
    locals[rule.locals].bits().cloned()
}

impl Goal {
    /// Says what is wrong with a pattern that no search can be made for.
    pub fn new(library: &Library, rule: &Rule) -> Result<Goal, String> {
        let types = types(library, rule)?;
        let literals: Vec<_> = (0..types.len()).map(|node| literal(library, rule, &types, node)).collect();
        let (mut inputs, mut inner) = (Vec::new(), Vec::new());
        for (node, (pattern, &ty)) in rule.pattern.iter().zip(&types).enumerate() {
            match (&pattern.test, pattern.name.clone()) {
                (Test::Any, Some(name)) => inputs.push(Input { name, ty, class: library.machine.home(ty), node }),
                (Test::Constant, Some(name)) => inputs.push(Input { name, ty, class: None, node }),

                (Test::Operation { .. }, _) if node > 0 => inner.push(node),
                _ => {}
            }
        }
        let class = library.machine.home(types[0]).ok_or("no register holds the result")?;
        let orderings = rule.matched_operations().map(|opcode| library.operations[opcode].ordering);
        let ordering = orderings.max().unwrap_or(Ordering::Pure);
        let mut goal = Goal { inputs, class, samples: Vec::new(), inner, literals, types, ordering };
        goal.draw(library, rule).map_err(|error| error.to_string())?;
        if goal.samples.len() < FEWEST_SAMPLES {
            return Err("hardly any inputs were found that pass the guards and give a defined value".to_owned());
        }
        Ok(goal)
    }

    fn draw(&mut self, library: &Library, rule: &Rule) -> Result<(), EvaluationError> {
        let (mut random, mut evaluator) = (Random(0), Evaluator::default());
        for attempt in 0..ATTEMPTS {
            let leaves = self.leaves(rule, &mut random, attempt % 8 == 0);
            let mut run = |arbitrary| {
                evaluate(library, rule, &mut evaluator, Run { types: &self.types, nodes: leaves.clone(), arbitrary })
            };
            let Some((zeros, care)) = run(0)? else { continue };
            let Some((ones, _)) = run(-1)? else { continue };
            let (care, noise) = (care & !(zeros[0] ^ ones[0]), word(&random.uniform(WORD_BITS)));
            self.samples.extend((care != 0).then_some(Sample { nodes: zeros, care, noise }));
            if self.samples.len() == SAMPLES {
                break;
            }
        }
        let variety = |value: u128| (value ^ value >> 1).count_ones();
        let telling =
            |sample: &Sample| (sample.care.count_ones(), sample.nodes.iter().map(|node| variety(*node)).sum::<u32>());
        if let Some(best) = (0..self.samples.len()).max_by_key(|&index| telling(&self.samples[index])) {
            self.samples.swap(0, best);
        }
        Ok(())
    }

    /// A value for each node, which counts for the leaves only.
    fn leaves(&self, rule: &Rule, random: &mut Random, is_uniform: bool) -> Vec<Datum> {
        let mut hints: Vec<_> = self.literals.iter().flatten().cloned().collect();
        let leaves = rule.pattern.iter().zip(&self.types).zip(&self.literals).map(|((node, &ty), literal)| {
            let bits = match &node.test {
                _ if let Some(lane) = literal => splat(ty, lane.clone()),
                Test::Literal(member) => return Datum::defined(ty, member.clone()),
                Test::Constant => splat(ty, random.value(ty.element(), &hints)),
                Test::Any if is_uniform => random.uniform(ty.total_bits()),
                Test::Any => random.value(ty, &hints),
                _ => return Datum::defined(ty, Value::Nothing),
            };
            hints.push(bits.slice(0, ty.bits));
            Datum::defined(ty, bits.into())
        });
        leaves.collect()
    }
}

/// The value of each node and the bits of the root that are not poison, if the guards hold and the behaviour is defined.
fn evaluate(
    library: &Library,
    rule: &Rule,
    evaluator: &mut Evaluator,
    mut run: Run,
) -> Result<Option<(Vec<u128>, u128)>, EvaluationError> {
    if !compute(library, rule, evaluator, &mut run, 0)? || evaluator.admit(library, rule, &mut run)?.is_none() {
        return Ok(None);
    }
    let (ty, poison) = (run.types[0], run.nodes[0].poison.bits().map_or(0, word));
    let defined = (0..u32::from(ty.lanes)).filter(|lane| poison >> lane & 1 == 0);
    let care = defined.fold(0, |care, lane| care | mask(ty.bits) << (lane * ty.bits));
    Ok(Some((run.nodes.iter().map(|node| node.value.bits().map_or(0, word)).collect(), care)))
}

fn compute(
    library: &Library,
    rule: &Rule,
    evaluator: &mut Evaluator,
    run: &mut Run,
    node: usize,
) -> Result<bool, EvaluationError> {
    match &rule.pattern[node].test {
        Test::Same(earlier) => run.nodes[node] = run.nodes[*earlier].clone(),
        Test::Operation { opcode, flags, operands } => {
            for &operand in operands {
                if !compute(library, rule, evaluator, run, operand)? {
                    return Ok(false);
                }
            }
            let operands: Vec<_> = operands.iter().map(|&operand| run.nodes[operand].clone()).collect();
            let (datum, undefined) =
                evaluator.operation(library, (*opcode, *flags, run.types[node]), &operands, run)?;
            run.nodes[node] = datum;
            return Ok(!undefined.is_true());
        }
        _ => {}
    }
    Ok(true)
}
