//! Puts a counterexample into words.

use super::execute::{Execution, Step};
use super::memory::{Flaw, Place};
use super::refine::{Failure, Fault, Site};
use super::show::show;
use crate::solver::Model;
use rulec_dsl::Type;
use rulec_ir::{self as ir, Instruction, Kind};

/// Inputs on which the target does not refine the source. An array has an entry for the source and for the target.
#[derive(Clone, Debug)]
pub struct Witness {
    /// What goes wrong, as the end of a sentence about the target.
    pub fault: String,
    /// The name and the value of each argument.
    pub arguments: Vec<(String, String)>,
    /// The places outside that either function loads or stores.
    pub memory: Vec<Contents>,
    /// The first byte that differs, if the fault is in memory: where it is, and what it is.
    pub difference: Option<(String, [String; 2])>,
    /// What they do, such as `gives 3`.
    pub outcomes: [String; 2],
    /// What each instruction that they run gives or does.
    pub steps: [Vec<(Instruction, String)>; 2],
}

/// What is in one place of memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// Such as `i32 at @table + 4`.
    pub place: String,
    pub before: String,
    /// For a function that returns.
    pub after: [Option<String>; 2],
}

fn describe(fault: Fault) -> String {
    let (site, flaw) = match fault {
        Fault::Undefined => return "has undefined behaviour where the source has none".to_owned(),
        Fault::Trap => return "does not trap exactly when and as the source does".to_owned(),
        Fault::Calls => return "does not make the calls and volatile accesses that the source makes".to_owned(),
        Fault::Promise => return "has attributes that forbid a callee what it may do in the source".to_owned(),
        Fault::Return => return "does not return exactly when the source does".to_owned(),
        Fault::Freed => return "does not leave the same objects alive".to_owned(),
        Fault::Differs(site, flaw) => (site, flaw),
    };
    let (verb, place) = match site {
        Site::Result => ("gives", ""),
        Site::Argument => ("passes", " to a call"),
        Site::MemoryAtCall => ("leaves", " in memory for a call"),
        Site::Memory => ("leaves", " in memory"),
    };
    match flaw {
        Flaw::Poison => format!("{verb} poison{place} where the source does not"),
        Flaw::Value => format!("{verb} another value{place}"),
        Flaw::Provenance | Flaw::FromInteger => {
            format!("{verb} the same address{place}, but derived from another object")
        }
        Flaw::Undef => format!("{verb} undef{place} where the source {verb} one value"),
    }
}

impl Witness {
    pub(super) fn new<'t>(failure: Failure<'t>, runs: [&Execution<'_, 't>; 2], model: &Model<'t>) -> Witness {
        let (source, pools) = (runs[0].function, &runs[0].module.pools);
        let mut numbers = 0..;
        let arguments = source.arguments.values().zip(&runs[0].setting.arguments).map(|(argument, lanes)| {
            let name =
                argument.name.map_or_else(|| numbers.next().unwrap_or(0).to_string(), |name| pools.text(name).into());
            let mut lanes = lanes.iter().map(|lane| runs[1].show_argument(*lane, model));
            (format!("%{name}"), show(pools, argument.ty, &mut lanes))
        });
        let difference = failure.sighting.and_then(|sighting| {
            let bytes = [0, 1].map(|side| runs[side].show_cell(sighting.cells[side], false, model));
            Some((runs[0].show_place(sighting.place?, model), bytes))
        });
        Witness {
            fault: describe(failure.fault),
            arguments: arguments.collect(),
            memory: memory(runs, model),
            difference,
            outcomes: runs.map(|run| run.show_outcome(model)),
            steps: runs.map(|run| run.show_steps(model)),
        }
    }
}

