// Structs in pieces, in the frame and on the stack, vectors, and variables whose address is taken.
#define KEPT __attribute__((noinline))
volatile int sink;
volatile int seed = 7;
struct pair { int left, right; };
struct mixed { short small; signed char tiny; int word; };
struct large { int first, second, third, fourth, fifth, sixth; };
typedef int quad __attribute__((vector_size(16)));
volatile quad lanes = {1, 2, 3, 4};

KEPT void bump(int amount, int *counter) {
    *counter += amount;
}

KEPT int swapped(struct pair both) {
    int left = both.left;
    sink = left;
    both.left = both.right;
    sink = both.left;
    both.right = left + 1;
    sink = both.right;
    return both.left - both.right;
}

KEPT int escaped(int start) {
    int counter = start;
    bump(3, &counter);
    sink = counter;
    counter = 50;
    sink = 1;
    counter = start * 9;
    bump(4, &counter);
    return counter;
}

KEPT int copied(struct large whole) {
    sink = whole.second;
    return whole.sixth;
}

KEPT int vector(void) {
    quad first = lanes;
    quad second = first + first;
    lanes = second;
    return second[1];
}

KEPT void run(void) {
    int kept = seed;
    sink = swapped((struct pair){kept, -kept});
    sink = escaped(kept);
    sink = copied((struct large){kept, 2, 3, 4, 5, kept + 6});
    sink = vector();
}

int main(void) {
    run();
    return 0;
}
