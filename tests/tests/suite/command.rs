//! The command line: its options, its streams, and what it leaves on disk.

use crate::tools::{Run, TOOLCHAINS, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

type Outcome = Result<(), Failed>;

/// Each test runs in a folder of its own, which holds the example as `in.ll`.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(Trial::test(concat!("command/", stringify!($test)), || {
            let folder = tempfile::tempdir()?;
            fs::copy(repository("examples/checksum.ll"), folder.path().join("in.ll"))?;
            $test(folder.path())
        })),*]
    };
}

pub fn trials() -> Vec<Trial> {
    trials![
        user_rules_need_no_rebuild,
        a_copied_target_can_be_edited,
        the_built_in_rules_need_no_cache,
        a_damaged_cache_changes_nothing,
        cached_rules_displace_only_the_oldest,
        a_misspelt_key_is_named,
        a_huge_number_is_named,
        a_bad_loop_alignment_is_named,
        threads_change_nothing,
        neighbours_change_nothing,
        the_first_error_wins,
        editors_change_nothing,
        an_error_leaves_the_output_alone,
        links_and_modes_are_kept,
        devices_are_written_in_place,
        a_closed_pipe_is_quiet,
        an_interruption_leaves_nothing,
        processes_share_the_caches,
        file_names_stay_text,
        standard_input_is_read,
        bitcode_gets_a_hint,
        bad_usage_is_named,
        a_huge_zero_costs_nothing,
    ]
}

fn compile(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = rulec(&["compile"]);
    command.args(arguments).current_dir(folder);
    command
}

fn edit(path: &Path, change: impl Fn(&str) -> String) -> Outcome {
    Ok(fs::write(path, change(&fs::read_to_string(path)?))?)
}

fn copy_target(folder: &Path) -> Outcome {
    tool(&["cp", "-R"]).arg(repository("targets/arm32")).arg(folder.join("mine")).succeed().map(drop)
}

fn copy_division(folder: &Path) -> Outcome {
    fs::copy(repository("examples/divide.ll"), folder.join("in.ll"))?;
    Ok(fs::copy(repository("examples/divide.rules"), folder.join("divide.rules")).map(drop)?)
}

fn user_rules_need_no_rebuild(folder: &Path) -> Outcome {
    copy_division(folder)?;
    mentions(&compile(folder, &["in.ll"]).succeed()?, "__aeabi_uidiv")?;
    mentions(&compile(folder, &["in.ll", "--rules", "divide.rules"]).succeed()?, "\tudiv ")?;
    edit(&folder.join("divide.rules"), |text| text.replace('\n', "\r"))?;
    mentions(&compile(folder, &["in.ll", "--rules", "divide.rules"]).succeed()?, "\tudiv ")
}

fn a_copied_target_can_be_edited(folder: &Path) -> Outcome {
    copy_target(folder)?;
    let mut command = compile(folder, &["in.ll", "--target", "mine"]);
    same(&compile(folder, &["in.ll"]).succeed()?, &command.succeed()?)?;
    edit(&folder.join("mine/instructions/control.rules"), |text| text.replace("b{c} {to}", "b{c} {to} @ edited"))?;
    mentions(&command.succeed()?, " @ edited\n")
}

fn the_built_in_rules_need_no_cache(folder: &Path) -> Outcome {
    fs::write(folder.join("plain.ll"), "define i32 @twice(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}")?;
    let compilations = TOOLCHAINS.iter().map(|toolchain| vec!["compile", "plain.ll", "--target", toolchain.name]);
    let optimisations = ["plain.ll", "in.ll"].map(|module| vec!["opt", module, "--passes", "peephole"]);
    for arguments in compilations.chain(optimisations) {
        rulec(&arguments).current_dir(folder).env("XDG_CACHE_HOME", folder).succeed()?;
        assert!(!folder.join("rulec/libraries").exists(), "{arguments:?} checked the rules again");
    }
    Ok(())
}

fn a_damaged_cache_changes_nothing(folder: &Path) -> Outcome {
    let run = || compile(folder, &["in.ll", "--features", "+hwdiv"]).env("XDG_CACHE_HOME", folder).succeed();
    let expected = run()?;
    let cached = fs::read_dir(folder.join("rulec/libraries"))?.next().ok_or("nothing is cached")??.path();
    let whole = fs::read(&cached)?;
    same(&expected, &run()?)?;
    let respelt = whole.iter().enumerate().map(|(at, &byte)| if at > 32 && byte == b'r' { b'x' } else { byte });
    for damaged in [respelt.collect(), whole[..whole.len() / 2].to_vec(), Vec::new()] {
        fs::write(&cached, damaged)?;
        same(&expected, &run()?)?;
    }
    Ok(())
}

