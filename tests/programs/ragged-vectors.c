// reference: clang
#include "ragged-vectors.h"

#define SHOW(T, n) { \
    for (int unused = 0; unused < 9; unused++) counted_##T##n(unused); \
    T##n first = counted_##T##n(n), second = again_##T##n(20); \
    for (int lane = 0; lane < n; lane++) printf("%d %d, ", (int)first[lane], (int)second[lane]); \
    puts(#T); \
}

int main(void) { TYPES(SHOW) }
