#include "text.h"
#include <xxhash.h>

int main(void) {
    write_text();
    for (size_t piece = 8; piece < sizeof text; piece += piece / 2) {
        unsigned long long sum = 0;
        for (const char *at = text; at + piece <= text + sizeof text; at += piece)
            sum += XXH32(at, piece, 1) + XXH64(at, piece, 2) + XXH3_64bits(at, piece) + XXH3_128bits(at, piece).low64;
        printf("%llx\n", sum);
    }
}