fn cached_rules_displace_only_the_oldest(folder: &Path) -> Outcome {
    let cache = folder.join("rulec/libraries");
    fs::create_dir_all(&cache)?;
    for age in 0..64 {
        File::create(cache.join(age.to_string()))?.set_modified(SystemTime::now() - Duration::from_secs(60 + age))?;
    }
    compile(folder, &["in.ll", "--features", "+hwdiv"]).env("XDG_CACHE_HOME", folder).succeed()?;
    let lengths = (0..64).map(|age| fs::metadata(cache.join(age.to_string())).ok().map(|file| file.len()));
    assert_eq!(lengths.collect::<Vec<_>>(), [&[Some(0); 63][..], &[None]].concat());
    Ok(())
}

fn a_misspelt_key_is_named(folder: &Path) -> Outcome {
    copy_target(folder)?;
    edit(&folder.join("mine/target.toml"), |text| text.replace("stack-pointer", "stack-pionter"))?;
    let message = compile(folder, &["in.ll", "--target", "mine"]).refuse()?;
    mentions(&message, "unknown field `stack-pionter`")?;
    mentions(&message, "--> mine/target.toml:")
}

fn a_huge_number_is_named(folder: &Path) -> Outcome {
    fs::create_dir(folder.join("mine"))?;
    ["instruction-bytes", "inline-memory-limit", "frame.alignment"].into_iter().try_for_each(|key| {
        let description = format!("format = 1\nname = 'mine'\nextends = 'arm32'\n{key} = 2147483648");
        fs::write(folder.join("mine/target.toml"), description)?;
        mentions(&compile(folder, &["in.ll", "--target", "mine"]).refuse()?, "at most 4096\n --> mine/target.toml:4")
    })
}

fn a_bad_loop_alignment_is_named(folder: &Path) -> Outcome {
    fs::create_dir(folder.join("mine"))?;
    let mistakes = [
        ("loop-alignment = 24", "must be a power of two, and at most 4096\n --> mine/target.toml:4"),
        ("loop-alignment = 8192", "at most 4096\n --> mine/target.toml:4"),
        ("loop-padding = 0", "nonzero u32\n --> mine/target.toml:5"),
    ];
    mistakes.into_iter().try_for_each(|(line, message)| {
        let description = format!("format = 1\nname = 'mine'\nextends = 'arm32'\n[assembly]\n{line}");
        fs::write(folder.join("mine/target.toml"), description)?;
        mentions(&compile(folder, &["in.ll", "--target", "mine"]).refuse()?, message)
    })
}

/// Makes `in.ll` of a test program.
fn translate(folder: &Path, program: &str) -> Outcome {
    let mut clang = tool(TOOLCHAINS[0].clang);
    clang.args(["-O2", "-S", "-emit-llvm", "-o", "in.ll"]).arg(repository("tests/programs").join(program));
    clang.current_dir(folder).succeed().map(drop)
}

fn threads_change_nothing(folder: &Path) -> Outcome {
    // The second is too long for one batch.
    ["vectors.c", "odd-widths.c"].into_iter().try_for_each(|program| {
        translate(folder, program)?;
        let run = |threads| compile(folder, &["in.ll", threads]).succeed();
        let alone = run("-j1")?;
        ["-j2", "-j7"].into_iter().try_for_each(|threads| same(&alone, &run(threads)?))
    })
}

/// The functions of a batch share what selection remembers, so here they are compiled in the opposite order as well.
fn neighbours_change_nothing(folder: &Path) -> Outcome {
    translate(folder, "vector-loops.c")?;
    let bodies = || -> Result<String, Failed> {
        let assembly = compile(folder, &["in.ll"]).succeed()?;
        let unlabelled = |body: &str| body.lines().filter(|line| !line.contains(".L")).collect::<Vec<_>>().join("\n");
        let bodies = assembly.split("\t.type ").filter_map(|item| item.split_once("\t.size "));
        let mut bodies: Vec<_> = bodies.map(|(body, _)| unlabelled(body)).collect();
        bodies.sort();
        Ok(bodies.join("\n"))
    };
    let forwards = bodies()?;
    mentions(&forwards, "main:")?;
    edit(&folder.join("in.ll"), |text| {
        // The first item starts with the module's header.
        let mut items: Vec<_> = text.split_inclusive("\n}\n").collect();
        items[1..].reverse();
        items.concat()
    })?;
    same(&forwards, &bodies()?)
}

