// Telling a light smaller than a pixel from a firefly, or from a light that has passed: only the first comes back.
#pragma once
#include "shared.glsl"

// (a fading maximum of the samples around a texel, a fading count of the times that they have come back to it)
// The count is negative in a frame in which they lie far below.
uniform sampler2D past_glints;

// Those of this frame, whose brightest sample is `level`. `keep` is the share of the count that still holds.
vec2 count_glints(vec2 before, float level, float keep) {
    vec2 was = fetch_clamped(past_glints, ivec2(before * vec2(textureSize(past_glints, 0)))).xy;
    bool is_lit = GLINT_RATIO * level >= was.x;
    // A lamp that passes over a wire must not inherit the wire's count.
    bool is_new = level > GLINT_RATIO * was.x + DARK * white;
    float count = is_new ? 1.0 : GLINT_KEEP * abs(was.y) + float(is_lit && was.y < 0.0);
    count = clamp(keep * count, LEAST_GLINTS, MOST_GLINTS);
    return vec2(max(level, GLINT_KEEP * was.x), is_lit ? count : -count);
}

// From 0 for at most one glint, to 1.
float recurrence(vec2 glints) {
    return smoothstep(1.0, 1.5, abs(glints.y));
}
