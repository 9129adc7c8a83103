; rulec opt --passes openmp-opt
; Queries merge within a region and around it, but never across its boundary.
declare i32 @omp_get_level()
declare i32 @__kmpc_global_thread_num(ptr)
declare void @__kmpc_serialized_parallel(ptr, i32)
declare void @__kmpc_end_serialized_parallel(ptr, i32)
declare void @use(...)

; CHECK-LABEL: define void @around(
; CHECK-NEXT: %id = call
; CHECK-NEXT: %before = call
; CHECK-NEXT: @__kmpc_serialized_parallel
; CHECK-NEXT: %inside = call
; CHECK-NEXT: @__kmpc_end_serialized_parallel
; CHECK-NEXT: @use(i32 %before, i32 %inside, i32 %inside, i32 %before, i32 %id)
define void @around() {
  %id = call i32 @__kmpc_global_thread_num(ptr null)
  %before = call i32 @omp_get_level()
  call void @__kmpc_serialized_parallel(ptr null, i32 %id)
  %inside = call i32 @omp_get_level()
  %again = call i32 @omp_get_level()
  %same = call i32 @__kmpc_global_thread_num(ptr null)
  call void @__kmpc_end_serialized_parallel(ptr null, i32 %id)
  %after = call i32 @omp_get_level()
  call void (...) @use(i32 %before, i32 %inside, i32 %again, i32 %after, i32 %same)
  ret void
}

; The block that dominates both calls ends inside the region.
; CHECK-LABEL: define void @two_exits(
; CHECK-NOT: @omp_get_level
; CHECK-COUNT-2: %{{left|right}}.level = call
define void @two_exits(i1 %which) {
  call void @__kmpc_serialized_parallel(ptr null, i32 0)
  br i1 %which, label %left, label %right
left:
  call void @__kmpc_end_serialized_parallel(ptr null, i32 0)
  %left.level = call i32 @omp_get_level()
  ret void
right:
  call void @__kmpc_end_serialized_parallel(ptr null, i32 0)
  %right.level = call i32 @omp_get_level()
  ret void
}

; CHECK-LABEL: define void @perhaps_inside(
; CHECK: @use(i32 %before, i32 %either)
define void @perhaps_inside(i1 %enters) {
  %before = call i32 @omp_get_level()
  br i1 %enters, label %enter, label %join
enter:
  call void @__kmpc_serialized_parallel(ptr null, i32 0)
  br label %join
join:
  %either = call i32 @omp_get_level()
  call void (...) @use(i32 %before, i32 %either)
  ret void
}

; CHECK-LABEL: define void @pinned(
; CHECK: @use(i32 %first, i32 %second, i32 %third, i32 %fourth)
define void @pinned() {
  %first = call i32 @omp_get_level()
  %second = call i32 @omp_get_level() nomerge
  %third = call i32 @omp_get_level() convergent
  %fourth = call i32 @omp_get_level() noduplicate
  call void (...) @use(i32 %first, i32 %second, i32 %third, i32 %fourth)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
