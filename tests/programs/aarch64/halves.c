// reference: clang
// An aggregate of halves is homogeneous, and a vector of one lane is returned in a vector register.
#include <stdio.h>

typedef struct { _Float16 a, b, c; } Halves;
typedef int Lone __attribute__((vector_size(4)));

float weigh(Halves a, Halves b, Halves spilled, float after);
Lone lone(int value);

int main(void) { printf("%g %d\n", weigh((Halves){1, 2, 3}, (Halves){4, 5, 6}, (Halves){7, 8, 9}, 10), lone(41)[0]); }
