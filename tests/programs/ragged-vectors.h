// Vectors whose length is no power of two. clang returns them as they are, so their convention is LLVM's.
#include <stdint.h>
#include <stdio.h>

#define TYPES(X) \
    X(char, 3) X(char, 6) X(char, 12) X(short, 3) X(short, 6) X(int, 3) X(int, 6) X(float, 3) X(float, 6) X(int64_t, 3) X(double, 3)

#define DECLARE(T, n) \
    typedef T T##n __attribute__((ext_vector_type(n))); \
    T##n counted_##T##n(int from); \
    T##n again_##T##n(int from);
TYPES(DECLARE)
