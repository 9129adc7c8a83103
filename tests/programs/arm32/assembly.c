// reference: clang
// Inline and module assembly.
#include <stdio.h>
#define APART __attribute__((noinline))

__asm__(".text\n.thumb\n.thumb_func\n.type triple, %function\ntriple: add r0, r0, r0, lsl #1\nbx lr");
int triple(int);
__attribute__((naked, noinline)) int bare(int a, int b) { __asm__("sub r0, r0, r1\n\tbx lr"); }
int table[4] = {10, 20, 30, 40};
register unsigned long stack_pointer __asm__("sp");

APART int registers(int a, int b) {
    int sum, early, tied = a;
    __asm__("add %0, %1, %2" : "=r"(sum) : "r"(a), "l"(b));
    __asm__("mov %[out], #1\n\tadd %[out], %[out], %[in]\n\tadd %[out], %[out], %[in]" : [out] "=&r"(early) : [in] "r"(b));
    __asm__("mov %0, #0\n\tadd %0, %0, %1" : "+&r"(tied) : "r"(a));
    __asm__("eor %0, %0, %1\n\teor %1, %0, %1\n\teor %0, %0, %1\n\tadd %0, %0, %2" : "+r"(a), "+r"(b) : "r"(sum));
    return sum + 10 * early + 100 * tied + 1000 * a + 10000 * b;
}

APART int constants(int x) {
    int address;
    __asm__("add %0, %0, %1; orr %0, %0, %2; bic %0, %0, #%B3" : "+r"(x) : "I"(255), "rI"(256), "K"(~3));
    __asm__("add %0, %0, #%c1 @ {$} %% %=\n\tadd %0, %0, #%n2\n\teor %0, %0, %3" : "+r"(x) : "i"(7), "n"(-9), "ir"(16));
    __asm__("movw %0, #%L1" : "=r"(address) : "i"(0x12345));
    x += address;
    __asm__("ldr %0, 1f\n0: add %0, pc, %0\n\tb 2f\n1: .word %c1 - 0b - 8\n2:" : "=r"(address) : "X"(&&here));
here:
    return x + (address != 0);
}

APART int memory(int *p, short narrow) {
    int local = 5, loaded, either;
    __asm__("ldr %0, %2\n\tadd %0, %0, #1\n\tstr %0, %1" : "=&r"(loaded), "=m"(local) : "m"(p[2]));
    __asm__("ldrex r3, %0\n\tadd r3, r3, %1\n\tclrex\n\tstr r3, %0" : "+Q"(*p) : "r"(loaded) : "r3");
    __asm__ volatile("str %1, [%0, #4]" : : "r"(p), "r"(narrow + 0) : "memory");
    __asm__("ldr %0, %a1" : "=r"(either) : "p"(p + 3) : "memory");
    __asm__("" : "+rm"(either), "+g"(loaded));
    return local + p[0] + p[1] + either + loaded;
}

APART long long pairs(long long *p, long long x, int a) {
    long long old, product;
    int failed;
    __asm__ volatile("1: ldrexd %0, %H0, [%3]\n\tstrexd %1, %4, %H4, [%3]\n\tteq %1, #0\n\tbne 1b"
                     : "=&r"(old), "=&r"(failed), "+Qo"(*p) : "r"(p), "r"(x) : "cc");
    __asm__("smull %Q0, %R0, %1, %1" : "=r"(product) : "r"(a));
    __asm__("adds %Q0, %Q0, %Q1\n\tadc %R0, %R0, %R1" : "+r"(old) : "r"(product) : "cc");
    return old + *p;
}

typedef int quad __attribute__((vector_size(16)));
APART double floats(float f, double d, quad *q) {
    int whole;
    double as_words;
    __asm__("vsqrt.f32 %0, %1" : "=t"(f) : "t"(f));
    __asm__("vmul.f64 %P0, %P0, %P1" : "+w"(d) : "x"(d + 1));
    __asm__("vcvt.s32.f64 %0, %P1" : "=t"(whole) : "w"(d));
    __asm__("mov %Q0, %Q1\n\teor %R0, %R1, #0x80000000" : "=&r"(as_words) : "r"(d));
    __asm__("vadd.i32 %q0, %q0, %q0\n\tvswp %e0, %f0" : "+w"(*q));
    return f + whole + as_words * 2 + (*q)[0];
}

APART long system_write(const char *text, int length) {
    register long r0 __asm__("r0") = 1, r1 __asm__("r1") = (long)text, r2 __asm__("r2") = length, r7 __asm__("r7") = 4;
    __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
    return r0;
}

APART double clobbers(int a, int b, double x) {
    int less = a < b, kept;
    __asm__ volatile("mov r0, #0; mov r1, #0; mov r2, #0; mov r3, #0; mov r4, #0; mov r5, #0; mov r12, #0; mov lr, #0\n\t"
                     "cmp r0, r0; vmov.i8 q0, #0; vmov.i8 q4, #0; vmov.i8 d16, #0; mov %0, %1"
                     : "=r"(kept) : "r"(a) : "r0", "r1", "r2", "r3", "r4", "r5", "r12", "lr", "q0", "s16", "s19", "d16", "cc");
    return (less ? a : b) + kept + x;
}

APART int jumps(int x) {
    int out;
    __asm__ goto("add %0, %1, #1; cmp %1, #1; blt %l[small]; beq %l[one]" : "=&r"(out) : "r"(x) : "cc" : small, one);
    return out;
small:
    return -out;
one:
    return 100 + out;
}

static inline __attribute__((always_inline)) int labelled(int x) {
    __asm__("cmp %0, #0; bge skip%=; rsb %0, %0, #0; skip%=:" : "+r"(x) : : "cc");
    return x;
}

int main(void) {
    long long cell = 0x1ffffffff;
    quad q = {1, 2, 3, 4};
    volatile double held = 1.25;
    double before = held * 3;
    system_write("written\n", 8);
    printf("%d %d %d %d\n", triple(5), bare(9, 4), registers(3, 4), constants(1));
    printf("%d %lld %g\n", memory(table, -2), pairs(&cell, -77, -100000), floats(6.25f, 2.5, &q));
    printf("%g ", clobbers(3, 9, 0.5));
    printf("%g %d %d %d\n", before, jumps(-5), jumps(1), jumps(7));
    printf("%d %d\n", labelled(held) + labelled(-held * 4), (unsigned long)&cell - stack_pointer < 4096);
    return 0;
}
