// reference: clang
typedef struct { _Float16 a, b, c; } Halves;
typedef int Lone __attribute__((vector_size(4)));

float weigh(Halves a, Halves b, Halves spilled, float after) {
    return a.a + 2 * a.c + 3 * b.b + 5 * spilled.a + 7 * spilled.b + 11 * spilled.c + 13 * after;
}
Lone lone(int value) { return (Lone){value + 1}; }
