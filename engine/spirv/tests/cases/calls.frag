#version 450
// Aggregates that are returned, passed and selected.
// remark: `param` in `main` stays whole: its address escapes into OpFunctionCall

layout(location = 0) in vec2 place;
layout(location = 0) out float result;

struct Range { float low; float high; bool open; };

Range around(float middle) {
    Range range;
    range.low = middle - 1.0;
    range.high = middle + 1.0;
    range.open = middle > 0.0;
    return range;
}

float width(Range range) { return range.high - range.low; }

void main() {
    Range ranges[2] = Range[](around(place.x), around(place.y));
    Range chosen = ranges[0].open ? ranges[0] : ranges[1];
    float size = width(chosen);
    result = ranges[0] == ranges[1] ? size : chosen.low;
}
