// reference: clang
#include "stack-vectors.h"
#include <stdio.h>

int main(void) {
    Bytes a = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, b = a * 3;
    Floats f = {1, 2, 3, 4}, g = {20, 10, 40, 30};
    Halves h = {-1, 2, -3, 4};
    for (int turn = 0; turn < 2; turn++) {
        Bytes result = (turn ? swapped : mixed)(f, f, f, f, f, f, f, f * f, 0, 1, 2, 3, 4, 5, 6, 7, a, 5, h, b, g);
        for (int i = 0; i < 16; i++) printf("%d%c", result[i], i < 15 ? ' ' : '\n');
    }
}
