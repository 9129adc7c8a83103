// Each member of a homogeneous aggregate takes a whole vector register, and what does not fit goes on the stack.
#include <stdio.h>
#include "aggregates.h"

struct Three turned_here(struct Three t) { return (struct Three){t.z, t.x, t.y}; }

int main(void) {
    struct Three t = turn((struct Three){1, 2, 3}, 0.5f);
    struct Two two = {4, 5};
    printf("%g %g %g\n", t.x, t.y, t.z);
    printf("%g\n", crowd(two, (struct Two){6, 7}, t, (struct Two){8, 9}, 10));
    struct Wide w = swap((struct Wide){1.25L, 1e100L});
    printf("%Lg %Lg\n", w.a, w.b);
    struct Quads q = cross(3, (struct Quads){{1, 2, 3, 4}, {5, 6, 7, 8}});
    printf("%d %d\n", q.a[1], q.b[3]);
    struct Large l = grow((struct Large){{1, 2, 3, 4, 5}}, (__int128)7 << 64 | 9);
    printf("%ld %ld\n", l.a[0], l.a[4]);
    printf("%g\n", total(5, t, 1L, t, 2L, t, 3L, t, 4L, t, 5L));
}
