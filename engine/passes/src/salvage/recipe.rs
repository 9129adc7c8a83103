//! Spells one instruction as steps of a DWARF expression.
//!
//! A debugger computes on signed integers as wide as an address, and pushes the whole register that holds a narrow
//! value, with whatever lies above it. So a step that reads those upper bits has its operands extended first, and wider
//! integers have no recipe. On a 64-bit target, `ashr i32 %x, 2` is `%x << 32 >> 32 >> 2`.
//!
//! Extensions are masks and shifts. `DW_OP_LLVM_convert` would give a typed value, which gdb does not combine with the
//! untyped ones of other steps.

use crate::expression::{ARGUMENT, Expression, word};
use rulec_ir::{BinaryOperator, CastOperator, Function, Instruction, InstructionData, IntPredicate, Kind};
use rulec_ir::{MetadataValue, Module, Type, TypeKind, Value};
use smallvec::SmallVec;

/// What reads the result of a recipe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// The debugger, which takes as many bytes as the variable has.
    Shown,
    /// Another recipe, which expects nothing of the upper bits.
    Salvaged,
    /// Steps that the record had before, which may expect zeros there.
    Foreign,
}

/// What a step needs of an operand's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    /// Only its own.
    Low,
    Unsigned,
    Signed,
    /// They compare as signed in the way that the operand does as unsigned.
    UnsignedOrder,
}

/// How to compute a value from `base`, and from `others` that the steps name by their positions in the record.
pub struct Recipe {
    pub base: Value,
    pub steps: SmallVec<[MetadataValue; 8]>,
    pub others: SmallVec<[Value; 2]>,
}

impl Recipe {
    /// `first_other` is the position that the first further operand will have.
    pub fn new(
        module: &Module,
        function: &Function,
        deleted: Instruction,
        first_other: usize,
        used: Use,
    ) -> Option<Recipe> {
        let data = &function[deleted];
        let recipe = Recipe { base: *data.operands.first()?, steps: SmallVec::new(), others: SmallVec::new() };
        // The bits of any type can be shown as they are.
        if used == Use::Shown && matches!(data.kind, Kind::Freeze | Kind::Cast(CastOperator::BitCast)) {
            return Some(recipe);
        }
        let stack_bits = module.layout.pointer_bits(0).min(u64::BITS);
        let mut writer = Writer { module, function, recipe, first_other, stack_bits };
        let bits = writer.width(data.ty)?;
        let is_clean = writer.instruction(data)?;
        let fills_variable = bits >= 8 && bits.is_power_of_two();
        if !is_clean && (used == Use::Foreign || used == Use::Shown && !fills_variable) {
            writer.view(bits, View::Unsigned);
        }
        Some(writer.recipe)
    }
}

struct Writer<'a> {
    module: &'a Module,
    function: &'a Function,
    recipe: Recipe,
    first_other: usize,
    /// The width of the debugger's integers.
    stack_bits: u32,
}

