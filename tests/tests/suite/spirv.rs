//! SPIR-V through `rulec opt` and the library. The pass itself is tested in `engine/spirv/tests`.

use crate::tools::{Run, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use rulec::{BinaryFile, Compiler};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

type Outcome = Result<(), Failed>;

/// Each test runs in a folder of its own, which holds a compiled shader as `in.spv`.
pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, test: fn(&Path) -> Outcome| {
        Trial::test(format!("spirv/{name}"), move || {
            let folder = tempfile::tempdir()?;
            let mut glslang = tool(&["glslangValidator", "-V", "-g", "lights.frag", "-o"]);
            glslang.arg(folder.path().join("in.spv")).current_dir(repository("examples")).succeed()?;
            test(folder.path())
        })
    };
    vec![
        trial("the_program_and_the_library_agree", the_program_and_the_library_agree),
        trial("no_passes_change_nothing", no_passes_change_nothing),
        trial("remarks_and_times_are_reported", remarks_and_times_are_reported),
        trial("errors_leave_the_output_alone", errors_leave_the_output_alone),
    ]
}

fn opt(folder: &Path, arguments: &str) -> Command {
    let mut command = rulec(&["opt", "-o", "out.spv"]);
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

fn the_program_and_the_library_agree(folder: &Path) -> Outcome {
    let shader = BinaryFile::read(folder.join("in.spv"))?;
    for (limit, is_split) in [(0, true), (2, false)] {
        opt(folder, &format!("in.spv --passes sroa,sroa --verify-each --sroa-limit {limit}")).succeed()?;
        tool(&["spirv-val", "out.spv"]).current_dir(folder).succeed()?;
        let text = tool(&["spirv-dis", "out.spv"]).current_dir(folder).succeed()?;
        assert_eq!(text.contains("OpVariable %_ptr_Function_Light"), !is_split, "{text}");
        let split = Compiler::new().passes(["sroa"]).sroa_limit(limit).optimize_spirv(&shader)?;
        assert!(split == fs::read(folder.join("out.spv"))?);
    }
    Ok(())
}

/// The magic number tells what a file is, and not its name.
fn no_passes_change_nothing(folder: &Path) -> Outcome {
    let little = fs::read(folder.join("in.spv"))?;
    let big = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    for input in [little, big] {
        fs::write(folder.join("shader.ll"), &input)?;
        opt(folder, "shader.ll").succeed()?;
        assert!(input == fs::read(folder.join("out.spv"))?);
        assert!(input == rulec(&["opt", "-"]).stdin(File::open(folder.join("shader.ll"))?).output()?.stdout);
    }
    fs::copy(repository("examples/divide.ll"), folder.join("text.spv"))?;
    opt(folder, "text.spv").succeed()?;
    mentions(&fs::read_to_string(folder.join("out.spv"))?, "define ")
}

fn remarks_and_times_are_reported(folder: &Path) -> Outcome {
    let messages = |options| opt(folder, options).output().map(|it| String::from_utf8_lossy(&it.stderr).into_owned());
    let remark = "remark: lights.frag:19:0: `light.2` in `main` stays whole: it is indexed by a variable\n";
    same(remark, &messages("in.spv --passes sroa --pass-remarks sroa")?)?;
    mentions(&messages("in.spv --passes sroa --time-passes")?, "%  sroa\n")?;
    mentions(&messages("in.spv --passes sroa --disable-rule any")?, "warning: no rule is applied")
}

fn errors_leave_the_output_alone(folder: &Path) -> Outcome {
    let shader = fs::read(folder.join("in.spv"))?;
    fs::write(folder.join("empty.spv"), "")?;
    fs::write(folder.join("cut.spv"), &shader[..shader.len() - 4])?;
    fs::write(folder.join("bound.spv"), [&shader[..12], &3u32.to_ne_bytes(), &shader[16..]].concat())?;
    fs::write(folder.join("out.spv"), "precious")?;
    for (arguments, message) in [
        ("empty.spv", "`empty.spv` is invalid SPIR-V at byte 0x0: the magic number of SPIR-V is missing"),
        ("cut.spv --passes sroa", "the file ends inside a function"),
        ("bound.spv", "is not below the module's bound, 3"),
        ("in.spv --passes sroa,dce", "the pass `dce` does not apply to `in.spv`, which is SPIR-V"),
        ("in.spv --passes default", "the pass `peephole` does not apply"),
        ("in.spv --passes sora", "there is no pass or pipeline `sora`"),
        ("in.spv --passes sroa --print-after all", "`--print-after` does not apply"),
        ("in.spv --passes sroa --debugify-each", "checking debug information does not apply"),
        ("in.spv --passes sroa --validate", "`--validate` does not apply"),
        ("in.spv --stats", "`in.spv` is a SPIR-V binary"),
    ] {
        mentions(&opt(folder, arguments).refuse()?, message)?;
        same("precious", &fs::read_to_string(folder.join("out.spv"))?)?;
    }
    mentions(&rulec(&["compile", "in.spv"]).current_dir(folder).refuse()?, "`in.spv` is a SPIR-V binary")
}
