// Uses every instruction of this target.
#include <stdio.h>

volatile int numbers[] = {7, -2, 100, -2147483647, 13, 1};
const char *volatile text = "made up";
int cells[8];

int main(void) {
    double sum = 0;
    for (int i = 0; i < 5; i++) {
        int a = numbers[i], b = numbers[i + 1];
        cells[i] = a > 10 ? a / b : a % b;
        if (text[i] & 1) cells[7] = i;
        sum += (float)(a / (b + 0.5));
        printf("%d %d %d %g\n", cells[i], __builtin_popcount(a), b < a ? i : a, sum);
    }
    return cells[7] != 3;
}
