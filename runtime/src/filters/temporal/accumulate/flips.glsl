// Telling aliasing from change. Under jitter, a pixel on an edge, a wire or a star keeps flipping between the colours
// that share it. A light that is switched flips it once, and a firefly or something that passes flips it twice.
#pragma once
#include "shared.glsl"

// The `height` and `count` of the last frame's `Flips`, in red and green.
uniform sampler2D past_flips;

// A sample, and what the last frame had at the place where it then was.
struct Comparison {
    vec4 now;
    // The last frame's sample.
    vec4 last;
    // A linear read of the history.
    vec4 expected;
    // The history's nearest texel.
    vec4 closest;
};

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

// From 0 to 1, how exactly a flip repeats the highest that keeps recurring at `pixel` or beside it. A wire of one colour
// may touch a pixel's corner so seldom that only the neighbours know its height.
float repetition(float flip, ivec2 pixel, vec2 own_flips) {
    float highest = own_flips.x * step(REPEATED_FLIPS, own_flips.y);
    for (int index = 0; index < 4; index++) {
        vec2 flips = fetch_in_frame(past_flips, pixel + CROSS[index]).xy;
        highest = max(highest, flips.x * step(REPEATED_FLIPS, flips.y));
    }
    return 1.0 - smoothstep(0.5 * SAME_HEIGHT, SAME_HEIGHT, abs(flip / max(highest, 1e-6) - 1.0));
}

// Adds a sample to the flips that the last frame had at `pixel`. `keep` is the share of those that still count.
// `steadiness` is 1 where the history has long been left alone, and 0 behind a moving shadow, whose edges repeat too.
Flips count_flips(Comparison colors, ivec2 pixel, float keep, float steadiness) {
    vec2 was = fetch_in_frame(past_flips, pixel).xy;
    float past_height = was.x, past_count = was.y;
    float flip = gap(colors.now, colors.last);

    // While the samples miss a wire, this is the share of the pixel that it covers. A thin one is hit seldom, so it is
    // waited for longer.
    float surprise = gap(colors.now, colors.closest) / max(past_height, 1e-6);
    float fade = 1.0 - clamp(FADE_PER_MISS * surprise * sqrt(surprise), LEAST_FADE, MOST_FADE);
    // Flips add up by their squares, so a shadow that falls on a faint texture does not inherit the texture's count.
    float energy = keep * fade * past_count * square(past_height) + square(flip);
    float height = min(max(past_height, flip), sqrt(energy));
    float count = min(energy / max(square(height), 1e-12), MOST_FLIPS);

    // A sample that falls beside an edge of the history may cross it, even if none has done so before. A flip that is
    // higher than the edge is something else, such as a lamp that moves without vectors.
    float edge_height = EDGE_REACH * gap(colors.expected, colors.closest);
    float across_edge = flip <= edge_height ? steadiness * keep * flip : 0.0;
    float swing = max(height * smoothstep(2.0, RECURRING_FLIPS, count), across_edge);
    float usual = smoothstep(0.5 * MOST_FLIPS, MOST_FLIPS - 1.0, count) * (1.0 - smoothstep(1.0, 1.2, surprise));
    return Flips(height, count, swing, max(usual, steadiness * keep * repetition(flip, pixel, was)));
}
