//! Each module in `lowering/TARGET/` is an example for `rulec test`. The `.s` file beside it must also assemble.

use crate::tools::{Run, TOOLCHAINS, Toolchain, cases, rulec, tool};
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
    let output = rulec(&["test"]).arg(module).args(std::env::var_os("BLESS").map(|_| "--bless")).output()?;
    if !output.status.success() {
        let text = String::from_utf8([output.stdout, output.stderr].concat())?;
        return Err(format!("{text}to bless all examples, run: BLESS=1 cargo test --test suite lowering").into());
    }
    let (expected, folder) = (module.with_extension("s"), tempfile::tempdir()?);
    if expected.exists() {
        tool(toolchain.gcc).arg("-c").arg(expected).current_dir(&folder).succeed()?;
    }
    Ok(())
}
