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

; error: the result of a `musttail` call must be `void`, not `i32`
; at: %v = musttail call i32 %p(i32 %x, ptr %p)
define void @f(i32 %x, ptr %p) {
  %v = musttail call i32 %p(i32 %x, ptr %p)
  ret void
}

; error: a `musttail` call needs the parameters of its caller
; at: musttail call void %p(i32 %x)
define void @f(i32 %x, ptr %p) {
  musttail call void %p(i32 %x)
  ret void
}

; error: an indirect operand must be a pointer, not `i32`
; at: call void asm "", "*m"(i32 %x)
define void @f(i32 %x, ptr %p) {
  call void asm "", "*m"(i32 %x)
  ret void
}

; error: one output cannot be a struct
; at: %v = call { i32 } asm "", "=r"()
define void @f(i32 %x, ptr %p) {
  %v = call { i32 } asm "", "=r"()
  ret void
}

; error: a `swifterror` must be a pointer, not `i32`
; at: %v = alloca swifterror i32
define void @f(i32 %x, ptr %p) {
  %v = alloca swifterror i32
  ret void
}

; error: an atomic value must be a number or pointer
; at: %v = load atomic x86_amx, ptr %p monotonic, align 4
define void @f(i32 %x, ptr %p) {
  %v = load atomic x86_amx, ptr %p monotonic, align 4
  ret void
}

; error: the indexed type must be a type with a size, not `%t`
; at: %v = getelementptr %t, ptr %p
%t = type opaque
define void @f(i32 %x, ptr %p) {
  %v = getelementptr %t, ptr %p
  ret void
}

; error: a result with fast-math flags must be floating point
; at: %v = call nnan { float, i32 } %p()
define void @f(i32 %x, ptr %p) {
  %v = call nnan { float, i32 } %p()
  ret void
}

; error: do not fit `llvm.bswap`
; at: %v = call i8 @llvm.bswap.i8(i8 1)
define void @f(i32 %x, ptr %p) {
  %v = call i8 @llvm.bswap.i8(i8 1)
  ret void
}

; error: do not fit `llvm.scmp`
; at: %v = call i1 @llvm.scmp.i1.i32(i32 %x, i32 %x)
define void @f(i32 %x, ptr %p) {
  %v = call i1 @llvm.scmp.i1.i32(i32 %x, i32 %x)
  ret void
}

; error: do not fit `llvm.frexp`
; at: %v = call float @llvm.frexp.f32.i32(float 1.0)
define void @f(i32 %x, ptr %p) {
  %v = call float @llvm.frexp.f32.i32(float 1.0)
  ret void
}

; error: do not fit `llvm.masked.store`
; at: call void @llvm.masked.store.v2i32.p0(<2 x i32> poison, ptr %p, <4 x i1> poison)
define void @f(i32 %x, ptr %p) {
  call void @llvm.masked.store.v2i32.p0(<2 x i32> poison, ptr %p, <4 x i1> poison)
  ret void
}

; error: do not fit `llvm.vector.reverse`
; at: %v = call i32 @llvm.vector.reverse.i32(i32 %x)
define void @f(i32 %x, ptr %p) {
  %v = call i32 @llvm.vector.reverse.i32(i32 %x)
  ret void
}

; error: do not fit `llvm.memcpy`
; at: call void @llvm.memcpy.p0(ptr %p)
@llvm.memcpy.p0 = global i8 0
define void @f(i32 %x, ptr %p) {
  call void @llvm.memcpy.p0(ptr %p)
  ret void
}

; error: a parameter or result must be an ordinary type, not `token`
; at: @f
declare void @f(token)

; error: the type of a variable must be an ordinary type, not `token`
; at: @g
@g = external global token

; error: an array of pointers
; at: @llvm.used
@llvm.used = appending global [1 x i32] [i32 0]

; error: an array of `{ i32, ptr, ptr }`
; at: @llvm.global_ctors
@llvm.global_ctors = appending global [1 x ptr] [ptr null]

; error: a resolver must be a function
; at: @f
@g = global i8 0
@f = ifunc void (), ptr @g

; error: the result of a resolver must be a pointer, not `void`
; at: @f
@f = ifunc void (), ptr @g
define void @g() {
  ret void
}

; error: does not fit its type
; at: @g
@g = global ptr ptrauth (ptr @g, i64 0)

; error: `void` cannot be the type of an alias or ifunc
; at: void
@g = global i8 0
@a = alias void, ptr @g

; error: an address space has at most 24 bits
; at: (16777216)
@g = external global ptr addrspace(16777216)
