//! Finds the inputs among an instruction's flat arguments, and takes out and inverts the condition of a branch.

use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Instruction;
use rulec_dsl::{Body, Closed, Evaluator, Library, Register, Template, Value};
use rulec_rewrite::Constant;
use rulec_target::{Error, Target};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The position of each of a template's inputs, given that of the first, and last the position after them all.
pub fn input_positions(
    library: &Library,
    template: &Template,
    arguments: &[Argument],
    start: usize,
) -> SmallVec<[usize; 8]> {
    let mut positions: SmallVec<_> = smallvec![start; template.inputs.len() + 1];
    let all = positions.as_mut_slice();
    for index in 1..all.len() {
        all[index] = skip(library, arguments, all[index - 1]);
    }
    positions
}

/// The position after the input that starts at a position.
#[inline]
pub fn skip(library: &Library, arguments: &[Argument], position: usize) -> usize {
    let (mut position, mut left) = (position, 1);
    while left > 0 {
        if let Some(&Argument::Variant(variant)) = arguments.get(position) {
            left += library.variants[variant].template.inputs.len();
        }
        (position, left) = (position + 1, left - 1);
    }
    position
}

/// The positions of the operands' fields that are fixed to a register, each with that register.
pub fn fixed_fields(library: &Library, arguments: &[Argument]) -> Vec<(usize, Register)> {
    let mut fixed = Vec::new();
    for (start, argument) in arguments.iter().enumerate() {
        let Argument::Variant(variant) = *argument else { continue };
        let template = &library.variants[variant].template;
        let fields = input_positions(library, template, arguments, start + 1).into_iter().zip(&template.inputs);
        fixed.extend(fields.filter_map(|(position, input)| Some((position, input.fixed?))));
    }
    fixed
}

/// Evaluates a body of a template on its constant inputs, whose arguments start at `start`.
pub fn evaluate(
    target: &Target,
    evaluator: &mut Evaluator,
    (template, body): (&Template, &Body),
    arguments: &[Argument],
    start: usize,
) -> Result<Value, Error> {
    let library = &target.rules.library;
    let positions = input_positions(library, template, arguments, start);
    let inputs = positions[..template.inputs.len()].iter().map(|&position| match arguments.get(position) {
        Some(&Argument::Constant(constant)) => target.rules.constant_table.value(constant),
        _ => Value::Nothing,
    });
    let inputs: SmallVec<[Value; 4]> = inputs.collect();
    evaluator
        .call(library, body, &inputs, &mut Closed)
        .map_err(|error| Error { rule: Some(template.span), ..Error::new(format!("in `{}`: {error}", template.name)) })
}

/// The arguments of a branch that are its condition, if it depends on nothing else and has an inverse.
pub fn of_branch(library: &Library, branch: &Instruction) -> Option<Range<usize>> {
    let Action::Branch(template) = branch.action else { return None };
    let template = &library.instructions[template];
    let positions = input_positions(library, template, &branch.arguments, template.outputs.len());
    let is_label =
        |position: usize| matches!(branch.arguments.get(position), Some(Argument::Constant(Constant::Symbol { .. })));
    let mut inputs = positions.windows(2).filter(|input| !is_label(input[0]));
    let (input, None) = (inputs.next()?, inputs.next()) else { return None };
    let Argument::Variant(variant) = *branch.arguments.get(input[0])? else { return None };
    library.variants[variant].inverse.is_some().then(|| input[0]..input[1])
}

/// Turns a condition that [`of_branch`] found into its opposite.
pub fn invert(target: &Target, evaluator: &mut Evaluator, condition: &mut [Argument]) -> Result<(), Error> {
    let library = &target.rules.library;
    if let Argument::Variant(variant) = condition[0]
        && let Some((field, body)) = &library.variants[variant].inverse
    {
        let template = &library.variants[variant].template;
        let opposite =
            target.rules.constant_table.intern(&evaluate(target, evaluator, (template, body), condition, 1)?);
        condition[input_positions(library, template, condition, 1)[*field]] = Argument::Constant(opposite);
    }
    Ok(())
}
