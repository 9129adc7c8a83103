//! Each module or rule file in `errors/` must be refused with the message in the `.stderr` file beside it.
//!
//! The first line of a case is a comment with its command, such as `; rulec compile case.ll`.

use crate::tools::{Run, cases, golden, repository, rulec};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let cases = cases("errors", &["ll", "rules"]).into_iter();
    cases.map(|(name, path)| Trial::test(name, move || refuse(&path))).collect()
}

fn refuse(case: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(case)?;
    let (_, arguments) = text.lines().next().and_then(|line| line.split_once(" rulec ")).ok_or("no command")?;
    let arguments: Vec<_> = arguments.split_whitespace().collect();
    golden(&case.with_extension("stderr"), &rulec(&arguments).current_dir(repository("tests/errors")).refuse()?)
}
