#include "text.h"
#include <lz4hc.h>

int main(void) {
    write_text();
    for (int level = 0; level <= 10; level++) {
        int small = level ? LZ4_compress_HC(text, packed, sizeof text / level, sizeof packed, level)
                          : LZ4_compress_default(text, packed, sizeof text, sizeof packed);
        int large = LZ4_decompress_safe(packed, unpacked, small, sizeof unpacked);
        printf("%d %d %d\n", small, large, memcmp(text, unpacked, large));
    }
}
