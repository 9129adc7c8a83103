// Integers that are narrower or wider than any register.
// reference: clang
#include <stdio.h>

volatile unsigned long long seeds[] = {0, 1, -1, 0x8000000000000000, 0x123456789abcdef1, 0xfedcba9876543a55};
static unsigned long long hash;

static void mix(unsigned long long value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }

#define MIX(value) mix((unsigned long long)(value)), mix((unsigned long long)((value) >> half >> half / 2))

#define WIDTH(n) \
    typedef unsigned _BitInt(n) u##n; \
    typedef _BitInt(n) s##n; \
    __attribute__((noinline)) u##n operate##n(u##n a, u##n b, unsigned distance) { \
        enum { half = n / 2 }; \
        s##n c = a, d = b; \
        MIX(a + b), MIX(a - b), MIX(a * b), MIX(a & ~b), MIX(a | b), MIX(-a); \
        MIX(a << distance), MIX(a >> distance), MIX(c >> distance); \
        mix(a < b), mix(c < d), mix(a == b), mix(c >= 0), MIX(c > d ? c : d); \
        if (n <= 64 && b != 0 && d != -1) MIX(a / b), MIX(a % b), MIX(c / d), MIX(c % d); \
        return a ^ b; \
    } \
    static void width##n(void) { \
        static volatile u##n stored[2]; \
        for (int i = 0; i < 36; i++) { \
            stored[0] = (u##n)seeds[i / 6] << (n - 1) / 2 ^ (u##n)seeds[i % 6]; \
            stored[1] = (s##n)(long long)seeds[i % 6]; \
            mix(operate##n(stored[0], stored[1], i * 7 % n)); \
        } \
        printf("%d %llx\n", n, hash); \
    }

WIDTH(3) WIDTH(13) WIDTH(24) WIDTH(33) WIDTH(56) WIDTH(64) WIDTH(65) WIDTH(96) WIDTH(128)

int main(void) {
    width3(), width13(), width24(), width33(), width56(), width64(), width65(), width96(), width128();
    return 0;
}
