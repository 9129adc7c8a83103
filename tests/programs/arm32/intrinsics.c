// reference: clang
// The intrinsics of `arm_acle.h`, the rounding mode, and the builtins that save and restore registers.
#include <arm_acle.h>
#include <fenv.h>
#include <stdio.h>

static volatile int large = 0x7fff1234, negative = -77777;
static volatile double real = 2.5;
static void *buffer[5];

__attribute__((noinline)) static void leave(int a, int b, int c, int d) {
    __asm__ volatile("mov r4, #0; mov r8, #0; vmov.i8 d8, #0" : : : "r4", "r8", "d8");
    __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) static double returns_again(int x) {
    double half = real * x;
    if (__builtin_setjmp(buffer)) return half + x;
    leave(large, negative, x, 4);
    return 0;
}

int main(void) {
    printf("%d %d %d %d %x\n", __ssat(large, 9), __usat(negative, 7), __qadd(large, large), __qsub(negative, large), __rbit(large));
    __dmb(11), __dsb(15), __isb(15), __nop(), __yield();
    __builtin_unwind_init();
    int kept = large, before = __builtin_flt_rounds();
    double also_kept = real * 3;
    printf("%g ", returns_again(3));
    fesetround(FE_DOWNWARD);
    printf("%d %g %d %d %x\n", kept, also_kept, before, __builtin_flt_rounds(), __builtin_arm_get_fpscr() & 0xc00000);
    __builtin_arm_set_fpscr(0);
    printf("%d\n", __builtin_flt_rounds());
    return 0;
}
