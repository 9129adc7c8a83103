//! Turns what surrounds a value into terms that facts can match, so that the engine needs to know no property.
//!
//! A *witness* is a term that has the value, and says more about it than its own node does:
//!
//! | The context | The witness |
//! |---|---|
//! | `range(i32 0, 100) %x` | `given(x, icmp(ule, x, 99))` and the like |
//! | A branch or an `assume` on `c` | `given(x, c)`, for each `x` that `c` tests |
//! | A `switch` on `x` | The same as for a range from the least case of a block to the greatest |
//! | `phi [%a, …], [%b, …]` | `select(_, a, b)` |
//!
//! Witnesses are never rewritten or computed. An input of a phi that comes later in the function is read from the IR.

use crate::node::Leaf;
use crate::{Dictionary, Graph, Node, Operand, Reader};
use egg::Id;
use rulec_dsl::{Bits, Ordering, Primitive, Type};
use rulec_ir::{self as ir, AttributeValue, IntPredicate, Kind};
use smallvec::SmallVec;

/// A phi with more inputs is not described.
const MAX_INPUTS: usize = 8;
/// How many operations deep an input is read that has no class yet.
const MAX_DEPTH: u32 = 2;

#[derive(Clone, Copy)]
pub struct Witness {
    pub subject: Id,
    pub(crate) term: Id,
}

/// The class that a value has already, if any.
type Classes<'a> = &'a dyn Fn(ir::Value) -> Option<Id>;

