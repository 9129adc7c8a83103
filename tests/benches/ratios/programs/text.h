// A log of made-up requests, for the compressors to work on.
#include <stdio.h>
#include <string.h>

static char text[400000], packed[sizeof text], unpacked[sizeof text];

static void write_text(void) {
    static const char *const pages[] = {"index", "search", "basket", "account/orders", "help/returns"};
    unsigned state = 1;
    for (size_t at = 0; at + 80 < sizeof text;) {
        state = state * 1664525 + 1013904223;
        at += sprintf(text + at, "GET /%s?id=%u %u\n", pages[(state >> 8) % 5], state >> 22, state >> 30 ? 200 : 404);
    }
}
