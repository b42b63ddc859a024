// Puts what was shaded into the picture.
#include <uniformly/reproject.glsl>
#include "points.glsl"
#include "settings.glsl"

uniform usampler2D waits;
uniform sampler2D shaded;
uniform sampler2D colors;
uniform sampler2D points;

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 point;

// `view_depth` solved for the depth, counted from the far plane.
float nearness_of(float linear_depth) {
    vec4 far = frame_depth_planes * vec4(uv, depth_of(vec4(0.0)), 1.0);
    vec4 slope = frame_depth_planes[2];
    float nearness = nearness_change((linear_depth * far.w - far.x) / (slope.x - linear_depth * slope.w));
    return linear_depth > 0.0 ? finite_or(vec4(nearness), vec4(0.0)).x : 0.0;
}

// A step that rounds to nothing in a half float would leave the pixel short of its value for ever.
vec4 approach(vec4 old, vec4 goal) {
    vec4 gap = abs(goal - old), stride = max(blend * gap, abs(old) / 1024.0 + 6e-8);
    return mix(old + sign(goal - old) * stride, goal, greaterThanEqual(stride, gap));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = point = vec4(0.0);
    if (frame_has_past) {
        color = texelFetch(colors, pixel, 0);
        point = texelFetch(points, pixel, 0);
    }
    if (texelFetch(waits, pixel >> 1, 0).r != 0u) return;

    vec4 fresh = texelFetch(shaded, pixel, 0);
    // What was here stays. If that is a hole, the next frame tries again.
    if (!is_finite(fresh)) return;
    fresh = clamp(fresh, -HALF_MAX, HALF_MAX);
    color = point.w == 0.0 ? fresh : approach(color, fresh);
    point = vec4(0.0, 0.0, nearness_of(texelFetch(frame_depth, pixel, 0).r), 1.0);
}
