// 32-bit values whose upper bits matter: across calls, loops, selects and conversions.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static volatile uint64_t edges[] = {0, 1, 31, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0xdeadbeef80000001, -2};
enum { COUNT = sizeof edges / sizeof *edges };

APART static uint32_t truncated(uint64_t x) { return x; }
APART static uint64_t widened(uint32_t x, int32_t y) { return (uint64_t)x * 3 + y; }
APART static int ordered(uint64_t a, uint32_t b) { return ((uint32_t)a < b) + 2 * ((int32_t)a < (int32_t)b); }
APART static uint64_t fields(uint32_t x, uint32_t n) { return (x & 0xffff0f00) >> (n & 31) ^ (uint64_t)(x >> 5 & 0xfffff) << 3; }

APART static uint64_t looped(uint64_t start, uint32_t step) {
  uint32_t value = start;
  uint64_t sum = 0;
  for (int i = 0; i < 5 && value != 0x80000000; i++, value += step) sum = sum * 7 + (i & 1 ? value : (int64_t)(int32_t)value);
  return sum;
}

APART static int switched(uint64_t x) {
  switch ((uint32_t)x) {
  case 0x7fffffff: return puts("largest");
  case 0x80000000: return putchar('a');
  case 0x80000001: return 7;
  case 0xfffffffe: return printf("%d", 1);
  case 0xffffffff: return 9;
  default: return 0;
  }
}

int main(void) {
  for (int i = 0; i < COUNT * COUNT; i++) {
    uint64_t a = edges[i / COUNT], b = edges[i % COUNT];
    uint32_t x = truncated(a), y = b;
    printf("%lx %d %lx %lx ", widened(x, y), ordered(a, y), fields(x, y), looped(a, y));
    printf("%d %a %a ", switched(a) != 0, (double)x, (double)(float)(int32_t)y);
    if (y != 0 && y != -1) printf("%lx %lx %lx", (uint64_t)(x / y), (uint64_t)(x % y), (int64_t)((int32_t)x / (int32_t)y));
    printf(" %lx %lx\n", (uint64_t)(x / 7), (int64_t)((int32_t)x % 10));
  }
}
