// Every way that the calling convention passes or returns a value.
#include "calls.h"

static int callback(int a, double b, long long c) { return a % 7 + (int)(b * 10) + (int)(c >> 32); }

int main(void) {
    printf("%d\n", narrow(-3, 250, -300, 65000, -128, 40000, 1));
    printf("%lld\n", pairs(1, 0x123456789, -2, -0x987654321, 3));
    printf("%g\n", many(1.5f, 2, 3.25f, 4, 5, 6, 7, 8, 9, 10.5f, 11, 12));

    struct bytes bytes = small_struct((struct bytes){1, 2, 250}, 9);
    printf("%d %d %d\n", bytes.a, bytes.b, bytes.c);
    struct words before = {{1, 2, 3, 4, 5}}, words = split_struct(3, 20, before, 1);
    for (int i = 0; i < 5; i++) printf("%d:%d ", before.a[i], words.a[i]);
    struct large large = {1LL << 40, {0}};
    for (int i = 0; i < 40; i++) large.rest[i] = i * i;
    struct large result = large_struct(3, large);
    printf("%lld %d %d\n", result.first, result.rest[39], large.rest[39]);

    struct floats floats = float_struct(2, (struct floats){1, 2, 3}, (struct floats){0.5f, 0.25f, 0.125f});
    printf("%g %g %g\n", floats.x, floats.y, floats.z);
    struct doubles doubles = double_struct((struct doubles){1, 2, 3, 4}, 5, (struct doubles){6, 7, 8, 9}, 10);
    printf("%g %g %g %g\n", doubles.a, doubles.b, doubles.c, doubles.d);
    struct mixed mixed = mixed_struct(4, (struct mixed){1.5f, 2, 3.5});
    printf("%g %d %g\n", mixed.f, mixed.i, mixed.d);

    int4 lanes = {1, -2, 3, -4};
    lanes = vectors(1, lanes, (float2){2, 3}, lanes + 1, lanes * 5, lanes << 4);
    printf("%d %d %d %d\n", lanes[0], lanes[1], lanes[2], lanes[3]);
    _Complex double product = complex_product(1.0 + 2.0i, 3.0f - 4.0if);
    printf("%g %g\n", __real__ product, __imag__ product);

    printf("%g\n", variadic("idlwdfi", 1, 2.5, 1LL << 35, words, -4.0, floats, 7));
    printf("%g\n", variadic("iw", 8, before));
    printf("%d\n", apply(callback, 9));
    return 0;
}
