// A volatile load happens although its value is unused, also if it is atomic. Each one here faults.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

static sigjmp_buf back;
static void touched(int signal) { siglongjmp(back, 1); }

#define TRY(type, order) \
    if (sigsetjmp(back, 1)) puts(#type " " #order); else (void)__atomic_load_n((volatile type *)device, order);
#define EACH(type) TRY(type, __ATOMIC_RELAXED) TRY(type, __ATOMIC_ACQUIRE) TRY(type, __ATOMIC_SEQ_CST)

int main(void) {
    void *volatile device = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, touched);
    EACH(char) EACH(short) EACH(int) EACH(long long)
}
