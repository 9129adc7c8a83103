// Loops whose addresses become pointers, and whose exit tests change with them.
#include <stdint.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))
#ifdef __clang__
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define PLAIN
#endif

struct record { short key; char pad[5]; int value; };

static int words[64], others[64];
static struct record records[16];

// The limit times the element's size wraps around to an early element.
SEPARATE size_t find(const int *items, size_t limit, int wanted) {
    PLAIN for (size_t i = 0; i != limit; i++) if (items[i] == wanted) return 1;
    return 0;
}

// So does the counter itself, when it is shifted.
SEPARATE int sum_wrapping(const char *bytes, size_t count) {
    int sum = 0;
    PLAIN for (size_t i = 0; i != count; i++) sum += bytes[i << (8 * sizeof i - 1) << 1];
    return sum;
}

SEPARATE void reverse_into(int *to, const int *from, long count) {
    PLAIN for (long i = 0; i != count; i++) to[i] = from[count - 1 - i] + from[i];
}

SEPARATE int every_third(const struct record *items, long first, long end) {
    int sum = 0;
    PLAIN for (long i = first; i != end; i += 3) if (items[i].key & 1) sum += items[i + 1].value;
    return sum;
}

SEPARATE long downwards(short *items, long i) {
    PLAIN while (items[i] > 3) items[i--] = 0;
    return i;
}

// The stored value is the base register that the store steps.
SEPARATE void link_to_self(void **cells, void **end) {
    PLAIN for (; cells != end; cells++) *cells = cells;
}

// The load may not join the step that follows the store.
SEPARATE int exchange(int *cell, int *alias, int **next) {
    int old = *cell;
    *alias = 9;
    *next = cell + 1;
    return old;
}

int main(void) {
    short halves[] = {1, 5, 6, 7, 8};
    void *cells[3];
    int *next;
    for (int i = 0; i < 64; i++) words[i] = i * i;
    for (int i = 0; i < 16; i++) records[i] = (struct record){.key = i, .value = 100 + i};
    printf("%zu\n", find(words, SIZE_MAX / 4 + 3, 49));
    printf("%d\n", sum_wrapping("\7", 5));
    reverse_into(others, words, 7);
    printf("%d %d %d\n", others[0], others[6], others[7]);
    printf("%d\n", every_third(records, 1, 13));
    printf("%ld\n", downwards(halves, 4));
    link_to_self(cells, cells + 3);
    printf("%d\n", cells[0] == cells && cells[2] == cells + 2);
    printf("%d\n", exchange(words + 5, words + 5, &next));
    printf("%d\n", *next);
}
