// More vectors than any convention has registers for, with a word between them that shifts the rest.
typedef signed char Bytes __attribute__((vector_size(16)));
typedef short Halves __attribute__((vector_size(8)));
typedef float Floats __attribute__((vector_size(16)));

#define EIGHT(type, name) type name##0, type name##1, type name##2, type name##3, type name##4, type name##5, type name##6, type name##7

Bytes mixed(EIGHT(Floats, f), EIGHT(int, n), Bytes a, int between, Halves h, Bytes b, Floats g);
Bytes swapped(EIGHT(Floats, f), EIGHT(int, n), Bytes a, int between, Halves h, Bytes b, Floats g);
