// Intrinsics of `arm_neon.h` that are operations of the target.
#include <arm_neon.h>
#include <stdio.h>

static void show(uint8x16_t v) {
    uint64x2_t halves = vreinterpretq_u64_u8(v);
    printf("%016lx%016lx\n", vgetq_lane_u64(halves, 1), vgetq_lane_u64(halves, 0));
}
#define SHOW(v) show((uint8x16_t)(v))

volatile uint8x16_t first = {0, 255, 3, 128, 127, 9, 200, 1, 17, 4, 15, 90, 250, 31, 6, 64};
volatile uint8x16_t second = {5, 255, 250, 128, 1, 2, 100, 3, 16, 30, 0, 7, 8, 33, 12, 255};

int main(void) {
    uint8x16_t a = first, b = second;
    int16x8_t c = (int16x8_t)a, d = (int16x8_t)b;
    uint32x4_t e = (uint32x4_t)a, f = (uint32x4_t)b;
    SHOW(vqaddq_u8(a, b));
    SHOW(vqsubq_s16(c, d));
    SHOW(vminq_u8(a, b));
    SHOW(vmaxq_s16(c, d));
    SHOW(vabdq_u8(a, b));
    SHOW(vrhaddq_u8(a, b));
    SHOW(vhaddq_s16(c, d));
    SHOW(vabsq_s16(c));
    SHOW(vshlq_s16(c, vdupq_n_s16(-3)));
    SHOW(vsriq_n_u32(e, f, 7));
    SHOW(vsliq_n_u32(e, f, 9));
    SHOW(vpaddq_u32(e, f));
    SHOW(vpmaxq_u8(a, b));
    SHOW(vpaddlq_u8(a));
    SHOW(vmlal_high_u32((uint64x2_t)a, e, f));
    SHOW(vmull_s16(vget_low_s16(c), vget_high_s16(d)));
    SHOW(vcombine_u8(vqmovun_s16(c), vshrn_n_u16((uint16x8_t)b, 4)));
    SHOW(vqtbl1q_u8(a, b));
    SHOW(vextq_u8(a, b, 5));
    SHOW(vzip2q_s16(c, d));
    SHOW(vmaxq_f32(vcvtq_f32_u32(e), vcvtq_f32_u32(f)));
    float32x4_t x = vcvtq_f32_s32((int32x4_t)e), y = vcvtq_f32_u32(f);
    SHOW(vrshrq_n_s16(c, 5));
    SHOW(vhsubq_u8(a, b));
    SHOW(vqrdmulhq_s16(c, d));
    SHOW(vcombine_u8(vqrshrun_n_s16(c, 3), vrshrn_n_u16((uint16x8_t)b, 8)));
    SHOW(vcvtq_s32_f32(vabdq_f32(x, y)));
    SHOW(vpaddq_f32(x, y));
    _Alignas(16) uint8_t bytes[64];
    for (int at = 0; at < 64; at++) bytes[at] = first[at % 16] + at;
#define WEAVE(q, T, suffix, n) \
    { \
        __auto_type group = vld##n##q##_##suffix((T *)bytes); \
        group.val[1] += group.val[0]; \
        vst##n##q##_##suffix((T *)bytes, group); \
        for (int at = 0; at < 64; at += 16) SHOW(vld1q_u8(bytes + at)); \
    }
    WEAVE(q, uint8_t, u8, 2) WEAVE(q, uint16_t, u16, 3) WEAVE(q, uint32_t, u32, 4) WEAVE(q, uint64_t, u64, 2)
    WEAVE(, uint32_t, u32, 2) WEAVE(, uint8_t, u8, 3) WEAVE(, uint16_t, u16, 4)
    WEAVE(, uint64_t, u64, 2) WEAVE(, uint64_t, u64, 3) WEAVE(, uint64_t, u64, 4)
    printf("%a\n", vaddvq_f32(x));
    printf("%u %u %d\n", vaddvq_u32(e), vmaxvq_u8(b), vminvq_s16(c));
}
