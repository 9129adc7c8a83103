// reference: clang
// Singles, doubles and quads that compete for the same registers, across calls and around lists of registers.
#include <arm_neon.h>
#include <stdio.h>
#define APART __attribute__((noinline))

static volatile float source[32];
APART double twice(double x) { return x + x; }

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18)
APART double mixed(int rounds) {
#define START(i) float s##i = source[i]; double d##i = s##i * 3.0; int32x4_t q##i = vdupq_n_s32(i + rounds);
    EACH(START)
    for (int round = 0; round < rounds; round++) {
#define STEP(i) s##i += (float)d##i; d##i -= vgetq_lane_s32(q##i, i % 4); q##i = vaddq_s32(q##i, vdupq_n_s32((int)s##i));
        EACH(STEP)
        if (round & 1) d3 = twice(d7);
    }
    double sum = 0;
#define ADD(i) sum = sum / 2 + s##i + d##i + vgetq_lane_s32(q##i, 3);
    EACH(ADD)
    return sum;
}

APART float32x4_t rotated(float a, float32x4_t b, double c, float d, float32x4_t e, int depth) {
    if (depth == 0) return vaddq_f32(vmulq_n_f32(b, a), vmulq_n_f32(e, d + (float)c));
    return vaddq_f32(b, rotated(d, e, a, (float)c, b, depth - 1));
}

APART void woven(unsigned char *to, const unsigned char *from) {
    uint8x16x4_t first = vld4q_u8(from), second = vld4q_u8(from + 64);
    uint8x16x3_t third = vld3q_u8(from + 128);
    vst4q_u8(to, ((uint8x16x4_t){{second.val[3], first.val[0], third.val[1], first.val[0]}}));
    vst3q_u8(to + 64, ((uint8x16x3_t){{first.val[2], second.val[1], third.val[0]}}));
    vst2q_u8(to + 112, ((uint8x16x2_t){{first.val[3], first.val[1]}}));
}

APART void words(int *to, const int *from) {
    int a = from[0], b = from[1], c = from[2], d = from[3], e = from[5], f = from[6];
    to[0] = a * f, to[1] = b - c, to[2] = d, to[7] = e, to[8] = e;
}

APART double named(double x, float y) {
    register double high __asm__("d17") = x;
    register float odd __asm__("s3") = y;
    register double result __asm__("d30");
    __asm__("vcvt.f64.f32 %P0, %2\n\tvsub.f64 %P0, %P1, %P0" : "=&w"(result) : "w"(high), "t"(odd));
    return result;
}

APART float32x4_t by_lane(float32x4_t v, float factor, float32x2_t pair) {
    __asm__("vmul.f32 %q0, %q0, %y1\n\tvmla.f32 %q0, %q0, %P2[1]" : "+w"(v) : "t"(factor), "x"(pair));
    return v;
}

int main(void) {
    unsigned char from[176], to[144];
    int numbers[9] = {2, 3, 5, 7, 11, 13, 17}, hash = 0;
    for (int i = 0; i < 32; i++) source[i] = i * 0.25f;
    for (int i = 0; i < 176; i++) from[i] = i * 7;
    float32x4_t v = rotated(1, (float32x4_t){1, 2, 3, 4}, 5, 6, (float32x4_t){7, 8, 9, 10}, 5);
    woven(to, from);
    words(numbers, numbers);
    for (int i = 0; i < 144; i++) hash = (hash * 31 + to[i] + numbers[i % 9]) % 1000003;
    printf("%a %g %g %d %g %g\n", mixed(5), v[0], v[3], hash, named(10, 4), by_lane(v, 2, (float32x2_t){3, 5})[2]);
}
