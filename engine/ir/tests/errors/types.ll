; error: `%x` has type `i32`, but is used as `i64`
; at: %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = add i64 %x, 1
  ret void
}

; error: expected a constant of type `ptr`, found `0`
; at: 0
@g = global ptr 0

; error: a constant of type `[2 x i8]` cannot have 3 members
; at: @g
@g = global [2 x i8] c"abc"

; error: a member of this constant must be `i8`, not `i16`
; at: @g
@g = global { i8 } { i16 1 }

; error: the address of this global must be `ptr`
; at: @g
@g = global ptr addrspace(1) @g

; error: the operand must be floating point, not `i32`
; at: %y = fadd i32 %x, %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = fadd i32 %x, %x
  ret void
}

; error: `and` cannot have the flag `nsw`
; at: %y = and nsw i32 %x, %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = and nsw i32 %x, %x
  ret void
}

; error: `zext` cannot turn `i32` into `i8`
; at: %y = zext i32 %x to i8
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = zext i32 %x to i8
  ret void
}

; error: `bitcast` cannot turn `ptr` into `i64`
; at: %y = bitcast ptr %p to i64
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = bitcast ptr %p to i64
  ret void
}

; error: the condition must be `i1`, not `i32`
; at: %y = select i32 %x, i32 1, i32 2
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = select i32 %x, i32 1, i32 2
  ret void
}

; error: the address must be a pointer, not `i32`
; at: %y = load i8, i32 %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = load i8, i32 %x
  ret void
}

; error: index 2 does not select a member of `{ i8 }`
; at: %y = getelementptr { i8 }, ptr %p, i32 0, i32 %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = getelementptr { i8 }, ptr %p, i32 0, i32 %x
  ret void
}

; error: the mask selects a lane that the operands do not have
; at: %y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>
  ret void
}

; error: the ordering `release` is not allowed here
; at: %y = load atomic i32, ptr %p release, align 4
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = load atomic i32, ptr %p release, align 4
  ret void
}

; error: `void (i32)` cannot be called with 0 arguments
; at: call void (i32) %p()
define void @f(i32 %x, ptr %p, i1 %c) {
  call void (i32) %p()
  ret void
}

; error: an argument must be `i8`, not `i32`
; at: call void (i8, ...) %p(i32 %x)
define void @f(i32 %x, ptr %p, i1 %c) {
  call void (i8, ...) %p(i32 %x)
  ret void
}

; error: must be a pointer, not `i32`
; at: call void %p(i32 byval(i8) %x)
define void @f(i32 %x, ptr %p, i1 %c) {
  call void %p(i32 byval(i8) %x)
  ret void
}

; error: do not fit `llvm.ctlz`
; at: %y = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)
  ret void
}

; error: an intrinsic can only be called
; at: store ptr @llvm.trap, ptr %p
define void @f(i32 %x, ptr %p, i1 %c) {
  store ptr @llvm.trap, ptr %p
  ret void
}

; error: the constraints call for 1 results, 1 arguments and 0 labels
; at: call void asm "", "=r,r"(i32 %x)
define void @f(i32 %x, ptr %p, i1 %c) {
  call void asm "", "=r,r"(i32 %x)
  ret void
}

; error: the returned value must be `void`, not `i32`
; at: ret i32 %x
define void @f(i32 %x, ptr %p, i1 %c) {
  ret i32 %x
}

; error: vectors have at most 1048576 bits
; at: 8192 x i129
@g = external global <8192 x i129>

; error: this type takes more than 4096 bytes to write out
; at: [1 x {%c, %c, %c, %c, %c, %c, %c, %c}]
%a = type [1 x {i8, i8, i8, i8, i8, i8, i8, i8}]
%b = type [1 x {%a, %a, %a, %a, %a, %a, %a, %a}]
%c = type [1 x {%b, %b, %b, %b, %b, %b, %b, %b}]
%d = type [1 x {%c, %c, %c, %c, %c, %c, %c, %c}]

; error: a value with `nonnull` must be a pointer, not `i32`
; at: @f
declare void @f(i32 nonnull)

; error: a value with `returned` must be `i64`, not `i32`
; at: @f
declare i64 @f(i32 returned)

; error: the result of a function with `sret` must be `void`, not `i32`
; at: @f
declare i32 @f(ptr sret(i8))