fn the_first_error_wins(folder: &Path) -> Outcome {
    // This one fails last, when it is allocated, and the others fail in selection. They fill several batches.
    let first =
        "define void @first(i32 %a, i32 %b) {\ncall void asm \"\", \"{r0},{r0}\"(i32 %a, i32 %b)\nret void\n}\n";
    let function = |number| format!("define void @f{number}(<vscale x 4 x i32> %x) {{ ret void }}\n");
    let (example, others) = (fs::read_to_string(folder.join("in.ll"))?, (0..5000).map(function).collect::<String>());
    [("", "`@f0`"), (first, "`@first`")].into_iter().try_for_each(|(first, name)| {
        fs::write(folder.join("in.ll"), format!("{example}{first}{others}"))?;
        ["-j1", "-j8"]
            .into_iter()
            .try_for_each(|threads| mentions(&compile(folder, &["in.ll", threads]).refuse()?, name))
    })
}

fn editors_change_nothing(folder: &Path) -> Outcome {
    copy_target(folder)?;
    copy_division(folder)?;
    let mut command = compile(folder, &["in.ll", "--target", "mine", "--rules", "divide.rules"]);
    let clean = command.succeed()?;
    for (name, comment) in [("in.ll", ";"), ("divide.rules", "//"), ("mine/target.toml", "#")] {
        let resave = |text: &str| text.trim_end().replace("\n  ", "\n\t").replace('\n', "\r\n");
        edit(&folder.join(name), |text| format!("\u{feff}{comment} déjà vu\r\n{}", resave(text)))?;
    }
    same(&clean, &command.succeed()?)
}

fn an_error_leaves_the_output_alone(folder: &Path) -> Outcome {
    edit(&folder.join("in.ll"), |text| format!("{text}define void @last(<vscale x 4 x i32> %x) {{ ret void }}"))?;
    fs::write(folder.join("old.s"), "as before")?;
    for output in ["old.s", "new.s"] {
        mentions(&compile(folder, &["in.ll", "-o", output]).refuse()?, "`@last`")?;
    }
    same("as before", &fs::read_to_string(folder.join("old.s"))?)?;
    same("in.ll\nold.s\n", &tool(&["ls", "-A"]).arg(folder).succeed()?)
}

fn links_and_modes_are_kept(folder: &Path) -> Outcome {
    let mode = |name| fs::metadata(folder.join(name)).map(|file| format!("{:o}", file.permissions().mode() & 0o777));
    File::create(folder.join("usual"))?;
    symlink("real.s", folder.join("link.s"))?;
    let mut command = compile(folder, &["in.ll", "-o", "link.s"]);
    command.succeed()?;
    same(&mode("usual")?, &mode("real.s")?)?;
    fs::write(folder.join("real.s"), "stale")?;
    fs::set_permissions(folder.join("real.s"), Permissions::from_mode(0o640))?;
    command.succeed()?;
    same("640", &mode("real.s")?)?;
    mentions(&fs::read_to_string(folder.join("real.s"))?, "checksum:")
}

fn devices_are_written_in_place(folder: &Path) -> Outcome {
    same("", &compile(folder, &["in.ll", "-o", "/dev/null"]).succeed()?)?;
    mentions(&compile(folder, &["in.ll", "-o", "/dev/full"]).refuse()?, "cannot write `/dev/full`: No space left")?;
    fs::write(folder.join("log"), "earlier\n")?;
    let log = File::options().append(true).open(folder.join("log"))?;
    compile(folder, &["in.ll", "-o", "/dev/stdout"]).stdout(log).succeed()?;
    let expected = format!("earlier\n{}", compile(folder, &["in.ll"]).succeed()?);
    same(&expected, &fs::read_to_string(folder.join("log"))?)
}

fn a_closed_pipe_is_quiet(folder: &Path) -> Outcome {
    let (_, writer) = std::io::pipe()?;
    compile(folder, &["in.ll"]).stdout(writer).succeed().map(drop)
}

/// The preprocessor that `cc` starts is the one to interrupt it, and then waits for the end of its output's reader.
fn an_interruption_leaves_nothing(folder: &Path) -> Outcome {
    fs::create_dir(folder.join("temporary"))?;
    fs::write(folder.join("clang"), "#!/bin/sh\nkill -INT $PPID\nwhile echo 2>&-; do sleep 0.1; done\n")?;
    fs::set_permissions(folder.join("clang"), Permissions::from_mode(0o755))?;
    let mut command = rulec(&["cc", "--target", "arm32", "in.ll", "second.c", "-o", "program"]);
    command.env("RULEC_CLANG", "./clang").env("TMPDIR", folder.join("temporary")).current_dir(folder);
    same("Some(2)", &format!("{:?}", command.output()?.status.signal()))?;
    same(".:\nclang\nin.ll\ntemporary\n\n./temporary:\n", &tool(&["ls", "-AR"]).current_dir(folder).succeed()?)
}

