typedef struct {
    char *begin, *end;
} Span;

long spanned(long a, long b, long c, long d, long e, long f, long g, Span span, long after);
long spans(int count, ...);
