#include "calls.h"

signed char narrow(signed char a, unsigned char b, short c, unsigned short d, signed char e, unsigned short f, _Bool g) {
    printf("%d %d %d %d %d %d %d\n", a, b, c, d, e, f, g);
    return a * b + e;
}

long long pairs(int a, long long b, int c, long long d, int e) { return a + b * 3 + c * 5 + d * 7 + e * 11; }

double many(float a, double b, float c, double d, double e, double f, double g, double h, double i, float j, double k, int l) {
    printf("%g %g %g %g %g %g %g %g %g %g %g %d\n", a, b, c, d, e, f, g, h, i, j, k, l);
    return a + k;
}

struct bytes small_struct(struct bytes a, int b) { return (struct bytes){a.c + b, a.a, a.b}; }

struct words split_struct(int a, int b, struct words c, int d) {
    for (int i = 0; i < 5; i++) c.a[i] = c.a[i] * a + b - d;
    return c;
}

struct large large_struct(int a, struct large b) {
    for (int i = 0; i < 40; i++) b.first += b.rest[i] *= a;
    return b;
}

struct floats float_struct(float a, struct floats b, struct floats c) {
    return (struct floats){a * b.x + c.z, a * b.y + c.y, a * b.z + c.x};
}

struct doubles double_struct(struct doubles a, float b, struct doubles c, float d) {
    return (struct doubles){a.a + c.d, a.b * b, a.c - c.b * d, a.d + c.a + c.c};
}

struct mixed mixed_struct(int a, struct mixed b) { return (struct mixed){b.d, b.i + a, b.f}; }

int4 vectors(float a, int4 b, float2 c, int4 d, int4 e, int4 f) { return b * d - e + f + (int)(a + c[0] * c[1]); }

_Complex double complex_product(_Complex double a, _Complex float b) { return a * b; }

double variadic(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double sum = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i') sum = sum * 2 + va_arg(list, int);
        if (*kinds == 'l') sum = sum * 2 + va_arg(list, long long);
        if (*kinds == 'd') sum = sum * 2 + va_arg(list, double);
        if (*kinds == 'w') sum = sum * 2 + va_arg(list, struct words).a[4];
        if (*kinds == 'f') sum = sum * 2 + va_arg(list, struct floats).z;
    }
    vprintf("first %d\n", again);
    va_end(again);
    va_end(list);
    return sum;
}

int apply(int (*function)(int, double, long long), int times) {
    int total = 0;
    double scale = 0.5;
    for (int i = 0; i < times; i++, scale *= 1.5) total += function(total, scale, (long long)i << 33);
    return total;
}
