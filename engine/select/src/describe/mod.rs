//! Tells a debugger how to get the values of the IR: each class of the graph becomes a [term](rulec_machine::debug::Terms).
//!
//! A term has the registers of the tiles that compute its class, and the [meaning] of its operation as a formula. So a value that was
//! folded into its users, as `i + 1` is into an address, is computed from the values that remain. This only reads the
//! graph, and so cannot change what is selected.

mod meaning;

use crate::builder::{Builder, Definition, Scalars};
use crate::skeleton::{Skeleton, Step};
use crate::vocabulary::Vocabulary;
use rulec_dsl::{Evaluator, Kind};
use rulec_ir as ir;
use rulec_machine::debug::{Formula, Part, Parts, Term, TermData, Terms};
use rulec_machine::{Access, Code, Virtual};
use rulec_rewrite::{Graph, Id};
use rulec_target::Target;
use smallvec::smallvec;

/// The most registers that are tried for one class, which each branch that needs it may compute again.
const MAX_REGISTERS: usize = 8;
/// The most halvings of a wide integer that are followed.
const MAX_HALVINGS: u32 = 8;

/// What translation knows, and emission does not.
pub(crate) struct Wanted {
    values: Vec<(ir::Value, Scalars)>,
    /// The stack arguments stay as the caller left them.
    are_arguments_kept: bool,
}

struct Describer<'a, 'g, 'v> {
    target: &'a Target,
    graph: &'a Graph<'g>,
    vocabulary: &'a Vocabulary<'v>,
    evaluator: Evaluator,
    terms: Terms,
}

impl Wanted {
    /// Finds the classes of those values whose bits lie side by side in them, which those of aggregates and masks do not.
    pub fn new(builder: &Builder, values: &[ir::Value]) -> Self {
        let input = builder.input;
        let classes = |&value: &ir::Value| {
            let (Definition::Scalars { start, end } | Definition::Pieces { start, end }) =
                builder.values.definition(value)?
            else {
                return None;
            };
            let (ty, classes) = (input.type_of(value), builder.values.classes(start, end));
            let lane = input.lane_type(ty).ok().filter(|_| !input.pools.is_aggregate(ty))?;
            let is_packed = input.pools.scalar_type(ty) == ty || lane.bits % 8 == 0;
            (is_packed && classes.iter().all(|&id| builder.graph.ty(id).bits == lane.bits)).then_some((value, classes))
        };
        let values = values.iter().filter_map(classes).collect();
        Wanted { values, are_arguments_kept: !builder.frame.are_arguments_overwritten }
    }

    /// `registers` has each class that is in a register, with that register.
    pub fn terms(
        &self,
        target: &Target,
        vocabulary: &Vocabulary,
        graph: &Graph,
        skeleton: &Skeleton,
        registers: &[(Id, Virtual)],
    ) -> Terms {
        let mut terms = Terms::new(target.machine().address_bits);
        terms.all = vec![TermData { is_computed: true, ..TermData::default() }; graph.class_count()].into();
        let mut describer = Describer { target, graph, vocabulary, evaluator: Evaluator::default(), terms };
        for id in (0..graph.class_count()).map(Id::from) {
            describer.terms.all[term(id)].formula = describer.formula(id, skeleton).unwrap_or_default();
        }
        registers.iter().for_each(|&(id, register)| describer.add_register(id, register));
        for (step, _) in skeleton.blocks.values().flat_map(|block| skeleton.steps_of(block)) {
            describer.add_origin(step, self.are_arguments_kept);
        }
        for (value, classes) in &self.values {
            let parts = classes.iter().flat_map(|&id| describer.parts(id, MAX_HALVINGS)).collect();
            describer.terms.values.insert(*value, parts);
        }
        describer.terms
    }
}

/// Keeps the terms of the registers that calls read.
pub(crate) fn note_arguments(terms: &mut Terms, code: &Code, registers: &[(Id, Virtual)]) {
    let mut classes = vec![None; code.banks.len()];
    registers.iter().for_each(|&(id, register)| classes[register.as_u32() as usize] = Some(term(id)));
    for (value, access) in code.instructions().filter(|call| call.is_call()).flat_map(|call| call.virtuals()) {
        if let (Access::ReadFrom(_), Some(term)) = (access, classes[value.as_u32() as usize]) {
            terms.passed.insert(value, term);
        }
    }
}

