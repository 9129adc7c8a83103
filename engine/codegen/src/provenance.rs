//! Ties lines of assembly to the rules that chose them, for those who observe a compilation.

use crate::{Error, Statement};
use rulec_dsl::RuleId;
use rulec_ir::Function;
use rulec_rewrite::TileId;
use rulec_rewrite::trace::{self, Record, Watch};
use std::cell::RefCell;

/// Sets off a mark at the end of a line. The assembler takes no such character, so no line has one of its own.
const MARK: char = '\0';

/// Sets off the position of a line's instruction among those that were printed.
const POSITION_MARK: char = '\u{1}';

thread_local! {
    /// The instructions of the listing that this thread is recording.
    static PRINTED: RefCell<Option<Vec<Printed>>> = const { RefCell::new(None) };
}

pub(crate) fn is_listing() -> bool {
    PRINTED.with_borrow(Option::is_some)
}

/// An instruction of the final code.
pub struct Printed {
    pub statement: Statement,
    /// How often it runs for each run of the function, as an estimate.
    pub frequency: f32,
    /// It may run more or less often than the instruction before it.
    pub starts_run: bool,
}

impl Printed {
    /// Records it as the instruction of the lines from `start` on.
    pub(crate) fn mark(self, text: &mut String, start: usize) {
        PRINTED.with_borrow_mut(|printed| {
            let printed = printed.get_or_insert_default();
            let marked = text[start..].replace('\n', &format!("{POSITION_MARK}{}\n", printed.len()));
            text.replace_range(start.., &marked);
            printed.push(self);
        });
    }
}

/// The tile that an instruction comes from, and the position of its graph's record. All causes are equal, so that
/// observing a function cannot change which of its instructions look alike.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cause(pub Option<(u32, TileId)>);

impl PartialEq for Cause {
    fn eq(&self, _: &Cause) -> bool {
        true
    }
}

impl Cause {
    /// A window rule is about to join this instruction with another. Says whether it may.
    pub fn join(self, rule: RuleId, other: Cause) -> bool {
        self.0.is_none_or(|(record, tile)| trace::join(record, rule, tile, other.0.map(|(_, tile)| tile)))
    }

    /// The instructions of a window rule, this one among them, are kept apart by what has an origin.
    pub fn separate(self, rule: RuleId, origin: Option<u32>) {
        if let Some((record, _)) = self.0 {
            trace::separate(record, rule, origin);
        }
    }

    /// Marks the lines that were printed from `start` on.
    pub fn mark(self, text: &mut String, start: usize) {
        if let Some((record, tile)) = self.0 {
            let marked = text[start..].replace('\n', &format!("{MARK}{record} {}\n", tile.as_u32()));
            text.replace_range(start.., &marked);
        }
    }
}

/// The body of a function, and how it came about.
pub struct Listing {
    pub lines: Vec<Line>,
    pub instructions: Vec<Printed>,
    /// The graphs of the IR as it is written, then the function's own, and then those of the moves, spills and jumps that
    /// were asked for.
    pub records: Vec<Record>,
}

pub struct Line {
    pub text: String,
    /// A position in the records, and a tile of that record.
    pub cause: Option<(usize, TileId)>,
    /// A position in the instructions.
    pub instruction: Option<usize>,
}

impl Listing {
    pub(crate) fn record(watch: Watch, compile: impl FnOnce() -> Result<String, Error>) -> Result<Listing, Error> {
        let outer = PRINTED.replace(Some(Vec::new()));
        let (body, records) = trace::record(watch, compile);
        let instructions = PRINTED.replace(outer).unwrap_or_default();
        let line = |line: &str| {
            let (line, position) = line.rsplit_once(POSITION_MARK).unwrap_or((line, ""));
            let (text, mark) = line.split_once(MARK).unwrap_or((line, ""));
            let cause =
                |(record, tile): (&str, &str)| Some((record.parse().ok()?, TileId::from_u32(tile.parse().ok()?)));
            Line {
                text: text.to_owned(),
                cause: mark.split_once(' ').and_then(cause),
                instruction: position.parse().ok(),
            }
        };
        Ok(Listing { lines: body?.split_terminator('\n').map(line).collect(), instructions, records })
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
