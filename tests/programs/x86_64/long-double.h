typedef struct {
    long double value;
} Wrapped;

typedef struct {
    char tag;
    long double value;
} Tagged;

long double mixed(int a, long double b, double c, long double d, long e);
long double summed(int count, ...);
_Complex long double rotated(_Complex long double z);
Wrapped halved(Wrapped wrapped);
Tagged retagged(Tagged tagged);
