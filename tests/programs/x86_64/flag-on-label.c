// A flag output of `asm goto` is set on the path to the label too.
// reference: clang
// prints: 11 0
#include <stdio.h>

__attribute__((noinline)) static int same(int a, int b) {
    int zero;
    __asm__ goto("cmpl %1, %2; je %l3" : "=@ccz"(zero) : "r"(a), "r"(b) : : equal);
    return zero;
equal:
    return zero + 10;
}

int main(int count, char **arguments) { printf("%d %d\n", same(count + 4, 5), same(count, 5)); }
