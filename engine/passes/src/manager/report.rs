//! What a pipeline has to tell its user. Its order never depends on the number of threads.

use super::Options;
use rulec_ir::{Global, Metadata, Pools};
use rulec_rewrite::trace::Record;
use std::fmt::{self, Display};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Report {
    pub messages: Vec<Message>,
    /// Whether a check found something that should make the command fail.
    pub failed: bool,
    /// If asked for: the source locations that rules took the last instruction from.
    pub lost_locations: Vec<LostLocation>,
    /// If asked for: the time that each pass took on all threads together, in the order of their first runs.
    pub times: Vec<(&'static str, Duration)>,
    /// If asked for: what the rules did, for each time that they ran on a function.
    pub records: Vec<(Global, Record)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Remark {
        pass: &'static str,
        position: Option<Position>,
        text: String,
    },
    /// Text that is shown as it is, without its last newline.
    Text(String),
}

#[derive(Clone, Debug)]
pub struct LostLocation {
    /// A `DILocation`.
    pub location: Metadata,
    pub rule: String,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

impl Position {
    /// The place of a `DILocation` or of a `DISubprogram`.
    pub fn of(pools: &Pools, node: Metadata) -> Option<Position> {
        let file_of = |node| pools.node_field(node, "file");
        let file = file_of(node).or_else(|| file_of(pools.node_field(node, "scope")?))?;
        let file = pools.text(pools.string_field(file, "filename")?).into_owned();
        Some(Position { file, line: pools.number_field(node, "line"), column: pools.number_field(node, "column") })
    }
}

impl Report {
    pub fn say(&mut self, text: impl Into<String>) {
        self.messages.push(Message::Text(text.into()));
    }

    /// Does the work of a pass, and notes the time that it takes if that is asked for.
    pub fn timed<T>(&mut self, pass: &'static str, options: &Options, work: impl FnOnce() -> T) -> T {
        let (start, result) = (options.time_passes.then(Instant::now), work());
        if let Some(start) = start {
            self.add_time(pass, start.elapsed());
        }
        result
    }

    pub(super) fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += time,
            None => self.times.push((pass, time)),
        }
    }

    pub fn append(&mut self, other: Report) {
        self.messages.extend(other.messages);
        self.lost_locations.extend(other.lost_locations);
        self.records.extend(other.records);
        self.failed |= other.failed;
        other.times.into_iter().for_each(|(pass, time)| self.add_time(pass, time));
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Message::Remark { position: Some(Position { file, line, column }), text, .. } => {
                write!(out, "remark: {file}:{line}:{column}: {text}")
            }
            Message::Remark { text, .. } => write!(out, "remark: <unknown>:0:0: {text}"),
            Message::Text(text) => out.write_str(text),
        }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.messages.iter().try_for_each(|message| writeln!(out, "{message}"))?;
        let total = self.times.iter().map(|(_, time)| *time).sum::<Duration>();
        for (pass, time) in self.times.iter().chain((!self.times.is_empty()).then_some(&("total", total))) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(out, "{:10.3} ms {share:5.1}%  {pass}", time.as_secs_f64() * 1e3)?;
        }
        Ok(())
    }
}
