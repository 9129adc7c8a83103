//! A library's rules, sorted by what they do and indexed by the operation at their root.

use crate::candidates::{Candidate, Candidates};
use crate::compiled::{Compiled, Lowering, price};
use crate::constant::Constants;
use crate::estimate::Estimates;
use crate::firing::Log;
use crate::memo::Memos;
use crate::pattern::Step;
use crate::saturate::Laws;
use crate::window_memo::WindowMemo;
use crate::{Dictionary, Policy};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{CacheEntry, Deferred, DeferredMap, Diagnostic, InstructionId, Libraries, Machine, Members, Source};
use rulec_dsl::{Clause, Expression, Form, Library, Opcode, Ordering, Role, Rule, RuleId, Term, Test, Type};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

/// The rules whose root is one operation.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rooted {
    /// Rules whose result is never worse than what they match, best first.
    pub simplifications: Candidates,
    /// The other rules from IR to IR.
    pub offers: Candidates,
    /// Cheapest first.
    pub expansions: Candidates,
    /// The rules for IR as it is written, the smallest result first.
    pub written: Candidates,
    /// The same for expansions.
    pub early_expansions: Candidates,
    /// The lowerings that cover several operations, all of which LLVM IR has.
    pub deep: Candidates,
    /// A simplification matches nothing but constants.
    pub simplifies_constants: bool,
    /// By property.
    pub facts: Vec<Candidates>,
    /// By form.
    pub lowerings: Vec<Lowerings>,
}

/// The rules that give one operation in one form.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lowerings {
    /// All but the [roundabout](Lowering::is_roundabout) ones. Those for constants are in the order of their prices.
    pub usual: Candidates,
    pub roundabout: Candidates,
    /// The least that one of those costs, and the same by size. The terms that one builds are taken to cost something,
    /// although the function may have them already.
    pub floors: Option<[i32; 2]>,
}

impl Lowerings {
    pub fn lists(&self) -> [&Candidates; 2] {
        [&self.usual, &self.roundabout]
    }
}

impl Rooted {
    /// The rules that a policy may use on IR as it is written.
    pub fn under(&self, policy: Policy) -> &Candidates {
        if policy == Policy::Expand { &self.early_expansions } else { &self.written }
    }
}

/// The rules of each operation. A run meets few operations, so each is decoded from the cache only then.
#[derive(Serialize, Deserialize)]
pub(crate) struct Roots {
    each: Vec<Option<Deferred<Box<Rooted>>>>,
    /// For the operations without rules, and for leaves.
    empty: Rooted,
}

impl Roots {
    pub fn values(&self) -> impl Iterator<Item = &Rooted> {
        self.each.iter().flatten().map(|rooted| &***rooted)
    }
}

impl Index<Opcode> for Roots {
    type Output = Rooted;

    #[inline]
    fn index(&self, opcode: Opcode) -> &Rooted {
        match self.each.get(opcode.index()) {
            Some(Some(rooted)) => rooted,
            _ => &self.empty,
        }
    }
}

impl IndexMut<Opcode> for Roots {
    fn index_mut(&mut self, opcode: Opcode) -> &mut Rooted {
        self.each[opcode.index()].get_or_insert_with(|| Box::new(self.empty.clone()).into())
    }
}

/// What the search for a window of several instructions needs to know of its rule.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WindowRule {
    pub rule: RuleId,
    pub second: InstructionId,
    /// See [`Rule::folds`] and [`Rule::has_list`].
    pub folds: bool,
    pub has_list: bool,
}

