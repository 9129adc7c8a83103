; error: a value with `nonnull` must be a pointer, not `i32`
; at: @f
declare void @f(i32 nonnull)

; error: a value with `returned` must be `i64`, not `i32`
; at: @f
declare i64 @f(i32 returned)

; error: the result of a function with `sret` must be `void`, not `i32`
; at: @f
declare i32 @f(ptr sret(i8))

; error: a value with `noundef` must be of a type that has values, not `void`
; at: @f
declare noundef void @f()

; error: a value with `zeroext` must be an integer, not `<2 x i8>`
; at: @f
declare void @f(<2 x i8> zeroext)

; error: a value with `range` must be an integer of the range's type, not `i8`
; at: @f
declare range(i32 0, 5) i8 @f()

; error: a value with `nofpclass` must be floating point, not `{ float, i32 }`
; at: @f
declare nofpclass(nan) { float, i32 } @f()

; error: a value with `noalias` must be a pointer, not `<2 x ptr>`
; at: @f
declare void @f(<2 x ptr> noalias)

; error: a value with `byval` must be a pointer, not `i32`
; at: @f
declare void @f(i32 byval(i8))

; error: a result with `!range` must be an integer of the range's type, not `i8`
; at: %v = load i8, ptr %p, !range !{i32 0, i32 5}
define void @f(i32 %x, ptr %p) {
  %v = load i8, ptr %p, !range !{i32 0, i32 5}
  ret void
}

; error: `!range` must hold pairs of integers
; at: %v = load i8, ptr %p, !range !{i8 0}
define void @f(i32 %x, ptr %p) {
  %v = load i8, ptr %p, !range !{i8 0}
  ret void
}

; error: only a load or a call can have `!range`
; at: %v = add i32 %x, 1, !range !{i32 0, i32 5}
define void @f(i32 %x, ptr %p) {
  %v = add i32 %x, 1, !range !{i32 0, i32 5}
  ret void
}

; error: a number of bytes must be one `i64`
; at: %v = load ptr, ptr %p, !align !{i32 4}
define void @f(i32 %x, ptr %p) {
  %v = load ptr, ptr %p, !align !{i32 4}
  ret void
}

; error: a result with `!nonnull` must be a pointer, not `i32`
; at: %v = load i32, ptr %p, !nonnull !{}
define void @f(i32 %x, ptr %p) {
  %v = load i32, ptr %p, !nonnull !{}
  ret void
}

; error: a result with `!fpmath` must be floating point, not `i32`
; at: %v = add i32 %x, 1, !fpmath !{float 2.5}
define void @f(i32 %x, ptr %p) {
  %v = add i32 %x, 1, !fpmath !{float 2.5}
  ret void
}
