; rulec opt --passes openmp-opt
; Neither query dominates the other. One is kept and moved to the end of the block that
; dominates both.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @omp_get_level
; CHECK: call void @step(i32 1)
; CHECK-NOT: @omp_get_level
; CHECK: [[L:%[^ ,)]+]] = call i32 @omp_get_level()
; CHECK-NOT: @omp_get_level
; CHECK: br i1
; CHECK-NOT: @omp_get_level
; CHECK: call void @use(i32 [[L]])
; CHECK-NOT: @omp_get_level
; CHECK: call void @use(i32 [[L]])
; CHECK-NOT: @omp_get_level
; CHECK: ret void

declare i32 @omp_get_level()
declare void @use(i32)
declare void @step(i32)

define void @f(i1 %c) {
entry:
  call void @step(i32 1)
  br i1 %c, label %left, label %right

left:
  %a = call i32 @omp_get_level()
  call void @use(i32 %a)
  br label %done

right:
  %b = call i32 @omp_get_level()
  call void @use(i32 %b)
  br label %done

done:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
