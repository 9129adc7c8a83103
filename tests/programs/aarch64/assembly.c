// The constraints and modifiers of inline assembly.
#include <stdio.h>

typedef int Quad __attribute__((vector_size(16)));

int main(int count, char **arguments) {
    int word = count + 4, flag;
    long wide = 1L << 40, cell = 9;
    double real = 2.25;
    float single = 3;
    Quad lanes = {1, 2, 3, count};
    __asm__("add %w0, %w0, %1" : "+r"(word) : "I"(100));
    __asm__("add %0, %0, %w1, sxtw" : "+r"(wide) : "r"(word));
    __asm__("str %x1, %0" : "=Q"(cell) : "rZ"(0L));
    __asm__("fsqrt %d0, %d0" : "+w"(real));
    __asm__("fadd %s0, %s0, %s0" : "+w"(single));
    __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(lanes));
    __asm__("cmp %w1, #105" : "=@cceq"(flag) : "r"(word));
    register long fixed __asm__("x9") = wide;
    __asm__ volatile("mov x10, #1; sub %0, x9, x10" : "+r"(fixed) : : "x10", "v8", "cc");
    printf("%d %ld %ld %g %g %d %d %ld\n", word, wide, cell, real, single, lanes[3], flag, fixed);
}
