// The linker turns a call of an absent weak function into nothing, so such a call must not become a jump.
#include <stdio.h>
#include <stdlib.h>

extern void optional_hook(int) __attribute__((weak));
volatile int steps;

__attribute__((noinline)) void notify(int x) { steps++; optional_hook(x); }
__attribute__((noinline)) void neighbour(void) { puts("fell into the next function"); exit(1); }

int main(void) {
    // Only a static link erases the call. Otherwise it goes through a table, to address 0.
    extern char _DYNAMIC[] __attribute__((weak));
    if (!_DYNAMIC) notify(1); else steps++;
    printf("%d\n", steps);
}
