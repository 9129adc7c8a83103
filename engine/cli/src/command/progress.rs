//! The progress bar, which appears only at a terminal and only when the work takes a while.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(500);

/// Takes the number of functions that are done, and their total. Dropping it clears the bar.
pub fn bar() -> impl Fn(usize, usize) + Send + Sync {
    let start = stderr().is_terminal().then(Instant::now);
    let bar = OnceLock::new();
    move |done, total| {
        if start.is_some_and(|start| start.elapsed() >= DELAY) {
            bar.get_or_init(|| styled(total)).set_position(done as u64);
        }
    }
}

fn styled(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Compiling [{bar:40}] {pos}/{len} functions");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}
