// A library that is loaded late, with more thread-local data than the C library keeps spare beside the thread pointer.
static __thread int large[100000] = {[99999] = 100};
extern __thread int general;
extern int counter;

int plugged(int step) {
    counter += step == 0;
    general += 4 * step;
    return large[99999 - (step > 5)] += 7 * step;
}
