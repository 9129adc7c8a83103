//! The timing of an in-order core: how many instructions it starts in a cycle, on what, and when their results are ready.

use crate::banks::Name;
use crate::mistake::{DescriptionError, require};
use crate::roster::Roster;
use cranelift_entity::SecondaryMap;
use rulec_dsl::InstructionId;
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// The most that an issue width, a number of units or a number of cycles may be.
const LARGEST: u8 = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct PipelineTable {
    issue_width: Spanned<u8>,
    #[serde(default)]
    units: BTreeMap<Name, Spanned<u8>>,
    #[serde(default)]
    timings: Vec<TimingTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TimingTable {
    /// It lets a target that extends this one change the entry.
    #[serde(rename = "name")]
    _name: Option<String>,
    instructions: Vec<Name>,
    latency: Option<Spanned<u8>>,
    unit: Option<Name>,
    busy: Option<Spanned<u8>>,
    early: Option<Spanned<u8>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The cycles from its start until another instruction can use its results.
    pub latency: u8,
    /// The kind of functional unit that it needs, as an index of [`Pipeline::units`].
    pub unit: Option<u8>,
    /// For how many cycles it occupies one of those.
    pub busy: u8,
    /// How many cycles sooner than others it needs its inputs.
    pub early: u8,
}

impl Default for Timing {
    fn default() -> Timing {
        Timing { latency: 1, unit: None, busy: 1, early: 0 }
    }
}

pub struct Pipeline {
    pub issue_width: u8,
    /// How many functional units there are of each kind.
    pub units: Vec<u8>,
    pub timings: SecondaryMap<InstructionId, Timing>,
}

impl Pipeline {
    pub(crate) fn new(table: &PipelineTable, roster: &Roster) -> Result<Pipeline, DescriptionError> {
        let mut timings = SecondaryMap::new();
        for entry in &table.timings {
            let unit = entry.unit.as_ref().map(|name| {
                let position = table.units.keys().position(|known| known == name).and_then(|own| own.try_into().ok());
                position.ok_or_else(|| DescriptionError::at(name, format!("`units` has no `{name}`")))
            });
            let timing = Timing {
                latency: entry.latency.as_ref().map_or(Ok(1), |latency| amount(latency, 0))?,
                unit: unit.transpose()?,
                busy: entry.busy.as_ref().map_or(Ok(1), |busy| amount(busy, 1))?,
                early: entry.early.as_ref().map_or(Ok(0), |early| amount(early, 0))?,
            };
            for pattern in &entry.instructions {
                let count = roster.named(pattern.get_ref()).map(|id| timings[id] = timing).count();
                require(count > 0, pattern, &format!("there is no instruction `{pattern}`"))?;
            }
        }
        let units = table.units.values().map(|count| amount(count, 1)).collect::<Result<_, _>>()?;
        Ok(Pipeline { issue_width: amount(&table.issue_width, 1)?, units, timings })
    }
}

fn amount(number: &Spanned<u8>, least: u8) -> Result<u8, DescriptionError> {
    let fits = (least..=LARGEST).contains(number.get_ref());
    require(fits, number, &format!("expected a number from {least} to {LARGEST}")).map(|()| *number.get_ref())
}
