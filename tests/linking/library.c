// A library whose symbols the program replaces and shares, with a thread-local of each model.
int counter = 5;
__thread int general = 1000;
static __thread int local __attribute__((tls_model("local-dynamic"))) = 10;
__thread int initial __attribute__((tls_model("initial-exec"))) = 2;

__attribute__((weak)) int replaceable(void) { return 1; }
int calls_replaceable(void) { return 10 * replaceable(); }
void *own_address(void) { return own_address; }

int advance(int step) {
    counter++;
    local += step;
    initial += 2 * step;
    return general + local + initial;
}
