; rulec compile unknown-intrinsic.ll --target arm32
declare i64 @llvm.x86.rdtsc()

define i64 @clock() {
  %ticks = call i64 @llvm.x86.rdtsc()
  ret i64 %ticks
}
