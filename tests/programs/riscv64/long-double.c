// `long double` has 128 bits, travels in integer registers, and is computed by the libraries.
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static volatile long double edges[] = {0, -0.0L, 1, -2.5L, 1e-4940L, 3e9L, 1234567890123456789.25L, INFINITY, NAN};
enum { COUNT = sizeof edges / sizeof *edges };

__attribute__((noinline)) static long double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long double total = 0;
  while (count--) total += va_arg(list, long double) * va_arg(list, int);
  va_end(list);
  return total;
}

int main(void) {
  for (int i = 0; i < COUNT * COUNT; i++) {
    long double a = edges[i / COUNT], b = edges[i % COUNT];
    long double results[] = {a + b, a - b, a * b, a / b, -a, fabsl(a), copysignl(a, b), floorl(a), a < b ? a : b};
    for (int k = 0; k < 9; k++) printf(isnan(results[k]) ? "nan " : "%La ", results[k]);
    printf("%d%d%d%d %a %a\n", a < b, a == b, a >= b, isunordered(a, b), fabs((double)a), fabsf((float)a));
    if (a > -1e9L && a < 1e9L) printf("%d %ld %lu\n", (int)a, (long)a, (unsigned long)fabsl(a));
  }
  volatile __int128 wide = (__int128)-123456789 << 70;
  volatile unsigned word = 4000000000u;
  printf("%La %La %La %La\n", (long double)wide, (long double)word, (long double)(int)word, (long double)(float)word);
  printf("%ld %ld %a\n", (long)(wide / 1000003 >> 30), (long)(wide % 1000003), (double)wide);
  printf("%La\n", sum(4, edges[2], 1, edges[3], 2, edges[5], 3, edges[6], 4));
}
