//! Lists the types and enum members that a rule is proved at.

use super::Verdict;
use crate::combinations::{MAX_COMBINATIONS, combinations};
use rulec_dsl::{Atom, Bits, Clause, Declared, EnumId, EvaluationError, Evaluator, Expression, Kind, Library, Operand};
use rulec_dsl::{Origin, Rule, Slot, Term, Test, Type, TypeTerm, TypeUse, Value};
use std::collections::BTreeSet;

/// The widths that a rule over any integer is proved at.
pub(super) const WIDTHS: [u32; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 13, 16, 24, 32, 33, 48, 64, 128];
/// For a rule with so many free types that all combinations would be too many.
const FEWER_WIDTHS: [u32; 8] = [1, 2, 7, 8, 16, 32, 64, 128];
const LANE_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const LANE_COUNTS: [u16; 6] = [1, 2, 3, 4, 8, 16];
const LONG_LANE_COUNTS: [u16; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64];
const WIDEST_VECTOR: u32 = 128;
/// Beside a vector, a scalar is a lane, a register that carries one, or all of its bits.
const WIDTHS_BESIDE_VECTORS: [u32; 7] = [1, 4, 8, 16, 32, 64, 128];
/// Where a count no longer fits in a byte, and a width is far from a power of two. They are too large to prove at.
pub(super) const EXTREME_WIDTHS: [u32; 2] = [256, 1025];
pub(super) const EXTREME_LANE_COUNTS: [u16; 2] = [32, 64];
/// For the other types of a rule beside an extreme one.
const WIDTHS_BESIDE_EXTREMES: [u32; 7] = [1, 8, 16, 32, 64, 128, 512];
const MAX_INSTANCES: usize = 2500;
/// The most choices of a type that are looked at for one rule.
const MAX_STEPS: usize = 4_000_000;

/// A type for each node of a pattern, and a member for each that is an enum.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub types: Vec<Type>,
    pub members: Vec<Option<Atom>>,
    /// The constants that are not left open, by their nodes.
    pub constants: Vec<(usize, Bits)>,
}

/// Where a claim is needed.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    /// As [`Claim::behind`](super::Claim::behind) gives them.
    pub types: &'a [Type],
    /// The values of some constants of a rule's pattern, by their nodes. The others may have any.
    pub constants: &'a [(usize, Value)],
}

impl Occurrence<'_> {
    pub(super) fn instances(self, library: &Library, rule: &Rule) -> Result<Vec<Instance>, Verdict> {
        let mut all = members(library, rule).ok_or_else(too_many_members)?;
        all.retain(|members| {
            self.constants.iter().all(|(node, value)| members[*node].is_none_or(|member| *value == Value::Atom(member)))
        });
        let bits = self.constants.iter().filter_map(|(node, value)| Some((*node, value.bits()?.clone())));
        let constants: Vec<_> = bits.collect();
        let instance = |members| Instance { types: self.types.to_vec(), members, constants: constants.clone() };
        Ok(all.into_iter().map(instance).collect())
    }
}

/// How widely to look for types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    Usual,
    /// Longer vectors, for a rule whose guards refuse the usual types.
    Long,
    /// Every width up to a limit, for one that refuses those too.
    Thorough,
    /// Very wide integers and very long vectors, among others.
    Extreme,
}

impl Instance {
    pub fn has_vectors(&self) -> bool {
        self.types.iter().any(|ty| ty.lanes > 1)
    }

    /// The same with one lane in place of each vector.
    pub fn scalar(&self) -> Instance {
        Instance { types: self.types.iter().map(|ty| ty.element()).collect(), ..self.clone() }
    }

    /// The types that the rule leaves free, or else the type of its pattern.
    pub fn describe(&self, rule: &Rule) -> String {
        let free = |part: fn(TypeTerm) -> Origin| -> Vec<Type> {
            let nodes = (0..self.types.len()).filter(|node| part(rule.pattern[*node].ty) == Origin::Node(*node));
            nodes.map(|node| self.types[node]).collect()
        };
        let mut types =
            Some(free(|ty| ty.element)).filter(|types| !types.is_empty()).unwrap_or_else(|| free(|ty| ty.lanes));
        types.dedup();
        if types.is_empty() {
            types.extend(self.types.iter().find(|ty| ty.bits > 0));
        }
        types.iter().map(Type::to_string).collect::<Vec<_>>().join(" and ")
    }
}

