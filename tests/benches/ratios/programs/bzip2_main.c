#include "text.h"
#include <bzlib.h>

int main(void) {
    unsigned small = sizeof packed, large = sizeof unpacked;
    write_text();
    BZ2_bzBuffToBuffCompress(packed, &small, text, sizeof text, 2, 0, 0);
    BZ2_bzBuffToBuffDecompress(unpacked, &large, packed, small, 0, 0);
    printf("%u %d\n", small, memcmp(text, unpacked, sizeof text));
}
