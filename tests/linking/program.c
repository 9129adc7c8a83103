#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

extern int counter;
extern __thread int general;
int calls_replaceable(void), advance(int);
void *own_address(void);

int replaceable(void) { return 7; }
static int (*plugged)(int);

static void *work(void *step) {
    int second = plugged((long)step);
    printf("thread %ld: %d %d\n", (long)step, advance((long)step), second);
    return 0;
}

int main(void) {
    printf("replaced %d, same address %d\n", calls_replaceable(), own_address() == (void *)own_address);
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin) return puts(dlerror());
    plugged = (int (*)(int))dlsym(plugin, "plugged");
    for (long step = 1; step <= 2; step++) {
        pthread_t thread;
        pthread_create(&thread, 0, work, (void *)step);
        pthread_join(thread, 0);
    }
    int second = plugged(0), first = advance(general - 1000);
    printf("main: %d %d, counter %d\n", first, second, counter);
    return 0;
}
