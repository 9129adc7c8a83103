; Pairs of accesses, also in a prologue, orderings without fences, and thread-locals.

@counter = thread_local global i32 0

declare void @g()

define i64 @kept(ptr %p) nounwind uwtable {
  %a = load i64, ptr %p
  %next = getelementptr i64, ptr %p, i64 1
  %b = load i64, ptr %next
  call void @g()
  store i64 %b, ptr %p
  store i64 %a, ptr %next
  ret i64 %a
}

define i32 @handed_over(ptr %from, ptr %to) nounwind {
  %value = load atomic i32, ptr %from acquire, align 4
  store atomic i32 %value, ptr %to release, align 4
  %old = atomicrmw add ptr %to, i32 %value seq_cst
  ret i32 %old
}

define i32 @own() nounwind {
  %r = load i32, ptr @counter
  ret i32 %r
}

define void @volatile_stays_apart(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %q
  store volatile i64 %b, ptr %p
  store volatile i64 %a, ptr %q
  ret void
}

define void @signal_fence(ptr %p) nounwind {
  store i32 1, ptr %p
  fence syncscope("singlethread") seq_cst
  store i32 2, ptr %p
  ret void
}

define i64 @cycles() nounwind {
  %count = call i64 @llvm.readcyclecounter()
  ret i64 %count
}
