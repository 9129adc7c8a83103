// A structure of two pointers arrives when only one register is left.
#include "crowded-registers.h"
#include <stdio.h>

int main(void) {
    static char text[9];
    Span one = {text, text + 1}, five = {text + 2, text + 7};
    printf("%ld %ld\n", spanned(1, 2, 3, 4, 5, 6, 7, five, 8), spans(5, one, five, one, five, five));
}
