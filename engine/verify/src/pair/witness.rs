//! Puts a counterexample into words.

use super::execute::Execution;
use super::lane::Lane;
use super::refine::Fault;
use crate::solver::Model;
use rulec_dsl::{Bits, FloatOperation, Kind, Primitive};
use rulec_ir::{self as ir, Span, TypeKind};

/// Inputs on which the target does not refine the source.
#[derive(Clone, Debug)]
pub struct Witness {
    /// What goes wrong, as the end of a sentence about the target.
    pub fault: &'static str,
    /// The name and the value of each argument.
    pub arguments: Vec<(String, String)>,
    /// What the source and the target do, such as `gives 3`.
    pub outcomes: [String; 2],
    /// The value of each instruction that they run.
    pub steps: [Vec<(Span, String)>; 2],
}

impl Witness {
    pub(super) fn new<'t>(fault: Fault, runs: [&Execution<'_, 't>; 2], model: &Model<'t>) -> Witness {
        let (source, pools) = (runs[0].function, &runs[0].setting.module.pools);
        let mut numbers = 0..;
        let arguments = source.arguments.values().zip(&runs[0].setting.arguments).map(|(argument, lanes)| {
            let name =
                argument.name.map_or_else(|| numbers.next().unwrap_or(0).to_string(), |name| pools.text(name).into());
            (
                format!("%{name}"),
                show(pools, argument.ty, &mut lanes.iter().map(|lane| show_argument(*lane, runs[1], model))),
            )
        });
        let fault = match fault {
            Fault::Undefined => "has undefined behaviour where the source has none",
            Fault::Trap => "does not trap exactly when and as the source does",
            Fault::Poison => "gives poison where the source does not",
            Fault::Value => "gives another value",
            Fault::Provenance => "gives the same address, but derived from another object",
            Fault::FromInteger => "gives the same address, but made from an integer",
            Fault::Undef => "gives undef where the source gives one value",
        };
        let (outcomes, steps) = (runs.map(|run| outcome(run, model)), runs.map(|run| steps(run, model)));
        Witness { fault, arguments: arguments.collect(), outcomes, steps }
    }
}

fn outcome<'t>(run: &Execution<'_, 't>, model: &Model<'t>) -> String {
    let module = run.setting.module;
    let ty = module.pools.signature(module.globals[run.function.global].value_type).result;
    match () {
        () if model.holds(run.undefined) => "has undefined behaviour".to_owned(),
        () if model.holds(run.traps()) => "traps".to_owned(),
        () if ty == ir::Type::VOID => "returns".to_owned(),
        () => format!("gives {}", show(&module.pools, ty, &mut run.result.iter().map(|lane| show_lane(*lane, model)))),
    }
}

fn steps<'t>(run: &Execution<'_, 't>, model: &Model<'t>) -> Vec<(Span, String)> {
    let mut steps = Vec::new();
    for step in run.steps.iter().filter(|step| model.holds(step.reached)) {
        let data = &run.function[step.instruction];
        if model.holds(step.undefined) {
            steps.push((data.span, "undefined behaviour".to_owned()));
            break;
        }
        if !step.lanes.is_empty() {
            let lanes = &mut step.lanes.iter().map(|lane| show_lane(*lane, model));
            steps.push((data.span, show(&run.setting.module.pools, data.ty, lanes)));
        }
    }
    steps
}

fn show(pools: &ir::Pools, ty: ir::Type, lanes: &mut dyn Iterator<Item = String>) -> String {
    let Some(count) = pools.member_count(ty) else {
        return lanes.next().unwrap_or_default();
    };
    let members = (0..count).filter_map(|index| pools.member_type(ty, index));
    let members = members.map(|member| show(pools, member, lanes)).collect::<Vec<_>>().join(", ");
    match pools[ty] {
        TypeKind::Vector { .. } => format!("<{members}>"),
        TypeKind::Array { .. } => format!("[{members}]"),
        _ => format!("{{{members}}}"),
    }
}

/// A lane that the target sees with several values is `undef`.
fn show_argument<'t>(lane: Lane<'t>, target: &Execution<'_, 't>, model: &Model<'t>) -> String {
    let mut values = vec![show_lane(lane, model)];
    for (draw, _) in target.draws.iter().filter(|(_, argument)| **argument == lane.bits()) {
        let value = show_lane(Lane { views: [*draw; 3], ..lane }, model);
        if !values.contains(&value) {
            values.push(value);
        }
    }
    if values.len() == 1 { values.remove(0) } else { format!("undef ({})", values.join(" or ")) }
}

fn show_lane<'t>(lane: Lane<'t>, model: &Model<'t>) -> String {
    let bits = model.value(lane.bits());
    match lane.provenance.map(|number| model.value(number).to_i64()) {
        _ if model.holds(lane.poison) => "poison".to_owned(),
        Some(Some(0)) if bits.is_zero() => "null".to_owned(),
        Some(Some(number @ 1..)) => format!("{bits:#x} in object {number}"),
        Some(Some(0)) => format!("{bits:#x} in no object"),
        Some(_) => format!("{bits:#x} from an integer"),
        None if lane.ty.kind == Kind::Float => show_float(&bits),
        None if lane.ty.bits == 1 => (!bits.is_zero()).to_string(),
        None => bits.to_string(),
    }
}

fn show_float(bits: &Bits) -> String {
    let converted = |width| Primitive::Float(FloatOperation::Convert(width)).apply(&[bits])?.to_u64();
    match converted(64).map(f64::from_bits) {
        Some(number) if number.is_nan() => format!("NaN ({bits:#x})"),
        Some(number) if bits.width() <= 32 => format!("{:?}", number as f32),
        Some(number) if bits.width() == 64 => format!("{number:?}"),
        _ => format!("{bits:#x}"),
    }
}
