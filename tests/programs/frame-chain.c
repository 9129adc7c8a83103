// A walk along the frame pointers meets every caller, whatever shape its frame has.
// flags: -fno-omit-frame-pointer
// reference: clang
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define NOTE(level) (expected[level] = __builtin_return_address(0))
#ifdef __riscv
#define RECORD(frame) ((void **)(frame) - 2)
#else
#define RECORD(frame) ((void **)(frame))
#endif

enum { LEVELS = 6 };
void *volatile expected[LEVELS];
volatile int one = 1;

APART int walk(void) {
  NOTE(0);
  void *frame = __builtin_frame_address(0);
  for (int level = 0; level < LEVELS; level++, frame = RECORD(frame)[0])
    printf("%d", RECORD(frame)[1] == expected[level]);
  printf(" %d\n", __builtin_return_address(2) == expected[2]);
  return one;
}

APART int plain(void) { return NOTE(1), walk() + one; }

APART int dynamic(int count) {
  volatile char bytes[count], fixed[20];
  NOTE(2), bytes[count - 1] = fixed[0] = fixed[19] = 2;
  int result = plain();
  return result + bytes[count - 1] + fixed[0] + fixed[19];
}

APART int distant_spills(void) {
  volatile char bytes[9000];
  int a = one, b = one, c = one, d = one, e = one, f = one, g = one, h = one, i = one, j = one, k = one, l = one, m = one;
  NOTE(3), bytes[0] = bytes[8999] = 3;
  int result = dynamic(one + 40);
  return ((((((result * a + b) * c + d) * e + f) * g + h) * i + j) * k + l) * m + bytes[0] + bytes[8999];
}

APART int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  NOTE(4);
  int result = distant_spills();
  while (count--) result += va_arg(list, int);
  return result;
}

APART double floats(double x) { return NOTE(5), variadic(3, 1, 2, 3) * x + x; }

int main(void) { printf("%g\n", floats(one + 0.5)); }
