//! Where each rule is tried, and which rules are tried nowhere.

use crate::index::{simplifies, window_pays, window_unties};
use crate::{RuleSet, Spelling};
use rulec_dsl::{Opcode, Ordering, Origin, Role, Rule, Test, Type};
use rulec_ir::{CastOperator, Kind};

impl RuleSet {
    /// The first operation of a rule that LLVM IR does not have.
    pub fn unspelled(&self, rule: &Rule) -> Option<Opcode> {
        rule.matched_operations()
            .chain(rule.built_operations())
            .find(|opcode| self.dictionary.spelling(*opcode).is_none())
    }

    /// Whether a rule is tried only on IR as it is written. Later, `get_lane` may be wider than the lane that it gives, so
    /// it no longer stands for `extractelement`.
    pub fn is_written_only(&self, rule: &Rule) -> bool {
        let mut operations = rule.matched_operations().chain(rule.built_operations());
        rule.needs_written_ir(&self.library)
            || rule.is_rewrite() && operations.any(|opcode| self.dictionary.at_constant_index(opcode).is_some())
    }

    /// The type of a load below the root of a pattern, if it is an integer that is widened before its user is matched.
    fn narrow_inner_load(&self, rule: &Rule) -> Option<Type> {
        rule.pattern[1..].iter().find_map(|node| match (&node.test, node.ty.element, node.ty.lanes) {
            (Test::Operation { opcode, .. }, Origin::Fixed(element), Origin::Fixed(Type { lanes: 1, .. })) => {
                let ty = element.element();
                let is_narrow = ty == Type::int(ty.bits) && ty.bits < self.library.machine.narrowest().bits;
                let is_widened = is_narrow && matches!(ty.bits, 8 | 16 | 32) && self.own_forms(ty).next().is_none();
                (Some(*opcode) == self.dictionary.named.load && is_widened).then_some(ty)
            }
            _ => None,
        })
    }

    /// Before code generation, the general rules wait until their terms are legal, which saves a graph for most functions.
    /// An early equality is for saturation alone.
    pub(crate) fn is_tried_on_written_ir(&self, rule: &Rule) -> bool {
        let machine = &self.library.machine;
        let is_wanted = match rule.role {
            Role::Equality if rule.early => false,
            Role::Refinement | Role::Equality => {
                machine.classes.is_empty() || rule.layer > 0 || rule.needs_written_ir(&self.library)
            }
            Role::Expansion => rule.early && machine.legal_types().any(|(ty, _)| ty.lanes > 1),
            _ => false,
        };
        is_wanted && self.unspelled(rule).is_none()
    }

    /// Whether an operation is gone by the time that instructions are selected.
    fn is_translated_away(&self, opcode: Opcode) -> bool {
        use Spelling::{Address, ExtractValue, InsertValue, Instruction};
        let named = &self.dictionary.named;
        [named.given, named.extractelement, named.insertelement].contains(&Some(opcode))
            || matches!(
                self.dictionary.spelling(opcode),
                Some(
                    Address
                        | ExtractValue
                        | InsertValue
                        | Instruction(Kind::Cast(CastOperator::PtrToInt | CastOperator::IntToPtr))
                )
            )
    }

    /// Why a rule can never be selected, whatever the input is, as the end of a sentence about it.
    pub fn obstacle(&self, rule: &Rule) -> Option<String> {
        let library = &self.library;
        let name = |opcode: Opcode| &library.operations[opcode].name;
        let is_ordered = |opcode: Opcode, least| library.operations[opcode].ordering >= least;
        let cannot_wait = || {
            rule.built_operations().any(|opcode| is_ordered(opcode, Ordering::Trapping))
                || rule.matched_operations().any(|opcode| is_ordered(opcode, Ordering::Reading))
        };
        let reason = match rule.role {
            Role::Fact(_) => return None,
            Role::Window(members) if window_pays(library, rule, members) || window_unties(library, rule, members) => {
                return None;
            }
            Role::Window(_) => "its result costs no less than the instructions that it joins".to_owned(),
            _ if rule.needs_written_ir(library) => {
                format!("it can match only IR as that is written, which has no `{}`", name(self.unspelled(rule)?))
            }
            Role::Refinement | Role::Equality if cannot_wait() && !simplifies(library, rule) => format!(
                "it is no simplification, an ordered operation has no alternatives, and IR as it is written has no `{}`",
                name(self.unspelled(rule)?)
            ),
            Role::Refinement | Role::Equality => return None,
            Role::Lowering(_) if let Some(ty) = self.narrow_inner_load(rule) => {
                let (bits, register) = (ty.bits, library.machine.narrowest());
                format!(
                    "no register holds {ty}: its load is `load{bits}.{register}` by then, its store `store{bits}`, and \
                     what lies between is computed in {register}"
                )
            }
            Role::Lowering(_) | Role::Expansion => {
                let mut operations = rule.matched_operations().chain(rule.built_operations());
                let gone = operations.find(|opcode| self.is_translated_away(*opcode))?;
                format!(
                    "`{}` is gone when instructions are selected: pointers are integers then, and aggregates scalars",
                    name(gone)
                )
            }
        };
        Some(format!("can never be selected, since {reason}"))
    }
}