impl Writer<'_> {
    /// The width of a scalar integer or pointer that fits on the debugger's stack.
    fn width(&self, ty: Type) -> Option<u32> {
        let bits = match self.module.pools[ty] {
            TypeKind::Int(bits) => bits,
            TypeKind::Pointer { address_space } => self.module.layout.pointer_bits(address_space),
            _ => return None,
        };
        (bits <= self.stack_bits).then_some(bits)
    }

    fn width_of(&self, value: Value) -> Option<u32> {
        self.width(self.function.value_type(&self.module.pools, value))
    }

    /// Tells whether the bits above the result are sure to be zeros.
    fn instruction(&mut self, data: &InstructionData) -> Option<bool> {
        use CastOperator::{BitCast, IntToPtr, PtrToInt, SExt, Trunc, ZExt};
        let (pools, from, to) = (&self.module.pools, self.width_of(self.recipe.base)?, self.width(data.ty)?);
        match data.kind {
            Kind::Freeze | Kind::Cast(BitCast) => Some(false),
            Kind::Cast(Trunc | ZExt | PtrToInt | IntToPtr) => {
                self.view(from.min(to), View::Unsigned);
                Some(true)
            }
            Kind::Cast(SExt) => {
                self.view(from, View::Signed);
                Some(false)
            }
            Kind::GetElementPtr { source } => {
                let offset = self.module.element_offset(source, data.operands[1..].iter().copied())?;
                for (index, size) in offset.scaled {
                    self.push(index, View::Signed)?;
                    self.with_number("DW_OP_mul", size);
                    self.step("DW_OP_plus");
                }
                self.recipe.steps.extend(Expression::offset_steps(pools, offset.constant));
                Some(false)
            }
            Kind::Binary(BinaryOperator::Add)
                if let Some(number) = data.operands[1].as_constant().and_then(|it| pools.as_i64(it)) =>
            {
                self.recipe.steps = Expression::offset_steps(pools, number);
                Some(false)
            }
            Kind::Binary(operator) => {
                let (operation, left, right) = binary(operator, from < self.stack_bits)?;
                self.view(from, left);
                self.push(data.operands[1], right)?;
                self.step(operation);
                Some(left == View::Unsigned)
            }
            Kind::ICmp(predicate) => {
                let (operation, view) = comparison(predicate);
                self.view(from, view);
                self.push(data.operands[1], view)?;
                self.step(operation);
                Some(true)
            }
            _ => None,
        }
    }

    /// Adds the steps that put a value on the stack.
    fn push(&mut self, value: Value, view: View) -> Option<()> {
        let (pools, bits) = (&self.module.pools, self.width_of(value)?);
        let (operation, number) = match value.as_constant().filter(|&constant| pools.as_int(constant).is_some()) {
            Some(constant) if view == View::Signed => ("DW_OP_consts", pools.as_i64(constant)?.cast_unsigned()),
            Some(constant) => ("DW_OP_constu", pools.as_u64(constant)? ^ self.flipped_bit(bits, view)),
            None => {
                self.recipe.others.push(value);
                (ARGUMENT, (self.first_other + self.recipe.others.len() - 1) as u64)
            }
        };
        self.recipe.steps.extend([word(pools, operation), MetadataValue::Unsigned(number)]);
        if operation == ARGUMENT {
            self.view(bits, view);
        }
        Some(())
    }

    /// Adds the steps that give the top of the stack, which has so many bits, the upper bits that a view needs.
    fn view(&mut self, bits: u32, view: View) {
        let (spare, flipped) = (u64::from(self.stack_bits - bits), self.flipped_bit(bits, view));
        match view {
            _ if flipped != 0 => self.with_number("DW_OP_xor", flipped),
            _ if spare == 0 => {}
            View::Low => {}
            View::Unsigned | View::UnsignedOrder => self.with_number("DW_OP_and", (1 << bits) - 1),
            View::Signed => {
                self.with_number("DW_OP_shl", spare);
                self.with_number("DW_OP_shra", spare);
            }
        }
    }

    /// A value that leaves no room for a zero above it gets the unsigned order by having its top bit flipped.
    fn flipped_bit(&self, bits: u32, view: View) -> u64 {
        u64::from(view == View::UnsignedOrder && bits == self.stack_bits) << (bits - 1)
    }

    fn with_number(&mut self, operation: &str, number: u64) {
        self.step("DW_OP_constu");
        self.recipe.steps.push(MetadataValue::Unsigned(number));
        self.step(operation);
    }

    fn step(&mut self, operation: &str) {
        self.recipe.steps.push(word(&self.module.pools, operation));
    }
}

/// The operation of an operator, and how it takes its two operands. DWARF's division is signed, and its remainder is not.
fn binary(operator: BinaryOperator, is_narrow: bool) -> Option<(&'static str, View, View)> {
    use View::{Low, Signed, Unsigned};
    Some(match operator {
        BinaryOperator::Add => ("DW_OP_plus", Low, Low),
        BinaryOperator::Sub => ("DW_OP_minus", Low, Low),
        BinaryOperator::Mul => ("DW_OP_mul", Low, Low),
        BinaryOperator::SDiv => ("DW_OP_div", Signed, Signed),
        BinaryOperator::UDiv if is_narrow => ("DW_OP_div", Unsigned, Unsigned),
        BinaryOperator::URem => ("DW_OP_mod", Unsigned, Unsigned),
        BinaryOperator::And => ("DW_OP_and", Low, Low),
        BinaryOperator::Or => ("DW_OP_or", Low, Low),
        BinaryOperator::Xor => ("DW_OP_xor", Low, Low),
        BinaryOperator::Shl => ("DW_OP_shl", Low, Unsigned),
        BinaryOperator::LShr => ("DW_OP_shr", Unsigned, Unsigned),
        BinaryOperator::AShr => ("DW_OP_shra", Signed, Unsigned),
        _ => return None,
    })
}

/// The operation of a comparison, and how it takes its operands.
fn comparison(predicate: IntPredicate) -> (&'static str, View) {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let operation = match predicate {
        Eq => "DW_OP_eq",
        Ne => "DW_OP_ne",
        Ugt | Sgt => "DW_OP_gt",
        Uge | Sge => "DW_OP_ge",
        Ult | Slt => "DW_OP_lt",
        Ule | Sle => "DW_OP_le",
    };
    let view = match predicate {
        Eq | Ne => View::Unsigned,
        Sgt | Sge | Slt | Sle => View::Signed,
        Ugt | Uge | Ult | Ule => View::UnsignedOrder,
    };
    (operation, view)
}
