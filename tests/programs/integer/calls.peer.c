#include "calls.h"

long long many(char a, long long b, short c, unsigned d, long long e, int f, long g, unsigned char h, long long i, int j, long k) {
  return a + 2 * b + 3 * c + 5LL * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k;
}

struct pair swap(int skipped, struct pair pair) { return (struct pair){pair.second + skipped, pair.first}; }

struct odd reverse(struct odd odd, struct odd other) {
  for (int i = 0; i < 7; i++) other.bytes[i] ^= odd.bytes[6 - i];
  return other;
}

struct wide widen(long a, long b, long c, long d, long e, long f, long g, struct wide wide, long h) {
  return (struct wide){wide.first + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g, wide.second * h};
}

struct large rotate(int by, struct large large, int added) {
  struct large result;
  for (int i = 0; i < 9; i++) result.words[i] = large.words[(i + by) % 9] + added;
  return result;
}

long long sum_list(const char *kinds, va_list list) {
  long long total = 0;
  for (; *kinds; kinds++) {
    total *= 3;
    if (*kinds == 'i') total += va_arg(list, int);
    if (*kinds == 'l') total += va_arg(list, long long);
    if (*kinds == 'p') total += va_arg(list, struct pair).second;
  }
  return total;
}

long long sum(const char *kinds, ...) {
  va_list list;
  va_start(list, kinds);
  long long total = sum_list(kinds, list);
  va_end(list);
  return total;
}

long long sum_late(long a, long b, long c, long d, long e, long f, long g, long h, long i, const char *kinds, ...) {
  va_list list;
  va_start(list, kinds);
  long long total = a + b + c + d + e + f + g + h * i + sum_list(kinds, list);
  va_end(list);
  return total;
}

int apply(int (*function)(int, int), int times) {
  int value = 1;
  while (times--) value = function(value, times);
  return value;
}
