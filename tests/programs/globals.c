// Initialisers, linkage, sections, aliases and constructors.
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

struct __attribute__((packed)) packed { char tag; long long value; const char *name; };
struct node { const struct node *next; int *element; double weight; unsigned low : 3, high : 20; };

int numbers[100] = {1, -2, [50] = 3};
static char zeros[1 << 20];
__attribute__((common)) int common;
_Alignas(256) char aligned[3] = "abc";
const char escapes[] = "quote\" backslash\\ newline\n nul\0001 high\xff";
const wchar_t *wide = L"wide";
struct packed packed[] = {{'a', -1, "first"}, {'b', 1LL << 40, "first" + 2}};
const struct node ring[2] = {{&ring[1], &numbers[50], -0.0, 5, 99999}, {&ring[0], numbers + 100, 1e300, 1, 2}};
uintptr_t before = (uintptr_t)numbers - 4;
int (*const print)(const char *) = puts;

// To the assembler, these are registers and operators.
int r0 = 1, sp = 2, d0 = 3, lsl = 4;
__attribute__((noinline)) int pc(void) { return r0++ + sp + d0 + lsl; }
int renamed __asm__("another_name") = 5;
int café = 6;

extern int missing __attribute__((weak));
extern void missing_function(void) __attribute__((weak));
__attribute__((weak)) int replaced = 1;
__attribute__((weak)) int replaced_function(void) { return 1; }
__attribute__((visibility("hidden"))) extern int hidden;
extern int same_numbers[100] __attribute__((alias("numbers")));
int same_function(void) __attribute__((weak, alias("pc")));

__attribute__((section("table"), used)) static int first_entry = 10;
__attribute__((section("table"), used)) static int second_entry = 20;
extern int __start_table[], __stop_table[];
__attribute__((section(".text.rare"), noinline, aligned(64))) int rare(void) { return 8; }

__attribute__((constructor)) static void start_last(void) { puts("constructor"); }
__attribute__((constructor(2000))) static void start_second(void) { puts("constructor 2000"); }
__attribute__((constructor(300))) static void start_first(void) { puts("constructor 300"); }
__attribute__((destructor(300))) static void end_last(void) { puts("destructor 300"); }
__attribute__((destructor)) static void end_first(void) { puts("destructor"); }

__asm__(".pushsection .data\n.balign 4\n.globl from_assembly\nfrom_assembly: .long 77\n.popsection");
extern int from_assembly;

static int remainder_of(const void *volatile address, int alignment) { return (uintptr_t)address % alignment; }

int main(void) {
    const struct node *volatile node = ring;
    const char *volatile text = escapes;
    zeros[numbers[0]] = 1;
    printf("%d %d %d %d %d\n", numbers[1], same_numbers[50], zeros[numbers[50]], common, *(int *)(before + 8));
    printf("%.3s %d %d %ls\n", aligned, remainder_of(aligned, 256), remainder_of(rare, 64) / 2, wide);
    for (unsigned i = 0; i < sizeof escapes; i++) printf("%02x", (unsigned char)text[i]);
    for (int i = 0; i < 2; i++, node = node->next) {
        printf(" %c %lld %s", packed[i].tag, packed[i].value, packed[i].name);
        printf(" %d %g %d %d\n", (int)(node->element - numbers), node->weight, node->low, node->high);
    }
    printf("%d ", pc());
    printf("%d %d %d %d %d\n", same_function(), renamed, café, rare(), from_assembly);
    printf("%d %d %d %d %d\n", &missing == 0, missing_function == 0, replaced, replaced_function(), hidden);
    int sum = 0;
    for (int *entry = __start_table; entry < __stop_table; entry++) sum += *entry;
    printf("%d\n", sum);
    return print("done") < 0;
}
