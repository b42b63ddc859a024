#pragma once

// Mixes two finite colours with straight alpha. Each counts by its alpha, so that a transparent one does not tint the other.
vec4 mix_by_alpha(vec4 a, vec4 b, float share) {
    float alpha = mix(a.a, b.a, share);
    return vec4(mix(a.rgb, b.rgb, alpha > 0.0 ? clamp(b.a * share / alpha, 0.0, 1.0) : share), alpha);
}
