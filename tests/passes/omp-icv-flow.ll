; rulec opt --passes openmp-opt
; A getter is folded only where every path holds one value that the runtime keeps as it is.

declare i32 @omp_get_max_threads()
declare void @omp_set_num_threads(i32)
declare void @unknown()
declare void @harmless() "no_openmp"
declare i32 @personality(...)

; CHECK-LABEL: define i32 @both_arms_and_a_loop(
; CHECK-NOT: @omp_get_max_threads
; CHECK: ret i32 3
define i32 @both_arms_and_a_loop(i1 %c) {
  call void @unknown()
  br i1 %c, label %left, label %right
left:
  call void @omp_set_num_threads(i32 3)
  br label %loop
right:
  call void @set_three(i1 %c)
  br label %loop
loop:
  call void @harmless()
  call void @idle(i1 %c)
  %n = call i32 @omp_get_max_threads()
  br i1 %c, label %loop, label %done
done:
  ret i32 %n
}

define void @set_three(i1 %c) {
  br i1 %c, label %again, label %set
again:
  call void @set_three(i1 false)
  ret void
set:
  call void @omp_set_num_threads(i32 3)
  ret void
}

define void @idle(i1 %c) {
  br i1 %c, label %again, label %done
again:
  call void @idle(i1 false)
  br label %done
done:
  ret void
}

; CHECK-LABEL: define i32 @one_arm(
; CHECK: ret i32 %n
define i32 @one_arm(i1 %c) {
  br i1 %c, label %set, label %done
set:
  call void @omp_set_num_threads(i32 3)
  br label %done
done:
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

; CHECK-LABEL: define void @adjusted_values(
; CHECK-COUNT-3: call i32 @omp_get_max_threads
define void @adjusted_values(i32 %x) {
  call void @omp_set_num_threads(i32 0)
  %zero = call i32 @omp_get_max_threads()
  call void @omp_set_num_threads(i32 -1)
  %negative = call i32 @omp_get_max_threads()
  call void @omp_set_num_threads(i32 %x)
  %any = call i32 @omp_get_max_threads()
  ret void
}

; CHECK-LABEL: define i32 @invoked(
; CHECK: ret i32 %after_unknown
; CHECK: ret i32 3
; CHECK: ret i32 %caught
define i32 @invoked(i1 %c) personality ptr @personality {
  call void @omp_set_num_threads(i32 3)
  br i1 %c, label %first, label %second
first:
  invoke void @unknown() to label %returned unwind label %pad
second:
  invoke void @may_throw() to label %set unwind label %own_pad
returned:
  %after_unknown = call i32 @omp_get_max_threads()
  ret i32 %after_unknown
set:
  %after_setter = call i32 @omp_get_max_threads()
  ret i32 %after_setter
own_pad:
  %own = landingpad { ptr, i32 } cleanup
  %caught = call i32 @omp_get_max_threads()
  ret i32 %caught
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @may_throw() {
  call void @unknown()
  call void @omp_set_num_threads(i32 3)
  ret void
}

; CHECK-LABEL: define i32 @replaceable_callee(
; CHECK: ret i32 %n
define i32 @replaceable_callee() {
  call void @omp_set_num_threads(i32 3)
  call void @weak()
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

define weak void @weak() {
  ret void
}

; CHECK-LABEL: define i32 @not_optimised(
; CHECK: ret i32 %n
define i32 @not_optimised() noinline optnone {
  call void @omp_set_num_threads(i32 3)
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
