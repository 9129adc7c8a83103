// Atomic accesses that are wider than any instruction's, or misaligned, are left to libatomic.
// reference: clang
#include <stdatomic.h>
#include <stdio.h>

struct pair { long long first, second; };
static _Atomic struct pair pair;
static _Atomic long double number;

int main(void) {
    struct pair expected = {1, 2}, wanted = {3, 1LL << 60};
    pair = (struct pair){1, -2};
    for (int round = 0; round < 2; round++) {
        int exchanged = atomic_compare_exchange_strong(&pair, &expected, wanted);
        printf("%d %lld\n", exchanged, expected.second);
    }
    struct pair old = atomic_exchange(&pair, expected), now = pair;
    printf("%lld %lld %lld\n", old.first, old.second, now.second);
    number = 1.5;
    number += 2;
    printf("%Lg\n", number);
    return 0;
}
