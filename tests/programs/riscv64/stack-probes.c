// No frame jumps over the guard page below a stack, wherever in the frame that page would lie.
// flags: -fstack-clash-protection
// reference: clang
// prints: xxxxxxxxxxxxxxxxxxxxxx .
// prints: xxxxxxxxxxxxxxxxxxxxxx .
// prints: xxxxxxxxxxxxxxxxxxxxxx .
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
enum { PAGE = 4096, BELOW = 100 * PAGE };

static sigjmp_buf start;
volatile int length;

static void fault(int signal) { siglongjmp(start, 1); }
APART void use(volatile char *bytes) { bytes[0] = 1; }

APART void medium(void) { char bytes[5 * PAGE]; use(bytes); }
APART void large(void) { char bytes[40 * PAGE]; use(bytes); }
APART void dynamic(void) { char bytes[length]; use(bytes); }

static const char *run(void (*function)(void), int room) {
  char *memory = mmap(0, BELOW + PAGE + room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + BELOW, PAGE, PROT_NONE);
  ucontext_t own, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = memory + BELOW + PAGE, .ss_size = room};
  inner.uc_link = &own;
  makecontext(&inner, function, 0);
  if (sigsetjmp(start, 1)) return "x";
  swapcontext(&own, &inner);
  return ".";
}

int main(void) {
  static char other[16 * PAGE];
  sigaltstack(&(stack_t){.ss_sp = other, .ss_size = sizeof other}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fault, .sa_flags = SA_ONSTACK}, 0);
  length = 9 * PAGE + 100;
  void (*functions[])(void) = {medium, large, dynamic};
  for (int i = 0; i < 3; i++) {
    for (int room = 512; room < 4 * PAGE; room += 752) printf("%s", run(functions[i], room));
    printf(" %s\n", run(functions[i], 50 * PAGE));
  }
}
