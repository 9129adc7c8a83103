#include <stdarg.h>
#include "aggregates.h"

struct Three turned_here(struct Three t);

struct Three turn(struct Three t, float by) { return turned_here((struct Three){t.x * by, t.y + by, t.z - by}); }
double crowd(struct Two a, struct Two b, struct Three c, struct Two spilled, double last) {
    return a.a + 2 * a.b + 3 * b.a + 5 * b.b + 7 * c.x + 11 * c.z + 13 * spilled.a + 17 * spilled.b + 19 * last;
}
struct Wide swap(struct Wide w) { return (struct Wide){w.b, w.a}; }
struct Quads cross(int scale, struct Quads q) { return (struct Quads){q.b * scale, q.a - q.b}; }
struct Large grow(struct Large l, __int128 pair) {
    l.a[0] += (long)pair;
    l.a[4] += (long)(pair >> 64);
    return l;
}
double total(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        struct Three t = va_arg(list, struct Three);
        sum = 2 * sum + t.x + 3 * t.y + 5 * t.z + va_arg(list, long);
    }
    va_end(list);
    return sum;
}
