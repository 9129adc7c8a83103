; rulec compile sum-of-addresses.ll --target arm32
@x = global i32 0
@twice = global i32 add (i32 ptrtoint (ptr @x to i32), i32 ptrtoint (ptr @x to i32))
