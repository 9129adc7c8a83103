; rulec opt --passes peephole
; Pointers, aggregates, shuffles, accesses and fast-math flags.

; CHECK-LABEL: @steps(
; CHECK-NEXT: getelementptr nuw i8, ptr %p, i64 12
define ptr @steps(ptr %p) {
  %q = getelementptr inbounds nuw i32, ptr %p, i64 1
  %r = getelementptr nuw { i32, i32, i32 }, ptr %q, i64 0, i32 2
  ret ptr %r
}

; CHECK-LABEL: @other_provenance(
; CHECK: inttoptr
define ptr @other_provenance(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  ret ptr %q
}

; CHECK-LABEL: @distance(
; CHECK-NEXT: nsw i64 %i,
; CHECK-NEXT: ret
define i64 @distance(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %end = ptrtoint ptr %q to i64
  %start = ptrtoint ptr %p to i64
  %r = sub i64 %end, %start
  ret i64 %r
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: extractvalue { i8, ptr } %inner, 1
define ptr @nested({ i32, { i8, ptr } } %all, { i8, ptr } %inner, i32 %x) {
  %a = insertvalue { i32, { i8, ptr } } %all, { i8, ptr } %inner, 1
  %b = insertvalue { i32, { i8, ptr } } %a, i32 %x, 0
  %r = extractvalue { i32, { i8, ptr } } %b, 1, 1
  ret ptr %r
}

; The two aggregates have the same leaves, and different types.
; CHECK-LABEL: @retyped(
; CHECK: ret [2 x i32] %b
define [2 x i32] @retyped({ i32, i32 } %pair) {
  %x = extractvalue { i32, i32 } %pair, 0
  %y = extractvalue { i32, i32 } %pair, 1
  %a = insertvalue [2 x i32] poison, i32 %x, 0
  %b = insertvalue [2 x i32] %a, i32 %y, 1
  ret [2 x i32] %b
}

; CHECK-LABEL: @reversed_twice(
; CHECK-NEXT: ret <4 x i32> %v
define <4 x i32> @reversed_twice(<4 x i32> %v) {
  %a = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %b = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 poison, i32 1, i32 0>
  ret <4 x i32> %b
}

; CHECK-LABEL: @lanes_differ(
; CHECK-NEXT: shl <2 x i32> %v, <i32 1, i32 3>
define <2 x i32> @lanes_differ(<2 x i32> %v) {
  %r = mul <2 x i32> %v, <i32 2, i32 8>
  ret <2 x i32> %r
}

; CHECK-LABEL: @narrowed(
; CHECK-NEXT: load i8, ptr %p, align 4
; CHECK: load i32, ptr %p
; CHECK: load volatile i32
define i8 @narrowed(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %low = trunc i32 %a to i8
  store i8 %low, ptr %q
  %b = load i32, ptr %p
  store i8 0, ptr %q
  %late = trunc i32 %b to i8
  %c = load volatile i32, ptr %p
  %watched = trunc i32 %c to i8
  %r = add i8 %late, %watched
  ret i8 %r
}

; CHECK-LABEL: @flags(
; CHECK-NEXT: fsub nnan arcp float %x, %y
define float @flags(float %x, float %y) {
  %n = fneg float %y
  %r = fadd nnan arcp float %x, %n
  ret float %r
}

; The inner result may be -0.0, so what stays has no `nsz`.
; CHECK-LABEL: @signed_zero(
; CHECK-NEXT: %b = call float @llvm.fabs.f32(float %x)
; CHECK-NEXT: ret float %b
define float @signed_zero(float %x) {
  %a = call nsz float @llvm.fabs.f32(float %x)
  %b = call float @llvm.fabs.f32(float %a)
  ret float %b
}
