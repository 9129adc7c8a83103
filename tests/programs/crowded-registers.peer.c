#include "crowded-registers.h"
#include <stdarg.h>

long spanned(long a, long b, long c, long d, long e, long f, long g, Span span, long after) {
    return a + g + 10 * (span.end - span.begin) + 1000 * after;
}

long spans(int count, ...) {
    va_list list;
    long sum = 0;
    va_start(list, count);
    while (count--) {
        Span span = va_arg(list, Span);
        sum = 10 * sum + (span.end - span.begin);
    }
    va_end(list);
    return sum;
}
