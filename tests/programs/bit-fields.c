// Bit-fields and packed members that straddle words, and accesses that must not touch their neighbours.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))
struct __attribute__((packed)) dense { int a : 3; long long b : 61; unsigned c : 17; long long d : 40; _Bool e : 1; signed f : 1; };
struct __attribute__((packed)) skewed { char tag; double real; float single; long long wide; short half; void *pointer; };
struct neighbours { char before; int field : 15; char after; };
struct __attribute__((packed)) three { unsigned value : 24; };
struct __attribute__((packed)) seven { long long value : 56; };
struct bytes { char of[7]; };

APART void change(struct dense *d, int n) { d->a += n; d->b = d->b * -n + 1; d->c ^= ~n; d->d >>= n & 7; d->e = !d->e; d->f = n; }
APART void scale(struct skewed *s) { s->real *= s->single; s->single += s->half; s->wide += s->wide << 33; s->pointer = s; }
APART struct skewed copied(int pad, struct skewed s) { s.tag += pad; return s; }
APART void bump(volatile struct neighbours *n) { n->field += 20000; }
APART long long edges(struct three *t, struct seven *s) { return t ? ++t->value : --s->value; }
APART int by_value(struct bytes b) { return b.of[0] + b.of[6]; }
APART void move(char *to, const char *from) { memcpy(to, from, 23); memmove(to + 1, to, 15); memset(to + 17, 7, 3); }

int main(void) {
    struct dense d = {-3, -0x123456789abcdefLL, 0x1abcd, -0x123456789LL, 1, 0};
    for (volatile int n = 1; n < 5; n++) {
        change(&d, n);
        printf("%d %lld %u %lld %d %d\n", d.a, (long long)d.b, d.c, (long long)d.d, d.e, d.f);
    }
    struct skewed list[4];
    for (int i = 0; i < 4; i++) {
        list[i] = (struct skewed){i, 1.5 + i, 2.25f, 0x100000003LL * i, -7};
        scale(&list[i]);
        struct skewed s = copied(1, list[i]);
        printf("%d %g %g %lld %d\n", s.tag, s.real, s.single, s.wide, s.pointer == &list[i]);
    }
    struct neighbours n = {1, 2, 3};
    bump(&n);
    printf("%d %d %d\n", n.before, n.field, n.after);

    // Objects that end where the accessible memory does.
    char *end = (char *)mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 16);
    mprotect(end, 1 << 16, PROT_NONE);
    for (int i = 1; i < 64; i++) end[-i] = 37 * i;
    printf("%lld ", edges((struct three *)(end - 3), 0));
    printf("%lld ", edges(0, (struct seven *)(end - 7)));
    move(end - 63, end - 23);
    move(end - 23, end - 62);
    printf("%d\n", by_value(*(struct bytes *)(end - 7)));
    return 0;
}
