; rulec opt --passes openmp-opt
; The team size cannot change during one invocation of a function, so an unknown call
; between two queries does not prevent the merge.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_num_threads
; CHECK: [[N:%[^ ,)]+]] = call i32 @omp_get_num_threads()
; CHECK-NOT: @omp_get_num_threads
; CHECK: call void @use(i32 [[N]])
; CHECK-NOT: @omp_get_num_threads
; CHECK: call void @opaque()
; CHECK-NOT: @omp_get_num_threads
; CHECK: call void @use(i32 [[N]])
; CHECK-NOT: @omp_get_num_threads
; CHECK: ret void

declare i32 @omp_get_num_threads()
declare void @use(i32)
declare void @opaque()

define void @f() {
  %first = call i32 @omp_get_num_threads()
  call void @use(i32 %first)
  call void @opaque()
  %second = call i32 @omp_get_num_threads()
  call void @use(i32 %second)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
