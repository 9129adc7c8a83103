// Fields that lie beyond the reach of an access share a base, also across branches, loops and calls.
#include <stdio.h>

struct state {
    char padding[70001];
    unsigned char bytes[3];
    short half;
    int words[4];
    long long pair[2];
    char more[5000];
    int last, after;
};

static struct state first, second;

__attribute__((noinline)) void note(int *word) { *word += 3; }

__attribute__((noinline)) int update(struct state *s, int way) {
    if (way & 1) {
        s->words[1] = s->half + way;
        s->bytes[2] = way;
    } else {
        s->words[2] = s->bytes[2] - way;
        s->pair[1] += s->words[1];
    }
    for (int round = 0; round < way; round++) {
        note(&s->words[3]);
        s->last += s->words[3] ^ s->after;
        s->after -= s->half++;
    }
    return s->last + s->words[2] + (int)s->pair[1];
}

struct __attribute__((packed)) loose { long long pair; int word; short half; };

// On a machine that cannot load these whole, each byte goes straight to its place.
__attribute__((noinline)) void copy(struct loose *to, const struct loose *from) {
    long long pair = from->pair;
    int word = from->word;
    to->half = from->half;
    to->pair = pair;
    to->word = word;
}

int main(void) {
    for (int way = 0; way < 9; way++) printf("%d\n", update(way % 3 ? &first : &second, way));
    printf("%d %d\n", first.bytes[2], second.words[3]);
    for (int at = 0; at < 32; at++) first.more[at] = 0x83 + 37 * at;
    copy((struct loose *)(first.more + 4), (struct loose *)(first.more + 1));
    for (int at = 0; at < 20; at++) printf("%02x", first.more[at] & 0xff);
    puts("");
}