fn memory<'t>(runs: [&Execution<'_, 't>; 2], model: &Model<'t>) -> Vec<Contents> {
    let (history, mut all) = (&runs[0].setting.history, Vec::<Contents>::new());
    for (run, access) in runs.iter().flat_map(|run| run.accesses.iter().map(move |access| (run, access))) {
        let is_outside = super::provenance::is_outside(access.pointer.object()) & !access.pointer.object().is_zero();
        if !model.holds(access.when & is_outside & !access.pointer.poison) {
            continue;
        }
        for &(place, (ty, is_pointer)) in &access.parts {
            let place = Place { align: 1, ..place };
            let show = |version| run.show_cell(history.read(version, place, ty), is_pointer, model);
            let after = runs.map(|run| {
                let (_, state) = run.ending.as_ref().filter(|(ends, _)| model.holds(*ends & !run.undefined))?;
                Some(show(state.outside))
            });
            let place = format!("{} at {}", type_name(ty, is_pointer), run.show_place(place, model));
            if all.iter().all(|earlier| earlier.place != place) {
                all.push(Contents { place, before: show(history.at_entry()), after });
            }
        }
    }
    all
}

fn type_name(ty: Type, is_pointer: bool) -> String {
    if is_pointer { "ptr".to_owned() } else { ty.to_string() }
}

impl<'t> Execution<'_, 't> {
    fn show_place(&self, place: Place<'t>, model: &Model<'t>) -> String {
        self.show_pointer(model.value(place.object).to_u64().unwrap_or(0) as u32, &model.value(place.address), model)
    }

    fn show_outcome(&self, model: &Model<'t>) -> String {
        let ty = self.module.pools.signature(self.module.globals[self.function.global].value_type).result;
        match () {
            () if model.holds(self.undefined) => "has undefined behaviour".to_owned(),
            () if model.holds(self.traps()) => "traps".to_owned(),
            () if !model.holds(self.returns) => "does not return".to_owned(),
            () if ty == ir::Type::VOID => "returns".to_owned(),
            () => format!("gives {}", self.show_value(ty, &self.result, model)),
        }
    }

    fn show_cause(&self, model: &Model<'t>) -> String {
        let conditions: Vec<_> = self.causes.iter().map(|(hazard, _)| hazard.guard & hazard.condition).collect();
        match self.causes.iter().zip(model.values(&conditions)).find(|(_, holds)| !holds.is_zero()) {
            Some(((_, cause), _)) => format!("undefined behaviour: {cause}"),
            None => "undefined behaviour".to_owned(),
        }
    }

    fn show_steps(&self, model: &Model<'t>) -> Vec<(Instruction, String)> {
        let conditions: Vec<_> = self.steps.iter().flat_map(|it| [it.reached, it.undefined, it.continues]).collect();
        let (truths, mut shown) = (model.values(&conditions), Vec::new());
        for (step, truths) in self.steps.iter().zip(truths.chunks(3)).filter(|(_, truths)| !truths[0].is_zero()) {
            if !truths[1].is_zero() {
                shown.push((step.instruction, self.show_cause(model)));
                break;
            }
            shown.extend(self.show_step(step, !truths[2].is_zero(), model).map(|text| (step.instruction, text)));
        }
        shown
    }

    fn show_step(&self, step: &Step<'t>, continues: bool, model: &Model<'t>) -> Option<String> {
        let data = &self.function[step.instruction];
        let operands: Vec<_> = step.operands.iter().map(|(ty, lanes)| self.show_value(*ty, lanes, model)).collect();
        let value = (!step.lanes.is_empty()).then(|| self.show_value(data.ty, &step.lanes, model));
        let is_call = !operands.is_empty() || self.calls.iter().any(|call| call.instruction == Some(step.instruction));
        match (data.kind, &operands[..]) {
            (Kind::Store(_), [value, place]) => Some(format!("stores {value} at {place}")),
            (Kind::Alloca { .. }, _) => None,
            (Kind::Call(_), _) if is_call => Some(format!(
                "with ({}), {}",
                operands.join(", "),
                match value {
                    _ if !continues && model.holds(self.setting.unwinds) => "unwinds".to_owned(),
                    _ if !continues => "does not return".to_owned(),
                    Some(value) => format!("gives {value}"),
                    None => "returns".to_owned(),
                }
            )),
            _ => value,
        }
    }
}
