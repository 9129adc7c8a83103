; rulec compile preemptible-equivalent.ll
target triple = "x86_64-unknown-linux-gnu"

@table = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @f to i64), i64 ptrtoint (ptr @table to i64)) to i32)
declare void @f()

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
