; Constants, offsets and symbols.
target triple = "riscv64-unknown-linux-gnu"

@counter = dso_local global [2 x i32] zeroinitializer

define void @constants(ptr %p) {
  store volatile i64 0, ptr %p
  store volatile i64 -2048, ptr %p
  store volatile i64 2147483647, ptr %p
  store volatile i64 4294967295, ptr %p
  store volatile i64 -9223372036854775808, ptr %p
  store volatile i64 81985529216486895, ptr %p
  ret void
}

define double @tenth(double %x) {
  %product = fmul double %x, 0.1
  ret double %product
}

define i64 @offsets(ptr %p) {
  %near = getelementptr i8, ptr %p, i64 2040
  %far = getelementptr i8, ptr %p, i64 100000
  %a = load i64, ptr %near
  %b = load i64, ptr %far
  %sum = add i64 %a, %b
  ret i64 %sum
}

define void @increment() {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret void
}
