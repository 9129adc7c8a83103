; rulec compile unknown-triple.ll
target triple = "x86_64-pc-linux-gnu"
