// Loops that the vectoriser turns into interleaved accesses, widening, saturation, masks and reductions.
#include <stdint.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))
#define N 83

#define CHANNELS(n, type) \
    OPAQUE void split##n##type(type *restrict planes, const type *restrict pixels, int count) { \
        for (int i = 0; i < count; i++) \
            for (int k = 0; k < n; k++) planes[k * N + i] = pixels[n * i + k] + k; \
    } \
    OPAQUE void merge##n##type(type *restrict pixels, const type *restrict planes, int count) { \
        for (int i = 0; i < count; i++) \
            for (int k = 0; k < n; k++) pixels[n * i + k] = k == 3 ? 255 : planes[(n - 1 - k) * N + i] * 3; \
    }
CHANNELS(2, uint8_t) CHANNELS(3, uint8_t) CHANNELS(4, uint8_t) CHANNELS(2, uint32_t) CHANNELS(3, uint16_t) CHANNELS(4, uint16_t)

OPAQUE void grey(uint8_t *restrict out, const uint8_t *restrict pixels, int count) {
    for (int i = 0; i < count; i++) out[i] = (pixels[4 * i] * 77 + pixels[4 * i + 1] * 150 + pixels[4 * i + 2] * 29) >> 8;
}

OPAQUE void colour(uint8_t *restrict pixels, const uint8_t *restrict in, int count) {
    for (int i = 0; i < count; i++) pixels[3 * i] = pixels[3 * i + 1] = pixels[3 * i + 2] = in[i];
}

OPAQUE void clamp(uint8_t *restrict out, const int16_t *restrict in, int count) {
    for (int i = 0; i < count; i++) out[i] = in[i] < 0 ? 0 : in[i] > 255 ? 255 : in[i];
}

OPAQUE void divide(uint16_t *restrict out, const uint16_t *restrict in, int count) {
    for (int i = 0; i < count; i++) out[i] = in[count - 1 - i] / 10 + in[i] % 7;
}

OPAQUE int64_t dot(const int32_t *a, const int32_t *b, int count) {
    int64_t sum = 0;
    for (int i = 0; i < count; i++) sum += (int64_t)a[i] * (b[i] >> 8);
    return sum;
}

OPAQUE int distance(const uint8_t *a, const uint8_t *b, int count) {
    int sum = 0, most = 0, equal = 0;
    for (int i = 0; i < count; i++) {
        int difference = __builtin_abs(a[i] - b[i]);
        sum += difference, most = difference > most ? difference : most, equal += (a[i] & 3) == (b[i] & 3);
    }
    return sum + 1000 * most + 1000000 * equal;
}

static union { uint8_t uint8_t[8 * N]; uint16_t uint16_t[4 * N]; uint32_t uint32_t[2 * N]; } in, out;

static void show(void) {
    unsigned hash = 0;
    for (int i = 0; i < 8 * N; i++) hash = hash * 16777619 ^ out.uint8_t[i];
    printf("%x\n", hash);
}

#define TRY(n, type) split##n##type(out.type, in.type, count), show(), merge##n##type(out.type, in.type, count), show();

int main(void) {
    static volatile int count = N;
    for (unsigned i = 0; i < 2 * N; i++) in.uint32_t[i] = (i + 1) * 2654435761u >> (i % 5 * 6);
    TRY(2, uint8_t) TRY(3, uint8_t) TRY(4, uint8_t) TRY(2, uint32_t) TRY(3, uint16_t) TRY(4, uint16_t)
    grey(out.uint8_t, in.uint8_t, count), show();
    colour(out.uint8_t, in.uint8_t, count), show();
    clamp(out.uint8_t, (int16_t *)in.uint16_t, count), show();
    divide(out.uint16_t, in.uint16_t, count), show();
    printf("%lld\n", (long long)dot((int32_t *)in.uint32_t, (int32_t *)in.uint32_t + N, count));
    printf("%d\n", distance(in.uint8_t, in.uint8_t + 101, count));
    return 0;
}
