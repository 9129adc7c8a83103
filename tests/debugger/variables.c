// flags: -O0
struct point { short x, y; unsigned small : 3; struct point *next; };
enum colour { RED, GREEN = -2 };
static const char *greeting = "hello";
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};

static int measure(const struct point *from, double scale, enum colour colour) {
    _Alignas(64) int aligned = 64;
    for (int step = 0; step < 2; step++) {
        int inner = step + 40;
        aligned += inner;
    }
    return from->x * scale + colour + aligned + greeting[0];
}

int main(int count, char **arguments) {
    char moving[count + 8];
    struct point origin = {3, -4, 5, 0};
    moving[0] = 0;
    return measure(&origin, 1.5, GREEN) == moving[0];
}

// gdb: break measure
// gdb: break variables.c:11
// gdb: continue
// CHECK: Breakpoint 1, measure (from={{.*}}, scale=1.5, colour=GREEN) at {{.*}}variables.c:8
// gdb: continue
// CHECK: Breakpoint 2, measure {{.*}}variables.c:11
// gdb: backtrace
// CHECK: #0  measure
// CHECK-NEXT: #1  0x{{.*}} in main (count=1, arguments={{.*}}) at {{.*}}variables.c:20
// gdb: info locals
// CHECK-NEXT: inner = 40
// CHECK-NEXT: step = 0
// CHECK-NEXT: aligned = 64
// gdb: print grid
// CHECK-NEXT: = {{[{][{]}}1, 2, 3}, {4, 5, 6}}
// gdb: print greeting
// CHECK-NEXT: "hello"
// gdb: up
// gdb: print origin
// CHECK: = {x = 3, y = -4, small = 5, next = 0x0}
