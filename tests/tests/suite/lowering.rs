//! Each module in `lowering/TARGET/` must compile to the `.s` file beside it, which must assemble.

use crate::tools::{Run, TOOLCHAINS, Toolchain, cases, golden, rulec, tool};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let for_target = |toolchain: &'static Toolchain| {
        let cases = cases(&format!("lowering/{}", toolchain.name), &["ll"]).into_iter();
        cases.map(move |(name, path)| Trial::test(name, move || lower(toolchain, &path)))
    };
    TOOLCHAINS.iter().flat_map(for_target).collect()
}

fn lower(toolchain: &Toolchain, module: &Path) -> Result<(), Failed> {
    let expected = module.with_extension("s");
    golden(&expected, &rulec(&["compile", "--target", toolchain.name]).arg(module).succeed()?)?;
    let folder = tempfile::tempdir()?;
    tool(toolchain.gcc).arg("-c").arg(expected).current_dir(&folder).succeed()?;
    Ok(())
}
