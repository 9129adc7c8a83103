; rulec opt --passes openmp-opt
; A defined callee that always leaves the same constant in the ICV acts as a setter.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @omp_set_num_threads(i32 2)
; CHECK-NOT: @omp_get_max_threads
; CHECK: call void @configure()
; CHECK-NOT: @omp_get_max_threads
; CHECK: ret i32 7

declare i32 @omp_get_max_threads()
declare void @omp_set_num_threads(i32)

define void @configure() noinline {
  call void @omp_set_num_threads(i32 7)
  ret void
}

define i32 @f() {
  call void @omp_set_num_threads(i32 2)
  call void @configure()
  %n = call i32 @omp_get_max_threads()
  ret i32 %n
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
