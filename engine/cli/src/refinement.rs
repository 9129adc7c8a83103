//! What `verify` on pairs and `opt --validate` share: the meanings that they read, and the text of a counterexample.

use crate::Error;
use crate::built_in::general_sources;
use crate::rule_book::mistakes;
use rulec_dsl::{Library, Machine};
use rulec_ir::Instruction;
use rulec_verify::{Contents, Witness};

/// The values of instructions are lined up no further to the right than this.
const LAST_COLUMN: usize = 72;

/// The built-in definitions of the operations. None that a pair can use depends on the size of an address.
pub(crate) fn operations() -> Result<Library, Error> {
    let sources: Vec<_> = general_sources().filter(|source| source.path.starts_with("rules/ops/")).collect();
    rulec_dsl::load(&sources, Machine::abstract_machine(64)).map_err(|found| mistakes(&sources, found))
}

/// The inputs, and what each instruction does with them. `written` gives the text of an instruction of either side.
pub(crate) fn explain(
    witness: &Witness,
    names: &[String; 2],
    written: impl Fn(usize, Instruction) -> String,
) -> String {
    let arguments: Vec<_> = witness.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let mut text = if arguments.is_empty() { String::new() } else { format!("\n  with {}", arguments.join(", ")) };
    if !witness.memory.is_empty() {
        text += "\n  memory before";
        text.extend(witness.memory.iter().map(|Contents { place, before, .. }| format!("\n    {place} = {before}")));
    }
    let steps = [0, 1].map(|side| {
        let line = |instruction| written(side, instruction).split_whitespace().collect::<Vec<_>>().join(" ");
        witness.steps[side].iter().map(|(instruction, outcome)| (line(*instruction), outcome)).collect::<Vec<_>>()
    });
    let column = steps.iter().flatten().map(|(line, _)| line.chars().count()).max().unwrap_or(0).min(LAST_COLUMN);
    for (side, (name, outcome)) in names.iter().zip(&witness.outcomes).enumerate() {
        text += &format!("\n  {name} {outcome}");
        text.extend(steps[side].iter().map(|(line, outcome)| format!("\n    {line:column$}  ; {outcome}")));
        let changed = witness.memory.iter().filter(|it| it.after.iter().flatten().any(|after| *after != it.before));
        text.extend(changed.filter_map(|it| Some(format!("\n    leaves {} = {}", it.place, it.after[side].as_ref()?))));
    }
    if let Some((place, [own, other])) = &witness.difference {
        text += &format!("\n  the byte at {place} is {own} in {} and {other} in {}", names[0], names[1]);
    }
    text
}
