//! Keeps rewriting right in a function whose `denormal-fp-math` is not `ieee`.
//!
//! The meanings of operations, and so the proofs of rules, are those of IEEE 754. Where the machine may take subnormal
//! floats for zeros, arithmetic is therefore folded only if it meets none, and a rule that matches or builds such
//! arithmetic applies only if the target could not do without it.

use crate::matcher::Match;
use crate::{Graph, Node};
use rulec_dsl::{Kind, Opcode, Term, Type, Value};
use rulec_ir::{Function, Module};

/// The lanewise operations that only move or inspect the bits of a float, whatever the mode is.
const ON_BITS: [&str; 7] = ["bitcast", "copysign", "fabs", "fneg", "freeze", "is_fpclass", "select"];

/// The floats whose subnormal values may count as zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Subnormals {
    flush_singles: bool,
    flush_others: bool,
}

impl Subnormals {
    pub fn of(module: &Module, function: &Function) -> Subnormals {
        let attributes = module.globals[function.global].as_function().map(|header| header.attributes.function);
        let flushes = |name| {
            let mode = module.pools.string_attribute(attributes?, name)?;
            Some(mode.split(|&byte| byte == b',').any(|part| !matches!(part, b"ieee" | b"")))
        };
        let flush_others = flushes("denormal-fp-math").unwrap_or(false);
        Subnormals { flush_singles: flushes("denormal-fp-math-f32").unwrap_or(flush_others), flush_others }
    }

    fn are_kept(self) -> bool {
        self == Subnormals::default()
    }

    pub(crate) fn may_flush(self, ty: Type) -> bool {
        ty.kind == Kind::Float && if ty.bits == 32 { self.flush_singles } else { self.flush_others }
    }
}

impl Graph<'_> {
    fn is_arithmetic(&self, opcode: Opcode) -> bool {
        let operation = &self.rules.library.operations[opcode];
        (operation.lanewise || operation.fast_math) && !ON_BITS.contains(&operation.name.as_str())
    }

    /// Whether the machine may compute another result from a node's constant operands than IEEE 754 does.
    pub(crate) fn may_flush(&self, node: &Node, result: &Value) -> bool {
        let operands = node.operands().iter().filter_map(|&operand| Some((self.ty(operand), self.value(operand)?)));
        let mut values = operands.chain([(node.ty, result)]);
        values.any(|(ty, value)| self.subnormals.may_flush(ty) && is_subnormal(value))
            && self.is_arithmetic(node.opcode)
    }

    /// Whether a match may be used, although its rule is proved only for floats that keep their subnormal values.
    pub(crate) fn suits_subnormals(&self, found: &Match) -> bool {
        if self.subnormals.are_kept() {
            return true;
        }
        let library = &self.rules.library;
        let rule = &library.rules[found.rule];
        if !rule.is_rewrite() {
            return true;
        }
        let built = rule.terms.iter().filter_map(|term| match term {
            Term::Constant { ty, .. } | Term::Operation { ty, .. } => {
                Some(ty.resolve(|node| self.ty(found.classes[node]), &found.locals))
            }
            _ => None,
        });
        let mut types = found.classes.iter().map(|&class| self.ty(class)).chain(built);
        let mut operations = rule.matched_operations().chain(rule.built_operations());
        !(types.any(|ty| self.subnormals.may_flush(ty)) && operations.any(|opcode| self.is_arithmetic(opcode)))
    }
}

fn is_subnormal(value: &Value) -> bool {
    if let Value::Tuple(lanes) = value {
        return lanes.iter().any(is_subnormal);
    }
    let Some(bits) = value.bits() else { return false };
    let exponent = match bits.width() {
        16 => 5,
        32 => 8,
        64 => 11,
        _ => 15,
    };
    let size = bits.slice(0, bits.width() - 1);
    !size.is_zero() && size.leading_zeros() >= exponent
}
