// Following a change of light by rescaling the history, which keeps its antialiasing where a clip would lose it.
#pragma once
#include "mean_around.glsl"
#include "shared.glsl"

uniform sampler2D changes;
uniform sampler2D wide_changes;

// Relative changes of each colour.
struct Relighting {
    // Over about 12x12 samples: a light was switched.
    vec3 wide;
    // Over 4x4, on top of that: a shadow has moved.
    vec3 near;
};

// A weighted sum's mean, or 0 if aliasing could have caused it.
vec3 if_significant(vec4 sum, float threshold) {
    vec3 mean = sum.rgb / max(sum.a, 1e-6);
    float evidence = square(dot(mean, mean) * sum.a / WEIGHT_UNIT);
    return mean * evidence / (evidence + square(threshold));
}

// `place` is in the frame's pixels.
Relighting relighting_at(vec2 place) {
    vec2 texel = 1.0 / vec2(frame_size());
    vec4 wide_sum = textureLod(wide_changes, place / (4.0 * vec2(textureSize(wide_changes, 0))), 0.0);
    vec4 near_sum = mean_around(changes, place * texel, NEAR_REACH * texel);
    vec3 wide = if_significant(wide_sum, WIDE_THRESHOLD);
    return Relighting(wide, if_significant(near_sum - vec4(wide * near_sum.a, 0.0), NEAR_THRESHOLD));
}

// A pixel takes as much of its neighbours' change as its own sample bears out: the sky behind a wall takes none.
vec4 relit(vec4 history, Relighting relighting, ivec2 pixel) {
    vec3 change = relighting.wide + relighting.near;
    vec4 own = texelFetch(changes, pixel, 0) / WEIGHT_UNIT;
    float share = (dot(own.rgb, change) + NEIGHBOURS_SAY) / (own.a * dot(change, change) + NEIGHBOURS_SAY);
    change = max(change * clamp(share, 0.0, MOST_SHARE), -1.0);
    return history + vec4(change * (abs(history.rgb) + DARK * white), 0.0);
}
