; rulec opt --passes peephole
; What ranges, branches, `assume` and phis say about a value, and where that ends.

; CHECK-LABEL: @below(
; CHECK: ret i1 true
; CHECK: %again = icmp ult i32 %x, 20
define i1 @below(i32 %x) {
  %small = icmp ult i32 %x, 10
  br i1 %small, label %yes, label %no
yes:
  %inside = icmp ult i32 %x, 20
  ret i1 %inside
no:
  %again = icmp ult i32 %x, 20
  ret i1 %again
}

; CHECK-LABEL: @before_the_assumption(
; CHECK: %early = and i32 %x, 255
; CHECK: ret i32 %x
define i32 @before_the_assumption(i32 %x) {
  %early = and i32 %x, 255
  call void @use(i32 %early)
  %small = icmp ult i32 %x, 100
  call void @llvm.assume(i1 %small)
  %late = and i32 %x, 127
  ret i32 %late
}

; The second load may be out of the first one's range. They become the same only once a rule has fired.
; CHECK-LABEL: @range_of_one_load(
; CHECK: and i32 {{.*}}, 255
define i32 @range_of_one_load(ptr %p, i64 %n) {
  %first = load i32, ptr %p, !range !0
  %zero = sub i64 %n, %n
  %q = getelementptr i8, ptr %p, i64 %zero
  %second = load i32, ptr %q
  %r = and i32 %second, 255
  ret i32 %r
}

; CHECK-LABEL: @frozen(
; CHECK-NEXT: %other = freeze i32 %y
; CHECK-NEXT: add i32 %x, %other
define i32 @frozen(i32 noundef %x, i32 %y) {
  %own = freeze i32 %x
  %other = freeze i32 %y
  %r = add i32 %own, %other
  ret i32 %r
}

; A branch on this iteration's %i says nothing about the one before.
define i32 @previous() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 300, %entry ], [ %next, %again ]
  %before = phi i32 [ 0, %entry ], [ %i, %again ]
  %small = icmp ult i32 %i, 256
  br i1 %small, label %done, label %again
again:
  %next = add i32 %i, -100
  br label %loop
done:
  %r = and i32 %before, 255
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @previous()
  %wrong = icmp ne i32 %r, 44
  %status = zext i1 %wrong to i32
  ret i32 %status
}

define void @use(i32) noinline {
  ret void
}

!0 = !{i32 0, i32 100}
