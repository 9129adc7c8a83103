//! Chooses the operations that are saturated together: a root, and what it is computed from.
//!
//! An e-graph knows only equality, while most rules only refine: `sub(x, x) => 0` loses the poison of `x`. There are two
//! ways to keep the result at least as defined as the root.
//!
//! In a *strict* group each operation gives poison exactly if an operand is poison, once its flags are dropped. The root is
//! then poison if any input is, so any term over those inputs will do if it has the same bits. Every proved rule between
//! such operations says that the bits are the same, and serves as an equality.
//!
//! An *exact* group may also hold `select`, shifts and floats. Only the rules written with `=` are used there.

use super::space::{Part, Space, Term};
use crate::{Graph, Node, Operand, Reader, Reading, RuleSet, Sort, Spelling};
use egg::{Id, Language};
use rulec_dsl::{Evaluator, Kind, Opcode, Ordering, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most operations in a group. What lies deeper is an input.
const MAX_MEMBERS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Strict,
    Exact,
}

/// The type of each operand, and the value of those that are constants.
pub(super) type Operands = SmallVec<[(Type, Option<Value>); 4]>;

impl Group {
    /// Whether it may hold an operation at some types.
    pub(super) fn may_hold(self, rules: &RuleSet, opcode: Opcode) -> bool {
        let operation = &rules.library.operations[opcode];
        let is_on_numbers = match rules.dictionary.spelling(opcode) {
            Some(Spelling::Instruction(rulec_ir::Kind::Cast(cast))) => {
                !matches!(cast, rulec_ir::CastOperator::PtrToInt | rulec_ir::CastOperator::IntToPtr)
            }
            spelling => matches!(
                spelling,
                Some(Spelling::Instruction(_) | Spelling::Comparison | Spelling::Intrinsic(..) | Spelling::Shuffle)
            ),
        };
        let is_strict =
            || operation.lanewise && operation.operands.iter().all(|operand| !operand.tolerant) && !operation.fast_math;
        is_on_numbers && operation.ordering == Ordering::Pure && (self == Group::Exact || is_strict())
    }

    pub(super) fn holds(self, rules: &RuleSet, opcode: Opcode, ty: Type, operands: &Operands) -> bool {
        let is_total = || {
            let has_floats = ty.kind == Kind::Float || operands.iter().any(|(ty, _)| ty.kind == Kind::Float);
            !has_floats
                && (rules.laws().is_total(opcode)
                    || Evaluator::default().never_poisons(&rules.library, (opcode, 0, ty), operands))
        };
        self.may_hold(rules, opcode) && (self == Group::Exact || is_total())
    }

    /// Whether any rule may apply to such a group and not to a strict one.
    pub fn is_useful(self, rules: &RuleSet) -> bool {
        self == Group::Strict || rules.laws().has_exact
    }

    /// Whether an instruction would be a member.
    pub fn takes(self, reader: Reader, reading: &Reading) -> bool {
        let operand = |operand: &Operand| match operand {
            Operand::Constant(ty, value) => Some((*ty, Some(value.clone()))),
            Operand::Value(value) => {
                let pools = &reader.module.pools;
                let known = value.as_constant().and_then(|constant| crate::Dictionary::bits(pools, constant));
                Some((crate::Dictionary::ty(pools, reader.type_of(*value))?, known.map(Value::from)))
            }
            _ => None,
        };
        self.may_hold(reader.rules, reading.opcode)
            && reading
                .operands
                .iter()
                .map(operand)
                .collect::<Option<Operands>>()
                .is_some_and(|operands| self.holds(reader.rules, reading.opcode, reading.ty, &operands))
    }
}

pub(super) struct Members {
    pub group: Group,
    /// The root, down to the inputs and the survivors.
    pub term: Term,
    /// The members that have users outside the group. They stay, so a new term may use them for nothing.
    pub survivors: Vec<Id>,
    /// The members as they are written, by their nodes without flags.
    originals: FxHashMap<Node, Id>,
}

