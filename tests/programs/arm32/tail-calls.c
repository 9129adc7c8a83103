// reference: clang
// Calls that must not grow the stack: each chain is deeper than the stack is.
#include <stdio.h>

#define APART __attribute__((noinline))
#define JUMP __attribute__((musttail)) return
enum { DEPTH = 1500000 };
struct block { int words[24]; };

int odd(unsigned n, int total);
APART int even(unsigned n, int total) { if (n == 0) return total; JUMP odd(n - 1, total + 2); }
APART int odd(unsigned n, int total) { volatile int local[50]; local[n % 50] = 1; if (n == 0) return -total; JUMP even(n - 1, total + local[n % 50]); }

typedef long long wide(int n, int a, int b, int c, int d, int e, int f, int g, int h, long long i, double x, int j);
wide rotate_back;
APART long long rotate(int n, int a, int b, int c, int d, int e, int f, int g, int h, long long i, double x, int j) {
    if (n == 0) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + i + x + j;
    JUMP rotate_back(n - 1, j, a, b, c, d, e, f, g, i + h, x + 1, h);
}
wide *volatile onward = rotate;
APART long long rotate_back(int n, int a, int b, int c, int d, int e, int f, int g, int h, long long i, double x, int j) {
    JUMP onward(n, b, a, d, c, f, e, h, g, i, x, j);
}

typedef int handler(const unsigned char *code, int a, int b, int steps);
extern handler *const handlers[];
APART int step_add(const unsigned char *code, int a, int b, int steps) { JUMP handlers[code[steps & 3]](code, (a + b) & 0xffff, b, steps - 1); }
APART int step_swap(const unsigned char *code, int a, int b, int steps) { if (steps < 0) return a; JUMP handlers[code[steps & 3]](code, b, a, steps - 1); }
handler *const handlers[] = {step_add, step_swap};

struct block second(int n, int x);
APART struct block first(int n, int x) { if (n == 0) return (struct block){{[23] = x}}; JUMP second(n - 1, x + 1); }
APART struct block second(int n, int x) { JUMP first(n, x ^ 5); }

// These need no jump, and must still be right.
APART int read_through(int *p, int a, int b, int c, int d, int e, int f, int g, int h) { return *p + h; }
APART int lends_local(int x, int a, int b, int c, int d, int e, int f, int g, int h) { return read_through(&h, a, b, c, d, e, f, g, x); }
APART int needs_more(int x) { static int cell = 4; return read_through(&cell, 1, 2, 3, 4, 5, 6, 7, x); }
APART int narrow(int x) { return x; }
APART signed char narrower(int x) { return narrow(x); }

int main(void) {
    printf("%d %lld\n", even(DEPTH, 0), rotate(DEPTH, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5, 10));
    printf("%d %d\n", step_add((const unsigned char[]){0, 1, 0, 0}, 1, 2, DEPTH), first(DEPTH, 0).words[23]);
    printf("%d %d %d\n", lends_local(1, 2, 3, 4, 5, 6, 7, 8, 90), needs_more(5), narrower(200));
    return 0;
}
