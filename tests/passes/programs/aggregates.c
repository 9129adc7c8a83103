// Unions, bit fields, copies and jumps that make slots overlap in every way that C has.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef float Quad __attribute__((vector_size(16)));
union Number { double real; uint64_t bits; struct { uint32_t low, high; } halves; uint8_t bytes[8]; void *address; };
union Padded { struct { char tag; int value; } loose; char dense[8]; };
union Lanes { Quad all; float each[4]; uint64_t pairs[2]; };
struct Fields { unsigned a : 3, b : 9; int c : 7; _Bool d; long double e; };
struct Point { float x, y, z; };
struct Large { int head; char text[40]; struct Point from, to; short tail; };

static struct Point moved(struct Point point, float by) { point.y += by; return point; }

static uint64_t punned(double real, int byte) {
    union Number number = {real};
    number.halves.low ^= 0x55;
    number.bytes[6] = byte;
    union Number copy = number;
    return copy.bits + (uint64_t)copy.real + copy.bytes[0];
}

static int through_pointers(int seed) {
    int cell = seed, other = 5, *pointer = &cell, **twice = &pointer;
    **twice += 3;
    union Number holder = {.address = &other}, copy = holder;
    *(int *)copy.address *= cell;
    return other;
}

static void copies(const struct Large *in, struct Large *out, int fill) {
    struct Large first = *in, second;
    first.to = first.from;
    memmove(first.text + 1, first.text + 20, 9);
    second = first;
    memset(&second.from.y, fill, 6);
    second.tail += second.head;
    *out = second;
}

static int computed(int which) {
    static void *const targets[] = {&&one, &&two};
    int total = 1;
    if (0) { never: total = 50; }
    if (which > 7) { void *label = &&never; return label != 0; }
    goto *targets[which & 1];
one: total += 10;
two: return total * 3;
}

int main(int count, char **arguments) {
    printf("%llx %d\n", (unsigned long long)punned(1234.5 * count, 0x91), through_pointers(count));
    union Padded padded, again;
    memcpy(padded.dense, "padding", 8);
    padded.loose.tag = 'P' + count;
    again = padded;
    char text[8];
    memcpy(text, &again, 8);
    union Lanes lanes = {{1, 2, 3, count}};
    lanes.each[1] += lanes.each[3];
    lanes.all *= lanes.all;
    printf("%s %g %llx\n", text, lanes.each[1], (unsigned long long)lanes.pairs[1]);
    struct Fields fields = {5, 300, -9, count > 0, 2.5L}, twin = fields;
    twin.b += twin.a * count;
    printf("%u %u %d %d %Lg\n", twin.a, twin.b, twin.c, twin.d, twin.e);
    struct Large in = {7, "the quick brown fox jumps over the dog", {1, 2, 3}, {4, 5, 6}, 9}, out;
    copies(&in, &out, count);
    struct Point point = moved(out.to, count);
    printf("%s %a %a %g %d\n", out.text, out.from.y, out.from.z, point.y, out.tail);
    jmp_buf again_here;
    volatile int rounds = 0;
    if (setjmp(again_here) < 3) longjmp(again_here, ++rounds);
    printf("%d %d %d %d\n", rounds, computed(count), computed(count + 1), computed(count + 9));
    return arguments == 0;
}
