// Telling a light smaller than a pixel from a firefly, or from a light that has passed: only the first comes back.
#pragma once
#include "shared.glsl"

// (the level of the brightest sample around a texel, a fading count of the times that this level has leapt)
uniform sampler2D past_glints;

// Those of this frame. `keep` is the share of the count that still holds.
vec2 count_glints(vec2 before, float level, float keep) {
    vec2 was = textureLod(past_glints, before, 0.0).xy;
    float leapt = float(level > GLINT_RISE * was.x + DARK * white);
    return vec2(level, min(keep * (GLINT_KEEP * was.y + leapt), MOST_GLINTS));
}

// From 0 for at most one glint, to 1.
float recurrence(vec2 glints) {
    return smoothstep(1.0, 1.5, glints.y);
}
