// reference: clang
// libgcc's __clear_cache does nothing here, so the C library's routine is called.
#include <stdio.h>

char code[64];

int __riscv_flush_icache(char *start, char *end, unsigned long flags) {
    return printf("from %td to %td, flags %lu\n", start - code, end - code, flags);
}

int main(void) { __builtin___clear_cache(code + 4, code + sizeof code); }
