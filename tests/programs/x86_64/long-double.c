// Floats of 80 bits are computed with all their digits, converted, compared, passed and returned.
#include "long-double.h"
#include <math.h>
#include <stdio.h>

static volatile long double values[] = {0, -0.0L, 1.0L / 3, -7.75L, 0x1.fffffffffffffffep62L, 0x1p-16400L, INFINITY, NAN};
static volatile unsigned long largest = -1;

static void show(long double value) { isnan(value) ? printf("nan ") : printf("%La ", value); }

int main(void) {
    for (int i = 0; i < 8; i++) {
        long double a = values[i];
        for (int k = 0; k < 8; k++) {
            long double b = values[k];
            show(a + b), show(a - b), show(a * b), show(a / b), show(copysignl(a, b));
            printf("%d%d%d%d%d%d%d\n", a < b, a <= b, a > b, a >= b, a == b, a != b, isunordered(a, b));
        }
        show(sqrtl(fabsl(a))), show(floorl(a)), show((double)a), show((float)a);
        if (isfinite(a)) printf("%ld %lu", (long)a, (unsigned long)fabsl(a));
        printf(" %d\n", fpclassify(a));
    }
    show(largest), show((long)largest), show((__int128)largest << 20);
    show(mixed(1, values[2], 3.5, values[3], 9)), show(summed(2, values[2], 2.0, values[3], 0.5));
    _Complex long double z = rotated(__builtin_complex(1.5L, 2.5L));
    show(__real__ z), show(__imag__ z), show(halved((Wrapped){values[2]}).value);
    Tagged tagged = retagged((Tagged){'a', values[3]});
    printf("%c %La\n", tagged.tag, tagged.value);
    for (int i = 0; i < 20; i++) mixed(i, 1, 1, 1, 1);  // An unused result must still leave the x87's stack.
    show(values[2] * 3);
}
