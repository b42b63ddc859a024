#pragma once
#include <uniformly/reproject.glsl>

// A texel, or if it is NaN or infinite, the mean of its finite neighbours.
vec4 fetch_mended(sampler2D source, ivec2 pixel) {
    vec4 texel = texelFetch(source, pixel, 0);
    if (is_finite(texel)) return texel;
    vec4 sum = vec4(0.0);
    float count = 0.0;
    for (int index = 0; index < 9; index++) {
        texel = fetch_clamped(source, pixel + ivec2(index % 3, index / 3) - 1);
        sum += finite_or(texel, vec4(0.0));
        count += float(is_finite(texel));
    }
    return sum / max(count, 1.0);
}