/// The instances whose types the pattern's operations accept: scalars before vectors, and narrow before wide.
/// They include the types that the rule's clauses single out.
pub(super) fn instances(
    library: &Library,
    rule: &Rule,
    named: &TypeUse,
    breadth: Breadth,
) -> Result<impl Iterator<Item = Instance> + use<>, Verdict> {
    let search = |widths: &[u32], lanes: &[u16]| {
        let widths = widths.iter().chain(&named.widths).copied().chain(named.types.iter().map(|ty| ty.bits));
        let lanes = lanes.iter().chain(&named.lanes).copied().chain(named.types.iter().map(|ty| ty.lanes));
        let (widths, lanes) =
            (&Vec::from_iter(BTreeSet::from_iter(widths)), &Vec::from_iter(BTreeSet::from_iter(lanes)));
        let (evaluator, found, types) = (Evaluator::default(), Vec::new(), vec![Type::VOID; rule.pattern.len()]);
        let mut search = Search { library, rule, named, evaluator, breadth, widths, lanes, types, found, steps: 0 };
        search.choose(0).map_err(|error| Verdict::Faulty(format!("cannot be evaluated: {error}")))?;
        Ok::<_, Verdict>((search.steps <= MAX_STEPS).then_some(search.found))
    };
    let members = members(library, rule).ok_or_else(too_many_members)?;
    let mut all = match breadth {
        Breadth::Usual => search(&WIDTHS, &LANE_COUNTS)?.filter(|found| found.len() <= MAX_INSTANCES),
        Breadth::Long => search(&WIDTHS_BESIDE_VECTORS, &LONG_LANE_COUNTS)?,
        Breadth::Thorough => search(&Vec::from_iter(1..=256), &LONG_LANE_COUNTS)?,
        Breadth::Extreme => search(
            &[&WIDTHS_BESIDE_EXTREMES[..], &EXTREME_WIDTHS].concat(),
            &[&[1], &EXTREME_LANE_COUNTS[..]].concat(),
        )?,
    };
    if all.is_none() {
        all = search(&FEWER_WIDTHS, &[1, 2, 4])?;
    }
    let mut all = all.ok_or_else(|| Verdict::Undecided("its pattern leaves too many types free".to_owned()))?;
    let size = |ty: &Type| if ty.lanes > 1 && ty.bits == 1 { 128 } else { ty.bits };
    all.sort_by_key(|types| (types.iter().any(|ty| ty.lanes > 1), types.iter().map(size).sum::<u32>()));
    let with_members = move |types: Vec<Type>| {
        members.clone().into_iter().map(move |members| Instance {
            types: types.clone(),
            members,
            constants: Vec::new(),
        })
    };
    Ok(all.into_iter().flat_map(with_members))
}

/// Whether a proof at the usual types covers these.
pub(super) fn is_listed(library: &Library, rule: &Rule, types: &[Type]) -> bool {
    let named = rule.type_use(library);
    let wanted: Vec<Type> = types.iter().map(|ty| if named.is_lanewise { ty.element() } else { *ty }).collect();
    instances(library, rule, &named, Breadth::Usual).is_ok_and(|mut all| all.any(|instance| instance.types == wanted))
}

pub(super) fn too_many_members() -> Verdict {
    Verdict::Undecided(format!("it leaves more than {MAX_COMBINATIONS} combinations of enum members open"))
}

/// The members of an enum, or else the one choice of none.
pub(super) fn members_of(library: &Library, id: Option<EnumId>) -> Vec<Option<Atom>> {
    id.map_or(vec![None], |id| library.enums[id].iter().copied().map(Some).collect())
}

/// Every way to choose a member for each enum that the pattern leaves open.
fn members(library: &Library, rule: &Rule) -> Option<Vec<Vec<Option<Atom>>>> {
    let open = |node: usize| match (&rule.pattern[node].test, rule.declaration(library, node)) {
        (Test::Any | Test::Constant, Some(Operand { ty: Declared::Enum(id), .. })) => Some(id),
        (Test::Constant, None) => window_enum(rule, node),
        _ => None,
    };
    combinations((0..rule.pattern.len()).map(|node| members_of(library, open(node))))
}

