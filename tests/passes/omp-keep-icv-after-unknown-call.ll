; rulec opt --passes openmp-opt
; A function without a body may call the setter, so the getter stays.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @omp_set_num_threads(i32 2)
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @opaque()
; CHECK-NOT: @omp_get_max_threads
; CHECK: [[N:%[^ ,)]+]] = call i32 @omp_get_max_threads()
; CHECK-NOT: @omp_get_max_threads
; CHECK: ret i32 [[N]]

declare i32 @omp_get_max_threads()
declare void @omp_set_num_threads(i32)
declare void @opaque()

define i32 @f() {
  call void @omp_set_num_threads(i32 2)
  call void @opaque()
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
