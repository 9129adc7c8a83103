//! The formatter, on text that needs all that it does.

use rulec_dsl::text::format;

const UNTIDY: &str = "\u{feff}

  // déjà vu  \t
op  twice < T:int > [ nuw,nsw ] ( a:T ? )->T   means a+a


for(op,N)in[
( add , 1 ) , // first
\t\t// second
( sub,-2 ),
]{

rule long:op.<4 x i32>(x,# c)=>{let y=op(x,N);
y}
if c in 1 .. 32&&!(c<u 4)
}
operand Small:i32{
reg(r:Gpr)     \"{r}  //\"  means r
imm(#c: i32)   \"#{c}\"     means c
if c<s-1
}";

const TIDY: &str = "// déjà vu
op  twice<T: int>[nuw, nsw](a: T?) -> T        means a + a

for (op, N) in [
  (add, 1), // first
  // second
  (sub, -2),
] {
  rule long: op.<4 x i32>(x, #c) => { let y = op(x, N);
    y }
    if c in 1..32 && !(c <u 4)
}
operand Small: i32 {
  reg(r: Gpr)    \"{r}  //\"  means r
  imm(#c: i32)   \"#{c}\"     means c
    if c <s -1
}
";

#[test]
fn spacing_is_settled_and_columns_stay() {
    assert_eq!(format(UNTIDY).unwrap(), TIDY);
}

#[test]
fn tidy_text_stays() {
    assert_eq!(format(TIDY).unwrap(), TIDY);
    assert_eq!(format("").unwrap(), "");
}

#[test]
fn line_endings_stay() {
    assert_eq!(format(&UNTIDY.replace('\n', "\r\n")).unwrap(), TIDY.replace('\n', "\r\n"));
}

#[test]
fn malformed_text_is_refused() {
    assert!(format("rule a: add(x, => x").unwrap_err()[0].message.contains("unexpected `=`"));
}
