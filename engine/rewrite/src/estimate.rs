//! What the target pays for a term of IR as it is written. The term is copied into a graph of its own, with its inputs
//! in registers, and is legalised and selected there like any other. Answers are remembered.

use crate::{Builder, Detached, Dictionary, Graph, Node, RuleSet, Selection, Usage};
use egg::Id;
use rulec_dsl::{Bits, COST_UNIT, Kind, Opcode, Ordering, Type, Value};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

/// Wider terms take too long to legalise for an estimate.
const MAX_BITS: u32 = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Input(Type),
    Constant(Type, Value),
    /// Its operands are earlier parts.
    Operation(Node),
}

impl Part {
    fn number(ty: Type, number: i64) -> Part {
        Part::Constant(ty, Bits::from_signed(ty.bits, number).into())
    }
}

/// A term that belongs to no graph.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sample {
    pub parts: Vec<Part>,
    pub root: Id,
    /// Its operations are selected as they are, without being legalised.
    pub is_verbatim: bool,
}

impl Sample {
    pub fn push(&mut self, part: Part) -> Id {
        self.parts.push(part);
        (self.parts.len() - 1).into()
    }
}

#[derive(Default)]
pub(crate) struct Estimates {
    costs: Mutex<FxHashMap<Sample, Option<u32>>>,
    /// By the type, the alignment, the scale and the offset. Every access asks, and a sample takes long to build and hash.
    addressing: Mutex<FxHashMap<(Type, [i64; 3]), bool>>,
    /// By the type and the alignment.
    splits: Mutex<FxHashMap<(Type, u64), bool>>,
}

/// The lock is not held during the work, which may ask further questions.
fn remembered<K: Hash + Eq, V: Copy>(known: &Mutex<FxHashMap<K, V>>, key: K, work: impl FnOnce(&K) -> V) -> V {
    let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
    let answer = known().get(&key).copied();
    answer.unwrap_or_else(|| {
        let answer = work(&key);
        known().insert(key, answer);
        answer
    })
}

impl Graph<'_> {
    /// The term of a class, down to constants and to the classes that pass a test.
    pub(crate) fn sample(&self, root: Id, is_input: &dyn Fn(Id) -> bool) -> Sample {
        let mut sample = Sample::default();
        Sample { root: self.add_to_sample(root, is_input, &mut sample, &mut Vec::new()), ..sample }
    }

    pub(crate) fn add_to_sample(
        &self,
        id: Id,
        is_input: &dyn Fn(Id) -> bool,
        sample: &mut Sample,
        added: &mut Vec<(Id, Id)>,
    ) -> Id {
        if let Some((_, part)) = added.iter().find(|(class, _)| *class == id) {
            return *part;
        }
        let part = match self.value(id) {
            Some(value) => Part::Constant(self.ty(id), value.clone()),
            None if self.node(id).is_leaf() || is_input(id) => Part::Input(self.ty(id)),
            None => Part::Operation(self.node(id).map(|operand| self.add_to_sample(operand, is_input, sample, added))),
        };
        added.push((id, sample.push(part)));
        added[added.len() - 1].1
    }
}

impl RuleSet {
    /// What rules take for a shuffle of one vector or of two, in sixteenths of an instruction, if they compute it.
    pub fn shuffle_cost(&self, [from, to]: [Type; 2], vectors: usize, sources: &[Option<u32>]) -> Option<u32> {
        let shuffle = self.dictionary.named.shuffle?;
        let rooted = &self.operations[shuffle];
        if !self.has_lowering(shuffle) && rooted.simplifications.is_empty() && rooted.expansions.is_empty() {
            return None;
        }
        let (mut sample, (ty, mask)) = (Sample::default(), Dictionary::mask(sources.iter().copied()));
        let first = sample.push(Part::Input(from));
        let second = if vectors == 1 { first } else { sample.push(Part::Input(from)) };
        let mask = sample.push(Part::Constant(ty, mask));
        sample.root = sample.push(Part::Operation(Node::new(shuffle, to, &[first, second, mask])));
        self.estimate(sample)
    }

    /// Whether a load from `p + i * scale + offset` costs hardly more than one from `p`.
    pub fn has_indexed_load(&self, ty: Type, scale: i64, offset: i64) -> bool {
        self.load_adds(ty, ty.bytes().next_power_of_two().into(), scale, offset)
    }

    /// Whether a load from `p + offset` costs hardly more than one from `p`.
    pub fn has_offset_load(&self, ty: Type, alignment: i64, offset: i64) -> bool {
        self.load_adds(ty, alignment, 0, offset)
    }

    /// Whether a load at some alignment becomes something else, such as loads of its bytes.
    pub fn splits_load(&self, ty: Type, alignment: u64) -> bool {
        let Some(load) = self.dictionary.named.load else { return false };
        remembered(&self.estimates.splits, (ty, alignment), |_| {
            let mut graph = Graph::new(self);
            graph.trace = None;
            let operands =
                [graph.opaque(self.library.machine.address()), graph.number(Type::int(32), alignment.cast_signed())];
            let loaded = Detached::new(&mut graph).add(Node::new(load, ty, &operands));
            graph.node(loaded).opcode != load
        })
    }