fn term(id: Id) -> Term {
    Term::from_u32(usize::from(id) as u32)
}

impl Describer<'_, '_, '_> {
    fn is_word_or_less(&self, id: Id) -> bool {
        let ty = self.graph.ty(id);
        ty.lanes == 1 && ty.bits <= self.terms.address_bits
    }

    fn formula(&mut self, id: Id, skeleton: &Skeleton) -> Option<Formula> {
        let (node, operations) = (self.graph.node(id), &self.vocabulary.operations);
        let keeps_low_bits = [operations.trunc, operations.anyext, operations.low].contains(&node.opcode);
        if [operations.bitcast, operations.freeze].contains(&node.opcode) || keeps_low_bits && node.ty.lanes == 1 {
            return Some(Formula::Same(term(node.operands()[0])));
        }
        if let Some(register) = node.pinned() {
            let base = if skeleton.frame.dynamic { self.target.frame_pointer } else { self.target.stack_pointer };
            return (register == base).then_some(Formula::Local(0));
        }
        if !self.is_word_or_less(id) {
            return None;
        }
        match self.graph.value(id) {
            Some(value) => value.bits()?.to_u64().map(Formula::Number),
            None if node.ty.kind == Kind::Int => self.computed(node).map(Formula::Same),
            None => None,
        }
    }

    fn add_register(&mut self, id: Id, register: Virtual) {
        let (node, data) = (self.graph.node(id), &mut self.terms.all[term(id)]);
        if data.registers.len() < MAX_REGISTERS && !data.registers.contains(&register) {
            data.registers.push(register);
        }
        if let &[base, step] = node.operands()
            && node.opcode == self.vocabulary.operations.add
            && let Some(step) = self.terms.as_number(term(step))
        {
            // The last is most likely what a loop passes to its next round.
            self.terms.all[term(base)].successor = Some((term(id), step));
        }
    }

    /// Gives the arguments of the function their formulas.
    fn add_origin(&mut self, step: &Step, are_arguments_kept: bool) {
        match *step {
            Step::Receive(ref values) => {
                for &(id, register) in values.iter().filter(|(_, register)| Some(*register) != self.target.link) {
                    self.terms.all[term(id)].formula = Formula::Received(register);
                }
            }
            Step::Incoming { value, offset, load: false } => {
                self.terms.all[term(value)].formula = Formula::Incoming(offset);
            }
            Step::Incoming { value, offset, load: true } if are_arguments_kept => {
                let address = self.terms.add(Formula::Incoming(offset));
                self.terms.all[term(value)].formula = Formula::Load(address);
            }
            _ => {}
        }
    }

    /// Takes a class apart if it is too wide for a register.
    fn parts(&mut self, id: Id, allowance: u32) -> Parts {
        let (node, operations) = (self.graph.node(id), &self.vocabulary.operations);
        let whole = Part { term: term(id), bits: node.ty.total_bits() };
        if self.is_word_or_less(id) || allowance == 0 {
            return smallvec![whole];
        }
        if let Some(number) = self.graph.value(id).and_then(|value| value.bits()?.to_u64())
            && node.ty.lanes == 1
        {
            return self.terms.constant(&[number], whole.bits);
        }
        let is_packing = node.opcode == operations.pair
            || node.opcode == operations.bitcast
            || node.opcode == operations.trunc && node.ty.lanes == 1;
        if !is_packing || !self.terms.all[whole.term].registers.is_empty() {
            return smallvec![whole];
        }
        let mut left = whole.bits;
        let mut parts: Parts = node.operands().iter().flat_map(|&half| self.parts(half, allowance - 1)).collect();
        parts.retain(|part| {
            part.bits = part.bits.min(left);
            left -= part.bits;
            part.bits > 0
        });
        parts
    }
}
