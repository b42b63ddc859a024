// Telling aliasing from change. Under jitter, a pixel on an edge, a wire or a star keeps flipping between the colours
// that share it. A light that is switched flips it once, and a firefly or something that passes flips it twice.
#pragma once
#include "shared.glsl"

uniform sampler2D past_samples;
// The `height` and `count` of the last frame's `Flips`, in red and green.
uniform sampler2D past_flips;

// The differences between a pixel's successive samples.
struct Flips {
    // The largest of late, as `gap` measures it.
    float height;
    // How many of that height they add up to. The older ones fade.
    float count;
    // How far aliasing alone may put a sample from the history.
    float swing;
    // From 0 to 1, how sure it is that this frame's sample shows nothing but aliasing.
    float explained;
};

// The largest difference of any channel, in units of colour.
float gap(vec4 a, vec4 b) {
    vec4 difference = abs(a - b);
    return max(peak(difference), difference.a * white);
}

// Adds the sample `now`, which was at `before` a frame ago. There, the history reads `expected`, and its nearest texel
// holds `closest`. `keep` is the share of the earlier flips that still count.
Flips count_flips(vec4 now, vec2 before, vec4 expected, vec4 closest, float keep) {
    ivec2 pixel = ivec2(before * vec2(frame_size()));
    vec2 was = fetch_clamped(past_flips, pixel).xy;
    float past_height = was.x, past_count = was.y;
    float flip = gap(now, fetch_clamped(past_samples, pixel));

    // While the samples miss a wire, this is the share of the pixel that it covers. A thin one is hit seldom, so it is
    // waited for longer.
    float surprise = gap(now, closest) / max(past_height, 1e-6);
    float fade = 1.0 - clamp(FADE_PER_MISS * surprise, LEAST_FADE, MOST_FADE);
    // Flips add up by their squares, so a shadow that falls on a faint texture does not inherit the texture's count.
    float energy = keep * fade * past_count * square(past_height) + square(flip);
    float height = min(max(past_height, flip), sqrt(energy));
    float count = min(energy / max(square(height), 1e-12), MOST_FLIPS);

    // A sample that falls beside an edge of the history may cross it, even if none has done so before.
    float across_edge = keep * min(flip, EDGE_REACH * gap(expected, closest));
    float swing = max(height * smoothstep(2.0, RECURRING_FLIPS, count), across_edge);
    float explained = smoothstep(0.5 * MOST_FLIPS, MOST_FLIPS - 1.0, count) * (1.0 - smoothstep(1.0, 1.2, surprise));
    return Flips(height, count, swing, explained);
}
