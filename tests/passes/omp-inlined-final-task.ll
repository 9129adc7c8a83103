; rulec opt --passes openmp-opt
; What clang -O1 leaves of `task if(0) final(1)`: the body is inlined between the two runtime calls.
; omp_in_final() is 0 before the task and 1 inside it, so both queries have to stay.
; CHECK-LABEL: define {{.*}}@became_final(
; CHECK: call {{.*}}@omp_in_final()
; CHECK: call void @__kmpc_omp_task_begin_if0(
; CHECK: call {{.*}}@omp_in_final()
; CHECK: call void @__kmpc_omp_task_complete_if0(
@where = private constant { i32, i32, i32, i32, ptr } zeroinitializer
declare i32 @omp_in_final()
declare i32 @__kmpc_global_thread_num(ptr)
declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
declare void @__kmpc_omp_task_begin_if0(ptr, i32, ptr)
declare void @__kmpc_omp_task_complete_if0(ptr, i32, ptr)
declare i32 @entry(i32, ptr)
define i32 @became_final() {
  %id = call i32 @__kmpc_global_thread_num(ptr @where)
  %outside = call i32 @omp_in_final()
  %task = call ptr @__kmpc_omp_task_alloc(ptr @where, i32 %id, i32 3, i64 40, i64 8, ptr @entry)
  call void @__kmpc_omp_task_begin_if0(ptr @where, i32 %id, ptr %task)
  %inside = call i32 @omp_in_final()
  call void @__kmpc_omp_task_complete_if0(ptr @where, i32 %id, ptr %task)
  %r = sub i32 %inside, %outside
  ret i32 %r
}
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
