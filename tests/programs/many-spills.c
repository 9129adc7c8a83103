// More values live across a call than the offset of one store reaches.
#include <stdio.h>

#define FOUR(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3)
#define SIXTEEN(DO, n) FOUR(DO, n##0) FOUR(DO, n##1) FOUR(DO, n##2) FOUR(DO, n##3)
#define SIXTY_FOUR(DO, n) SIXTEEN(DO, n##0) SIXTEEN(DO, n##1) SIXTEEN(DO, n##2) SIXTEEN(DO, n##3)
#define MANY(DO, n) SIXTY_FOUR(DO, n##0) SIXTY_FOUR(DO, n##1) SIXTY_FOUR(DO, n##2)
#define ALL(DO) MANY(DO, 1) MANY(DO, 2) MANY(DO, 3) MANY(DO, 4) MANY(DO, 5) MANY(DO, 6)

#define READ(n) unsigned value##n = source++;
#define WRITE(n) sink = sink * 31 + value##n;

static volatile unsigned source = 5, sink;

int main(void) {
    ALL(READ)
    puts("read");
    ALL(WRITE)
    printf("%u\n", sink);
}
