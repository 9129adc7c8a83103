/* More values live across a call than one load reaches in the spill area: 1020
   bytes for VFP, 2047 on RISC-V and 4095 for ARM's words. That shows only once
   the frame is laid out, and the function then has to do without a register. */
#include <stdio.h>

#define FOUR(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3)
#define SIXTEEN(DO, n) FOUR(DO, n##0) FOUR(DO, n##1) FOUR(DO, n##2) FOUR(DO, n##3)
#define SIXTY_FOUR(DO, n) SIXTEEN(DO, n##0) SIXTEEN(DO, n##1) SIXTEEN(DO, n##2) SIXTEEN(DO, n##3)
#define ALL(DO) SIXTY_FOUR(DO, 1) SIXTY_FOUR(DO, 2) SIXTY_FOUR(DO, 3) SIXTY_FOUR(DO, 4) SIXTY_FOUR(DO, 5)

static volatile unsigned word = 7;
static volatile double real = 0.5;

__attribute__((noinline)) void change(void) { word = 1, real = 2; }

#define READ(n) unsigned word##n = word++; double real##n = real; real = real##n + 1;
#define ADD(n) words = words * 31 + (word##n ^ word); reals += real##n * real;

__attribute__((noinline)) void spill(int a, int b, int c, int d, int e, int f, int g, int h, short stacked) {
  ALL(READ)
  change();
  unsigned words = a + b + c + d + e + f + g + h;
  double reals = 0;
  ALL(ADD)
  printf("%u %.1f %d\n", words, reals, stacked);
}

int main(void) {
  int n = word;
  spill(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, -n);
  return 0;
}
