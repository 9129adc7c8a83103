// Vectors as arguments and results, and the registers that a callee borrows when it has too many of them.
#include "neon-calls.h"
#include <stdio.h>

// Its doubles stay in d8 to d15, which the callee needs for quad registers.
double keeps_doubles(const uint32_t *words) {
    double a = words[0], b = words[1], c = words[2], d = words[3], e = words[4], f = words[5], g = words[6], h = words[7];
    for (int rounds = 1; rounds < 4; rounds++) {
        double lane = vgetq_lane_u32(crowded(words, rounds), 2) & 0xffff;
        a += lane, b -= a, c += b, d -= c, e += d, f -= e, g += f, h -= g;
    }
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

int main(void) {
    static volatile int unit = 1;
    uint32_t words[56];
    for (int i = 0; i < 56; i++) words[i] = (i * unit + 7) * 2654435761u;
    int32x4_t sum = mixed(1.5f * unit, vld1q_s32((int32_t *)words), 2.25, vld1_u8((uint8_t *)words + 3),
                          (float32x4_t){1, 2, 3, 4 * unit}, (int64x2_t){unit, -5}, vdupq_n_s16(unit + 8));
    printf("%d %d %d %d\n", sum[0], sum[1], sum[2], sum[3]);
    Triple triple = rotated((Triple){{1, 2, 3, unit}, {5, 6, 7, 8}, vdup_n_s16(-unit)}, (float32x2_t){2, 3});
    printf("%d %d %d\n", triple.first[3], triple.second[1], triple.third[3]);
    printf("%lld\n", vget_lane_s64(variadic(2, (int32x2_t){unit, 2}, (int32x2_t){30, 400}), 0));
    printf("%.0f\n", keeps_doubles(words));
    return 0;
}
