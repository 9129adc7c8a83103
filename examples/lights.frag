#version 450
// `sroa` splits `light`. Its member `falloff` stays an array, since a variable indexes it.

struct Light {
    vec3 colour;
    float power;
    float falloff[3];
};

layout(location = 0) flat in int band;
layout(location = 0) out vec4 result;

void main() {
    Light light = Light(vec3(1.0, 0.9, 0.7), 2.0, float[](1.0, 0.5, 0.25));
    light.power *= 0.5;
    vec3 colour = light.colour * light.power;

    // Any index that is not a constant could reach any element.
    result = vec4(colour * light.falloff[band], 1.0);
}
