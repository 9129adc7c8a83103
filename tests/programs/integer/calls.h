#include <stdarg.h>

struct pair { int first, second; };
struct odd { char bytes[7]; };
struct wide { long long first; short second; };
struct large { long words[9]; };

long long many(char a, long long b, short c, unsigned d, long long e, int f, long g, unsigned char h, long long i, int j, long k);
struct pair swap(int skipped, struct pair pair);
struct odd reverse(struct odd odd, struct odd other);
struct wide widen(long a, long b, long c, long d, long e, long f, long g, struct wide wide, long h);
struct large rotate(int by, struct large large, int added);
long long sum(const char *kinds, ...);
long long sum_late(long a, long b, long c, long d, long e, long f, long g, long h, long i, const char *kinds, ...);
long long sum_list(const char *kinds, va_list list);
long long sum_twice(const char *kinds, ...);
int apply(int (*function)(int, int), int times);
