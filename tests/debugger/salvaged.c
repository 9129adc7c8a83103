// flags: -Xclang -disable-O0-optnone -mno-relax
// passes: sroa,dce
// Nothing uses the variables, so their instructions go, and gdb computes each from five words. Those are loaded, and are
// whole words, because llc drops a record that names two arguments or an integer that it widens.
int table[8];
volatile long sink;
#define ABOVE (long)0x1234567800000000
volatile long given[] = {ABOVE | -1003u, ABOVE | 3, ABOVE | 4000000000u, -2};
int *volatile given_middle = table + 4;

__attribute__((noinline)) void stop(void) { sink = 0; }

__attribute__((noinline)) long compute(void) {
    long first = given[0], second = given[1], third_given = given[2];
    unsigned long word = given[3];
    int *middle = given_middle;
    int negative = first, small = second;
    unsigned large = third_given;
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
    int word_size = sizeof(long);
    _Bool is_narrow = sizeof(long) == 4;
    stop();
    sink = first, sink = second, sink = third_given, sink = word, sink = (long)middle;
    return 0;
}

int main(void) { return compute(); }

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
// On whole words LLVM writes these three for the signed and the unsigned operation alike, so rulec shows neither.
// LLC-DAG: {{^}}rest = 3{{$}}
// OWN-DAG: {{^}}rest = {{3$|<optimized out>}}
// LLC-DAG: {{^}}rest_by = 1{{$}}
// OWN-DAG: {{^}}rest_by = {{1$|<optimized out>}}
// CHECK-DAG: {{^}}wrapped = 231564544{{$}}
// CHECK-DAG: {{^}}squared = 7749632{{$}}
// LLC-DAG: {{^}}is_less = 1{{$}}
// OWN-DAG: {{^}}is_less = {{1$|<optimized out>}}
// CHECK-DAG: {{^}}is_at_least = 0{{$}}
// CHECK-DAG: {{^}}is_below = 0{{$}}
// CHECK-DAG: {{^}}is_above = 1{{$}}
// CHECK-DAG: {{^}}is_same = 1{{$}}
// CHECK-DAG: {{^}}word_is_below = 0{{$}}
// CHECK-DAG: {{^}}word_is_above = 1{{$}}
// LLC-DAG: {{^}}word_rest = 14{{$}}
// CHECK-DAG: {{^}}low_byte = 21{{$}}
// CHECK-DAG: {{^}}low_half = 64533{{$}}
// CHECK-DAG: {{^}}widened = -3008{{$}}
// CHECK-DAG: {{^}}zeroed = 4000000001{{$}}
// CHECK-DAG: {{^}}is_odd = true{{$}}
// CHECK-DAG: {{^}}distance = -8{{$}}
// A 32-bit debugger cannot compute these, so on such a target they are not shown.
// CHECK-DAG: {{^wide = -8615704395776$|^word_size = 4$}}
// CHECK-DAG: {{^third = 1333333333$|^is_narrow = true$}}
