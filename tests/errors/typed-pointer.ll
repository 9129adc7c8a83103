; rulec compile typed-pointer.ll --target arm32
declare i32 @puts(i8*)
