// The intrinsics and the plain operations that the optional features compute.
// flags: -mssse3 -msse4.1 -mpopcnt -mlzcnt -mbmi -mbmi2
#include <immintrin.h>

#include "lanes.h"

int main(void) {
    for (int round = 0; round < 8; round++) {
        __m128i a = next(), b = next();
        __m128 x = _mm_div_ps(_mm_cvtepi32_ps(a), _mm_set1_ps(70001));
        unsigned long m = _mm_extract_epi64(a, 1), n = _mm_cvtsi128_si64(b);
        unsigned word = _mm_extract_epi32(b, 2);
        SHOW(_mm_shuffle_epi8(a, b));
        SHOW(_mm_sign_epi16(a, b));
        SHOW(_mm_hadd_epi32(a, b));
        SHOW(_mm_hsubs_epi16(a, b));
        SHOW(_mm_maddubs_epi16(a, b));
        SHOW(_mm_mulhrs_epi16(a, b));
        SHOW(_mm_mullo_epi32(a, b));
        SHOW(_mm_mul_epi32(a, b));
        SHOW(_mm_min_epi8(a, b));
        SHOW(_mm_max_epu32(a, b));
        SHOW(_mm_cmpeq_epi64(a, b));
        SHOW(_mm_packus_epi32(a, b));
        SHOW(_mm_testz_si128(a, b));
        SHOW(_mm_alignr_epi8(a, b, 5));
        SHOW(_mm_abs_epi8(a));
        SHOW(_mm_blend_epi16(a, b, 0x65));
        SHOW(_mm_blendv_epi8(a, b, b));
        SHOW(_mm_cvtepi8_epi32(a));
        SHOW(_mm_cvtepu16_epi32(a));
        SHOW(_mm_insert_epi8(a, round, 11));
        SHOW(_mm_floor_ps(x));
        SHOW(_mm_hadd_ps(x, _mm_addsub_ps(x, _mm_hsub_ps(x, x))));
        SHOW(_mm_insert_ps(x, x, 0x92));
        SHOW(__builtin_popcountl(m));
        SHOW(_lzcnt_u32(word >> round));
        SHOW(_tzcnt_u64(m << round));
        SHOW(_pdep_u64(m, n));
        SHOW(_pext_u32(word, n));
        SHOW(_bzhi_u64(m, round * 9));
        SHOW(_bextr_u32(word, round, 7));
        SHOW((m & (m - 1)) ^ (~m & n));
        SHOW(m >> (n & 63) | word << round);
    }
}
