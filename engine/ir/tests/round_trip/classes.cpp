// Virtual tables, templates, thread-locals, exceptions and OpenMP.
struct Shape {
    virtual ~Shape() {}
    virtual double area() const = 0;
};

template <class T> struct Square : virtual Shape {
    T side{};
    double area() const override { return side * side; }
};

template <template <class> class Holder, int Count> struct Many {
    Holder<long double> items[Count];
};

thread_local Many<Square, 2> many;
void report(const Shape &);

double total(int count) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int index = 0; index < count; index++)
        sum += index;
    try {
        Square<int> square;
        report(square);
    } catch (const Shape &shape) {
        return shape.area();
    } catch (...) {
        throw;
    }
    return sum + many.items[1].area();
}
