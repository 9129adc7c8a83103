// flags: -O2
// From each instruction of every kind of frame, the way up leads to `main` and to its stack pointer.
#define KEPT __attribute__((noinline))
volatile int sink;
volatile double real;

KEPT void touch(volatile char *memory) { *memory = 1; }
KEPT void tail(void) { touch((volatile char *)&sink); }
KEPT void large(void) { char buffer[70000]; touch(buffer); }
KEPT void moving(int size) { char buffer[size]; touch(buffer); }
KEPT void floats(void) { double kept = real; tail(); real = kept; }
KEPT void wrapped(int wanted) { if (wanted) { tail(); tail(); sink = wanted; } }

KEPT int variadic(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    tail();
    return __builtin_va_arg(list, int);
}

KEPT void all(void) {
    large();
    moving(sink + 8);
    floats();
    wrapped(0);
    wrapped(1);
    sink = variadic(1, 2);
}

int main(void) {
    all();
    return 0;
}

// gdb: break *all
// gdb: continue
// gdb: up
// gdb: set $end = $pc
// gdb: set $top = $sp
// gdb: set $steps = 0
// gdb: set $lost = 0
// gdb: while $steps == 0 || $pc != $end && $steps < 999
// gdb:   stepi
// gdb:   select-frame function main
// gdb:   set $lost += $sp != $top || $pc != $end
// gdb:   select-frame 0
// gdb:   set $steps += 1
// gdb: end
// gdb: printf "lost %d of %d\n", $lost, $steps
// CHECK: lost 0 of {{[1-8]?[0-9][0-9]$}}
