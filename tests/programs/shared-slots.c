// Locals whose lifetimes do not overlap share their room, and those that may be alive together keep their bytes.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static unsigned total;
static char *escaped;
static jmp_buf buffer;

OPAQUE void fill(char *p, int size, int value) { memset(p, value, size); }
OPAQUE void check(char *p, int size) { while (size--) total = total * 31 + (unsigned char)p[size]; }
OPAQUE void leave(void) { longjmp(buffer, 1); }

#define SCOPE(size, value, inner) { char b[size]; fill(b, size, value); inner; check(b, size); }

// Sixteen buffers side by side would overflow a stack of 8 MiB. Without optimisation, clang marks no lifetimes.
#ifdef __OPTIMIZE__
#define DEPTH 500
#else
#define DEPTH 16
#endif
#define CASE(n) case n: { char b[4096]; fill(b, 4096, n); break; }
#define FOUR(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)

OPAQUE int descend(int depth) {
    switch (depth & 15) { FOUR(0) FOUR(4) FOUR(8) FOUR(12) }
    if (!depth) return 0;
    int below = descend(depth - 1);
    char c;
    fill(&c, 1, 1);
    return below + c;
}

OPAQUE void nested(int rounds) {
    char throughout[40];
    fill(throughout, 40, 9);
    for (int i = 0; i < rounds; i++) {
        SCOPE(100, i, SCOPE(7, 1, ) if (i & 1) continue; SCOPE(300, 2, SCOPE(16, 3, )))
        SCOPE(500, 4, if (i == 4) break; SCOPE(1, 5, ))
        _Alignas(64) char aligned[70];
        fill(aligned, 70, 6);
        SCOPE(90, 7, total += (uintptr_t)(escaped = aligned) & 63)
        check(aligned, 70);
    }
    check(throughout, 40);
}

// The last mention of `outer` comes long before the end of its life.
OPAQUE void escaping(void) {
    char outer[64];
    fill(escaped = outer, 64, 1);
    SCOPE(64, 2, )
    check(escaped, 64);
}

OPAQUE void jumping(void) {
    char kept[64];
    fill(kept, 64, 1);
    if (setjmp(buffer)) return check(kept, 64);
    SCOPE(64, 2, )
    SCOPE(64, 3, leave())
}

int main(void) {
    printf("%d\n", descend(DEPTH) == DEPTH);
    nested(7);
    printf("%u\n", total);
    escaping();
    jumping();
    printf("%u\n", total);
}
