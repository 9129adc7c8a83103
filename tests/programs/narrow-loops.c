// Loops that C computes in `int` on narrower lanes, and conversions that change the width of lanes.
// flags: -fno-strict-aliasing
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 75
#define CLAMP(x, least, most) ((x) < (least) ? (least) : (x) > (most) ? (most) : (x))

#define LOOPS(X) \
    X(average_up, uint8_t, uint8_t, (a[i] + b[i] + 1) >> 1) \
    X(average_down, uint16_t, uint16_t, (a[i] + b[i]) >> 1) \
    X(signed_average_up, int8_t, int8_t, (a[i] + b[i] + 1) >> 1) \
    X(signed_average_down, int16_t, int16_t, (a[i] + b[i]) >> 1) \
    X(long_average, uint32_t, uint32_t, ((uint64_t)a[i] + b[i] + 1) >> 1) \
    X(distance, uint8_t, uint8_t, abs(a[i] - b[i])) \
    X(signed_distance, int, int16_t, abs(a[i] - b[i])) \
    X(saturated_sum, uint8_t, uint8_t, CLAMP(a[i] + b[i], 0, 255)) \
    X(saturated_difference, uint16_t, uint16_t, CLAMP(a[i] - b[i], 0, 65535)) \
    X(clamp_to_byte, uint8_t, int32_t, CLAMP(a[i] >> (i & 16), 0, 255)) \
    X(clamp_to_signed_byte, int8_t, int32_t, CLAMP(a[i] >> 23, -128, 127)) \
    X(clamp_to_half, int16_t, int32_t, CLAMP(a[i] >> 15, -32768, 32767)) \
    X(clamp_short_of_byte, uint8_t, int32_t, CLAMP(a[i] >> 23, 0, 254)) \
    X(clamp_half, uint8_t, int16_t, CLAMP(a[i] >> 6, 0, 255)) \
    X(product, int32_t, int16_t, a[i] * b[i]) \
    X(unsigned_product, uint32_t, uint16_t, (uint32_t)a[i] * b[i]) \
    X(byte_product, int32_t, uint8_t, a[i] * (int8_t)b[i]) \
    X(upper_product, int16_t, int16_t, a[i] * b[i] >> 16) \
    X(unsigned_upper_product, uint16_t, uint16_t, (uint32_t)a[i] * b[i] >> 16) \
    X(upper_half, uint16_t, uint32_t, a[i] >> 16) \
    X(shifted, uint32_t, uint64_t, a[i] >> 3) \
    X(seventh, uint32_t, uint32_t, a[i] / 7) \
    X(less, uint8_t, int32_t, a[i] < b[i]) \
    X(alike, int32_t, uint8_t, (a[i] & 3) == (b[i] & 3)) \
    X(ones, uint32_t, uint32_t, __builtin_popcount(a[i])) \
    X(long_ones, uint64_t, uint64_t, __builtin_popcountll(a[i])) \
    X(reversed, uint8_t, uint8_t, a[count - 1 - i]) \
    X(swizzled, uint32_t, uint32_t, a[i] & 0xff00ff00 | a[i] >> 16 & 255 | (a[i] & 255) << 16) \
    X(from_bytes, float, uint8_t, a[i]) \
    X(from_unsigned, float, uint32_t, a[i]) \
    X(to_bytes, uint8_t, uint16_t, a[i] * (1 / 256.f)) \
    X(to_doubles, double, int32_t, a[i]) \
    X(rounded, float, int32_t, a[i] * 0.1) \
    X(widened, double, int16_t, a[i] * 0.1f)

#define DEFINE(name, To, From, value) \
    __attribute__((noinline)) void name(To *restrict out, const From *restrict a, const From *restrict b, int count) { \
        for (int i = 0; i < count; i++) out[i] = value; \
    }
LOOPS(DEFINE)

static _Alignas(8) uint8_t first[8 * N], second[8 * N], out[8 * N];

// Half of the bytes are extremes, at which sums carry and clamps bite.
static void fill(uint8_t *bytes) {
    static uint32_t state = 1;
    for (int i = 0; i < 8 * N; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = state >> 31 ? state >> 16 : (uint8_t[]){0, 127, 128, 255}[state >> 20 & 3];
    }
}

static void show(const char *name) {
    unsigned hash = 0;
    for (int i = 0; i < 8 * N; i++) hash = hash * 16777619 ^ out[i];
    printf("%s %x\n", name, hash);
}

#define TRY(name, To, From, value) memset(out, 0, sizeof out), name((To *)out, (From *)first, (From *)second, N - turn), show(#name);

int main(void) {
    for (int turn = 0; turn < 4; turn++) {
        fill(first), fill(second);
        LOOPS(TRY)
    }
}