impl Graph<'_> {
    /// Notes what attributes, metadata or the inputs of a phi say about a value whose class is all its own.
    pub fn describe_value(&mut self, id: Id, reader: Reader, value: ir::Value, classes: Classes) {
        let (module, pools) = (reader.module, &reader.module.pools);
        let (attributes, attachments) = match value {
            ir::Value::Argument(argument) => {
                let header = module.globals[reader.function.global].as_function();
                (header.map(|header| header.attributes.parameter(argument.as_u32() as usize)), ir::Attachments::EMPTY)
            }
            ir::Value::Instruction(instruction) => match &reader.function[instruction] {
                data if data.is_phi() => {
                    return self.describe_phi(id, reader, instruction, classes).unwrap_or(());
                }
                data => (data.kind.as_call().map(|call| pools[call].attributes.result), data.attachments),
            },
            ir::Value::Constant(_) => return,
        };
        let (attributes, ty) = (attributes.unwrap_or_default(), self.ty(id));
        if attributes == ir::AttributeSet::EMPTY && attachments == ir::Attachments::EMPTY {
            return;
        }
        if pools.has_attribute(attributes, "noundef") || pools.attachment(attachments, "noundef").is_some() {
            self.description(id).is_defined = true;
        }
        if let Some(AttributeValue::Arguments(text)) = pools.attribute(attributes, "range") {
            Dictionary::range(&pools.text(text), ty.bits).and_then(|bounds| self.describe_range(id, bounds));
        }
        // Several ranges are in order, so they lie between the start of the first and the end of the last.
        if let Some(ranges) = pools.value_ranges(attachments)
            && let Some(((low, _), (_, high))) = ranges.first().zip(ranges.last())
            && let [Some(low), Some(high)] = [low, high].map(|bound| Dictionary::bits(pools, *bound))
            && low.width() == ty.bits
            && (ranges.len() == 1
                || low.binary(Primitive::SignedLess, &high).to_u64() == Some(1) && is_ascending(pools, &ranges))
        {
            self.describe_range(id, [low, high]);
        }
    }

    fn describe_range(&mut self, id: Id, [start, end]: [Bits; 2]) -> Option<()> {
        use IntPredicate::{Sge, Sle, Uge, Ule};
        let high = Some(end.binary(Primitive::Subtract, &Bits::new(end.width(), 1))).filter(|_| start != end)?;
        let holds = |less| high.binary(less, &start).is_zero();
        let [at_least, at_most] = match [Primitive::UnsignedLess, Primitive::SignedLess].map(holds) {
            [true, _] => [Uge, Ule],
            [_, true] => [Sge, Sle],
            _ => return None,
        };
        let both = [(at_least, start.clone()), (at_most, high)].map(|(predicate, bound)| {
            let bound = self.constant(self.ty(id), bound.into());
            self.comparison(predicate, [id, bound])
        });
        let mut witnesses = vec![self.given(id, both[0]?)?.term, self.given(id, both[1]?)?.term];
        // Neither signed bound alone limits the bits, so the two also go together, as a distance from the lower.
        if at_least == Sge {
            let [offset, size] = [
                Bits::new(end.width(), 0).binary(Primitive::Subtract, &start),
                end.binary(Primitive::Subtract, &start),
            ]
            .map(|bits| self.constant(self.ty(id), bits.into()));
            let distance = self.add_verbatim(Node::new(self.rules.dictionary.named.add?, self.ty(id), &[id, offset]));
            let within = self.comparison(IntPredicate::Ult, [distance, size])?;
            witnesses.push(self.given(id, within)?.term);
        }
        self.description(id).witnesses.extend(witnesses);
        Some(())
    }

    fn comparison(&mut self, predicate: IntPredicate, [left, right]: [Id; 2]) -> Option<Id> {
        let dictionary = &self.rules.dictionary;
        let predicate = self.constant(Type::ATOM, dictionary.predicate(Kind::ICmp(predicate))?);
        let ty = Type { lanes: self.ty(left).lanes, ..Type::BOOL };
        Some(self.add_verbatim(Node::new(dictionary.named.icmp?, ty, &[predicate, left, right])))
    }

    fn given(&mut self, subject: Id, condition: Id) -> Option<Witness> {
        let node = Node::new(self.rules.dictionary.named.given?, self.ty(subject), &[subject, condition]);
        Some(Witness { subject, term: self.add_verbatim(node) })
    }

    /// What holds where a comparison has some truth: about its operands, and about theirs. Each is told with its own side
    /// first, so `y <u x` is `x >u y` to `x`.
    pub fn witnesses(&mut self, condition: Id, truth: bool) -> SmallVec<[Witness; 4]> {
        let (node, mut witnesses) = (*self.node(condition), SmallVec::new());
        let &[predicate, left, right] = node.operands() else { return witnesses };
        let Some(Kind::ICmp(predicate)) = self.rules.dictionary.kind(node.opcode, self.value(predicate)) else {
            return witnesses;
        };
        let predicate = if truth { predicate } else { predicate.inverse() };
        for (predicate, [side, other]) in [(predicate, [left, right]), (mirrored(predicate), [right, left])] {
            if self.value(side).is_some() || self.ty(side).lanes > 1 {
                continue;
            }
            let is_as_written = truth && side == left;
            let Some(stated) = is_as_written.then_some(condition).or_else(|| self.comparison(predicate, [side, other]))
            else {
                continue;
            };
            witnesses.extend(self.given(side, stated));
            if let &[inner, constant] = self.node(side).operands()
                && self.value(constant).is_some()
                && self.value(inner).is_none()
                && self.ty(inner).lanes == 1
                && !self.is_ordered(side)
            {
                witnesses.extend(self.given(inner, stated));
            }
        }
        witnesses
    }

    /// What holds where a value is one of some constants.
    pub fn witnesses_among(&mut self, id: Id, cases: &[Bits]) -> SmallVec<[Witness; 4]> {
        let is_less = |first: &Bits, second: &Bits| !first.binary(Primitive::UnsignedLess, second).is_zero();
        let least = cases.iter().reduce(|least, case| if is_less(case, least) { case } else { least });
        let most = cases.iter().reduce(|most, case| if is_less(most, case) { case } else { most });
        let bounds = match least.zip(most).filter(|_| self.value(id).is_none()) {
            Some((least, most)) if least == most => vec![(IntPredicate::Eq, least)],
            Some((least, most)) => vec![(IntPredicate::Uge, least), (IntPredicate::Ule, most)],
            None => Vec::new(),
        };
        let witness = |(predicate, bound): (IntPredicate, &Bits)| {
            let bound = self.constant(self.ty(id), bound.clone().into());
            let condition = self.comparison(predicate, [id, bound])?;
            self.given(id, condition)
        };
        bounds.into_iter().filter_map(witness).collect()
    }

    fn describe_phi(&mut self, id: Id, reader: Reader, phi: ir::Instruction, classes: Classes) -> Option<()> {
        let (data, ty) = (&reader.function[phi], self.ty(id));
        if data.operands.len() > MAX_INPUTS || ty.lanes > 1 || reader.module.pools.int_width(data.ty) != Some(ty.bits) {
            return None;
        }
        let mut inputs = SmallVec::<[Id; 4]>::new();
        for &value in data.operands.iter().filter(|&&value| value != phi.into()) {
            let input = self.read_ahead(reader, value, &|value| classes(value).filter(|_| value != phi.into()), 0)?;
            let says_nothing = self.node(input).is(Leaf::Opaque) && !self.class(input).is_described;
            inputs.push(Some(input).filter(|input| !says_nothing && self.ty(*input) == ty)?);
        }
        let (select, edge) = (self.rules.dictionary.named.select?, self.opaque(Type::BOOL));
        self.description(edge).is_defined = true;
        // A balanced tree keeps the inputs within the depth at which facts are looked for.
        while inputs.len() > 1 {
            let either = |pair: &[Id]| match *pair {
                [first, second] => self.add_verbatim(Node::new(select, ty, &[edge, first, second])),
                _ => pair[0],
            };
            inputs = inputs.chunks(2).map(either).collect();
        }
        self.description(id).witnesses.extend(inputs);
        Some(())
    }

    /// The class of a value, or else a term for it. `None` if nothing can be said of it.
    fn read_ahead(&mut self, reader: Reader, value: ir::Value, classes: Classes, depth: u32) -> Option<Id> {
        let ty = reader.ty(reader.type_of(value))?;
        if let Some(constant) = value.as_constant() {
            return Some(self.constant(ty, Dictionary::bits(&reader.module.pools, constant)?.into()));
        }
        if let Some(class) = classes(value).filter(|class| self.ty(*class) == ty) {
            return Some(class);
        }
        let reading = reader.read(&reader.function[value.as_instruction().filter(|_| depth < MAX_DEPTH)?]).ok()?;
        if self.rules.library.operations[reading.opcode].ordering > Ordering::Trapping || reading.ty != ty {
            return None;
        }
        let mut operands = SmallVec::<[Id; 4]>::new();
        for operand in reading.operands {
            operands.push(match operand {
                Operand::Constant(ty, value) => self.constant(ty, value),
                Operand::Value(value) => match self.read_ahead(reader, value, classes, depth + 1) {
                    Some(class) => class,
                    None => self.opaque(reader.ty(reader.type_of(value))?),
                },
                _ => return None,
            });
        }
        Some(self.add_verbatim(Node::new(reading.opcode, reading.ty, &operands).with_flags(reading.flags)))
    }
}

/// The predicate for exchanged operands.
fn mirrored(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let pairs = [[Ult, Ugt], [Ule, Uge], [Slt, Sgt], [Sle, Sge]];
    let pair = pairs.into_iter().find(|pair| pair.contains(&predicate));
    pair.map_or(predicate, |[less, greater]| if predicate == less { greater } else { less })
}

/// Whether no range wraps around as signed numbers do.
fn is_ascending(pools: &ir::Pools, ranges: &[(ir::Constant, ir::Constant)]) -> bool {
    ranges.iter().flat_map(|(low, high)| [low, high]).map(|bound| pools.as_signed(*bound)).is_sorted()
}
