#include "neon-calls.h"
#include <stdarg.h>

int32x4_t mixed(float before, int32x4_t a, double between, uint8x8_t b, float32x4_t c, int64x2_t d, int16x8_t spilled) {
    int32x4_t bytes = vreinterpretq_s32_u32(vmovl_u16(vget_high_u16(vmovl_u8(b))));
    int32x4_t rest = vaddq_s32(vreinterpretq_s32_s64(d), vpaddlq_s16(spilled));
    return vaddq_s32(vaddq_s32(a ^ bytes, vcvtq_s32_f32(c)), vaddq_s32(rest, vdupq_n_s32(before * between * 8)));
}

Triple rotated(Triple triple, float32x2_t weights) {
    return (Triple){vmul_n_s16(triple.second, weights[0]), triple.third, vmul_n_s16(triple.first, weights[1])};
}

int64x1_t variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    int64x1_t sum = {0};
    while (count--) sum = vpadal_s32(sum, va_arg(list, int32x2_t));
    va_end(list);
    return sum;
}

#define EACH(step) \
    step(0, 1) step(1, 2) step(2, 3) step(3, 4) step(4, 5) step(5, 6) step(6, 7) step(7, 8) step(8, 9) step(9, 10) \
    step(10, 11) step(11, 12) step(12, 13) step(13, 0)
#define LOAD(n, next) uint32x4_t v##n = vld1q_u32(words + 4 * n);
#define MIX(n, next) v##n = vextq_u32(v##n, v##next, 1) + (v##next >> 3);
#define FOLD(n, next) ^ v##n

uint32x4_t crowded(const uint32_t *words, int rounds) {
    EACH(LOAD)
    while (rounds--) {
        EACH(MIX)
    }
    return vdupq_n_u32(0) EACH(FOLD);
}
