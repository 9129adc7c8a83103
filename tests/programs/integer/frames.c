// Frames that are large, that grow, and that are entered twice, and jumps through tables.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

APART static unsigned digest(const unsigned char *bytes, int count, int step) {
  unsigned sum = 0;
  for (int i = 0; i < count; i += step) sum = sum * 33 + bytes[i];
  return sum;
}

APART static unsigned large(int a, int b, int c, int d, int e, int f, int g, int h, int i, long long j) {
  unsigned char first[70000], second[40000];
  _Alignas(64) unsigned char aligned[100];
  memset(first, a, sizeof first), memset(second, j, sizeof second), memset(aligned, i, sizeof aligned);
  first[69999] = b, second[39999] = c;
  unsigned sum = digest(first, 70000, 7777) + digest(second, 40000, 4444) + digest(aligned, 100, 9);
  return sum + d * e + f * g + h * i + (j >> 32) + (unsigned long)aligned % 64;
}

APART static unsigned growing(int rounds) {
  unsigned sum = 0;
  for (int size = 1; size <= rounds; size++) {
    unsigned char bytes[size * 13];
    memset(bytes, size, sizeof bytes);
    sum += digest(bytes, sizeof bytes, 1) + large(1, 2, 3, 4, 5, 6, 7, 8, size, sum);
  }
  return sum;
}

static jmp_buf again;
APART static void leave(int value) { longjmp(again, value); }

APART static int dispatch(int key, int value) {
  switch (key) {
  case -2: return value + 1;
  case -1: return value * 3;
  case 0: return value ^ 5;
  case 1: return value / 7;
  case 2: return value << 2;
  case 4: return -value;
  case 100000: return 0;
  default: return value % 9;
  }
}

int main(int count, char **arguments) {
  printf("%u %u\n", large(count, 2, 3, 4, 5, 6, 7, 8, 9, 10LL << 32), growing(count + 3));
  int kept = dispatch(count, 700), round = setjmp(again);
  printf("%d %d\n", kept, dispatch(round - 3, 100));
  if (round < 8) leave(round + 1);
}
