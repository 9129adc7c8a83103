//! Chooses what a rule's pattern matches: a type and flags for each node, and a value for each leaf.

use super::random::Random;
use crate::evaluate::{Evaluated, fit};
use crate::{Bits, Closed, Datum, Declared, Evaluator, Kind, Library, Origin, Rule, Test, Type, Value};

#[derive(Clone)]
pub(super) struct Sample {
    pub types: Vec<Type>,
    pub flags: Vec<u16>,
    pub leaves: Vec<Option<Datum>>,
    /// Decides the contents of memory, the bits of poison, and how much is known about each value.
    pub seed: u64,
}

pub(super) struct Sampler<'a> {
    pub library: &'a Library,
    pub rule: &'a Rule,
    pub random: Random,
}

impl Sampler<'_> {
    /// A sample with new types, if the pattern's operations accept them.
    pub fn fresh(&mut self, evaluator: &mut Evaluator) -> Evaluated<Option<Sample>> {
        let types = self.types();
        for (node, pattern) in self.rule.pattern.iter().enumerate() {
            let accepted = match &pattern.test {
                Test::Operation { opcode, operands, .. } => {
                    evaluator.accepts(self.library, *opcode, types[node], operands.iter().map(|node| types[*node]))?
                }
                _ => true,
            };
            if !accepted || pattern.kind.is_some_and(|kind| kind != types[node].kind) {
                return Ok(None);
            }
        }
        let blank = Sample { flags: vec![0; types.len()], leaves: vec![None; types.len()], types, seed: 0 };
        self.vary(&blank).map(Some)
    }

    /// A sample with the same types and most of the same constants, so that guards which held are likely to hold again.
    pub fn vary(&mut self, earlier: &Sample) -> Evaluated<Sample> {
        let mut sample = Sample { seed: self.random.number(), ..earlier.clone() };
        let mut order: Vec<usize> = (0..sample.types.len()).collect();
        order.sort_by_cached_key(|_| self.random.number());
        let mut hints = Vec::new();
        for node in order {
            let ty = sample.types[node];
            let datum = match (&self.rule.pattern[node].test, &earlier.leaves[node]) {
                (Test::Same(_), _) => continue,
                (Test::Operation { opcode, flags, .. }, _) => {
                    let count = self.library.operations[*opcode].flags.len();
                    let extra = if self.random.one_in(4) { self.random.below(1 << count) } else { 0 };
                    sample.flags[node] = flags | extra as u16;
                    continue;
                }
                (Test::Literal(atom @ Value::Atom(_)), _) => Datum::defined(ty, atom.clone()),
                (Test::Literal(number), _) => Datum::splat(ty, &fit(number.clone(), ty.bits)?, &mut Closed)?,
                (Test::Constant, Some(kept)) if !self.random.one_in(3) => kept.clone(),
                (Test::Any, Some(kept)) if self.random.one_in(4) => kept.clone(),
                _ if ty.kind == Kind::Atom => Datum::defined(ty, self.atom(node)),
                (Test::Constant, _) => Datum::splat(ty, &self.random.value(ty.element(), &hints).into(), &mut Closed)?,
                (Test::Any, _) => self.variable(node, ty, &hints),
            };
            hints.extend(datum.value.bits().map(|bits| bits.slice(0, ty.bits)));
            sample.leaves[node] = Some(datum);
        }
        Ok(sample)
    }

    fn types(&mut self) -> Vec<Type> {
        let pattern = &self.rule.pattern;
        let mut types = vec![Type::VOID; pattern.len()];
        let fixed =
            pattern.iter().filter_map(|node| if let Origin::Fixed(ty) = node.ty.element { Some(ty) } else { None });
        let mut chosen: Vec<Type> = fixed.filter(|ty| ty.bits > 1).collect();
        for (index, node) in pattern.iter().enumerate().filter(|(index, node)| node.ty.element == Origin::Node(*index))
        {
            types[index] = self.random.ty(node.kind, &chosen);
            chosen.push(types[index]);
        }
        // A node may take its type from one that takes it from another, in any order.
        for _ in 0..2 {
            for (index, node) in pattern.iter().enumerate() {
                types[index] = node.ty.resolve(|other| types[other], &[]);
            }
        }
        types
    }

    /// How the operation above a node declares it.
    fn declaration(&self, node: usize) -> Option<crate::Operand> {
        let Test::Operation { opcode, operands, .. } = &self.rule.pattern[self.rule.pattern[node].parent?].test else {
            return None;
        };
        Some(self.library.operations[*opcode].operands[operands.iter().position(|operand| *operand == node)?])
    }

    fn atom(&mut self, node: usize) -> Value {
        let members = match self.declaration(node).map(|operand| operand.ty) {
            Some(Declared::Enum(members)) => self.library.enums[members].as_slice(),
            _ => &[],
        };
        self.random.pick(members).map_or(Value::Nothing, |atom| Value::Atom(*atom))
    }

    fn variable(&mut self, node: usize, ty: Type, hints: &[Bits]) -> Datum {
        let mut datum = Datum::defined(ty, self.random.value(ty, hints).into());
        if self.random.one_in(6) && !self.declaration(node).is_some_and(|operand| operand.constant) {
            datum.poison = self.random.uniform(ty.lanes.into()).into();
        }
        datum
    }
}
