// What this frame's samples say about a point.
#pragma once
#include "shared.glsl"

struct Neighbourhood {
    // The nearest sample.
    vec4 nearest;
    // An estimate from the 3x3 around it alone, for want of a history.
    vec4 smoothed;
    vec4 low;
    vec4 high;
    // The brightest of the other eight.
    float brightest_other;
    // The largest `swing` of their `Flips`.
    float swing;
};

// `offset` leads from the point to the sample of `pixel`.
Neighbourhood look_around(sampler2D samples, sampler2D flips, ivec2 pixel, vec2 offset) {
    vec3 along_x = offset.x + vec3(-1.0, 0.0, 1.0), along_y = offset.y + vec3(-1.0, 0.0, 1.0);
    along_x = exp2(-SMOOTHING_FALLOFF * along_x * along_x);
    along_y = exp2(-SMOOTHING_FALLOFF * along_y * along_y);

    vec4 nearest = texelFetch(samples, pixel, 0), low = nearest, high = nearest, sum = vec4(0.0);
    float total = 0.0, brightest_other = 0.0, swing = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 texel = fetch_in_frame(samples, pixel + ivec2(x, y));
            // A small share of something far brighter than white would still fill the pixel.
            float weight = along_x[x + 1] * along_y[y + 1] / clamp(peak(texel), white, HALF_MAX);
            sum += weight * texel;
            total += weight;
            low = min(low, texel);
            high = max(high, texel);
            swing = max(swing, fetch_in_frame(flips, pixel + ivec2(x, y)).z);
            if (x != 0 || y != 0) brightest_other = max(brightest_other, peak(texel));
        }
    }
    return Neighbourhood(nearest, sum / total, low, high, brightest_other, swing);
}
