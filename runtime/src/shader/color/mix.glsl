#pragma once

// The bits are compared, so that a compiler knows the answer where both alphas are one variable.
bool have_same_alpha(vec4 a, vec4 b) {
    return floatBitsToInt(a.a) == floatBitsToInt(b.a);
}

// Mixes two finite colours with straight alpha. Each counts by its alpha, so that a transparent one does not tint the other.
vec4 mix_by_alpha(vec4 a, vec4 b, float share) {
    bool is_even = have_same_alpha(a, b);
    float alpha = is_even ? a.a : mix(a.a, b.a, share);
    float weight = is_even || alpha <= 0.0 ? share : clamp(b.a * share / alpha, 0.0, 1.0);
    return vec4(mix(a.rgb, b.rgb, weight), alpha);
}
