; rulec compile unknown-triple.ll
target triple = "s390x-ibm-linux-gnu"
