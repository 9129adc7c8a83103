; What intrinsics and marks ask for beyond a value.
target triple = "x86_64-unknown-linux-gnu"

declare void @take(ptr)
declare void @take_many(ptr, i64, i64, i64, i64, i64, i64, i64)
declare void @fill(ptr sret([4 x i64]))

define void @copy_without_call(ptr %to, ptr %from, i64 %size) nounwind {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

define void @aligned_for_assembly() nounwind {
  call void asm sideeffect alignstack "call take", ""()
  ret void
}

define void @frame_outlives_call() nounwind {
  %frame = call ptr @llvm.frameaddress(i32 0)
  call void @take(ptr %frame)
  ret void
}

define i64 @allocas_above_arguments(i64 %size) nounwind {
  %buffer = alloca i8, i64 %size
  call void @take_many(ptr %buffer, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  ret i64 %offset
}

define void @same_result_address(ptr sret([4 x i64]) %result) nounwind {
  musttail call void @fill(ptr sret([4 x i64]) %result)
  ret void
}

define i64 @cycles() nounwind {
  %count = call i64 @llvm.readcyclecounter()
  ret i64 %count
}

define void @signal_fence(ptr %p) nounwind {
  store i32 1, ptr %p
  fence syncscope("singlethread") seq_cst
  store i32 2, ptr %p
  ret void
}

define i32 @naked() naked noinline nounwind {
  call void asm sideeffect alignstack "movl $$7, %eax; ret", ""()
  unreachable
}

!llvm.dependent-libraries = !{!0}
!0 = !{!"m"}
