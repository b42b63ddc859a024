#include <uniformly/motion.glsl>

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

uniform PackedHistory history;
uniform vec2 jitter;
uniform mat4 model;
uniform mat4 previous_model;

out vec3 world_position;
out vec3 world_normal;
out vec4 clip_now;
out vec4 clip_before;

void main() {
    world_position = (model * vec4(position, 1.0)).xyz;
    // This needs no inverse transpose: the only uneven scale is along a rod's axis, and a rod's normals have no part along it.
    world_normal = mat3(model) * normal;
    // The motion vector comes from these two positions, which must have no jitter.
    clip_now = history.current * (model * vec4(position, 1.0));
    clip_before = history.previous * (previous_model * vec4(position, 1.0));
    gl_Position = jitter_position(clip_now, jitter, history.params.xy);
}
