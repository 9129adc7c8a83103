//! Modules that are cut or damaged get an error with a place, and none makes the pass panic or write an unreadable one.

use crate::tools::{self, assemble, bytes, shader, split, words};
use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::sample::Index;
use rulec_spirv::Module;

pub fn trials() -> Vec<Trial> {
    tools::trials(
        "damage",
        &[
            ("every_cut_is_refused", every_cut_is_refused),
            ("the_place_and_cause_are_named", the_place_and_cause_are_named),
            ("changed_words_do_no_harm", changed_words_do_no_harm),
        ],
    )
}

fn every_cut_is_refused() {
    let binary = assemble(include_str!("../cases/debug-shader.spvasm"));
    for length in 0..binary.len() {
        let error = Module::read(&binary[..length]).err().unwrap_or_else(|| panic!("{length} bytes were accepted"));
        assert!(error.offset <= length, "{error}");
    }
}

fn the_place_and_cause_are_named() {
    let refusal = |binary: &[u8]| Module::read(binary).err().expect("an error").to_string();
    let sound = words(&assemble(&shader("", "")));
    for (index, word, message) in [
        (0, 7, "at byte 0x0: the magic number of SPIR-V is missing"),
        (1, 0x20000, "at byte 0x4: 0x00020000 is not a version of SPIR-V 1"),
        (3, u32::MAX, "at byte 0xc: the id bound is 4294967295, and must be from 1 to 4194303"),
        (3, 1, "at byte 0x28, in OpEntryPoint: the id %1 is not below the module's bound, 1"),
        (5, 17, "at byte 0x14, in OpCapability: the instruction has a length of 0 words"),
        (5, 0x1_0011, "at byte 0x14, in OpCapability: an operand is missing"),
        (5, 0x3_0011, "at byte 0x14, in OpCapability: the instruction is longer than its operands"),
        (5, 0xffff_ffff, "at byte 0x14, in opcode 65535: the file ends inside the instruction"),
        (12, 0, "at byte 0x28, in OpEntryPoint: 0 is not an id"),
        (14, 0x6161_6161, "at byte 0x28, in OpEntryPoint: a string has no end"),
    ] {
        let mut damaged = sound.clone();
        damaged[index] = word;
        assert_eq!(refusal(&bytes(&damaged)), message);
    }
    for (body, message) in [
        ("%50 = OpUndef %uint\n%50 = OpUndef %uint", "in OpUndef: %50 is defined twice"),
        ("%51 = OpCopyObject %uint %50", "in OpCopyObject: %50 is never defined"),
        ("%50 = OpUndef %uint\n%51 = OpUndef %50", "in OpUndef: %50 is not a type"),
        ("%51 = OpUndef %50\n%50 = OpUndef %uint", "in OpUndef: %50 is not a type"),
        ("%50 = OpLabel", "in OpLabel: the instruction cannot stand inside a block"),
        ("OpKill", "in OpReturn: the instruction cannot stand after the end of a block"),
    ] {
        let error = refusal(&assemble(&shader("", body)));
        assert!(error.ends_with(message), "{error}");
    }
    let error = refusal(&assemble(&shader("%50 = OpTypePointer Function %51\n%51 = OpConstant %uint 1", "")));
    assert!(error.ends_with("in OpTypePointer: %51 is not a type"), "{error}");
    let error = refusal(&assemble(&shader("%51 = OpTypeStruct %uint %50", "!0x0002ea60 !50")));
    assert!(error.ends_with("in OpTypeStruct: %50 is not a type"), "{error}");
    let error = refusal(&assemble(&shader("%50 = OpTypeStruct %uint %50", "")));
    assert!(error.ends_with("in OpTypeStruct: %50 must be declared before the type that it is part of"), "{error}");
}

/// Small numbers are mostly ids, so this gives instructions operands of the wrong kind and type.
fn changed_words_do_no_harm() {
    let cases = [
        include_str!("../cases/copies.spvasm"),
        include_str!("../cases/debug-shader.spvasm"),
        include_str!("../cases/decorations.spvasm"),
        include_str!("../cases/initialisers.spvasm"),
    ];
    let modules = cases.map(|text| words(&assemble(text)));
    let changes = prop::collection::vec((any::<Index>(), 0..64u32), 1..4);
    proptest!(crate::random::seeded(4000), |(case in 0..cases.len(), changes in changes)| {
        let mut damaged = modules[case].clone();
        for (place, word) in changes {
            *place.get_mut(&mut damaged) = word;
        }
        match Module::read(&bytes(&damaged)) {
            Ok(_) => drop(split(&bytes(&damaged), 0)),
            Err(error) => prop_assert!(error.offset <= damaged.len() * 4),
        }
    });
}
