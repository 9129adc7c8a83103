//! A library's rules, sorted by what they do and indexed by the operation at their root.

use crate::memo::Memos;
use crate::node::{Leaf, opcode_bit};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{Clause, Expression, Form, Library, Opcode, Ordering, Origin, Role, Rule, RuleId, Term, Test, Type};
use rulec_dsl::{InstructionId, PatternNode, Template};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// A rule, with what a node must have for a match to be worth trying.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub rule: RuleId,
    /// The opcode bits that the root's operands must have between them.
    pub operands: u64,
    /// The lane types that the pattern fixes: of the root, and of its first operand that is not a predicate.
    pub elements: [Option<Type>; 2],
}

/// The rules whose root is one operation.
#[derive(Clone, Default)]
pub(crate) struct Rooted {
    /// Rules whose result is never worse than what they match, best first.
    pub simplifications: Vec<Candidate>,
    /// The other rules from IR to IR.
    pub offers: Vec<Candidate>,
    /// Cheapest first.
    pub expansions: Vec<Candidate>,
    pub facts: Vec<Candidate>,
    /// By form.
    pub lowerings: Vec<Vec<Candidate>>,
}

pub struct RuleSet {
    pub library: Library,
    pub(crate) operations: SecondaryMap<Opcode, Rooted>,
    pub(crate) constants: Rooted,
    /// Rules whose pattern is a variable: they turn one form of a value into another.
    pub(crate) conversions: Rooted,
    /// What the instructions of each lowering cost.
    pub(crate) prices: SecondaryMap<RuleId, i32>,
    homes: FxHashMap<Type, Form>,
    /// By their first instruction, each with its second.
    windows: SecondaryMap<InstructionId, Vec<(InstructionId, RuleId)>>,
    pub(crate) memos: Memos,
}

/// How much more a unit of cost weighs than a byte, so that size only breaks ties.
pub(crate) const COST_WEIGHT: u32 = 64;

impl RuleSet {
    pub fn new(library: Library) -> RuleSet {
        let forms = 1 + library.machine.classes.len() + library.operand_classes.len();
        let mut homes = FxHashMap::from_iter([(Type::VOID, Form::Effect)]);
        library.machine.legal_types().for_each(|(ty, class)| _ = homes.entry(ty).or_insert(Form::Register(class)));
        let empty = Rooted { lowerings: vec![Vec::new(); forms], ..Rooted::default() };
        let mut set = RuleSet {
            operations: SecondaryMap::with_default(empty.clone()),
            constants: empty.clone(),
            conversions: empty,
            prices: SecondaryMap::new(),
            homes,
            windows: SecondaryMap::new(),
            memos: Memos::default(),
            library,
        };
        let mut order: Vec<RuleId> = set.library.rules.keys().collect();
        order.retain(|id| set.library.meets(set.library.rules[*id].requires));
        order.sort_by_cached_key(|id| match &set.library.rules[*id] {
            Rule { role: Role::Lowering(_), .. } => (0, Reverse(0), 0),
            rule => {
                let (cost, count) = result_cost(&set.library, rule);
                (cost, Reverse(if rule.role == Role::Expansion { rule.layer } else { 0 }), count)
            }
        });
        order.into_iter().for_each(|id| set.insert(id));
        set
    }

    fn insert(&mut self, id: RuleId) {
        let (library, rule) = (&self.library, &self.library.rules[id]);
        if let Role::Window(members) = rule.role {
            return self.insert_window(id, members);
        }
        let form = if let Role::Lowering(form) = rule.role { self.form_index(form) } else { 0 };
        let operands = rule.pattern.iter().filter(|node| node.parent == Some(0)).map(|node| match node.test {
            Test::Operation { opcode, .. } => opcode_bit(opcode),
            Test::Constant | Test::Literal(_) => opcode_bit(Leaf::Constant.opcode()),
            Test::Any | Test::Same(_) => 0,
        });
        let element = |node: &PatternNode| if let Origin::Fixed(ty) = node.ty.element { Some(ty) } else { None };
        let mut children = rule.pattern.iter().filter(|node| node.parent == Some(0));
        let first = children.find(|node| element(node) != Some(Type::ATOM));
        let elements = [element(&rule.pattern[0]), first.and_then(element)];
        let candidate = Candidate { rule: id, operands: operands.fold(0, |all, bit| all | bit), elements };
        let rooted = match rule.pattern[0].test {
            Test::Operation { opcode, .. } => &mut self.operations[opcode],
            Test::Constant | Test::Literal(_) => &mut self.constants,
            Test::Any | Test::Same(_) => &mut self.conversions,
        };
        match rule.role {
            Role::Lowering(_) => rooted.lowerings[form].push(candidate),
            Role::Expansion => rooted.expansions.push(candidate),
            Role::Fact(_) => rooted.facts.push(candidate),
            _ if simplifies(library, rule) => rooted.simplifications.push(candidate),
            // An ordered operation takes its place when it is built, so it cannot wait as an alternative.
            _ if built(rule).all(|opcode| library.operations[opcode].ordering == Ordering::Pure) => {
                rooted.offers.push(candidate)
            }
            _ => {}
        }
        self.prices[id] = price(library, &rule.terms).min(1 << 24) as i32;
    }

