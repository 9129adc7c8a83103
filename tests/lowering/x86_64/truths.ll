; A constant truth in a register is a number, and takes no comparison.
target triple = "x86_64-unknown-linux-gnu"

define i1 @either(i64 %a, i64 %b, i64 %c, i64 %d) nounwind {
  %first = icmp ult i64 %a, %b
  %second = icmp ule i64 %c, %d
  %either = select i1 %first, i1 true, i1 %second
  ret i1 %either
}
