#include <arm_neon.h>

typedef struct { int16x4_t first, second, third; } Triple;

int32x4_t mixed(float before, int32x4_t a, double between, uint8x8_t b, float32x4_t c, int64x2_t d, int16x8_t spilled);
Triple rotated(Triple triple, float32x2_t weights);
int64x1_t variadic(int count, ...);
uint32x4_t crowded(const uint32_t *words, int rounds);
double keeps_doubles(const uint32_t *words);
