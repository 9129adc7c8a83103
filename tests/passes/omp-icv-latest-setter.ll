; rulec opt --passes openmp-opt
; A getter takes the value of the nearest setter above it. Both setters stay.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @omp_set_num_threads(i32 2)
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @omp_set_num_threads(i32 6)
; CHECK-NOT: @omp_get_max_threads
; CHECK: ret i32 6

declare i32 @omp_get_max_threads()
declare void @omp_set_num_threads(i32)

define i32 @f(ptr %p) {
  call void @omp_set_num_threads(i32 2)
  call void @omp_set_num_threads(i32 6)
  store i32 1, ptr %p
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
