//! What a target needs to know of all its instructions. It is cached with the rules, so that a run decodes only the
//! instructions that it uses.

use crate::wildcard::matches;
use cranelift_entity::PrimaryMap;
use rulec_dsl::{Form, Input, InstructionId, Library, OperandClass, Slot, Template};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Serialize, Deserialize)]
pub(crate) struct Roster {
    /// All names, one after another, and where each instruction's lies in that, in the order of the alphabet.
    text: String,
    names: Vec<(Range<usize>, InstructionId)>,
    /// Those that list registers as clobbered.
    pub clobbering: Vec<InstructionId>,
    /// These two are as in a [`Target`](crate::Target).
    pub widens: PrimaryMap<InstructionId, bool>,
    pub is_unconstrained: PrimaryMap<InstructionId, bool>,
}

impl Roster {
    pub fn new(library: &Library) -> Roster {
        let (mut text, instructions) = (String::new(), &library.instructions);
        let append = |(id, template): (_, &Template)| {
            text.push_str(&template.name);
            (text.len() - template.name.len()..text.len(), id)
        };
        let mut names: Vec<_> = instructions.iter().map(append).collect();
        names.sort_by_key(|&(_, id)| &instructions[id].name);
        let widens = |template: &Template| template.outputs.iter().any(|output| output.enclosing.is_some());
        let has_restricted_variant = |class: &OperandClass| {
            class.variants.iter().any(|&variant| {
                let is_operand = |input: &Input| matches!(input.slot, Slot::Held(Form::Operand(_)));
                let template = &library.variants[variant].template;
                template.is_restricted || template.inputs.iter().any(is_operand)
            })
        };
        let restricted: PrimaryMap<_, _> = library.operand_classes.values().map(has_restricted_variant).collect();
        let is_unconstrained = |template: &Template| {
            let restricts = |input: &Input| matches!(input.slot, Slot::Held(Form::Operand(class)) if restricted[class]);
            !(template.is_restricted || template.reads_late() || template.inputs.iter().any(restricts))
                && template.clobbers.is_empty()
        };
        Roster {
            text,
            names,
            clobbering: instructions.keys().filter(|&id| !instructions[id].clobbers.is_empty()).collect(),
            widens: instructions.values().map(widens).collect(),
            is_unconstrained: instructions.values().map(is_unconstrained).collect(),
        }
    }

    /// The instructions whose names match a [pattern](crate::wildcard).
    pub fn named(&self, pattern: &str) -> impl Iterator<Item = InstructionId> {
        let (start, name) =
            (pattern.split('*').next().unwrap_or_default(), |range: &Range<_>| &self.text[range.clone()]);
        let alike = self.names[self.names.partition_point(|(own, _)| name(own) < start)..].iter();
        let alike = alike.take_while(move |(own, _)| name(own).starts_with(start));
        alike.filter(move |(own, _)| matches(pattern, name(own))).map(|&(_, id)| id)
    }
}
