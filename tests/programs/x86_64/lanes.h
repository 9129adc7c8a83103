#include <stdio.h>
#include <string.h>

static volatile unsigned seed = 1;

// Lanes of every size meet their extremes.
static __m128i next(void) {
    unsigned char bytes[16];
    for (int i = 0; i < 16; i++) {
        unsigned random = (seed = seed * 1103515245 + 12345) >> 16;
        bytes[i] = random & 256 ? random : "\x00\x7f\x80\xff"[random & 3];
    }
    return _mm_loadu_si128((__m128i *)bytes);
}

#define SHOW(expression)                                         \
    do {                                                         \
        __typeof__(expression) value = expression;               \
        unsigned long halves[2] = {0};                           \
        memcpy(halves, &value, sizeof value);                    \
        printf(#expression " %lx %lx\n", halves[0], halves[1]);  \
    } while (0)
