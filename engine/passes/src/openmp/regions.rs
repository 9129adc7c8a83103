//! Finds which task or team each part of a function runs in.
//!
//! A region's body is usually a function of its own. But one that runs at once on the same thread, as under `if(0)`,
//! is called directly, and may be inlined between the runtime calls that enter and leave it. Queries give other answers
//! there.

use super::runtime::RUNTIME;
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Function, Instruction, Kind, Module};

/// Where some code runs. In the course of the analysis it only moves from `Unreached` towards `Unknown`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    #[default]
    Unreached,
    /// That of the function's caller.
    Outer,
    /// The one that this call entered.
    Entered(Instruction),
    Unknown,
}

pub struct Regions {
    /// The region in which each instruction starts.
    before: SecondaryMap<Instruction, Region>,
}

impl Regions {
    /// For a query whose answer is the same in every region.
    pub fn ignored() -> Regions {
        Regions { before: SecondaryMap::with_default(Region::Outer) }
    }

    pub fn new(module: &Module, function: &Function) -> Regions {
        let mut regions = Regions { before: SecondaryMap::new() };
        // Where a region ends depends on where it was entered, which no edge tells, so this repeats whole walks.
        let cfg = function.cfg();
        let mut entries = SecondaryMap::<Block, Region>::new();
        entries[Block::ENTRY] = Region::Outer;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.reverse_postorder() {
                let mut region = entries[block];
                for &instruction in &function[block].instructions {
                    regions.before[instruction] = region;
                    region = regions.after(module, function, instruction);
                }
                for &successor in function.successors(block) {
                    let old = entries[successor];
                    entries[successor] =
                        if old == Region::Unreached || old == region { region } else { Region::Unknown };
                    changed |= entries[successor] != old;
                }
            }
        }
        regions
    }

    /// The region of an instruction, if it is the same on every path.
    pub fn of(&self, instruction: Instruction) -> Option<Region> {
        Some(self.before[instruction]).filter(|region| matches!(region, Region::Outer | Region::Entered(_)))
    }

    fn after(&self, module: &Module, function: &Function, instruction: Instruction) -> Region {
        let (data, region) = (&function[instruction], self.before[instruction]);
        let Some(callee) = module.callee_name(data) else { return region };
        let enters = RUNTIME.regions.iter().any(|pair| pair.enter.as_bytes() == callee);
        let leaves = RUNTIME.regions.iter().any(|pair| pair.leave.as_bytes() == callee);
        match (data.kind, region) {
            _ if !enters && !leaves => region,
            (Kind::Call(_), _) if enters => Region::Entered(instruction),
            (Kind::Call(_), Region::Entered(entry)) => self.before[entry],
            _ => Region::Unknown,
        }
    }
}
