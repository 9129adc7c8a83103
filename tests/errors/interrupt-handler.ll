; rulec compile interrupt-handler.ll
target triple = "armv7-unknown-linux-gnueabihf"

define void @f() "interrupt"="IRQ" {
  ret void
}
