//! The progress bar, which appears only at a terminal and only when the work takes a while.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(500);

/// Takes the number of things that are done, and their total. Dropping it clears the bar.
pub fn bar(activity: &'static str, things: &'static str) -> impl Fn(usize, usize) + Send + Sync {
    let start = stderr().is_terminal().then(Instant::now);
    let bar = OnceLock::new();
    move |done, total| {
        if start.is_some_and(|start| start.elapsed() >= DELAY) {
            let bar = bar.get_or_init(|| styled(activity, things));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}

fn styled(activity: &str, things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{activity} [{{bar:40}}] {{pos}}/{{len}} {things}"));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
