// flags: -O2
volatile int sink;

__attribute__((noinline)) void leaf(int value) {
    sink = value;
}

static inline void inner(int value) {
    leaf(value * 3);
    sink++;
}

__attribute__((noinline)) void outer(int depth) {
    if (depth < 0) return;
    if (depth > 0) outer(depth - 1);
    inner(depth);
}

int main(int count, char **arguments) {
    outer(count);
    return 0;
}

// gdb: break inlining.c:5
// gdb: continue
// gdb: backtrace
// CHECK: #0  leaf {{.*}}inlining.c:5
// CHECK-NEXT: #1  {{.*}}inner {{.*}}inlining.c:9
// CHECK-NEXT: #2  {{.*}}outer {{.*}}inlining.c:16
// CHECK-NEXT: #3  {{.*}}outer {{.*}}inlining.c:15
// CHECK-NEXT: #4  {{.*}}main {{.*}}inlining.c:20
// gdb: break inlining.c:10
// gdb: continue
// CHECK: Breakpoint 2{{.*}}, inner {{.*}}inlining.c:10