/// What is not [cached](RuleSet::load_cached) is quick to make again, or is found out while compiling.
#[derive(Serialize, Deserialize)]
pub struct RuleSet {
    pub library: Library,
    #[serde(skip)]
    pub dictionary: Dictionary,
    #[serde(skip)]
    pub constant_table: Constants,
    /// Some window rule asks for the alignment of an access.
    pub(crate) asks_alignment: bool,
    /// Some operand fixes a field to a register, which few targets need.
    pub has_fixed_fields: bool,
    pub(crate) operations: Roots,
    pub(crate) constants: Rooted,
    /// Rules whose pattern is a variable: they turn one form of a value into another.
    pub(crate) conversions: Rooted,
    /// For each form, whether the rules that match a constant depend only on its type and value.
    pub(crate) loads_by_value: Vec<bool>,
    /// For each form that is built for each use, the one that all its conversions take, if they ask only for types.
    pub(crate) converted_from: Vec<Option<Form>>,
    pub(crate) compiled: DeferredMap<RuleId, Compiled>,
    homes: FxHashMap<Type, Form>,
    /// By their first instruction.
    windows: SecondaryMap<InstructionId, Vec<WindowRule>>,
    substitutions: SecondaryMap<InstructionId, Vec<(RuleId, bool)>>,
    /// A place on disk for the catalogue of permutes, if these rules are just what their files say.
    #[serde(skip)]
    pub permute_cache: Option<CacheEntry>,
    #[serde(skip)]
    pub window_memo: WindowMemo,
    #[serde(skip)]
    pub(crate) memos: Memos,
    #[serde(skip)]
    pub(crate) log: Log,
    #[serde(skip)]
    pub(crate) estimates: Estimates,
    #[serde(skip)]
    pub(crate) laws: OnceLock<Laws>,
}

impl RuleSet {
    /// Checks some rule files, lets `prepare` change their library, and indexes its rules, unless the result of all that is
    /// kept. The same files and machine must always be prepared in the same way.
    pub fn load_cached<T: Serialize + DeserializeOwned>(
        sources: &[Source],
        machine: Machine,
        libraries: Libraries,
        prepare: impl FnOnce(&mut Library) -> T,
    ) -> Result<(RuleSet, T), Vec<Diagnostic>> {
        let index = |mut library| (prepare(&mut library), RuleSet::new(library));
        let ((prepared, set), permute_cache) = rulec_dsl::load_cached(sources, machine, libraries, index)?;
        Ok((RuleSet { dictionary: Dictionary::new(&set.library), permute_cache, ..set }, prepared))
    }

    pub fn new(library: Library) -> RuleSet {
        let forms = 1 + library.machine.classes.len() + library.operand_classes.len();
        let mut homes = FxHashMap::from_iter([(Type::VOID, Form::Effect)]);
        library.machine.legal_types().for_each(|(ty, class)| _ = homes.entry(ty).or_insert(Form::Register(class)));
        let (lowerings, facts) = (vec![Default::default(); forms], vec![Default::default(); library.properties.len()]);
        let empty = Rooted { lowerings, facts, ..Rooted::default() };
        let dictionary = Dictionary::new(&library);
        let mut set = RuleSet {
            operations: Roots { each: vec![None; library.operations.len()], empty: empty.clone() },
            constants: empty.clone(),
            conversions: empty,
            loads_by_value: vec![true; forms],
            converted_from: vec![None; forms],
            compiled: library.rules.values().map(|rule| Compiled::new(&library, &dictionary, rule)).collect(),
            homes,
            windows: SecondaryMap::new(),
            substitutions: SecondaryMap::new(),
            permute_cache: None,
            window_memo: WindowMemo::default(),
            memos: Memos::default(),
            log: Log::default(),
            estimates: Estimates::default(),
            laws: OnceLock::new(),
            dictionary,
            asks_alignment: false,
            constant_table: Constants::default(),
            has_fixed_fields: library
                .variants
                .values()
                .flat_map(|own| &own.template.inputs)
                .any(|input| input.fixed.is_some()),
            library,
        };
        let mut order: Vec<RuleId> = set.library.rules.keys().collect();
        order.retain(|id| set.library.meets(set.library.rules[*id].requires));
        order.sort_by_cached_key(|id| match &set.library.rules[*id] {
            Rule { role: Role::Lowering(_), pattern, terms, .. } => {
                let is_constant = matches!(pattern[0].test, Test::Constant | Test::Literal(_));
                (if is_constant { price(&set.library, terms) } else { 0 }, Reverse(0), 0)
            }
            rule => {
                let (cost, count) = result_cost(&set.library, rule);
                (cost, Reverse(if rule.role == Role::Expansion { rule.layer } else { 0 }), count)
            }
        });
        let mut written = Vec::new();
        for id in order {
            if let Role::Window(members) = set.library.rules[id].role {
                set.insert_window(id, members);
                continue;
            }
            let candidate = Candidate::new(&set.library, id, &set.compiled[id]);
            set.insert(id, candidate);
            written.extend(set.is_tried_on_written_ir(&set.library.rules[id]).then_some((id, candidate)));
        }
        written.sort_by_key(|&(id, _)| {
            let rule = &set.library.rules[id];
            (rule.built_operations().count(), Reverse(rule.layer), id)
        });
        for (id, candidate) in written {
            let rule = &set.library.rules[id];
            if let Test::Operation { opcode, .. } = &rule.pattern[0].test {
                for opcode in [*opcode].into_iter().chain(set.dictionary.at_constant_index(*opcode)) {
                    let Rooted { written, early_expansions, .. } = &mut set.operations[opcode];
                    let list = if rule.role == Role::Expansion { early_expansions } else { written };
                    list.push(candidate);
                }
            }
        }
        set
    }

