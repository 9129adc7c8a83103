; rulec opt --passes peephole

@table = global [16 x i32] zeroinitializer
@preemptible = constant i32 1
@own = dso_local constant i32 2

; The first address is poison if 12 bytes before `%p` lie outside its object, and the second is not.
; CHECK-LABEL: @detour(
; CHECK: [[DIRECT:%.*]] = getelementptr inbounds i8, ptr %p, i64 4
; CHECK: ret ptr [[DIRECT]]
define ptr @detour(ptr %p, ptr %out) {
  %around = getelementptr inbounds [3 x i32], ptr %p, i64 -1, i64 4
  store ptr %around, ptr %out
  %direct = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %direct
}

; However long a chain is, its constant does not nest.
; CHECK-LABEL: @chain(
; CHECK-NEXT: ret ptr getelementptr inbounds (i8, ptr @table, i64 12)
define ptr @chain() {
  %first = getelementptr inbounds i32, ptr @table, i64 1
  %second = getelementptr inbounds i32, ptr %first, i64 1
  %third = getelementptr inbounds i32, ptr %second, i64 1
  ret ptr %third
}

; The loader may give the first constant another value.
; CHECK-LABEL: @interposed(
; CHECK-NEXT: [[LOADED:%.*]] = load i32, ptr @preemptible
; CHECK-NEXT: add i32 [[LOADED]], 2
define i32 @interposed() {
  %unknown = load i32, ptr @preemptible
  %two = load i32, ptr @own
  %sum = add i32 %unknown, %two
  ret i32 %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
