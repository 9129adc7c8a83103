; rulec opt --passes openmp-opt --pass-remarks openmp-opt
; The id reaches `leaf` through `middle`. It does not reach a function whose address is taken, one that is also given
; something else, or one that passes its parameter to itself. Calls that write a buffer stay.

@table = global [1 x ptr] [ptr @escaped]
@first = constant i32 0
@second = constant i32 0

declare i32 @__kmpc_global_thread_num(ptr)
declare void @omp_get_partition_place_nums(ptr)

define void @root(ptr %buffer) {
  %id = call i32 @__kmpc_global_thread_num(ptr @first)
  %again = call i32 @__kmpc_global_thread_num(ptr @second)
  call void @middle(i32 0, i32 %again)
  call void @escaped(i32 %id)
  call void @mixed(i32 %id)
  call void @mixed(i32 1)
  call void @recursive(i32 %id)
  call void @omp_get_partition_place_nums(ptr %buffer)
  call void @omp_get_partition_place_nums(ptr @table)
  ret void
}

define internal void @middle(i32 %other, i32 %id) {
  %result = call i32 @leaf(i32 %id)
  ret void
}

define internal i32 @leaf(i32 %id) {
  %own = call i32 @__kmpc_global_thread_num(ptr @first)
  ret i32 %own
}

define internal void @escaped(i32 %id) {
  %own = call i32 @__kmpc_global_thread_num(ptr @first)
  ret void
}

define internal void @mixed(i32 %id) {
  %own = call i32 @__kmpc_global_thread_num(ptr @first)
  ret void
}

define internal void @recursive(i32 %id) {
  %own = call i32 @__kmpc_global_thread_num(ptr @first)
  call void @recursive(i32 %id)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
