// Both objects of one program are made from this file, so the linker drops one copy of each inline function.
#include <stdio.h>

int twice(int), from_other(int);

#define SHARED inline __attribute__((noinline))

SHARED int by_table(int x) {
    switch (x) {
    case 0: return twice(1) + 1;
    case 1: return twice(5) * 3;
    case 2: return twice(7) - 2;
    case 3: return twice(9) ^ 4;
    case 4: return twice(11) | 8;
    case 5: return twice(2) + 9;
    }
    return 0;
}

SHARED int by_label(int x) {
    static void *const labels[] = {&&even, &&odd};
    goto *labels[x & 1];
even:
    return twice(x);
odd:
    return -x;
}

SHARED int calls() {
    static int count;
    return ++count;
}

#ifdef OTHER
int twice(int x) { return 2 * x; }
int from_other(int x) { return by_table(x) + by_label(x) + calls(); }
#else
int main(int count, char **) {
    int own = by_table(count) + by_label(count) + calls();
    printf("%d %d\n", own, from_other(count + 1));
}
#endif
