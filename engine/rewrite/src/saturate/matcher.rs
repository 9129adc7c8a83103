//! Matches laws on the e-graph of a saturation, and merges the two sides of each match.

use super::law::{Law, Slot};
use super::space::Space;
use crate::Node;
use egg::Id;
use rulec_dsl::{Bits, EvaluationError, Evaluator, Opcode, Origin, Rule, Term, Type, Value, World};
use smallvec::SmallVec;
use std::ops::Range;

/// A node is not matched if its smallest term has more operations than this beyond the smallest of its class.
const MAX_DETOUR: u32 = 2;
/// The most nodes that one law tries in one step.
const MAX_TRIALS: u32 = 100_000;

/// The class of each slot of a law, where it is known.
pub(super) type Bindings = SmallVec<[Option<Id>; 16]>;

/// A use of a law that merged two classes.
pub(super) struct Step<'r> {
    pub law: &'r Law,
    pub bindings: Bindings,
    pub types: SmallVec<[Type; 16]>,
}

/// The nodes that are worth matching, as they are at the start of a step.
pub(super) struct Snapshot {
    /// By class, and within one by operation.
    nodes: Vec<Node>,
    ranges: Vec<Range<u32>>,
    constants: Vec<Option<Value>>,
    /// The class and the position of each node, by operation and with the smallest terms first.
    roots: Vec<(Opcode, u32, Id, u32)>,
}

impl Snapshot {
    pub fn new(space: &Space) -> Snapshot {
        let egraph = &space.egraph;
        let (mut nodes, mut roots) = (Vec::new(), Vec::new());
        let (mut ranges, mut constants) = (vec![0..0; space.size()], vec![None; space.size()]);
        let mut classes: Vec<_> = egraph.classes().collect();
        classes.sort_unstable_by_key(|class| class.id);
        for class in classes {
            let start = nodes.len() as u32;
            constants[usize::from(class.id)] = class.data.constant.map(|position| space.constant(position).clone());
            for node in class
                .nodes
                .iter()
                .filter(|node| !node.is_leaf() && class.data.constant.is_none() && !space.is_unordered(node))
            {
                let size =
                    node.operands().iter().fold(1u32, |size, operand| size.saturating_add(egraph[*operand].data.size));
                if size.saturating_sub(class.data.size) <= MAX_DETOUR && !node.operands().contains(&class.id) {
                    roots.push((node.opcode, size, class.id, nodes.len() as u32));
                    nodes.push(*node);
                }
            }
            ranges[usize::from(class.id)] = start..nodes.len() as u32;
        }
        roots.sort_unstable();
        Snapshot { nodes, ranges, constants, roots }
    }

    /// Uses a law until it has merged so many classes, or the e-graph has so many nodes. Gives how often it merged.
    pub fn apply<'r>(
        &self,
        law: &'r Law,
        space: &mut Space,
        steps: &mut Vec<Step<'r>>,
        (most, limit): (usize, usize),
    ) -> usize {
        let Slot::Operation { opcode, .. } = law.slots[law.from] else { return 0 };
        let roots = &self.roots[self.roots.partition_point(|root| root.0 < opcode)..];
        let mut search = Search { snapshot: self, law, space, trials: 0, bindings: SmallVec::new(), found: Vec::new() };
        let first = steps.len();
        for &(_, _, class, position) in roots.iter().take_while(|root| root.0 == opcode) {
            if steps.len() - first >= most || search.space.size() >= limit || search.trials > MAX_TRIALS {
                break;
            }
            search.bindings = SmallVec::from_elem(None, law.slots.len());
            search.bindings[law.from] = Some(class);
            search.node(law.from, &self.nodes[position as usize], &mut SmallVec::new());
            for bindings in std::mem::take(&mut search.found) {
                steps.extend(merge(law, bindings, search.space));
            }
        }
        steps.len() - first
    }
}

/// The slots that are still to be matched, each with its class.
type Pending = SmallVec<[(usize, Id); 16]>;

struct Search<'a, 'r> {
    snapshot: &'a Snapshot,
    law: &'a Law,
    space: &'a mut Space<'r>,
    trials: u32,
    bindings: Bindings,
    found: Vec<Bindings>,
}

impl Search<'_, '_> {
    fn node(&mut self, slot: usize, node: &Node, pending: &mut Pending) {
        let Slot::Operation { opcode, flags, operands } = &self.law.slots[slot] else { return };
        if node.opcode != *opcode || node.flags & flags != *flags || self.trials > MAX_TRIALS {
            return;
        }
        self.trials += 1;
        let (depth, classes) = (pending.len(), node.operands());
        let commutes = self.space.rules().library.operations[*opcode].commutative && classes[0] != classes[1];
        for swapped in 0..=usize::from(commutes) {
            let class = |position: usize| classes[if position < 2 { position ^ swapped } else { position }];
            pending.extend(operands.iter().enumerate().rev().map(|(position, operand)| (*operand, class(position))));
            self.next(pending);
            pending.truncate(depth);
        }
    }

