#version 450

// This is Vulkan GLSL, which the host compiles itself. `Camera` in scene.rs is checked against this block at start-up.
layout(set = 0, binding = 0) uniform Camera {
    mat4 view_projection;
    vec3 to_sun;
};

layout(location = 0) out vec3 world_position;
layout(location = 1) flat out vec4 paint;

// Each instance is a box: the ground, a red and a blue block, then the posts of a fence.
void main() {
    vec3 center = vec3(0.0, -0.5, 0.0), half_size = vec3(6.0, 0.5, 6.0), color = vec3(0.7);
    if (gl_InstanceIndex > 2) {
        float angle = float(gl_InstanceIndex) * 6.2831853 / 24.0;
        center = vec3(3.0 * sin(angle), 0.9, 3.0 * cos(angle));
        half_size = vec3(0.04, 0.9, 0.04);
        color = vec3(0.02);
    } else if (gl_InstanceIndex > 0) {
        bool is_left = gl_InstanceIndex == 1;
        center = vec3(is_left ? -1.2 : 1.2, 0.7, 0.0);
        half_size = vec3(0.7);
        color = is_left ? vec3(0.9, 0.05, 0.03) : vec3(0.03, 0.1, 0.9);
    }

    const vec2 QUAD[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    int face = gl_VertexIndex / 6;
    mat3 axes = mat3(1.0);
    vec3 normal = axes[face % 3] * (face < 3 ? 1.0 : -1.0);
    vec3 corner = normal + mat2x3(axes[(face + 1) % 3], axes[(face + 2) % 3]) * QUAD[gl_VertexIndex % 6];

    world_position = center + half_size * corner;
    // Alpha is 1 for the ground, which the fragment stage tiles, and 0 for the other boxes.
    paint = vec4(color * (0.35 + 0.65 * max(dot(normal, to_sun), 0.0)), gl_InstanceIndex == 0);
    gl_Position = view_projection * vec4(world_position, 1.0);
}
