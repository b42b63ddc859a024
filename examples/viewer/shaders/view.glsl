// The camera, as one uniform block that every pass shares: `View` in camera.rs.
#pragma once
#include <uniformly/motion.glsl>

layout(std140) uniform View {
    PackedHistory history;
    Convention convention;
    // Maps (x, y, 1) in normalised device coordinates to the direction from the eye through that point.
    mat3 rays;
    vec3 eye;
    // The distance of the near plane.
    float near;
    // This frame's offset of the projection, in pixels.
    vec2 jitter;
    // The bias for the mipmap level of every material's maps.
    float texture_bias;
} view;

// Returns the direction from the eye through a pixel, whose length along the camera's axis is 1.
vec3 ray_at(vec2 pixel) {
    return view.rays * vec3(2.0 * (pixel - view.jitter) / view.history.params.xy - 1.0, 1.0);
}

// Returns the world position of a pixel. The far plane is at infinity, so `depth` is `near / distance`.
vec3 position_at(vec2 pixel, float depth) {
    return view.eye + ray_at(pixel) * view.near / depth;
}
