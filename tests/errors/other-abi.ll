; rulec compile other-abi.ll
target triple = "riscv64-unknown-linux-gnu"

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64"}
