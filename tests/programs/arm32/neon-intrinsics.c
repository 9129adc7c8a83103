// The intrinsics of arm_neon.h, at every size of lane, on edge and random inputs.
#include <arm_neon.h>
#include <stdio.h>
#include <string.h>

#define ROUNDS 12
static _Alignas(16) unsigned char bytes[ROUNDS][192];
static _Alignas(16) float floats[ROUNDS][48];

static void fill(void) {
    static const unsigned char edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 3, 0xfd, 8, 0xf8, 16};
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < 192; i++) {
            seed = seed * 1664525 + 1013904223;
            bytes[round][i] = round % 2 ? seed >> 24 : edges[(seed >> 16) % sizeof edges];
            floats[round][i / 4] = (int)(seed >> 26) / 4.0f + 0.25f;
        }
}

static void show(const char *name, void (*compute)(const char *, char *), const void *inputs) {
    unsigned hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        _Alignas(16) char out[64] = {0};
        compute((const char *)inputs + 192 * round, out);
        for (int i = 0; i < 64; i++) hash = hash * 16777619 ^ (unsigned char)out[i];
    }
    printf("%s %x\n", name, hash);
}

// The three operands.
#define A(type) (*(const type##_t *)in)
#define B(type) (*(const type##_t *)(in + 64))
#define C(type) (*(const type##_t *)(in + 128))

