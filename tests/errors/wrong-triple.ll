; rulec compile wrong-triple.ll --target arm32
target triple = "x86_64-pc-linux-gnu"
