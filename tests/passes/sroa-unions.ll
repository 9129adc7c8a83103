; rulec opt --passes sroa
; Integers are cut at any byte. Floats, pointers and vectors stay whole, and parts of them are shifted or are lanes.

define i32 @halves(i64 %whole) {
  %slot = alloca i64
  store i64 %whole, ptr %slot
  %upper = getelementptr i8, ptr %slot, i64 4
  %high = load i32, ptr %upper
  ret i32 %high
}

define double @patched(double %real, i16 %part) {
  %slot = alloca [8 x i8], align 8
  store double %real, ptr %slot
  %middle = getelementptr i16, ptr %slot, i64 1
  store i16 %part, ptr %middle
  %result = load double, ptr %slot
  ret double %result
}

define <2 x float> @lanes(float %x, float %y) {
  %slot = alloca { float, float }, align 8
  store float %x, ptr %slot
  %second = getelementptr float, ptr %slot, i64 1
  store float %y, ptr %second
  %both = load <2 x float>, ptr %slot
  ret <2 x float> %both
}

; The padding is copied in and out, so it must travel too.
define void @padding(ptr %in, ptr %out) {
  %slot = alloca { i8, ptr }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %in, i64 16, i1 false)
  store i8 1, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr align 8 %slot, i64 16, i1 false)
  ret void
}

; What is only copied, and is large, stays in memory with the alignment that its offset allows.
define void @large(ptr %in, ptr %out) {
  %slot = alloca { i32, [100 x i32] }, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %slot, ptr align 4 %in, i64 404, i1 false)
  store i32 1, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr align 16 %slot, i64 404, i1 false)
  ret void
}

define i32 @through_pointer(i32 %x) {
  %cell = alloca i32
  %pointer = alloca ptr
  store ptr %cell, ptr %pointer
  %address = load ptr, ptr %pointer
  store i32 %x, ptr %address
  %result = load i32, ptr %cell
  ret i32 %result
}
