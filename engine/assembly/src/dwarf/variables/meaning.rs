//! Turns each binding into terms, by running its `DIExpression` on them.
//!
//! LLVM spells a deleted instruction as the DWARF operation of that name, although a debugger computes at the width of
//! an address, and with signs. So each entry of the stack remembers the width of the value that it came from, and is
//! extended before an operation that reads the bits above. An expression that has seen to those itself is taken as it
//! is. Where an operation may stand for a signed or an unsigned one and nothing tells which, the variable is left out.

use super::assignments::{Assignments, Binding, BindingData, Reading, UNSIZED};
use cranelift_entity::PrimaryMap;
use rulec_ir::{CastOperator, Constant, ConstantKind, Function, Instruction, IntPredicate, Kind, Metadata};
use rulec_ir::{MetadataValue, Value};
use rulec_machine::Local;
use rulec_machine::debug::{Formula, Operator, Part, Parts, Term, Terms};
use rulec_machine::module::{Context, is_elsewhere};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The widest constant that is described, in bits.
const MAX_CONSTANT_BITS: u64 = 512;

pub struct Meanings {
    pub terms: Terms,
    /// From the first bit of each binding. They may end before or after its last.
    pub parts: PrimaryMap<Binding, Parts>,
}

/// An entry of the stack.
#[derive(Clone, Copy)]
struct Operand {
    term: Term,
    /// Those above are arbitrary.
    bits: u32,
    /// Whether it is signed, if the expression has said so or has put it in a form in which that does not matter.
    is_signed: Option<bool>,
}

struct Interpreter<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    locals: FxHashMap<Instruction, Local>,
    terms: Terms,
    /// Of an address.
    width: u32,
}

impl Meanings {
    pub fn new(context: &Context, function: &Function, locals: &[Local], terms: Terms, all: &Assignments) -> Meanings {
        let locals = locals.iter().map(|local| (local.alloca, *local)).collect();
        let mut interpreter = Interpreter { context, function, locals, width: terms.address_bits, terms };
        let parts = all.bindings.values().map(|binding| interpreter.binding(binding).unwrap_or_default()).collect();
        Meanings { terms: interpreter.terms, parts }
    }
}

