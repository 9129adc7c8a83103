// Each answer is printed, so a query that is merged or folded wrongly shows.
#include <omp.h>
#include <stdio.h>

static int sum;

__attribute__((noinline)) static void configure(void) { omp_set_num_threads(3); }

// CHECK-LABEL: define {{.*}}@after_callee(
// CHECK-NOT: @omp_get_max_threads
// CHECK: ret i32 3
__attribute__((noinline)) int after_callee(void) {
    configure();
    return omp_get_max_threads();
}

// CHECK-LABEL: define {{.*}}@after_argument(
// CHECK: @omp_get_max_threads
__attribute__((noinline)) int after_argument(int count) {
    omp_set_num_threads(count);
    return omp_get_max_threads();
}

// CHECK-LABEL: define {{.*}}@around_region(
// CHECK: @omp_get_level
// CHECK-NOT: @omp_get_level
// CHECK: ret void
__attribute__((noinline)) void around_region(int verbose) {
    if (verbose) printf("before: level %d of %d\n", omp_get_level(), omp_get_num_threads());
#pragma omp parallel reduction(+ : sum)
    {
        sum += 100 * omp_get_level() + omp_get_num_threads();
#pragma omp barrier
#pragma omp critical
        sum += 1000 * omp_in_parallel() + 10 * omp_get_level() + omp_get_thread_num();
    }
    printf("after: level %d of %d, sum %d\n", omp_get_level(), omp_get_num_threads(), sum);
}

int main(void) {
    printf("%d\n", after_argument(0));
    printf("%d\n", after_callee());
    around_region(1);
    around_region(0);
}
