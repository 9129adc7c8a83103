// reference: clang
// Each `nomerge` call has a return address of its own.
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))
static jmp_buf back;
static void *volatile from[2];
static volatile int count, sink;

__attribute__((nomerge, noreturn)) APART void fail(void) { from[count++] = __builtin_return_address(0); longjmp(back, 1); }
__attribute__((nomerge)) APART void note(void) { from[count++] = __builtin_return_address(0); }

APART void never_returns(int a, int b) { if (a == 3) fail(); fflush(stdout); if (b == 4) fail(); fflush(stdout); }
APART void joins(int a) { if (a) { fflush(stdout); note(); } else { sink = 1; note(); } sink = 2; }

int main(void) {
    if (!setjmp(back)) never_returns(3, 0);
    if (!setjmp(back)) never_returns(0, 4);
    printf("%d\n", from[0] != from[1]);
    count = 0;
    joins(0), joins(1);
    printf("%d\n", from[0] != from[1]);
}
