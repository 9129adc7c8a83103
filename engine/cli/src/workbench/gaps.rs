//! Reports what a target cannot lower.

use crate::session::uncompilable;
use crate::target::Loaded;
use crate::{Error, TextFile};
use rulec_codegen::coverage::{self, Gap};

/// One report for each gap. It must run in a pool of the compiler.
pub fn reports(loaded: &Loaded) -> Result<Vec<Error>, Error> {
    let report = |Gap { error, example }| {
        let example = TextFile { name: "example.ll".to_owned(), text: example.unwrap_or_default() };
        uncompilable(&example, &loaded.sources, error)
    };
    let gaps = coverage::gaps(&loaded.target).map_err(|error| report(Gap { error, example: None }))?;
    Ok(gaps.into_iter().map(report).collect())
}
