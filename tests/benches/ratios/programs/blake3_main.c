#include "text.h"
#include <blake3.h>

#if defined __ARM_NEON
#include <blake3_neon.c>
#elif defined __SSE2__
#include <blake3_sse2.c>
#endif

int main(void) {
    write_text();
    for (size_t piece = 64; piece < sizeof text; piece *= 2) {
        blake3_hasher hasher;
        blake3_hasher_init(&hasher);
        for (const char *at = text; at + piece <= text + sizeof text; at += piece)
            blake3_hasher_update(&hasher, at, piece);
        unsigned long long digest;
        blake3_hasher_finalize(&hasher, (uint8_t *)&digest, sizeof digest);
        printf("%llx\n", digest);
    }
}
