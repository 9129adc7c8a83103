; rulec compile segment.ll
target triple = "x86_64-unknown-linux-gnu"

define i64 @f() {
  %r = load i64, ptr addrspace(256) inttoptr (i64 40 to ptr addrspace(256))
  ret i64 %r
}
