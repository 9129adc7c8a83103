// The constraints and modifiers of inline assembly.
#include <stdio.h>

typedef int Quad __attribute__((vector_size(16)));

static int cell = 7;

static int is_odd(long value) {
    __asm__ goto("testb $1, %b0; jnz %l1" : : "q"(value) : "cc" : odd);
    return 0;
odd:
    return 1;
}

int main(int count, char **arguments) {
    int word = count + 4, carried, same;
    unsigned short half = 0x1234;
    unsigned long wide = 1UL << 63, upper, lower;
    double real = 2.25;
    long double extended = 81, sum;
    Quad lanes = {1, 2, 3, count};
    __asm__("addl %1, %0" : "+r"(word) : "i"(100));
    __asm__("xchgb %b0, %h0" : "+Q"(half));
    __asm__("mulq %3" : "=a"(lower), "=d"(upper) : "0"(wide), "rm"(6UL * count) : "cc");
    __asm__("shlq %%cl, %0" : "+r"(wide), "=@ccc"(carried) : "c"(count));
    __asm__("cmpl $105, %k1" : "=@cce"(same) : "r"((long)word));
    __asm__("lock xaddl %0, %1" : "+r"(word), "+m"(cell));
    __asm__("sqrtsd %0, %0" : "+x"(real));
    __asm__("paddd %0, %0" : "+x"(lanes));
    __asm__("fsqrt" : "+t"(extended));
    __asm__("faddp" : "=t"(sum) : "0"(extended), "u"(0.5L) : "st(1)");
    register long fixed __asm__("r10") = word;
    __asm__ volatile("movl $1, %%ebx; subq %%rbx, %0" : "+r"(fixed) : : "rbx", "xmm8", "cc");
    long kept = fixed;
    printf("%d %x %lx %lx %lx %d %d %d\n", word, half, wide, upper, lower, carried, same, cell);
    printf("%g %d %Lg %Lg %ld %d %d\n", real, lanes[3], extended, sum, kept, is_odd(count), is_odd(count + 1));
}
