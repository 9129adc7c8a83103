//! Huge and deep types, extreme indexes, and modules that have no ids to spare.

use crate::tools::{self, assemble, bytes, count, shader, split, words};
use libtest_mimic::Trial;
use spirv::Op;

const TOO_LARGE: &str = "its pieces would exceed the limits of SPIR-V\n";

pub fn trials() -> Vec<Trial> {
    tools::trials(
        "limits",
        &[
            ("a_billion_elements_stay", a_billion_elements_stay),
            ("indexes_are_signed_and_may_be_wide", indexes_are_signed_and_may_be_wide),
            ("only_named_elements_cost", only_named_elements_cost),
            ("a_huge_member_keeps_no_other", a_huge_member_keeps_no_other),
            ("deep_nesting_is_cut_off", deep_nesting_is_cut_off),
            ("the_id_bound_is_kept", the_id_bound_is_kept),
        ],
    )
}

/// A variable `%v` of nested arrays, whose type is `%whole`. The innermost length comes first.
fn arrays(lengths: &[u32], body: &str) -> Vec<u8> {
    let name = |depth| match depth {
        0 => "%uint".to_owned(),
        _ if depth == lengths.len() => "%whole".to_owned(),
        _ => format!("%array{depth}"),
    };
    let declare = |(depth, length)| {
        format!("%n{depth} = OpConstant %uint {length}\n{} = OpTypeArray {} %n{depth}\n", name(depth + 1), name(depth))
    };
    let globals = lengths.iter().enumerate().map(declare).collect::<String>() + "%to = OpTypePointer Function %whole";
    assemble(&shader(&globals, &format!("%v = OpVariable %to Function\n{body}")))
}

const READ_WHOLE: &str = "%x = OpLoad %whole %v\n%y = OpCopyObject %whole %x";
const WRITE_ONE: &str = "%p = OpAccessChain %to_uint %v %u1\nOpStore %p %u1";

fn a_billion_elements_stay() {
    for (lengths, body) in [
        (&[1_000_000_000][..], WRITE_ONE),
        (&[1_000_000_000], READ_WHOLE),
        (&[1000, 1000, 1000], READ_WHOLE),
        (&[2; 100], READ_WHOLE),
        // One more than `OpCompositeConstruct` can take.
        (&[65_533], READ_WHOLE),
    ] {
        let before = arrays(lengths, body);
        let (after, remarks) = split(&before, 0);
        assert!(after == before && remarks.ends_with(TOO_LARGE), "{lengths:?}: {remarks}");
    }
    assert_eq!(count(&split(&arrays(&[65_532], READ_WHOLE), 0).0, Op::Variable), 65_532);
}

fn indexes_are_signed_and_may_be_wide() {
    for (ty, index) in [("32 1", "-1"), ("8 0", "200"), ("64 0", "0x100000001")] {
        let body =
            format!("%ty = OpTypeInt {ty}\n%index = OpConstant %ty {index}\n%p = OpAccessChain %to_uint %v %index");
        let (_, remarks) = split(&arrays(&[300], &body), 0);
        assert!(remarks.ends_with("an access lies outside it\n"), "{index}: {remarks}");
    }
}

fn only_named_elements_cost() {
    let body = format!("{WRITE_ONE}\n%x = OpUndef %whole\nOpStore %v %x");
    let (after, remarks) = split(&arrays(&[100_000], &body), 0);
    assert_eq!((count(&after, Op::Variable), count(&after, Op::Store), remarks.as_str()), (1, 2, ""));
}

fn a_huge_member_keeps_no_other() {
    let globals = "%n = OpConstant %uint 1000000000\n%huge = OpTypeArray %uint %n
        %whole = OpTypeStruct %uint %huge\n%to = OpTypePointer Function %whole";
    let body = format!("%v = OpVariable %to Function\n{READ_WHOLE}");
    let (after, remarks) = split(&assemble(&shader(globals, &body)), 0);
    assert_eq!(count(&after, Op::Variable), 2);
    assert!(remarks.ends_with(&format!(".1` in `%1` stays whole: {TOO_LARGE}")), "{remarks}");
}

fn deep_nesting_is_cut_off() {
    let (after, remarks) = split(&arrays(&[1; 20_000], READ_WHOLE), 0);
    assert_eq!(count(&after, Op::CompositeConstruct), 255);
    assert!(remarks.ends_with("it is nested too deeply\n"), "{remarks}");
}

fn the_id_bound_is_kept() {
    let limit = 0x3f_ffff;
    let mut module = words(&assemble(include_str!("../cases/debug-shader.spvasm")));
    let mut refusals = Vec::new();
    for spare in (0..200).step_by(20) {
        module[3] = limit - spare;
        let (after, remarks) = split(&bytes(&module), 0);
        assert!(words(&after)[3] <= limit);
        refusals.push(remarks.contains(TOO_LARGE));
    }
    assert_eq!((refusals[0], refusals[9]), (true, false));
}
