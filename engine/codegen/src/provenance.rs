//! Ties lines of assembly to the rules that chose them, for those who observe a compilation.

pub use rulec_assembly::Printed;

use rulec_ir::Function;
use rulec_machine::window::survey::Ssa;
use rulec_machine::{Blocks, Placed};
use rulec_rewrite::TileId;
use rulec_rewrite::trace::{self, Record, Watch};
use rulec_target::Error;

/// The body of a function, and how it came about.
pub struct Listing {
    pub lines: Vec<Line>,
    pub instructions: Vec<Printed>,
    /// The graphs of the IR as it is written, then the function's own, and then those of the moves, spills and jumps that
    /// were asked for.
    pub records: Vec<Record>,
    /// The code once the window rules have been applied to its SSA form.
    pub ssa: Ssa,
    /// The final code, and the order of its blocks.
    pub blocks: Blocks,
    pub placed: Vec<Placed>,
}

/// What the pipeline keeps for a listing.
#[derive(Default)]
pub(crate) struct Stages {
    pub ssa: Ssa,
    pub blocks: Blocks,
    pub placed: Vec<Placed>,
    pub instructions: Vec<Printed>,
}

pub struct Line {
    pub text: String,
    /// A position in the records, and a tile of that record.
    pub cause: Option<(usize, TileId)>,
    /// A position in the instructions.
    pub instruction: Option<usize>,
}

impl Listing {
    pub(crate) fn record(
        watch: Watch,
        compile: impl FnOnce(&mut Stages) -> Result<String, Error>,
    ) -> Result<Listing, Error> {
        let mut stages = Stages::default();
        let (body, records) = trace::record(watch, || compile(&mut stages));
        let Stages { ssa, blocks, placed, instructions } = stages;
        let (mut lines, mut start) = (Vec::new(), 0);
        for text in body?.split_terminator('\n') {
            let position = instructions.partition_point(|printed| printed.text.end <= start);
            let printed = instructions.get(position).filter(|printed| printed.text.contains(&start));
            let cause = printed.and_then(|printed| printed.cause.get()).map(|(record, tile)| (record as usize, tile));
            lines.push(Line { text: text.to_owned(), cause, instruction: printed.map(|_| position) });
            start += text.len() + 1;
        }
        Ok(Listing { lines, instructions, records, ssa, blocks, placed })
    }

    /// The position of the record that the function's instructions were selected from.
    pub fn own_record(&self) -> usize {
        self.records.iter().position(|record| record.is_selected).unwrap_or(0)
    }

    /// The records up to the function's own, and the others that some line comes from.
    pub fn used_records(&self) -> impl Iterator<Item = &Record> {
        let mut used = vec![false; self.records.len()];
        used[..=self.own_record()].fill(true);
        self.lines.iter().filter_map(|line| line.cause).for_each(|(record, _)| used[record] = true);
        self.records.iter().zip(used).filter_map(|(record, is_used)| is_used.then_some(record))
    }

    pub fn body(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }
}

/// Takes over the compilation of each function: it may call `compile` any number of times, and gives the body to use.
pub type Observer<'a> = &'a (dyn Fn(&Function, Compile) -> Result<String, Error> + Sync);

/// Compiles one function with a trace.
pub type Compile<'a> = &'a dyn Fn(Watch) -> Result<Listing, Error>;
