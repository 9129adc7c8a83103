//! Rule files that pass a limit are refused by name, and those just below it load. None may exhaust a test's stack.

use rulec_dsl::text::{format, outline};
use rulec_dsl::{Machine, Source};

const ADD: &str = "op add(a: i8, b: i8) -> i8 means a + b\n";
const TOO_DEEP: &str = "more than 500 levels deep";
const TOO_LARGE: &str = "expand to more than 8388608 bytes";

fn messages(text: &str) -> Vec<String> {
    _ = (format(text), outline(text, 0));
    let source = Source { path: String::new(), namespace: String::new(), text: format!("{ADD}{text}").into() };
    let errors = rulec_dsl::load(&[source], Machine::abstract_machine(32)).err().unwrap_or_default();
    errors.into_iter().map(|error| error.message).collect()
}

#[track_caller]
fn refused(text: &str, message: &str) {
    let found = messages(text);
    assert!(found.first().is_some_and(|first| first.contains(message)), "{found:?}");
}

#[track_caller]
fn accepted(text: &str) {
    assert_eq!(messages(text), [""; 0]);
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn nested(open: &str, close: &str, count: usize) -> String {
    format!("fn f(x) = {}x{}", open.repeat(count), close.repeat(count))
}

#[test]
fn brackets_count_only_in_code() {
    accepted(&nested("(", ")", 100));
    accepted(&"// :(\n".repeat(200));
    accepted(&numbered(200, |n| format!("fn f{n}() = \"(\"\n")));
    refused(&nested("(", ")", 101), "brackets nest more than 100 deep");
    refused(&nested("( // )\n", ")", 101), "brackets nest more than 100 deep");
}

#[test]
fn depth_is_limited_without_brackets() {
    for (open, close) in [("if true then x else ", ""), ("x + ", ""), ("-", "")] {
        accepted(&nested(open, close, 490));
        refused(&nested(open, close, 1100), TOO_DEEP);
    }
    refused(&nested("if ", "", 100_000), TOO_DEEP);
    refused(&format!("fn f(x) = {{ {} x }}", "let x = x;".repeat(1000)), TOO_DEEP);
}

#[test]
fn depth_includes_calls_in_any_order() {
    let rising = |count| "fn f0() = 0\n".to_owned() + &numbered(count, |n| format!("fn f{}() = f{n}()\n", n + 1));
    let falling = |count| rising(count).lines().rev().collect::<Vec<_>>().join("\n");
    accepted(&rising(490));
    accepted(&falling(490));
    refused(&rising(5000), TOO_DEEP);
    refused(&falling(5000), TOO_DEEP);
}

#[test]
fn a_mistake_among_keywords_is_found_at_once() {
    refused(&nested("if(", ")", 90), "unexpected `)`");
    refused(&nested("match(", ")", 90), "unexpected");
    refused(&nested("{let(", ")}", 45), "unexpected `)`");
}

#[test]
fn families_are_limited_by_what_they_write_out() {
    let tens =
        |count, body: &str| "for v in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {".repeat(count) + body + &"}".repeat(count);
    let distinct = numbered(4, |n| format!("for v{n} in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {{"));
    accepted(&format!("{distinct} rule r: add(x, 0) => x }}}}}}}}"));
    refused(&tens(12, "rule r: add(x, 0) => x"), TOO_LARGE);
    refused(&tens(12, ""), TOO_LARGE);
    let doubling = numbered(60, |n| format!("for v{} in [v{n} + v{n}] {{", n + 1));
    refused(&format!("{doubling} fn f() = v60 {}", "}".repeat(60)), TOO_LARGE);
    let doubling = numbered(60, |n| format!("for v{n} in [\"{{v{0}}}{{v{0}}}\"] {{", n + 1));
    refused(&format!("{doubling} inst I() \"{{v0}}\" means () {}", "}".repeat(60)), TOO_LARGE);
    refused("for f in [add[nsw if f(1)]] { rule r: f(x, y) => x }", TOO_DEEP);
}

#[test]
fn recursion_is_refused() {
    refused("fn f() = g()\nfn g() = f()", "a function cannot call itself");
    refused("pattern p(x) = p(x)\nrule r: p(x) => x", "none may use itself");
    refused("pattern p(x) = p(add(x, add(x, x)))\nrule r: p(x) => x", TOO_LARGE);
}

#[test]
fn items_and_tuples_are_limited() {
    refused(&format!("fn f({}) = 0", "x, ".repeat(30_000)), "at most 65536 bytes");
    refused(&format!("fn f(x) = {{ {} x }}", "let x = (x, x);".repeat(60)), "a tuple holds at most 256 values");
    refused(&format!("fn f() = {}()", "x".repeat(60_000)), "there is no function");
}

#[test]
fn only_the_first_mistakes_are_reported() {
    assert_eq!(messages(&"rule ?\n".repeat(10_000)).len(), 100);
    assert_eq!(messages(&numbered(10_000, |n| format!("fn f{n}() = g{n}()\n"))).len(), 100);
}
