; rulec opt --passes peephole --rules peephole-operands.rules
; Rules match lanes, splats, selects of pointers and conditions however the IR writes them.

; CHECK-LABEL: @constant_index(
; CHECK: getelementptr i8, ptr %p, i64 8
; CHECK: %r = load i32
define i32 @constant_index(ptr %p) {
  %v = load <4 x i32>, ptr %p
  %r = extractelement <4 x i32> %v, i64 2
  ret i32 %r
}

; CHECK-LABEL: @splat(
; CHECK-NEXT: %r = shl i32 %x, 2
define i32 @splat(i32 %x) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %s = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %s)
  ret i32 %r
}

; CHECK-LABEL: @new_splat(
; CHECK-NEXT: [[PRODUCT:%.*]] = mul i32 %x, %y
; CHECK-NEXT: [[FIRST:%.*]] = insertelement <4 x i32> poison, i32 [[PRODUCT]], i32 0
; CHECK-NEXT: %r = shufflevector <4 x i32> [[FIRST]], <4 x i32> poison, <4 x i32> zeroinitializer
define <4 x i32> @new_splat(i32 %x, i32 %y) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %s = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> zeroinitializer
  %b = insertelement <4 x i32> poison, i32 %y, i32 0
  %t = shufflevector <4 x i32> %b, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = mul <4 x i32> %s, %t
  ret <4 x i32> %r
}

; CHECK-LABEL: @offsets(
; CHECK-NEXT: [[OFFSET:%.*]] = select i1 %c, i64 %a, i64 %b
; CHECK-NEXT: %r = getelementptr i8, ptr %p, i64 [[OFFSET]]
define ptr @offsets(i1 %c, ptr %p, i64 %a, i64 %b) {
  %x = getelementptr i8, ptr %p, i64 %a
  %y = getelementptr i8, ptr %p, i64 %b
  %r = select i1 %c, ptr %x, ptr %y
  ret ptr %r
}

; CHECK-LABEL: @addresses(
; CHECK-NEXT: [[ADDRESS:%.*]] = select i1 %c, ptr %p, ptr %q
; CHECK-NEXT: %r = load i32, ptr [[ADDRESS]]
define i32 @addresses(i1 noundef %c, ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: @equal_pointers(
; CHECK: %r = select i1 %c, ptr %p, ptr %q
define ptr @equal_pointers(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; CHECK-LABEL: @null_stays_null(
; CHECK: %r = select i1 %c, ptr null, ptr %p
define ptr @null_stays_null(ptr %p) {
  %c = icmp eq ptr %p, null
  %r = select i1 %c, ptr null, ptr %p
  ret ptr %r
}

; CHECK-LABEL: @either_side(
; CHECK-NOT: mul
; CHECK: ret i1
define i1 @either_side(i32 %x) {
  %m = mul i32 %x, 3
  %c = icmp eq i32 %m, %x
  ret i1 %c
}

; CHECK-LABEL: @masked(
; CHECK: ret i32 %x
define i32 @masked(i32 %y) {
  %x = and i32 %y, 7
  %r = urem i32 %x, 10
  ret i32 %r
}

; CHECK-LABEL: @cases(
; CHECK: small:
; CHECK-NEXT: ret i32 %x
; CHECK: mixed:
; CHECK-NOT: ret i32 %x
; CHECK: rest:
; CHECK-NOT: ret i32 %x
; CHECK: }
define i32 @cases(i32 %x) {
  switch i32 %x, label %rest [ i32 1, label %small  i32 2, label %small  i32 3, label %mixed  i32 -1, label %mixed  i32 4, label %rest ]
small:
  %a = urem i32 %x, 10
  ret i32 %a
mixed:
  %b = urem i32 %x, 11
  ret i32 %b
rest:
  %c = urem i32 %x, 12
  ret i32 %c
}

; CHECK-LABEL: @on_the_right(
; CHECK: yes:
; CHECK-NEXT: ret i32 %x
; CHECK: no:
; CHECK-NEXT: umax
define i32 @on_the_right(i32 %x, i32 %y) {
  %c = icmp ult i32 %y, %x
  br i1 %c, label %yes, label %no
yes:
  %a = call i32 @llvm.umax.i32(i32 %x, i32 1)
  ret i32 %a
no:
  %b = call i32 @llvm.umax.i32(i32 %x, i32 1)
  ret i32 %b
}

; CHECK-LABEL: @signed_bound(
; CHECK-NEXT: ret i1 false
define i1 @signed_bound(i16 %x) {
  %a = call i16 @llvm.smin.i16(i16 %x, i16 100)
  %r = icmp sgt i16 %a, 200
  ret i1 %r
}
