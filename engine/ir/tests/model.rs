//! What a user of the library sees of a module: layouts, look-ups, edits and limits.

use rulec_ir::{ErrorKind, MAX_NESTING, MetadataValue, Module, check, is_bitcode, read};

fn module(text: &str) -> Module {
    let module = read(text).unwrap();
    check(&module).unwrap();
    module
}

#[test]
fn layouts_follow_the_string() {
    let narrow = "E-p:32:32-i64:64-v128:64:128-a:0:32";
    // The store size, the size, and the ABI and preferred alignments.
    for (layout, ty, expected) in [
        ("", "i64", [8, 8, 4, 8]),
        ("", "ptr", [8, 8, 8, 8]),
        ("", "x86_fp80", [10, 16, 16, 16]),
        (narrow, "ptr addrspace(3)", [4, 4, 4, 4]),
        (narrow, "i17", [3, 4, 4, 4]),
        (narrow, "i129", [17, 24, 8, 8]),
        (narrow, "<4 x i1>", [1, 1, 1, 1]),
        (narrow, "<3 x i32>", [12, 16, 16, 16]),
        (narrow, "<4 x i32>", [16, 16, 8, 16]),
        (narrow, "{ i8, i64, i8 }", [24, 24, 8, 8]),
        (narrow, "[3 x <{ i8, i16 }>]", [9, 9, 1, 4]),
    ] {
        let module = module(&format!("target datalayout = \"{layout}\"\n@g = external global {ty}"));
        let (layout, pools, id) = (&module.layout, &module.pools, module.globals.values().next().unwrap().value_type);
        let [abi, preferred] = [layout.abi_align(pools, id), layout.preferred_align(pools, id)].map(|own| own.bytes());
        assert_eq!([layout.store_size(pools, id), layout.size(pools, id), abi, preferred], expected, "{ty}");
    }
}

#[test]
fn attributes_and_metadata_are_found_by_name() {
    let module = module(
        r#"declare i1 @g(ptr) #0
        define void @f(ptr %p) {
          %c = call i1 @g(ptr byval(i64) align 8 %p), !prof !0
          ret void
        }
        attributes #0 = { returns_twice "features"="+a" }
        !llvm.module.flags = !{!{i32 1, !"level", i32 2}}
        !0 = !{!"branch_weights", !"expected", i32 7}"#,
    );
    let (pools, call) = (&module.pools, module.functions[0].instructions.values().next().unwrap());
    let parameter = pools[call.kind.as_call().unwrap()].attributes.parameter(0);
    let header = module.globals[module.find_global("g").unwrap()].as_function().unwrap();
    assert_eq!(module.callee_name(call), Some(&b"g"[..]));
    assert!(module.call_has_attribute(call, "returns_twice") && !module.call_has_attribute(call, "features"));
    assert_eq!(pools.string_attribute(header.attributes.function, "features"), Some(&b"+a"[..]));
    assert_eq!(pools.type_attribute(parameter, "byval"), Some(pools.int_type(64)));
    assert_eq!(pools.int_attribute(parameter, "align"), Some(8));
    assert_eq!(pools.branch_weights(call.attachments), Some(vec![7]));
    assert_eq!(module.int_flag("level"), Some(2));
}

#[test]
fn edits_are_printed_and_checked() {
    let mut module = module("define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}");
    let (pools, function) = (&module.pools, &mut module.functions[0]);
    let (block, sum) = function.placed_instructions().next().unwrap();
    let location = pools.metadata(pools.named_node("DILocation", &[("line", MetadataValue::Unsigned(3))]));
    (function[sum].name, function[sum].location) = (Some(pools.name("x")), Some(location));
    let printed = module.to_string();
    assert!(printed.contains("%x.1 = add i8 %x, 1, !dbg !0") && printed.contains("!0 = !DILocation(line: 3)"));
    module.functions[0][block].instructions.remove(0);
    assert_eq!(check(&module).unwrap_err().message, "in `@f`: an operand has been deleted");
}

#[test]
fn expressions_that_llvm_has_dropped_survive() {
    let address = "i64 ptrtoint (ptr @g to i64)";
    for expression in [
        format!("i64 select (i1 icmp ult ({address}, i64 4), i64 lshr exact ({address}, i64 1), i64 0)"),
        format!("i1 fcmp olt (float fneg (float uitofp ({address} to float)), float 1.000000e+00)"),
        format!("i128 zext (i64 and ({address}, i64 3) to i128)"),
    ] {
        let line = format!("@g = global {expression}\n");
        assert_eq!(module(&line).to_string(), line);
    }
}

#[test]
fn nesting_is_limited() {
    let shapes: [fn(usize) -> String; 4] = [
        |depth| format!("@g = global {}i8{} zeroinitializer", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| format!("@g = global {}i8 1{}", "i8 add (i8 1, ".repeat(depth), ")".repeat(depth)),
        |depth| format!("!all = !{{{}{}}}", "!{".repeat(depth), "}".repeat(depth)),
        // Each level doubles the paths to the last, which no step may walk one by one.
        |depth| {
            let levels = (0..depth).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level + 1));
            levels.collect::<String>() + &format!("%t{depth} = type {{}}\n@g = global %t0 zeroinitializer")
        },
    ];
    for shape in shapes {
        module(&module(&shape(MAX_NESTING as usize)).to_string());
        assert_eq!(read(&shape(20_000)).err().unwrap().kind, ErrorKind::Limit);
    }
}

#[test]
fn every_truncated_file_is_read_or_refused() {
    for text in [include_str!("round_trip/globals.ll"), include_str!("round_trip/debug_records.ll")] {
        for prefix in (0..text.len()).filter_map(|end| text.get(..end)) {
            if let Err(error) = read(prefix).and_then(|module| check(&module)) {
                assert!(prefix.get(error.span.range()).is_some());
            }
        }
    }
}

#[test]
fn bitcode_is_recognised() {
    assert!(is_bitcode(b"BC\xC0\xDE\x35\x14") && !is_bitcode(b"; ModuleID") && !is_bitcode(b""));
}
