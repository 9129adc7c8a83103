; rulec compile no-triple.ll
@x = global i32 0
