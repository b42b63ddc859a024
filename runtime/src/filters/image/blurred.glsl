// Reads what `Blurrer` left.
#pragma once
#include "picture.glsl"

// The blurred picture at this pixel, premultiplied. A shrunk one is enlarged by a cubic B-spline, in four taps.
vec4 blur_result() {
    vec2 size = vec2(textureSize(blurred, 0)), at = uv * blurred_extent + blurred_margin - 0.5;
    vec2 t = fract(at), s = 1.0 - t, corner = at - t + 0.5;
    vec2 w0 = s * s * s / 6.0, w1 = (0.5 * t - 1.0) * t * t + 2.0 / 3.0, w3 = t * t * t / 6.0, lower = w0 + w1;
    bool shrunk = blurred_margin > 0.0;
    vec2 before = shrunk ? corner - w0 / lower : at + 0.5, after = corner + 1.0 + w3 / (1.0 - lower);
    if (!shrunk) lower = vec2(1.0);
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < (shrunk ? 4 : 1); tap++) {
        vec2 side = vec2(tap & 1, tap >> 1), weights = mix(lower, 1.0 - lower, side);
        sum += textureLod(blurred, mix(before, after, side) / size, 0.0) * weights.x * weights.y;
    }
    return sum;
}
