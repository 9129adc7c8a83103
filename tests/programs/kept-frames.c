// Calls in tail position whose callee still needs the caller's frame.
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))

va_list cursor;

APART int add_three(void) {
    volatile int scratch[16];
    for (int i = 0; i < 16; i++) scratch[i] = -1;
    int sum = 0;
    for (int i = 0; i < 3; i++) sum += va_arg(cursor, int);
    return sum;
}

// The saved argument registers must outlive the call.
APART int total(int unused, ...) {
    va_start(cursor, unused);
    int sum = add_three();
    va_end(cursor);
    return sum;
}

int main(void) { printf("%d\n", total(0, 100, 20, 3)); }
