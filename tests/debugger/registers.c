// flags: -O2
// What is shown of a caller, whose variables are in saved registers, in pieces, constant, or gone but computable.
#define KEPT __attribute__((noinline))
volatile int sink;
volatile int seed = 7;
struct pair { int left, right; };

KEPT void stop(void) { sink = 0; }
KEPT void fill(int *into) { *into = seed; }

static inline void inner(int doubled) {
    stop();
    sink = doubled;
}

KEPT int outer(int unused, long long wide, float single, double twice) {
    sink = unused;
    int loaded = seed, constant = -5, folded = loaded * 4 + 1, addressed;
    volatile int *place = &seed;
    struct pair both = {loaded, 12};
    int row[2];
    fill(&addressed), fill(row), fill(row + 1);
    inner(loaded * 2);
    return loaded + (wide >> 32) + wide + single + twice + both.left;
}

int main(void) {
    int given = seed + 30;
    sink = outer(given, 0x500000000 + given, given + 0.5f, given + 0.25);
    return given - 37;
}

// gdb: set width 0
// gdb: set print entry-values no
// gdb: break stop
// gdb: continue
// gdb: backtrace
// CHECK: #1 {{.*}}inner (doubled=14)
// CHECK: #2 {{.*}}outer (unused=37, wide=21474836517, single=37.5, twice=37.25)
// gdb: frame 2
// gdb: info locals
// CHECK-DAG: {{^}}loaded = 7{{$}}
// CHECK-DAG: {{^}}constant = -5{{$}}
// CHECK-DAG: {{^}}folded = 29{{$}}
// CHECK-DAG: {{^}}addressed = 7{{$}}
// CHECK-DAG: {{^}}place = {{.*}} <seed>
// CHECK-DAG: {{^}}both = {left = 7, right = 12}
// CHECK-DAG: {{^}}row = {7, 7}
