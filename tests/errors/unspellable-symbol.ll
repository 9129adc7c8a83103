; rulec compile unspellable-symbol.ll --target arm32
@"two\0Alines" = global i32 0
