; Address modes, extending loads and atomics.

define i32 @offset(ptr %p) {
  %q = getelementptr i32, ptr %p, i32 3
  %r = load i32, ptr %q
  ret i32 %r
}

define void @scaled_index(ptr %p, i32 %i, i32 %v) {
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 %v, ptr %q
  ret void
}

define i32 @signed_byte(ptr %p) {
  %b = load i8, ptr %p
  %r = sext i8 %b to i32
  ret i32 %r
}

define i32 @load_before_store(ptr %p, ptr %q) {
  %b = load i16, ptr %p
  store i16 0, ptr %q
  %r = sext i16 %b to i32
  ret i32 %r
}

define double @unaligned(ptr %p) {
  %r = load double, ptr %p, align 1
  ret double %r
}

define i32 @acquire(ptr %p) {
  %r = load atomic i32, ptr %p acquire, align 4
  ret i32 %r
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
