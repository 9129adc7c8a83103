//! Lists the types and enum members that a rule is proved at.

use rulec_dsl::{Atom, Clause, Declared, EnumId, EvaluationError, Evaluator, Expression, Kind, Library, Operand};
use rulec_dsl::{Origin, Rule, Slot, Term, Test, Type, TypeTerm};

/// The widths that a rule over any integer is proved at.
pub const WIDTHS: [u32; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 13, 16, 24, 32, 33, 48, 64, 128];
/// For a rule with so many free types that all combinations would be too many.
const FEWER_WIDTHS: [u32; 8] = [1, 2, 7, 8, 16, 32, 64, 128];
const FLOAT_WIDTHS: [u32; 4] = [16, 32, 64, 128];
const LANE_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const LANE_COUNTS: [u16; 6] = [1, 2, 3, 4, 8, 16];
const LONG_LANE_COUNTS: [u16; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64];
const WIDEST_VECTOR: u32 = 128;
/// Beside a vector, a scalar is a lane, a register that carries one, or all of its bits.
const WIDTHS_BESIDE_VECTORS: [u32; 7] = [1, 4, 8, 16, 32, 64, 128];
const MAX_INSTANCES: usize = 2500;
/// The most choices of a type that are looked at for one rule.
const MAX_STEPS: usize = 4_000_000;

/// A type for each node of a pattern, and a member for each that is an enum.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub types: Vec<Type>,
    pub members: Vec<Option<Atom>>,
}

/// How widely to look for types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    Usual,
    /// Longer vectors, for a rule whose guards refuse the usual types.
    Long,
    /// Every width up to a limit, for one that refuses those too.
    Thorough,
}

impl Instance {
    pub fn has_vectors(&self) -> bool {
        self.types.iter().any(|ty| ty.lanes > 1)
    }

    /// The same with one lane in place of each vector.
    pub fn scalar(&self) -> Instance {
        Instance { types: self.types.iter().map(|ty| ty.element()).collect(), members: self.members.clone() }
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

/// How the operation above a node declares it.
pub(super) fn declaration(library: &Library, rule: &Rule, node: usize) -> Option<Operand> {
    let Test::Operation { opcode, operands, .. } = &rule.pattern[rule.pattern[node].parent?].test else { return None };
    Some(library.operations[*opcode].operands[operands.iter().position(|operand| *operand == node)?])
}

/// The instances whose types the pattern's operations accept: scalars before vectors, and narrow before wide.
pub(super) fn instances(library: &Library, rule: &Rule, breadth: Breadth) -> Result<Vec<Instance>, EvaluationError> {
    let search = |widths: &[u32], lanes: &[u16]| {
        let types = vec![Type::VOID; rule.pattern.len()];
        let (evaluator, found) = (Evaluator::default(), Vec::new());
        let mut search = Search { library, rule, evaluator, breadth, widths, lanes, types, found, steps: 0 };
        search.choose(0).map(|()| (search.steps <= MAX_STEPS).then_some(search.found))
    };
    let mut all = match breadth {
        Breadth::Usual => search(&WIDTHS, &LANE_COUNTS)?.filter(|found| found.len() <= MAX_INSTANCES),
        Breadth::Long => search(&WIDTHS_BESIDE_VECTORS, &LONG_LANE_COUNTS)?,
        Breadth::Thorough => search(&Vec::from_iter(1..=256), &LONG_LANE_COUNTS)?,
    };
    if all.is_none() {
        all = search(&FEWER_WIDTHS, &[1, 2, 4])?;
    }
    let mut all = all.ok_or_else(|| EvaluationError::new("the pattern leaves too many types free"))?;
    let size = |ty: &Type| if ty.lanes > 1 && ty.bits == 1 { 128 } else { ty.bits };
    all.sort_by_key(|types| (types.iter().any(|ty| ty.lanes > 1), types.iter().map(size).sum::<u32>()));
    let members = members(library, rule);
    let with_members =
        |types: Vec<Type>| members.iter().map(move |row| Instance { types: types.clone(), members: row.clone() });
    Ok(all.into_iter().flat_map(with_members).collect())
}

/// Every way to choose a member for each enum that the pattern leaves open.
fn members(library: &Library, rule: &Rule) -> Vec<Vec<Option<Atom>>> {
    combinations((0..rule.pattern.len()).map(|node| {
        match (&rule.pattern[node].test, declaration(library, rule, node)) {
            (Test::Any | Test::Constant, Some(Operand { ty: Declared::Enum(id), .. })) => library.enums[id].as_slice(),
            (Test::Constant, None) => window_enum(rule, node).map_or(&[][..], |id| &library.enums[id]),
            _ => &[],
        }
    }))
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

/// Every way to take one member from each list that has any.
pub(super) fn combinations<'a>(lists: impl Iterator<Item = &'a [Atom]>) -> Vec<Vec<Option<Atom>>> {
    lists.fold(vec![Vec::new()], |rows, list| {
        let choices: Vec<Option<Atom>> =
            if list.is_empty() { vec![None] } else { list.iter().copied().map(Some).collect() };
        rows.iter().flat_map(|row| choices.iter().map(move |choice| [row.as_slice(), &[*choice]].concat())).collect()
    })
}

/// Chooses the types node by node. A node takes what it does not choose from itself or from another node.
struct Search<'a> {
    library: &'a Library,
    rule: &'a Rule,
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
            if !has_vectors || self.breadth == Breadth::Thorough || (0..node).all(|node| self.suits_vectors(node)) {
                self.found.push(self.types.clone());
            }
            return Ok(());
        };
        let given = pattern.ty.resolve(|other| self.types[other], &[]);
        let elements: Vec<Type> = if pattern.ty.element == Origin::Node(node) {
            self.widths.iter().copied().map(Type::int).chain(FLOAT_WIDTHS.map(Type::float)).collect()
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
        let widest = if self.breadth == Breadth::Usual { WIDEST_VECTOR } else { 4 * WIDEST_VECTOR };
        let fits = ty.total_bits() <= widest || term.lanes != Origin::Node(node);
        matches!(ty.kind, Kind::Int | Kind::Float)
            && fits
            && (LANE_WIDTHS.contains(&ty.bits) || term.element != Origin::Node(node))
    }

    fn suits_vectors(&self, node: usize) -> bool {
        self.rule.pattern[node].ty.element != Origin::Node(node)
            || WIDTHS_BESIDE_VECTORS.contains(&self.types[node].bits)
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
