// Arguments and results of every shape, also variadic ones, between this file and its peer.
#include "calls.h"
#include <stdio.h>

static int mix(int a, int b) { return a * 31 + b; }

long long sum_twice(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  long long total = sum_list(kinds, list);
  total = total * 3 + sum_list(kinds, copy);
  va_end(copy);
  va_end(list);
  return total;
}

int main(void) {
  printf("%lld\n", many(-1, 1LL << 40, -300, 4000000000u, -5, 6, -7, 200, 9LL << 33, -10, 11));
  struct pair pair = swap(1, (struct pair){2, -3});
  printf("%d %d\n", pair.first, pair.second);
  printf("%.7s\n", reverse((struct odd){"abcdefg"}, (struct odd){"       "}).bytes);
  struct wide wide = widen(1, 2, 3, 4, 5, 6, 7, (struct wide){-8LL << 35, -9}, 10);
  printf("%lld %d\n", wide.first, wide.second);
  struct large large = rotate(2, (struct large){{1, 2, 3, 4, 5, 6, 7, 8, 9}}, 100);
  for (int i = 0; i < 9; i++) printf("%ld ", large.words[i]);
  printf("\n%lld\n", sum("l", 1LL << 36));
  printf("%lld\n", sum("ilipililil", 1, 2LL << 32, -3, pair, 5, -6LL, 7, 8LL << 40, 9, 10LL));
  printf("%lld\n", sum_late(1, 2, 3, 4, 5, 6, 7, 8, 9, "ilp", -1, 2LL << 33, pair));
  printf("%lld\n", sum_twice("illiiliili", 1, 2LL, 3LL << 34, 4, 5, 6LL, 7, 8, -9LL, 10));
  printf("%d\n", apply(mix, 5));
}
