// Estimates pi from a xorshift generator.
#include <stdio.h>

__attribute__((noinline)) unsigned long long next(unsigned long long x) {
    x ^= x << 13;
    x ^= x >> 7;
    return x ^ x << 17;
}

int main(void) {
    unsigned long long state = 1;
    int inside = 0;
    for (int i = 0; i < 10000; i++) {
        state = next(state);
        unsigned long long x = state & 0xffffff, y = state >> 40;
        inside += x * x + y * y < 1ULL << 48;
    }
    printf("%.2f\n", inside / 2500.0);
    return 0;
}
