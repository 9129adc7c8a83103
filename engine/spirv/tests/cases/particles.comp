#version 450
// Nested structs and arrays, copied whole, in loops and branches, and to and from a buffer.
// remark: `now.2` in `main` stays whole: it is indexed by a variable
// remark: `trail` in `main` stays whole: it is indexed by a variable

struct Motion { vec3 place; vec3 speed; };
struct Particle { Motion motion; mat2 spin; float heat[3]; Motion past[2]; };
layout(std430, binding = 0) buffer Data { Particle particles[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec3 trail[4];
    Particle now = particles[id];
    Particle start = now;
    for (int i = 0; i < 3; i++) {
        now.past[1] = now.past[0];
        now.past[0] = now.motion;
        now.motion.place += now.motion.speed * now.heat[i];
        now.spin[i & 1].y = start.heat[2];
        trail[i] = now.motion.place;
        if (now.motion.place.y < 0.0) {
            Motion bounced = Motion(trail[0], -start.motion.speed);
            now.motion = bounced;
        }
    }
    particles[id] = now;
}
