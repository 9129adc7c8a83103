//! The table of passes, and the named pipelines that are made of them.

use crate::{Pass, dce, debugify, openmp, peephole, redundant_records, saturate, simplifycfg, sroa};
use std::collections::BTreeMap;
use std::ops::Range;

const PASSES: &[Pass] = &[
    Pass::function("sroa", "SROAPass", "Splits stack slots, and turns the pieces into SSA values", sroa::run),
    Pass::function(
        peephole::NAME,
        "PeepholePass",
        "Applies rules, numbers values, and forwards loads and stores",
        peephole::run,
    ),
    Pass::function(
        saturate::NAME,
        "SaturatePass",
        "Searches among equal terms for those of fewest instructions",
        saturate::run,
    ),
    Pass::function("simplifycfg", "SimplifyCFGPass", "Removes needless blocks and branches", simplifycfg::run),
    Pass::function("dce", "DCEPass", "Deletes instructions that nothing needs", dce::run),
    Pass::function(
        "redundant-dbg-inst-elim",
        "RedundantDbgInstEliminationPass",
        "Deletes debug records that tell a debugger nothing",
        redundant_records::run,
    ),
    Pass::module(
        openmp::NAME,
        "OpenMPOptPass",
        "Merges calls of the OpenMP runtime, and folds those whose result is known",
        openmp::run,
    ),
    Pass::module("debugify", "NewPMDebugifyPass", "Adds synthetic debug information", debugify::add),
    Pass::module("check-debugify", "NewPMCheckDebugifyPass", "Reports what is missing from it", debugify::check),
];

const PIPELINES: &str = include_str!("../pipelines.toml");

/// Pipelines that repeat each other can double at every level.
const MAX_STEPS: usize = 10_000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum TableError {
    #[error("there is no pass or pipeline `{0}`")]
    Unknown(String),
    #[error("the pipeline `{0}` contains itself")]
    Cycle(String),
    #[error("the pipeline has more than {MAX_STEPS} steps")]
    TooLong,
    #[error("`{0}` is a pass, so a pipeline cannot have that name")]
    Taken(String),
    #[error("{message}")]
    Syntax { message: String, span: Option<Range<usize>> },
}

/// The passes and pipelines that can be asked for by name.
#[derive(Clone)]
pub struct Table {
    passes: Vec<Pass>,
    pipelines: BTreeMap<String, Vec<String>>,
}

impl Default for Table {
    fn default() -> Table {
        let pipelines = toml::from_str(PIPELINES).expect("the built-in pipelines are lists of names");
        Table { passes: PASSES.to_vec(), pipelines }
    }
}

impl Table {
    /// Adds a pass, in place of any pass or pipeline of the same name.
    pub fn add_pass(&mut self, pass: Pass) {
        self.passes.retain(|known| known.name != pass.name);
        self.pipelines.remove(pass.name);
        self.passes.push(pass);
    }

    /// Adds the pipelines of a TOML file, whose entries are `name = ["pass", …]`. They replace those of the same name.
    pub fn add_pipelines(&mut self, text: &str) -> Result<(), TableError> {
        let pipelines: BTreeMap<String, Vec<String>> = toml::from_str(text)
            .map_err(|error| TableError::Syntax { message: error.message().to_owned(), span: error.span() })?;
        if let Some(pass) = self.passes.iter().find(|pass| pipelines.contains_key(pass.name)) {
            return Err(TableError::Taken(pass.name.to_owned()));
        }
        self.pipelines.extend(pipelines);
        Ok(())
    }

    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    pub fn pipelines(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.pipelines.iter().map(|(name, steps)| (name.as_str(), steps.as_slice()))
    }

    /// The passes that some names of passes and pipelines stand for, in order.
    pub fn expand(&self, names: &[String]) -> Result<Vec<Pass>, TableError> {
        let mut passes = Vec::new();
        let mut open = vec![(None, names.iter())];
        for _ in 0..MAX_STEPS {
            let Some((_, remaining)) = open.last_mut() else { return Ok(passes) };
            let Some(name) = remaining.next().map(|name| name.trim()) else {
                open.pop();
                continue;
            };
            if let Some(pass) = self.passes.iter().find(|pass| pass.name == name) {
                passes.push(*pass);
            } else if open.iter().any(|(pipeline, _)| *pipeline == Some(name)) {
                return Err(TableError::Cycle(name.to_owned()));
            } else {
                let steps = self.pipelines.get(name).ok_or_else(|| TableError::Unknown(name.to_owned()))?;
                open.push((Some(name), steps.iter()));
            }
        }
        Err(TableError::TooLong)
    }
}
