// flags: -Xclang -disable-O0-optnone -mno-relax
// passes: sroa,dce
// Nothing uses the variables, so their instructions go, and gdb computes each from the arguments.
int table[8];
volatile long sink;

__attribute__((noinline)) void stop(void) { sink = 0; }

__attribute__((noinline)) long compute(int negative, int small, unsigned large, unsigned long word, int *middle) {
    int quarter = negative / 4;
    int quotient = negative / small;
    int shifted = negative >> 2;
    int shifted_by = negative >> small;
    unsigned high = large >> 28;
    unsigned high_by = large >> small;
    unsigned third = large / 3;
    unsigned rest = large % 7;
    unsigned rest_by = large % small;
    unsigned wrapped = (large + large) >> 4;
    int squared = (int)(large * large) >> 8;
    int is_less = negative < small;
    int is_at_least = negative >= 5;
    int is_below = large < (unsigned)small;
    int is_above = large > 17;
    int is_same = large == 4000000000u;
    int word_is_below = word < (unsigned long)small;
    int word_is_above = word > 9;
    int word_rest = word % 15;
    int low_byte = (signed char)negative;
    int low_half = (unsigned short)negative;
    long widened = (long)negative * 3 + 1;
    unsigned long zeroed = (unsigned long)large + 1;
    _Bool is_odd = negative & 1;
    int distance = (char *)&middle[negative + 1001] - (char *)middle;
    long long wide = (long long)negative << 33;
    stop();
    sink = negative, sink = small, sink = large, sink = word, sink = (long)middle;
    return 0;
}

int main(void) { return compute(-1003, 3, 4000000000u, -2ul, table + 4); }

// gdb: break stop
// gdb: continue
// gdb: up
// gdb: info locals
// CHECK-DAG: {{^}}quarter = -250{{$}}
// CHECK-DAG: {{^}}quotient = -334{{$}}
// CHECK-DAG: {{^}}shifted = -251{{$}}
// CHECK-DAG: {{^}}shifted_by = -126{{$}}
// CHECK-DAG: {{^}}high = 14{{$}}
// CHECK-DAG: {{^}}high_by = 500000000{{$}}
// CHECK-DAG: {{^}}third = 1333333333{{$}}
// CHECK-DAG: {{^}}rest = 3{{$}}
// CHECK-DAG: {{^}}rest_by = 1{{$}}
// CHECK-DAG: {{^}}wrapped = 231564544{{$}}
// CHECK-DAG: {{^}}squared = 7749632{{$}}
// CHECK-DAG: {{^}}is_less = 1{{$}}
// CHECK-DAG: {{^}}is_at_least = 0{{$}}
// CHECK-DAG: {{^}}is_below = 0{{$}}
// CHECK-DAG: {{^}}is_above = 1{{$}}
// CHECK-DAG: {{^}}is_same = 1{{$}}
// CHECK-DAG: {{^}}word_is_below = 0{{$}}
// CHECK-DAG: {{^}}word_is_above = 1{{$}}
// CHECK-DAG: {{^}}word_rest = 14{{$}}
// CHECK-DAG: {{^}}low_byte = 21{{$}}
// CHECK-DAG: {{^}}low_half = 64533{{$}}
// CHECK-DAG: {{^}}widened = -3008{{$}}
// CHECK-DAG: {{^}}zeroed = 4000000001{{$}}
// CHECK-DAG: {{^}}is_odd = true{{$}}
// CHECK-DAG: {{^}}distance = -8{{$}}
// A 32-bit debugger cannot compute this one.
// CHECK-DAG: wide = {{-8615704395776|<optimized out>}}
