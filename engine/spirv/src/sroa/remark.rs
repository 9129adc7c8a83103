//! Why a variable or a piece of one stays whole, and how that is told to the user.

use super::Facts;
use super::pieces::{Fate, Pieces};
use crate::debug_info::Position;
use crate::error::opcode_name;
use crate::layout::Function;
use crate::module::{Id, Inst, Instruction, Module};
use spirv::Decoration;

/// Says why an aggregate was left whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// That of the instruction to blame, or else of the variable, if the module has source lines.
    pub position: Option<Position>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("it has no members")]
    Empty,
    #[error("its length is not known until it is specialised or run")]
    OpenLength,
    #[error("it has more members than the limit")]
    Limit,
    #[error("its pieces would exceed the limits of SPIR-V")]
    TooLarge,
    #[error("it is nested too deeply")]
    TooDeep,
    #[error("it has the decoration {}", decoration_name(*.0))]
    Decoration(u32),
    #[error("its type has the decoration {}", decoration_name(*.0))]
    TypeDecoration(u32),
    #[error("a pointer into it has the decoration {}", decoration_name(*.0))]
    PointerDecoration(u32),
    #[error("its initialiser cannot be taken apart")]
    Initialiser,
    #[error("it has a volatile access")]
    Volatile,
    #[error("an access has an unknown memory operand")]
    UnknownAccess,
    #[error("it is indexed by a variable")]
    VariableIndex,
    #[error("an access lies outside it")]
    OutOfRange,
    #[error("an access chain has no index")]
    NoIndex,
    #[error("its address escapes into {}", opcode_name(*.0))]
    Escapes(u16),
    #[error("an unknown instruction ({}) may refer to it", opcode_name(*.0))]
    Unknown(u16),
}

fn decoration_name(number: u32) -> String {
    Decoration::from_u32(number).map_or_else(|| number.to_string(), |decoration| format!("{decoration:?}"))
}

#[derive(Clone, Copy)]
pub(super) struct Refusal {
    reason: Reason,
    culprit: Option<Inst>,
}

impl Reason {
    pub fn at(self, culprit: Instruction) -> Refusal {
        Refusal { reason: self, culprit: Some(culprit.inst) }
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Refusal {
        Refusal { reason, culprit: None }
    }
}

pub(super) fn explain(facts: &Facts, function: &Function, pieces: &Pieces) -> Vec<Remark> {
    let (module, mut remarks) = (facts.module, Vec::new());
    let function_name = name(module, function.id);
    for &(variable, root) in &pieces.roots {
        let variable_name = name(module, module.instruction(variable).result());
        for leaf in pieces.leaves(root).into_iter().filter(|&leaf| leaf == root || pieces.all[leaf].variable.is_some())
        {
            let Fate::Refused(Refusal { reason, culprit }) = pieces.all[leaf].fate else { continue };
            let position = culprit.into_iter().chain([variable]).find_map(|inst| facts.marks.position(inst));
            let members: String = pieces.path(root, leaf).iter().map(|index| format!(".{index}")).collect();
            let text = format!("`{variable_name}{members}` in `{function_name}` stays whole: {reason}");
            remarks.push(Remark { position, text });
        }
    }
    remarks
}

fn name(module: &Module, id: Id) -> String {
    module.name(id).unwrap_or_else(|| format!("%{id}"))
}
