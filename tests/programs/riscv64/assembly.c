// Inline assembly with the constraints and modifiers of RISC-V.
#include <stdio.h>

static long system_call(long number, long first, long second, long third) {
  register long a0 asm("a0") = first, a1 asm("a1") = second, a2 asm("a2") = third, a7 asm("a7") = number;
  asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static int is_zero(long x) {
  asm goto("beqz %0, %l1" : : "r"(x) : : zero);
  return 0;
zero:
  return 1;
}

int main(int count, char **arguments) {
  system_call(64, 1, (long)"written\n", 8);
  long sum, cell = 40, old;
  int word = count - 2, negative;
  asm("add%i2 %0, %1, %2" : "=r"(sum) : "r"((long)count), "I"(-7));
  asm volatile("amoadd.d %0, %z2, %1" : "=r"(old), "+A"(cell) : "rJ"(2L));
  asm volatile("sd %z1, %0" : "=m"(sum) : "rJ"(sum * 3));
  asm("sltz %0, %1" : "=r"(negative) : "r"(word));
  double root;
  float half;
  asm("fsqrt.d %0, %1" : "=f"(root) : "f"(count + 8.0));
  asm("fdiv.s %0, %1, %2" : "=&f"(half) : "f"((float)count), "f"(2.0f));
  asm volatile("li s1, 0; li x18, 0; fmv.d.x fs0, zero" : : : "s1", "x18", "f8");
  printf("%ld %ld %ld %d %g %g %d %d\n", sum, old, cell, negative, root, half, is_zero(count), is_zero(count - 1));
}
