//! Values that are linear in a loop's counter. All arithmetic is at the width of an address, and wraps.

use rulec_ir::{BinaryOperator, Block, Flags, Function, Instruction, Kind, Loop, Loops, Module, Type, TypeKind, Value};
use smallvec::SmallVec;

/// The most instructions that are looked through for one value.
const MAX_STEPS: u32 = 16;

/// `counter * scale + terms + constant`, where the loop does not change the terms.
#[derive(Clone, Default)]
pub struct Linear {
    pub counter: Option<Instruction>,
    pub scale: i64,
    /// Each with its factor.
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub constant: i64,
    /// Two values of the counter may give one value, although neither is poison.
    pub may_wrap: bool,
}

impl Linear {
    pub fn invariant(value: Value) -> Linear {
        Linear { terms: [(value, 1)][..].into(), ..Linear::default() }
    }

    /// Adds a multiple of another. `None` if their counters differ.
    pub fn plus(mut self, other: &Linear, factor: i64) -> Option<Linear> {
        if self.counter.zip(other.counter).is_some_and(|(own, other)| own != other) {
            return None;
        }
        self.may_wrap |= other.may_wrap || self.counter.is_some() && other.counter.is_some();
        self.counter = self.counter.or(other.counter);
        self.scale = self.scale.wrapping_add(other.scale.wrapping_mul(factor));
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(value, own) in &other.terms {
            match self.terms.iter_mut().find(|(known, _)| *known == value) {
                Some((_, total)) => *total = total.wrapping_add(own.wrapping_mul(factor)),
                None => self.terms.push((value, own.wrapping_mul(factor))),
            }
        }
        self.terms.retain(|(_, factor)| *factor != 0);
        Some(self)
    }

    /// Whether two values differ only by a constant.
    pub fn is_parallel_to(&self, other: &Linear) -> bool {
        (self.counter, self.scale, &self.terms) == (other.counter, other.scale, &other.terms)
    }
}

/// One loop of a function.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub loops: &'a Loops<Block>,
    pub homes: &'a cranelift_entity::SecondaryMap<Instruction, Block>,
    pub id: Loop,
}

impl Scope<'_> {
    pub fn linear(&self, value: Value) -> Option<Linear> {
        self.follow(value, &mut 0)
    }

    fn is_address_wide(&self, ty: Type) -> bool {
        let pools = &self.module.pools;
        matches!(pools[ty], TypeKind::Pointer { address_space: 0 })
            || pools.int_width(ty) == Some(self.module.layout.pointer_bits(0))
    }

    fn number(&self, value: Value) -> Option<i64> {
        self.module.pools.as_i64(value.as_constant()?)
    }

    /// Every phi of the header counts as a counter here.
    fn follow(&self, value: Value, steps: &mut u32) -> Option<Linear> {
        *steps += 1;
        if *steps > MAX_STEPS || !self.is_address_wide(self.function.value_type(&self.module.pools, value)) {
            return None;
        }
        let Some(instruction) = value.as_instruction().filter(|&own| self.loops.contains(self.id, self.homes[own]))
        else {
            let number = self.number(value).map(|constant| Linear { constant, ..Linear::default() });
            return Some(number.unwrap_or_else(|| Linear::invariant(value)));
        };
        let data = &self.function[instruction];
        let (sum, operand, factor) = match (data.kind, &data.operands[..]) {
            (Kind::Phi, _) if self.homes[instruction] == self.loops.header(self.id) => {
                return Some(Linear { counter: Some(instruction), scale: 1, ..Linear::default() });
            }
            (Kind::Binary(operator), &[left, right]) => match operator {
                BinaryOperator::Add => (self.follow(left, steps)?, right, 1),
                BinaryOperator::Or if data.flags.contains(Flags::DISJOINT) => (self.follow(left, steps)?, right, 1),
                BinaryOperator::Sub => (self.follow(left, steps)?, right, -1),
                BinaryOperator::Xor if self.number(right) == Some(-1) => {
                    (Linear { constant: -1, ..Linear::default() }, left, -1)
                }
                BinaryOperator::Mul => (Linear::default(), left, self.number(right)?),
                BinaryOperator::Shl => {
                    (Linear::default(), left, 1i64.checked_shl(self.number(right)?.try_into().ok()?)?)
                }
                _ => return None,
            },
            (Kind::GetElementPtr { source }, [base, indices @ ..]) => {
                let offset = self.module.element_offset(source, indices.iter().copied())?;
                let mut sum = self.follow(*base, steps)?;
                sum.constant = sum.constant.wrapping_add(offset.constant);
                return offset.scaled.iter().try_fold(sum, |sum, &(index, size)| {
                    let index = self.multiplicand(
                        index,
                        size.cast_signed(),
                        data.flags.intersects(Flags::INBOUNDS | Flags::NUSW),
                        steps,
                    )?;
                    sum.plus(&index, size.cast_signed())
                });
            }
            _ => return None,
        };
        sum.plus(&self.multiplicand(operand, factor, data.flags.contains(Flags::NSW), steps)?, factor)
    }

    /// `checked` says that a product that overflows is poison.
    fn multiplicand(&self, value: Value, factor: i64, checked: bool, steps: &mut u32) -> Option<Linear> {
        let mut linear = self.follow(value, steps)?;
        linear.may_wrap |= linear.counter.is_some() && factor % 2 == 0 && !checked;
        Some(linear)
    }
}
