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

; refuted: The callee sees the first store.
define i32 @src_memory(ptr noundef %p) {
  %old = load i32, ptr %p
  store i32 7, ptr %p
  %r = call i32 @inspect(i32 %old)
  store i32 %r, ptr %p
  ret i32 %r
}
define i32 @tgt_memory(ptr noundef %p) {
  %old = load i32, ptr %p
  %r = call i32 @inspect(i32 %old)
  store i32 %r, ptr %p
  ret i32 %r
}
declare i32 @inspect(i32) willreturn nounwind

; undecided: It throws.
define void @src_resume() personality ptr null {
  resume i8 0
}
define void @tgt_resume() {
  ret void
}
