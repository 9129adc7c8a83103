// reference: clang
#include "ragged-vectors.h"

#define DEFINE(T, n) \
    __attribute__((noinline)) T##n counted_##T##n(int from) { \
        T##n counted; \
        for (int lane = 0; lane < n; lane++) counted[lane] = from + 3 * lane; \
        return counted; \
    } \
    T##n again_##T##n(int from) { return counted_##T##n(from + 1); }
TYPES(DEFINE)
