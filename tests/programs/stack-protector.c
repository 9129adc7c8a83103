// An overflow ends the program before the function is left, and cannot reach the other locals first.
// flags: -fstack-protector-strong
// reference: clang
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

static jmp_buf start;
volatile int excess, sink;

void __stack_chk_fail(void) { longjmp(start, 1); }

APART void fill(void *place, int bytes) {
  for (int i = 0; i < bytes + excess; i++) ((volatile char *)place)[i] = 0x55;
}
APART void touch(int *place) { sink = *place; }
APART int after(int n) { return n + sink; }

APART int array(void) { char bytes[16]; fill(bytes, sizeof bytes); return 1; }
APART int small_array(void) { short words[2]; fill(words, sizeof words); return 1; }
APART int member(void) { struct { int n; char bytes[12]; } both; fill(both.bytes, sizeof both.bytes); return 1; }
APART int address_taken(void) { long n; fill(&n, sizeof n); return 1; }
APART int tail_call(void) { { char bytes[16]; fill(bytes, sizeof bytes); } return after(1); }

APART int neighbour(void) {
  int before = 1;
  char bytes[16];
  int behind = 2;
  touch(&before), touch(&behind);
  fill(bytes, sizeof bytes);
  printf("%d %d ", before, behind);
  return 1;
}

// It uses what it has spilled before it checks the canary.
#define SEVEN(x) x(0) x(1) x(2) x(3) x(4) x(5) x(6)
#define LOAD(i) int a##i = sink + i, b##i = sink - i, c##i = sink ^ i;
#define SHOW(i) printf("%d ", a##i + 2 * b##i + 3 * c##i);
APART int spiller(void) {
  char bytes[16];
  SEVEN(LOAD)
  fill(bytes, sizeof bytes);
  SEVEN(SHOW)
  return 1;
}

// Its frame grows, so it finds its spills and its canary through the frame pointer.
APART int growing(void) {
  char bytes[16], more[sink + 32];
  SEVEN(LOAD)
  __asm__ volatile("" : : "r"(more) : "memory");
  fill(bytes, sizeof bytes);
  SEVEN(SHOW)
  return 1;
}

int main(void) {
  static int (*const functions[])(void) = {array, small_array, member, address_taken, tail_call, neighbour, spiller, growing};
  static unsigned round;
  volatile char room[128] = {0};
  for (round = 0; round < 2 * sizeof functions / sizeof *functions; round++) {
    excess = round % 2 * 16;
    if (setjmp(start)) puts("smashed");
    else functions[round / 2](), puts("intact");
  }
  sink = room[0];
  exit(0);
}
