//! Runs the data files beside it.
//!
//! A file in `round_trip/` must mean the same to LLVM after it has been read and printed. C++ is compiled first.
//! A file in `errors/` holds modules that each start with `; error: MESSAGE` and `; at: TEXT OF THE SPAN`.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};

fn run(program: &str, arguments: &[&str], input: &str) -> Result<String, Failed> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    let output = Command::new(program).args(arguments).stdin(file).output();
    let output = output.map_err(|error| format!("cannot run {program} ({error}): apt-get install llvm-22 clang-22"))?;
    // LLVM only warns when it drops debug information that it finds broken.
    if !output.status.success() || !output.stderr.is_empty() {
        return Err(format!("{program} says: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn reprint(text: &str) -> Result<String, Failed> {
    let module = rulec_ir::read(text).and_then(|module| rulec_ir::check(&module).map(|()| module));
    Ok(module.map_err(|error| format!("line {}: {error}", error.span.line(text)))?.to_string())
}

fn same_lines(what: &str, expected: &str, actual: &str) -> Result<(), Failed> {
    if expected == actual {
        return Ok(());
    }
    let difference = expected.lines().zip(actual.lines()).find(|(expected, actual)| expected != actual);
    let (expected, actual) = difference.unwrap_or(("(one is longer)", ""));
    Err(format!("{what} differs:\n- {expected}\n+ {actual}").into())
}

fn round_trip(text: &str) -> Result<(), Failed> {
    let printed = reprint(text)?;
    same_lines("LLVM's reading", &run("opt-22", &["-S"], text)?, &run("opt-22", &["-S"], &printed)?)?;
    same_lines("a second printing", &printed, &reprint(&printed)?)?;
    let resaved = format!("\u{feff}{}", text.trim_end().replace("\n  ", "\n\t").replace('\n', "\r\n"));
    same_lines("the text as another editor saves it", &printed, &reprint(&resaved)?)
}

fn round_trip_trials(name: &str, text: String) -> Vec<Trial> {
    if name.ends_with(".ll") {
        return vec![Trial::test(name, move || round_trip(&text))];
    }
    let trial = |level: &'static str| {
        let (text, flags) = (text.clone(), ["-xc++", "-", "-S", "-emit-llvm", "-o-", "-g", "-fopenmp", level]);
        Trial::test(format!("{name}{level}"), move || round_trip(&run("clang-22", &flags, &text)?))
    };
    ["-O0", "-O2"].map(trial).into()
}

fn refusal(case: &str) -> Result<(), Failed> {
    let (message, rest) = case.split_once("\n; at: ").ok_or("the case has no `; at:` line")?;
    let (spanned, text) = rest.split_once('\n').ok_or("the case has no module")?;
    let error = rulec_ir::read(text).and_then(|module| rulec_ir::check(&module)).err().ok_or("it was accepted")?;
    if !error.message.contains(message) {
        return Err(format!("expected: {message}\nfound: {error}").into());
    }
    same_lines("the span", spanned, &text[error.span.range()])
}

fn files(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(move |path| {
        (format!("{folder}/{}", path.file_name().unwrap().display()), fs::read_to_string(path).unwrap())
    })
}

fn main() {
    let mut trials: Vec<_> = files("round_trip").flat_map(|(name, text)| round_trip_trials(&name, text)).collect();
    for seed in 1..=4 {
        let generate = move || run("llvm-stress-22", &["-size=400", &format!("-seed={seed}")], "");
        trials.push(Trial::test(format!("round_trip/random-{seed}"), move || round_trip(&generate()?)));
    }
    for (name, text) in files("errors") {
        for (index, case) in text.split("; error: ").map(str::to_owned).enumerate().skip(1) {
            trials.push(Trial::test(format!("{name}#{index}"), move || refusal(&case)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
