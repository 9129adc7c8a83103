extern _Thread_local int initialised;
_Thread_local long long elsewhere = 1LL << 40;

void advance(void) { elsewhere += initialised++; }
