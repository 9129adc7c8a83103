// Arrays of variable length, alloca, and locals with more alignment than the stack has.
#include <alloca.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

OPAQUE int remainder_of(void *volatile address, int alignment) { return (uintptr_t)address % alignment; }

OPAQUE int in_a_loop(int rounds) {
    int total = 0;
    // The stack would overflow if a round did not give its array back.
    for (int round = 1; round <= rounds; round++) {
        char array[20000 + round];
        array[round] = round;
        total += remainder_of(array, 1) + array[round];
    }
    return total;
}

OPAQUE void with_stack_arguments(int rows, int columns, int a, int b, int c, long long d) {
    double matrix[rows][columns];
    int fixed[3] = {a, b, c};
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) matrix[i][j] = i * fixed[j % 3] + d;
    char *text = alloca(rows + 1);
    memset(text, 'x', rows);
    text[rows] = 0;
    printf("%s %g %g %d %d %lld %d\n", text, matrix[1][2], matrix[rows - 1][columns - 1], b, c, d, remainder_of(matrix, 8));
}

OPAQUE void aligned(int length) {
    _Alignas(64) char fixed[10];
    _Alignas(256) char variable[length];
    printf("%d %d\n", remainder_of(fixed, 64), remainder_of(variable, 256));
    if (length < 20) aligned(length + 7);
}

int main(void) {
    printf("%d\n", in_a_loop(2000));
    with_stack_arguments(5, 7, 1, 2, 3, 1LL << 33);
    aligned(1);
    return 0;
}
