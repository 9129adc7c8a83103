; rulec opt --passes openmp-opt
; Every caller of the internal function passes the thread id, so its own query becomes
; that parameter. The two functions are mutually recursive because the reference only
; finds this within one call-graph cycle.

; CHECK-LABEL: define {{.*}}@worker(
; CHECK-SAME: i32 [[TID:%[^ ,)]+]],
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: call void @use(i32 [[TID]])
; CHECK-NOT: @__kmpc_global_thread_num
; CHECK: ret void
; CHECK-LABEL: define {{.*}}@f(
; CHECK: call i32 @__kmpc_global_thread_num(

%struct.ident_t = type { i32, i32, i32, i32, ptr }

@text.a = private constant [13 x i8] c";c.c;f;3;1;;\00"
@loc.a = private constant %struct.ident_t { i32 0, i32 2, i32 0, i32 12, ptr @text.a }
@text.b = private constant [13 x i8] c";c.c;f;4;1;;\00"
@loc.b = private constant %struct.ident_t { i32 0, i32 2, i32 0, i32 12, ptr @text.b }

declare i32 @__kmpc_global_thread_num(ptr)
declare void @use(i32)

define internal void @worker(i32 %tid, i1 %more) {
entry:
  %own = call i32 @__kmpc_global_thread_num(ptr @loc.a)
  call void @use(i32 %own)
  br i1 %more, label %recurse, label %done

recurse:
  call void @f(i1 false)
  br label %done

done:
  ret void
}

define void @f(i1 %more) {
  %tid = call i32 @__kmpc_global_thread_num(ptr @loc.b)
  call void @worker(i32 %tid, i1 %more)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