#define ANY(s, D, Q, E) \
    VALUE(vqadd_##s, A(D), B(D)) VALUE(vqsubq_##s, A(Q), B(Q)) VALUE(vshr_n_##s, A(D), 3) VALUE(vrshrq_n_##s, A(Q), 5) \
    VALUE(vrsra_n_##s, A(D), B(D), 8) VALUE(vsliq_n_##s, A(Q), B(Q), 3) VALUE(vsri_n_##s, A(D), B(D), 8) \
    VALUE(vqshlq_n_##s, A(Q), 2) VALUE(vextq_##s, A(Q), B(Q), 1) VALUE(vcombine_##s, A(D), B(D)) \
    VALUE(vget_high_##s, A(Q)) VALUE(vdupq_lane_##s, A(D), 0) VALUE(vld1q_dup_##s, (const E##_t *)in) \
    VALUE(vld3_##s, (const E##_t *)in) VALUE(vld2_dup_##s, (const E##_t *)in) STORE(vst4_##s, E, A(D##x4))
#define SHORT(s, D, Q, E, W) ANY(s, D, Q, E) \
    VALUE(vhadd_##s, A(D), B(D)) VALUE(vrhaddq_##s, A(Q), B(Q)) VALUE(vhsubq_##s, A(Q), B(Q)) VALUE(vabd_##s, A(D), B(D)) \
    VALUE(vabal_##s, A(W), B(D), C(D)) VALUE(vmin_##s, A(D), B(D)) VALUE(vmaxq_##s, A(Q), B(Q)) VALUE(vpadd_##s, A(D), B(D)) \
    VALUE(vpmin_##s, A(D), B(D)) VALUE(vpmax_##s, A(D), B(D)) VALUE(vpaddl_##s, A(D)) VALUE(vpadalq_##s, A(W), B(Q)) \
    VALUE(vmlaq_##s, A(Q), B(Q), C(Q)) VALUE(vmull_##s, A(D), B(D)) VALUE(vmlsl_##s, A(W), B(D), C(D)) \
    VALUE(vaddl_##s, A(D), B(D)) VALUE(vsubw_##s, A(W), B(D)) VALUE(vshll_n_##s, A(D), 8) VALUE(vclzq_##s, A(Q)) \
    VALUE(vcgeq_##s, A(Q), B(Q)) VALUE(vtst_##s, A(D), B(D)) VALUE(vrev64q_##s, A(Q)) VALUE(vzipq_##s, A(Q), B(Q)) \
    VALUE(vuzp_##s, A(D), B(D)) VALUE(vtrnq_##s, A(Q), B(Q)) VALUE(vld2q_##s, (const E##_t *)in) \
    VALUE(vld3q_##s, (const E##_t *)in) VALUE(vld4q_##s, (const E##_t *)in) \
    VALUE(vld3_lane_##s, (const E##_t *)in, B(D##x3), 1) STORE(vst2_##s, E, A(D##x2)) STORE(vst3q_##s, E, A(Q##x3)) \
    STORE(vst4_lane_##s, E, A(D##x4), 1)
#define NARROW(s, Q) \
    VALUE(vmovn_##s, A(Q)) VALUE(vqmovn_##s, A(Q)) VALUE(vshrn_n_##s, A(Q), 3) VALUE(vrshrn_n_##s, A(Q), 8) \
    VALUE(vqshrn_n_##s, A(Q), 1) VALUE(vqrshrn_n_##s, A(Q), 4) VALUE(vaddhn_##s, A(Q), B(Q)) VALUE(vrsubhn_##s, A(Q), B(Q))
#define SHIFTS(s, us, D, Q) \
    VALUE(vshlq_##s, A(Q), B(Q)) VALUE(vshl_##us, A(u##D), B(D)) VALUE(vrshlq_##us, A(u##Q), B(Q)) VALUE(vqshl_##s, A(D), B(D)) \
    VALUE(vqrshlq_##s, A(Q), B(Q)) VALUE(vqshluq_n_##s, A(Q), 2)

#define ON_INTEGERS \
    SHORT(s8, int8x8, int8x16, int8, int16x8) SHORT(u8, uint8x8, uint8x16, uint8, uint16x8) \
    SHORT(s16, int16x4, int16x8, int16, int32x4) SHORT(u16, uint16x4, uint16x8, uint16, uint32x4) \
    SHORT(s32, int32x2, int32x4, int32, int64x2) SHORT(u32, uint32x2, uint32x4, uint32, uint64x2) \
    ANY(s64, int64x1, int64x2, int64) ANY(u64, uint64x1, uint64x2, uint64) \
    NARROW(s16, int16x8) NARROW(u32, uint32x4) NARROW(s64, int64x2) NARROW(u64, uint64x2) \
    SHIFTS(s8, u8, int8x8, int8x16) SHIFTS(s32, u32, int32x2, int32x4) SHIFTS(s64, u64, int64x1, int64x2) \
    VALUE(vqmovun_s32, A(int32x4)) VALUE(vqrshrun_n_s16, A(int16x8), 3) VALUE(vqdmulhq_s16, A(int16x8), B(int16x8)) \
    VALUE(vqrdmulh_s32, A(int32x2), B(int32x2)) VALUE(vqdmlal_s16, A(int32x4), B(int16x4), C(int16x4)) \
    VALUE(vqabsq_s8, A(int8x16)) VALUE(vqneg_s16, A(int16x4)) VALUE(vclsq_s32, A(int32x4)) VALUE(vcnt_u8, A(uint8x8)) \
    VALUE(vmulq_p8, A(poly8x16), B(poly8x16)) VALUE(vmull_p8, A(poly8x8), B(poly8x8)) VALUE(vrecpeq_u32, A(uint32x4)) \
    VALUE(vrsqrte_u32, A(uint32x2)) VALUE(vbslq_u16, A(uint16x8), B(uint16x8), C(uint16x8)) \
    VALUE(vtbl1_u8, A(uint8x8), B(uint8x8)) VALUE(vtbl3_u8, A(uint8x8x3), B(uint8x8)) \
    VALUE(vtbx2_u8, A(uint8x8), B(uint8x8x2), C(uint8x8)) VALUE(vtbx4_u8, A(uint8x8), B(uint8x8x4), C(uint8x8)) \
    VALUE(vcvtq_n_f32_s32, A(int32x4), 7)
#define ON_FLOATS \
    VALUE(vmlaq_f32, A(float32x4), B(float32x4), C(float32x4)) VALUE(vabd_f32, A(float32x2), B(float32x2)) \
    VALUE(vminq_f32, A(float32x4), B(float32x4)) VALUE(vpadd_f32, A(float32x2), B(float32x2)) \
    VALUE(vpmax_f32, A(float32x2), B(float32x2)) VALUE(vcgeq_f32, A(float32x4), B(float32x4)) \
    VALUE(vcagt_f32, A(float32x2), B(float32x2)) VALUE(vrecpeq_f32, A(float32x4)) VALUE(vrsqrte_f32, A(float32x2)) \
    VALUE(vrecpsq_f32, A(float32x4), B(float32x4)) VALUE(vrsqrts_f32, A(float32x2), B(float32x2)) \
    VALUE(vcvtq_s32_f32, A(float32x4)) VALUE(vcvt_n_u32_f32, A(float32x2), 5) VALUE(vld4q_f32, (const float *)in)

#define VALUE(name, ...) \
    static void try_##name(const char *in, char *out) { __auto_type result = name(__VA_ARGS__); memcpy(out, &result, sizeof result); }
#define STORE(name, E, ...) static void try_##name(const char *in, char *out) { name((E##_t *)out, __VA_ARGS__); }
ON_INTEGERS
ON_FLOATS

#undef VALUE
#undef STORE
#define VALUE(name, ...) show(#name, try_##name, inputs);
#define STORE VALUE

int main(void) {
    fill();
    const void *inputs = bytes;
    ON_INTEGERS
    inputs = floats;
    ON_FLOATS
    return 0;
}