    /// Whether it costs less to set just the first lane of a vector to a scalar than to set them all.
    pub fn prefers_lone_lane(&self, ty: Type, scalar: Type) -> bool {
        let named = &self.dictionary.named;
        let cost = |is_lone: bool| {
            let mut sample = Sample::default();
            let lane = sample.push(Part::Input(scalar));
            let node = if is_lone {
                let rest = sample.push(Part::Operation(Node::new(named.undefined?, ty, &[])));
                Node::new(named.set_lane?, ty, &[rest, lane, sample.push(Part::number(Type::int(32), 0))])
            } else {
                Node::new(named.splat?, ty, &[lane])
            };
            sample.root = sample.push(Part::Operation(node));
            self.estimate(sample)
        };
        cost(true).zip(cost(false)).is_some_and(|(lone, all)| lone < all)
    }

    /// Whether a load adds a scaled index and an offset to its address for at most half the cost of an instruction.
    fn load_adds(&self, ty: Type, alignment: i64, scale: i64, offset: i64) -> bool {
        let (named, address) = (&self.dictionary.named, self.library.machine.address());
        let cost = |has_terms: bool| {
            let mut sample = Sample::default();
            let mut place = sample.push(Part::Input(address));
            if has_terms && scale != 0 {
                let factors = [Part::Input(address), Part::number(address, scale)].map(|part| sample.push(part));
                let operands = [place, sample.push(Part::Operation(Node::new(named.mul?, address, &factors)))];
                place = sample.push(Part::Operation(Node::new(named.add?, address, &operands)));
            }
            if has_terms && offset != 0 {
                let operands = [place, sample.push(Part::number(address, offset))];
                place = sample.push(Part::Operation(Node::new(named.add?, address, &operands)));
            }
            let alignment = sample.push(Part::number(Type::int(32), alignment));
            sample.root = sample.push(Part::Operation(Node::new(named.load?, ty, &[place, alignment])));
            self.estimate(sample)
        };
        remembered(&self.estimates.addressing, (ty, [alignment, scale, offset]), |_| {
            cost(true).zip(cost(false)).is_some_and(|(with, without)| with <= without + COST_UNIT / 2)
        })
    }

    /// Whether rules alone compute the lower or the upper half of the product of two words.
    pub(crate) fn has_multiplier(&self) -> bool {
        let named = &self.dictionary.named;
        [named.mul, named.umulh].into_iter().flatten().any(|product| self.computes_words(product))
    }

    pub(crate) fn has_divider(&self) -> bool {
        self.dictionary.named.udiv.is_some_and(|quotient| self.computes_words(quotient))
    }

    fn computes_words(&self, opcode: Opcode) -> bool {
        let (mut sample, word) = (Sample::default(), self.library.machine.word());
        let operands = [word, word].map(|ty| sample.push(Part::Input(ty)));
        sample.root = sample.push(Part::Operation(Node::new(opcode, word, &operands)));
        self.estimate(sample).is_some()
    }

    /// In sixteenths of an instruction. `None` if rules alone do not compute it, as when it needs a library routine.
    pub(crate) fn estimate(&self, sample: Sample) -> Option<u32> {
        remembered(&self.estimates.costs, sample, |sample| self.select_alone(sample))
    }

    fn select_alone(&self, sample: &Sample) -> Option<u32> {
        let mut graph = Graph::new(self);
        graph.trace = None;
        let (mut builder, mut classes) = (Detached::new(&mut graph), Vec::<Id>::new());
        let is_held = |ty: Type| {
            ty.total_bits() <= MAX_BITS && (ty.lanes == 1 || self.home(ty).is_some()) || ty.kind == Kind::Mask
        };
        for (index, part) in sample.parts.iter().enumerate() {
            let (Part::Input(ty) | Part::Constant(ty, _) | Part::Operation(Node { ty, .. })) = *part;
            is_held(ty).then_some(())?;
            classes.push(match part {
                Part::Input(_) | Part::Constant(_, Value::Tuple(_)) => builder.input(ty)?,
                Part::Constant(_, value) => builder.graph.constant(ty, value.clone()),
                Part::Operation(node) => {
                    let node = node.map(|operand| classes[usize::from(operand)]);
                    match (sample.is_verbatim, Id::from(index) == sample.root) {
                        (true, true) => builder.add_sealed(node, Ordering::Pure),
                        (true, false) => builder.graph.add_verbatim(node),
                        (false, _) => self.add_without_pointers(&mut builder, node)?,
                    }
                }
            });
        }
        let (mut usage, mut results) = (Usage::default(), Vec::new());
        builder.open(classes[usize::from(sample.root)], &mut results)?;
        (!builder.is_stuck).then_some(())?;
        builder.placed.iter().for_each(|id| usage.define(builder.graph, *id));
        results.into_iter().for_each(|id| usage.require(id));
        Some(Selection::attempt(&mut graph, &usage).ok()??.cost(&self.library, &usage))
    }

    fn add_without_pointers(&self, builder: &mut Detached, node: Node) -> Option<Id> {
        let (named, opcode) = (&self.dictionary.named, Some(node.opcode));
        if opcode == named.ptradd {
            return Some(builder.add(Node::new(named.add?, node.ty, node.operands())));
        }
        if opcode != named.ptrtoint && opcode != named.inttoptr {
            return Some(builder.add(node));
        }
        let resize = match builder.graph.ty(node.operands()[0]).bits.cmp(&node.ty.bits) {
            std::cmp::Ordering::Equal => return Some(node.operands()[0]),
            std::cmp::Ordering::Less => named.zext?,
            std::cmp::Ordering::Greater => named.trunc?,
        };
        Some(builder.add(Node::new(resize, node.ty, node.operands())))
    }
}
