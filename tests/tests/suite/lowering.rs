//! Each module in `lowering/TARGET/` is an example for `rulec test`. The `.s` file beside it must also assemble.

use crate::tools::{Run, TOOLCHAINS, Toolchain, cases, rulec, tool};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let for_target = |toolchain: &'static Toolchain| {
        let cases = cases(&format!("lowering/{}", toolchain.name), &["ll"]).into_iter();
        cases.map(move |(name, path)| Trial::test(name, move || lower(toolchain, &path)))
    };
    let chains = Trial::test("lowering/x86_64/chains", chains_stay_interleaved_unless_many_spill);
    TOOLCHAINS.iter().flat_map(for_target).chain([chains]).collect()
}

/// Of so many chains of products, which the input interleaves, whether the first is finished before the second starts.
fn finishes_first_chain(chains: usize) -> Result<bool, Failed> {
    let mut text = String::from("define i32 @f(i32 %a) {\n%sum0 = add i32 0, 0\n");
    text.extend((0..chains).map(|chain| format!("%x{chain}.0 = xor i32 %a, {}\n", chain + 1000)));
    for (step, chain) in (0..8).flat_map(|step| (0..chains).map(move |chain| (step, chain))) {
        text += &format!("%y{chain}.{step} = mul i32 %x{chain}.{step}, %a\n");
        text += &format!("%x{chain}.{} = xor i32 %y{chain}.{step}, 77\n", step + 1);
    }
    text.extend((0..chains).map(|chain| format!("%sum{} = add i32 %sum{chain}, %x{chain}.8\n", chain + 1)));
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("in.ll"), text + &format!("ret i32 %sum{chains}\n}}"))?;
    let assembly = rulec(&["compile", "in.ll", "--target", "x86_64"]).current_dir(&folder).succeed()?;
    let products: Vec<_> = assembly.lines().filter(|line| line.contains("imul")).collect();
    Ok(products[..8].iter().all(|product| *product == products[0]))
}

fn chains_stay_interleaved_unless_many_spill() -> Result<(), Failed> {
    assert_eq!([finishes_first_chain(13)?, finishes_first_chain(30)?], [false, true]);
    Ok(())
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
