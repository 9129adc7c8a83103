// The functions that calls.c and calls.peer.c call each other with.
#include <stdarg.h>
#include <stdio.h>

struct bytes { unsigned char a, b, c; };
struct words { int a[5]; };
struct large { long long first; int rest[40]; };
struct floats { float x, y, z; };
struct doubles { double a, b, c, d; };
struct mixed { float f; int i; double d; };
typedef int int4 __attribute__((vector_size(16)));
typedef float float2 __attribute__((vector_size(8)));

signed char narrow(signed char a, unsigned char b, short c, unsigned short d, signed char e, unsigned short f, _Bool g);
long long pairs(int a, long long b, int c, long long d, int e);
double many(float a, double b, float c, double d, double e, double f, double g, double h, double i, float j, double k, int l);
struct bytes small_struct(struct bytes a, int b);
struct words split_struct(int a, int b, struct words c, int d);
struct large large_struct(int a, struct large b);
struct floats float_struct(float a, struct floats b, struct floats c);
struct doubles double_struct(struct doubles a, float b, struct doubles c, float d);
struct mixed mixed_struct(int a, struct mixed b);
int4 vectors(float a, int4 b, float2 c, int4 d, int4 e, int4 f);
_Complex double complex_product(_Complex double a, _Complex float b);
double variadic(const char *kinds, ...);
int apply(int (*function)(int, double, long long), int times);
