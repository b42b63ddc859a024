// The camera, as one block for every pass.
#pragma once
#include <uniformly/motion.glsl>

layout(std140) uniform View {
    PackedHistory history;
    Convention convention;
    mat3 rays;
    vec3 eye;
    float near;
    vec2 jitter;
    float texture_bias;
} view;

// From the eye through a pixel, to a distance of 1 along the camera's axis.
vec3 ray_at(vec2 pixel) {
    return view.rays * vec3(2.0 * (pixel - view.jitter) / view.history.params.xy - 1.0, 1.0);
}

// The far plane is at infinity, so the buffer holds `near / distance` under both conventions.
vec3 position_at(vec2 pixel, float depth) {
    return view.eye + ray_at(pixel) * view.near / depth;
}