    /// Leaves the pending slots as it found them.
    fn next(&mut self, pending: &mut Pending) {
        let Some((written, class)) = pending.pop() else { return self.found.push(self.bindings.clone()) };
        let (law, snapshot) = (self.law, self.snapshot);
        let slot = if let Slot::Alias(earlier) = law.slots[written] { earlier } else { written };
        let constant = snapshot.constants[usize::from(class)].as_ref();
        match self.bindings[slot] {
            Some(bound) if bound == class => self.next(pending),
            Some(_) => {}
            None => {
                self.bindings[slot] = Some(class);
                match &law.slots[slot] {
                    Slot::Operation { .. } => {
                        let range = &snapshot.ranges[usize::from(class)];
                        snapshot.nodes[range.start as usize..range.end as usize]
                            .iter()
                            .for_each(|node| self.node(slot, node, pending));
                    }
                    Slot::Constant if constant.is_none() => {}
                    Slot::Literal(literal) if !constant.is_some_and(|value| is_literal(value, literal)) => {}
                    _ => self.next(pending),
                }
                self.bindings[slot] = None;
            }
        }
        pending.push((written, class));
    }
}

fn is_literal(value: &Value, literal: &Value) -> bool {
    match (value, literal) {
        (Value::Bits(bits), Value::Number(number)) => *bits == Bits::from_signed(bits.width(), *number),
        _ => value == literal,
    }
}

/// Checks the types and guards of a match, and adds the law's other side to its class.
fn merge<'r>(law: &'r Law, mut bindings: Bindings, space: &mut Space) -> Option<Step<'r>> {
    let (library, root) = (&space.rules().library, bindings[law.from]?);
    let (rule, mut types) =
        (&library.rules[law.rule], pattern_types(&library.rules[law.rule], &bindings, root, space)?);
    let locals =
        Evaluator::default().admit(library, rule, &mut Bound { space, bindings: &bindings, types: &types }).ok()??;
    for (term, slot) in rule.terms.iter().zip(rule.pattern.len()..) {
        let ty = match term {
            Term::Matched(node) => types[*node],
            Term::Constant { ty, .. } | Term::Operation { ty, .. } => ty.resolve(|node| types[node], &locals),
            _ => return None,
        };
        let is_computed =
            |class: Id| !matches!(term, Term::Constant { local, .. } if space.value(class) != Some(&locals[*local]));
        bindings[slot].is_none_or(|class| space.ty(class) == ty && is_computed(class)).then_some(())?;
        types.push(ty);
    }
    let other = Builder { law, rule, locals: &locals, types: &types, bindings: &mut bindings, space }.build(law.to)?;
    let is_new = space.egraph.union(root, other);
    is_new.then(|| Step { law, bindings, types })
}

/// The type of each node of a pattern, from those that are bound.
fn pattern_types(rule: &Rule, bindings: &Bindings, root: Id, space: &Space) -> Option<SmallVec<[Type; 16]>> {
    let known = |node: usize| if node == 0 { Some(root) } else { bindings[node] }.map(|class| space.ty(class));
    let mut sources = SmallVec::<[Type; 16]>::from_elem(Type { lanes: 0, ..Type::VOID }, rule.pattern.len());
    for (node, ty) in rule.pattern.iter().enumerate().filter_map(|(index, node)| Some((node, known(index)?))) {
        if let Origin::Node(source) = node.ty.element {
            sources[source] = Type { lanes: sources[source].lanes, ..ty };
        }
        if let Origin::Node(source) = node.ty.lanes {
            sources[source].lanes = ty.lanes;
        }
    }
    let typed = |(index, node): (usize, &rulec_dsl::PatternNode)| {
        let ty = node.ty.resolve(|source| sources[source], &[]);
        let is_right = ty.lanes > 0 && ty.kind != rulec_dsl::Kind::Void && known(index).is_none_or(|own| own == ty);
        (is_right && node.kind.is_none_or(|kind| kind == ty.kind)).then_some(ty)
    };
    rule.pattern.iter().enumerate().map(typed).collect()
}

struct Builder<'a, 'r> {
    law: &'a Law,
    rule: &'a Rule,
    locals: &'a [Value],
    types: &'a [Type],
    bindings: &'a mut Bindings,
    space: &'a mut Space<'r>,
}

impl Builder<'_, '_> {
    fn build(&mut self, slot: usize) -> Option<Id> {
        if let Some(class) = self.bindings[slot] {
            return Some(class);
        }
        let (ty, term) =
            (self.types[slot], slot.checked_sub(self.rule.pattern.len()).map(|term| &self.rule.terms[term]));
        let class = match (&self.law.slots[slot], term) {
            (Slot::Alias(other), _) => self.build(*other)?,
            (Slot::Literal(Value::Number(number)), _) => {
                self.space.add_constant(ty, Bits::from_signed(ty.bits, *number).into())
            }
            (Slot::Literal(value), _) => self.space.add_constant(ty, value.clone()),
            (_, Some(Term::Constant { local, .. })) => self.space.add_constant(ty, self.locals[*local].clone()),
            (Slot::Operation { opcode, flags, operands }, _) => {
                let operands =
                    operands.iter().map(|operand| self.build(*operand)).collect::<Option<SmallVec<[Id; 4]>>>()?;
                let permissions =
                    if *flags == 0 { 0 } else { self.space.rules().library.operations[*opcode].permissions() };
                let node = Node::new(*opcode, ty, &operands).with_flags(flags & permissions);
                self.space.takes(&node).then(|| self.space.add(node))?
            }
            _ => return None,
        };
        self.bindings[slot] = Some(class);
        Some(class)
    }
}

/// What the guards see of a match. They learn no facts, which is always right.
struct Bound<'a, 'r> {
    space: &'a Space<'r>,
    bindings: &'a Bindings,
    types: &'a [Type],
}

impl World for Bound<'_, '_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        let value = self.bindings[node].and_then(|class| self.space.value(class));
        value.cloned().ok_or_else(|| EvaluationError::new("this is not a constant"))
    }

    fn type_of(&self, node: usize) -> Type {
        self.types[node]
    }
}
