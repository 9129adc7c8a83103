//! The files in `cases/`. Each is split, and must be valid before and after.
//!
//! A `.spvasm` file must give the `.out` file beside it: its remarks, and how its disassembly changes. `BLESS=1`
//! rewrites that file, and a line `; limit N` sets the limit. A GLSL shader lists its remarks in lines that start with
//! `// remark: `, and is compiled with each kind of debug information.

use crate::tools::{assemble, bytes, compile, disassemble, instructions, split, validate, words};
use libtest_mimic::Trial;
use rulec_spirv::Module;
use similar::TextDiff;
use spirv::{Op, StorageClass};
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() != "out");
    paths.sort();
    let trial = |path: std::path::PathBuf| {
        Trial::test(format!("cases/{}", path.file_name().unwrap().display()), move || {
            if path.extension().unwrap() == "spvasm" {
                assembly(&path)
            } else {
                glsl(&path)
            }
            Ok(())
        })
    };
    paths.into_iter().map(trial).collect()
}

/// Splits a module, and checks what must hold of every one.
fn checked_split(before: &[u8], limit: u64) -> (Vec<u8>, String) {
    validate(before);
    assert!(Module::read(before).unwrap().to_bytes() == before);
    let (after, remarks) = split(before, limit);
    validate(&after);
    assert_eq!(aggregate_variables(&after), remarks.lines().count(), "each that is left has a remark:\n{remarks}");
    assert!(split(&after, limit).0 == after, "a second run finds nothing to do");
    let swapped = |binary| bytes(&words(binary).into_iter().map(u32::swap_bytes).collect::<Vec<_>>());
    assert!(split(&swapped(before), limit) == (swapped(&after), remarks.clone()), "the byte order does not matter");
    (after, remarks)
}

fn aggregate_variables(binary: &[u8]) -> usize {
    let (mut aggregates, mut pointers, mut count) = (HashSet::new(), HashSet::new(), 0);
    for (op, operands) in instructions(binary) {
        match (op, &operands[..]) {
            (Some(Op::TypeStruct | Op::TypeArray), &[id, ..]) => aggregates.extend([id]),
            (Some(Op::TypePointer), &[id, _, pointee]) if aggregates.contains(&pointee) => pointers.extend([id]),
            (Some(Op::Variable), &[ty, _, storage, ..]) if storage == StorageClass::Function as u32 => {
                count += usize::from(pointers.contains(&ty));
            }
            _ => {}
        }
    }
    count
}

fn assembly(path: &Path) {
    let text = fs::read_to_string(path).unwrap();
    let limit = text.lines().find_map(|line| line.strip_prefix("; limit ")).map_or(0, |limit| limit.parse().unwrap());
    let before = assemble(&text);
    let (after, remarks) = checked_split(&before, limit);
    let actual = remarks + &difference(&disassemble(&before), &disassemble(&after));
    if std::env::var_os("BLESS").is_some() {
        fs::write(path.with_extension("out"), &actual).unwrap();
    }
    let expected = fs::read_to_string(path.with_extension("out")).unwrap_or_default();
    assert!(expected == actual, "{}if the change is wanted, run with BLESS=1", difference(&expected, &actual));
}

fn difference(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string()
}

fn glsl(path: &Path) {
    let text = fs::read_to_string(path).unwrap();
    let expected: BTreeSet<_> = text.lines().filter_map(|line| line.strip_prefix("// remark: ")).collect();
    for flags in [&[][..], &["-g"], &["-gV"]] {
        let before = compile(path, flags);
        let (after, remarks) = checked_split(&before, 0);
        let unplaced: BTreeSet<_> = remarks.lines().map(|remark| &remark[remark.find('`').unwrap()..]).collect();
        assert_eq!(unplaced, expected, "with {flags:?}");
        assert_eq!(described(&before), described(&after), "the debugger still sees every variable");
        assert_eq!(described(&before).is_empty(), flags != ["-gV"]);
    }
}

/// The source variables that a `DebugDeclare` or a `DebugValue` locates.
fn described(binary: &[u8]) -> HashSet<String> {
    let local = |line: &str| {
        let mut words = line.split(' ').skip_while(|word| !matches!(*word, "DebugDeclare" | "DebugValue"));
        words.nth(1).map(str::to_owned)
    };
    disassemble(binary).lines().filter_map(local).collect()
}
