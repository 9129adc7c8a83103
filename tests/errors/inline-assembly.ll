; rulec compile inline-assembly.ll --target arm32
define i32 @identifier() {
  %value = call i32 asm "mrc p15, 0, $0, c0, c0, 0", "=r"()
  ret i32 %value
}
