// Dense, sparse, narrow and wide switches.
#include <stdio.h>

#define OPAQUE __attribute__((noinline))
volatile int effects;

OPAQUE int dense(int x, int y) {
    switch (x) {
    case -2: return y + 1;
    case -1: y *= 3; // falls through
    case 0: return y ^ 5;
    case 1: case 2: case 5: effects++; break;
    case 3: return y << 2;
    case 6: return -y;
    case 7: effects += y; return 0;
    default: y--;
    }
    return y * y;
}

OPAQUE int clustered(unsigned x) {
    switch (x) {
    case 0: return effects++;
    case 100 ... 140: return effects += 2;
    case 1000: return effects ^= 3;
    case 1001: return effects -= 4;
    case 1002: return effects |= 8;
    case 1004: return effects *= 3;
    case 1005: return effects >>= 1;
    case 0x7fffffff: return 5;
    case 0x80000000: return 6;
    case 0xffffffff: return 7;
    }
    return -1;
}

OPAQUE int narrow(signed char x) {
    switch (x) {
    case -128: return effects + 1;
    case -127: return effects - 2;
    case -1: return effects * 3;
    case 124: return effects & 4;
    case 125: return effects | 5;
    case 126: return effects ^ 6;
    case 127: return effects / 7;
    }
    return 0;
}

OPAQUE int wide(long long x) {
    switch (x) {
    case -1: return effects + 1;
    case 0: return effects + 20;
    case 1: return effects * 3;
    case 2: return effects - 4;
    case 3: return effects ^ 9;
    case 1LL << 32: return 5;
    case (1LL << 32) + 1: return 6;
    case -(1LL << 40): return 7;
    }
    return 8;
}

OPAQUE const char *name(int x) {
    switch (x) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    }
    return "many";
}

int main(void) {
    for (int i = -4; i < 10; i++) printf("%d %s\n", dense(i, i + 9), name(i));
    static const unsigned places[] = {0, 100, 140, 1001, 1004, 0x7fffffff, 0xffffffff};
    for (int i = 0; i < 7; i++)
        for (int step = -1; step <= 1; step++) printf("%d ", clustered(places[i] + step));
    for (int i = -130; i < 130; i++) printf("%d ", narrow(i));
    for (int i = -2; i < 5; i++) printf("%d %d %d\n", wide(i), wide((1LL << 32) + i), wide(i - (1LL << 40)));
    return 0;
}