    fn insert(&mut self, id: RuleId, candidate: Candidate) {
        let (library, rule) = (&self.library, &self.library.rules[id]);
        let form = if let Role::Lowering(form) = rule.role { self.form_index(form) } else { 0 };
        let compiled @ &Compiled { lowering, .. } = &self.compiled[id];
        let is_deep = matches!(rule.role, Role::Lowering(_))
            && compiled.has_inner()
            && rule.matched_operations().all(|opcode| self.dictionary.spelling(opcode).is_some());
        let is_written_only = self.is_written_only(rule);
        if matches!(rule.role, Role::Lowering(_)) && !matches!(rule.pattern[0].test, Test::Operation { .. }) {
            self.loads_by_value[form] &= lowering.is_closed;
        }
        if let (Role::Lowering(form), Test::Any) = (rule.role, &rule.pattern[0].test) {
            let source = if let [only] = *compiled.needs { Some(only.form) } else { None };
            let source = source.filter(|_| lowering.is_closed && !lowering.builds && !library.is_shared(form));
            let index = self.form_index(form);
            let is_first = self.conversions.lowerings[index].usual.is_empty();
            self.converted_from[index] = source.filter(|_| is_first || self.converted_from[index] == source);
        }
        let rooted = match rule.pattern[0].test {
            Test::Operation { opcode, .. } => &mut self.operations[opcode],
            Test::Constant | Test::Literal(_) => &mut self.constants,
            Test::Any | Test::Same(_) => &mut self.conversions,
        };
        if is_deep {
            rooted.deep.push(candidate);
        }
        let list = match rule.role {
            _ if is_written_only => return,
            Role::Lowering(_) if let Lowering { is_roundabout: true, price, size_price, builds, .. } = lowering => {
                let Lowerings { roundabout, floors, .. } = &mut rooted.lowerings[form];
                let ([least, smallest], terms) = (floors.unwrap_or([i32::MAX; 2]), i32::from(builds));
                *floors = Some([least.min(price + terms), smallest.min(size_price + terms)]);
                roundabout
            }
            Role::Lowering(_) => &mut rooted.lowerings[form].usual,
            Role::Expansion => &mut rooted.expansions,
            Role::Fact(property) => &mut rooted.facts[property.index()],
            _ if simplifies(library, rule) => {
                rooted.simplifies_constants |= rule.pattern[1..].iter().all(|node| matches!(node.test, Test::Constant));
                &mut rooted.simplifications
            }
            // An ordered operation takes its place when it is built, so it cannot wait as an alternative.
            _ if rule.built_operations().all(|opcode| library.operations[opcode].ordering == Ordering::Pure) => {
                &mut rooted.offers
            }
            _ => return,
        };
        list.push(candidate);
    }

