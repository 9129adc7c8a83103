/* Runs the probes of a generated assembly file, which defines the rulec_ names. The two sizes are given with -D.
 *
 * If its input starts with `?`, it writes the offset of a thread-local variable and the table of addresses. It answers
 * each record after that first byte with the signal that ended the run, or 0, and the record as the run left it. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

extern const uintptr_t rulec_table[], rulec_table_end[];
extern unsigned char rulec_memory[MEMORY_BYTES];
extern void rulec_enter(unsigned char *snapshot);

__thread int rulec_thread_local;

static sigjmp_buf escape;
static volatile sig_atomic_t running, stale;
static _Alignas(64) unsigned char record[SNAPSHOT_BYTES + MEMORY_BYTES];
static _Alignas(64) char signal_stack[1 << 16];

/* A probe that two ticks in a row find running will never end. */
static void interrupt(int number) {
    if (number == SIGVTALRM && !(running && stale++))
        return;
    if (running)
        siglongjmp(escape, number);
    signal(number, SIG_DFL);
    raise(number);
}

/* A record starts with the address of its probe. One that never ended is not run again. */
static uint32_t run(void) {
    static uintptr_t endless;
    if (memcmp(&endless, record, sizeof endless) == 0)
        return SIGVTALRM;
    int number = sigsetjmp(escape, 0);
    if (number == 0) {
        stale = 0;
        running = 1;
        rulec_enter(record);
    }
    running = 0;
    if (number == SIGVTALRM)
        memcpy(&endless, record, sizeof endless);
    return number;
}

int main(void) {
    static const int numbers[] = {SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV, SIGSYS, SIGVTALRM};
    stack_t stack = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
    struct itimerval tick = {{0, 100000}, {0, 100000}};
    sigaltstack(&stack, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
    setitimer(ITIMER_VIRTUAL, &tick, NULL);

    if (getchar() == '?') {
        uintptr_t offset = (uintptr_t)&rulec_thread_local - (uintptr_t)__builtin_thread_pointer();
        fwrite(&offset, sizeof offset, 1, stdout);
        fwrite(rulec_table, sizeof *rulec_table, rulec_table_end - rulec_table, stdout);
    }
    while (fread(record, sizeof record, 1, stdin) == 1) {
        memcpy(rulec_memory, record + SNAPSHOT_BYTES, MEMORY_BYTES);
        uint32_t number = run();
        memcpy(record + SNAPSHOT_BYTES, rulec_memory, MEMORY_BYTES);
        fwrite(&number, sizeof number, 1, stdout);
        fwrite(record, sizeof record, 1, stdout);
    }
    return fflush(stdout) != 0;
}
