// Values that are live across setjmp survive, although later code needs many registers and spill slots.
#include <setjmp.h>
#include <stdio.h>

static jmp_buf buffer;
volatile int source = 3;

__attribute__((noinline)) int next(void) { return source = source * 7 % 1009; }

__attribute__((noinline)) void descend(int depth) {
    if (depth == 0) longjmp(buffer, next() | 1);
    descend(depth - 1);
    source++;
}

#define TWELVE(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11)
#define EARLY(n) int early##n = next();
#define LATE(n) int late##n = next();
#define SHOW_EARLY(n) printf("%d ", early##n);
#define SHOW_LATE(n) printf("%d ", late##n);

__attribute__((noinline)) void *caller(int jumps) {
    if (jumps && !setjmp(buffer)) descend(1);
    return __builtin_return_address(0);
}

int main(void) {
    char *first = caller(0), *second = caller(1);
    printf("%d\n", first != second && first - second < 256 && second - first < 256);
    TWELVE(EARLY)
    double fraction = next() / 8.0;
    volatile int rounds = 0;
    if (setjmp(buffer)) {
        TWELVE(SHOW_EARLY)
        printf("%g %d\n", fraction, rounds);
        if (rounds == 3) return 0;
    }
    rounds++;
    TWELVE(LATE)
    next();
    TWELVE(SHOW_LATE)
    descend(5);
    return 1;
}
