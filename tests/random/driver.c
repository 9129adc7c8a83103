// Runs each function of a random module on several inputs, and prints a line about the memory that it leaves.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { WORDS = 512, ROUNDS = 6 };
typedef void function(void *, void *, void *);
extern function *const functions[];
_Alignas(64) uint64_t input[WORDS], memory[WORDS], results[4 * WORDS];

#ifdef __arm__
// LLVM calls this, and libgcc has it under another name.
#define BASE_STANDARD __attribute__((pcs("aapcs")))
BASE_STANDARD unsigned short __gnu_d2h_ieee(double);
BASE_STANDARD unsigned short __aeabi_d2h(double x) { return __gnu_d2h_ieee(x); }
#endif

static uint64_t state;

static uint64_t next(void) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

// Noise alone would seldom give equal values, the ends of a range, or floats of a similar size.
static uint64_t word(void) {
    union { uint64_t bits; double one; float two[2]; } made;
    uint64_t noise = next();
    switch (next() % 12) {
    case 0: return noise % 5 - 2;
    case 1: return noise & 0x0303030303030303;
    case 2: return (1ull << (8 << noise % 4) - 1) - (noise >> 8) % 2;
    case 3: return (int64_t)noise >> next() % 64;
    case 4: return (noise & 0x0101010101010101) * 255 ^ (noise & 0x8080808080808080);
    case 5: made.one = (int16_t)noise / 8.0; return made.bits;
    case 6: made.two[0] = (int8_t)noise / 2.0f, made.two[1] = (int32_t)(noise >> 8) / 64.0f; return made.bits;
    default: return noise;
    }
}

// A lone function is being examined, so each word that it changed is shown.
static uint64_t digest(const char *name, const uint64_t *words, const uint64_t *before, int count) {
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        if (words[i] == (before ? before[i] : 0)) continue;
        sum = (sum ^ sum >> 31 ^ words[i]) * 0x9e3779b97f4a7c15 + i;
        if (!functions[1]) printf("%s+%d: %016llx\n", name, 8 * i, (unsigned long long)words[i]);
    }
    return sum;
}

int main(void) {
    static uint64_t inputs[ROUNDS + 1][WORDS];
    for (int i = 0; i < (ROUNDS + 1) * WORDS; i++) inputs[i / WORDS][i % WORDS] = word();
    for (function *const *run = functions; *run; run++) {
        uint64_t sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            memcpy(input, inputs[round], sizeof input);
            memcpy(memory, inputs[round + 1], sizeof memory);
            memset(results, 0, sizeof results);
            (*run)(memory, memory + 8 * (round % 2), results);
            sum = 3 * sum + digest("memory", memory, inputs[round + 1], WORDS);
            sum = 3 * sum + digest("results", results, 0, 4 * WORDS);
        }
        printf("%016llx\n", (unsigned long long)sum);
        fflush(stdout);
    }
}
