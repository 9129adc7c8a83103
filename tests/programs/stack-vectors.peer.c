#include "stack-vectors.h"

__attribute__((noinline)) Bytes mixed(EIGHT(Floats, f), EIGHT(int, n), Bytes a, int between, Halves h, Bytes b, Floats g) {
    Bytes result = a + a - b;
    for (int i = 0; i < 4; i++) result[4 * i] += h[i] * between + (int)(g[i] + f7[i] - f0[i]) + n7 - n0;
    return result;
}

Bytes swapped(EIGHT(Floats, f), EIGHT(int, n), Bytes a, int between, Halves h, Bytes b, Floats g) {
    return mixed(g, f1, f2, f3, f4, f5, f6, f0, n7, n1, n2, n3, n4, n5, n6, n0, b, between, h + h, a, f7);
}
