// Half-precision floats travel in float registers, with ones above them.
// reference: clang
#include <stdio.h>

__attribute__((noinline, weak)) _Float16 pick(int first, _Float16 a, _Float16 b) { return first ? a : b; }

int main(int count, char **arguments) {
  union { _Float16 half; unsigned short bits; } first = {pick(count, 1.5, 0)}, second = {pick(count - 1, 0, -2)};
  printf("%x %x\n", first.bits, second.bits);
}
