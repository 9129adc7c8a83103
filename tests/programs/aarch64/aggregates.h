struct Three { float x, y, z; };
struct Two { double a, b; };
struct Wide { long double a, b; };
typedef int Quad __attribute__((vector_size(16)));
struct Quads { Quad a, b; };
struct Large { long a[5]; };

struct Three turn(struct Three t, float by);
double crowd(struct Two a, struct Two b, struct Three c, struct Two spilled, double last);
struct Wide swap(struct Wide w);
struct Quads cross(int scale, struct Quads q);
struct Large grow(struct Large l, __int128 pair);
double total(int count, ...);