    #[inline]
    pub(crate) fn steps(&self, rule: RuleId) -> &[Step] {
        &self.compiled[rule].steps
    }

    fn insert_window(&mut self, id: RuleId, members: Members) {
        let rule = &self.library.rules[id];
        let mut instructions = rule.terms[..members.end()].iter().filter_map(|term| match term {
            Term::Instruction { instruction, .. } => Some(instruction),
            _ => None,
        });
        let (first, second, pays) =
            (instructions.next(), instructions.next(), window_pays(&self.library, rule, members));
        if let (Some(only), None) = (first, second) {
            // The cheapest result comes first.
            let library = &self.library;
            let result = |id: RuleId| match library.rules[id].role {
                Role::Window(members) => price(library, &library.rules[id].terms[members.end()..]),
                _ => 0,
            };
            let position = self.substitutions[*only].partition_point(|&(other, _)| result(other) <= result(id));
            self.substitutions[*only].insert(position, (id, pays));
        } else if let (Some(first), Some(second), true) = (first, second, pays) {
            // Those with one partner stay together, the longest first.
            let length =
                |id: RuleId| if let Role::Window(members) = self.library.rules[id].role { members.len() } else { 0 };
            let windows = &mut self.windows[*first];
            let position =
                windows.partition_point(|other| (other.second, !length(other.rule)) <= (*second, !length(id)));
            let (folds, has_list) = (rule.folds(), rule.has_list(&self.library));
            windows.insert(position, WindowRule { rule: id, second: *second, folds, has_list });
            rule.visit(|part| self.asks_alignment |= matches!(part, Expression::Alignment(_)));
        }
    }

    /// The window rules that start with an instruction, in the order of their second.
    pub fn windows(&self, first: InstructionId) -> &[WindowRule] {
        &self.windows[first]
    }

    /// The rules that put another instruction in the place of one, each with whether that costs less.
    pub fn substitutions(&self, instruction: InstructionId) -> &[(RuleId, bool)] {
        &self.substitutions[instruction]
    }

    pub(crate) fn form_index(&self, form: Form) -> usize {
        match form {
            Form::Effect => 0,
            Form::Register(class) => 1 + class.index(),
            Form::Operand(class) => 1 + self.library.machine.classes.len() + class.index(),
        }
    }

    #[inline]
    pub fn lowering(&self, rule: RuleId) -> &Lowering {
        &self.compiled[rule].lowering
    }

    /// Whether any rule lowers an operation, at any type.
    pub fn has_lowering(&self, opcode: Opcode) -> bool {
        self.operations[opcode].lowerings.iter().flat_map(Lowerings::lists).any(|list| !list.is_empty())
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

/// A window is used only if its result is cheaper than its members.
pub(crate) fn window_pays(library: &Library, rule: &Rule, members: Members) -> bool {
    let (old, new) = rule.terms.split_at(members.end());
    price(library, new) < price(library, old)
}

/// Whether a window rule matches a single instruction that overwrites an input, which another may not have to.
pub(crate) fn window_unties(library: &Library, rule: &Rule, members: Members) -> bool {
    let mut matched = rule.terms[..members.end()].iter().filter_map(|term| match term {
        Term::Instruction { instruction, .. } => Some(&library.instructions[*instruction]),
        _ => None,
    });
    let is_tied = |output: &rulec_dsl::Output| matches!(output.constraint, rulec_dsl::Constraint::Tied(_));
    matches!((matched.next(), matched.next()), (Some(only), None) if only.outputs.iter().any(is_tied))
}

/// The total cost of some operations, and how many they are.
fn total(library: &Library, opcodes: impl Iterator<Item = Opcode>) -> (u64, usize) {
    opcodes.fold((0, 0), |(cost, count), opcode| (cost + u64::from(library.operations[opcode].cost), count + 1))
}

fn result_cost(library: &Library, rule: &Rule) -> (u64, usize) {
    total(library, rule.built_operations())
}

/// Whether the result costs less than the pattern, and no more than the part of it that is sure to die.
pub(crate) fn simplifies(library: &Library, rule: &Rule) -> bool {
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
