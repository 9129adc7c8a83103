// The built-in functions and conversions of C, on values at the edges of their types.
#include <math.h>
#include <stdio.h>
#include <string.h>

volatile long long integers[] = {1, -1, 2, 255, 0x7fffffff, -0x80000000LL, 0x100000001, 0x7fffffffffffffff, -0x123456789a};
volatile double reals[] = {0.0, -0.0, 0.5, -2.5, 3.75, 1e9, INFINITY, NAN};

#define OVERFLOWS(type) { \
    type sum, difference, product; \
    int flags = __builtin_add_overflow((type)a, (type)b, &sum) + 2 * __builtin_sub_overflow((type)a, (type)b, &difference) + \
                4 * __builtin_mul_overflow((type)a, (type)b, &product); \
    printf("%d:%llx ", flags, (long long)(sum ^ difference ^ product)); \
}

static void integer_pair(long long a, long long b) {
    OVERFLOWS(signed char) OVERFLOWS(unsigned short) OVERFLOWS(int) OVERFLOWS(unsigned)
    OVERFLOWS(long long) OVERFLOWS(unsigned long long)
    unsigned long long wide = a;
    unsigned word = a, turn = b & 31;
    printf("%lld %lld %llu %u ", a / b, a % b, wide / b, word % (unsigned)b);
    printf("%x %llx\n", word << turn | word >> (-turn & 31), wide >> (b & 63) | wide << (-b & 63));
}

static void integer(long long a) {
    printf("%d %d %d %d ", __builtin_clz(a), __builtin_ctz(a), __builtin_popcount(a), __builtin_ffs(a));
    printf("%d %d %d %d ", __builtin_clzll(a), __builtin_ctzll(a), __builtin_popcountll(a), __builtin_parityll(a));
    printf("%x %x %llx ", __builtin_bswap16(a), __builtin_bswap32(a), __builtin_bswap64(a));
    printf("%d %d %u %u %lld ", (int)a / 7, (int)a % 8, (unsigned)a / 10, (unsigned)a % 1000, a / 1000);
    printf("%a %a %a %a\n", (double)a, (float)(unsigned long long)a, (float)(int)a, (double)(unsigned)a);
}

static void real(double x) {
    printf("%d%d%d%d ", !!isnan(x), !!isinf(x), !!isnormal(x), !!signbit((float)x));
    for (int i = 0; i < 8; i++) {
        double y = reals[i];
        printf("%d%d%d%d%d%d ", x < y, x <= y, x == y, !(x > y), !!islessgreater(x, y), !!isunordered(x, y));
    }
    if (isfinite(x)) {
        printf("%g %g %g %g %g %g ", floor(x), ceilf(x), trunc(x), round(x), rint(x), sqrt(fabs(x)));
        printf("%g %g %g %g %g ", copysign(2, x), fmin(x, 1), fmaxf(x, 1), fmod(x, 2), fma(x, x, 1));
        printf("%d %lld %u %llu", (int)x, (long long)(x * 1000), (unsigned)fabs(x * 4), (unsigned long long)fabsf(x));
    }
    puts("");
}

int main(void) {
    for (int i = 0; i < 81; i++) integer_pair(integers[i / 9], integers[i % 9]);
    for (int i = 0; i < 9; i++) integer(integers[i]);
    for (int i = 0; i < 8; i++) real(reals[i]);
    char text[64] = "the quick brown fox jumps over the lazy dog";
    __builtin_prefetch(text);
    memmove(text + integers[0], text, 15);
    memset(text + 21, (int)integers[2] + '0', 7);
    memcpy(text + 33, text + integers[2], 11);
    return puts(text) < 0;
}
