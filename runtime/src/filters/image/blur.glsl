// Reads the result of `blur.rs`. The including shader has the uniforms of `Blurred`.
#pragma once
#include "picture.glsl"

// The blurred picture at this pixel, premultiplied.
//
// A shrunk picture is enlarged by a cubic B-spline. Along each axis the spline weights four texels by w0 to w3. One
// bilinear tap at the right place between two texels gives their weighted sum, so four taps read all 4x4.
vec4 blur_result() {
    vec2 size = vec2(textureSize(blurred, 0));
    vec2 position = uv * blurred_extent + blurred_margin - 0.5;
    vec2 t = fract(position), s = 1.0 - t;
    vec2 second_texel = position - t + 0.5;
    vec2 w0 = s * s * s / 6.0;
    vec2 w1 = (0.5 * t - 1.0) * t * t + 2.0 / 3.0;
    vec2 w3 = t * t * t / 6.0;
    vec2 lower_weight = w0 + w1;

    // A picture that was not shrunk needs one tap, at the pixel itself.
    bool is_shrunk = blurred_margin > 0.0;
    vec2 lower_tap = is_shrunk ? second_texel - w0 / lower_weight : position + 0.5;
    vec2 upper_tap = second_texel + 1.0 + w3 / (1.0 - lower_weight);
    if (!is_shrunk) lower_weight = vec2(1.0);

    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < (is_shrunk ? 4 : 1); tap++) {
        vec2 is_upper = vec2(tap & 1, tap >> 1);
        vec2 weights = mix(lower_weight, 1.0 - lower_weight, is_upper);
        sum += textureLod(blurred, mix(lower_tap, upper_tap, is_upper) / size, 0.0) * weights.x * weights.y;
    }
    return sum;
}
