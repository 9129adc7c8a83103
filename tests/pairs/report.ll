; Each of these pairs can fail in one way only, so that its report is the same whatever the solver finds first.

; refuted: The negation overflows.
define i8 @src(i8 %x) {
  %below = icmp slt i8 %x, 0
  %minus = sub i8 0, %x
  %r = select i1 %below, i8 %minus, i8 %x
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 true)
  ret i8 %r
}

; proved: Nothing changes.
define i8 @src_same(i8 %x) {
  ret i8 %x
}
define i8 @tgt_same(i8 %x) {
  ret i8 %x
}

; undecided: It reads memory.
define i8 @src_load(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_load(ptr %p) {
  ret i8 0
}
