// reference: clang
// Over-aligned locals beside variable arrays, stack arguments, `alloca` in loops and `longjmp`.
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
struct wide { _Alignas(32) int first; int rest[20]; };
struct huge { int words[3000]; };
static jmp_buf place;

APART int misplaced(const volatile void *p, uintptr_t alignment) { return ((uintptr_t)p & (alignment - 1)) != 0; }
APART int spill(int a, int b, int c, int d, int e, int f, int g, int h, int i, long long j) { return a + e + i + j; }
APART int by_value(int pad, struct wide w, int after) { return misplaced(&w, 32) * 1000 + w.first + w.rest[19] + after + pad; }
APART int by_huge_value(int pad, struct huge h, double d, int after) { h.words[0] += pad; return h.words[0] + h.words[2999] + after + d; }
APART void leave(int n) { char fill[n]; memset(fill, 1, n); misplaced(fill, 1); longjmp(place, n); }

APART int everything(int n, int b, int c, int d, int e, int f, int g, int h, int i, ...) {
    _Alignas(4096) volatile char page[5000];
    _Alignas(64) char line[n];
    int sum = misplaced(page, 4096) + misplaced(line, 64);
    page[4999] = 3;
    for (int round = 0; round < 3; round++) {
        int inner[n + round];
        char *kept = __builtin_alloca_with_align(n, 1024);
        inner[n + round - 1] = round;
        sum += spill(1, 2, 3, 4, e, 6, 7, 8, i, round) + misplaced(kept, 128) + misplaced(inner, 4) + inner[n + round - 1];
    }
    va_list list;
    va_start(list, i);
    sum += va_arg(list, double);
    sum += va_arg(list, struct wide).rest[19];
    va_end(list);
    return sum + page[4999];
}

APART int retried(int n, double x) {
    volatile int tries = 0;
    _Alignas(128) volatile int local[40000];
    char *dynamic = alloca(n);
    dynamic[0] = 9, local[39999] = 5;
    double square = x * x;
    if (setjmp(place) < 30) leave(10 * ++tries);
    return tries + dynamic[0] + local[39999] + misplaced(local, 128) + square;
}

APART long reused(int n) {
    long sum = 0;
    for (int i = 0; i < 20000; i++) { volatile char scoped[n + i % 3]; scoped[n - 1] = i & 1; sum += scoped[n - 1]; }
    return sum;
}

int main(void) {
    static struct huge h = {{[0] = 1, [2999] = 20}};
    struct wide w = {7, {[19] = 300}};
    volatile int n = 13;
    printf("%d %d\n", by_value(1, w, 2), by_huge_value(2, h, 0.5, 400) + h.words[0]);
    printf("%d %d %ld\n", everything(n, 2, 3, 4, 5, 6, 7, 8, 9, 2.5, w), retried(n, 3), reused(n * 1000));
    return 0;
}
