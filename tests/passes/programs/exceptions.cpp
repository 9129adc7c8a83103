// Values that live across invokes, in landing pads, and in objects with destructors.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

struct Guard {
    int id;
    ~Guard() { std::printf("leave %d\n", id); }
};

struct Span {
    long first;
    double scale;
};

static Span widen(Span span, int step) {
    if (step % 4 == 3) throw std::runtime_error("step " + std::to_string(step));
    if (step % 5 == 4) throw step;
    return {span.first + step, span.scale * 1.5};
}

static int quiet(int x) noexcept { return x < 0 ? -x : x; }

static std::pair<int, Span> attempt(int step, Span span) {
    int stage = 0;
    Guard outer{step};
    try {
        stage = 1;
        span = widen(span, step);
        Guard inner{quiet(-step * 10)};
        stage = 2;
        span = widen(span, step + 1);
        stage = 3;
    } catch (int code) {
        stage += code * 100;
        if (code > 8) throw;
    }
    return {stage, span};
}

int main() {
    Span span{1, 2};
    std::vector<int> stages;
    for (int step = 0; step < 12; step++) {
        try {
            auto [stage, next] = attempt(step, span);
            stages.push_back(stage);
            span = next;
        } catch (const std::exception &error) {
            std::printf("%s\n", error.what());
            continue;
        } catch (...) {
            span.first = -span.first;
        }
    }
    for (int stage : stages) std::printf("%d ", stage);
    std::printf("%ld %g\n", span.first, span.scale);
}