/// The enum of the first input that a variable of a window rule fills.
fn window_enum(rule: &Rule, node: usize) -> Option<EnumId> {
    let holds_node = |local| {
        rule.clauses.iter().any(
            |clause| matches!(clause, Clause::Bind(to, Expression::Matched(from)) if (*to, *from) == (local, node)),
        )
    };
    rule.terms.iter().find_map(|term| match term {
        Term::Immediate { local, slot: Slot::Enum(id) } if holds_node(*local) => Some(*id),
        _ => None,
    })
}

/// Chooses the types node by node. A node takes what it does not choose from itself or from another node.
struct Search<'a> {
    library: &'a Library,
    rule: &'a Rule,
    named: &'a TypeUse,
    evaluator: Evaluator,
    breadth: Breadth,
    widths: &'a [u32],
    lanes: &'a [u16],
    types: Vec<Type>,
    found: Vec<Vec<Type>>,
    steps: usize,
}

impl Search<'_> {
    fn choose(&mut self, node: usize) -> Result<(), EvaluationError> {
        let Some(pattern) = self.rule.pattern.get(node) else {
            let has_vectors = self.types.iter().any(|ty| ty.lanes > 1);
            if !has_vectors
                || matches!(self.breadth, Breadth::Thorough | Breadth::Extreme)
                || (0..node).all(|node| self.suits_vectors(node))
            {
                self.found.push(self.types.clone());
            }
            return Ok(());
        };
        let given = pattern.ty.resolve(|other| self.types[other], &[]);
        let elements: Vec<Type> = if pattern.ty.element == Origin::Node(node) {
            self.widths.iter().copied().map(Type::int).chain(Type::floats()).collect()
        } else {
            vec![given]
        };
        let counts = if pattern.ty.lanes == Origin::Node(node) { self.lanes } else { &[given.lanes] };
        for element in elements.into_iter().filter(|element| pattern.kind.is_none_or(|kind| kind == element.kind)) {
            for &lanes in counts {
                self.types[node] = Type { lanes, ..element };
                self.steps += 1;
                if self.steps <= MAX_STEPS && (lanes == 1 || self.is_usable_vector(node)) && self.is_accepted(node)? {
                    self.choose(node + 1)?;
                }
            }
        }
        Ok(())
    }

    fn is_usable_vector(&self, node: usize) -> bool {
        let (ty, term) = (self.types[node], self.rule.pattern[node].ty);
        let widest = match self.breadth {
            Breadth::Usual => WIDEST_VECTOR,
            Breadth::Long | Breadth::Thorough => 4 * WIDEST_VECTOR,
            Breadth::Extreme => 16 * WIDEST_VECTOR,
        };
        let is_named = self.named.types.contains(&ty) || self.named.lanes.contains(&ty.lanes) && ty.bits <= 8;
        let fits = ty.total_bits() <= widest || is_named || term.lanes != Origin::Node(node);
        ty.kind == Kind::Mask
            || matches!(ty.kind, Kind::Int | Kind::Float)
                && fits
                && (LANE_WIDTHS.contains(&ty.bits) || self.has_named_width(node) || term.element != Origin::Node(node))
    }

    fn suits_vectors(&self, node: usize) -> bool {
        self.rule.pattern[node].ty.element != Origin::Node(node)
            || WIDTHS_BESIDE_VECTORS.contains(&self.types[node].bits)
            || self.has_named_width(node)
    }

    fn has_named_width(&self, node: usize) -> bool {
        let bits = self.types[node].bits;
        self.named.widths.contains(&bits) || self.named.types.iter().any(|ty| ty.bits == bits)
    }

    /// Whether the operations whose last operand is this node exist at their types.
    fn is_accepted(&mut self, node: usize) -> Result<bool, EvaluationError> {
        for owner in self.rule.pattern[node].parent.into_iter().chain([node]) {
            if let Test::Operation { opcode, operands, .. } = &self.rule.pattern[owner].test
                && operands.iter().copied().max().unwrap_or(owner) == node
                && !self.evaluator.accepts(
                    self.library,
                    *opcode,
                    self.types[owner],
                    operands.iter().map(|at| self.types[*at]),
                )?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
