// Labels as values: in a table, as differences, and one that nothing jumps to.
#include <stdio.h>

__attribute__((noinline)) long long interpret(const unsigned char *code) {
    static void *const table[] = {&&add, &&twice, &&repeat, &&stop};
    long long total = 1;
    double scale = 1;
    int rounds = 20;
    const unsigned char *next = code;
    goto *table[*next++];
add:
    total += *next++ * scale;
    goto *table[*next++];
twice:
    total *= 2, scale += 0.5;
    goto *table[*next++];
repeat:
    if (--rounds) next = code;
    goto *table[*next++];
stop:
    return total;
}

__attribute__((noinline)) int by_distance(int which, int x) {
    static const int distances[] = {&&first - &&first, &&second - &&first, &&third - &&first};
    if (x > 100) goto second;
    goto *(&&first + distances[which]);
first:
    x += 3;
second:
    x *= 5;
third:
    return x - 1;
}

void *volatile place;

int main(void) {
    printf("%lld\n", interpret((const unsigned char[]){0, 7, 1, 0, 3, 2, 3}));
    for (int i = 0; i < 3; i++) printf("%d %d\n", by_distance(i, 4), by_distance(i, 400));
here:
    place = &&here;
    printf("%d\n", place != 0);
    return 0;
}
