// What this frame's samples say about a point.
#pragma once
#include "../mend.glsl"
#include "shared.glsl"

struct Neighbourhood {
    // The nearest sample.
    vec4 nearest;
    // An estimate from the 3x3 around it alone, for want of a history.
    vec4 smoothed;
    vec4 low;
    vec4 high;
    // The peak of the second brightest of the nine, which no lone firefly can raise.
    float second_brightest;
};

// Along one axis, for the sample that lies `offset` pixels away and its two neighbours.
vec3 smoothing_weights(float offset) {
    vec3 distances = offset + vec3(-1.0, 0.0, 1.0), squares = distances * distances;
    return exp2(-SMOOTHING_FALLOFF * squares) * (1.0 - SMOOTHING_LOBE * squares);
}

// `offset` leads from the point to the sample of `pixel`.
Neighbourhood look_around(ivec2 pixel, vec2 offset) {
    vec3 along_x = smoothing_weights(offset.x), along_y = smoothing_weights(offset.y);
    vec4 nearest = fetch_mended(color, pixel), low = nearest, high = nearest, sum = vec4(0.0);
    float total = 0.0, brightest = 0.0, second_brightest = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 texel = x == 0 && y == 0 ? nearest : fetch_color(color, pixel + ivec2(x, y));
            // A NaN or an infinity in any channel shows in their sum.
            texel = is_finite(vec4(dot(texel, vec4(1.0)))) ? texel : nearest;
            // A small share of something far brighter than white would still fill the pixel.
            float weight = along_x[x + 1] * along_y[y + 1] / max(peak(texel), SMOOTHING_WHITE * white());
            sum += weight * texel;
            total += weight;
            low = min(low, texel);
            high = max(high, texel);
            second_brightest = max(second_brightest, min(brightest, peak(texel)));
            brightest = max(brightest, peak(texel));
        }
    }
    return Neighbourhood(nearest, total > 0.0 ? clamp(sum / total, low, high) : nearest, low, high, second_brightest);
}
