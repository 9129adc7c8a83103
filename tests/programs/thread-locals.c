// Each thread has its own copy of a thread-local, whichever file defines it.
#include <pthread.h>
#include <stdio.h>

extern _Thread_local long long elsewhere;
_Thread_local int initialised = 7;
static _Thread_local short zeroed[3000];
void advance(void);

static void *work(void *step) {
    initialised += (long)step;
    zeroed[2999] += 2 * (long)step;
    elsewhere += (long)step;
    advance();
    printf("%d %d %lld\n", initialised, zeroed[2999], elsewhere);
    return 0;
}

int main(void) {
    work((void *)1);
    pthread_t thread;
    pthread_create(&thread, 0, work, (void *)100);
    pthread_join(thread, 0);
    work((void *)2);
    return 0;
}
