; rulec compile inline-assembly.ll
target triple = "armv7a-linux-gnueabihf"

define i32 @shifted(i32 %x, i32 %n) {
  %y = call i32 asm "lsl $0, $1, $2", "=r,r,I"(i32 %x, i32 %n)
  ret i32 %y
}
