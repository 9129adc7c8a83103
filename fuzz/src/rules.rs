//! Checks, outlines and formats a rule file. Formatted text must stay as it is when it is formatted again.

#![no_main]

use rulec_dsl::text::{format, outline, unused};
use rulec_dsl::{Class, Features, Machine, Register, Source, Type};

fn machine() -> Machine {
    let class = |name: &str, bits, bank, types: &[&str]| Class {
        name: name.into(),
        bits,
        bank,
        types: types.iter().copied().filter_map(Type::from_name).collect(),
        names: vec!["first".into()],
        views: vec![("lo".into(), vec!["half".into()])],
    };
    let classes = vec![
        class("Gpr", 32, Some(0), &["i32"]),
        class("Dpr", 64, Some(1), &["f64", "<8 x i8>", "<2 x i32>"]),
        class("Flags", 4, None, &[]),
    ];
    Machine {
        classes: classes.into(),
        registers: vec![("r0".into(), vec![Register { bank: 0, index: 0 }])],
        starts: vec![vec![0], vec![1]],
        predicate: Some("Cond".into()),
        features: Features { names: vec!["hwdiv".into()], ..Features::default() },
        ..Machine::abstract_machine(32)
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = |name: &str, text| Source { path: name.into(), namespace: name.into(), text };
    let sources = [source("prelude", include_str!("prelude.rules").into()), source("own", text.to_owned().into())];
    match rulec_dsl::load(&sources, machine()) {
        Ok(library) => _ = unused(&sources, &library),
        Err(errors) => {
            assert!(!errors.is_empty(), "a refusal has no message");
            outline(text, 1);
        }
    }
    if let Ok(formatted) = format(text) {
        assert_eq!(format(&formatted).expect("what was formatted parses"), formatted);
    }
});
