; rulec opt --passes openmp-opt
; Queries about different nesting levels have different answers.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_team_size
; CHECK: [[A:%[^ ,)]+]] = call i32 @omp_get_team_size(i32 0)
; CHECK-NOT: @omp_get_team_size
; CHECK: call void @use(i32 [[A]])
; CHECK-NOT: @omp_get_team_size
; CHECK: [[B:%[^ ,)]+]] = call i32 @omp_get_team_size(i32 1)
; CHECK-NOT: @omp_get_team_size
; CHECK: call void @use(i32 [[B]])
; CHECK-NOT: @omp_get_team_size
; CHECK: ret void

declare i32 @omp_get_team_size(i32)
declare void @use(i32)

define void @f() {
  %outer = call i32 @omp_get_team_size(i32 0)
  call void @use(i32 %outer)
  %inner = call i32 @omp_get_team_size(i32 1)
  call void @use(i32 %inner)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
