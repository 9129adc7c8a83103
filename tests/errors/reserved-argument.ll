; rulec compile reserved-argument.ll
target triple = "riscv64-unknown-linux-gnu"

define void @f() "target-features"="+m,+reserve-x10" {
  ret void
}
