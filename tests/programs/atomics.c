// Atomic operations of every size, alone and under contention.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define EXERCISE(type) { \
    static type cells[3]; \
    type *cell = &cells[1], expected = 1; \
    __atomic_store_n(cell, (type)0x8182838485868788, __ATOMIC_RELEASE); \
    printf("%lld ", (long long)__atomic_fetch_add(cell, 200, __ATOMIC_SEQ_CST)); \
    printf("%lld ", (long long)__atomic_sub_fetch(cell, 77, __ATOMIC_RELAXED)); \
    printf("%lld ", (long long)__atomic_fetch_nand(cell, 0x5f, __ATOMIC_ACQ_REL)); \
    printf("%lld ", (long long)__atomic_fetch_xor(cell, 0x33, __ATOMIC_ACQUIRE)); \
    printf("%lld ", (long long)__atomic_or_fetch(cell, 0x41, __ATOMIC_RELEASE)); \
    printf("%lld ", (long long)__atomic_exchange_n(cell, -5, __ATOMIC_SEQ_CST)); \
    for (int i = 0; i < 2; i++) \
        printf("%d ", __atomic_compare_exchange_n(cell, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)); \
    printf("%lld %lld %d\n", (long long)expected, (long long)__atomic_load_n(cell, __ATOMIC_ACQUIRE), cells[0] || cells[2]); \
}

static atomic_int count;
static atomic_llong wide;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static int guarded;
static _Atomic float fraction;
static _Atomic(int *) pointer;

static void *work(void *unused) {
    for (int i = 0; i < 2000; i++) {
        count++;
        wide += 0xffffffffLL;
        while (atomic_flag_test_and_set(&lock)) {}
        guarded++;
        atomic_flag_clear(&lock);
    }
    return unused;
}

int main(void) {
    EXERCISE(signed char)
    EXERCISE(unsigned short)
    EXERCISE(int)
    EXERCISE(long long)
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
    atomic_thread_fence(memory_order_seq_cst);
    atomic_signal_fence(memory_order_seq_cst);
    fraction = 1.5f;
    fraction += 2;
    pointer = &guarded;
    float sum = fraction;
    printf("%d %lld %d %g\n", count, wide, *atomic_exchange(&pointer, (int *)0), sum);
    return 0;
}
