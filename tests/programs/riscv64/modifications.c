// Each atomic modification that has an instruction, on words and on longs.
// reference: clang
#include <stdio.h>

#define EXERCISE(T)                                                                                         \
  for (int i = 0; i < 16; i++) {                                                                            \
    T cells[3] = {1, edges[i / 4], 2}, x = edges[i % 4], *p = cells + 1;                                    \
    note(__atomic_fetch_add(p, x, 5)), note(__atomic_fetch_sub(p, 3, 0)), note(__atomic_fetch_min(p, x, 2)); \
    note(__atomic_fetch_xor(p, x, 3)), note(__atomic_fetch_max(p, x, 4)), note(__atomic_fetch_or(p, 9, 0));  \
    note(__atomic_fetch_and(p, x, 0)), note(__atomic_fetch_nand(p, x, 5)), note(__atomic_exchange_n(p, 0, 5)); \
    note(cells[0]), note(__atomic_load_n(p, 5)), note(cells[2]);                                            \
  }                                                                                                         \
  printf("%lx\n", hash);

static volatile long edges[] = {5, -3, 0x80000000, 0x7fffffff00000001};
static unsigned long hash;

static void note(unsigned long value) { hash = (hash << 7 | hash >> 57) * 31 + value; }

int main(void) {
  EXERCISE(short)
  EXERCISE(int)
  EXERCISE(unsigned)
  EXERCISE(long)
  EXERCISE(unsigned long)
}
