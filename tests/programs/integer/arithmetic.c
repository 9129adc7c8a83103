// Integer operations at each width, on edge values.
#include <stdint.h>
#include <stdio.h>

static volatile int64_t edges[] = {0, 1, -1, 7, -10, 200, 0x7fff, -0x8000, 0x7fffffff, -0x7fffffff, 0x123456789abcdef, INT64_MAX};
enum { COUNT = sizeof edges / sizeof *edges };
static uint64_t hash;

static void note(uint64_t value) { hash = (hash << 5 | hash >> 59) * 0x9e3779b97f4a7c15 ^ value; }

#define EXERCISE(Signed, Unsigned)                                                       \
  for (int i = 0; i < COUNT * COUNT; i++) {                                              \
    Signed a = edges[i / COUNT], b = edges[i % COUNT];                                   \
    Unsigned x = a, y = b, n = y % (8 * sizeof a), wrapped;                              \
    note((Unsigned)(x + y)), note((Unsigned)(x - y)), note((Unsigned)(1u * x * y));      \
    note(a & b), note(x | y), note(a ^ b), note((Unsigned)(1u * x << n));                \
    note(x >> n), note(a >> n), note(a / 7), note(x % 10);                               \
    if (b != 0 && b != -1) note(a / b), note(a % b), note(x / y), note(x % y);           \
    note(a < b), note(x <= y), note(a == b), note(a > b ? a : b), note(x >= y ? y : x);  \
    note(__builtin_mul_overflow(x, y, &wrapped)), note(__builtin_popcountll(x));         \
  }                                                                                      \
  printf("%llx\n", (unsigned long long)hash);

int main(void) {
  EXERCISE(int8_t, uint8_t)
  EXERCISE(int16_t, uint16_t)
  EXERCISE(int32_t, uint32_t)
  EXERCISE(int64_t, uint64_t)
}
