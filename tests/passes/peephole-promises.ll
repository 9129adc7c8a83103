; rulec opt --passes peephole --rules peephole-promises.rules
; Attributes, metadata and flags that make a value poison or inexact stay with the users that had them.

declare void @use()

; CHECK-LABEL: @range_of_result(
; CHECK: freeze
define i32 @range_of_result(i32 noundef %x) {
  %c = call range(i32 0, 2) i32 @llvm.ctpop.i32(i32 %x)
  %d = add i32 %c, 1
  %f = freeze i32 %d
  ret i32 %f
}

; CHECK-LABEL: @range_of_argument(
; CHECK: freeze
define i32 @range_of_argument(i32 noundef %x) {
  %c = call i32 @llvm.ctpop.i32(i32 range(i32 0, 2) %x)
  %f = freeze i32 %c
  ret i32 %f
}

; CHECK-LABEL: @class_of_result(
; CHECK: freeze
define i32 @class_of_result(float noundef %x) {
  %c = call nofpclass(nan) float @llvm.fabs.f32(float %x)
  %d = bitcast float %c to i32
  %f = freeze i32 %d
  ret i32 %f
}

; CHECK-LABEL: @no_promise(
; CHECK-NOT: freeze
; CHECK: ret i32 %c
define i32 @no_promise(i32 noundef %x) {
  %c = call noundef i32 @llvm.ctpop.i32(i32 %x)
  %f = freeze i32 %c
  ret i32 %f
}

; CHECK-LABEL: @through_phi(
; CHECK: freeze
define i32 @through_phi(i1 %c, i32 noundef %y) {
entry:
  %k = call range(i32 0, 2) i32 @llvm.ctpop.i32(i32 %y)
  br i1 %c, label %side, label %end
side:
  call void @use()
  br label %end
end:
  %p = phi i32 [ %k, %entry ], [ 7, %side ]
  %m = freeze i32 %p
  ret i32 %m
}

; CHECK-LABEL: @other_range(
; CHECK: %b = call range(i32 0, 9) i32 @llvm.ctpop
; CHECK: ret i32 %b
define i32 @other_range(i32 %x, ptr %p) {
  %a = call range(i32 0, 2) i32 @llvm.ctpop.i32(i32 %x)
  store i32 %a, ptr %p
  %b = call range(i32 0, 9) i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %b
}

; CHECK-LABEL: @same_range(
; CHECK: ret i32 %a
define i32 @same_range(i32 %x, ptr %p) {
  %a = call range(i32 0, 9) i32 @llvm.ctpop.i32(i32 %x)
  store i32 %a, ptr %p
  %b = call range(i32 0, 9) i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %b
}

; CHECK-LABEL: @overflow(
; CHECK: %w = add i32 %x, %y
; CHECK: ret i32 %w
define i32 @overflow(i32 %x, i32 %y, ptr %p) {
  %o = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 range(i32 0, 2) %x, i32 %y)
  %v = extractvalue { i32, i1 } %o, 0
  store i32 %v, ptr %p
  %w = add i32 %x, %y
  ret i32 %w
}

; CHECK-LABEL: @plain_count(
; CHECK: ret i32 %y
define i32 @plain_count(i32 %x) {
  %z = icmp eq i32 %x, 0
  %y = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  %s = select i1 %z, i32 32, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @poison_count(
; CHECK-NEXT: %s = call i32 @llvm.cttz.i32(i32 %x, i1 false)
; CHECK-NEXT: ret i32 %s
define i32 @poison_count(i32 %x) {
  %z = icmp eq i32 %x, 0
  %y = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %s = select i1 %z, i32 32, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @range_below_the_reused(
; CHECK-NEXT: [[COUNT:%.*]] = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
; CHECK-NEXT: %s = add i32 [[COUNT]], 1
; CHECK-NEXT: ret i32 %s
define i32 @range_below_the_reused(i32 %x) {
  %z = icmp eq i32 %x, 0
  %n = call range(i32 0, 32) i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %y = add i32 %n, 1
  %s = select i1 %z, i32 33, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @ordered_is_not_copied(
; CHECK: select
define i32 @ordered_is_not_copied(i32 %x) {
  %z = icmp eq i32 %x, 0
  %n = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %y = udiv i32 32, %n
  %s = select i1 %z, i32 1, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @fast_math(
; CHECK-NEXT: %r = call reassoc float @llvm.fabs.f32(float %a)
; CHECK-NEXT: ret float %r
define float @fast_math(float %a) {
  %y = call reassoc nnan nsz float @llvm.fabs.f32(float %a)
  %r = call float @llvm.copysign.f32(float %y, float 0.0)
  ret float %r
}

; CHECK-LABEL: @only_the_store_is_volatile(
; CHECK-NEXT: = load i32, ptr %p
; CHECK-NEXT: store volatile i32
define void @only_the_store_is_volatile(ptr %p, ptr %q) {
  %l = load float, ptr %p
  store volatile float %l, ptr %q
  ret void
}

; CHECK-LABEL: @input_becomes_undef(
; CHECK: %m = and i32 %p, 1
define i32 @input_becomes_undef(i1 %c, { i32, i32 } %pair, i32 %y, ptr %q) {
entry:
  store i32 undef, ptr %q
  %i = insertvalue { i32, i32 } %pair, i32 undef, 0
  %u = extractvalue { i32, i32 } %i, 0
  br i1 %c, label %side, label %end
side:
  call void @use()
  %x = and i32 %y, 1
  br label %end
end:
  %p = phi i32 [ %u, %entry ], [ %x, %side ]
  %m = and i32 %p, 1
  ret i32 %m
}
