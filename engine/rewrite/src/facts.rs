//! What is known about a class: the facts of each property, and whether it can be poison.
//!
//! Both are computed when a guard asks, from the class's own node and from the [witnesses](Witness) of its context, and are
//! then remembered. What holds only at one place is *supposed* for one search, and remembered apart for that long.

use crate::Graph;
use crate::Witness;
use crate::matcher::Search;
use crate::node::Leaf;
use crate::trace::Limit;
use cranelift_entity::EntityRef;
use egg::Id;
use rulec_dsl::{Bits, Closed, Evaluator, PropertyId, Rule, Term, Test, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::ops::ControlFlow;

/// How many operations deep a fact is looked for.
const MAX_FACT_DEPTH: u32 = 8;
/// The same for poison, where nothing is remembered.
const MAX_POISON_DEPTH: u32 = 5;

type Known = RefCell<FxHashMap<(Id, PropertyId), Value>>;

#[derive(Default)]
pub(crate) struct Facts {
    known: Known,
    descriptions: FxHashMap<Id, Description>,
    supposed: Vec<Witness>,
    known_if_supposed: Known,
    /// The fact that says nothing, for each property and width that has been asked for.
    blanks: RefCell<Vec<(PropertyId, u32, Value)>>,
}

/// What holds for a class wherever it is used.
#[derive(Default)]
pub(crate) struct Description {
    /// Terms that have its value.
    pub witnesses: SmallVec<[Id; 2]>,
    pub is_defined: bool,
    masks: Vec<(PropertyId, Bits)>,
}

impl Graph<'_> {
    pub(crate) fn description(&mut self, id: Id) -> &mut Description {
        self.class_mut(id).is_described = true;
        let known = self.facts.known.get_mut();
        self.rules.library.properties.keys().for_each(|property| _ = known.remove(&(id, property)));
        self.facts.descriptions.entry(id).or_default()
    }

    fn described(&self, id: Id) -> Option<&Description> {
        self.class(id).is_described.then(|| &self.facts.descriptions[&id])
    }

    /// Records what the skeleton guarantees about a value that it defines, as the mask of a property.
    pub fn assume(&mut self, id: Id, property: &str, mask: Bits) {
        let found = self.rules.library.properties.iter().find(|(_, known)| known.name == property);
        if let Some((property, _)) = found.filter(|_| self.node(id).is(Leaf::Opaque)) {
            self.description(id).masks.push((property, mask));
        }
    }

    /// Takes some witnesses to hold until the next call.
    pub(crate) fn suppose(&mut self, witnesses: &[Witness]) {
        witnesses.clone_into(&mut self.facts.supposed);
        self.facts.known_if_supposed.get_mut().clear();
    }

    /// The fact of a property. It holds for the class's own node unless that is poison, so it is never taken from an
    /// alternative's replacement or handed to one.
    pub fn known(&self, evaluator: &mut Evaluator, property: PropertyId, id: Id, fact_depth: u32) -> Value {
        // A class comes after its operands, so an earlier one does not depend on what is supposed.
        let is_local = self.facts.supposed.iter().any(|witness| witness.subject <= id);
        let remembered = if is_local { &self.facts.known_if_supposed } else { &self.facts.known };
        if let Some(fact) = remembered.borrow().get(&(id, property)) {
            return fact.clone();
        }
        let (node, rules, library) = (self.node(id), self.rules, &self.rules.library);
        let nothing = self.no_fact(evaluator, property, node.ty.bits);
        let description = self.described(id);
        if node.is(Leaf::Opaque) && description.is_none() && !is_local {
            return nothing;
        }
        if fact_depth > MAX_FACT_DEPTH {
            self.note_limit(Limit::FactDepth);
            return nothing;
        }
        let mut facts = SmallVec::<[Value; 4]>::new();
        if !node.is_leaf() || node.is(Leaf::Constant) {
            let rooted = if node.is_leaf() { &rules.constants } else { &rules.operations[node.opcode] };
            self.search_with(
                evaluator,
                &rooted.facts[property.index()],
                id,
                Search::for_facts(fact_depth),
                &mut |found| {
                    let rule = &library.rules[found.rule];
                    if let Term::Constant { local, .. } = rule.terms[rule.result]
                        && found.locals[local] != nothing
                        && found.locals[local].bits().is_some()
                        && !self.has_free_sign(rule, &found.classes)
                    {
                        self.note_fact(found.rule, id);
                        self.note_firing(&found);
                        facts.push(found.locals[local].clone());
                    }
                    ControlFlow::Continue(())
                },
            );
        }
        let masks = description.into_iter().flat_map(|description| &description.masks);
        facts.extend(masks.filter(|(own, _)| *own == property).map(|(_, mask)| mask.clone().into()));
        let combined = |evaluator: &mut Evaluator, first: Value, second| {
            evaluator.combine(library, property, [first.clone(), second], &mut Closed).unwrap_or(first)
        };
        let mut fact = facts.into_iter().reduce(|first, second| combined(evaluator, first, second)).unwrap_or(nothing);
        // A witness names the class, and may ask about it in turn.
        remembered.borrow_mut().insert((id, property), fact.clone());
        let supposed = self.facts.supposed.iter().filter(|witness| witness.subject == id).map(|witness| &witness.term);
        for witness in description.into_iter().flat_map(|description| &description.witnesses).chain(supposed) {
            let more = self.known(evaluator, property, *witness, fact_depth + 1);
            fact = combined(evaluator, fact, more);
            remembered.borrow_mut().insert((id, property), fact.clone());
        }
        fact
    }

    fn no_fact(&self, evaluator: &mut Evaluator, property: PropertyId, bits: u32) -> Value {
        let mut blanks = self.facts.blanks.borrow_mut();
        if let Some((.., blank)) = blanks.iter().find(|own| (own.0, own.1) == (property, bits)) {
            return blank.clone();
        }
        let blank = evaluator.no_fact(&self.rules.library, property, bits).unwrap_or(Value::Nothing);
        blanks.push((property, bits, blank.clone()));
        blank
    }

    /// Whether a match has an `nsz` that its pattern does not ask for. A fact is proved without the choice that it leaves.
    fn has_free_sign(&self, rule: &Rule, classes: &[Id]) -> bool {
        rule.pattern.iter().enumerate().any(|(index, node)| match node.test {
            Test::Operation { opcode, .. } => {
                let operation = &self.rules.library.operations[opcode];
                operation.fast_math && self.unasked_flags(rule, classes, index) & operation.flag("nsz") != 0
            }
            _ => false,
        })
    }

    /// Whether a class is known not to be poison.
    pub(crate) fn is_defined(&self, evaluator: &mut Evaluator, id: Id, depth: u32) -> bool {
        let (node, library) = (self.node(id), &self.rules.library);
        if node.is(Leaf::Constant) || Some(node.opcode) == self.rules.dictionary.named.freeze {
            return true;
        }
        let description = self.described(id);
        if description.is_some_and(|description| description.is_defined) {
            return true;
        }
        let mut witnesses = description.into_iter().flat_map(|description| &description.witnesses);
        depth < MAX_POISON_DEPTH
            && (witnesses.any(|witness| self.is_defined(evaluator, *witness, depth + 1))
                || !node.is_leaf()
                    && !library.operations[node.opcode].uses_memory
                    && self.never_poisons(evaluator, node)
                    && node.operands().iter().all(|operand| self.is_defined(evaluator, *operand, depth + 1)))
    }

    /// Whether an operation gives poison only for poison.
    pub(crate) fn never_poisons(&self, evaluator: &mut Evaluator, node: &crate::Node) -> bool {
        let operand =
            |id: &Id| (self.ty(*id), self.value(*id).filter(|value| !matches!(value, Value::Tuple(_))).cloned());
        let operands: SmallVec<[_; 4]> = node.operands().iter().map(operand).collect();
        // Rules see `inbounds` as a promise that may be kept, so it must be ruled out here.
        (node.flags == 0 || Some(node.opcode) != self.rules.dictionary.named.ptradd)
            && !node.has_promises()
            && evaluator.never_poisons(&self.rules.library, (node.opcode, node.flags, node.ty), &operands)
    }
}