impl Members {
    pub fn collect(graph: &Graph, root: Id, group: Group) -> Option<Members> {
        let mut all = Vec::from_iter(graph.is_member(root, group).then_some(root));
        let mut next = 0;
        while let Some(&member) = all.get(next) {
            for &operand in graph.node(member).operands() {
                if all.len() < MAX_MEMBERS && !all.contains(&operand) && graph.is_member(operand, group) {
                    all.push(operand);
                }
            }
            next += 1;
        }
        // Users come after their operands, so each is settled before those.
        all.sort_unstable_by(|first, second| second.cmp(first));
        let (mut dying, mut survivors) = (Vec::<Id>::new(), Vec::new());
        for &member in &all {
            let uses = dying
                .iter()
                .flat_map(|user| graph.node(*user).operands())
                .filter(|operand| **operand == member)
                .count();
            match member == root || uses > 0 && graph.class(member).uses as usize <= uses {
                true => dying.push(member),
                // With a poison flag, it is less defined than what it would stand for.
                false
                    if group == Group::Exact
                        && graph.without_poison_flags(member).flags != graph.node(member).flags => {}
                false => survivors.push(member),
            }
        }
        survivors.reverse();
        let is_beyond_strict = || all.iter().any(|member| !graph.is_member(*member, Group::Strict));
        if dying.len() + survivors.len() < 2 || group == Group::Exact && !is_beyond_strict() {
            return None;
        }
        let key = |member: &Id| {
            (
                Some(graph.without_poison_flags(*member))
                    .filter(|node| group == Group::Strict || node.flags == graph.node(*member).flags),
                *member,
            )
        };
        let originals = all.iter().map(key).filter_map(|(node, member)| Some((node?, member))).collect();
        let mut term = Term::default();
        term.copy(graph, root, &|class| !dying.contains(&class), &mut FxHashMap::default());
        Some(Members { group, term, survivors, originals })
    }

    /// Makes each survivor equal to its definition.
    pub fn add_survivors(&self, graph: &Graph, space: &mut Space) {
        for &survivor in &self.survivors {
            let mut term = Term::default();
            term.copy(graph, survivor, &|class| class != survivor, &mut FxHashMap::default());
            let (defined, input) = (space.add_term(graph, &term), space.add_input(graph, survivor));
            space.define(input, defined);
        }
    }

    /// The member that computes a node already, so that it keeps its flags.
    pub fn original(&self, graph: &Graph, mut node: Node) -> Option<Id> {
        if graph.rules.library.operations[node.opcode].commutative {
            node.children_mut()[..2].sort_by_key(|id| (graph.value(*id).is_some(), *id));
        }
        self.originals.get(&node).copied()
    }
}

impl Graph<'_> {
    fn is_member(&self, id: Id, group: Group) -> bool {
        let node = self.node(id);
        let operand =
            |id: &Id| (self.ty(*id), self.value(*id).filter(|value| !matches!(value, Value::Tuple(_))).cloned());
        let is_number = |id: &Id| self.sort(*id) == Sort::Number && !self.subnormals.may_flush(self.ty(*id));
        !node.is_leaf()
            && !self.class(id).is_implicit
            && node.operands().iter().chain([&id]).all(is_number)
            && group.holds(self.rules, node.opcode, node.ty, &node.operands().iter().map(operand).collect())
    }

    /// A class's node with only the flags that give a permission.
    pub(super) fn without_poison_flags(&self, id: Id) -> Node {
        let node = self.node(id).map(|operand| operand);
        let operation = &self.rules.library.operations[node.opcode];
        node.with_flags(if operation.fast_math && node.flags != 0 { node.flags & operation.permissions() } else { 0 })
    }
}

impl Term {
    /// Adds a class of a graph, down to constants and to the classes that pass a test.
    fn copy(&mut self, graph: &Graph, id: Id, is_input: &dyn Fn(Id) -> bool, copies: &mut FxHashMap<Id, Id>) -> Id {
        if let Some(copy) = copies.get(&id) {
            return *copy;
        }
        let part = match graph.value(id) {
            Some(value) if !matches!(value, Value::Tuple(_)) => Part::Constant(graph.ty(id), value.clone()),
            _ if is_input(id) => Part::Input(id),
            _ => Part::Operation(
                graph.without_poison_flags(id).map(|operand| self.copy(graph, operand, is_input, copies)),
            ),
        };
        *copies.entry(id).or_insert(self.push(part))
    }
}
