// Attributes that change how symbols are defined, placed and reached.
#include <stdio.h>
#include <stdint.h>

extern int missing_variable __attribute__((weak));
extern int missing_function(void) __attribute__((weak));
static int absent(void) __attribute__((weakref("no_such_function")));
__attribute__((weak)) int replaceable(int x) { return x + 1; }

int table[4] = {1, 2, 3, 4};
extern int other_name[4] __attribute__((alias("table")));
static int twice(int x) { return 2 * x; }
int doubled(int) __attribute__((alias("twice")));
int weakly_doubled(int) __attribute__((weak, alias("twice")));
int renamed __asm__("odd.name$1") = 11;

static const struct entry { const char *name; int value; } first __attribute__((section("registry"), used)) = {"a", 5},
    second __attribute__((section("registry"), used)) = {"b", 6};
extern const struct entry __start_registry[], __stop_registry[];
__attribute__((section("own_text"), noinline)) int placed(int x) {
    switch (x) { case 0: return puts("zero"); case 1: return replaceable(x); case 2: return twice(x); case 3: return table[x]; case 4: return putchar('!'); }
    return -1;
}
extern char __start_own_text[], __stop_own_text[];

__attribute__((aligned(256), noinline)) int aligned_function(void) { return 3; }
char aligned_data[3] __attribute__((aligned(4096))) = {1}, aligned_zeros[3] __attribute__((aligned(512)));
int shared_blank __attribute__((common));
__attribute__((visibility("hidden"))) int hidden = 8;
__attribute__((visibility("protected"))) int protected_function(void) { return hidden; }

static char order[8], *next = order;
__attribute__((constructor)) static void last(void) { *next++ = 'c'; }
__attribute__((constructor(2000))) static void middle(void) { *next++ = 'b'; }
__attribute__((constructor(300))) static void early(void) { *next++ = 'a'; }
__attribute__((destructor(300))) static void final(void) { puts("final"); }
__attribute__((destructor)) static void closing(void) { puts("closing"); }

static int *const inner[] = {&table[3], other_name + 1, &missing_variable, table - 100000};
static void release(int *value) { printf("release %d\n", *value); }

int main(void) {
    int guard __attribute__((cleanup(release))) = 4, sum = 0;
    printf("%d %d %d\n", &missing_variable == 0, missing_function ? missing_function() : -1, absent ? absent() : -2);
    *(volatile int *)&other_name[2] = 30;
    printf("%d %d %d %d\n", *(volatile int *)&table[2], doubled(4), weakly_doubled(5), renamed);
    for (const struct entry *each = __start_registry; each < __stop_registry; each++) sum += each->value;
    for (volatile int i = 0; i < 6; i++) sum += placed(i);
    volatile uintptr_t addresses[] = {(uintptr_t)aligned_function, (uintptr_t)aligned_data, (uintptr_t)aligned_zeros};
    printf("%d %d %d %d\n", sum, (int)(addresses[0] & 254), (int)(addresses[1] & 4095), (int)(addresses[2] & 511));
    int *const *volatile pointers = inner;
    printf("%s %d %d %d\n", order, shared_blank++, protected_function(), __stop_own_text - __start_own_text > 0);
    printf("%d %d %d %d\n", *pointers[0], *pointers[1], pointers[2] == 0, pointers[3][100000]);
    return 0;
}
