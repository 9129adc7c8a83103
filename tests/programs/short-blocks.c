// Neighbouring bytes that are compared, loaded or stored as one.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#define SIZES(X) X(1) X(2) X(3) X(5) X(7) X(8) X(9) X(15) X(16) X(20) X(31) X(32) X(33)

#define DEFINE(n) OPAQUE int same##n(const char *a, const char *b) { return !memcmp(a, b, n); }
SIZES(DEFINE)

OPAQUE int keyword(const char *a) { return !memcmp(a, "if\377", 3) + 2 * !memcmp("if\377 not so", a, 11); }

OPAQUE uint32_t big_word(const uint8_t *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
OPAQUE uint32_t far_big_word(const uint8_t *p) { return (uint32_t)p[5] << 24 | p[6] << 16 | p[7] << 8 | p[8]; }
OPAQUE uint32_t gapped_word(const uint8_t *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[3] << 8 | p[4]; }
OPAQUE uint32_t big_half(const uint8_t *p) { return p[1] << 8 | p[2]; }
OPAQUE int16_t signed_big_half(const uint8_t *p) { return p[0] << 8 | p[1]; }

typedef struct { int32_t a, b; int16_t c, d; int8_t e, f, g, kept; } Record;

OPAQUE void set(Record *r) { r->a = -1, r->b = 2, r->c = -3, r->d = 4, r->e = -5, r->f = 6, r->g = -7; }
OPAQUE void clear(Record *r) { r->d = 0, r->e = 0, r->f = 0, r->a = 0; }

// The load between the stores must see just the first.
OPAQUE int watched(Record *r, const int8_t *seen) {
    r->e = 1;
    int value = *seen;
    r->f = 2;
    return value;
}

static void show(const Record *r) { printf("%d %d %d %d %d %d %d %d\n", r->a, r->b, r->c, r->d, r->e, r->f, r->g, r->kept); }

int main(void) {
    char first[40], second[40];
    for (int changed = 0; changed < 36; changed++) {
        for (int i = 0; i < 38; i++) first[i + 1] = second[i + 2] = 37 * i + 200;
        second[changed + 2] ^= 1 << changed % 8;
#define TRY(n) printf("%d", same##n(first + 1, second + 2));
        SIZES(TRY)
        const uint8_t *bytes = (uint8_t *)second + changed % 24 + 2;
        printf(" %x %x %x %x %d\n", big_word(bytes), far_big_word(bytes), gapped_word(bytes), big_half(bytes), signed_big_half(bytes));
    }
    printf("%d %d %d\n", keyword("if\377 not so"), keyword("if\377 not so!"), keyword("of\377 not so"));
    Record record = {.kept = 9};
    set(&record), show(&record), clear(&record), show(&record);
    printf("%d\n", watched(&record, &record.f)), show(&record);
}
