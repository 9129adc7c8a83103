// The intrinsics of `emmintrin.h`.
#include <emmintrin.h>

#include "lanes.h"

int main(void) {
    for (int round = 0; round < 8; round++) {
        __m128i a = next(), b = next();
        __m128 x = _mm_cvtepi32_ps(a), y = _mm_cvtepi32_ps(b);
        __m128d p = _mm_div_pd(_mm_cvtepi32_pd(a), _mm_set1_pd(3)), q = _mm_cvtps_pd(y);
        SHOW(_mm_avg_epu8(a, b));
        SHOW(_mm_avg_epu16(a, b));
        SHOW(_mm_madd_epi16(a, b));
        SHOW(_mm_packs_epi16(a, b));
        SHOW(_mm_packs_epi32(a, b));
        SHOW(_mm_packus_epi16(a, b));
        SHOW(_mm_sad_epu8(a, b));
        SHOW(_mm_mulhi_epi16(a, b));
        SHOW(_mm_mulhi_epu16(a, b));
        SHOW(_mm_mullo_epi16(a, b));
        SHOW(_mm_mul_epu32(a, b));
        SHOW(_mm_adds_epi8(a, b));
        SHOW(_mm_subs_epu16(a, b));
        SHOW(_mm_min_epu8(a, b));
        SHOW(_mm_max_epi16(a, b));
        SHOW(_mm_cmpgt_epi8(a, b));
        SHOW(_mm_andnot_si128(a, b));
        SHOW(_mm_unpackhi_epi16(a, b));
        SHOW(_mm_sll_epi16(a, b));
        SHOW(_mm_sra_epi32(a, b));
        SHOW(_mm_srl_epi64(a, _mm_cvtsi32_si128(round * 10)));
        SHOW(_mm_slli_epi32(a, round * 5));
        SHOW(_mm_srli_si128(a, 3));
        SHOW(_mm_shufflehi_epi16(a, 0x1b));
        SHOW(_mm_insert_epi16(a, round, 5));
        SHOW(_mm_movemask_epi8(a));
        SHOW(_mm_movemask_ps(x));
        SHOW(_mm_min_ps(x, y));
        SHOW(_mm_max_sd(p, q));
        SHOW(_mm_cmple_ss(x, y));
        SHOW(_mm_cmpnlt_pd(p, q));
        SHOW(_mm_comilt_sd(p, q));
        SHOW(_mm_cvtps_epi32(x));
        SHOW(_mm_cvttpd_epi32(p));
        SHOW(_mm_cvtpd_ps(p));
        SHOW(_mm_cvtsd_si32(p));
        SHOW(_mm_cvttss_si64(x));
        SHOW(_mm_cvtsd_ss(x, p));
        SHOW(_mm_shuffle_ps(x, y, 0x93));
        _mm_maskmoveu_si128(a, b, (char *)&x);
        _mm_stream_si128((__m128i *)&y, a);
        _mm_mfence();
        SHOW(_mm_xor_ps(x, y));
    }
}
