; rulec compile wrong-layout.ll --target arm32
target datalayout = "e-p:64:64"
