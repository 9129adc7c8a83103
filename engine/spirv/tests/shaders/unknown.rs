//! What the grammar does not know is copied through, and keeps whole each variable that it might name.

use crate::tools::{self, assemble, count, instructions, shader, split};
use libtest_mimic::Trial;
use spirv::Op;

pub fn trials() -> Vec<Trial> {
    tools::trials(
        "unknown",
        &[
            ("what_may_name_a_variable_keeps_it", what_may_name_a_variable_keeps_it),
            ("a_literal_is_not_an_id", a_literal_is_not_an_id),
            ("an_unknown_instruction_may_define_read_or_end", an_unknown_instruction_may_define_read_or_end),
        ],
    )
}

/// `%100` is a pair, and `%101` points to its first member. `!N` is the word N, and 60000 is no opcode.
/// An `OpNop` keeps such words from being taken for more operands of the instruction before them.
fn with_pair(globals: &str, body: &str) -> Vec<u8> {
    let globals = format!("%pair = OpTypeArray %uint %u2\n%to_pair = OpTypePointer Function %pair\n{globals}");
    let variable =
        "%100 = OpVariable %to_pair Function\n%101 = OpAccessChain %to_uint %100 %u0\nOpStore %101 %u1\nOpNop";
    // The assembler knows no set called `New`, so its import is spelt out.
    let import = "OpCapability Shader\n!0x0003000b %set !0x77654e";
    assemble(&shader(&globals, &format!("{variable}\n{body}")).replace("OpCapability Shader", import))
}

fn what_may_name_a_variable_keeps_it() {
    for (body, reason) in [
        ("!0x0003ea60 !7 !100", "an unknown instruction (opcode 60000) may refer to it"),
        ("!0x0002ea60 !101", "an unknown instruction (opcode 60000) may refer to it"),
        ("!0x0006000c %void %102 %set !1 !100", "its address escapes into OpExtInst"),
        ("!0x0004003e %101 %u1 !0x40000000", "an access has an unknown memory operand"),
    ] {
        let before = with_pair("", body);
        let (after, remarks) = split(&before, 0);
        assert!(after == before);
        assert_eq!(remarks, format!("`%100` in `%2` stays whole: {reason}\n"));
    }
}

fn a_literal_is_not_an_id() {
    let globals = "%hundred = OpConstant %uint 100\n%long = OpTypeInt 64 0\n%wide = OpConstant %long 100";
    let body = "%x = OpLoad %uint %101 Aligned|MakePointerVisible 100 %u1
        OpSwitch %wide %next 100 %next 0x6400000064 %next
        %next = OpLabel";
    let (after, remarks) = split(&with_pair(globals, body), 0);
    assert_eq!((count(&after, Op::AccessChain), remarks.as_str()), (0, ""));
}

fn an_unknown_instruction_may_define_read_or_end() {
    let body = "%102 = OpLoad %pair %100\nOpNop\n!0x0005ea60 %pair %103 %102 !0xffffffff\nOpStore %100 %103\nOpNop
        !0x0001ea61\n%next = OpLabel";
    let before = with_pair("", body);
    let (after, remarks) = split(&before, 0);
    assert_eq!((count(&after, Op::Variable), remarks.as_str()), (2, ""));
    let unknown = |binary| instructions(binary).into_iter().filter(|(op, _)| op.is_none()).collect::<Vec<_>>();
    assert_eq!(unknown(&before).len(), 2);
    assert_eq!(unknown(&after), unknown(&before));
    let construct = instructions(&after).into_iter().find(|(op, _)| *op == Some(Op::CompositeConstruct));
    assert_eq!(construct.unwrap().1[1], 102);
}
