// Functions that are to be small compute the same as any others.
#include <stdio.h>
#include <string.h>

#ifdef __clang__
#define SMALL __attribute__((noinline, minsize))
#else
#define SMALL __attribute__((noinline))
#endif

struct block { int words[12]; };

SMALL void shift(struct block *to, const struct block *from) {
    *to = *from;
    memset(to->words + 2, 0, 24);
}

SMALL long long divide(int n, unsigned m, long long wide) { return n / 7 + m % 10 + wide / 1000 + n % 8; }

SMALL int choose(int way, int *out) {
    switch (way) {
    case 0: *out = 1; return puts("zero") < 0;
    case 1: *out += 5; *out ^= way; return 4;
    case 2: return *out * 24;
    case 3: *out = 1; return puts("three") < 0;
    case 4: if (*out > 3) out[1] = *out + 9, out[2] = 7; return 5;
    case 6: return 0x12345678;
    }
    return -1;
}

int main(void) {
    struct block from = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}, to;
    shift(&to, &from);
    for (int way = 0; way < 8; way++) {
        int chosen = choose(way, to.words + way);
        printf("%d %d %lld\n", chosen, to.words[way + 1], divide(50 - 31 * way, 0xfffffff0u + way, -98765432101LL * way));
    }
}
