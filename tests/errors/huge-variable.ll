; rulec compile huge-variable.ll --target arm32
@x = global [5000000000 x i8] zeroinitializer
