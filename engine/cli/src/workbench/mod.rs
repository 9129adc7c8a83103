//! What the commands for rule authors are made of.

pub mod bisection;
pub mod coverage;
pub mod example;
pub mod explain;
pub mod gaps;
pub mod lint;
pub mod statistics;

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
