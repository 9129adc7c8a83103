// Accesses at constant distances from each other: indexes that may wrap, runs of vectors, and absolute differences.
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))
#define EACH for (int i = 0; i < 64; i++)

typedef int Wide __attribute__((vector_size(64), aligned(4)));
typedef int Quad __attribute__((vector_size(16), aligned(4)));

static int words[512];
static unsigned char first[64], second[64];
static unsigned short sums[64];

#define AROUND(name, Index) \
    OPAQUE int name(int *p, Index i) { return p[(Index)(i + 1)] + 3 * p[(Index)(i + 2)] + 5 * p[(Index)(2 * (i + 3))]; }
AROUND(around_int, int)
AROUND(around_unsigned, unsigned)
AROUND(around_byte, unsigned char)
AROUND(around_signed_byte, signed char)
AROUND(around_long, long long)

OPAQUE void wide(int *to, int *from) { *(Wide *)(to + 4) = *(Wide *)(from - 8) + *(Wide *)to; }

OPAQUE void runs(int *to, int *from, int n) {
    for (int i = 0; i != n; i += 8) {
        *(Quad *)(to + i) = *(Quad *)(from + i) + *(Quad *)(from + i + 4);
        if (from[i] & 1) *(Quad *)(to + i + 4) = *(Quad *)(from + i + 8);
    }
}

OPAQUE void distances(void) {
    EACH sums[i] += abs(first[i] - second[i]);
    EACH sums[i] += abs((signed char)first[i] - (signed char)second[i]);
    EACH first[i] += first[i] > second[i] ? first[i] - second[i] : second[i] - first[i];
    EACH sums[i] ^= first[i] < second[i] ? second[i] - first[i] : first[i] - second[i];
}

int main(void) {
    for (int i = 0; i < 512; i++) words[i] = i * i / 3;
    EACH first[i] = i * 37, second[i] = 255 - i * 11;
    int *middle = words + 256;
    printf("%d %d %d ", around_int(middle, -2), around_unsigned(middle, -1), around_long(middle, -3));
    printf("%d %d\n", around_byte(middle, 254), around_signed_byte(middle, 126));
    wide(words, middle);
    runs(words + 32, middle, 64);
    distances();
    unsigned total = 0;
    for (int i = 0; i < 512; i++) total = total * 31 + words[i] + sums[i % 64];
    printf("%u\n", total);
}
