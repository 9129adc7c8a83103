#include "long-double.h"
#include <stdarg.h>

long double mixed(int a, long double b, double c, long double d, long e) { return (a - b) / c + d * e; }

long double summed(int count, ...) {
    va_list list;
    long double sum = 0;
    va_start(list, count);
    while (count--) sum += va_arg(list, long double) * va_arg(list, double);
    va_end(list);
    return sum;
}

_Complex long double rotated(_Complex long double z) { return __builtin_complex(-__imag__ z, __real__ z); }

Wrapped halved(Wrapped wrapped) { return (Wrapped){wrapped.value / 2}; }

Tagged retagged(Tagged tagged) { return (Tagged){tagged.tag + 1, -tagged.value}; }
