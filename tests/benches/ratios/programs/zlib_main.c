#include "text.h"
#include <zlib.h>

int main(void) {
    write_text();
    for (int level = 1; level <= 9; level += 4) {
        uLongf small = sizeof packed, large = sizeof unpacked;
        compress2((Bytef *)packed, &small, (Bytef *)text, sizeof text, level);
        uncompress((Bytef *)unpacked, &large, (Bytef *)packed, small);
        printf("%lu %lx\n", small, crc32(0, (Bytef *)unpacked, large));
    }
}
