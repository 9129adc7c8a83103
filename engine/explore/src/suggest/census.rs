//! The sites of each shape in a program, and how often their instructions ran.
//!
//! Sites are found in SSA form, and counts belong to the final code. An instruction keeps its kind and the tile that it
//! was selected for, so it gets the counts of the final instructions that agree in both.

use super::Limits;
use super::shape::{Constants, Shape};
use crate::experiment::Entry;
use rulec_codegen::provenance::Listing;
use rulec_dsl::{ClassId, InstructionId};
use rulec_machine::window::survey::Group;
use rulec_machine::window::tree::Tree;
use rulec_machine::{Cause, Instruction};
use rulec_target::Target;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(super) struct Site {
    pub tree: Tree,
    pub constants: Constants,
}

/// Sites by their shapes, which are in the order in which they were first seen.
#[derive(Default)]
struct Catalogue {
    positions: FxHashMap<Shape, usize>,
    shapes: Vec<(Shape, Vec<Site>)>,
}

impl Catalogue {
    fn sites(&mut self, shape: Shape) -> &mut Vec<Site> {
        let position = *self.positions.entry(shape).or_insert_with_key(|shape| {
            self.shapes.push((shape.clone(), Vec::new()));
            self.shapes.len() - 1
        });
        &mut self.shapes[position].1
    }
}

/// Those of one function.
pub struct Sites {
    shapes: Vec<(Shape, Vec<Site>)>,
    /// For each instruction in SSA form, a number that it shares with the entries that come from it.
    origins: Vec<Option<usize>>,
    /// For each entry, that number and its length.
    entries: Vec<(Option<usize>, u32)>,
}

impl Sites {
    pub fn new(target: &Target, listing: &Listing, entries: &[Entry], limits: Limits) -> Sites {
        let (library, code) = (&target.rules.library, listing.ssa.instructions().collect::<Vec<_>>());
        let registers =
            |classes: &[ClassId]| classes.iter().filter(|&&own| library.machine.classes[own].bank.is_some()).count();
        let mut catalogue = Catalogue::default();
        for group in listing.ssa.groups(target, limits.length) {
            let (Group::Nested(tree) | Group::Pair(_, tree)) = &group;
            // A tree that reads a register twice also suits an instruction with two inputs. A pair needs the one.
            let merged = Shape::of(target, &code, &group, true);
            let apart = matches!(group, Group::Nested(_)).then(|| Shape::of(target, &code, &group, false)).flatten();
            let apart = apart.filter(|apart| Some(apart) != merged.as_ref());
            for (shape, constants) in merged.into_iter().chain(apart) {
                if (1..=limits.inputs).contains(&registers(&shape.inputs))
                    && registers(&shape.outputs(library)) <= limits.outputs
                {
                    catalogue.sites(shape).push(Site { tree: tree.clone(), constants });
                }
            }
        }
        let mut numbers = FxHashMap::default();
        let mut number = |cause: Cause, instruction: Option<InstructionId>| {
            let next = numbers.len();
            Some(*numbers.entry(cause.get().zip(instruction)?).or_insert(next))
        };
        let origins = code.iter().map(|own: &&Instruction| number(own.cause, own.template())).collect();
        let entries = entries.iter().map(|own| (number(own.cause, Some(own.instruction)), own.length)).collect();
        Sites { shapes: catalogue.shapes, origins, entries }
    }
}

/// What an instruction in SSA form did in a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub times: f64,
    /// How many instructions of the machine that makes.
    pub executed: f64,
}

#[derive(Default)]
pub struct Census {
    catalogue: Catalogue,
    /// For each instruction. They are numbered through all functions.
    pub(super) counts: Vec<Count>,
}

impl Census {
    /// Adds a function. `times` says how often each of its entries ran.
    pub fn add(&mut self, sites: Sites, times: &[f64]) {
        let mut totals = vec![(Count::default(), 0.0); sites.origins.len() + sites.entries.len()];
        for (&(origin, length), times) in sites.entries.iter().zip(times) {
            if let Some(origin) = origin {
                totals[origin].0.times += times;
                totals[origin].0.executed += times * f64::from(length);
            }
        }
        for &origin in sites.origins.iter().flatten() {
            totals[origin].1 += 1.0;
        }
        let first = self.counts.len() as u32;
        self.counts.extend(sites.origins.iter().map(|origin| {
            let (total, sharers) = origin.map_or((Count::default(), 1.0), |origin| totals[origin]);
            Count { times: total.times / sharers, executed: total.executed / sharers }
        }));
        for (shape, own) in sites.shapes {
            let shifted = own.into_iter().map(|site| Site { tree: site.tree.shifted(first), ..site });
            self.catalogue.sites(shape).extend(shifted);
        }
    }

    pub(super) fn shapes(&self) -> &[(Shape, Vec<Site>)] {
        &self.catalogue.shapes
    }

    /// What one instruction in place of a tree's root saves, apart from the feeders.
    pub(super) fn saving_at_root(&self, tree: &Tree) -> f64 {
        let Count { times, executed } = self.counts[tree.root as usize];
        executed - times
    }

    /// What a tree saves at most, if a feeder's saving is shared among its uses.
    pub(super) fn share(&self, tree: &Tree) -> f64 {
        let feeders = tree.feeds.iter().map(|feed| self.counts[feed.feeder as usize].executed / f64::from(feed.uses));
        feeders.sum::<f64>() + self.saving_at_root(tree)
    }
}
