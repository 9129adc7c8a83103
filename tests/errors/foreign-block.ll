; rulec compile foreign-block.ll
target triple = "x86_64-unknown-linux-gnu"

define available_externally void @elsewhere() {
  br label %end
end:
  ret void
}

define ptr @address() {
  ret ptr blockaddress(@elsewhere, %end)
}
