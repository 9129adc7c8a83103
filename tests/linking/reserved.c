// A global variable in the register REGISTER, which `-ffixed-` keeps from the compiler.
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

register long global asm(REGISTER);
static volatile long seed = 1;

SEPARATE void step(void) { global += 10; }

// It would take every register that it may.
SEPARATE long crowded(void) {
#define FOUR(x) long x##0 = seed, x##1 = seed, x##2 = seed, x##3 = seed;
#define SUM(x) (x##0 + x##1 + x##2 + x##3)
    FOUR(a) FOUR(b) FOUR(c) FOUR(d)
    step();
    return SUM(a) + SUM(b) + SUM(c) + SUM(d);
}

SEPARATE long before_step(long wanted) {
    long old = global;
    step();
    if (__builtin_expect(wanted, 0)) return old * seed;
    return 0;
}

SEPARATE long through_assembly(void) {
    register long local asm(REGISTER) = 77;
    asm volatile("" : "+r"(local));
    long seen = local;
    step();
    return seen;
}

int main(void) {
    long saved = global;
    global = 5;
    long sum = crowded(), old = before_step(seed), now = global, seen = through_assembly(), last = global;
    global = saved;
    printf("%ld %ld %ld %ld %ld\n", sum, old, now, seen, last);
}