    /// A window is used only if its result is cheaper than its members.
    fn insert_window(&mut self, id: RuleId, members: [usize; 2]) {
        let terms = &self.library.rules[id].terms;
        let (old, new) = terms.split_at(members[1] + 1);
        if let [Term::Instruction { instruction: first, .. }, Term::Instruction { instruction: second, .. }] =
            members.map(|member| &terms[member])
            && price(&self.library, new) < price(&self.library, old)
        {
            self.windows[*first].push((*second, id));
        }
    }

    /// The window rules that start with an instruction, each with its second instruction.
    pub fn windows(&self, first: InstructionId) -> &[(InstructionId, RuleId)] {
        &self.windows[first]
    }

    pub(crate) fn form_index(&self, form: Form) -> usize {
        match form {
            Form::Effect => 0,
            Form::Register(class) => 1 + class.index(),
            Form::Operand(class) => 1 + self.library.machine.classes.len() + class.index(),
        }
    }

    /// Whether any rule lowers an operation, at any type.
    pub fn has_lowering(&self, opcode: Opcode) -> bool {
        self.operations[opcode].lowerings.iter().any(|candidates| !candidates.is_empty())
    }

    /// The form that values of a legal type are passed around in.
    pub fn home(&self, ty: Type) -> Option<Form> {
        self.homes.get(&ty).copied()
    }

    /// The first of a type's own forms that is computed once and kept.
    pub(crate) fn shared_form(&self, ty: Type) -> Option<Form> {
        self.home(ty).or_else(|| self.own_forms(ty).find(|form| self.library.is_shared(*form)))
    }

    /// The forms that can stand for any use of a value of this type: its home, or else its representations.
    pub(crate) fn own_forms(&self, ty: Type) -> impl Iterator<Item = Form> {
        let home = self.home(ty);
        let classes = self.library.operand_classes.iter().take_while(move |_| home.is_none());
        let holds = move |own: Type| own == ty || own.lanes > 1 && ty.lanes > 1 && own.total_bits() == ty.total_bits();
        home.into_iter().chain(classes.filter(move |(_, class)| holds(class.ty)).map(|(id, _)| Form::Operand(id)))
    }
}

/// What the instructions and operands among some terms cost.
fn price(library: &Library, terms: &[Term]) -> u64 {
    let templates = terms.iter().filter_map(|term| match term {
        Term::Instruction { instruction, .. } => Some(&library.instructions[*instruction]),
        Term::Variant { variant, .. } => Some(&library.variants[*variant].template),
        _ => None,
    });
    templates.map(|template: &Template| u64::from(template.cost * COST_WEIGHT + template.size)).sum()
}

fn built(rule: &Rule) -> impl Iterator<Item = Opcode> {
    rule.terms.iter().filter_map(|term| if let Term::Operation { opcode, .. } = term { Some(*opcode) } else { None })
}

/// The total cost of some operations, and how many they are.
fn total(library: &Library, opcodes: impl Iterator<Item = Opcode>) -> (u64, usize) {
    opcodes.fold((0, 0), |(cost, count), opcode| (cost + u64::from(library.operations[opcode].cost), count + 1))
}

fn result_cost(library: &Library, rule: &Rule) -> (u64, usize) {
    total(library, built(rule))
}

/// Whether the result costs less than the pattern, and no more than the part of it that is sure to die.
fn simplifies(library: &Library, rule: &Rule) -> bool {
    let opcode =
        |node: usize| if let Test::Operation { opcode, .. } = rule.pattern[node].test { Some(opcode) } else { None };
    let mut dying = vec![false; rule.pattern.len()];
    for (index, node) in rule.pattern.iter().enumerate() {
        let sole = rule
            .clauses
            .iter()
            .any(|clause| matches!(clause, Clause::Require(guard) if requires_single_use(guard, index)));
        dying[index] = node.parent.is_none_or(|parent| dying[parent] && sole);
    }
    let (result, nodes) = (result_cost(library, rule), 0..rule.pattern.len());
    let freed = total(library, nodes.clone().filter(|node| dying[*node]).filter_map(opcode));
    result.0 <= freed.0 && result < total(library, nodes.filter_map(opcode))
}

fn requires_single_use(guard: &Expression, node: usize) -> bool {
    match guard {
        Expression::SingleUse(tested) => *tested == node,
        Expression::Choice(parts) if matches!(&parts[2], Expression::Literal(value) if !value.is_true()) => {
            parts[..2].iter().any(|part| requires_single_use(part, node))
        }
        _ => false,
    }
}
