// Vectors of several shapes, written by hand and found by the vectoriser.
#include <stdio.h>

#define OPAQUE __attribute__((noinline))
#define SHOW(format, v) { \
    for (unsigned i = 0; i < sizeof(v) / sizeof((v)[0]); i++) printf(format " ", (v)[i]); \
    puts(""); \
}

#define INTEGERS(name, element, lanes, format) \
    typedef element name __attribute__((vector_size(sizeof(element) * lanes))); \
    OPAQUE void operate_##name(name *result, const name *left, const name *right, int lane) { \
        name a = *left, b = *right, less = (name)(a < b); \
        *result = (a + b) * a - (b >> 2) + (a << (b & 3)) + ((less & a) | (~less & b)) + a / (b | 1); \
        (*result)[lane] = a[lanes - 1 - lane]; \
    } \
    static void test_##name(void) { \
        name a, b, result; \
        for (int i = 0; i < lanes; i++) a[i] = i * 3 + 2, b[i] = 21 - i * 9; \
        operate_##name(&result, &a, &b, 1); \
        SHOW(format, result) \
    }

INTEGERS(bytes2, unsigned char, 2, "%d")
INTEGERS(bytes16, unsigned char, 16, "%d")
INTEGERS(shorts4, short, 4, "%d")
INTEGERS(ints4, int, 4, "%d")
INTEGERS(ints16, unsigned, 16, "%u")
INTEGERS(longs2, long long, 2, "%lld")

typedef float floats4 __attribute__((vector_size(16)));
typedef double doubles4 __attribute__((vector_size(32)));
ints4 constant = {1, -2, 300000, -4};

OPAQUE floats4 convert(ints4 a, floats4 b) {
    doubles4 wide = __builtin_convertvector(a, doubles4) / 4;
    return __builtin_shufflevector(__builtin_convertvector(wide, floats4), -b * b, 7, 0, 5, 2);
}

OPAQUE bytes16 reinterpret(longs2 a) { return (bytes16)((ints4)a + 1); }

OPAQUE int reduce(const unsigned char *a, short *b, int count) {
    int sum = 0, largest = 0;
    for (int i = 0; i < count; i++) {
        b[i] = a[i] > 100 ? a[i] * 3 : -a[i];
        sum += b[i] * a[i];
        largest = a[i] > largest ? a[i] : largest;
    }
    return sum + largest;
}

int main(void) {
    test_bytes2(), test_bytes16(), test_shorts4(), test_ints4(), test_ints16(), test_longs2();
    floats4 converted = convert(constant, (floats4){0.5f, 1.5f, 2.5f, 3.5f});
    SHOW("%g", converted)
    bytes16 bytes = reinterpret((longs2){0x0102030405060708, -1});
    SHOW("%d", bytes)
    unsigned char source[77];
    short target[77];
    for (int i = 0; i < 77; i++) source[i] = i * 37;
    printf("%d\n", reduce(source, target, 77));
    SHOW("%d", target)
    return 0;
}
