// Conditions that each depend on the one before, in chains that are longer than one search for instructions may go.
// reference: clang
#include <stdio.h>

typedef unsigned _BitInt(1) bit;
#define ONE(op, i) op (bit)(x[i] > (i))
#define FIVE(op, i) ONE(op, i) ONE(op, i + 1) ONE(op, i + 2) ONE(op, i + 3) ONE(op, i + 4)
#define MANY(op, i) FIVE(op, i) FIVE(op, i + 5) FIVE(op, i + 10) FIVE(op, i + 15) FIVE(op, i + 20)
#define CHAIN(op) MANY(op, 0) MANY(op, 25) MANY(op, 50) MANY(op, 75) MANY(op, 100) MANY(op, 125)

static volatile int x[150];

__attribute__((noinline)) static void show(void) {
    printf("%d %d\n", (int)((bit)1 CHAIN(&)), (int)((bit)0 CHAIN(|)));
}

int main(void) {
    show();
    for (int i = 0; i < 150; i++) {
        x[i] = 200;
        if (i % 74 < 2) show();
    }
    return 0;
}
