// reference: clang
#include <stdio.h>

#pragma clang section bss="my_bss" data="my_data" rodata="my_rodata" relro="my_relro" text="my_text"
int zero, one = 1;
const int two = 2, constant_zero = 0;
int three(void) { return 3; }
__thread int per_thread = 4;
__attribute__((section("my_own"))) int elsewhere = 5;
#pragma clang section bss="" data="" rodata="" relro="" text=""

#define SHOW(section, symbol) { \
    extern char __start_##section[] __attribute__((weak)), __stop_##section[] __attribute__((weak)); \
    char *volatile address = (char *)&symbol; \
    printf(#symbol " %d\n", address >= __start_##section && address < __stop_##section); }

int main(void) {
    SHOW(my_bss, zero) SHOW(my_data, one) SHOW(my_rodata, two) SHOW(my_rodata, constant_zero) SHOW(my_text, three)
    SHOW(my_data, per_thread) SHOW(my_own, elsewhere)
    printf("%d %d %d\n", zero, one, per_thread);
}
