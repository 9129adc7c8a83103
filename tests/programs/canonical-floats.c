// reference: clang
// Making a float canonical quiets a signalling NaN, and changes no number.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static volatile uint32_t singles[] = {0x7f800001, 0xff900000, 0x80000000, 0x00000001, 0x3fc00000, 0x7f800000};
static volatile uint64_t doubles[] = {0x7ff0000000000001, 0x8000000000000000, 1, 0xfff0000000000000};

int main(void) {
    for (unsigned i = 0; i < sizeof singles / sizeof *singles; i++) {
        uint32_t bits = singles[i];
        float number;
        memcpy(&number, &bits, sizeof bits);
        number = __builtin_canonicalizef(number);
        memcpy(&bits, &number, sizeof bits);
        printf("%x\n", (unsigned)(number != number ? bits >> 22 & 1 : bits));
    }
    for (unsigned i = 0; i < sizeof doubles / sizeof *doubles; i++) {
        uint64_t bits = doubles[i];
        double number;
        memcpy(&number, &bits, sizeof bits);
        number = __builtin_canonicalize(number);
        memcpy(&bits, &number, sizeof bits);
        printf("%llx\n", (unsigned long long)(number != number ? bits >> 51 & 1 : bits));
    }
}
