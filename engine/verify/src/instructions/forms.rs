//! The forms of an instruction, and constants that their guards accept.

use crate::combinations::{MAX_COMBINATIONS, combinations};
use crate::random::Random;
use rulec_dsl::{Atom, Bits, Closed, Evaluator, Form, Kind, Library, Primitive, Slot, Template, Value, VariantId};

/// How many constants are drawn in search of those that a guard accepts, and how many of those are kept.
const ATTEMPTS: usize = 50_000;
const KEPT: usize = 24;

/// What a form fixes about one input.
#[derive(Clone)]
pub enum Choice {
    Nothing,
    Member(Atom),
    Variant(VariantId, Vec<Choice>),
}

/// Every combination of the variants and the members of enums that a template's inputs take, unless those are too many.
pub fn forms(library: &Library, template: &Template) -> Option<Vec<Vec<Choice>>> {
    combinations(template.inputs.iter().map(|input| choices(library, input.slot)).collect::<Option<Vec<_>>>()?)
}

pub fn choices(library: &Library, slot: Slot) -> Option<Vec<Choice>> {
    match slot {
        Slot::Enum(members) => Some(library.enums[members].iter().copied().map(Choice::Member).collect()),
        Slot::Held(Form::Operand(class)) => {
            library.operand_classes[class].variants.iter().try_fold(Vec::new(), |mut all, &variant| {
                let forms = forms(library, &library.variants[variant].template)?;
                all.extend(forms.into_iter().map(|form| Choice::Variant(variant, form)));
                (all.len() <= MAX_COMBINATIONS).then_some(all)
            })
        }
        _ => Some(vec![Choice::Nothing]),
    }
}

/// Lists of a template's inputs that its guard accepts, with [`Value::Nothing`] for those that are not constants.
/// The least and the greatest value that was found for each constant come first, since those test the encoding.
pub fn constants(library: &Library, template: &Template, form: &[Choice], random: &mut Random) -> Vec<Vec<Value>> {
    let mut evaluator = Evaluator::default();
    let mut accepts = |inputs: &[Value]| {
        let holds = |guard| evaluator.call(library, &library.functions[guard], inputs, &mut Closed);
        template.guard.map(holds).is_none_or(|truth| truth.is_ok_and(|truth| truth.is_true()))
    };
    let first = draw(template, form, random);
    let varying: Vec<_> = (0..first.len()).filter(|&index| first[index].bits().is_some()).collect();
    let attempts = if varying.is_empty() { 1 } else { ATTEMPTS };
    let drawn = (0..attempts).map(|_| draw(template, form, random));
    let accepted: Vec<_> = drawn.filter(|inputs| accepts(inputs)).take(KEPT).collect();
    let ends = varying.iter().flat_map(|&index| [(index, Primitive::Add), (index, Primitive::Subtract)]);
    let ends = ends.zip(accepted.iter().cycle());
    let mut all: Vec<_> = ends.map(|(way, start)| climb(start.clone(), way, &mut accepts)).collect();
    // Zeros keep an address near its symbol, and aligned.
    let zero = |input: &Value| input.bits().map_or_else(|| input.clone(), |bits| Bits::new(bits.width(), 0).into());
    let zeros: Vec<_> = first.iter().map(zero).collect();
    let has_symbol =
        template.inputs.iter().any(|own| matches!(own.slot, Slot::Constant(ty) if ty.kind == Kind::Symbol));
    all.splice(..0, (has_symbol && !varying.is_empty() && accepts(&zeros)).then_some(zeros));
    all.extend(accepted);
    all
}

fn draw(template: &Template, form: &[Choice], random: &mut Random) -> Vec<Value> {
    let inputs = template.inputs.iter().zip(form).map(|(input, choice)| match (input.slot, choice) {
        (_, Choice::Member(atom)) => Value::Atom(*atom),
        (Slot::Constant(ty), _) if ty.kind != Kind::Symbol => random.value(ty, &[]).into(),
        _ => Value::Nothing,
    });
    inputs.collect()
}

/// Moves one constant up or down, as a signed number and in ever smaller steps, for as long as the guard allows.
fn climb(
    mut inputs: Vec<Value>,
    (index, direction): (usize, Primitive),
    accepts: &mut impl FnMut(&[Value]) -> bool,
) -> Vec<Value> {
    let Some(mut best) = inputs[index].bits().cloned() else { return inputs };
    let width = best.width();
    for power in (0..width.min(64) - 1).rev().flat_map(|power| [power; 2]) {
        let next = best.binary(direction, &Bits::new(width, 1 << power));
        let wrapped = next.binary(Primitive::SignedLess, &best).is_zero() != (direction == Primitive::Add);
        inputs[index] = next.clone().into();
        if !wrapped && accepts(&inputs) {
            best = next;
        }
    }
    inputs[index] = best.into();
    inputs
}
