// What every image filter shares: its output, and how it reads a picture with straight alpha.
#pragma once
#include "../../shader/color/finite.glsl"

in vec2 uv;
out vec4 color;

vec4 premultiplied(vec4 straight) {
    return vec4(straight.rgb * straight.a, straight.a);
}

vec4 straightened(vec4 weighed) {
    return weighed.a > 0.0 ? vec4(weighed.rgb / weighed.a, min(weighed.a, 1.0)) : vec4(0.0);
}

// A texel, or the nearest one on the edge.
vec4 texel(sampler2D image, ivec2 at) {
    return finite(texelFetch(image, clamp(at, ivec2(0), textureSize(image, 0) - 1), 0));
}

// The picture at this pixel: its very texel if the two line up, and else bilinear. `texture` would let the colour of
// transparent texels bleed.
vec4 picture(sampler2D image) {
    vec2 at = uv * vec2(textureSize(image, 0)) - 0.5;
    ivec2 corner = ivec2(floor(at + 1.0 / 128.0));
    vec2 past = max(at - vec2(corner), 0.0);
    int taps = max(past.x, past.y) < 1.0 / 128.0 ? 1 : 4;
    vec4 last = vec4(0.0), sum = vec4(0.0);
    // A loop, since a software driver runs both sides of a branch.
    for (int tap = 0; tap < taps; tap++) {
        ivec2 offset = ivec2(tap & 1, tap >> 1);
        vec2 weights = mix(1.0 - past, past, vec2(offset));
        last = texel(image, corner + offset);
        sum += premultiplied(last) * weights.x * weights.y;
    }
    return taps == 1 ? last : straightened(sum);
}

float largest(vec3 rgb) {
    return max(rgb.r, max(rgb.g, rgb.b));
}

float smallest(vec3 rgb) {
    return min(rgb.r, min(rgb.g, rgb.b));
}
