; rulec opt --passes openmp-opt
; omp_get_thread_num is not on the list of mergeable queries.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_thread_num
; CHECK: [[A:%[^ ,)]+]] = call i32 @omp_get_thread_num()
; CHECK-NOT: @omp_get_thread_num
; CHECK: call void @use(i32 [[A]])
; CHECK-NOT: @omp_get_thread_num
; CHECK: [[B:%[^ ,)]+]] = call i32 @omp_get_thread_num()
; CHECK-NOT: @omp_get_thread_num
; CHECK: call void @use(i32 [[B]])
; CHECK-NOT: @omp_get_thread_num
; CHECK: ret void

declare i32 @omp_get_thread_num()
declare void @use(i32)
declare void @opaque()

define void @f() {
  %a = call i32 @omp_get_thread_num()
  call void @use(i32 %a)
  call void @opaque()
  %b = call i32 @omp_get_thread_num()
  call void @use(i32 %b)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
