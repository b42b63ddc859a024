// Reading a frame's colour in the form in which it is mixed.
#pragma once
#include <uniformly/reproject.glsl>
#include "coverage.glsl"

// A finite texel of the frame's colour, premultiplied if the frame is transparent.
vec4 as_mixed_color(vec4 texel) {
    return frame_transparent ? premultiplied(texel) : texel;
}

// The mixed colour of a pixel, or of the nearest one on the edge. A texel that is not finite stays as it is, and an
// opaque frame is spared that test.
vec4 fetch_color(sampler2D color, ivec2 pixel) {
    vec4 texel = fetch_in_frame(color, pixel);
    return frame_transparent && is_finite(texel) ? premultiplied(texel) : texel;
}

// The same, or if it is NaN or infinite, the mean of its finite neighbours.
vec4 fetch_mended(sampler2D color, ivec2 pixel) {
    vec4 texel = fetch_color(color, pixel);
    if (is_finite(texel)) return texel;
    vec4 sum = vec4(0.0);
    float count = 0.0;
    for (int index = 0; index < 9; index++) {
        texel = fetch_color(color, pixel + ivec2(index % 3, index / 3) - 1);
        sum += finite_or(texel, vec4(0.0));
        count += float(is_finite(texel));
    }
    return sum / max(count, 1.0);
}

// A mix of such texels, in the form that the frame's colour has.
vec4 as_frame_color(vec4 mixed) {
    return frame_transparent ? unpremultiplied(mixed) : mixed;
}