impl Interpreter<'_> {
    fn binding(&mut self, binding: &BindingData) -> Option<Parts> {
        let size = binding.bits.end - binding.bits.start;
        let address = match binding.reading {
            Reading::Home(offset) => {
                let base = self.operand(binding.values[0])?.term;
                self.terms.offset(base, offset.cast_unsigned())
            }
            Reading::Address(expression) => self.run(&self.steps(expression), &binding.values)?.term,
            Reading::Value(expression) => match &self.steps(expression)[..] {
                [] => return self.shown(*binding.values.first()?, size),
                [only] if self.is(*only, "stack_value") => return self.shown(*binding.values.first()?, size),
                [steps @ .., last] if self.is(*last, "stack_value") => return self.computed(steps, binding),
                [steps @ .., last] if self.is(*last, "deref") => self.run(steps, &binding.values)?.term,
                [first, _] if self.is(*first, "LLVM_arg") => return self.shown(*binding.values.first()?, size),
                steps => self.run(steps, &binding.values)?.term,
            },
        };
        let bits = if binding.bits.end == UNSIZED { u32::MAX } else { size.try_into().ok()? };
        Some(smallvec![Part { term: self.terms.add(Formula::Load(address)), bits }])
    }

    /// The words and numbers of an expression, without its fragment.
    fn steps(&self, expression: Metadata) -> SmallVec<[MetadataValue; 8]> {
        let pools = &self.context.module.pools;
        let count = pools[expression].fields.len() - pools.expression_fragment(expression).map_or(0, |_| 3);
        pools[expression].values().take(count).collect()
    }

    fn word(&self, step: MetadataValue) -> Option<&[u8]> {
        let MetadataValue::Word(word) = step else { return None };
        Some(&self.context.module.pools[word])
    }

    fn is(&self, step: MetadataValue, name: &str) -> bool {
        self.word(step).and_then(|word| word.strip_prefix(b"DW_OP_")) == Some(name.as_bytes())
    }

    fn shown(&mut self, value: Value, size: u64) -> Option<Parts> {
        let mut parts = self.parts(value)?;
        // An `i1` stands for a whole `bool`.
        if let [part @ Part { bits: 1, .. }] = &mut parts[..]
            && size > 1
        {
            *part = Part { term: self.terms.extend(part.term, 1, false), bits: self.width };
        }
        Some(parts)
    }

    /// The last step may convert to a type that is wider than the stack.
    fn computed(&mut self, steps: &[MetadataValue], binding: &BindingData) -> Option<Parts> {
        if let [rest @ .., convert, MetadataValue::Unsigned(bits), _] = steps
            && self.is(*convert, "LLVM_convert")
            && *bits == 2 * u64::from(self.width)
        {
            let narrow = self.run(rest, &binding.values)?;
            let low = self.terms.extend(narrow.term, narrow.bits, narrow.is_signed?);
            let high = match narrow.is_signed? {
                true => self.terms.with_number(Operator::ShiftRightSigned, low, (self.width - 1).into()),
                false => self.terms.number(0),
            };
            return Some([low, high].map(|term| Part { term, bits: self.width }).into());
        }
        let Operand { term, bits, .. } = self.run(steps, &binding.values)?;
        let part = Part { term: self.terms.extend(term, if bits == 1 { 1 } else { self.width }, false), bits };
        Some(smallvec![if bits == 1 { Part { bits: self.width, ..part } } else { part }])
    }

    fn parts(&mut self, value: Value) -> Option<Parts> {
        if let Some(constant) = value.as_constant() {
            return self.constant(constant);
        }
        let Some(&Local { offset, rounding, .. }) = value.as_instruction().and_then(|own| self.locals.get(&own)) else {
            return self.terms.values.get(&value).cloned();
        };
        let term = self.terms.add(Formula::Local(offset));
        let term =
            rounding.map_or(term, |to| self.terms.with_number(Operator::And, term, u64::from(to).wrapping_neg()));
        Some(smallvec![Part { term, bits: self.width }])
    }

    /// A symbol that another file defines is left out, since naming it would change what is linked.
    fn constant(&mut self, constant: Constant) -> Option<Parts> {
        let (module, pools) = (self.context.module, &self.context.module.pools);
        let term = match &pools[constant].kind {
            &ConstantKind::Global(global) => {
                let data = &module.globals[global];
                let is_known = !is_elsewhere(data) && data.thread_local.is_none() && self.context.is_local(global);
                is_known.then(|| self.terms.add(Formula::Address(global)))?
            }
            ConstantKind::Expression(expression) => {
                let (&first, indices) = expression.operands.split_first()?;
                let base = self.operand(first.into()).filter(|base| base.bits == self.width)?.term;
                let offset = match expression.kind {
                    Kind::Cast(CastOperator::IntToPtr) => 0,
                    Kind::GetElementPtr { source } => {
                        let offset = module.element_offset(source, indices.iter().map(|&index| index.into()))?;
                        offset.scaled.is_empty().then_some(offset.constant)?
                    }
                    _ => return None,
                };
                self.terms.offset(base, offset.cast_unsigned())
            }
            _ => {
                let (words, ty) = (pools.to_bits(constant)?.to_u64_digits(), pools[constant].ty);
                let bits = pools.has_known_size(ty).then(|| module.layout.size_in_bits(pools, ty))?;
                return (bits <= MAX_CONSTANT_BITS).then(|| self.terms.constant(&words, bits as u32));
            }
        };
        Some(smallvec![Part { term, bits: self.width }])
    }

    fn operand(&mut self, value: Value) -> Option<Operand> {
        let pools = &self.context.module.pools;
        let ty = self.function.value_type(pools, value);
        match self.parts(value)?[..] {
            [Part { term, bits }] if bits <= self.width && pools.scalar_type(ty) == ty => {
                Some(Operand { term, bits, is_signed: None })
            }
            _ => None,
        }
    }

    fn run(&mut self, steps: &[MetadataValue], values: &[Value]) -> Option<Operand> {
        let (pools, mut stack) = (&self.context.module.pools, SmallVec::<[Operand; 4]>::new());
        if let (&[only], false) = (values, steps.iter().any(|&step| self.is(step, "LLVM_arg"))) {
            stack.push(self.operand(only)?);
        }
        let mut steps = steps.iter().copied();
        while let Some(step) = steps.next() {
            let MetadataValue::Word(word) = step else { return None };
            let mut number = || match steps.next()? {
                MetadataValue::Negative(number) => Some(number.cast_unsigned()),
                number => number.as_unsigned(),
            };
            let result = match pools[word].strip_prefix(b"DW_OP_")? {
                b"LLVM_arg" => self.operand(*values.get(usize::try_from(number()?).ok()?)?)?,
                name @ (b"constu" | b"consts") => self.literal(number()?, name == b"consts"),
                name @ (b"lit0" | b"lit1") => self.literal((name == b"lit1").into(), false),
                b"plus_uconst" => {
                    let offset = self.literal(number()?, false);
                    self.binary(b"plus", stack.pop()?, offset)?
                }
                b"not" => {
                    let ones = self.literal(u64::MAX, false);
                    self.binary(b"xor", stack.pop()?, ones)?
                }
                b"deref" => self.load(stack.pop()?, self.width.into())?,
                b"deref_size" => self.load(stack.pop()?, number()?.checked_mul(8)?)?,
                b"dup" => *stack.last()?,
                b"over" => stack[stack.len().checked_sub(2)?],
                b"swap" => stack.remove(stack.len().checked_sub(2)?),
                b"LLVM_convert" => {
                    let bits = u32::try_from(number()?).ok().filter(|bits| (1..=self.width).contains(bits))?;
                    let is_signed = self.word(steps.next()?)?.starts_with(b"DW_ATE_signed");
                    let old = stack.pop()?;
                    let term = match bits > old.bits {
                        true => self.terms.extend(old.term, old.bits, old.is_signed?),
                        false => old.term,
                    };
                    Operand { term, bits, is_signed: Some(is_signed) }
                }
                name => {
                    let (right, left) = (stack.pop()?, stack.pop()?);
                    self.binary(name, left, right)?
                }
            };
            stack.push(result);
        }
        stack.pop()
    }

    fn literal(&mut self, number: u64, is_signed: bool) -> Operand {
        Operand { term: self.terms.number(number), bits: self.width, is_signed: Some(is_signed) }
    }

    fn load(&mut self, address: Operand, bits: u64) -> Option<Operand> {
        let bits = u32::try_from(bits).ok().filter(|&bits| bits <= self.width)?;
        let loaded = self.terms.add(Formula::Load(address.term));
        Some(Operand { term: self.terms.extend(loaded, bits, false), bits: self.width, is_signed: None })
    }

    fn binary(&mut self, name: &[u8], left: Operand, right: Operand) -> Option<Operand> {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let (width, number) = (self.width, self.terms.as_number(right.term));
        let bits = left.bits.min(right.bits);
        // Only the expression's own masks and shifts make an entry that is as wide as the stack, and is signed.
        let [is_prepared, is_right_prepared] =
            [left, right].map(|own| own.bits == width && own.is_signed == Some(true));
        let are_prepared = is_prepared && (is_right_prepared || number.is_some());
        let (operator, extensions) = match name {
            b"plus" => (Operator::Add, [None, None]),
            b"minus" => (Operator::Subtract, [None, None]),
            b"mul" => (Operator::Multiply, [None, None]),
            b"and" => (Operator::And, [None, None]),
            b"or" => (Operator::Or, [None, None]),
            b"xor" => (Operator::Xor, [None, None]),
            b"shl" => (Operator::ShiftLeft, [None, Some(false)]),
            b"shr" => (Operator::ShiftRight, [Some(false), Some(false)]),
            b"shra" => (Operator::ShiftRightSigned, [Some(true), Some(false)]),
            b"div" => (Operator::Divide, [Some(true), Some(true)]),
            b"mod" if are_prepared => (Operator::Remainder, [None, Some(false)]),
            _ => {
                let names = [&b"eq"[..], b"ne", b"lt", b"le", b"gt", b"ge"];
                let position = names.iter().position(|own| *own == name)?;
                // The operation that pushed a constant tells which order is meant.
                let is_signed = position < 2 || are_prepared || number.and(right.is_signed)?;
                let predicates = if is_signed { [Eq, Ne, Slt, Sle, Sgt, Sge] } else { [Eq, Ne, Ult, Ule, Ugt, Uge] };
                let term = self.terms.compare(predicates[position], [left.term, right.term], bits);
                return Some(Operand { term, bits: width, is_signed: None });
            }
        };
        let [first, second] = [(left, extensions[0]), (right, extensions[1])].map(|(own, is_signed)| {
            is_signed.map_or(own.term, |is_signed| self.terms.extend(own.term, own.bits, is_signed))
        });
        let prepares = number.is_some_and(|number| match operator {
            Operator::And => number.checked_shr(left.bits).unwrap_or(0) == 0 && number >> (width - 1) == 0,
            Operator::ShiftLeft => is_prepared || number.saturating_add(left.bits.into()) == width.into(),
            Operator::ShiftRightSigned => is_prepared,
            Operator::Xor => left.bits == width && number == 1 << (width - 1),
            _ => false,
        });
        let (bits, is_signed) = if prepares { (width, Some(true)) } else { (bits, None) };
        Some(Operand { term: self.terms.binary(operator, first, second), bits, is_signed })
    }
}