/// Rule files of one name take the same place in the cache, whatever they say.
fn processes_share_the_caches(folder: &Path) -> Outcome {
    let run = |amount: u32| -> Outcome {
        let own = folder.join(amount.to_string());
        fs::create_dir(&own)?;
        let rules = format!(
            "inst I(a: Gpr) -> d: Gpr \"mark{amount}\" means a + {amount} cost 0\nrule r: add.i32(x, 1) => I(x)"
        );
        fs::write(own.join("own.rules"), rules)?;
        fs::write(own.join("in.ll"), "define i32 @f(i32 %x) { %y = add i32 %x, 1  ret i32 %y }")?;
        let start = |words: &[&str]| {
            rulec(words).args(["--target", "arm32"]).env("XDG_CACHE_HOME", folder).current_dir(&own).output()
        };
        for _ in 0..3 {
            let assembly = start(&["compile", "in.ll", "--rules", "own.rules", "--no-verify"])?.stdout;
            mentions(&String::from_utf8(assembly)?, &format!("mark{amount}"))?;
            let is_compiled = start(&["compile", "in.ll", "--rules", "own.rules"])?.status.success();
            same(&(amount == 1).to_string(), &is_compiled.to_string())?;
            same(&(amount == 1).to_string(), &start(&["verify", "own.rules"])?.status.success().to_string())?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [1, 2, 3].map(|amount| scope.spawn(move || run(amount)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("no test panics"))
    })
}

fn file_names_stay_text(folder: &Path) -> Outcome {
    let name = "a \"b\" 'c' $(touch d);\n<é>\\";
    fs::write(folder.join(format!("{name}.c")), "#include <stdio.h>\nint main(void) { fputs(__FILE__, stdout); }")?;
    let mut command = rulec(&["cc", "--target", "arm32", "-g", "-static", &format!("{name}.c"), "-o", name]);
    command.current_dir(folder).succeed()?;
    same(&format!("{name}.c"), &tool(TOOLCHAINS[0].qemu).arg(folder.join(name)).succeed()?)?;
    same("3", &fs::read_dir(folder)?.count().to_string())
}

fn standard_input_is_read(folder: &Path) -> Outcome {
    rulec(&["opt", "-", "-o", "again.ll"]).stdin(File::open(folder.join("in.ll"))?).current_dir(folder).succeed()?;
    let piped = compile(folder, &["-", "-o", "-"]).stdin(File::open(folder.join("again.ll"))?).succeed()?;
    same(&compile(folder, &["in.ll"]).succeed()?, &piped)
}

fn bitcode_gets_a_hint(folder: &Path) -> Outcome {
    tool(&["llvm-as-22", "in.ll"]).current_dir(folder).succeed()?;
    mentions(&compile(folder, &["in.bc"]).refuse()?, "llvm-dis")
}

fn bad_usage_is_named(folder: &Path) -> Outcome {
    fs::write(folder.join("latin.ll"), b"\n; caf\xe9")?;
    let cases: [(&[&str], &str); 7] = [
        (&["absent.ll"], "cannot read `absent.ll`"),
        (&["latin.ll"], "line 2 of `latin.ll` is not UTF-8"),
        (&["in.ll", "--target", "vax"], "there is no target `vax`"),
        (&["in.ll", "--rules", "absent.rules"], "cannot read `absent.rules`"),
        (&["in.ll", "-o", "absent/out.s"], "cannot write `absent/out.s`"),
        (&["in.ll", "-j0"], "invalid value '0'"),
        (&["-", "--rules", "-"], "only one file can come from standard input"),
    ];
    cases.into_iter().try_for_each(|(arguments, message)| mentions(&compile(folder, arguments).refuse()?, message))
}

fn a_huge_zero_costs_nothing(folder: &Path) -> Outcome {
    let ty = "[2000000000 x i8]";
    edit(&folder.join("in.ll"), |text| {
        format!("{text}@huge = global {{ i8, {ty} }} {{ i8 1, {ty} zeroinitializer }}")
    })?;
    mentions(&compile(folder, &["in.ll"]).succeed()?, ".zero 2000000000")
}
