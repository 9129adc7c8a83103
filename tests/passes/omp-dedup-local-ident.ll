; rulec opt --passes openmp-opt
; Thread id queries merge whatever their ident arguments are. The idents here are not
; available at the hoisting point, so the survivor is given a global one.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: [[T:%[^ ,)]+]] = call i32 @__kmpc_global_thread_num(ptr @
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: br i1
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: call void @use(i32 [[T]])
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: call void @use(i32 [[T]])
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: ret void

declare i32 @__kmpc_global_thread_num(ptr)
declare void @use(i32)

define void @f(i1 %c, ptr %table) {
entry:
  br i1 %c, label %left, label %right

left:
  %ident.a = load ptr, ptr %table
  %a = call i32 @__kmpc_global_thread_num(ptr %ident.a)
  call void @use(i32 %a)
  br label %done

right:
  %slot = getelementptr ptr, ptr %table, i32 1
  %ident.b = load ptr, ptr %slot
  %b = call i32 @__kmpc_global_thread_num(ptr %ident.b)
  call void @use(i32 %b)
  br label %done

done:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
