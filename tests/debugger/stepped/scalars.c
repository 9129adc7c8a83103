// Counters, spills, merged tails, predicated arms, inlined calls, tail calls, and values of every width.
#define KEPT __attribute__((noinline))
volatile int sink;
volatile int seed = 7;
int table[4] = {11, -22, 33, -44};

KEPT int opaque(int given) {
    sink = given;
    return seed + given;
}

static inline int scaled(int factor, int offset) {
    int product = factor * 3;
    sink = product;
    return product + offset;
}

KEPT int sum(const int *items, int count) {
    int total = 5;
    for (int index = 0; index < count; index++) {
        int item = items[index];
        total += scaled(item, index);
    }
    return total;
}

KEPT int tails(int choice) {
    int tag = 1;
    if (choice > 7) {
        tag = 2;
        opaque(choice);
        sink = 9;
    } else {
        tag = 3;
        sink = choice;
        sink = 9;
    }
    return opaque(4);
}

KEPT int narrow(signed char small, unsigned short half, _Bool flag) {
    signed char negated = -small;
    unsigned char low = half;
    _Bool is_less = small < 0;
    int shifted = small >> 2;
    unsigned high = (unsigned)small >> 28;
    sink = half;
    opaque(flag);
    return half;
}

KEPT long long wide(int first, long long second, int third, int fourth, int fifth) {
    long long extended = first;
    long long product = second * third;
    sink = opaque(fourth);
    product += extended;
    sink = fifth;
    return product;
}

KEPT double real(float single, double twice, float other) {
    float sum = single + other;
    double half = 0.5;
    sink = opaque(2);
    twice *= sum;
    sink = 3;
    return twice + half + other;
}

KEPT int crowded(int start) {
    int a = seed + 1, b = seed * 3, c = seed ^ 9, d = seed - 20, e = seed << 4, f = seed * 11, g = seed + 70;
    int h = seed * 13, i = seed - 90, j = seed * 17, k = seed + 200, l = seed * 19, m = seed - 300, n = seed * 23;
    start = opaque(start);
    sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g;
    sink = h, sink = i, sink = j, sink = k, sink = l, sink = m, sink = n;
    return start;
}

KEPT void run(void) {
    int kept = seed;
    sink = sum(table, kept - 4);
    sink = sum(table, kept - 7);
    sink = tails(kept);
    sink = tails(kept + 1);
    sink = narrow(kept - 100, kept + 60000, kept > 3);
    sink = wide(-kept, 0x100000002 + kept, kept, kept + 4, kept + 5) >> 32;
    sink = real(kept, kept + 0.25, kept + 1.5f);
    sink = crowded(kept);
}

int main(void) {
    run();
    return 0;
}
